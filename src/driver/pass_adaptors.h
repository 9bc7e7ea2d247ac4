// The passes whose implementation needs module-level state or has results besides the function itself. The pass
// tables call all others directly.
#pragma once

#include "driver/pass.h"

namespace riptide::driver {

// ---- SSA IR
void importFunction(FunctionContext& context);
bool inlineCalls(FunctionContext& context);
/// Stores a copy of the function for `inlineCalls`, if it may be inlined.
void retainForInlining(FunctionContext& context);
/// Ends the pipeline of a function that is only inlined. On R600 its symbol gets a program that only ends.
void discardBody(FunctionContext& context);
/// Also records the inputs of a shader for its metadata.
void lowerCallingConvention(ir::Builder& builder, object::Function& output);
/// Adds the source location to an error.
void lowerAbstractOperations(FunctionContext& context);
/// Runs SROA, and lays out the objects that stay on the stack.
void promoteStackObjects(FunctionContext& context);
/// Sets flag::kDivergent. The builder propagates the flag to new values, so it remains an estimate for the
/// heuristics of later passes after they invalidate the analysis.
void markDivergentValues(FunctionContext& context);
bool lowerTailCalls(FunctionContext& context);
void removeDeadCode(FunctionContext& context);

// ---- GCN, RDNA and CDNA
void selectGcnInstructions(FunctionContext& context);
void scheduleForPressure(gcn::Function& function, const gcn::Frame& frame, gcn::Liveness& vgprLiveness);
void scheduleForLatency(gcn::Function& function, const Target& target, const gcn::Frame& frame,
                        gcn::Liveness& vgprLiveness);
void allocateVgprs(FunctionContext& context);
/// Also publishes the VGPRs that an IPRA candidate preserves.
PassResult allocateSgprs(FunctionContext& context);
void lowerToCode(FunctionContext& context);
void resolveHazards(gcn::Code& code, const ir::Function& function, const Target& target);
void addPreloadHeader(gcn::Code& code, const object::Function& output);
/// Also publishes the function's calls, and builds its report for --explain.
void encodeGcnFunction(FunctionContext& context);

// ---- R600 to Cayman
void legalizeR600Function(FunctionContext& context);
void selectR600Instructions(FunctionContext& context);
void encodeR600Function(FunctionContext& context);

}  // namespace riptide::driver
