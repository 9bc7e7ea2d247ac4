#include "frontend/source/value.h"

#include "llvm/ADT/DenseSet.h"

namespace riptide::source {
namespace {

constexpr llvm::StringLiteral kKeywords[] = {
#define OPCODE(name, keyword) keyword,
#include "frontend/source/opcodes.def"
};

bool haveEqualFields(const Value& a, const Value& b) {
  if (!a.isConstant || !b.isConstant || isGlobal(a.opcode) || a.opcode != b.opcode || a.type != b.type ||
      a.operandCount != b.operandCount)
    return false;
  if (const auto* number = llvm::dyn_cast<Number>(&a)) return number->getBits() == llvm::cast<Number>(b).getBits();
  if (const auto* data = llvm::dyn_cast<Data>(&a)) return data->bytes == llvm::cast<Data>(b).bytes;
  if (!llvm::isa<Operation>(a)) return true;
  const auto getFields = [](const Operation& expression) {
    return std::tuple(expression.flags, expression.predicate, expression.elementType,
                      llvm::ArrayRef<uint32_t>(expression.getIndices()));
  };
  return getFields(llvm::cast<Operation>(a)) == getFields(llvm::cast<Operation>(b));
}

}  // namespace

llvm::StringRef getKeyword(Opcode opcode) { return kKeywords[unsigned(opcode)]; }

bool Value::isZero() const {
  const auto* number = llvm::dyn_cast<Number>(this);
  return number != nullptr ? number->low == 0 && number->words == nullptr : opcode == Opcode::Null;
}

llvm::APInt Number::getBits() const {
  if (words != nullptr) return {type->bitWidth, llvm::ArrayRef(words, llvm::APInt::getNumWords(type->bitWidth))};
  return {type->bitWidth, uint64_t(low), /*isSigned=*/true};
}

uint64_t Data::getElement(uint64_t index) const {
  const size_t elementBytes = type->getMemberType()->bitWidth / 8;
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + index * elementBytes, elementBytes);
  return bits;
}

std::optional<int64_t> findSplatInteger(const Value& value) {
  if (!value.type->getScalarType()->isInteger()) return std::nullopt;
  if (const auto* number = llvm::dyn_cast<Number>(&value)) return number->low;
  if (value.opcode == Opcode::Null) return 0;
  return value.opcode == Opcode::Splat ? findSplatInteger(*value.getOperand(0)) : std::nullopt;
}

int64_t getMaskElement(const Value& mask, uint64_t index) {
  if (const auto* data = llvm::dyn_cast<Data>(&mask)) return int64_t(data->getElement(index));
  const Value& element = mask.opcode == Opcode::Aggregate ? *mask.getOperand(index)
                         : mask.opcode == Opcode::Splat   ? *mask.getOperand(0)
                                                          : mask;
  if (const auto* number = llvm::dyn_cast<Number>(&element)) return int64_t(number->getUnsigned());
  return element.opcode == Opcode::Null ? 0 : -1;
}

bool areEqual(const Value& a, const Value& b) {
  using Pair = std::pair<const Value*, const Value*>;
  llvm::SmallVector<Pair> worklist{{&a, &b}};
  llvm::SmallDenseSet<Pair> visited;  // a constant is a DAG
  while (!worklist.empty()) {
    const auto [left, right] = worklist.pop_back_val();
    if (left == right || !visited.insert({left, right}).second) continue;
    if (!haveEqualFields(*left, *right)) return false;
    for (unsigned i = 0; i < left->operandCount; ++i)
      worklist.emplace_back(left->getOperand(i), right->getOperand(i));
  }
  return true;
}

}  // namespace riptide::source
