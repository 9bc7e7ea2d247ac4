#include "analysis/call_verifier.h"

#include "ir/print.h"
#include "support/verifier_error.h"

namespace riptide {
namespace {

using namespace ir;

class CallVerifier {
 public:
  explicit CallVerifier(const Function& function)
      : function_(function), argumentCount_(countValues(function.signature.parameters)) {}

  void verifyBlock(BlockId block) {
    lastCall_ = {};
    for (Value value : function_.blocks[block].insts) {
      value_ = value;
      verifyInst(block);
    }
  }

 private:
  void checkCondition(bool condition, const char* violation) const {
    if (!condition) throwVerifierError('%', value_.index, " (", getOpName(function_[value_].op), ") ", violation);
  }

  void verifyInst(BlockId block) {
    const Inst& inst = function_[value_];
    const Attributes& attributes = function_.attributes;
    switch (inst.op) {
      case Op::AbstractArgument:
        checkCondition(block == 0, "is not in the entry block");
        return checkCondition(inst.imm < argumentCount_ && inst.type == Type::B32,
                              "is not a dword of the signature");
      case Op::AbstractCall: return verifyCall(function_.abstractCalls[inst.imm].signature);
      case Op::AbstractResult:
        checkCondition(function_.getOperand(value_, 0) == lastCall_,
                       "does not use the preceding call of its block");
        return checkCondition(inst.imm < resultCount_ && inst.type == Type::B32,
                              "is not a result dword of its call");
      case Op::AbstractReturn:
        checkCondition(
            !hasReturn_ && value_ == function_.blocks[block].insts.back() && function_.cfg[block].succs.empty(),
            "is not the only return, at the end of an exit block");
        hasReturn_ = true;
        return verifyOperands(function_.signature.results, 0);
      case Op::GetStackTop: return checkCondition(attributes.accessesStackTop, "requires accesses_stack_top");
      case Op::SetStackTop:
        return checkCondition(attributes.accessesStackTop && attributes.hasDynamicStack,
                              "requires accesses_stack_top and dynamic_stack");
      default: return;
    }
  }

  void verifyCall(const Signature& signature) {
    const bool isChain = signature.convention == CallingConvention::Chain;
    checkCondition(!isChain || function_.attributes.shader, "is a chain call outside a shader");
    verifyOperands(signature.parameters, isChain ? 2 : 1);
    lastCall_ = value_;
    resultCount_ = countValues(signature.results);
  }

  void verifyOperands(const std::vector<Parameter>& parameters, unsigned trailingCount) const {
    checkCondition(function_[value_].operandCount == countValues(parameters) + trailingCount,
                   "has an operand count that differs from its signature's");
    unsigned operandIndex = 0;
    for (const Parameter& parameter : parameters) {
      for (uint32_t index = 0; index < parameter.valueCount; ++index) {
        const Type type = function_[function_.getOperand(value_, operandIndex++)].type;
        checkCondition(parameter.byValue || isOneOf<Type::B16, Type::B32>(type),
                       "passes a value that is not a dword");
      }
    }
  }

  const Function& function_;
  uint64_t argumentCount_;
  Value value_;
  Value lastCall_;
  uint64_t resultCount_ = 0;  // of `lastCall_`
  bool hasReturn_ = false;
};

}  // namespace

void verifyAbstractCalls(const Function& function) {
  CallVerifier verifier(function);
  for (BlockId block = 0; block < function.cfg.size(); ++block) verifier.verifyBlock(block);
}

}  // namespace riptide
