// Flattens aggregates in address order with a worklist, and evaluates each scalar to a symbol plus an offset. The
// byte buffer is allocated lazily, at the first non-zero value.
#include "frontend/import/initializer.h"

#include <llvm/Support/AMDGPUAddrSpace.h>

#include <algorithm>

#include "frontend/import/module_import.h"
#include "support/error.h"

namespace riptide::import {
namespace {

using llvm::APInt;
using source::Opcode;
using Constant = source::Value;
namespace as = llvm::AMDGPUAS;

/// Bounds evaluation time: a constant expression is a DAG, whose tree expansion can be exponentially larger.
constexpr unsigned kMaxExpressionSteps = 1000;

/// Bounds the time to flatten an initialiser, which is a DAG too. Arrays of numbers count as one element.
constexpr uint64_t kMaxElementCount = 1 << 24;
/// Bounds the memory of an integer or a bit-packed vector, which is evaluated as one number.
constexpr uint64_t kMaxScalarBits = 1 << 24;

/// Returns true if 0 is a valid address in `space`, so that the null pointer is all ones.
bool hasAllOnesNull(unsigned space) {
  return space == as::LOCAL_ADDRESS || space == as::PRIVATE_ADDRESS || space == as::REGION_ADDRESS;
}

class ConstantEvaluator {
 public:
  SymbolicValue evaluateConstant(const Constant& constant) {
    if (++stepCount_ > kMaxExpressionSteps)
      throw Unsupported("a constant expression of more than " + std::to_string(kMaxExpressionSteps) + " terms");
    if (constant.type->isAggregate() || !constant.type->isSized || constant.type->sizeInBits > kMaxScalarBits)
      throw Unsupported("a constant expression of type " + formatType(*constant.type));
    const auto bits = unsigned(constant.type->sizeInBits);
    if (constant.isZero() || constant.isUndefOrPoison()) return {nullptr, APInt(bits, 0)};
    if (const auto* number = llvm::dyn_cast<source::Number>(&constant)) return {nullptr, number->getBits()};
    if (const auto* global = llvm::dyn_cast<source::Global>(&constant)) return {global, APInt(bits, 0)};
    if (const auto* expression = llvm::dyn_cast<source::Operation>(&constant))
      return evaluateExpression(*expression, bits);
    if (constant.type->isVector()) return {nullptr, packVector(constant, bits)};
    throw Unsupported("a blockaddress or other constant that is neither a number nor a symbol address");
  }

 private:
  [[noreturn]] static void rejectExpression(const source::Operation& expression) {
    throw Unsupported("a constant '" + getKeyword(expression.opcode).str() +
                      "' expression that no relocation can represent");
  }

  APInt packVector(const Constant& vector, unsigned bits) {
    const auto elementBits = unsigned(vector.type->getMemberType()->sizeInBits);
    APInt packed(bits, 0);
    for (unsigned i = 0; i < vector.type->memberCount; ++i) {
      if (const auto* data = llvm::dyn_cast<source::Data>(&vector)) {
        packed.insertBits(data->getElement(i), i * elementBits, elementBits);
        continue;
      }
      if (vector.operandCount == 0) throw Unsupported("a vector constant whose elements are not listed");
      const Constant& element = *vector.getOperand(vector.opcode == Opcode::Splat ? 0 : i);
      if (!llvm::isa<source::Operation>(element)) --stepCount_;  // the vector's size bounds these
      const SymbolicValue value = evaluateConstant(element);
      if (value.base) throw Unsupported("a symbol address as an element of a bit-packed vector constant");
      packed.insertBits(value.offset, i * elementBits);
    }
    return packed;
  }

  SymbolicValue evaluateExpression(const source::Operation& expression, unsigned bits) {
    if (expression.type->isVector() && expression.opcode != Opcode::BitCast) rejectExpression(expression);
    SymbolicValue value = evaluateConstant(*expression.getOperand(0));
    switch (expression.opcode) {
      case Opcode::GetElementPtr: return {value.base, value.offset + evaluateGepOffset(expression).sext(bits)};
      case Opcode::AddrSpaceCast: return castAddressSpace(expression, value, bits);
      case Opcode::BitCast:
      case Opcode::ZExt:
      case Opcode::IntToPtr:
      case Opcode::PtrToAddr:
      case Opcode::PtrToInt:
      case Opcode::Trunc:
        if (value.base && bits > value.offset.getBitWidth()) rejectExpression(expression);
        return {value.base, value.offset.zextOrTrunc(bits)};
      case Opcode::Add: {
        const SymbolicValue other = evaluateConstant(*expression.getOperand(1));
        if (value.base && other.base) rejectExpression(expression);
        return {value.base ? value.base : other.base, value.offset + other.offset};
      }
      case Opcode::Sub: {
        const SymbolicValue other = evaluateConstant(*expression.getOperand(1));
        if (other.base && other.base != value.base) rejectExpression(expression);
        return {other.base ? nullptr : value.base, value.offset - other.offset};
      }
      default: return {nullptr, foldNumbers(expression, value, bits)};
    }
  }

  /// The input's constants are not folded, so an expression may have only numbers as operands.
  APInt foldNumbers(const source::Operation& expression, const SymbolicValue& left, unsigned bits) {
    if (left.base != nullptr) rejectExpression(expression);
    if (expression.opcode == Opcode::SExt) return left.offset.sext(bits);
    if (!isBinaryOperator(expression.opcode)) rejectExpression(expression);
    const SymbolicValue right = evaluateConstant(*expression.getOperand(1));
    if (right.base != nullptr) rejectExpression(expression);
    switch (expression.opcode) {
      case Opcode::Mul: return left.offset * right.offset;
      case Opcode::And: return left.offset & right.offset;
      case Opcode::Or: return left.offset | right.offset;
      case Opcode::Xor: return left.offset ^ right.offset;
      case Opcode::Shl: return left.offset.shl(right.offset);
      case Opcode::LShr: return left.offset.lshr(right.offset);
      case Opcode::AShr: return left.offset.ashr(right.offset);
      default: rejectExpression(expression);
    }
  }

  APInt evaluateGepOffset(const source::Operation& gep) {
    APInt offset(gep.type->indexBitWidth, 0);
    const source::Type* type = nullptr;  // the first index steps over whole objects
    for (const Constant* operand : gep.getOperands().drop_front()) {
      const SymbolicValue value = evaluateConstant(*operand);
      if (value.base != nullptr || gep.elementType->isScalable) rejectExpression(gep);
      const uint64_t index = value.offset.sextOrTrunc(64).getZExtValue();
      offset += type == nullptr ? index * gep.elementType->allocSize : type->getMemberOffset(index);
      type = type == nullptr ? gep.elementType : type->getMemberType(index);
    }
    return offset;
  }

  static SymbolicValue castAddressSpace(const source::Operation& cast, const SymbolicValue& value, unsigned bits) {
    const unsigned from = cast.getOperand(0)->type->addressSpace;
    const unsigned to = cast.type->addressSpace;
    const bool isNull = !value.base && (hasAllOnesNull(from) ? value.offset.isAllOnes() : value.offset.isZero());
    if (isNull) return {nullptr, hasAllOnesNull(to) ? APInt::getAllOnes(bits) : APInt(bits, 0)};
    // Any other cast depends on the aperture bases, which are known only at run time.
    if (!llvm::AMDGPU::isFlatGlobalAddrSpace(from) || !llvm::AMDGPU::isFlatGlobalAddrSpace(to))
      rejectExpression(cast);
    return value;
  }

  unsigned stepCount_ = 0;
};

class InitializerImporter {
 public:
  InitializerImporter(const ModuleImporter& symbols, object::Variable& variable)
      : symbols_(symbols), variable_(variable) {}

  void importConstant(const Constant& initializer) {
    worklist_.push_back({&initializer, 0});
    while (!worklist_.empty()) {
      const auto [constant, offset] = worklist_.pop_back_val();
      if (constant->isZero() || constant->isUndefOrPoison() || constant->type->allocSize == 0) continue;
      const bool hasMembers = isOneOf<Opcode::Aggregate, Opcode::Splat>(constant->opcode);
      if (const auto* data = llvm::dyn_cast<source::Data>(constant))
        std::ranges::copy(data->bytes, getByteAddress(offset));
      else if (hasMembers && !hasPackedBits(*constant->type))
        pushElements(*constant, offset);
      else
        storeScalar(*constant, offset);
    }
  }

 private:
  static bool hasPackedBits(const source::Type& type) {
    return type.isVector() && type.getMemberType()->sizeInBits % 8 != 0;
  }

  char* getByteAddress(uint64_t offset) {
    if (variable_.bytes.empty()) {
      if (variable_.size > kMaxStoredBytes) throw Unsupported("a non-zero initialiser of more than 1 GiB");
      variable_.bytes.resize(variable_.size);
    }
    return &variable_.bytes[offset];
  }

  void pushElements(const Constant& aggregate, uint64_t offset) {
    const source::Type& type = *aggregate.type;
    elementCount_ += type.memberCount;
    if (elementCount_ > kMaxElementCount) throw Unsupported("an initialiser of more than 2^24 separate elements");
    for (uint64_t i = type.memberCount; i-- > 0;)
      worklist_.push_back(
          {aggregate.getOperand(aggregate.opcode == Opcode::Splat ? 0 : i),
           offset + (type.isVector() ? i * type.getMemberType()->getStoreSize() : type.getMemberOffset(i))});
  }

  void storeScalar(const Constant& constant, uint64_t offset) {
    const SymbolicValue value = evaluateConstant(constant);
    const unsigned bits = value.offset.getBitWidth();
    auto* bytes = reinterpret_cast<uint8_t*>(getByteAddress(offset));
    if (!value.base) return llvm::StoreIntToMemory(value.offset, bytes, llvm::divideCeil(bits, 8U));
    const unsigned space = value.base->getAddressSpace();
    if (space == as::LOCAL_ADDRESS || space == as::REGION_ADDRESS)
      throw Unsupported("the address of an LDS or GDS variable");
    if (bits != 32 && bits != 64) throw Unsupported("an address of " + std::to_string(bits) + " bits");
    const auto type = bits == 64 ? object::RelocationType::Abs64 : object::RelocationType::Abs32;
    variable_.relocations.push_back({offset, symbols_.getSymbol(*value.base), type, value.offset.getSExtValue()});
  }

  const ModuleImporter& symbols_;
  object::Variable& variable_;
  llvm::SmallVector<std::pair<const Constant*, uint64_t>> worklist_;
  uint64_t elementCount_ = 0;
};

}  // namespace

SymbolicValue evaluateConstant(const Constant& constant) { return ConstantEvaluator().evaluateConstant(constant); }

void importInitializer(const source::Global& global, const ModuleImporter& symbols, object::Variable& variable) {
  InitializerImporter(symbols, variable).importConstant(*global.initializer);
}

std::pair<const source::Global*, bool> findBaseObject(const source::Value& pointer) {
  bool pointsToStart = true;
  for (SymbolicValue address = evaluateConstant(pointer);; address = evaluateConstant(*address.base->initializer)) {
    pointsToStart &= address.offset.isZero();
    if (address.base == nullptr || address.base->opcode != source::Opcode::Alias)
      return {address.base, pointsToStart};
  }
}

const source::Function* findCalleeThroughAliases(const source::Value& callee) {
  if (!callee.isConstant) return nullptr;
  const auto [object, pointsToStart] = findBaseObject(callee);
  return pointsToStart ? llvm::dyn_cast_or_null<source::Function>(object) : nullptr;
}

}  // namespace riptide::import
