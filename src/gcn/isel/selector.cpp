// Instruction selection: a single forward traversal that maps each IR block to one machine block, and dispatches
// each operation to the part that selects it.
//
// Every operation is emitted at its position, even if its users fold it (as with negation, 16-bit extracts and
// scalar comparisons). Dead code elimination then removes the unused instructions.
#include "gcn/isel/addressing.h"
#include "gcn/isel/alu.h"
#include "gcn/isel/block_exit_inserter.h"
#include "gcn/isel/calls.h"
#include "gcn/isel/concat.h"
#include "gcn/isel/conditions.h"
#include "gcn/isel/control_flow.h"
#include "gcn/isel/descriptor_cache.h"
#include "gcn/isel/divide.h"
#include "gcn/isel/entry.h"
#include "gcn/isel/image_and_buffer.h"
#include "gcn/isel/inline_asm.h"
#include "gcn/isel/isel.h"
#include "gcn/isel/lane_masks.h"
#include "gcn/isel/m0_tracker.h"
#include "gcn/isel/memory.h"
#include "gcn/isel/memory_model.h"
#include "gcn/isel/permute.h"
#include "gcn/isel/phi_elimination.h"
#include "gcn/isel/scalar_loads.h"
#include "gcn/isel/shader.h"
#include "gcn/isel/special_registers.h"
#include "gcn/isel/target_inst.h"

namespace riptide::gcn {
namespace isel {
namespace {

/// The machine instructions reserved for each block, relative to its IR instructions. More avoids reallocation, but
/// costs memory.
constexpr size_t kReservedInstPercent = 125;

/// Owns the stateful parts, and passes each selection function those that it needs.
class Selector {
 public:
  Selector(Function& function, const ir::Builder& source, const UniformityInfo& uniformity, const UseCounts& uses)
      : ctx_(function, source, uniformity, uses) {}

  void selectFunction();

 private:
  void selectBlock(BlockId id);
  OperandRange selectValue(Value value);
  OperandRange selectMemoryAccess(Value value);

  SelectionContext ctx_;
  M0Tracker m0_{ctx_};
  ConditionSelector conditions_{ctx_};
  BlockExitInserter exits_{ctx_};
  PhiEliminator phis_{ctx_, exits_};
  DescriptorCache descriptors_{ctx_, exits_};
  AddressSelector addresses_{ctx_, descriptors_};
  FrameRegisters frame_;
};

OperandRange Selector::selectMemoryAccess(Value value) {
  const ir::MemoryOperand& access = ctx_.ir.getMemoryOperand(value);
  if (access.formatted) return selectFormattedAccess(ctx_, descriptors_, addresses_, value);
  if (ctx_.ir.hasOpcode(value, Op::Atomic)) return selectAtomic(ctx_, addresses_, value);
  if (ctx_.ir.hasOpcode(value, Op::Store) || ctx_.ir[value].isOnVectorUnit())
    return selectLoadOrStore(ctx_, addresses_, value);
  return access.space == ir::AddressSpace::Buffer ? selectScalarBufferLoad(ctx_, descriptors_, addresses_, value)
                                                  : selectScalarLoad(ctx_, descriptors_, addresses_, value);
}

OperandRange Selector::selectValue(Value value) {
  ctx_.setOrigin(value);
  const ir::Inst& inst = ctx_.ir[value];
  switch (inst.op) {
    case Op::Argument: return ctx_.getRange(value);
    case Op::Symbol: return selectSymbol(ctx_, value);
    case Op::Aperture: return selectAperture(ctx_, value);
    case Op::Concat: return selectConcat(ctx_, value);
    case Op::Extract:
    case Op::Result: return ctx_.getOperandRange(value, 0).slice(inst.imm, ctx_.getValueDwordCount(value));
    case Op::TemporalCopy: return selectTemporalCopy(ctx_, exits_, value);
    case Op::Opaque: return ctx_.getOperandRange(value, 0);
    case Op::ReadRegister: return selectReadRegister(ctx_, frame_, value);
    case Op::WriteRegister: selectWriteRegister(ctx_, frame_, value); return {};
    case Op::ICmp:
    case Op::FCmp:
    case Op::FClass: return conditions_.selectCompare(value);
    case Op::Select: return conditions_.selectConditionalMove(value);
    case Op::Ballot: return selectBallot(ctx_, value);
    case Op::InverseBallot:
    case Op::ReadFirstLane: return ctx_.ensureSgprs(ctx_.getOperandRange(value, 0));
    case Op::FNeg:
    case Op::FAbs: return selectNegOrAbs(ctx_, value);
    case Op::FDiv: return selectDivide(ctx_, value);
    case Op::Permute: return selectPermute(ctx_, value);
    case Op::TargetInst:
    case Op::ConvergentTargetInst:
    case Op::SideEffectTargetInst: return selectTargetInst(ctx_, m0_, descriptors_, value);
    case Op::Load:
    case Op::Store:
    case Op::Atomic: return selectMemoryAccess(value);
    case Op::Parameter:
    case Op::Interpolate:
    case Op::InExecMode:
    case Op::SetInactive:
    case Op::IsLive:
    case Op::DirectLoad:
    case Op::Export:
    case Op::Kill:
    case Op::InitExec: return selectShaderOp(ctx_, m0_, value);
    case Op::Fence: selectFence(ctx_, value); return {};
    case Op::Barrier: selectBarrier(ctx_); return {};
    case Op::ScheduleBarrier:
      ctx_.emitInst({.pseudo = Pseudo::SchedBarrier, .flags = kBoundaryFlags}, {}, {});
      return {};
    case Op::Call:
    case Op::Return: return selectCallOrReturn(ctx_, m0_, frame_, value);
    case Op::InlineAsm: return selectInlineAsm(ctx_, m0_, value);
    case Op::Trap: selectTrap(ctx_, value); return {};
    default: break;
  }
  if (inst.type == ir::Type::Bool) return conditions_.selectMaskLogic(value);
  return selectAlu(ctx_, value);
}

void Selector::selectBlock(BlockId id) {
  ctx_.setBlock(id);
  descriptors_.clearCache();
  phis_.initializeScalarPhis();
  ctx_.mir.blocks[id].reserve(ctx_.ir.blocks[id].insts.size() * kReservedInstPercent / 100);
  for (Value value : ctx_.ir.blocks[id].insts)
    if (ctx_.useCounts[value] != 0 || ctx_.ir.hasSideEffects(value)) ctx_.setRange(value, selectValue(value));
  exits_.markExitStart();
  phis_.emitOutgoingCopies();
  if (ctx_.mir.cfg[id].succs.size() == 2) selectBranch(ctx_, conditions_);
}

void Selector::selectFunction() {
  for (const ir::Block& block : ctx_.ir.blocks)
    for (Value phi : block.phis)
      ctx_.setRange(phi, ctx_.createMultiDefRegister(ctx_.getValueBank(phi), ctx_.getValueDwordCount(phi)));
  ctx_.mir.hasCalls = ctx_.ir.attributes.makesCalls;
  frame_ = selectEntry(ctx_, m0_);
  for (BlockId id = 0; id < ctx_.ir.cfg.size(); ++id) selectBlock(id);
}

}  // namespace
}  // namespace isel

void selectInstructions(Function& function, const ir::Builder& source, const CfgInfo& cfgInfo,
                        const UniformityInfo& uniformity, const UseCounts& uses) {
  function.clear();
  // An overestimate avoids a reallocation, and costs only address space.
  constexpr size_t kExecMaskInstsPerBlock = 4;
  function.reserve(source.getFunction().getValueCount() + kExecMaskInstsPerBlock * source.getFunction().cfg.size());
  function.source = &source.getFunction();
  function.cfg = function.source->cfg;
  function.cfgInfo = cfgInfo;
  function.blocks.resize(function.cfg.size());
  isel::Selector(function, source, uniformity, uses).selectFunction();
}

}  // namespace riptide::gcn
