// Selects calls, returns and the addresses of symbols.
#include "gcn/isel/calls.h"

#include "gcn/code.h"
#include "gcn/isel/fixed_registers.h"
#include "ir/call_abi.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn::isel {

using enum isa::Op;

OperandRange selectCallOrReturn(SelectionContext& ctx, M0Tracker& m0, const FrameRegisters& frame, Value value) {
  const ir::CallSite& site = ctx.ir.calls[ctx.ir[value].imm];
  llvm::SmallVector<PhysicalRegister, 32> regs(site.operands.begin(), site.operands.end());
  llvm::SmallVector<OperandRange, 32> sources;
  const bool isTailCall = site.returnKind == ir::ReturnKind::TailCall;
  for (PhysicalRegister reg : llvm::drop_end(regs, isTailCall ? 1 : 0))
    sources.push_back(ctx.legalizeFixedSource(getRegisterBank(reg), ctx.getOperandRange(value, sources.size())));
  if (site.isCall || isTailCall) {
    // Rematerialising a function address is cheaper than keeping it live across calls.
    const Value callee = ctx.ir.getOperands(value).back();
    sources.push_back(ctx.ir.hasOpcode(callee, Op::Symbol)
                          ? selectSymbol(ctx, callee)
                          : ctx.legalizeFixedSource(Bank::Sgpr, ctx.getRange(callee)));
  }
  if (site.isCall) {
    regs.push_back(abi::kReturnAddress);
    if (frame.dynamicStackBytes) {
      const unsigned scale =
          ctx.target.hasFeature(Feature::FlatScratch) ? 0 : std::countr_zero(ctx.target.waveSize);
      sources.push_back(
          ctx.emitSalu(s_lshl_b32, {frame.dynamicStackBytes, ctx.makeConstant(scale)}, kBoundaryFlags));
      regs.push_back(abi::kDynamicStackSize);
    }
  } else if (frame.returnAddress) {
    sources.push_back(frame.returnAddress);
    regs.push_back(abi::kReturnAddress);
  }
  const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, site.results.size());
  llvm::SmallVector<OperandRange, 8> results;
  for (unsigned i = 0; i < result.dwordCount; ++i) results.push_back(result[i]);
  const bool returnsHelperLanes =
      !site.isCall && ctx.ir.attributes.shader && ctx.ir.attributes.shader->returnsHelperLanes;
  // a chain call passes the scratch descriptor to its callee
  ctx.mir.usesStack |= site.isChain() && !ctx.target.hasFeature(Feature::FlatScratch);
  emitWithFixedRegisters(ctx,
                         {.pseudo = site.isCall ? Pseudo::Call : Pseudo::Return,
                          .flags = kBoundaryFlags,
                          .execMode = returnsHelperLanes ? ir::ExecMode::Wqm : ir::ExecMode::Default,
                          .aux = site.isCall ? site.callee : uint32_t(site.returnKind)},
                         results, site.results, sources, regs);
  if (site.isCall) m0.restoreDefault();
  return result;
}

OperandRange selectSymbol(SelectionContext& ctx, Value value) {
  const bool isInGot = ctx.ir[value].imm >> 32 != 0;
  const OperandRange symbolAddress = ctx.createVirtualRegister(Bank::Sgpr, ctx.getValueDwordCount(value));
  ctx.emitInst(
      {.op = s_add_u32, .pseudo = Pseudo::Address, .aux = uint32_t(ctx.ir[value].imm), .fields = {isInGot ? 1 : 0}},
      {symbolAddress}, {});
  if (!isInGot) return symbolAddress;
  const OperandRange address = ctx.createVirtualRegister(Bank::Sgpr, 2);
  ctx.emitInst({.op = s_load_b64, .fields = {0, hint::kInvariantLoad}}, {address.withFlags(Operand::kEarlyClobber)},
               {symbolAddress});
  return address;
}

}  // namespace riptide::gcn::isel
