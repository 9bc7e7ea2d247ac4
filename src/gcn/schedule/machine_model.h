// The schedulers' machine model: load latencies, issue costs and memory ordering constraints.
#pragma once

#include "gcn/mir/function.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {

/// The unit that executes a reorderable load. `None` for all other instructions.
enum class MemoryUnit : uint8_t { None, Scalar, Local, Vector };

/// Estimated load latencies in issue cycles of one ALU instruction, indexed by MemoryUnit. Higher values hoist
/// loads further and raise register pressure.
inline constexpr unsigned kLoadLatencyCycles[] = {0, 40, 36, 220};

inline MemoryUnit getMemoryUnit(const Inst& inst) {
  if (inst.defCount == 0 || (inst.flags & (Inst::kHasSideEffects | Inst::kFence | Inst::kGlued)))
    return MemoryUnit::None;
  const isa::Format format = isa::getOpInfo(inst.op).format;
  return format == isa::Format::Smem                                     ? MemoryUnit::Scalar
         : format == isa::Format::Ds || format == isa::Format::LdsDirect ? MemoryUnit::Local
         : isa::isVectorMemory(format)                                   ? MemoryUnit::Vector
                                                                         : MemoryUnit::None;
}

/// Returns whether `inst` is an LDS load into half of a register. It need not wait for the load of the other half,
/// which is its last use operand.
inline bool isTiedD16LdsLoad(const Function& function, const Inst& inst) {
  return (inst.constraints & Operand::kTied) && isa::getOpInfo(inst.op).format == isa::Format::Ds &&
         (function.getUses(inst).back().flags & Operand::kTied);
}

/// Issue costs in cycles of one ALU instruction. Higher values make an instruction cover more load latency.
inline constexpr unsigned kMatrixIssueCycles = 16;
inline constexpr unsigned kQuarterRateIssueCycles = 4;

inline unsigned getIssueCost(const Inst& inst) {
  const isa::OpInfo& info = isa::getOpInfo(inst.op);
  return info.hasTrait(isa::trait::kMfma | isa::trait::kWmma)      ? kMatrixIssueCycles
         : info.hasTrait(isa::trait::kTrans | isa::trait::kDouble) ? kQuarterRateIssueCycles
                                                                   : 1;
}

inline bool hasMemoryDependence(const Function& function, const Inst& a, const Inst& b) {
  const auto getMemoryOperand = [&](const Inst& inst) {
    return inst.flags & Inst::kHasMemoryOperand ? &function.source->memoryOperands[inst.aux] : nullptr;
  };
  const auto isOrdered = [&](const Inst& inst) {
    return (inst.flags & Inst::kFence) ||
           (getMemoryOperand(inst) != nullptr && !getMemoryOperand(inst)->isInvariant);
  };
  if (!isOrdered(a) || !isOrdered(b)) return false;
  if ((a.flags | b.flags) & Inst::kFence) return true;
  return ((a.flags | b.flags) & Inst::kHasSideEffects) && ir::mayAlias(*getMemoryOperand(a), *getMemoryOperand(b));
}

}  // namespace riptide::gcn
