#include "frontend/validate/operation_types.h"

#include "frontend/validate/check_rule.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

namespace riptide::source {
namespace {

using llvm::AtomicOrdering;

const Type* getOperandType(const Operation& operation, size_t index) { return operation.getOperand(index)->type; }

bool hasIntegerElements(const Type* type) { return isArithmeticInteger(*type->getScalarType()); }
bool hasFloatElements(const Type* type) { return type->getScalarType()->isFloatingPoint(); }
bool hasPointerElements(const Type* type) { return type->getScalarType()->isPointer(); }
bool isBoolean(const Type* type) { return type->isInteger(1) && !type->isByte; }

/// Returns whether neither is a vector, or both are vectors of the same length.
bool haveSameShape(const Type* a, const Type* b) {
  return a->isVector() ? a->kind == b->kind && a->memberCount == b->memberCount : !b->isVector();
}

void checkOperandType(const Operation& operation, unsigned index, const Type* expected) {
  checkRule(getOperandType(operation, index) == expected, "operand {} of '{}' has type {}, expected {}", index + 1,
            operation.opcode, getOperandType(operation, index), expected);
}

/// `expected` describes the types that are allowed.
void checkOperand(const Operation& operation, unsigned index, bool isAllowed, const char* expected) {
  checkRule(isAllowed, "operand {} of '{}' has type {}, expected {}", index + 1, operation.opcode,
            getOperandType(operation, index), expected);
}

void checkPointerOperand(const Operation& operation, unsigned index) {
  checkOperand(operation, index, getOperandType(operation, index)->isPointer(), "a pointer");
}

void checkIntegerOperand(const Operation& operation, unsigned index) {
  checkOperand(operation, index, isArithmeticInteger(*getOperandType(operation, index)), "an integer");
}

void checkResult(const Operation& operation, bool isAllowed) {
  checkRule(isAllowed, "'{}' cannot have the result type {}", operation.opcode, operation.type);
}

void checkSized(const Operation& operation, const Type* type) {
  checkRule(type->isSized, "'{}' needs a type with a size of at most 2^60 bytes, not {}", operation.opcode, type);
}

/// Checks an operation whose operands all have the type of its result.
void validateUniformTypes(const Operation& operation, bool isTypeAllowed) {
  checkRule(isTypeAllowed, "'{}' does not apply to the type {}", operation.opcode, operation.type);
  for (unsigned i = 0; i < operation.operandCount; ++i) checkOperandType(operation, i, operation.type);
}

bool isValidBitCast(const Type* from, const Type* to) {
  if (from == to) return isDataType(*from) && !from->isAggregate();
  if (from->sizeInBits != to->sizeInBits || from->isScalable != to->isScalable) return false;
  const Type *fromElement = from->getScalarType(), *toElement = to->getScalarType();
  if (fromElement->isPointer()) return toElement == fromElement || toElement->isByte;
  if (toElement->isPointer()) return fromElement->isByte;
  return fromElement->bitWidth != 0 && toElement->bitWidth != 0;
}

bool isValidElementCast(Opcode opcode, const Type& from, const Type& to) {
  const bool areIntegers = isArithmeticInteger(from) && isArithmeticInteger(to);
  const bool areFloats = from.isFloatingPoint() && to.isFloatingPoint();
  switch (opcode) {
    case Opcode::Trunc: return areIntegers && from.bitWidth > to.bitWidth;
    case Opcode::ZExt:
    case Opcode::SExt: return areIntegers && from.bitWidth < to.bitWidth;
    case Opcode::FpTrunc: return areFloats && from.bitWidth > to.bitWidth;
    case Opcode::FpExt: return areFloats && from.bitWidth < to.bitWidth;
    case Opcode::FpToUi:
    case Opcode::FpToSi: return from.isFloatingPoint() && isArithmeticInteger(to);
    case Opcode::UiToFp:
    case Opcode::SiToFp: return isArithmeticInteger(from) && to.isFloatingPoint();
    case Opcode::PtrToInt: return from.isPointer() && isArithmeticInteger(to);
    case Opcode::PtrToAddr: return from.isPointer() && isArithmeticInteger(to) && to.bitWidth == from.indexBitWidth;
    case Opcode::IntToPtr: return isArithmeticInteger(from) && to.isPointer();
    case Opcode::AddrSpaceCast: return from.isPointer() && to.isPointer() && from.addressSpace != to.addressSpace;
    default: throwInternalError("isValidElementCast: the opcode is not an elementwise cast");
  }
}

void validateCast(const Operation& cast) {
  const Type *from = getOperandType(cast, 0), *to = cast.type;
  const bool isValid = cast.opcode == Opcode::BitCast
                           ? isValidBitCast(from, to)
                           : haveSameShape(from, to) &&
                                 isValidElementCast(cast.opcode, *from->getScalarType(), *to->getScalarType());
  checkRule(isValid, "'{}' cannot convert {} to {}", cast.opcode, from, to);
}

void validateCompare(const Operation& compare) {
  const Type* type = getOperandType(compare, 0);
  const bool isFloat = compare.opcode == Opcode::FCmp;
  checkRule(isFloat ? hasFloatElements(type) : hasIntegerElements(type) || hasPointerElements(type),
            "'{}' does not apply to the type {}", compare.opcode, type);
  checkOperandType(compare, 1, type);
  checkRule(isFloat ? compare.predicate <= Predicate::True
                    : compare.predicate >= Predicate::Eq && compare.predicate <= Predicate::Sle,
            "'{}' has the invalid predicate {}", compare.opcode, unsigned(compare.predicate));
  checkResult(compare, haveSameShape(type, compare.type) && isBoolean(compare.type->getScalarType()));
}

void validateSelect(const Operation& select) {
  const Type* condition = getOperandType(select, 0);
  checkResult(select, isDataType(*select.type));
  checkOperand(
      select, 0,
      isBoolean(condition->getScalarType()) && (!condition->isVector() || haveSameShape(condition, select.type)),
      "i1, or a vector of i1 with the length of the result");
  checkOperandType(select, 1, select.type);
  checkOperandType(select, 2, select.type);
}

/// Returns the type of the member of `aggregate` that a getelementptr selects with `index`.
const Type* getGepMemberType(const Type* aggregate, const Value& index) {
  if (!aggregate->isStruct()) {
    checkRule(aggregate->isArray() || aggregate->isVector(), "'getelementptr' cannot index into the type {}",
              aggregate);
    return aggregate->getMemberType();
  }
  const std::optional<int64_t> member = findSplatInteger(index);
  checkRule(member && index.type->getScalarType()->isInteger(32) && !index.type->isScalable,
            "an index into the structure {} is not an i32 constant", aggregate);
  checkRule(uint64_t(*member) < aggregate->memberCount, "the structure {} has no member {}", aggregate,
            uint32_t(*member));
  return aggregate->getMemberType(*member);
}

void validateGep(const Operation& gep) {
  const Type* base = getOperandType(gep, 0);
  checkOperand(gep, 0, hasPointerElements(base) && (!base->isVector() || haveSameShape(base, gep.type)),
               "a pointer, or a vector of pointers with the length of the result");
  bool hasVectorOperand = base->isVector();
  const Type* indexedType = gep.elementType;
  if (gep.operandCount > 1) checkSized(gep, indexedType);
  for (unsigned i = 1; i < gep.operandCount; ++i) {
    const Type* type = getOperandType(gep, i);
    checkOperand(gep, i, hasIntegerElements(type) && (!type->isVector() || haveSameShape(type, gep.type)),
                 "an integer, or a vector of integers with the length of the result");
    hasVectorOperand |= type->isVector();
    if (i > 1) indexedType = getGepMemberType(indexedType, *gep.getOperand(i));
  }
  checkResult(gep, gep.type->getScalarType() == base->getScalarType() && gep.type->isVector() == hasVectorOperand);
}

void validateShuffle(const Operation& shuffle) {
  const Type* type = getOperandType(shuffle, 0);
  const Value& mask = *shuffle.getOperand(2);
  checkOperand(shuffle, 0, type->isVector(), "a vector");
  checkOperandType(shuffle, 1, type);
  checkOperand(
      shuffle, 2,
      mask.type->kind == type->kind && hasIntegerElements(mask.type) && mask.type->getMemberType()->isInteger(32),
      "a vector of i32");
  checkResult(shuffle,
              haveSameShape(mask.type, shuffle.type) && shuffle.type->getMemberType() == type->getMemberType());

  using enum Opcode;
  const auto isLiteral = [](const Value* element) { return isOneOf<Number, Undef, Poison>(element->opcode); };
  checkRule(isOneOf<Null, Undef, Poison, Data, Aggregate, Splat>(mask.opcode) &&
                llvm::all_of(mask.getOperands(), isLiteral),
            "the mask of 'shufflevector' does not consist of integer constants");
  const uint64_t storedCount = isOneOf<Data, Aggregate>(mask.opcode) ? mask.type->memberCount : 1;
  for (uint64_t i = 0; i < storedCount; ++i) {
    const int64_t element = getMaskElement(mask, i);
    checkRule(element < int64_t(2 * type->memberCount),
              "the mask element {} is out of range for two vectors of type {}", uint64_t(element), type);
  }
}

void validateAlloca(const Operation& alloca) {
  checkSized(alloca, alloca.elementType);
  checkIntegerOperand(alloca, 0);
  // The importer converts a flat alloca, which producers write if their data layout has no alloca address space.
  checkRule(alloca.type->isPointer() && (alloca.type->addressSpace == llvm::AMDGPUAS::PRIVATE_ADDRESS ||
                                         alloca.type->addressSpace == llvm::AMDGPUAS::FLAT_ADDRESS),
            "'alloca' has the result type {}, expected ptr addrspace(5)", alloca.type);
}

template <AtomicOrdering... kAllowed>
void checkOrdering(const Operation& operation, AtomicOrdering ordering) {
  if (isOneOf<kAllowed...>(ordering)) return;
  throwViolation("'{}' cannot have the ordering {}", operation.opcode,
                 llvm::isValidAtomicOrdering(unsigned(ordering)) ? llvm::toIRString(ordering) : "<invalid>");
}

void checkReadModifyWriteOrdering(const Operation& operation) {
  using enum AtomicOrdering;
  checkOrdering<Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent>(operation, operation.ordering);
}

void checkAtomicType(const Operation& operation, const Type* type, bool isAllowed) {
  checkRule(isAllowed && !type->isScalable, "this atomic '{}' does not apply to the type {}", operation.opcode,
            type);
  checkRule(type->sizeInBits >= 8 && llvm::isPowerOf2_64(type->sizeInBits),
            "the size of the type {} in an atomic '{}' is not a power-of-two number of bytes", type,
            operation.opcode);
}

bool hasNumberOrPointerElements(const Type* type) {
  return type->getScalarType()->bitWidth != 0 || hasPointerElements(type);
}

/// Checks a load or a store. `kOneWayOrdering` is Acquire for a load and Release for a store.
template <AtomicOrdering kOneWayOrdering>
void validateAccess(const Operation& access, unsigned pointerIndex, const Type* type) {
  using enum AtomicOrdering;
  checkPointerOperand(access, pointerIndex);
  checkSized(access, type);
  if (access.ordering == NotAtomic) return;
  checkOrdering<Unordered, Monotonic, kOneWayOrdering, SequentiallyConsistent>(access, access.ordering);
  checkAtomicType(access, type, hasNumberOrPointerElements(type));
}

void validateCmpXchg(const Operation& exchange) {
  using enum AtomicOrdering;
  const Type *type = getOperandType(exchange, 1), *result = exchange.type;
  checkPointerOperand(exchange, 0);
  checkOperandType(exchange, 2, type);
  checkAtomicType(exchange, type, isArithmeticInteger(*type) || type->isPointer());
  checkReadModifyWriteOrdering(exchange);
  checkOrdering<Monotonic, Acquire, SequentiallyConsistent>(exchange, exchange.failureOrdering);
  checkResult(exchange, result->isStruct() && result->memberCount == 2 && result->getMemberType(0) == type &&
                            isBoolean(result->getMemberType(1)));
}

void validateAtomicRmw(const Operation& rmw) {
  using enum RmwOperation;
  const Type* type = rmw.type;
  const bool isElementwise = rmw.hasFlag(flag::kElementwise);
  checkPointerOperand(rmw, 0);
  checkOperandType(rmw, 1, type);
  checkReadModifyWriteOrdering(rmw);
  checkRule(rmw.rmwOperation < Count, "'atomicrmw' has the invalid operation {}", unsigned(rmw.rmwOperation));
  if (isElementwise) {
    checkOperand(rmw, 1, type->isVector(), "a vector for an elementwise operation");
    checkRule(rmw.ordering != AtomicOrdering::SequentiallyConsistent,
              "an elementwise 'atomicrmw' cannot have the ordering seq_cst");
  }
  if (rmw.rmwOperation == Xchg)
    checkAtomicType(rmw, type, hasNumberOrPointerElements(type) && (isElementwise || !type->isVector()));
  else if (isOneOf<FAdd, FSub, FMax, FMin, FMaximum, FMinimum, FMaximumNum, FMinimumNum>(rmw.rmwOperation))
    checkAtomicType(rmw, type, hasFloatElements(type));
  else
    checkAtomicType(rmw, type, hasIntegerElements(type));
}

void validateFence(const Operation& fence) {
  using enum AtomicOrdering;
  checkOrdering<Acquire, Release, AcquireRelease, SequentiallyConsistent>(fence, fence.ordering);
}

}  // namespace

void checkHasAddress(const Value& value) {
  checkRule(value.opcode != Opcode::InlineAsm, "inline assembly can only be called");
  if (const auto* function = llvm::dyn_cast<Function>(&value))
    checkRule(!function->hasIntrinsicName(), "the intrinsic {} can only be called", function);
}

void validateOperationTypes(const Operation& operation) {
  using enum Opcode;
  const Type* type = operation.type;
  switch (operation.opcode) {
      // clang-format off
    case Add: case Sub: case Mul: case UDiv: case SDiv: case URem: case SRem: case Shl: case LShr: case AShr:
    case And: case Or: case Xor:
      return validateUniformTypes(operation, hasIntegerElements(type));
    case FAdd: case FSub: case FMul: case FDiv: case FRem: case FNeg:
      return validateUniformTypes(operation, hasFloatElements(type));
    case Trunc: case ZExt: case SExt: case FpToUi: case FpToSi: case UiToFp: case SiToFp: case FpTrunc: case FpExt:
    case PtrToInt: case IntToPtr: case BitCast: case AddrSpaceCast: case PtrToAddr:
      return validateCast(operation);
    // clang-format on
    case Phi:
    case Freeze: return validateUniformTypes(operation, isDataType(*type));
    case ICmp:
    case FCmp: return validateCompare(operation);
    case Select: return validateSelect(operation);
    case GetElementPtr: return validateGep(operation);
    case Alloca: return validateAlloca(operation);
    case Load: return validateAccess<AtomicOrdering::Acquire>(operation, 0, type);
    case Store: return validateAccess<AtomicOrdering::Release>(operation, 1, getOperandType(operation, 0));
    case CmpXchg: return validateCmpXchg(operation);
    case AtomicRmw: return validateAtomicRmw(operation);
    case Fence: return validateFence(operation);
    case ShuffleVector: return validateShuffle(operation);
    case ExtractElement:
      checkResult(operation, type == ValuePool::getVectorElementType(getOperandType(operation, 0)));
      return checkIntegerOperand(operation, 1);
    case InsertElement:
      checkOperandType(operation, 0, type);
      checkOperandType(operation, 1, ValuePool::getVectorElementType(type));
      return checkIntegerOperand(operation, 2);
    case ExtractValue:
      return checkResult(operation,
                         type == ValuePool::getIndexedType(getOperandType(operation, 0), operation.getIndices()));
    case InsertValue:
      checkOperandType(operation, 0, type);
      return checkOperandType(operation, 1, ValuePool::getIndexedType(type, operation.getIndices()));
    case VaArg: checkResult(operation, isDataType(*type)); return checkPointerOperand(operation, 0);
    case IndirectBr: return checkPointerOperand(operation, 0);
    case Br:
      if (operation.operandCount != 0) checkOperand(operation, 0, isBoolean(getOperandType(operation, 0)), "i1");
      return;
    case Switch:
      checkOperand(operation, 0, getOperandType(operation, 0)->isInteger(), "an integer");
      for (unsigned i = 1; i < operation.operandCount; ++i)
        checkOperandType(operation, i, getOperandType(operation, 0));
      return;
    default: return;
  }
}

void validateExpressions(const ValuePool& pool) {
  for (const Operation* expression : pool.getExpressions()) {
    try {
      validateOperationTypes(*expression);
      for (const Value* operand : expression->getOperands()) checkHasAddress(*operand);
    } catch (const InvalidIr& error) {
      throwInvalidIr(llvm::Twine("in a constant expression: ") + error.what(), expression->position);
    }
  }
}

}  // namespace riptide::source
