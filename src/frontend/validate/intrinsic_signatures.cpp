// Checks the signature and the constant arguments of a call of an intrinsic, and the rules that its signature in
// intrinsics.def cannot express. The importer checks metadata arguments as it parses them.
#include "frontend/validate/intrinsic_signatures.h"

#include <bit>

#include "frontend/validate/check_rule.h"

namespace riptide::source {
namespace {

using namespace intrinsic;

class IntrinsicCallValidator {
 public:
  IntrinsicCallValidator(const Operation& call, const Function& callee, const Body& body)
      : call_(call), callee_(callee), body_(body) {}

  void validateSpecialRules() const {
    switch (callee_.intrinsic) {
      case bswap: return checkThat(getScalarType(0).bitWidth % 16 == 0, "an even number of bytes");
      case scmp:
      case ucmp: return checkThat(call_.type->getScalarType()->bitWidth >= 2, "a result of at least 2 bits");
      case sdiv_fix:
      case sdiv_fix_sat:
      case smul_fix:
      case smul_fix_sat:
        return checkThat(getImmediate(2) < getScalarType(0).bitWidth, "a scale that is less than the bit width");
      case udiv_fix:
      case udiv_fix_sat:
      case umul_fix:
      case umul_fix_sat:
        return checkThat(getImmediate(2) <= getScalarType(0).bitWidth, "a scale of at most the bit width");
      case is_fpclass: return checkThat(llvm::isUInt<10>(getImmediate(1)), "a test mask of 10 bits");
      case fptrunc_round:
      case experimental_constrained_fptrunc:
        return checkThat(call_.type->getScalarType()->bitWidth < getScalarType(0).bitWidth,
                         "a result that is narrower than its argument");
      case experimental_constrained_fpext:
        return checkThat(call_.type->getScalarType()->bitWidth > getScalarType(0).bitWidth,
                         "a result that is wider than its argument");
      case ptrmask:
        return checkThat(
            getScalarType(0).isPointer() && getScalarType(0).indexBitWidth == getScalarType(1).bitWidth,
            "a pointer, and a mask with the width of its offset");
      case lifetime_start:
      case lifetime_end:
        return checkThat(isOneOf<Opcode::Alloca, Opcode::Poison>(call_.getOperand(0)->opcode),
                         "an alloca or poison");
      case vastart: return checkThat(body_.function.valueType->isVarArg, "a variadic caller");
      case amdgcn_make_buffer_rsrc: return checkThat(getType(0).sizeInBits == 64, "a pointer of 64 bits");
      case amdgcn_mfma_scale_f32_16x16x128_f8f6f4:
      case amdgcn_mfma_scale_f32_32x32x64_f8f6f4: return validateScaledMfma();
      case amdgcn_cs_chain: return validateChainCall();
      case amdgcn_init_exec_from_input:
        return checkThat(isParameter(0, true), "an `inreg` parameter of the caller as argument 1");
      case amdgcn_set_inactive_chain_arg:
        return checkThat(isChainFunction() && isParameter(1, false),
                         "a chain function as its caller, and a VGPR parameter as argument 2");
      default: return validateVectorOperation();
    }
  }

 private:
  const Type& getType(unsigned index) const { return *call_.getOperand(index)->type; }
  const Type& getScalarType(unsigned index) const { return *getType(index).getScalarType(); }
  uint64_t getImmediate(unsigned index) const { return llvm::cast<Number>(call_.getOperand(index))->getUnsigned(); }

  void checkThat(bool isSatisfied, const char* requirement) const {
    checkRule(isSatisfied, "the intrinsic {} requires {}", &callee_, requirement);
  }

  void validateSubvector(const Type& vector, const Type& subvector, uint64_t index) const {
    checkThat(subvector.getScalarType() == vector.getScalarType(), "vectors of the same element type");
    checkThat(index % subvector.memberCount == 0 &&
                  (vector.kind != subvector.kind ||
                   (index < vector.memberCount && subvector.memberCount <= vector.memberCount - index)),
              "an index that is in bounds, and a multiple of the length of the subvector");
  }

  void validateVectorOperation() const {
    const Type& element = *call_.type->getScalarType();
    switch (callee_.intrinsic) {
      case vector_extract: return validateSubvector(getType(0), *call_.type, getImmediate(1));
      case vector_insert: return validateSubvector(getType(0), getType(1), getImmediate(2));
      case vector_partial_reduce_add:
        return checkThat(element.isInteger() && &element == &getScalarType(1) &&
                             getType(1).memberCount % call_.type->memberCount == 0,
                         "vectors of the same integer type, whose second length is a multiple of the first");
      case get_active_lane_mask: return checkThat(element.isInteger(1), "a result with elements of type i1");
      case stepvector:
        return checkThat(element.isInteger() && element.bitWidth >= 8, "integers of at least 8 bits");
      case experimental_cttz_elts: return checkThat(getScalarType(0).isInteger(), "a vector of integers");
      case vector_reduce_add:
      case vector_reduce_and:
      case vector_reduce_mul:
      case vector_reduce_or:
      case vector_reduce_smax:
      case vector_reduce_smin:
      case vector_reduce_umax:
      case vector_reduce_umin:
      case vector_reduce_xor: return checkThat(element.isInteger(), "a vector of integers");
      default:
        if (callee_.intrinsic >= vector_reduce_fadd && callee_.intrinsic <= vector_reduce_fmul)
          checkThat(element.isFloatingPoint(), "a vector of floating-point numbers");
    }
  }

  void validateScaledMfma() const {
    // The operand sizes of the formats fp8, bf8, fp6, bf6 and fp4.
    static constexpr unsigned kFormatDwordCounts[] = {8, 8, 6, 6, 4};
    for (unsigned i = 0; i < 2; ++i) {
      const uint64_t format = getImmediate(3 + i);
      checkThat(format < std::size(kFormatDwordCounts), "matrix formats from 0 to 4");
      checkThat(getScalarType(i).isInteger(32) && llvm::is_contained({4U, 6U, 8U}, getType(i).memberCount) &&
                    getType(i).memberCount >= kFormatDwordCounts[format],
                "matrices of 4, 6 or 8 elements of type i32, which are large enough for their formats");
    }
  }

  bool isChainFunction() const {
    using enum CallingConvention;
    return body_.function.callingConvention == AmdgpuCsChain ||
           body_.function.callingConvention == AmdgpuCsChainPreserve;
  }

  /// Returns whether argument `index` is a parameter of the caller, in SGPRs or else in VGPRs.
  bool isParameter(unsigned index, bool isInSgprs) const {
    const Value& argument = *call_.getOperand(index);
    return argument.opcode == Opcode::Argument &&
           body_.function.attributes->getParameter(argument.id).contains(AttributeKind::InReg) == isInSgprs;
  }

  void validateChainCall() const {
    checkThat(call_.opcode == Opcode::Call, "the instruction 'call'");
    const Operation& next = *body_.instructions[body_.getIndex(call_) + 1];
    const auto* nextCallee = next.opcode == Opcode::Call ? llvm::dyn_cast<Function>(next.getCallee()) : nullptr;
    checkThat(next.opcode == Opcode::Unreachable ||
                  (nextCallee != nullptr && nextCallee->intrinsic == amdgcn_unreachable),
              "'unreachable' as the next instruction");
    checkThat(call_.attributes->getParameter(2).contains(AttributeKind::InReg) &&
                  !call_.attributes->getParameter(3).contains(AttributeKind::InReg),
              "`inreg` on argument 3, and not on argument 4");
  }

  const Operation& call_;
  const Function& callee_;
  const Body& body_;
};

}  // namespace

void validateIntrinsicCall(const Operation& call, const Function& callee, const Body& body) {
  if (callee.hasInvalidSignature)
    throwViolation("the intrinsic {} has the type {}, expected {}", &callee, callee.valueType,
                   llvm::StringRef(getSignature({callee.intrinsic, callee.intrinsicName})));
  for (uint32_t mask = callee.immediateArgumentMask; mask != 0; mask &= mask - 1) {
    const uint64_t index = std::countr_zero(mask);
    checkRule(llvm::isa<Number>(call.getOperand(index)), "argument {} of the intrinsic {} is not a constant",
              index + 1, &callee);
  }
  IntrinsicCallValidator(call, callee, body).validateSpecialRules();
}

}  // namespace riptide::source
