// The terms of the hazard rule tables: instruction classes, and the operand groups that a rule compares.
#pragma once

#include <optional>

#include "gcn/post_ra/dataflow.h"
#include "ir/call_abi.h"

namespace riptide::gcn::post_ra {

using Classes = uint64_t;

// NOLINTBEGIN(readability-identifier-naming)
namespace is {
enum : Classes {
  Valu = 1ULL << 0,
  PlainValu = 1ULL << 1,  // not an MFMA
  NonTransValu = 1ULL << 2,
  NonNopValu = 1ULL << 3,    // not v_nop
  ValuToVector = 1ULL << 4,  // writes a VGPR or an AGPR, and is not an MFMA
  ValuToScalar = 1ULL << 5,  // writes an SGPR, VCC or EXEC
  ValuToSgpr = 1ULL << 6,    // has a lane mask in SGPRs or VCC as an explicit result
  ValuToExec = 1ULL << 7,
  PartialWrite = 1ULL << 8,  // writes only part of a VGPR
  Trans = 1ULL << 9,
  Dot = 1ULL << 10,
  Dpp = 1ULL << 11,
  DivFmas = 1ULL << 12,
  Fma64 = 1ULL << 13,
  SelectsLane = 1ULL << 14,  // v_readlane and v_writelane
  ReadsLane = 1ULL << 15,    // v_readlane and v_readfirstlane
  Permlane = 1ULL << 16,
  ReadsZeroFlag = 1ULL << 17,  // has VCCZ or EXECZ as a source
  ReadsMask = 1ULL << 18,
  Interpolation = 1ULL << 19,

  Xdl = 1ULL << 20,    // an MFMA that is not Sgemm, Dgemm4 or Dgemm16
  Sgemm = 1ULL << 21,  // an MFMA of f32 inputs, from gfx942
  Dgemm4 = 1ULL << 22,
  Dgemm16 = 1ULL << 23,
  AccRead = 1ULL << 24,
  AccWrite = 1ULL << 25,
  Wmma = 1ULL << 26,

  Salu = 1ULL << 27,         // including program-control instructions
  ComputeSalu = 1ULL << 28,  // writes an SGPR or SCC
  SaluToExec = 1ULL << 29,
  SaluToM0 = 1ULL << 30,
  SetReg = 1ULL << 31,
  GetReg = 1ULL << 32,
  SetsVskip = 1ULL << 33,
  ReturnFromTrap = 1ULL << 34,
  DenormMode = 1ULL << 35,
  IndexModeOn = 1ULL << 36,
  IndexModeOff = 1ULL << 37,
  Branch = 1ULL << 38,
  Call = 1ULL << 39,
  Return = 1ULL << 40,

  Smem = 1ULL << 41,
  BufferSmem = 1ULL << 42,
  Vmem = 1ULL << 43,
  Ds = 1ULL << 44,
  Export = 1ULL << 45,
  LdsDirect = 1ULL << 46,
  LoadToLds = 1ULL << 47,
  VmemAtomic = 1ULL << 48,
  WideStore = 1ULL << 49,  // of more than 64 bits, without an SGPR offset
  WideStoreAtSgprOffset = 1ULL << 50,
  LongNsaImage = 1ULL << 51,           // of 16 bytes or more
  UnalignedOffsetBuffer = 1ULL << 52,  // bit 1 or 2 of the offset is set
  SendsM0 = 1ULL << 53,                // messages, trace data and GDS
  AddressesByM0 = 1ULL << 54,          // s_movrel, interpolation, add-TID, loads to LDS and direct LDS loads
  NonValuReadsExec = 1ULL << 55,
  NsaImage = 1ULL << 56,

  WaitsForLgkm = 1ULL << 57,
  WaitsForStores = 1ULL << 58,
  WaitsForVmVsrc = 1ULL << 59,
  WaitsForSaSdst = 1ULL << 60,
  WaitsForVaVdst = 1ULL << 61,

  SetsWaveState = 1ULL << 62,  // s_sethalt and s_setprio

  Dgemm = Dgemm4 | Dgemm16,
  Mfma = Xdl | Sgemm | Dgemm,
  Memory = Vmem | Ds | Export,
  LeavesFunction = Call | Return,
};
}  // namespace is
// NOLINTEND(readability-identifier-naming)

Classes classifyInst(const Inst& inst, const Target& target);

enum class OperandGroup : uint8_t {
  Any,  // matches regardless of registers
  Results,
  Sources,  // including EXEC, except for VALU instructions
  ScalarSources,
  Registers,  // sources and results
  VectorRegisters,
  Src1,     // the lane index of v_readlane and v_writelane; the data of a store
  Factors,  // matrices A and B, and the sparsity indices
  Accumulator,
  Exec,
  Vcc,
  HwReg,
};

inline Operand getAccumulator(const Inst& inst) {
  return isa::getOpInfo(inst.op).hasTrait(trait::kSparse) ? inst.dst[0] : inst.src[2];
}

template <typename Visit>
void forEachOperand(const Inst& inst, OperandGroup group, Visit visit) {
  const OpInfo& info = isa::getOpInfo(inst.op);
  switch (group) {
    case OperandGroup::Any: return visit(Operand{reg::kPseudo0, 1});
    case OperandGroup::Registers: forEachRead(inst, visit); [[fallthrough]];
    case OperandGroup::Results: return forEachWrite(inst, visit);
    case OperandGroup::Sources:
    case OperandGroup::ScalarSources:
      if (info.hasTrait(trait::kReadsExec) && !isa::isVectorAlu(info.format)) visit(kExec);
      return forEachRead(inst, [&](Operand source) {
        if (isScalarRegister(source) || (group == OperandGroup::Sources && isVectorRegister(source))) visit(source);
      });
    case OperandGroup::VectorRegisters: {
      const auto visitVector = [&](Operand operand) {
        if (isVectorRegister(operand)) visit(operand);
      };
      forEachRead(inst, visitVector);
      return forEachWrite(inst, visitVector);
    }
    case OperandGroup::Src1: return visit(inst.src[1]);
    case OperandGroup::Factors:
      for (unsigned i = 0; i < (info.hasTrait(trait::kSparse) ? 3U : 2U); ++i) visit(inst.src[i]);
      if (info.hasTrait(trait::kScaled))
        for (const Operand scale : {inst.src[3], inst.scaleB}) visit(scale);
      return;
    case OperandGroup::Accumulator: return visit(getAccumulator(inst));
    case OperandGroup::Exec: return visit(kExec);
    case OperandGroup::Vcc: return visit(kVcc);
    case OperandGroup::HwReg: return visit(Operand{reg::kPseudo0 + (inst.fields.offset & 63), 1});
  }
}

/// v0 is allocated to every wave, so a mitigation can always use a self-copy of v0.
inline constexpr Operand kFirstVgpr{reg::kVgpr0, 1};

/// Returns true for a tail call or a chain call.
inline bool isTailCall(const Inst& inst) { return isReturn(inst.op) && inst.src[0].code != abi::kReturnAddress; }

inline bool hasPartialForwardingHazard(const Target& target) {
  return target.generation == Generation::Gfx11 && target.waveSize == 64;
}

inline bool hasSgprHazard(const Target& target) {
  return target.isAtLeast(Generation::Gfx12) || (target.generation == Generation::Gfx11 && target.waveSize == 64);
}

/// State shared by the hazard passes. No pass moves instructions or observes the insertions of another pass.
struct HazardContext {
  HazardContext(Code& code, const Target& target);

  bool containsClass(Classes mask) const { return (presentClasses & mask) != 0; }
  /// Returns true if another function's code can execute immediately before an instruction of this function.
  bool hasIncomingHazards() const { return !code.isEntryPoint || containsClass(is::Call); }

  template <typename Transfer>
  void runDataflow(Transfer transfer) {
    if (!graph) graph.emplace(code);
    addInsertions(DataflowSolver(*graph, transfer).solveDataflow());
  }
  /// Merges `added` into `insertions`. Insertions at the same index stay in the order of addition.
  void addInsertions(const Insertions& added);

  Code& code;
  const Target& target;
  std::vector<Classes> classes;  // indexed by instruction
  Classes presentClasses = 0;
  bool hasTailCallOrEpilogue = false;
  std::optional<FlowGraph> graph;
  Insertions insertions;
};

void adjustExportPriority(Code& code);
void breakSoftClauses(HazardContext& context);
void insertWaitStates(HazardContext& context);
void resolveForwardingHazards(HazardContext& context);
void resolveSgprHazards(HazardContext& context);
void resolveNonExpiringHazards(HazardContext& context);

}  // namespace riptide::gcn::post_ra
