// Compares function types with the signatures of intrinsics.
#include "frontend/source/signature.h"

#include <array>

#include "llvm/ADT/StringExtras.h"

namespace riptide::source {
namespace {

using llvm::StringRef;
using Patterns = llvm::SmallVector<StringRef, 16>;

Patterns splitPatterns(StringRef list) {
  Patterns patterns;
  list.split(patterns, ", ", -1, false);
  return patterns;
}

Patterns getParameterPatterns(StringRef signature) {
  return splitPatterns(signature.split('(').second.drop_back());
}

bool matchesConcreteType(const Type& type, StringRef pattern) {
  if (pattern == "void") return type.isVoid();
  if (pattern == "metadata") return type.kind == TypeKind::Metadata;
  if (pattern == "token") return type.kind == TypeKind::Token;
  if (pattern == "bf16") return type.kind == TypeKind::Bfloat;
  const char kind = pattern.front();
  uint64_t number = 0;
  pattern = pattern.drop_front();
  pattern.consumeInteger(10, number);
  switch (kind) {
    case 'i': return type.isInteger(unsigned(number)) && !type.isByte;
    case 'f': return type.isFloatingPoint() && type.kind != TypeKind::Bfloat && type.bitWidth == number;
    case 'p': return type.isPointer() && type.addressSpace == number;
    default:
      return type.kind == TypeKind::Vector && type.memberCount == number &&
             matchesConcreteType(*type.getScalarType(), pattern);
  }
}

bool matchesAlternatives(const Type& type, StringRef alternatives) {
  return llvm::any_of(llvm::split(alternatives, '|'),
                      [&](StringRef pattern) { return matchesConcreteType(type, pattern); });
}

/// Returns whether `type` is one of the types that `letter` stands for.
bool matchesLetter(const Type& type, char letter) {
  const Type& scalar = *type.getScalarType();
  if (StringRef("IJKL").contains(letter)) return scalar.isInteger() && !scalar.isByte;
  if (StringRef("NM").contains(letter)) return type.isInteger() && !type.isByte;
  if (StringRef("FGH").contains(letter)) return scalar.isFloatingPoint();
  if (StringRef("DE").contains(letter)) return type.isFloatingPoint();
  if (StringRef("PQR").contains(letter)) return type.isPointer();
  if (StringRef("VWX").contains(letter)) return type.isVector();
  return type.isSized;
}

bool haveSameShape(const Type& a, const Type& b) {
  return a.isVector() ? a.kind == b.kind && a.memberCount == b.memberCount : !b.isVector();
}

bool matchesDerivedType(const Type& type, const Type& base, StringRef derivation) {
  const Type& scalar = *type.getScalarType();
  if (derivation == "element") return &type == base.getScalarType();
  if (derivation.consume_front("part"))
    return type.kind == base.kind && &scalar == base.getScalarType() &&
           type.memberCount * (derivation.front() - '0') == base.memberCount;
  return haveSameShape(type, base) &&
         (derivation == "mask" ? matchesConcreteType(scalar, "i1") : scalar.isPointer());
}

bool matchesPatterns(llvm::ArrayRef<const Type*> types, llvm::ArrayRef<StringRef> patterns) {
  std::array<const Type*, 26> letters{};
  for (auto [type, pattern] : llvm::zip_equal(types, patterns)) {
    if (!llvm::isUpper(pattern.front())) {
      if (!matchesAlternatives(*type, pattern.ltrim('#'))) return false;
    } else if (!pattern.contains('.')) {
      const Type*& binding = letters[pattern.front() - 'A'];
      if (binding != nullptr ? binding != type : !matchesLetter(*type, pattern.front())) return false;
      if (pattern.contains(':') && !matchesAlternatives(*type, pattern.drop_front(2))) return false;
      binding = type;
    }
  }
  // These patterns refer to a letter that a later pattern may bind.
  for (auto [type, pattern] : llvm::zip_equal(types, patterns)) {
    if (pattern.contains('.') && !matchesDerivedType(*type, *letters[pattern.front() - 'A'], pattern.drop_front(2)))
      return false;
    if (pattern.contains('@') && !haveSameShape(*type, *letters[pattern.back() - 'A'])) return false;
  }
  return true;
}

}  // namespace

bool matchesSignature(const Type& functionType, StringRef signature) {
  Patterns patterns = splitPatterns(signature.split('(').first);
  const Type* result = functionType.getReturnType();
  llvm::SmallVector<const Type*, 16> types{result};
  if (patterns.size() > 1) {
    if (!result->isStruct() || result->isPacked || result->memberCount != patterns.size()) return false;
    types.assign(result->subtypes.begin(), result->subtypes.end());
  }
  patterns.append(getParameterPatterns(signature));
  llvm::append_range(types, functionType.getParameterTypes());
  const bool isVarArg = patterns.back() == "...";
  if (isVarArg) patterns.pop_back();
  return isVarArg == functionType.isVarArg && types.size() == patterns.size() && matchesPatterns(types, patterns);
}

uint32_t getImmediateArgumentMask(StringRef signature) {
  uint32_t mask = 0;
  if (!signature.contains('#')) return mask;
  for (auto [index, pattern] : llvm::enumerate(getParameterPatterns(signature)))
    if (pattern.front() == '#') mask |= 1U << index;
  return mask;
}

}  // namespace riptide::source
