// Finds intrinsics by name, and derives the signatures of the buffer and image families from their names.
#include "frontend/source/intrinsics.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::source::intrinsic {
namespace {

using llvm::StringRef;

struct Row {
  std::string_view name;
  std::string_view signature;
};
/// Indexed by Id - 1.
constexpr Row kRows[] = {
#define INTRINSIC(enumerator, name, signature) {"llvm." name, signature},
#include "frontend/source/intrinsics.def"
};
static_assert(std::ranges::is_sorted(kRows, {}, &Row::name));

/// An upper bound on the length of a base name, so that a lookup takes constant time.
constexpr size_t kMaxBaseNameBytes = 64;

/// Removes `component` and the period before it from the front of `name`, if it is a whole component.
bool consumeComponent(StringRef& name, StringRef component) {
  StringRef remainder = name;
  if (!remainder.consume_front(".") || !remainder.consume_front(component)) return false;
  if (!remainder.empty() && remainder.front() != '.') return false;
  name = remainder;
  return true;
}

/// Removes the first of `components` that `name` starts with, and returns it. The result is empty if there is none.
StringRef consumeOneOf(StringRef& name, std::initializer_list<StringRef> components) {
  for (const StringRef component : components)
    if (consumeComponent(name, component)) return component;
  return {};
}

/// Returns whether `suffix` is empty or starts with a type. Otherwise it may belong to the name of an unknown
/// intrinsic, as in llvm.memcpy.element.unordered.atomic.
bool isTypeSuffix(StringRef suffix) {
  if (suffix.empty() || !consumeOneOf(suffix, {"half", "bfloat", "float", "double", "ptr"}).empty()) return true;
  const StringRef prefix = suffix.take_until([](char c) { return llvm::isDigit(c) || c == '_'; });
  return prefix.size() < suffix.size() &&
         llvm::is_contained({".", ".i", ".u", ".b", ".f", ".bf", ".ppcf", ".p", ".v", ".nxv", ".a", ".s", ".sl"},
                            prefix);
}

bool isOverloaded(const Row& row) {
  return llvm::any_of(row.signature, [](char c) { return llvm::isUpper(c) || c == '|'; });
}

/// Removes the base name of a buffer intrinsic, after "llvm.amdgcn", from `name`, and returns its signature.
std::optional<std::string> parseBufferName(StringRef& name) {
  const StringRef addressing = consumeOneOf(name, {"raw", "struct"});
  if (addressing.empty()) return std::nullopt;
  std::string address = consumeComponent(name, "ptr") ? "p8" : "v4i32";
  address += addressing == "struct" ? ", i32, i32, i32, #i32" : ", i32, i32, #i32";

  if (consumeComponent(name, "tbuffer.load")) return "T(" + address + ", #i32)";
  if (consumeComponent(name, "tbuffer.store")) return "void(T, " + address + ", #i32)";
  if (!consumeOneOf(name, {"buffer.load.format", "buffer.load", "atomic.buffer.load"}).empty())
    return "T(" + address + ")";
  if (!consumeOneOf(name, {"buffer.store.format", "buffer.store"}).empty()) return "void(T, " + address + ")";
  if (!consumeComponent(name, "buffer.atomic")) return std::nullopt;
  if (consumeComponent(name, "cmpswap")) return "N(N, N, " + address + ")";
  if (!consumeOneOf(name, {"fadd", "fmin", "fmax"}).empty()) return "F(F, " + address + ")";
  if (!consumeOneOf(name, {"swap", "add", "sub.clamp.u32", "sub", "cond.sub.u32", "and", "or", "xor", "smin",
                           "smax", "umin", "umax", "inc", "dec"})
           .empty())
    return "T(T, " + address + ")";
  return std::nullopt;
}

struct Dimension {
  StringRef name;
  uint8_t coordinateCount;
  uint8_t derivativeCount;
  bool isMultisampled = false;
  bool supportsGather = false;
};
constexpr Dimension kDimensions[] = {{"1d", 1, 2},
                                     {"1darray", 2, 2},
                                     {"2d", 2, 4, false, true},
                                     {"2darray", 3, 4, false, true},
                                     {"2dmsaa", 3, 0, true},
                                     {"2darraymsaa", 4, 0, true},
                                     {"cube", 3, 4, false, true},
                                     {"3d", 3, 6}};

const Dimension* consumeDimension(StringRef& name) {
  for (const Dimension& dimension : kDimensions)
    if (consumeComponent(name, dimension.name)) return &dimension;
  return nullptr;
}

/// Returns `count` parameters of the same type. `pattern` starts with a letter.
std::string repeatParameter(StringRef pattern, unsigned count) {
  std::string parameters = pattern.str() + ", ";
  for (unsigned i = 1; i < count; ++i) parameters += pattern.take_front().str() + ", ";
  return parameters;
}

/// Parses the remainder of the name of an image intrinsic that takes a sampler.
std::optional<std::string> parseSamplingName(StringRef operation, StringRef& name) {
  const bool hasModifiers = operation != "getlod";
  const bool hasCompare = hasModifiers && consumeComponent(name, "c");
  const StringRef lodMode = hasModifiers ? consumeOneOf(name, {"b", "d", "cd", "l", "lz"}) : "";
  const bool hasClamp = hasModifiers && !lodMode.starts_with("l") && consumeComponent(name, "cl");
  const bool hasOffset = hasModifiers && consumeComponent(name, "o");
  const bool hasDerivatives = lodMode.ends_with("d");
  const Dimension* dimension = consumeDimension(name);
  if (dimension == nullptr || dimension->isMultisampled) return std::nullopt;
  if (operation == "gather4" && (hasDerivatives || !dimension->supportsGather)) return std::nullopt;

  std::string signature = operation == "sample" && consumeComponent(name, "nortn") ? "void(#i32, " : "T(#i32, ";
  if (hasOffset) signature += "i32, ";
  if (lodMode == "b") signature += "f16|f32, ";
  if (hasCompare) signature += "f32, ";
  if (hasDerivatives) signature += repeatParameter("E:f16|f32", dimension->derivativeCount);
  signature += repeatParameter("D:f16|f32", dimension->coordinateCount + (hasClamp || lodMode == "l" ? 1 : 0));
  return signature + "v4i32|v8i32, v4i32, #i1, #i32, #i32)";
}

/// Removes the base name of an image intrinsic, after "llvm.amdgcn.image", from `name`, and returns its signature.
std::optional<std::string> parseImageName(StringRef& name) {
  if (const StringRef operation = consumeOneOf(name, {"sample", "gather4", "getlod"}); !operation.empty())
    return parseSamplingName(operation, name);

  std::string signature;
  const StringRef operation =
      consumeOneOf(name, {"load.mip", "load", "store.mip", "store", "msaa.load.x", "msaa.load", "getresinfo"});
  if (!operation.empty())
    signature = operation.starts_with("store") ? "void(F, #i32, " : "T(#i32, ";
  else if (!consumeComponent(name, "atomic"))
    return std::nullopt;
  else if (consumeComponent(name, "cmpswap"))
    signature = "I(I, I, ";
  else if (consumeComponent(name, "swap"))
    signature = "T(T, ";
  else if (!consumeOneOf(name, {"fmin", "fmax", "add.flt", "min.flt", "max.flt", "pk.add.f16", "pk.add.bf16"})
                .empty())
    signature = "F(F, ";
  else if (!consumeOneOf(name, {"add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax", "inc", "dec"})
                .empty())
    signature = "I(I, ";
  else
    return std::nullopt;

  const Dimension* dimension = consumeDimension(name);
  const bool hasMipLevel = operation.ends_with("mip");
  if (dimension == nullptr || (dimension->isMultisampled ? hasMipLevel : operation.starts_with("msaa")))
    return std::nullopt;
  const unsigned addressCount = operation == "getresinfo" ? 1 : dimension->coordinateCount + (hasMipLevel ? 1 : 0);
  return signature + repeatParameter("N:i16|i32", addressCount) + "v4i32|v8i32, #i32, #i32)";
}

struct FamilyMember {
  Match match;
  std::string signature;
};

FamilyMember findFamilyMember(StringRef name) {
  StringRef remainder = name;
  if (!remainder.consume_front("llvm.amdgcn")) return {};
  const bool isImage = consumeComponent(remainder, "image");
  std::optional<std::string> signature = isImage ? parseImageName(remainder) : parseBufferName(remainder);
  if (!signature || !isTypeSuffix(remainder)) return {};
  return {{isImage ? amdgcn_image_family : amdgcn_buffer_family, name.drop_back(remainder.size())},
          std::move(*signature)};
}

}  // namespace

Match findByName(StringRef name) {
  for (StringRef prefix = name.take_front(kMaxBaseNameBytes); prefix.contains('.');
       prefix = prefix.rsplit('.').first) {
    const Row* row = std::ranges::lower_bound(kRows, std::string_view(prefix), {}, &Row::name);
    if (row == std::end(kRows) || row->name != std::string_view(prefix)) continue;
    const StringRef suffix = name.drop_front(prefix.size());
    const auto id = Id(row - kRows + 1);
    // A prefetch is a hint, so no variant of it can change the meaning.
    if (!suffix.empty() && !(isOverloaded(*row) && isTypeSuffix(suffix)) && id != prefetch) return {};
    return {id, row->name};
  }
  return findFamilyMember(name).match;
}

bool hasBaseName(StringRef name, StringRef baseName) { return name.consume_front(baseName) && isTypeSuffix(name); }

std::string getSignature(const Match& match) {
  if (match.id > std::size(kRows)) return findFamilyMember(match.baseName).signature;
  return std::string(kRows[match.id - 1].signature);
}

bool isTargetIntrinsic(Id id) {
  if (id == not_intrinsic) return false;
  return id > std::size(kRows) || kRows[id - 1].name.starts_with("llvm.amdgcn.") ||
         kRows[id - 1].name.starts_with("llvm.r600.");
}

}  // namespace riptide::source::intrinsic
