#include "frontend/validate/attribute_rules.h"

#include "frontend/validate/check_rule.h"
#include "frontend/validate/operation_types.h"

namespace riptide::source {
namespace {

using enum AttributeKind;

/// At most one of these is on a parameter, because each selects how it is passed. `inreg` combines with `sret`.
constexpr AttributeKind kPassingModes[] = {ByVal, ByRef, StructRet, InAlloca, Preallocated, Nest};

constexpr std::pair<AttributeKind, AttributeKind> kExclusivePairs[] = {
    {ZExt, SExt}, {ReadNone, ReadOnly}, {ReadNone, WriteOnly}, {ReadOnly, WriteOnly}, {StructRet, Returned}};

/// Up to LLVM 12, `align` was allowed on any type. The importer reads it only on pointers.
bool appliesToType(const Attribute& attribute, const Type& type) {
  switch (attribute.kind) {
    case ZExt:
    case SExt: return type.isInteger();
    case Range:
      return isArithmeticInteger(*type.getScalarType()) && attribute.type == type.getScalarType();
      // clang-format off
    case ByVal: case ByRef: case StructRet: case InAlloca: case Preallocated: case Nest: case ElementType:
    case SwiftError: case NoAlias: case NonNull: case ReadNone: case ReadOnly: case Dereferenceable:
    case DereferenceableOrNull: case Writable: case DeadOnUnwind: case DeadOnReturn: case Initializes:
      return type.isPointer();
    // clang-format on
    default: return true;
  }
}

void checkExclusive(const AttributeSet& set, AttributeKind a, AttributeKind b) {
  checkRule(!set.contains(a) || !set.contains(b), "the attributes '{}' and '{}' exclude each other", a, b);
}

void validatePassingMode(const Attribute& mode, const AttributeSet& set) {
  for (const AttributeKind other : kPassingModes)
    if (other != mode.kind) checkExclusive(set, other, mode.kind);
  if (mode.kind != StructRet) checkExclusive(set, InReg, mode.kind);
  if (mode.kind == Nest) return;
  checkRule(mode.type != nullptr, "the attribute '{}' has no type", mode.kind);
  checkRule(mode.kind == StructRet || (mode.type->isSized && llvm::isUInt<32>(mode.type->allocSize)),
            "the attribute '{}' needs a type with a size of less than 4 GiB, not {}", mode.kind, mode.type);
}

void validateValueAttributes(const AttributeSet& set, const Type* type) {
  // String attributes sort first.
  for (const Attribute& attribute : llvm::reverse(set.getAll())) {
    if (attribute.kind == String) break;
    checkRule(appliesToType(attribute, *type), "the attribute '{}' does not apply to the type {}", attribute.kind,
              type);
    if (llvm::is_contained(kPassingModes, attribute.kind)) validatePassingMode(attribute, set);
  }
  if (set.getAll().size() < 2) return;
  for (const auto& [a, b] : kExclusivePairs) checkExclusive(set, a, b);
}

void validateResultAttributes(const AttributeSet& set, const Type* type) {
  if (set.empty()) return;
  for (const AttributeKind kind : kPassingModes)
    checkRule(!set.contains(kind), "the attribute '{}' does not apply to a result", kind);
  validateValueAttributes(set, type);
}

/// `getType` returns the type of each of the `count` parameters or arguments.
void validateList(const AttributeList& list, const Type* resultType, size_t count, auto getType) {
  checkExclusive(list.function, NoInline, AlwaysInline);
  validateResultAttributes(list.result, resultType);
  bool hasStructReturn = false;
  bool hasReturned = false;
  for (const auto [index, set] : llvm::enumerate(list.parameters)) {
    if (set.empty()) continue;
    checkRule(index < count, "parameter {} has attributes, but the parameter count is {}", index + 1, count);
    const Type* type = getType(index);
    validateValueAttributes(set, type);
    if (set.contains(StructRet)) {
      checkRule(index < 2 && !hasStructReturn,
                "the attribute 'sret' must be on only one of the first two parameters");
      hasStructReturn = true;
    }
    if (set.contains(Returned)) {
      checkRule(!hasReturned, "more than one parameter has the attribute 'returned'");
      checkRule(type == resultType ||
                    (type->isVector() && resultType->isVector() && type->sizeInBits == resultType->sizeInBits),
                "a 'returned' parameter has type {}, but the result has type {}", type, resultType);
      hasReturned = true;
    }
  }
}

}  // namespace

void validateFunctionAttributes(const Function& function) {
  const AttributeList& list = *function.attributes;
  const Type* resultType = function.valueType->getReturnType();
  const llvm::ArrayRef<const Type*> types = function.valueType->getParameterTypes();
  validateList(list, resultType, types.size(), [&](size_t index) { return types[index]; });
  for (const AttributeKind kind : {ByVal, ByRef, StructRet, InReg, ZExt, SExt})
    checkRule(!list.function.contains(kind), "the attribute '{}' does not apply to a function", kind);
  checkRule(resultType->isVoid() ||
                (!list.getParameter(0).contains(StructRet) && !list.getParameter(1).contains(StructRet)),
            "a function with an 'sret' parameter returns {}, expected void", resultType);
}

void validateCallAttributes(const Operation& call) {
  validateList(*call.attributes, call.type, call.getArgumentCount(),
               [&](size_t index) { return call.getOperand(index)->type; });
  checkRule(!call.attributes->function.contains(DenormalFpEnv), "the attribute '{}' does not apply to a call",
            DenormalFpEnv);
}

}  // namespace riptide::source
