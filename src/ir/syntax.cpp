// The defaults that the printer of the SSA IR omits and its parser restores.
#include "ir/syntax.h"

#include "ir/builder.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::ir {
namespace {

constexpr std::string_view kOpNames[] = {
#define OP(name, traits) #name,
#include "ir/ops.def"
};

/// Converts `MulHighU` to `mul_high_u`, `FAdd` to `fadd` and `SToF32` to `s_to_f32`.
std::string convertToKeyword(std::string_view name) {
  std::string keyword;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool startsWord = i != 0 && llvm::isUpper(name[i]) && !llvm::isUpper(name[i - 1]);
    if (startsWord || (i != 0 && name.substr(i).starts_with("To"))) keyword += '_';
    keyword += llvm::toLower(name[i]);
  }
  return keyword;
}

bool readsAttribute(Op op) { return op == Op::Parameter || op == Op::DirectLoad; }

}  // namespace

std::span<const std::string_view> getOpKeywords() {
  static const auto keywords = llvm::to_vector(llvm::map_range(kOpNames, convertToKeyword));
  static const std::vector<std::string_view> views(keywords.begin(), keywords.end());
  return views;
}

isa::Fields decodePayload(Op op, TargetInstInfo info) {
  if (readsAttribute(op)) return {.offset = int32_t(info.payload & 0xffff), .control = info.payload >> 16};
  if (isa::isVectorAlu(isa::getOpInfo(info.op).format)) return {.control = info.payload};
  return {.offset = int32_t(info.payload)};
}

uint32_t encodePayload(Op op, isa::Op targetOp, const isa::Fields& fields) {
  if (readsAttribute(op)) return uint32_t(fields.offset) | fields.control << 16;
  return isa::isVectorAlu(isa::getOpInfo(targetOp).format) ? fields.control : uint32_t(fields.offset);
}

Inst makeInputInst(PreloadedValue kind, const Target& target) {
  Function function;
  const Value input = Builder(function, target).getPreloadedValue(kind);
  return function[input];
}

void inferKnownBitsInTextOrder(Function& function, const Target& target,
                               llvm::function_ref<void(Value)> overrideKnownBits) {
  Builder builder(function, target);
  const auto inferValue = [&](Value value) {
    builder.inferKnownBits(value);
    overrideKnownBits(value);
  };
  for (Value value{1}; value.index < function.getValueCount(); ++value.index) {
    function[value].possibleOnes = Inst().possibleOnes;
    function[value].signBitCount = Inst().signBitCount;
    if (isOutsideBlocks(function[value].op)) inferValue(value);
  }
  for (const Block& block : function.blocks)
    for (Value value : llvm::concat<const Value>(block.phis, block.insts)) inferValue(value);
}

}  // namespace riptide::ir
