// Emits PAL metadata. Parses the document that the front end supplied, adds the compiler's entries and serialises
// it. Versions up to 2 store hardware register values; version 3 and later store named register fields.
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/raw_ostream.h>

#include "object/metadata.h"
#include "object/program_info.h"
#include "support/error.h"
#include "support/message_pack.h"
#include "target/budget.h"

namespace riptide::object {
namespace {

using llvm::msgpack::ArrayDocNode;
using llvm::msgpack::DocNode;
using llvm::msgpack::MapDocNode;
using llvm::msgpack::Type;

struct StageInfo {
  const char* key;
  const char* entryPoint;
  uint32_t wave32Register;  // 0 if the stage has no wave32 enable bit
  unsigned wave32Bit;
};

/// Indexed by `Stage`. A kernel uses the compute shader entry.
constexpr StageInfo kStages[] = {
    {".cs", "_amdgpu_cs_main", 0xb800, 15},  {".cs", "_amdgpu_cs_main", 0xb800, 15},
    {".ps", "_amdgpu_ps_main", 0x286d8, 15}, {".vs", "_amdgpu_vs_main", 0x28b54, 23},
    {".gs", "_amdgpu_gs_main", 0x28b54, 22}, {".es", "_amdgpu_es_main", 0, 0},
    {".hs", "_amdgpu_hs_main", 0x28b54, 21}, {".ls", "_amdgpu_ls_main", 0, 0},
};

/// The field names of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR, indexed by bit.
constexpr const char* kPixelInputs[] = {
    ".persp_sample_ena",  ".persp_center_ena",  ".persp_centroid_ena",  ".persp_pull_model_ena",
    ".linear_sample_ena", ".linear_center_ena", ".linear_centroid_ena", ".line_stipple_tex_ena",
    ".pos_x_float_ena",   ".pos_y_float_ena",   ".pos_z_float_ena",     ".pos_w_float_ena",
    ".front_face_ena",    ".ancillary_ena",     ".sample_coverage_ena", ".pos_fixed_pt_ena",
};

DocNode& checkNodeType(DocNode& node, Type type) {
  if (!node.isEmpty() && node.getKind() != type)
    throw Error("the module's PAL metadata is malformed: a node has an unexpected MessagePack type");
  return node;
}

MapDocNode& getMapNode(DocNode& node) { return checkNodeType(node, Type::Map).getMap(/*Convert=*/true); }
ArrayDocNode& getArrayNode(DocNode& node) { return checkNodeType(node, Type::Array).getArray(/*Convert=*/true); }

class PalMetadataEmitter {
 public:
  explicit PalMetadataEmitter(const Module& module) : module_(module), target_(module.target) {
    if (!module.palMetadata.empty() && !readMessagePack(module.palMetadata, document_))
      throw Error("the module's PAL metadata is not MessagePack");
    MapDocNode& root = getMapNode(document_.getRoot());
    if (const auto version = root.find("amdpal.version"); version != root.end()) {
      DocNode& major = checkNodeType(getArrayNode(version->second)[0], Type::UInt);
      hasNamedFields_ = !major.isEmpty() && major.getUInt() >= 3;
    }
    if (!hasNamedFields_) getMapNode(getPipelineNode()[".registers"]);
    for (const Function& function : module.functions) {
      if (function.omitted) continue;
      if (function.isEntryPoint()) addStage(function, computeProgramInfo(module, function));
      if (function.isShaderFunction) addShaderFunction(function, computeProgramInfo(module, function));
    }
  }

  std::string serializeDocument(MetadataFormat format) {
    std::string bytes;
    if (format == MetadataFormat::MessagePack) {
      document_.writeToBlob(bytes);
    } else {
      llvm::raw_string_ostream stream(bytes);
      document_.setHexMode();
      document_.toYAML(stream);
    }
    return bytes;
  }

 private:
  MapDocNode& getPipelineNode() {
    return getMapNode(getArrayNode(getMapNode(document_.getRoot())["amdpal.pipelines"])[0]);
  }
  llvm::StringRef getFunctionName(const Function& function) const { return module_.symbols[function.symbol].name; }

  /// ORs `bits` into the register at `address`, preserving the bits that the front end set.
  void setRegisterBits(uint32_t address, uint32_t bits) {
    DocNode& node = checkNodeType(getMapNode(getPipelineNode()[".registers"])[address / 4], Type::UInt);
    node = bits | (node.isEmpty() ? 0 : node.getUInt());
  }

  void addStage(const Function& function, const ProgramInfo& programInfo) {
    const StageInfo& stageInfo = kStages[unsigned(function.stage)];
    MapDocNode& stage = getMapNode(getMapNode(getPipelineNode()[".hardware_stages"])[stageInfo.key]);
    stage[".entry_point"] = stageInfo.entryPoint;
    stage[".entry_point_symbol"] = getFunctionName(function);
    stage[".scratch_memory_size"] = llvm::alignTo(function.resources.scratchBytes, 16);
    stage[".sgpr_count"] = unsigned{programInfo.totalSgprCount};
    stage[".vgpr_count"] = std::max(unsigned{programInfo.totalVgprCount}, 1U);
    if (target_.hasFeature(Feature::Agprs)) stage[".agpr_count"] = unsigned{function.resources.agprCount};
    if (hasNamedFields_)
      addFields(function, programInfo, stage);
    else
      addRegisters(function, programInfo, stageInfo);
  }

  void addRegisters(const Function& function, const ProgramInfo& programInfo, const StageInfo& stageInfo) {
    setRegisterBits(reg::getRsrc1Address(function.stage), programInfo.rsrc1);
    setRegisterBits(reg::getRsrc1Address(function.stage) + 4, programInfo.rsrc2);
    if (function.stage == Stage::Pixel) {
      setRegisterBits(reg::kPixelInputsEnabled, function.shaderInputs.pixelInputsEnabled);
      setRegisterBits(reg::kPixelInputsAllocated, function.shaderInputs.pixelInputsAllocated);
    }
    if (target_.waveSize == 32 && stageInfo.wave32Register != 0)
      setRegisterBits(stageInfo.wave32Register, 1U << stageInfo.wave32Bit);
  }

  void addFields(const Function& function, const ProgramInfo& programInfo, MapDocNode& stage) {
    const bool isRdna = target_.isAtLeast(Generation::Gfx10);
    stage[".debug_mode"] = false;
    stage[".scratch_en"] = programInfo.usesScratch;
    if (!target_.isAtLeast(Generation::Gfx12)) stage[".ieee_mode"] = function.floatMode.ieee;
    stage[".wgp_mode"] = isRdna && !target_.hasFeature(Feature::CuMode);
    stage[".mem_ordered"] = isRdna;
    stage[".forward_progress"] = isRdna && function.limits.forwardProgress;
    const uint64_t ldsBytes = llvm::alignTo(function.resources.ldsBytes, getLdsGranuleBytes(target_));
    stage[".lds_size"] = ldsBytes;
    if (!isGraphics(function.stage)) {
      stage[".trap_present"] = target_.hasFeature(Feature::TrapHandler);
      stage[".excp_en"] = 0U;
    }
    if (function.stage != Stage::Pixel) return;
    MapDocNode& registers = getMapNode(getPipelineNode()[".graphics_registers"]);
    registers[".ps_extra_lds_size"] = ldsBytes;
    for (unsigned bit = 0; bit < std::size(kPixelInputs); ++bit) {
      const ShaderInputs& inputs = function.shaderInputs;
      getMapNode(registers[".spi_ps_input_ena"])[kPixelInputs[bit]] = (inputs.pixelInputsEnabled >> bit & 1) != 0;
      getMapNode(registers[".spi_ps_input_addr"])[kPixelInputs[bit]] =
          (inputs.pixelInputsAllocated >> bit & 1) != 0;
    }
  }

  void addShaderFunction(const Function& function, const ProgramInfo& programInfo) {
    MapDocNode& entry = getMapNode(getMapNode(getPipelineNode()[".shader_functions"])[getFunctionName(function)]);
    entry[".backend_stack_size"] = function.resources.scratchBytes;
    entry[".stack_frame_size_in_bytes"] = function.resources.scratchBytes;
    entry[".lds_size"] = function.resources.ldsBytes;
    entry[".sgpr_count"] = unsigned{programInfo.totalSgprCount};
    entry[".vgpr_count"] = std::max(unsigned{programInfo.totalVgprCount}, 1U);
  }

  const Module& module_;
  const Target& target_;
  llvm::msgpack::Document document_;
  bool hasNamedFields_ = false;
};

}  // namespace

std::string emitPalMetadata(const Module& module, MetadataFormat format) {
  return PalMetadataEmitter(module).serializeDocument(format);
}

}  // namespace riptide::object
