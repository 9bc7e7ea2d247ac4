// Reads a function's launch parameters and floating-point mode from its attributes and metadata.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include "frontend/source/metadata_reader.h"
#include "object/module.h"

namespace riptide::import {

bool isKernel(const source::Function& function);
object::Stage getShaderStage(const source::Function& function);
bool isEntryPoint(const source::Function& function);
bool isShaderFunction(const source::Function& function);
/// Returns true if R600 to Cayman emit `variable` in the text section, the only location from which they can load a
/// global.
bool isConstantTable(const source::Global& variable);

object::FloatMode getFloatMode(const source::Function& function);

/// Returns the value of MODE.FP_DENORM in `function`, or std::nullopt if the function inherits a mode from its
/// caller or may change the mode.
std::optional<uint8_t> findDenormalMode(const source::Function& function);

/// Returns false if "amdgpu-agpr-alloc" states that neither `function` nor its callees use AGPRs.
bool mayNeedAgprs(const source::Function& function);

std::optional<uint64_t> getIntegerFlag(const source::SourceModule& module, llvm::StringRef name);

/// Returns the work-group size and occupancy limits.
object::WorkgroupLimits getWorkgroupLimits(const source::Body& body, source::MetadataReader& metadata,
                                           const Target& target);

/// Returns `defaultValue` if `attribute` is absent, and throws Error if it is not an integer.
uint64_t parseIntegerAttribute(const source::Function& function, llvm::StringRef attribute,
                               uint64_t defaultValue = 0);

/// Returns whether the function never writes through a pointer parameter that has `attributes`.
bool isReadOnlyParameter(const source::AttributeSet& attributes);

/// Parses a comma-separated list such as "1,256". Returns an empty list if `attribute` is absent, and throws Error
/// if it is malformed.
llvm::SmallVector<uint32_t, 3> parseIntegerListAttribute(const source::Function& function,
                                                         llvm::StringRef attribute);

/// Returns the operands of `node`, or an empty list if `node` is null or has a non-integer operand.
llvm::SmallVector<uint32_t, 3> getIntegerOperands(source::MetadataReader& metadata, source::MetadataRef node);

/// Returns the metadata `kind` of the function if it consists of three integers.
std::optional<object::Extent> getExtentMetadata(const source::Body& body, source::MetadataReader& metadata,
                                                llvm::StringRef kind);

}  // namespace riptide::import
