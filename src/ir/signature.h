// The records of abstract arguments, calls and returns. They describe how values are split into dwords, but name no
// register or stack offset: the inliner removes a call, or lower/calling_convention/ assigns its locations.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/memory.h"

namespace riptide::ir {

enum class CallingConvention : uint8_t {
  Default,  // also that of entry points, whose Attributes determine the locations
  Gfx,      // amdgpu_gfx
  Chain,    // a call that does not return. The exec mask follows the callee's address
};

/// Whether a call may (`tail`) or must (`musttail`) reuse the caller's frame.
enum class TailKind : uint8_t { None, Optional, Required };

inline constexpr uint32_t kIndirect = ~uint32_t{0};

/// The memory that a `byval` parameter copies.
struct ByValueObject {
  uint32_t byteCount = 0;
  uint32_t align = 1;
  AddressSpace space = AddressSpace::Private;  // of the caller's original

  uint32_t getCopyAlign() const { return std::max(align, 4U); }
};

/// One scalar or vector of a parameter or result. An aggregate has one Parameter for each such member.
struct Parameter {
  /// Each value is one dword, in which the importer has already packed or extended the elements.
  uint32_t valueCount = 1;
  bool prefersSgprs = false;  // `inreg`, or an integer result of a shader
  bool isBool = false;
  bool isUsed = true;  // false only in a shader, whose unused inputs have no AbstractArgument
  /// If set, the only value is an address: of the original in the caller, and of the private copy in the callee.
  std::optional<ByValueObject> byValue;
};

/// A result that is too large for registers, and variadic arguments, are passed by address in ordinary parameters.
struct Signature {
  CallingConvention convention = CallingConvention::Default;
  /// Masks with one bit per element of abi::kHiddenInputs: the inputs that the caller passes, and those whose
  /// registers hold no `inreg` argument although they are not passed.
  uint16_t passedInputMask = 0;
  uint16_t reservedInputMask = 0;
  std::vector<Parameter> parameters;
  std::vector<Parameter> results;
};

inline uint64_t countValues(const std::vector<Parameter>& parameters) {
  uint64_t valueCount = 0;
  for (const Parameter& parameter : parameters) valueCount += parameter.valueCount;
  return valueCount;
}

struct AbstractCall {
  uint32_t callee = kIndirect;  // a symbol index
  TailKind tailKind = TailKind::None;
  bool isAlwaysInline = false;       // inlined if the callee's body has been retained
  bool mayUseExternalAgprs = false;  // the callee is in another module, and may use AGPRs
  Signature signature;
};

}  // namespace riptide::ir
