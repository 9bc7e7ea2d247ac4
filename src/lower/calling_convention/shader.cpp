// Lowers the hardware-initialised arguments of a shader, the values that it returns to its epilog, and chain calls.
// All of them occupy consecutive SGPRs and consecutive VGPRs.
#include "lower/calling_convention/lowering.h"
#include "support/error.h"

namespace riptide::lower {
namespace {

using namespace ir;

constexpr unsigned kPixelInputCount = 16;
constexpr uint16_t kMaxShaderSgprCount = 96, kMaxShaderVgprCount = 136;

struct RegisterAssigner {
  uint16_t nextSgpr = 0;
  uint16_t nextVgpr = 0;

  PhysicalRegister assignNext(bool inSgpr) {
    if (inSgpr ? nextSgpr == kMaxShaderSgprCount : nextVgpr == kMaxShaderVgprCount)
      throw Unsupported("a shader with more than 96 SGPRs or 136 VGPRs of arguments or results");
    return inSgpr ? PhysicalRegister::makeSgpr(nextSgpr++) : PhysicalRegister::makeVgpr(nextVgpr++);
  }
  std::vector<PhysicalRegister> assignAll(std::span<const Parameter> parameters) {
    std::vector<PhysicalRegister> registers;
    for (const Parameter& parameter : parameters)
      for (uint32_t index = 0; index < parameter.valueCount; ++index)
        registers.push_back(assignNext(parameter.prefersSgprs));
    return registers;
  }
};

/// Returns true if the pixel input mask `inputs` would hang the hardware: some barycentrics must be enabled, and
/// perspective ones if POS_W is.
bool lacksBarycentrics(unsigned inputs) {
  constexpr unsigned kBarycentrics = 0x7f, kPerspective = 0xf, kPositionW = 1 << 11;
  return (inputs & kBarycentrics) == 0 || ((inputs & kPerspective) == 0 && (inputs & kPositionW) != 0);
}

/// Each of the leading VGPR parameters of a pixel shader is one input. Returns the mask of those that are used.
uint16_t findUsedPixelInputs(const Signature& signature) {
  uint16_t usedMask = 0;
  unsigned inputIndex = 0;
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.prefersSgprs || inputIndex == kPixelInputCount) continue;
    if (parameter.isUsed) usedMask |= 1 << inputIndex;
    ++inputIndex;
  }
  return usedMask;
}

}  // namespace

void lowerShaderArguments(Function& function, const Target& target) {
  ShaderEntry& shader = *function.attributes.shader;
  if (shader.isPixel) shader.pixelInputsEnabled = findUsedPixelInputs(function.signature);
  shader.pixelInputsAllocated |= shader.pixelInputsEnabled;
  const unsigned allocatedMask = shader.pixelInputsAllocated;
  RegisterAssigner assigner{uint16_t(abi::getShaderArgumentSgprStart(target))};
  if (shader.isChain) assigner = {0, abi::kChainArgumentVgprStart};
  if (shader.isPixel && lacksBarycentrics(allocatedMask)) {
    shader.pixelInputsAllocated |= 1;
    shader.pixelInputsEnabled |= 1;
    assigner.nextVgpr += 2;
  }
  // Mesa recomputes the enabled inputs, but PAL uses the mask unchanged.
  if (shader.isPixel && target.os == Os::Pal && lacksBarycentrics(shader.pixelInputsEnabled))
    shader.pixelInputsEnabled |= 1 << std::countr_zero(shader.pixelInputsAllocated);

  llvm::SmallVector<PhysicalRegister, 128> registers;  // by the index of the AbstractArgument
  unsigned inputIndex = 0;
  for (const Parameter& parameter : function.signature.parameters) {
    // A pixel input occupies registers only if it is allocated.
    const bool isPixelInput = shader.isPixel && !parameter.prefersSgprs && inputIndex < kPixelInputCount;
    if (isPixelInput && (allocatedMask >> inputIndex++ & 1) == 0) {
      registers.resize(registers.size() + parameter.valueCount);
      continue;
    }
    for (uint32_t index = 0; index < parameter.valueCount; ++index)
      registers.push_back(assigner.assignNext(parameter.prefersSgprs));
  }
  shader.inputSgprCount = assigner.nextSgpr;
  shader.inputVgprCount = assigner.nextVgpr;
  for (Value value : function.blocks[0].insts)
    if (function.hasOpcode(value, Op::AbstractArgument))
      assignArgumentRegister(function, value, registers[function[value].imm]);
}

void lowerShaderReturn(Function& function, Value returnInst) {
  assignCallSite(function, returnInst, {.operands = RegisterAssigner().assignAll(function.signature.results)});
}

void lowerChainCall(Function& function, Value call) {
  RegisterAssigner assigner{0, abi::kChainArgumentVgprStart};
  CallSite site{.operands = assigner.assignAll(function.abstractCalls[function[call].imm].signature.parameters),
                .returnKind = ReturnKind::Chain};
  if (assigner.nextSgpr > abi::kChainScratchDescriptor.getIndex())
    throw Unsupported("a chain call with more than 48 SGPRs");
  const auto hasDifferentVgprCount = [&](const CallSite& other) {
    const auto isVgpr = [](PhysicalRegister reg) { return reg.isVgpr(); };
    return other.isChain() &&
           llvm::count_if(other.operands, isVgpr) != assigner.nextVgpr - abi::kChainArgumentVgprStart;
  };
  if (function.attributes.shader->preservesVgprs && llvm::any_of(function.calls, hasDifferentVgprCount))
    throw Unsupported("chain calls with different VGPR argument counts in an amdgpu_cs_chain_preserve function");
  site.operands.insert(site.operands.end(), {abi::kChainTarget, abi::kChainExec});
  assignCallSite(function, call, std::move(site));
}

}  // namespace riptide::lower
