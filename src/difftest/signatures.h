// Describes how to call a module's functions from a test harness: parameter types and heuristically inferred
// pointee types.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "target/target.h"

namespace riptide::frontend {
class ModuleReader;
}

namespace riptide::difftest {

struct ScalarType {
  enum class Kind : uint8_t { Integer, Float, Bfloat, Pointer };

  Kind kind = Kind::Integer;
  uint32_t bits = 32;
  uint8_t addressSpace = 0;
  uint32_t pointee = 0;  // for a pointer, an index into Signature::pointees

  uint32_t getByteSize() const { return (bits + 7) / 8; }
};

/// A scalar or vector, and its byte offset in an aggregate.
struct Member {
  ScalarType type;
  uint32_t offset = 0;
  uint32_t elementCount = 1;
};

/// The types that a function loads through one pointer.
struct Pointee {
  uint8_t addressSpace = 0;
  std::vector<Member> fields;         // at constant offsets
  std::optional<ScalarType> element;  // at variable offsets
  std::vector<uint32_t> callees;      // for a function pointer: indices into Signature::callees
  bool mayBeNull = false;             // the function compares the pointer with null
  bool isSelfReferential = false;     // contains a pointer to the same pointee type
};

struct Parameter {
  enum class Extension : uint8_t { None, Zero, Sign };

  std::vector<Member> members;
  /// For `byval` and a kernel's `byref`: the index of the pointee that is passed by value.
  std::optional<uint32_t> byValuePointee;
  uint32_t bytes = 0;
  uint32_t alignment = 1;
  uint32_t kernargOffset = 0;
  /// For an integer that is only compared for equality with constants: those constants and one other value.
  std::vector<uint64_t> candidateValues;
  bool inRegister = false;
  bool isUsed = true;
  Extension extension = Extension::None;
};

struct Signature {
  enum class Convention : uint8_t { Kernel, Function, GfxFunction, Shader, Other };
  /// Merged denotes a stage that runs in the same wave as the preceding stage.
  enum class Stage : uint8_t { Compute, Pixel, Merged, Other };

  std::string name;
  Convention convention = Convention::Other;
  bool isInternal = false;
  /// True if every call is a direct call in this module, so a compiler may choose the call-preserved registers.
  bool hasOnlyKnownCallers = false;
  std::vector<Parameter> parameters;
  Parameter result;
  std::vector<Pointee> pointees;
  /// The functions of the module that an input function pointer may point to.
  std::vector<std::string> callees;

  uint32_t minWorkgroupSize = 1;
  uint32_t maxWorkgroupSize = 1024;
  std::optional<std::array<uint32_t, 3>> requiredWorkgroupSize;
  /// For each axis, whether the function may read the work-item id and the work-group id.
  std::array<bool, 3> mayUseWorkitemId{}, mayUseWorkgroupId{};
  bool mayUseDynamicLds = false;
  /// The inputs that a kernel's attributes do not exclude. A kernel without a descriptor or header receives all of
  /// these.
  bool mayUseDispatchPtr = true, mayUseQueuePtr = true, mayUseDispatchId = true, mayUseHiddenArguments = true;
  uint8_t denormals32 = 3;  // in the MODE register's encoding
  uint8_t denormals16And64 = 3;
  bool ieee = true;
  bool dx10Clamp = true;
  std::string features;  // the attribute "target-features"

  Stage stage = Stage::Other;
  bool isChain = false;
  uint32_t requestedPixelInputs = 0;
  /// True if all lanes of a quad are guaranteed to be active wherever derivatives are computed.
  bool hasDefinedDerivatives = true;
  bool usesLds = false;
  bool needsAllLanes = false;          // because of matrix instructions, barriers or cross-lane reads
  bool needsUniformArguments = false;  // so that barriers execute in uniform control flow
  bool takesDescriptors = false;       // has buffer or image descriptors as arguments
  bool hasFixedLdsLayout = false;      // the module has at most one LDS variable
  /// Maps each image mnemonic to the minimum dword count of its address in this function.
  std::map<std::string, unsigned, std::less<>> imageAddressDwordCounts;
};

/// Returns one signature for each function that the module defines.
std::vector<Signature> readSignatures(const frontend::ModuleReader& reader, const Target& target);

}  // namespace riptide::difftest
