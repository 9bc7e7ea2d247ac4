// Imports the signature and arguments of a shader, chain calls, and the preloaded arguments of a kernel.
//
// A shader's `inreg` arguments are in SGPRs. Integers are returned in SGPRs and floats in VGPRs. A kernel's `inreg`
// arguments are preloaded copies of the first dwords of its kernarg segment.
#include "frontend/import/body/body_importer.h"

namespace riptide::import {

/// Returns the Argument value for SGPR `index`, creating it in the entry block on first use.
Value BodyImporter::getOrCreateSgprArgument(unsigned index) {
  const unsigned number = PhysicalRegister::makeSgpr(index).getNumber();
  for (Value value : function_.blocks[0].insts)
    if (function_.hasOpcode(value, Op::Argument) && function_[value].imm == number) return value;
  const BlockId savedBlock = builder_.getBlock();
  builder_.setBlock(0);
  const Value value = builder_.appendInst(Op::Argument, Type::B32, {}, number);
  builder_.setBlock(savedBlock);
  return value;
}

void BodyImporter::importShaderArguments() {
  // Copy the arguments in WWM first, before an ordinary copy can discard their inactive lanes.
  const bool readsInactiveLanes = function_.attributes.shader->isChain &&
                                  llvm::any_of(body_.getInstructions(), [](const source::Operation* inst) {
                                    return getIntrinsic(*inst) == id::amdgcn_set_inactive_chain_arg;
                                  });
  std::vector<ir::Parameter>& parameters = function_.signature.parameters;
  parameters.reserve(body_.arguments.size());
  for (const source::Value& argument : body_.arguments) {
    const size_t firstParameter = parameters.size();
    appendParameters(argument.type, getAttributes(argument).contains(AttributeKind::InReg), parameters);
    if (argument.useCount == 0) {
      for (ir::Parameter& parameter : llvm::drop_begin(parameters, firstParameter)) {
        parameter.isUsed = false;
        argumentValueCount_ += parameter.valueCount;
      }
      continue;
    }
    Values dwords(getRegisterCount(argument.type));
    for (Value& dword : dwords) {
      dword = createArgument();
      if (readsInactiveLanes && !getAttributes(argument).contains(AttributeKind::InReg))
        dword = builder_.appendInst(Op::InExecMode, Type::B32, {&dword, 1}, uint64_t(ir::ExecMode::StrictWwm));
    }
    Values parts;
    convertFromRegisters(dwords, argument.type, getAttributes(argument), parts);
    defineValue(argument, parts);
  }
  forEachLeaf(source_.valueType->getReturnType(), [&](const source::Type* leaf, uint64_t, unsigned) {
    const TypeLayout layout = getTypeLayout(leaf);
    // llc classifies doubles and packed bfloats as integers.
    const bool isPackedBfloat = layout.kind == TypeLayout::Kind::Bfloat && layout.elementCount > 1 &&
                                target_.hasFeature(Feature::Insts16Bit);
    appendParameters(leaf, layout.kind == TypeLayout::Kind::Integer || layout.elementBits > 32 || isPackedBfloat,
                     function_.signature.results);
  });
}

/// Imports llvm.amdgcn.cs.chain. The arguments are the callee, its exec mask, its SGPR arguments, its VGPR
/// arguments and flags.
void BodyImporter::importChainCall(const source::Operation& call) {
  if (!function_.attributes.shader || getImmediate(call, 4) != 0)
    throw Unsupported("a chain call with flags, or from a function that is not a shader");
  ir::Signature signature{.convention = ir::CallingConvention::Chain};
  Values operands;
  for (const bool inSgprs : {true, false}) {
    const source::Value* argument = call.getOperand(inSgprs ? 2 : 3);
    appendParameters(argument->type, inSgprs, signature.parameters);
    operands.append(convertToRegisters(getParts(argument), argument->type, {}));
  }
  operands.push_back(getScalar(call.getOperand(0)));
  operands.push_back(
      integerOps_.extendOrTruncate(getInteger(call.getOperand(1)), target_.waveSize, false).getLowLimb());
  function_.abstractCalls.push_back({.signature = std::move(signature)});
  builder_.appendInst(Op::AbstractCall, Type::Void, operands, function_.abstractCalls.size() - 1);
}

bool BodyImporter::tryImportPreloadedArgument(const source::Value& argument, uint32_t offset, Values& out) {
  const source::Type* type = argument.type;
  if (function_.attributes.preloadedDwordCount == 0 || !isLeafType(type)) return false;
  const unsigned end = divideCeil(offset + divideCeil(getTypeLayout(type).getTotalBits(), 8), 4);
  if (end > function_.attributes.preloadedDwordCount || (offset % 4 != 0 && end > offset / 4 + 1)) return false;
  Values dwords;
  // Until the user SGPRs are assigned, the preloaded dwords are numbered after the PreloadedValues.
  for (unsigned dword = offset / 4; dword < end; ++dword)
    dwords.push_back(
        builder_.createLShr(getOrCreateSgprArgument(unsigned(ir::PreloadedValue::Count) + dword), offset % 4 * 8));
  unpackDwords(dwords, getTypeLayout(type), out);
  return true;
}

}  // namespace riptide::import
