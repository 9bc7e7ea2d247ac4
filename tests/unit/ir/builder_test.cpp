// Compares direct evaluation of random expressions with evaluation of the IR that the builder creates for them.
#include <gtest/gtest.h>

#include <random>

#include "ir/builder.h"
#include "ir/print.h"

namespace riptide::ir {
namespace {

uint64_t evaluateOp(Op op, unsigned width, uint64_t imm, std::span<const uint64_t> x) {
  switch (op) {
    case Op::Add: return x[0] + x[1];
    case Op::Sub: return x[0] - x[1];
    case Op::Mul: return x[0] * x[1];
    case Op::And: return x[0] & x[1];
    case Op::Or: return x[0] | x[1];
    case Op::Xor: return x[0] ^ x[1];
    case Op::Shl: return x[0] << x[1] % width;
    case Op::LShr: return x[0] >> x[1] % width;
    case Op::AShr: return signExtend(x[0], width) >> x[1] % width;
    case Op::UMin: return std::min(x[0], x[1]);
    case Op::SMax: return std::max(signExtend(x[0], width), signExtend(x[1], width));
    case Op::FieldS: return signExtend(x[0] >> x[1], x[2]);
    case Op::Concat: return x[0] | x[1] << 32;
    case Op::Extract: return x[0] >> 32 * imm;
    case Op::Select: return x[0] != 0 ? x[1] : x[2];
    case Op::ICmp: {
      const Comparison predicate = Comparison::fromImmediate(imm);
      const unsigned bits = getBitWidth(predicate.type);
      const bool less = predicate.isSigned ? signExtend(x[0], bits) < signExtend(x[1], bits) : x[0] < x[1];
      return (predicate.outcomes & (x[0] == x[1] ? outcome::kEqual
                                    : less       ? outcome::kLess
                                                 : outcome::kGreater)) != 0;
    }
    default: ADD_FAILURE() << "the builder created the unexpected opcode " << getOpName(op); return 0;
  }
}

class RandomExpressions {
 public:
  explicit RandomExpressions(unsigned seed) : random_(seed) {
    function_.addBlock();
    for (unsigned i = 0; i < 3; ++i) {
      const uint64_t bits = uint32_t(generateBoundaryValue());
      pools_[0].push_back({builder_.appendInst(Op::Argument, Type::B32, {}, bits), bits});
    }
    pools_[1].push_back({builder_.getInt64(1), 1});
  }

  void addRandomExpression() {
    static constexpr Op kOps[] = {Op::Add, Op::Sub,  Op::Mul,  Op::And,  Op::Or,   Op::Xor,
                                  Op::Shl, Op::LShr, Op::AShr, Op::UMin, Op::SMax, Op::Select};
    const bool is64Bit = random_() % 2 != 0;
    const unsigned width = is64Bit ? 64 : 32;
    const EvaluatedValue x = pickOperand(is64Bit);
    const Op op = kOps[random_() % std::size(kOps)];
    if (const unsigned kind = random_() % 8; kind == 0) {
      const bool isSigned = random_() % 2 != 0;
      const unsigned bits = 1 + random_() % width;
      checkAndRecord(builder_.createExtendInReg(x.value, bits, isSigned),
                     isSigned ? signExtend(x.bits, bits) : x.bits & makeLowMask(bits));
    } else if (kind == 1) {
      const unsigned variant = random_() % 2;
      if (is64Bit)
        checkAndRecord(builder_.createExtract(x.value, variant), x.bits >> 32 * variant);
      else
        checkAndRecord(builder_.createExtendTo64(x.value, variant != 0),
                       variant != 0 ? signExtend(x.bits, 32) : x.bits);
    } else if (op == Op::Select) {
      const EvaluatedValue y = pickOperand(is64Bit), z = pickOperand(is64Bit);
      const Comparison predicate{uint8_t(1 + random_() % 6), random_() % 2 != 0, is64Bit ? Type::B64 : Type::B32};
      const bool isTrue = evaluateOp(Op::ICmp, 1, predicate.toImmediate(), std::array{x.bits, y.bits}) != 0;
      checkAndRecord(builder_.createSelect(builder_.createICmp(predicate, x.value, y.value), y.value, z.value),
                     isTrue ? y.bits : z.bits);
    } else if (!is64Bit || (op != Op::UMin && op != Op::SMax)) {
      const EvaluatedValue y = pickOperand(is64Bit && !isOneOf<Op::Shl, Op::LShr, Op::AShr>(op));
      checkAndRecord(builder_.createBinaryOp(op, x.value, y.value),
                     evaluateOp(op, width, 0, std::array{x.bits, y.bits}));
    }
  }

 private:
  struct EvaluatedValue {
    Value value;
    uint64_t bits;
  };

  uint64_t generateBoundaryValue() {
    const uint64_t small = random_() >> random_() % 64;
    const uint64_t choices[] = {small, ~small, makeLowMask(random_() % 65), uint64_t{1} << random_() % 64,
                                random_() % 66};
    return choices[random_() % std::size(choices)];
  }

  EvaluatedValue pickOperand(bool is64Bit) {
    if (random_() % 3 != 0)
      return pools_[is64Bit][pools_[is64Bit].size() - 1 - random_() % std::min<size_t>(pools_[is64Bit].size(), 6)];
    const Value constant = builder_.getConstant(is64Bit ? Type::B64 : Type::B32, generateBoundaryValue());
    return {constant, function_[constant].imm};
  }

  /// Checks that `value` evaluates to `expected`, and that the known bits of each new instruction match its value.
  void checkAndRecord(Value value, uint64_t expected) {
    for (Value next{uint32_t(values_.size())}; next.index < function_.getValueCount(); ++next.index) {
      const Inst& inst = function_[next];
      const unsigned width = getBitWidth(inst.type);
      llvm::SmallVector<uint64_t, 3> operands;
      for (Value operand : function_.getOperands(next)) operands.push_back(values_[operand]);
      const uint64_t bits =
          (operands.empty() ? inst.imm : evaluateOp(inst.op, width, inst.imm, operands)) & makeLowMask(width);
      values_.push_back(bits);
      if (width < 32) continue;
      EXPECT_EQ(bits & ~inst.possibleOnes, 0U) << getOpName(inst.op);
      EXPECT_EQ(signExtend(bits, width), signExtend(bits, width + 1 - inst.signBitCount)) << getOpName(inst.op);
    }
    EXPECT_EQ(values_[value], expected & makeLowMask(getBitWidth(function_[value].type)));
    pools_[function_[value].type == Type::B64].push_back({value, values_[value]});
  }

  std::mt19937_64 random_;
  Target target_ = makeTarget("amdgcn-amd-amdhsa", "gfx942", "");
  Function function_;
  Builder builder_{function_, target_};
  IdVector<Value, uint64_t> values_;
  std::vector<EvaluatedValue> pools_[2];
};

TEST(Builder, FoldingAndKnownBitsAreSound) {
  for (unsigned seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomExpressions expressions(seed);
    for (unsigned step = 0; step < 40; ++step) expressions.addRandomExpression();
  }
}

TEST(Builder, RepackingUnpackedBytesFoldsToSourceDword) {
  const Target target = makeTarget("amdgcn-amd-amdhsa", "gfx942", "");
  Function function;
  function.addBlock();
  Builder builder(function, target);
  const Value dword = builder.appendInst(Op::Argument, Type::B32, {});
  EXPECT_EQ(builder.gatherBytes({{{dword},
                                  {builder.createLShr(dword, 8)},
                                  {builder.createAnd(builder.createLShr(dword, 16), 0xff)},
                                  {builder.createAShr(dword, 24)}}}),
            dword);
  EXPECT_EQ(builder[builder.packHalves(builder.createLShr(dword, 16), dword)].imm, 0x01000302U);
}

}  // namespace
}  // namespace riptide::ir
