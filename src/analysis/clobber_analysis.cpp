#include "analysis/clobber_analysis.h"

namespace riptide {
namespace {

using namespace ir;

/// Returns the scope at which `value` acquires or releases. `isOrdered` is ir::hasAcquire or ir::hasRelease.
SyncScope getSynchronizedScope(const Function& function, Value value, bool (*isOrdered)(AtomicOrdering)) {
  const Op op = function[value].op;
  if (op == Op::Barrier || op == Op::Call) return SyncScope::Workgroup;
  return hasMemoryOperand(op) && isOrdered(function.getMemoryOperand(value).ordering)
             ? function.getMemoryOperand(value).scope
             : SyncScope::Thread;
}

/// Returns the underlying object that `value` writes, or nullopt if it does not write global memory.
std::optional<uint32_t> findWrittenObject(const Function& function, Value value) {
  const Inst& inst = function[value];
  switch (inst.op) {
    case Op::Store:
    case Op::Atomic:
      if (mayAddressSpacesAlias(function.getMemoryOperand(value).space, AddressSpace::Global))
        return function.getMemoryOperand(value).underlyingObject;
      break;
    case Op::InlineAsm:
      if (function.inlineAsms[inst.imm].accessesMemory) return kUnknownObject;
      break;
    case Op::SideEffectTargetInst: {
      // Cache invalidations count as writes, because a program may use them to implement an acquire.
      const isa::OpInfo& info = isa::getOpInfo(TargetInstInfo::fromImmediate(inst.imm).op);
      const bool onlyLoads =
          info.hasTrait(isa::trait::kLoad | isa::trait::kToLds) && !info.hasTrait(isa::trait::kAtomic);
      if (isa::isVectorMemory(info.format) && !onlyLoads) return kUnknownObject;
      break;
    }
    case Op::Call: return kUnknownObject;
    default: break;
  }
  return std::nullopt;
}

}  // namespace

ClobberAnalysis::ClobberAnalysis(const Function& function, const CfgInfo& cfgInfo)
    : function_(function), cfgInfo_(cfgInfo), isAllClobbered_(!function.attributes.isEntryPoint()) {
  if (!isAllClobbered_) findReleasedWrites();
}

void ClobberAnalysis::findReleasedWrites() {
  size_t releasedCount = 0;
  BlockId releasingLoop = kNoBlock;
  bool hasAtomicAcquire = false;
  for (BlockId block = 0; block < function_.cfg.size(); ++block) {
    for (Value value : function_.blocks[block].insts) {
      if (!isLoadOrSideEffect(function_[value].op)) continue;
      if (const auto object = findWrittenObject(function_, value)) releasedObjects_.push_back(*object);
      hasAtomicAcquire |= (function_.hasOpcode(value, Op::Load) || function_.hasOpcode(value, Op::Atomic)) &&
                          includesScope(getSynchronizedScope(function_, value, hasAcquire), SyncScope::Workgroup);
      if (!includesScope(getSynchronizedScope(function_, value, hasRelease), SyncScope::Workgroup)) continue;
      releasedCount = releasedObjects_.size();
      releasingLoop = cfgInfo_.getOutermostLoop(block);
    }
    if (releasingLoop != kNoBlock && block == cfgInfo_.getLatch(releasingLoop))
      releasedCount = releasedObjects_.size();
  }
  releasedObjects_.resize(releasedCount);
  // Waves that synchronise through atomics share no barrier, so the producer may write at any time.
  if (hasAtomicAcquire) addReleasedWrites();
}

/// Records all writes of an outermost loop at its header, because they may precede any load in the loop.
void ClobberAnalysis::enterBlock(BlockId block) {
  if (isAllClobbered_ || cfgInfo_.getOutermostLoop(block) != block) return;
  for (BlockId inner = block; inner <= cfgInfo_.getLatch(block); ++inner)
    for (Value value : function_.blocks[inner].insts) visitInst(value);
}

void ClobberAnalysis::visitSideEffect(Value value) {
  if (const auto object = findWrittenObject(function_, value)) addWrite(*object);
  const SyncScope scope = getSynchronizedScope(function_, value, hasAcquire);
  if (includesScope(scope, SyncScope::Agent)) isAllClobbered_ = true;
  if (scope == SyncScope::Workgroup) addReleasedWrites();
}

void ClobberAnalysis::addReleasedWrites() {
  while (!releasedObjects_.empty()) addWrite(releasedObjects_.pop_back_val());
}

void ClobberAnalysis::addWrite(uint32_t object) {
  written_.insert(object);
  if (object == kUnknownObject) isAllClobbered_ = true;
}

}  // namespace riptide
