#include "frontend/validate/call_rules.h"

#include "frontend/validate/attribute_rules.h"
#include "frontend/validate/check_rule.h"
#include "frontend/validate/intrinsic_signatures.h"
#include "frontend/validate/operation_types.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

namespace riptide::source {
namespace {

using enum CallingConvention;

/// `tailcc` and `swifttailcc`, which allow a guaranteed tail call between different signatures.
constexpr CallingConvention kTailCallConventions[] = {CallingConvention(18), CallingConvention(20)};

bool isKernelOrChain(CallingConvention convention) {
  return isOneOf<AmdgpuKernel, SpirKernel, AmdgpuCsChain, AmdgpuCsChainPreserve>(convention);
}

bool isEntryPoint(CallingConvention convention) {
  return isKernelOrChain(convention) ||
         isOneOf<AmdgpuVs, AmdgpuGs, AmdgpuPs, AmdgpuCs, AmdgpuHs, AmdgpuLs, AmdgpuEs>(convention);
}

/// Checks the type of a function that is not an intrinsic.
void validateOrdinaryFunctionType(const Type& type) {
  checkRule(type.getReturnType()->kind != TypeKind::Token, "only an intrinsic can return a token");
  for (const Type* parameter : type.getParameterTypes())
    checkRule(isDataType(*parameter), "only an intrinsic can have a parameter of type {}", parameter);
}

/// An entry point has no caller whose stack could hold an argument or the result.
void validateEntryPointParameters(const Function& function) {
  using enum AttributeKind;
  for (const auto [type, set] :
       llvm::zip(function.valueType->getParameterTypes(), function.attributes->parameters)) {
    checkRule(!set.contains(StructRet), "a kernel or shader cannot have an 'sret' parameter");
    if (function.callingConvention == SpirKernel) continue;
    for (const AttributeKind kind : {ByVal, InAlloca, Preallocated})
      checkRule(!set.contains(kind), "a kernel or shader cannot have a '{}' parameter", kind);
    checkRule(!set.contains(ByRef) || type->addressSpace != llvm::AMDGPUAS::PRIVATE_ADDRESS,
              "a kernel or shader cannot have a 'byref' parameter of type {}", type);
  }
}

void validateCallingConvention(const Function& function) {
  const CallingConvention convention = function.callingConvention;
  const Type& type = *function.valueType;
  checkRule(!type.isVarArg || !(isEntryPoint(convention) || isOneOf<Fast, Cold, AmdgpuGfxWholeWave>(convention)),
            "the calling convention does not allow variable arguments");
  checkRule(!isKernelOrChain(convention) || type.getReturnType()->isVoid(),
            "the calling convention requires the return type void, not {}", type.getReturnType());
  if (isEntryPoint(convention)) validateEntryPointParameters(function);
  if (convention == AmdgpuGfxWholeWave)
    checkRule(!type.getParameterTypes().empty() && type.getParameterTypes()[0]->isInteger(1) &&
                  !function.attributes->getParameter(0).contains(AttributeKind::InReg),
              "the first parameter of a whole-wave function must be an i1 without 'inreg'");
}

void validateArguments(const Operation& call) {
  const Type* type = call.elementType;
  checkRule(type->isFunction(), "a call has the type {}, expected a function type", type);
  const llvm::ArrayRef<const Type*> parameters = type->getParameterTypes();
  const llvm::ArrayRef<const Value*> arguments = call.getArguments();
  checkRule(type->isVarArg ? arguments.size() >= parameters.size() : arguments.size() == parameters.size(),
            "the argument count {} does not match the function type {}", arguments.size(), type);
  checkRule(call.type == type->getReturnType(), "a call of a function of type {} has the result type {}", type,
            call.type);
  for (size_t i = 0; i < parameters.size(); ++i)
    checkRule(arguments[i]->type == parameters[i], "argument {} has type {}, expected {}", i + 1,
              arguments[i]->type, parameters[i]);
}

/// Checks the number and the order of the constraints. The importer interprets their codes.
void validateInlineAsmCall(const Operation& call, const InlineAsm& assembly) {
  checkRule(!call.elementType->isVarArg, "inline assembly cannot have variable arguments");
  checkRule(!call.hasFlag(flag::kMustTail), "a call of inline assembly cannot be 'musttail'");
  size_t resultCount = 0, argumentCount = 0, labelCount = 0;
  bool hasInput = false, hasClobber = false;
  llvm::SmallVector<llvm::StringRef, 16> constraints;
  if (!assembly.constraints.empty()) assembly.constraints.split(constraints, ',');
  for (const llvm::StringRef constraint : constraints) {
    checkRule(!constraint.ltrim("~=!*&%").empty(), "the constraints \"{}\" have an empty entry",
              assembly.constraints);
    const bool isOutput = constraint.starts_with("="), isClobber = constraint.starts_with("~");
    checkRule(isClobber || (!hasClobber && !(isOutput && hasInput)),
              "the constraints \"{}\" are not in the order outputs, inputs, clobbers", assembly.constraints);
    hasClobber |= isClobber;
    hasInput |= !isOutput;
    if (constraint.starts_with("!"))
      ++labelCount;
    else if (isOutput && !constraint.starts_with("=*"))
      ++resultCount;
    else if (!isClobber)
      ++argumentCount;
  }
  const Type* result = call.type;
  const bool doesResultMatch = resultCount == 0   ? result->isVoid()
                               : resultCount == 1 ? !result->isVoid() && !result->isStruct()
                                                  : result->isStruct() && result->memberCount == resultCount;
  checkRule(doesResultMatch && argumentCount == call.getArgumentCount(),
            "the constraints \"{}\" do not match the type {}", assembly.constraints, call.elementType);
  checkRule(labelCount == (call.opcode == Opcode::CallBr ? call.indexCount - 1 : 0),
            "the label constraints in \"{}\" do not match the indirect destinations", assembly.constraints);
}

bool arePassedIdentically(const AttributeSet& a, const AttributeSet& b) {
  using enum AttributeKind;
  for (const AttributeKind kind :
       {ByVal, ByRef, StructRet, InAlloca, Preallocated, InReg, StackAlignment, SwiftSelf, SwiftAsync, SwiftError})
    if (a.contains(kind) != b.contains(kind) || a.getType(kind) != b.getType(kind)) return false;
  return !(a.contains(ByVal) || a.contains(ByRef)) || a.getAlignment() == b.getAlignment();
}

void validateMustTailCall(const Operation& call, const Body& body, bool isIntrinsic) {
  const Function& caller = body.function;
  checkRule(call.opcode == Opcode::Call, "'{}' cannot be 'musttail'", call.opcode);
  checkRule(call.callingConvention == caller.callingConvention,
            "a 'musttail' call must have the calling convention of its caller");

  // With typed pointers, a bitcast may convert the result.
  const Operation* result = &call;
  const Operation* next = body.instructions[body.getIndex(call) + 1];
  if (next->opcode == Opcode::BitCast && next->getOperand(0) == &call) {
    result = next;
    next = body.instructions[body.getIndex(call) + 2];
  }
  checkRule(next->opcode == Opcode::Ret && (next->operandCount == 0 || next->getOperand(0) == result ||
                                            next->getOperand(0)->isUndefOrPoison()),
            "a 'musttail' call must be followed by a 'ret' of its result");

  const Type *type = call.elementType, *callerType = caller.valueType;
  const bool mayParametersDiffer = isIntrinsic || llvm::is_contained(kTailCallConventions, call.callingConvention);
  checkRule(mayParametersDiffer ? call.type == callerType->getReturnType() && type->isVarArg == callerType->isVarArg
                                : type == callerType,
            "a 'musttail' call has the type {}, but its caller has the type {}", type, callerType);
  if (mayParametersDiffer) return;
  for (size_t i = 0; i < type->getParameterTypes().size(); ++i)
    checkRule(arePassedIdentically(call.attributes->getParameter(i), caller.attributes->getParameter(i)),
              "argument {} of a 'musttail' call does not have the ABI attributes of the caller's parameter", i + 1);
}

}  // namespace

void validateSignature(const Function& function) {
  validateFunctionAttributes(function);
  validateCallingConvention(function);
  if (!function.hasIntrinsicName()) return validateOrdinaryFunctionType(*function.valueType);
  checkRule(!function.isDefinition, "an intrinsic cannot be defined");
}

void validateCall(const Operation& call, const Body& body) {
  const Value& callee = *call.getCallee();
  checkRule(callee.type->isPointer(), "the callee has type {}, expected a pointer", callee.type);
  checkRule(!isEntryPoint(call.callingConvention) && call.callingConvention != AmdgpuGfxWholeWave,
            "the calling convention does not allow calls");
  validateArguments(call);
  validateCallAttributes(call);

  const auto* function = llvm::dyn_cast<Function>(&callee);
  const bool isIntrinsic = function != nullptr && function->hasIntrinsicName();
  if (isIntrinsic) {
    checkRule(function->valueType == call.elementType, "the intrinsic {} has the type {}, but is called as {}",
              function, function->valueType, call.elementType);
    validateIntrinsicCall(call, *function, body);
  } else {
    checkRule(call.type->kind != TypeKind::Token, "only an intrinsic can return a token");
    for (const Value* argument : call.getArguments())
      checkRule(isDataType(*argument->type), "only an intrinsic can have an argument of type {}", argument->type);
    if (const auto* assembly = llvm::dyn_cast<InlineAsm>(&callee)) validateInlineAsmCall(call, *assembly);
  }
  if (call.hasFlag(flag::kMustTail)) validateMustTailCall(call, body, isIntrinsic);
}

}  // namespace riptide::source
