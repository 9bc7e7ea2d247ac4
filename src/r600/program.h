// Final program layout: the control-flow instructions and the clauses that they execute. Addresses are in 64-bit
// words.
#pragma once

#include "object/module.h"
#include "r600/bundle.h"

namespace riptide::r600 {

struct ControlFlowInst {
  enum class Op : uint8_t {
    Alu,
    AluPushBefore,
    AluPopAfter,
    Fetch,
    Write,  // a Rat, Export or StreamOut
    Push,
    Jump,
    Else,
    Pop,
    LoopStart,
    LoopBreak,
    LoopEnd,
    CallFetchShader,
    End,
    Pad,
  };

  Op op;
  uint32_t address = 0;
  uint8_t popCount = 0;
  bool isLastExport = false;  // last export of its type
  std::span<const Inst> insts;
  uint32_t wordCount = 0;  // size of the clause
  Windows windows;

  bool isAlu() const { return isOneOf<Op::Alu, Op::AluPushBefore, Op::AluPopAfter>(op); }
};

struct Program {
  const Function& function;
  const object::Module& module;
  std::vector<ControlFlowInst> controls;
  uint32_t wordCount = 0;
  unsigned stackEntryCount = 0;

  /// Returns the hardware register that all `sources` share, or 0 if none is a register.
  unsigned getRegisterNumber(std::span<const Source> sources) const {
    for (Source source : sources)
      if (source.getReg()) return function.regs[source.getReg()].number;
    return 0;
  }
  /// Returns the swizzle selector of `source`: its channel, 4 for constant 0, 5 for constant 1, or `kMasked`.
  unsigned getSwizzle(Source source) const {
    if (source.getReg()) return function.regs[source.getReg()].channel;
    return source.kind == Source::Kind::None ? kMasked : source.isSpecial(selector::kZero) ? 4 : 5;
  }
  /// Returns the register that the fetch `inst` writes, and the result index for each channel.
  std::pair<unsigned, std::array<unsigned, kChannelCount>> getDestination(const Inst& inst) const;

  static constexpr unsigned kMasked = 7;
};

/// Calls `visit` with each bundle of an ALU clause and its literals.
template <typename Visit>
void forEachBundle(std::span<const Inst> insts, Visit visit) {
  while (!insts.empty()) {
    Literals literals;
    size_t size = 0;
    do {
      for (Source source : insts[size].getSources())
        if (source.isLiteral()) literals.insert(getLiteralKey(source));
    } while (!insts[size++].endsBundle);
    visit(insts.first(size), literals);
    insts = insts.subspan(size);
  }
}

void encodeProgram(const Program& program, object::MachineCode& code);
std::string printAssembly(const Program& program);

}  // namespace riptide::r600
