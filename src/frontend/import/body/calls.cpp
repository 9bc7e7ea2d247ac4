// Imports arguments, calls and returns as abstract operations (ir/signature.h).
//
// Values are split into dwords as llc splits them into registers. A result that exceeds the result registers is
// returned through a hidden first argument. A kernel loads its arguments from the kernarg segment.
#include "frontend/import/attributes.h"
#include "frontend/import/body/body_importer.h"
#include "frontend/import/check_settings.h"
#include "frontend/import/initializer.h"
#include "frontend/import/references.h"
#include "ir/call_abi.h"
#include "target/budget.h"

namespace riptide::import {
namespace {

using ir::PreloadedValue;

/// Returns a signature without parameters. `hasAttribute` tests the attributes of the function or call.
ir::Signature makeSignature(CallingConvention convention, llvm::function_ref<bool(const char*)> hasAttribute,
                            bool needsDynamicLds) {
  if (convention == CallingConvention::AmdgpuGfx) return {.convention = ir::CallingConvention::Gfx};
  ir::Signature signature;
  const auto isAbsent = [&](const char* name) { return name != nullptr && !hasAttribute(name); };
  for (const auto [index, hidden] : llvm::enumerate(abi::kHiddenInputs)) {
    if (hidden.input == PreloadedValue::DynamicLds ? needsDynamicLds
                                                   : llvm::any_of(hidden.unusedAttributes, isAbsent))
      signature.passedInputMask |= 1 << index;
    else if (isAbsent(hidden.extraFreeAttribute))
      signature.reservedInputMask |= 1 << index;
  }
  return signature;
}

ir::ByValueObject makeByValueObject(const source::Type* type, const source::AttributeSet& attributes) {
  return {uint32_t(std::min<uint64_t>(type->allocSize, INT32_MAX)),
          uint32_t(std::min<uint64_t>(attributes.getAlignment().value_or(type->abiAlign).value(), 1U << 30))};
}

/// Returns true if `call` is followed only by lifetime markers and a return of its result.
bool isInTailPosition(const source::Body& body, const source::Operation& call) {
  const auto skipPhisAndLifetimeMarkers = [&](uint32_t index) {
    const auto isSkipped = [](const source::Operation& inst) {
      return inst.opcode == Opcode::Phi ||
             (inst.opcode == Opcode::Call && isOneOf<id::lifetime_start, id::lifetime_end>(getIntrinsic(inst)));
    };
    while (isSkipped(*body.instructions[index])) ++index;
    return body.instructions[index];
  };
  const source::Operation* next = skipPhisAndLifetimeMarkers(body.getIndex(call) + 1);
  if (next->opcode == Opcode::Br && next->operandCount == 0)
    next = skipPhisAndLifetimeMarkers(body.blocks[next->indices[0]].begin);
  if (next->opcode != Opcode::Ret || next->operandCount == 0) return next->opcode == Opcode::Ret;
  const source::Value* result = next->getOperand(0);
  if (const auto* phi = llvm::dyn_cast<source::Operation>(result);
      phi != nullptr && phi->opcode == Opcode::Phi && phi->block == next->block && next->block != call.block)
    result = phi->getOperand(llvm::find(phi->getIndices(), call.block) - phi->indices);
  const auto hasMatchingExtension = [&](AttributeKind extension) {
    return !body.function.attributes->result.contains(extension) || hasResultAttribute(call, extension);
  };
  return result == &call && hasMatchingExtension(AttributeKind::ZExt) && hasMatchingExtension(AttributeKind::SExt);
}

ir::TailKind getTailKind(const source::Body& body, const source::Operation& call, const ir::Attributes& caller) {
  if (call.opcode != Opcode::Call || !call.hasFlag(source::flag::kTail) || caller.isEntryPoint())
    return ir::TailKind::None;
  if (call.hasFlag(source::flag::kMustTail)) return ir::TailKind::Required;
  // Variadic arguments are in the caller's frame.
  const bool isEligible = !call.elementType->isVarArg && isInTailPosition(body, call) &&
                          body.function.attributes->function.getString("disable-tail-calls") != "true";
  return isEligible ? ir::TailKind::Optional : ir::TailKind::None;
}

/// Returns the maximum number of VGPRs for a result; a larger result is returned in memory. For amdgpu_gfx the
/// limit depends on the function's VGPR budget.
unsigned getMaxReturnRegisterCount(bool isGfx, const ir::Attributes& attributes, const Target& target) {
  constexpr unsigned kMaxResultVgprCount = 32;
  constexpr unsigned kMaxGfxResultVgprCount = 136;
  if (target.isVliw()) return ~0U;  // every call is inlined
  if (!isGfx) return kMaxResultVgprCount;
  const unsigned waveCount =
      std::max<unsigned>(getMinOccupancyForWorkgroup(target, attributes.maxWorkgroupSize), attributes.minWaves);
  return std::min({kMaxGfxResultVgprCount, getVgprBudget(target, waveCount),
                   attributes.maxVgprs != 0 ? attributes.maxVgprs : ~0U});
}

bool isPackedInRegisters(const TypeLayout& layout, const Target& target) {
  return layout.elementCount > 1 && layout.elementBits == 16 && target.hasFeature(Feature::Insts16Bit);
}

/// Returns true if elements are widened to 32 bits. Without 16-bit instructions, llc passes a half as a float and a
/// bfloat in the high 16 bits.
bool isWidenedInRegisters(const TypeLayout& layout, const Target& target) {
  return layout.elementBits == 16 && layout.kind != TypeLayout::Kind::Integer &&
         !target.hasFeature(Feature::Insts16Bit) && !target.isVliw();
}

/// Returns the register index of dword `dword` of a vector of buffer fat pointers. llc passes all descriptors
/// first, then all offsets.
unsigned getFatPointerRegisterIndex(unsigned dword, const TypeLayout& layout) {
  const unsigned element = dword / 5, dwordInElement = dword % 5;
  return dwordInElement == 0 ? 4 * layout.elementCount + element : 4 * element + dwordInElement - 1;
}

bool isFatPointer(const source::Type* type) {
  // On R600 the same address space has 32-bit pointers.
  return type->getScalarType()->isPointer() && type->getScalarType()->sizeInBits == kFatPointerBits;
}

Values reorderFatPointers(ValueParts dwords, const TypeLayout& layout, bool forPassing) {
  Values result(5 * layout.elementCount);
  for (unsigned i = 0; i < result.size(); ++i) {
    const unsigned registerIndex = getFatPointerRegisterIndex(i, layout);
    result[forPassing ? registerIndex : i] = dwords[forPassing ? i : registerIndex];
  }
  return result;
}

}  // namespace

void BodyImporter::importKernelArguments() {
  const ArgumentLayout arguments = symbols_.getKernelArgumentLayout(source_);
  function_.attributes.implicitArgumentOffset = arguments.implicitOffset;
  for (const source::Value& argument : body_.arguments) {
    if (argument.useCount == 0) continue;
    const uint32_t offset = arguments.arguments[argument.id].offset;
    Values parts;
    if (getAttributes(argument).contains(AttributeKind::ByRef)) {
      const ir::AddressSpace space = convertAddressSpace(argument.type->addressSpace);
      // The argument is in global memory, so a segment pointer to it exists only as the address of a load.
      const auto isLoad = [](const source::Operation* user) { return user->opcode == Opcode::Load; };
      if (ir::isSegment(space) ? !llvm::all_of(getUsers(argument), isLoad) : argument.type->sizeInBits > 64)
        throw Unsupported("a byref kernel argument in address space " +
                          std::to_string(argument.type->addressSpace));
      const Value address = builder_.createAdd(getPreloadedValue(PreloadedValue::KernargPtr), offset);
      const Value object =
          builder_.createObjectPointer(address, {.space = ir::AddressSpace::Global, .isInvariant = true});
      parts.push_back(ir::isSegment(space) ? object
                                           : emitAddressSpaceCast(object, ir::AddressSpace::Global, space));
    } else if (!tryImportPreloadedArgument(argument, offset, parts)) {
      const ir::MemoryOperand access{.offset = int32_t(offset),
                                     .align = uint8_t(llvm::MinAlign(offset, 16)),
                                     .space = ir::AddressSpace::Global,
                                     .isInvariant = true};
      loadValue(getPreloadedValue(PreloadedValue::KernargPtr), access, argument.type, parts);
      // llc loads a noalias fat pointer in register order, and any other in memory order.
      if (isFatPointer(argument.type) && getAttributes(argument).contains(AttributeKind::NoAlias)) {
        const TypeLayout layout = getTypeLayout(argument.type);
        unpackDwords(reorderFatPointers(packDwords(std::exchange(parts, {}), layout), layout, false), layout,
                     parts);
      }
    }
    if (argument.type->isPointer() && !getAttributes(argument).contains(AttributeKind::ByRef))
      parts[0] = markArgumentAddress(argument, parts[0]);
    defineValue(argument, parts);
  }
}

unsigned BodyImporter::getRegisterCount(const source::Type* type) {
  unsigned count = 0;
  forEachLeaf(type, [&](const source::Type* leaf, uint64_t, unsigned) {
    const TypeLayout layout = getTypeLayout(leaf);
    count += isPackedInRegisters(layout, target_) ? divideCeil(layout.elementCount, 2)
                                                  : layout.elementCount * divideCeil(layout.elementBits, 32);
  });
  return count;
}

Values BodyImporter::convertToRegisters(ValueParts parts, const source::Type* type,
                                        const source::AttributeSet& attributes) {
  const bool isSigned = attributes.contains(AttributeKind::SExt);
  const bool isExtended = isSigned || attributes.contains(AttributeKind::ZExt);
  Values dwords;
  forEachLeaf(type, [&](const source::Type* leaf, uint64_t, unsigned firstPart) {
    const TypeLayout layout = getTypeLayout(leaf);
    const ValueParts leafParts = parts.drop_front(firstPart);
    if (isPackedInRegisters(layout, target_)) return dwords.append(packDwords(leafParts, layout));
    if (isFatPointer(leaf)) return dwords.append(reorderFatPointers(packDwords(leafParts, layout), layout, true));
    for (unsigned i = 0; i < layout.elementCount; ++i) {
      if (isWidenedInRegisters(layout, target_))
        dwords.push_back(lower::FloatExpander(builder_, Type::B32)
                             .convertFromType(getFloatElement(leafParts, layout, i), layout.getFloatType()));
      else
        integerOps_.appendDwords(isExtended
                                     ? integerOps_.extendInReg(getIntegerElement(leafParts, layout, i), isSigned)
                                     : getIntegerElement(leafParts, layout, i),
                                 dwords);
    }
  });
  return dwords;
}

void BodyImporter::convertFromRegisters(ValueParts dwords, const source::Type* type,
                                        const source::AttributeSet& attributes, Values& out) {
  forEachLeaf(type, [&](const source::Type* leaf, uint64_t, unsigned) {
    const TypeLayout layout = getTypeLayout(leaf);
    const ValueParts leafParts = dwords.take_front(getRegisterCount(leaf));
    dwords = dwords.drop_front(leafParts.size());
    if (isPackedInRegisters(layout, target_)) return unpackDwords(leafParts, layout, out);
    if (isFatPointer(leaf)) return unpackDwords(reorderFatPointers(leafParts, layout, false), layout, out);
    if (layout.elementBits < 32 && layout.elementCount == 1 && attributes.contains(AttributeKind::ZExt))
      builder_.assumeAtMost(leafParts[0], makeLowMask(layout.elementBits));
    for (size_t i = 0; i < layout.elementCount; ++i) {
      if (!isWidenedInRegisters(layout, target_))
        appendInteger(integerOps_.createFromDwords(leafParts.drop_front(i * divideCeil(layout.elementBits, 32)),
                                                   layout.elementBits),
                      out);
      else
        out.push_back(layout.kind == TypeLayout::Kind::Bfloat
                          ? builder_.createLShr(leafParts[i], 16)
                          : builder_.createInst(Op::F32ToF16, Type::B16, {leafParts[i]}));
    }
  });
}

void BodyImporter::appendParameters(const source::Type* type, bool prefersSgprs,
                                    std::vector<ir::Parameter>& parameters) {
  forEachLeaf(type, [&](const source::Type* leaf, uint64_t, unsigned) {
    parameters.push_back(
        {.valueCount = getRegisterCount(leaf), .prefersSgprs = prefersSgprs, .isBool = leaf->isInteger(1)});
  });
}

Value BodyImporter::createArgument() {
  return builder_.appendInst(Op::AbstractArgument, Type::B32, {}, argumentValueCount_++);
}

void BodyImporter::importArguments() {
  ir::Signature& signature = function_.signature;
  signature = makeSignature(
      source_.callingConvention, [&](const char* name) { return source_.hasAttribute(name); },
      lds_.needsDynamicBase(&source_));
  if (getRegisterCount(source_.valueType->getReturnType()) >
      getMaxReturnRegisterCount(function_.attributes.isGfxFunction, function_.attributes, target_)) {
    signature.parameters.emplace_back();
    returnSlot_ = createArgument();
  } else {
    appendParameters(source_.valueType->getReturnType(), false, signature.results);
  }
  for (const source::Value& argument : body_.arguments) {
    Values parts;
    if (const source::Type* byValType = getAttributes(argument).getType(AttributeKind::ByVal)) {
      if (argument.type->sizeInBits > 64)
        throw Unsupported("a byval argument in address space " + std::to_string(argument.type->addressSpace));
      const ir::ByValueObject object = makeByValueObject(byValType, getAttributes(argument));
      signature.parameters.push_back({.byValue = object});
      parts.push_back(createArgument());
      function_[parts[0]].possibleOnes = abi::getStackAddressMask(object.getCopyAlign());
      if (getTypeLayout(argument.type).elementBits == 64)
        parts[0] = builder_.createConcat(parts[0], getApertureBase(ir::AddressSpace::Private));
    } else {
      appendParameters(argument.type, getAttributes(argument).contains(AttributeKind::InReg), signature.parameters);
      Values dwords(getRegisterCount(argument.type));
      for (Value& dword : dwords) dword = createArgument();
      convertFromRegisters(dwords, argument.type, getAttributes(argument), parts);
    }
    defineValue(argument, parts);
  }
  if (source_.valueType->isVarArg) {
    signature.parameters.push_back({.valueCount = 2});
    const Value low = createArgument();
    variadicArguments_ = builder_.createConcat(low, createArgument());
  }
  if (lds_.lacksAllocation()) builder_.appendInst(Op::Trap, Type::Void, {});
}

void BodyImporter::importReturn(ValueParts parts) {
  Values dwords;
  if (returnSlot_)
    storeValue(returnSlot_, {.align = 4, .space = ir::AddressSpace::Private}, source_.valueType->getReturnType(),
               parts);
  else
    dwords = convertToRegisters(parts, source_.valueType->getReturnType(), source_.attributes->result);
  builder_.appendInst(Op::AbstractReturn, Type::Void, dwords);
}

void BodyImporter::appendCallArguments(const source::Operation& call, std::vector<ir::Parameter>& parameters,
                                       Values& operands) {
  for (unsigned i = 0; i < call.elementType->getParameterTypes().size(); ++i) {
    const source::Value* argument = call.getOperand(i);
    if (const source::Type* byValType = getParameterAttributeType(call, i, AttributeKind::ByVal)) {
      const Pointer original = getPointer(argument);
      ir::ByValueObject object = makeByValueObject(byValType, call.attributes->getParameter(i));
      object.space = original.pointee.space;
      parameters.push_back({.byValue = object});
      operands.push_back(original.address);
      continue;
    }
    // The call site and the callee may each give the extension.
    const bool isExtendedByCall = call.attributes->getParameter(i).contains(AttributeKind::SExt) ||
                                  call.attributes->getParameter(i).contains(AttributeKind::ZExt);
    const source::AttributeSet& attributes =
        (isExtendedByCall ? *call.attributes : getCalleeAttributes(call)).getParameter(i);
    appendParameters(argument->type, hasParameterAttribute(call, i, AttributeKind::InReg), parameters);
    operands.append(convertToRegisters(getParts(argument), argument->type, attributes));
  }
  if (call.elementType->isVarArg) {
    parameters.push_back({.valueCount = 2});
    builder_.appendDwords(passVariadicArguments(call), operands);
  }
}

void BodyImporter::importCall(const source::Operation& call, Values& out) {
  const source::Function* callee = target_.isVliw() ? findCalleeThroughAliases(*call.getCallee())
                                                    : llvm::dyn_cast<source::Function>(call.getCallee());
  const CallingConvention convention = call.callingConvention;
  const bool isGfx = convention == CallingConvention::AmdgpuGfx;
  if (target_.isVliw())
    checkVliwCall(call, callee);
  else if (!isGfx && convention != CallingConvention::C && convention != CallingConvention::Fast &&
           convention != CallingConvention::Cold)
    throw Unsupported("a call to a kernel or shader, or with calling convention " +
                      std::to_string(unsigned(convention)));
  checkCallSettings(body_, call);
  ir::AbstractCall record{
      .callee = callee != nullptr ? symbols_.getSymbol(*callee) : ir::kIndirect,
      .tailKind = getTailKind(body_, call, function_.attributes),
      .isAlwaysInline = target_.isVliw() || isAlwaysInlineCall(call),
      .mayUseExternalAgprs = callee != nullptr && !symbols_.findDefinitionIndex(*callee) && mayNeedAgprs(*callee),
      .signature = makeSignature(
          convention, [&](const char* name) { return hasFunctionAttribute(call, name); },
          lds_.needsDynamicBase(call.getCallee()))};

  Values operands;
  Pointer resultSlot;
  if (getRegisterCount(call.type) > getMaxReturnRegisterCount(isGfx, function_.attributes, target_)) {
    if (record.tailKind == ir::TailKind::Optional) record.tailKind = ir::TailKind::None;
    resultSlot = record.tailKind == ir::TailKind::Required
                     ? Pointer{returnSlot_, {.space = ir::AddressSpace::Private}}
                     : createStackObject(call.type->allocSize, call.type->preferredAlign.value());
    record.signature.parameters.emplace_back();
    operands.push_back(resultSlot.address);
  } else {
    appendParameters(call.type, false, record.signature.results);
  }
  appendCallArguments(call, record.signature.parameters, operands);
  // R600 has no code addresses.
  operands.push_back(target_.isVliw() ? builder_.createUndef(Type::B64) : getScalar(call.getCallee()));

  Values dwords(ir::countValues(record.signature.results));
  function_.abstractCalls.push_back(std::move(record));
  const Value callValue =
      builder_.appendInst(Op::AbstractCall, Type::Void, operands, function_.abstractCalls.size() - 1);
  if (resultSlot.address) return loadValue(resultSlot.address, makeMemoryOperand(resultSlot, 4), call.type, out);
  for (unsigned i = 0; i < dwords.size(); ++i)
    dwords[i] = builder_.appendInst(Op::AbstractResult, Type::B32, {&callValue, 1}, i);
  convertFromRegisters(dwords, call.type, call.attributes->result, out);
}

}  // namespace riptide::import
