// Lowers calls: stores the stack arguments at the start of the callee's frame, assigns registers to the other
// arguments and the results, and appends the hidden inputs.
#include "ir/by_value.h"
#include "lower/calling_convention/dynamic_stack.h"
#include "lower/calling_convention/lowering.h"
#include "support/error.h"

namespace riptide::lower {
namespace {

using namespace ir;

class CallLowering {
 public:
  CallLowering(Builder& builder, const ArgumentAssigner& incoming, Value value)
      : builder_(builder),
        function_(builder.getFunction()),
        incoming_(incoming),
        value_(value),
        call_(function_.abstractCalls[function_[value].imm]),
        isGfx_(call_.signature.convention == CallingConvention::Gfx),
        site_{.isCall = true, .callee = call_.callee} {}

  /// Emits the instructions that precede the call, and rewrites the call in place.
  void lowerCall() {
    Attributes& attributes = function_.attributes;
    if (attributes.shader && attributes.shader->preservesVgprs)
      throw Unsupported("a call from a function with the convention amdgpu_cs_chain_preserve");
    attributes.makesCalls = true;
    (isGfx_ ? attributes.callsGfxFunctions : attributes.callsOtherFunctions) = true;
    // An external callee may use both the VGPR and the AGPR partition of a unified register file.
    attributes.referencesAgprs |=
        call_.mayUseExternalAgprs && builder_.getTarget().hasFeature(Feature::UnifiedVgprs);

    passArguments();
    if (!isGfx_) passHiddenInputs();
    operands_.push_back(function_.getOperands(value_).back());
    const auto resultCount = unsigned(countValues(call_.signature.results));
    for (unsigned index = 0; index < resultCount; ++index)
      site_.results.push_back(PhysicalRegister::makeVgpr(index));
    site_.tailKind = chooseTailKind();
    if (site_.tailKind == TailKind::Required)
      attributes.incomingStackBytes = std::max(attributes.incomingStackBytes, site_.stackArgumentBytes);

    function_.setOperands(value_, operands_);
    function_[value_].type = getTupleType(resultCount);
    assignCallSite(function_, value_, std::move(site_));
    builder_.inferKnownBits(value_);
  }

 private:
  void passArguments() {
    ArgumentAssigner assigner(call_.signature, builder_.getTarget());
    unsigned operandIndex = 0;
    for (const Parameter& parameter : call_.signature.parameters) {
      for (uint32_t index = 0; index < parameter.valueCount; ++index) {
        const Value argument = function_.getOperand(value_, operandIndex++);
        const ArgumentLocation location = assigner.assignNext(parameter);
        if (location.reg) {
          operands_.push_back(argument);
          site_.operands.push_back(*location.reg);
        } else if (parameter.byValue) {
          const Value slot =
              builder_.createBinaryOp(Op::Add, createCalleeFrameAddress(builder_),
                                      builder_.getInt32(location.stackOffset), flag::kNoUnsignedWrap);
          copyByValueObject(builder_, *parameter.byValue, slot, argument);
        } else {
          builder_.createStore(createCalleeFrameAddress(builder_), argument, location.makeStackAccess());
        }
      }
    }
    site_.stackArgumentBytes = assigner.getStackBytes();
  }

  void passHiddenInputs() {
    for (const auto [index, hidden] : llvm::enumerate(abi::kHiddenInputs)) {
      if ((call_.signature.passedInputMask >> index & 1) == 0) continue;
      if (isWorkgroupId(hidden.input) && builder_.getTarget().hasFeature(Feature::ArchitectedSgprs))
        continue;  // held in trap temporaries
      builder_.appendDwords(getIncomingPreloadedValue(builder_, incoming_, hidden.input), operands_);
      for (unsigned dword = 0; site_.operands.size() < operands_.size(); ++dword)
        site_.operands.push_back(hidden.reg + dword);
    }
  }

  TailKind chooseTailKind() const {
    // amdgpu_gfx has a different set of callee-saved SGPRs from the other conventions, which includes its argument
    // SGPRs.
    const bool isConventionCompatible =
        isGfx_ == function_.attributes.isGfxFunction &&
        !(isGfx_ && llvm::any_of(call_.signature.parameters, std::mem_fn(&Parameter::prefersSgprs)));
    if (call_.tailKind == TailKind::Required) {
      if (!isConventionCompatible)
        throw Unsupported("a musttail call of an amdgpu_gfx function with inreg arguments");
      return TailKind::Required;
    }
    // A tail call's stack arguments overwrite the caller's incoming arguments.
    const bool hasStackSpace = site_.stackArgumentBytes <= function_.attributes.incomingStackBytes;
    return isConventionCompatible && hasStackSpace ? call_.tailKind : TailKind::None;
  }

  Builder& builder_;
  Function& function_;
  const ArgumentAssigner& incoming_;
  Value value_;
  const AbstractCall& call_;
  bool isGfx_;
  CallSite site_;
  Values operands_;
};

}  // namespace

void lowerCalls(Builder& builder, const ArgumentAssigner& incoming) {
  Function& function = builder.getFunction();
  if (function.abstractCalls.empty()) return;
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    for (Value value : builder.rewriteBlock(block)) {
      if (function.hasOpcode(value, Op::AbstractResult)) {
        function[value].op = Op::Result;
      } else if (function.hasOpcode(value, Op::AbstractCall)) {
        if (function.abstractCalls[function[value].imm].signature.convention == CallingConvention::Chain)
          lowerChainCall(function, value);
        else
          CallLowering(builder, incoming, value).lowerCall();
      }
      builder.insertInst(value);
    }
  }
}

}  // namespace riptide::lower
