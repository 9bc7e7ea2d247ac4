// Passes of the back end for R600 to Cayman. driver/pipeline.cpp defines their order.
#pragma once

#include "analysis/cfg_info.h"
#include "analysis/use_counts.h"
#include "ir/builder.h"
#include "object/module.h"
#include "r600/function.h"

namespace riptide::r600 {

/// After `inferBuffers`, the `cachePolicy` of a global access holds its vertex buffer index, or this value plus its
/// constant buffer index.
inline constexpr uint8_t kConstantBufferPolicy = 16;

/// Infers the buffer of each global access, and folds constant offsets into the accesses.
void inferBuffers(ir::Builder& builder);

/// Lowers to dword operations that each select to about one instruction. `frameBytes` is the size of private
/// memory.
FrameLayout legalizeFunction(ir::Builder& builder, const UseCounts& uses, uint32_t frameBytes);

Function selectInstructions(const ir::Function& source, const Target& target, const CfgInfo& cfgInfo,
                            const UseCounts& uses, FrameLayout frame);

/// Eliminates dead code, coalesces phi copies and computes use counts.
void coalesceCopies(Function& function);

/// Forms bundles and clauses, and assigns channels.
void scheduleFunction(Function& function, const Target& target);

void allocateRegisters(Function& function);

/// Emits the control-flow program and its clauses. A function without blocks yields only the end instruction.
void emitFunction(const Function& function, const object::Module& module, object::Function& output,
                  object::OutputKind kind);

}  // namespace riptide::r600
