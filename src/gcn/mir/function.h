// The machine IR: target instructions on virtual registers, from instruction selection to the end of register
// allocation.
//
// Every virtual register is one dword. A tuple operand lists one virtual register per dword and requires
// consecutive physical registers, so there are no subregister inserts or extracts, and pressure and spilling are
// exact per dword. There are no phis: each is lowered to copies at the end of its predecessors. Most virtual
// registers still have a single definition.
//
// VGPRs are allocated on the logical CFG. exec_mask/ then replaces that with the linear CFG, on which SGPRs are
// allocated.
#pragma once

#include <span>
#include <vector>

#include "analysis/cfg_info.h"
#include "gcn/mir/register_set.h"
#include "ir/function.h"
#include "isa/inst.h"
#include "llvm/ADT/DenseMap.h"
#include "support/arena.h"
#include "support/id.h"

namespace riptide::gcn {

using VirtualRegister = Id<struct VirtualRegisterTag>;
using InstId = Id<struct InstTag>;
using InstList = llvm::SmallVector<InstId, 4>;

/// The kind of one operand dword. Sgpr, Vgpr and Agpr are virtual registers and identify the register bank.
enum class OperandKind : uint8_t { Sgpr, Vgpr, Agpr, Physical, Constant, FrameSize, Undef };
using Bank = OperandKind;

constexpr bool isVirtualRegister(OperandKind kind) {
  return isOneOf<OperandKind::Sgpr, OperandKind::Vgpr, OperandKind::Agpr>(kind);
}
constexpr unsigned getKindBit(OperandKind kind) { return 1U << unsigned(kind); }

static_assert(unsigned(Bank::Sgpr) == unsigned(RegisterBank::Scalar) &&
              unsigned(Bank::Vgpr) == unsigned(RegisterBank::Vector) &&
              unsigned(Bank::Agpr) == unsigned(RegisterBank::Accumulator));
constexpr PhysicalRegister getPhysicalRegister(Bank bank, unsigned index) { return {RegisterBank(bank), index}; }
/// `reg` must not be in RegisterBank::Special.
constexpr Bank getRegisterBank(PhysicalRegister reg) { return Bank(reg.getBank()); }

struct Operand {
  static constexpr uint8_t kNoSlot = 0xff;
  static constexpr uint8_t kFirstNsaSlot = 8;  // for isa::Inst::nsa
  /// Bits of `flags`. Constraint flags are set on the first dword of a tuple operand.
  static constexpr uint8_t kKill = 1;          // set by liveness: a killed use or a dead def
  static constexpr uint8_t kPrecolored = 2;    // must be in the register `code`; a use is copied to that register
  static constexpr uint8_t kEarlyClobber = 4;  // a def that must not overlap any use
  static constexpr uint8_t kTied = 8;          // a use that must share the registers of the def at `tiedDefIndex`
  static constexpr uint8_t kTiedOrDisjoint = 16;  // like kTied, but may also be disjoint from that def

  static constexpr uint8_t kFirstKill = 32;  // set by liveness: the first occurrence of a killed use
  static constexpr uint8_t kConstraintMask = kPrecolored | kEarlyClobber | kTied | kTiedOrDisjoint;

  uint32_t value = 0;     // virtual register number, or literal value
  isa::OperandCode code;  // the assigned or precoloured register, or the encoding of a constant
  OperandKind kind = OperandKind::Undef;
  uint8_t dwordCount = 0;  // operand width; 0 on the trailing dwords of a virtual register tuple
  uint8_t modifiers = 0;
  uint8_t slot = kNoSlot;  // index into isa::Inst::dst or isa::Inst::src
  uint8_t flags = 0;
  uint8_t tiedDefIndex = 0;  // index into the defs of the instruction

  PhysicalRegister getRegister() const { return code.getRegister(); }
  unsigned getRegisterIndex() const { return getRegister().getIndex(); }
  VirtualRegister getVreg() const { return VirtualRegister{value}; }
  /// Returns the null virtual register unless `kind` is `bank`. Tables have an entry for it, so callers need no
  /// branch.
  VirtualRegister getVregInBank(Bank bank) const { return VirtualRegister{kind == bank ? value : 0}; }
  VirtualRegister getVregOrNone() const { return VirtualRegister{isVirtualRegister(kind) ? value : 0}; }
  bool isKill() const { return flags & kKill; }
};

enum class Pseudo : uint8_t {
  None,
  Copy,     // one dword, between any two banks or from a constant
  Undef,    // starts a live range and emits no code (LLVM: IMPLICIT_DEF)
  Entry,    // defines the arguments and preloaded values
  Branch,   // lanes in the mask operand take the first successor; without an operand, `op` is the branch
  Address,  // address of symbol `aux`, or of its GOT entry if Fields::offset is 1
  Call,
  Return,
  Asm,       // `aux` indexes ir::Function::inlineAsms
  SoftWait,  // Fields::offset is a bit mask of gcn::memory kinds
  Trap,
  SchedBarrier,  // no instruction is scheduled across it
  Spill,         // `aux` is the spill slot index
  Reload,
  ExecModeCopy,  // a Copy whose source must be computed in the ir::ExecMode `aux`
  Kill,          // `aux` is a bit mask of ir::kill flags
  LiveMask,
  EarlyTerminate,  // ends the wave if SCC is clear, that is, if no lane is live
  SkipIfNoLanes,   // exec may be zero from here on; linearisation inserts an execz branch
  ParallelCopy,    // copies use i to def i, for all i simultaneously
};

struct Inst {
  /// Bits of `flags`.
  static constexpr uint8_t kGlued = 1;                // reads SCC, M0 or a mode that the preceding instruction sets
  static constexpr uint8_t kHasSideEffects = 2;       // not removed even if all defs are dead
  static constexpr uint8_t kHasMemoryOperand = 4;     // `aux` indexes the memory operands of the IR function
  static constexpr uint8_t kFence = 8;                // no memory access is reordered across it
  static constexpr uint8_t kSchedulingBoundary = 16;  // no instruction is reordered across it
  static constexpr uint8_t kExactMask = 32;           // the mask of a Branch is zero in inactive lanes

  /// A bit of `constraints`, in addition to those in Operand::kConstraintMask.
  static constexpr uint8_t kHasTuple = 128;

  isa::Op op = isa::Op::label;
  Pseudo pseudo = Pseudo::None;
  isa::Form form = isa::Form::Native;
  uint8_t flags = 0;
  uint8_t operandKindMask = 0;  // one bit per OperandKind that occurs among the operands
  uint8_t constraints = 0;      // superset of the constraint flags of the operands
  ir::ExecMode execMode = ir::ExecMode::Default;
  uint16_t defCount = 0;
  uint16_t operandCount = 0;  // defs precede uses
  uint32_t firstOperand = 0;
  uint32_t aux = 0;
  isa::Fields fields;
  ir::Value origin;  // the IR value it was selected for; null if a later pass inserted it

  bool hasOperandKind(Bank bank) const { return operandKindMask & getKindBit(bank); }
  /// Returns false if every operand is a single unconstrained dword and no register is clobbered.
  bool isConstrained() const { return constraints != 0; }
};

/// Virtual registers that an operand needs in consecutive physical registers. This is only an allocation hint.
struct Tuple {
  uint32_t firstMember = 0;  // index into Function::tupleMembers
  uint32_t size = 0;
};
using TupleId = Id<Tuple>;

struct VirtualRegisterInfo {
  Bank bank = Bank::Vgpr;
  uint8_t tupleIndex = 0;
  bool hasMultipleDefs : 1 = false;     // not in SSA form
  bool isLaneMask : 1 = false;          // VCC is the preferred register
  bool isRematerializable : 1 = false;  // holds `constantValue`, so it is rematerialised instead of spilled
  TupleId tuple;
  uint32_t constantValue = 0;
};

/// The call-preserved VGPR masks of a function's callees.
struct CallPreservedVgprs {
  llvm::DenseMap<uint64_t, RegisterSet> byIpraCallee;  // keyed by callee symbol
  RegisterSet acrossAllCalls;
};

struct Function {
  Function() {
    insts.emplace_back();
    vregs.emplace_back();
    tuples.emplace_back();
  }
  /// Makes the function empty, and keeps the capacity of its arenas.
  void clear() {
    resetKeepingCapacity(*this, &Function::insts, &Function::operandPool, &Function::vregs, &Function::tuples,
                         &Function::tupleMembers, &Function::blocks);
  }
  /// Reserves capacity for the machine code of about `valueCount` IR values. Higher estimates cost memory and save
  /// reallocations.
  void reserve(size_t valueCount) {
    insts.reserve(valueCount + 64);
    vregs.reserve(valueCount + 64);
    operandPool.reserve(4 * valueCount + 64);
    tuples.reserve(valueCount / 8 + 16);
    tupleMembers.reserve(valueCount / 2 + 64);
  }

  Inst& operator[](InstId id) { return insts[id]; }
  const Inst& operator[](InstId id) const { return insts[id]; }
  std::span<Operand> getOperands(const Inst& inst) {
    return {operandPool.data() + inst.firstOperand, inst.operandCount};
  }
  std::span<Operand> getDefs(const Inst& inst) { return getOperands(inst).first(inst.defCount); }
  std::span<Operand> getUses(const Inst& inst) { return getOperands(inst).subspan(inst.defCount); }
  std::span<const Operand> getOperands(const Inst& inst) const {
    return {operandPool.data() + inst.firstOperand, inst.operandCount};
  }
  std::span<const Operand> getDefs(const Inst& inst) const { return getOperands(inst).first(inst.defCount); }
  std::span<const Operand> getUses(const Inst& inst) const { return getOperands(inst).subspan(inst.defCount); }
  std::span<const VirtualRegister> getTupleMembers(TupleId tuple) const {
    return {tupleMembers.data() + tuples[tuple].firstMember, tuples[tuple].size};
  }

  /// Creates an instruction without inserting it into a block.
  InstId createInst(Inst inst, std::span<const Operand> results, std::span<const Operand> sources) {
    inst.firstOperand = uint32_t(operandPool.size());
    inst.defCount = uint16_t(results.size());
    inst.operandCount = uint16_t(results.size() + sources.size());
    for (const auto& list : {results, sources}) {
      for (const Operand& operand : list) {
        operandPool.push_back(operand);
        inst.operandKindMask |= getKindBit(operand.kind);
      }
    }
    return insts.addElement(inst);
  }

  const ir::Function* source = nullptr;
  IdVector<InstId, Inst> insts;
  llvm::SmallVector<Operand, 0> operandPool;
  IdVector<VirtualRegister, VirtualRegisterInfo> vregs;
  IdVector<TupleId, Tuple> tuples;
  llvm::SmallVector<VirtualRegister, 0> tupleMembers;
  Cfg cfg;
  CfgInfo cfgInfo;
  std::vector<InstList> blocks;
  uint32_t preloadedValueMask = 0;  // one bit per ir::PreloadedValue that is read
  uint8_t usedBankMask = 0;         // one bit per bank that has virtual registers
  uint8_t workitemIdDimensions = 1;
  CallPreservedVgprs callPreservedVgprs;
  bool isIpraCandidate = false;  // eligible for interprocedural register allocation
  bool startsWithFullExec = false;
  bool hasCalls = false;
  bool usesStack = false;  // a stack address is taken; spills do not count
  bool usesFlat = false;
};

/// Returns the required alignment, in registers, of a tuple of `dwordCount` dwords in `bank`.
inline unsigned getTupleAlignment(Bank bank, unsigned dwordCount, const Target& target) {
  if (dwordCount == 1) return 1;
  if (bank == Bank::Sgpr) return dwordCount == 2 ? 2 : 4;
  return target.hasFeature(Feature::AlignedVgprs) ? 2 : 1;
}

/// Returns the variant of the 32-bit scalar opcode `op` whose width is the wave size.
inline isa::Op getLaneMaskOpcode(isa::Op op, const Target& target) {
  using enum isa::Op;
  static_assert(areConsecutive({s_mov_b32, s_mov_b64}));
  static_assert(areConsecutive({s_and_b32, s_and_b64}));
  static_assert(areConsecutive({s_or_b32, s_or_b64}));
  static_assert(areConsecutive({s_xor_b32, s_xor_b64}));
  static_assert(areConsecutive({s_xnor_b32, s_xnor_b64}));
  static_assert(areConsecutive({s_and_not1_b32, s_and_not1_b64}));
  static_assert(areConsecutive({s_or_not1_b32, s_or_not1_b64}));
  static_assert(areConsecutive({s_cselect_b32, s_cselect_b64}));
  static_assert(areConsecutive({s_bfm_b32, s_bfm_b64}));
  static_assert(areConsecutive({s_wqm_b32, s_wqm_b64}));
  static_assert(areConsecutive({s_and_saveexec_b32, s_and_saveexec_b64}));
  static_assert(areConsecutive({s_or_saveexec_b32, s_or_saveexec_b64}));
  static_assert(areConsecutive({s_and_not0_saveexec_b32, s_and_not0_saveexec_b64}));
  return isa::Op(unsigned(op) + (target.waveSize == 64 ? 1 : 0));
}

}  // namespace riptide::gcn
