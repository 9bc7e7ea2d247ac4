// Prints assembly text in llc's syntax.
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"
#include "object/asm_syntax.h"
#include "r600/passes.h"
#include "r600/program.h"

namespace riptide::r600 {
namespace {

using Op = ControlFlowInst::Op;

constexpr char kSelectors[] = "XYZW01?_";

const char* getRatOpName(RatOp op) {
  static constexpr const char* kNames[] = {"",
                                           "STORE_TYPED",
                                           "STORE_RAW",
                                           "",
                                           "ATOMIC_CMPXCHG_INT",
                                           "",
                                           "",
                                           "ATOMIC_ADD",
                                           "ATOMIC_SUB",
                                           "",
                                           "ATOMIC_MIN_INT",
                                           "ATOMIC_MIN_UINT",
                                           "ATOMIC_MAX_INT",
                                           "ATOMIC_MAX_UINT",
                                           "ATOMIC_AND",
                                           "ATOMIC_OR",
                                           "ATOMIC_XOR",
                                           "MSKOR",
                                           "ATOMIC_INC_UINT",
                                           "ATOMIC_DEC_UINT",
                                           "STORE_DWORD"};
  return kNames[unsigned(op)];
}

class AsmPrinter {
 public:
  AsmPrinter(const Program& program, llvm::raw_ostream& stream)
      : program_(program), regs_(program.function.regs), out_(stream) {}

  void printProgram() {
    for (const ControlFlowInst& control : program_.controls) {
      out_ << '\t';
      printControl(control);
      out_ << '\n';
    }
    for (const ControlFlowInst& control : program_.controls) {
      if (control.op != Op::Fetch) continue;
      out_ << "\tFetch clause starting at " << control.address << ":\n";
      for (const Inst& inst : control.insts) printFetch(inst);
    }
    for (const ControlFlowInst& control : program_.controls) {
      if (!control.isAlu()) continue;
      out_ << "\tALU clause starting at " << control.address << ":\n";
      forEachBundle(control.insts, [&](std::span<const Inst> bundle, const Literals& literals) {
        for (const Inst& inst : bundle) printAlu(inst, literals, control.windows);
        printLiterals(literals);
      });
    }
  }

 private:
  void printControl(const ControlFlowInst& control) {
    static constexpr const char* kNames[] = {
        "ALU", "ALU_PUSH_BEFORE", "ALU_POP_AFTER", "TEX",      "",        "PUSH",   "JUMP", "ELSE",
        "POP", "LOOP_START_DX10", "LOOP_BREAK",    "END_LOOP", "CALL_FS", "CF_END", "PAD"};
    if (control.op == Op::Write) return printWrite(control.insts[0]);
    out_ << kNames[unsigned(control.op)];
    if (control.op == Op::Fetch) out_ << ' ' << control.insts.size() - 1;
    if (control.isAlu()) out_ << ' ' << control.wordCount - 1 << ',';
    if (!isOneOf<Op::CallFetchShader, Op::End, Op::Pad>(control.op)) out_ << " @" << control.address;
    if (isOneOf<Op::Push, Op::Jump, Op::Else, Op::Pop>(control.op)) out_ << " POP:" << unsigned(control.popCount);
    for (unsigned i = 0; control.isAlu() && i < kMaxClauseWindows; ++i) {
      out_ << ", KC" << i << '[';
      if (i < control.windows.size()) {
        const uint64_t first = (control.windows[i] & 0xffff) * kWindowDwords / kChannelCount;
        out_ << "CB" << (control.windows[i] >> 16) << ':' << first << '-' << first + kWindowDwords / kChannelCount;
      }
      out_ << ']';
    }
  }

  void printSwizzledSource(const Inst& inst) {
    out_ << 'T' << program_.getRegisterNumber(inst.getSources()) << '.';
    for (Source source : inst.getSources()) out_ << kSelectors[program_.getSwizzle(source)];
  }

  void printWrite(const Inst& inst) {
    const ir::VliwInstInfo fields = inst.fields;
    if (inst.kind == Inst::Kind::Export) {
      out_ << "EXPORT ";
      return printSwizzledSource(inst);
    }
    const unsigned data = program_.getRegisterNumber(inst.getSources().first(kChannelCount));
    if (inst.kind == Inst::Kind::StreamOut) {
      out_ << "MEM_STREAM" << unsigned(fields.code) << " T" << data;
      return;
    }
    const auto op = RatOp(fields.code);
    const bool isCacheless = op == RatOp::StoreRaw || op == RatOp::StoreDword;
    out_ << (isCacheless ? "MEM_RAT_CACHELESS " : "MEM_RAT ") << getRatOpName(op);
    if (op == RatOp::StoreTyped) out_ << " RAT(" << fields.bits << ')';
    out_ << " T" << data << (op == RatOp::MaskOr ? ".XW" : "");
    if (isCacheless) out_ << '.' << llvm::StringRef(kSelectors, std::popcount(fields.unit));
    out_ << ", T" << program_.getRegisterNumber(inst.getSources().subspan(kChannelCount))
         << (op == RatOp::StoreTyped ? "" : ".X");
    if (op == RatOp::StoreRaw) out_ << ", 0";  // the end-of-program bit is clear
  }

  void printFetch(const Inst& inst) {
    static constexpr std::pair<uint8_t, const char*> kTextures[] = {{0x03, "LD"},
                                                                    {0x04, "GET_TEXTURE_RESINFO"},
                                                                    {0x07, "GET_GRADIENTS_H"},
                                                                    {0x08, "GET_GRADIENTS_V"},
                                                                    {0x10, "SAMPLE"},
                                                                    {0x11, "SAMPLE_L"},
                                                                    {0x12, "SAMPLE_LB"},
                                                                    {0x18, "SAMPLE_C"},
                                                                    {0x19, "SAMPLE_C_L"},
                                                                    {0x1a, "SAMPLE_C_LB"}};
    const ir::VliwInstInfo fields = inst.fields;
    const bool isTexture = inst.kind == Inst::Kind::Texture;
    const auto [number, selectors] = program_.getDestination(inst);
    if (isTexture)
      out_ << "\t  TEX_"
           << std::ranges::find(kTextures, fields.code, &std::pair<uint8_t, const char*>::first)->second;
    else
      out_ << "\t  VTX_READ_" << 8 * fields.code;
    out_ << " T" << number << '.';
    for (unsigned channel = 0; channel < kChannelCount; ++channel) {
      if (selectors[channel] != Program::kMasked)
        out_ << kSelectors[channel];
      else if (isTexture || (inst.resultCount != 1 && channel < inst.resultCount))
        out_ << '_';
    }
    out_ << ", ";
    printSwizzledSource(inst);
    if (!isTexture) {
      out_ << ", " << fields.bits << ", #" << fields.unit << '\n';
      return;
    }
    out_ << " RID:" << fields.unit
         << " SID:" << (fields.bits >> 3 * ir::kTextureFieldBits & makeLowMask(ir::kTextureFieldBits)) << " CT:";
    for (unsigned i = 0; i < kChannelCount; ++i)
      out_ << (fields.bits >> (ir::kTextureNormalizedShift + i) & 1 ? 'N' : 'U');
    out_ << '\n';
  }

  void printRegister(const RegInfo& reg, bool relative) {
    out_ << (relative ? "T(" : "T") << reg.number << (relative ? " + AR.x)." : ".") << kSelectors[reg.channel]
         << (relative ? "+" : "");
  }

  void printSource(Source source, Literals literals, Windows windows) {
    static constexpr const char* kInline[] = {"0.0", "1.0", "1", "-1", "0.5"};
    out_ << (source.negate ? "-" : "") << (source.absolute ? "|" : "");
    if (source.getReg())
      printRegister(regs_[source.getReg()], source.relative);
    else if (source.isLiteral())
      out_ << "literal." << "xyzw"[literals.insert(getLiteralKey(source))];
    else if (source.kind == Source::Kind::Special)
      out_ << (source.value == selector::kQueue ? "OQAP" : kInline[source.value - selector::kZero]);
    else if (source.kind == Source::Kind::Constant)
      out_ << "KC" << windows.insert(source.getConstantWindow()) << '['
           << source.value % kWindowDwords / kChannelCount << "]." << kSelectors[source.value % kChannelCount];
    else if (source.unit == kScalarSlot)
      out_ << "PS";
    else
      out_ << "PV." << kSelectors[source.unit];
    out_ << (source.absolute ? "|" : "");
  }

  void printAlu(const Inst& inst, const Literals& literals, const Windows& windows) {
    static constexpr const char* kSwizzles[] = {
        "", " BS:VEC_021/SCL_122", " BS:VEC_120/SCL_212", " BS:VEC_102/SCL_221", " BS:VEC_201", " BS:VEC_210"};
    out_ << "\t  " << getOpcodeInfo(inst.op).name << (inst.op == Opcode::MUL ? " NON-IEEE" : "")
         << (inst.endsBundle ? " * " : "   ");
    if (regs_[inst.result].number != kUnallocated) {
      printRegister(regs_[inst.result], inst.relativeResult);
      out_ << ", ";
    } else if (setsPredicate(inst.op)) {
      out_ << "ExecMask,PredicateBit (MASKED), ";
    } else if (inst.op == Opcode::MOVA_INT) {
      out_ << "AR.x (MASKED), ";
    } else if (isLds(inst.op) || inst.op == Opcode::GROUP_BARRIER) {
      out_ << (writesLdsQueue(inst.op) ? "OQAP, " : "");
    } else {
      out_ << "T0." << kSelectors[inst.channel] << " (MASKED), ";
    }
    for (Source source : inst.getSources().first(getOpcodeInfo(inst.op).sourceCount)) {
      printSource(source, literals, windows);
      out_ << ", ";
    }
    out_ << kSwizzles[inst.bankSwizzle] << '\n';
  }

  void printLiterals(const Literals& literals) {
    for (unsigned i = 0; i < roundUp(literals.size(), 2); ++i) {
      const uint64_t key = i < literals.size() ? literals[i] : 0;
      const auto value = uint32_t(key);
      out_ << (i % 2 == 0 ? "\t" : ", ");
      if (key == value)
        out_ << int32_t(value) << llvm::format("(%e)", std::bit_cast<float>(value));
      else
        out_ << '@' << object::quoteSymbolName(program_.module.symbols[value].name);
      if (i % 2 != 0) out_ << '\n';
    }
  }

  const Program& program_;
  const IdVector<Reg, RegInfo>& regs_;
  llvm::raw_ostream& out_;
};

}  // namespace

std::string printAssembly(const Program& program) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  AsmPrinter(program, stream).printProgram();
  return text;
}

}  // namespace riptide::r600
