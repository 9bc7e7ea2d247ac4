// Reads kernel descriptors, Mesa's kernel headers and the metadata note.
#include "sim/loader/kernel.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>

#include <algorithm>
#include <utility>

#include "sim/support/bytes.h"
#include "support/message_pack.h"
#include "target/budget.h"

namespace riptide::sim {
namespace {

namespace msgpack = llvm::msgpack;

constexpr uint32_t kNoAccumulatorOffset = 63;

/// The register values that the kernel descriptor and amd_kernel_code_t have in common.
struct ProgramRegisters {
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint32_t rsrc3 = 0;
  uint32_t properties = 0;
};

RegisterCounts decodeRegisterCounts(const Target& target, unsigned waveSize, const ProgramRegisters& words) {
  const bool hasUnifiedVgprs = target.hasFeature(Feature::UnifiedVgprs);
  const unsigned granule = hasUnifiedVgprs || waveSize == 32 ? 8 : 4;
  const unsigned vectorRegisterCount = (extractBits(words.rsrc1, 0, 6) + 1) * granule;
  const unsigned vgprCount =
      std::min({vectorRegisterCount, 256u,
                hasUnifiedVgprs ? (extractBits(words.rsrc3, 0, 6) + 1) * 4 : vectorRegisterCount});
  const unsigned agprCount = hasUnifiedVgprs                     ? vectorRegisterCount - vgprCount
                             : target.hasFeature(Feature::Agprs) ? vectorRegisterCount
                                                                 : 0;
  // From gfx10 on, every wave is allocated all 106 SGPRs.
  const unsigned sgprCount = target.isAtLeast(Generation::Gfx10) ? 106 : (extractBits(words.rsrc1, 6, 4) + 1) * 8;
  return {uint16_t(std::min(sgprCount, 106u)), uint16_t(vgprCount), uint16_t(std::min(agprCount, 256u))};
}

Kernel decodeProgramRegisters(const Target& target, const ProgramRegisters& words) {
  Kernel kernel;
  kernel.waveSize = target.isAtLeast(Generation::Gfx10) && extractBits(words.properties, 10, 1) ? 32 : 64;
  kernel.registers = decodeRegisterCounts(target, kernel.waveSize, words);
  kernel.mode = extractBits(words.rsrc1, 12, 8);
  // gfx12 has neither bit, and behaves as with DX10_CLAMP on and IEEE off.
  const bool hasModeBits = !target.isAtLeast(Generation::Gfx12);
  kernel.mode |= hasModeBits ? extractBits(words.rsrc1, 21, 1) << 8 | extractBits(words.rsrc1, 23, 1) << 9 : 1 << 8;
  kernel.mode |= extractBits(words.rsrc1, 26, 1) << 23;  // FP16_OVFL
  kernel.userSgprMask = extractBits(words.properties, 0, 7);
  kernel.isScratchEnabled = extractBits(words.rsrc2, 0, 1);
  kernel.userSgprCount = extractBits(words.rsrc2, 1, 5);
  for (unsigned axis = 0; axis < 3; ++axis) kernel.hasWorkgroupId[axis] = extractBits(words.rsrc2, 7 + axis, 1);
  kernel.hasWorkgroupInfo = extractBits(words.rsrc2, 10, 1);
  kernel.workitemIdDimensions = std::min(extractBits(words.rsrc2, 11, 2) + 1, 3u);
  return kernel;
}

/// Returns the entry `key` of the map `node`, or null if it is missing or not of `type`.
msgpack::DocNode* findMember(msgpack::DocNode& node, llvm::StringRef key, msgpack::Type type) {
  if (!node.isMap()) return nullptr;
  const auto found = node.getMap().find(key);
  return found != node.getMap().end() && found->second.getKind() == type ? &found->second : nullptr;
}

uint32_t readUnsigned(msgpack::DocNode& node, llvm::StringRef key, uint32_t defaultValue = 0) {
  const msgpack::DocNode* found = findMember(node, key, msgpack::Type::UInt);
  return found ? found->getUInt() : defaultValue;
}

std::string readString(msgpack::DocNode& node, llvm::StringRef key) {
  const msgpack::DocNode* found = findMember(node, key, msgpack::Type::String);
  return found ? found->getString().str() : "";
}

void readKernelMetadata(msgpack::DocNode& entry, Kernel& kernel) {
  kernel.hasMetadata = true;
  kernel.kernargBytes = std::max(kernel.kernargBytes, readUnsigned(entry, ".kernarg_segment_size"));
  kernel.maxWorkgroupSize = readUnsigned(entry, ".max_flat_workgroup_size", kernel.maxWorkgroupSize);
  // The runtime extends the stack only if the metadata also sets .uses_dynamic_stack, which code object version 4
  // does not have.
  const msgpack::DocNode* usesDynamicStack = findMember(entry, ".uses_dynamic_stack", msgpack::Type::Boolean);
  kernel.hasDynamicStack &= usesDynamicStack != nullptr && usesDynamicStack->getBool();
  msgpack::DocNode* arguments = findMember(entry, ".args", msgpack::Type::Array);
  if (!arguments) return;
  for (msgpack::DocNode& argument : arguments->getArray())
    kernel.arguments.push_back(
        {readString(argument, ".value_kind"), readUnsigned(argument, ".offset"), readUnsigned(argument, ".size")});
}

}  // namespace

bool Kernel::hasArgument(std::string_view kind) const {
  return std::ranges::find(arguments, kind, &KernelArgument::kind) != arguments.end();
}

std::vector<ShaderConfig> readConfigs(std::span<const uint8_t> section) {
  constexpr uint32_t kRsrc1 = 0xb848, kRsrc2 = 0xb84c, kScratchSize = 0xb860, kLastKeyOfFunction = 8;
  std::vector<ShaderConfig> configs;
  ShaderConfig config;
  for (size_t offset = 0; offset + 8 <= section.size(); offset += 8) {
    const auto key = readValueAt<uint32_t>(section, offset), value = readValueAt<uint32_t>(section, offset + 4);
    if (key == kRsrc1) config.rsrc1 = value;
    if (key == kRsrc2) config.rsrc2 = value;
    if (key == kScratchSize) config.scratchSize = value;
    if (key == kLastKeyOfFunction) configs.push_back(std::exchange(config, {}));
  }
  return configs;
}

Kernel createKernelFromConfig(const Target& target, const ShaderConfig& config, uint8_t userSgprMask) {
  const uint32_t properties = userSgprMask | (target.waveSize == 32 ? 1 << 10 : 0);
  Kernel kernel = decodeProgramRegisters(target, {config.rsrc1, config.rsrc2, kNoAccumulatorOffset, properties});
  // .AMDGPU.config does not record the accumulator offset either.
  if (target.hasFeature(Feature::UnifiedVgprs)) kernel.registers.agprCount = kernel.registers.vgprCount;
  kernel.ldsBytes = extractBits(config.rsrc2, 15, 9) * getLdsGranuleBytes(target);
  const unsigned scratchGranuleBytes = target.isAtLeast(Generation::Gfx11) ? 256 : 1024;
  kernel.scratchBytes = extractBits(config.scratchSize, 12, 20) * scratchGranuleBytes / target.waveSize;
  return kernel;
}

Kernel readKernelDescriptor(const Target& target, std::span<const uint8_t> bytes, uint64_t address) {
  const auto readDword = [&](unsigned offset) { return readValueAt<uint32_t>(bytes, offset); };
  Kernel kernel = decodeProgramRegisters(target, {readDword(48), readDword(52), readDword(44), readDword(56)});
  kernel.ldsBytes = readDword(0);
  kernel.scratchBytes = readDword(4);
  kernel.kernargBytes = readDword(8);
  kernel.entryAddress = address + readValueAt<uint64_t>(bytes, 16);
  kernel.hasDynamicStack = extractBits(readDword(56), 11, 1);
  kernel.preloadDwordCount = extractBits(readDword(56), 16, 7);
  kernel.preloadFirstDword = extractBits(readDword(56), 23, 9);
  // Firmware that preloads kernel arguments skips the 256-byte compatibility prologue that loads them.
  if (kernel.preloadDwordCount) kernel.entryAddress += 256;
  return kernel;
}

Kernel readKernelCodeHeader(const Target& target, std::span<const uint8_t> bytes, uint64_t address) {
  const auto readDword = [&](unsigned offset) { return readValueAt<uint32_t>(bytes, offset); };
  Kernel kernel =
      decodeProgramRegisters(target, {readDword(48), readDword(52), kNoAccumulatorOffset, readDword(56)});
  kernel.entryAddress = address + readValueAt<uint64_t>(bytes, 16);
  kernel.hasDynamicStack = extractBits(readDword(56), 20, 1);
  kernel.scratchBytes = readDword(60);
  kernel.ldsBytes = readDword(64);
  kernel.kernargBytes = readDword(72);
  return kernel;
}

void readMetadata(std::string_view note, std::span<Kernel> kernels) {
  msgpack::Document document;
  if (!readMessagePack(note, document)) throw Error("the metadata note is not valid MessagePack");
  msgpack::DocNode* entries = findMember(document.getRoot(), "amdhsa.kernels", msgpack::Type::Array);
  if (!entries) return;
  for (msgpack::DocNode& entry : entries->getArray()) {
    const std::string symbol = readString(entry, ".symbol");
    for (Kernel& kernel : kernels)
      if (symbol == kernel.name + ".kd") readKernelMetadata(entry, kernel);
  }
  msgpack::DocNode* formats = findMember(document.getRoot(), "amdhsa.printf", msgpack::Type::Array);
  if (!formats) return;
  for (Kernel& kernel : kernels) {
    if (!kernel.hasArgument("hidden_printf_buffer")) continue;
    for (const msgpack::DocNode& format : formats->getArray())
      if (format.getKind() == msgpack::Type::String) kernel.printfFormats.push_back(format.getString().str());
  }
}

}  // namespace riptide::sim
