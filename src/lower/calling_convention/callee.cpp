// Lowers the arguments, preloaded values and return of a callable function. Results are returned from v0 upwards.
#include "ir/preloaded_values.h"
#include "lower/calling_convention/lowering.h"

namespace riptide::lower {
namespace {

using namespace ir;

struct IncomingValue {
  const Parameter* parameter;
  ArgumentLocation location;
};

Value readStackArgument(Builder& builder, const IncomingValue& incoming, Value argument) {
  const Value frameStart = builder.getPreloadedValue(PreloadedValue::IncomingArguments);
  if (incoming.parameter->byValue)
    return builder.createBinaryOp(Op::Add, frameStart, builder.getInt32(incoming.location.stackOffset),
                                  flag::kNoUnsignedWrap);
  const Value dword = builder.createLoad(frameStart, incoming.location.makeStackAccess());
  if (incoming.parameter->isBool) return builder.createAnd(dword, 1);  // llc stores only the low byte of an i1
  builder.assumeAtMost(dword, builder.getUnsignedMax(argument));
  return dword;
}

}  // namespace

Value getIncomingPreloadedValue(Builder& builder, const ArgumentAssigner& incoming, PreloadedValue kind) {
  const auto isOverwritten = [&](const abi::HiddenInput& hidden) {
    return hidden.input == kind && incoming.hasOverwritten(hidden);
  };
  if (llvm::any_of(abi::kHiddenInputs, isOverwritten))
    return builder.getZero(is64BitValue(kind) ? Type::B64 : Type::B32);
  return resolvePreloadedValue(builder, kind);
}

ArgumentAssigner lowerCalleeArguments(Builder& builder) {
  Function& function = builder.getFunction();
  ArgumentAssigner assigner(function.signature, builder.getTarget());
  llvm::SmallVector<IncomingValue, 32> incomingValues;
  for (const Parameter& parameter : function.signature.parameters)
    for (uint32_t index = 0; index < parameter.valueCount; ++index)
      incomingValues.push_back({&parameter, assigner.assignNext(parameter)});
  function.attributes.incomingStackBytes = assigner.getStackBytes();

  ReplacementMap replacements;
  for (Value value : builder.rewriteBlock(0)) {
    if (function.hasOpcode(value, Op::AbstractArgument)) {
      const IncomingValue& incoming = incomingValues[function[value].imm];
      if (!incoming.location.reg) {
        replacements.addReplacement(value, readStackArgument(builder, incoming, value));
        continue;
      }
      assignArgumentRegister(function, value, *incoming.location.reg);
    }
    builder.insertInst(value);
  }
  // In a callable function, each preloaded value is its Input or a constant.
  for (const Value input : function.preloadedValues) {
    if (!input) continue;
    const Value resolved = getIncomingPreloadedValue(builder, assigner, PreloadedValue(function[input].imm));
    if (resolved != input) replacements.addReplacement(input, resolved);
  }
  replacements.applyToFunction(function);
  return assigner;
}

void lowerCalleeReturn(Function& function, Value returnInst) {
  CallSite site;
  for (unsigned index = 0; index < function[returnInst].operandCount; ++index)
    site.operands.push_back(PhysicalRegister::makeVgpr(index));
  assignCallSite(function, returnInst, std::move(site));
}

}  // namespace riptide::lower
