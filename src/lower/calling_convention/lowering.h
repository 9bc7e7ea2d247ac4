// The parts of the calling-convention pass. Each turns abstract operations into Argument, Call and Return, in place
// where it can, so that their users need not be visited.
#pragma once

#include "ir/builder.h"
#include "lower/calling_convention/argument_assigner.h"

namespace riptide::lower {

/// Turns the AbstractArgument `value` into the Argument that is passed in `reg`.
inline void assignArgumentRegister(ir::Function& function, ir::Value value, PhysicalRegister reg) {
  ir::Inst& inst = function[value];
  inst.op = ir::Op::Argument;
  inst.imm = reg.getNumber();
  if (reg.isVgpr()) inst.flags |= ir::flag::kAlwaysDivergent;
}

/// Turns `value` into a Call or Return, according to `site`.
inline void assignCallSite(ir::Function& function, ir::Value value, ir::CallSite site) {
  function[value].op = site.isCall ? ir::Op::Call : ir::Op::Return;
  function[value].imm = function.calls.size();
  function.calls.push_back(std::move(site));
}

// ---- callee.cpp
/// Lowers the arguments and preloaded values of a callable function. Returns the assigner's final state.
ArgumentAssigner lowerCalleeArguments(ir::Builder& builder);
/// Returns the preloaded value `kind`, or zero if one of the function's `incoming` arguments has its registers.
ir::Value getIncomingPreloadedValue(ir::Builder& builder, const ArgumentAssigner& incoming,
                                    ir::PreloadedValue kind);
void lowerCalleeReturn(ir::Function& function, ir::Value returnInst);

// ---- caller.cpp
void lowerCalls(ir::Builder& builder, const ArgumentAssigner& incoming);

// ---- shader.cpp
void lowerShaderArguments(ir::Function& function, const Target& target);
void lowerShaderReturn(ir::Function& function, ir::Value returnInst);
void lowerChainCall(ir::Function& function, ir::Value call);

// ---- r600.cpp
void lowerR600EntryPoint(ir::Function& function);

}  // namespace riptide::lower
