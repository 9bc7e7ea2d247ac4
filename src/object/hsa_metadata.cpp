// Emits HSA metadata for code object versions 4 to 6, as MessagePack or YAML. Keys are in sorted order.
#include <algorithm>
#include <span>

#include "object/metadata.h"
#include "object/metadata_writers.h"
#include "object/program_info.h"

namespace riptide::object {
namespace {

struct HiddenArgument {
  uint32_t offset;  // relative to the first hidden argument
  uint32_t size;
  std::string_view kind;
  bool isPresent = true;
};

template <typename Writer>
class HsaMetadataEmitter {
 public:
  explicit HsaMetadataEmitter(const Module& module) : module_(module), target_(module.target) {}

  std::string emitDocument() {
    /// Sizes the initial buffer: a larger estimate uses more memory and avoids more reallocations.
    constexpr size_t kEstimatedBytesPerKernel = 2048;
    out_.reserve(kEstimatedBytesPerKernel * std::ranges::count_if(module_.functions, &Function::isKernel));
    out_.beginMap();
    beginArray("amdhsa.kernels");
    for (const Function& function : module_.functions)
      if (function.isKernel && !function.omitted) writeKernel(function);
    out_.endContainer();
    if (!module_.printfFormats.empty()) {
      beginArray("amdhsa.printf");
      for (const std::string& format : module_.printfFormats) out_.writeString(format);
      out_.endContainer();
    }
    writeStringField("amdhsa.target", getIsaName(module_));
    writeIntegerArrayField("amdhsa.version", std::array{1U, isVersion4() ? 1U : 2U});
    out_.endContainer();
    return out_.finishDocument();
  }

 private:
  bool isVersion4() const { return target_.codeObjectVersion == 4; }

  void writeKernel(const Function& function) {
    const KernelInfo& kernel = function.kernel;
    const ResourceUsage& resources = function.resources;
    const ProgramInfo programInfo = computeProgramInfo(module_, function);
    const std::string& name = module_.symbols[function.symbol].name;
    out_.beginMap();
    if (target_.hasFeature(Feature::Agprs)) writeIntegerField(".agpr_count", resources.agprCount);
    writeArguments(function);
    writeStringField(".device_enqueue_symbol", kernel.enqueueSymbol);
    writeIntegerField(".group_segment_fixed_size", resources.ldsBytes);
    writeIntegerField(".kernarg_segment_align", kernel.kernargAlignment);
    writeIntegerField(".kernarg_segment_size", kernel.kernargBytes);
    writeStringField(".kind", kernel.kind);
    if (module_.openClVersion) {
      writeStringField(".language", "OpenCL C");
      writeIntegerArrayField(".language_version", *module_.openClVersion);
    }
    writeIntegerField(".max_flat_workgroup_size", function.limits.maxSize);
    writeNonZeroField(".max_num_workgroups_x", kernel.maxWorkgroups[0]);
    writeNonZeroField(".max_num_workgroups_y", kernel.maxWorkgroups[1]);
    writeNonZeroField(".max_num_workgroups_z", kernel.maxWorkgroups[2]);
    writeStringField(".name", name);
    writeIntegerField(".private_segment_fixed_size", resources.scratchBytes);
    if (function.limits.requiredSize) writeIntegerArrayField(".reqd_workgroup_size", *function.limits.requiredSize);
    writeIntegerField(".sgpr_count", programInfo.totalSgprCount);
    writeIntegerField(".sgpr_spill_count", resources.sgprSpillCount);
    writeStringField(".symbol", name + ".kd");
    if (!isVersion4()) {
      writeNonZeroField(".uniform_work_group_size", function.limits.uniform);
      writeBoolField(".uses_dynamic_stack", resources.dynamicStack);
    }
    writeStringField(".vec_type_hint", kernel.vectorTypeHint);
    writeIntegerField(".vgpr_count", programInfo.totalVgprCount);
    writeIntegerField(".vgpr_spill_count", resources.vgprSpillCount);
    writeIntegerField(".wavefront_size", target_.waveSize);
    if (!isVersion4() && target_.isAtLeast(Generation::Gfx10))
      writeIntegerField(".workgroup_processor_mode", !target_.hasFeature(Feature::CuMode));
    if (kernel.workgroupSizeHint) writeIntegerArrayField(".workgroup_size_hint", *kernel.workgroupSizeHint);
    out_.endContainer();
  }

  void writeArguments(const Function& function) {
    const KernelInfo& kernel = function.kernel;
    if (kernel.arguments.empty() && kernel.hidden.byteCount == 0) return;
    beginArray(".args");
    for (const KernelArgument& argument : kernel.arguments) writeArgument(argument);
    const bool hasLdsArgument = std::ranges::count(kernel.arguments, "local", &KernelArgument::addressSpace) != 0;
    if (isVersion4())
      writeHiddenArgumentsV4(kernel.hidden);
    else
      writeHiddenArgumentsV5(kernel.hidden, hasLdsArgument || function.resources.dynamicLds);
    out_.endContainer();
  }

  void writeArgument(const KernelArgument& argument) {
    out_.beginMap();
    writeStringField(".access", argument.access);
    writeStringField(".actual_access", argument.actualAccess);
    writeStringField(".address_space", argument.addressSpace);
    if (argument.isConst) writeBoolField(".is_const", true);
    if (argument.isPipe) writeBoolField(".is_pipe", true);
    if (argument.isRestrict) writeBoolField(".is_restrict", true);
    if (argument.isVolatile) writeBoolField(".is_volatile", true);
    writeStringField(".name", argument.name);
    writeIntegerField(".offset", argument.offset);
    writeNonZeroField(".pointee_align", argument.pointeeAlignment);
    writeIntegerField(".size", argument.size);
    writeStringField(".type_name", argument.typeName);
    writeStringField(".value_kind", argument.valueKind);
    out_.endContainer();
  }

  void writeHiddenArgumentsV4(const HiddenArguments& hidden) {
    const auto selectValueKind = [](bool used, std::string_view kind) { return used ? kind : "hidden_none"; };
    const bool usesPrintf = !module_.printfFormats.empty();
    writeHiddenArguments(hidden,
                         {
                             {0, 8, "hidden_global_offset_x"},
                             {8, 8, "hidden_global_offset_y"},
                             {16, 8, "hidden_global_offset_z"},
                             {24, 8, "hidden_printf_buffer", usesPrintf},
                             {24, 8, selectValueKind(hidden.hostcallBuffer, "hidden_hostcall_buffer"), !usesPrintf},
                             {32, 8, selectValueKind(hidden.defaultQueue, "hidden_default_queue")},
                             {40, 8, selectValueKind(hidden.completionAction, "hidden_completion_action")},
                             {48, 8, selectValueKind(hidden.multigridSync, "hidden_multigrid_sync_arg")},
                         });
  }

  void writeHiddenArgumentsV5(const HiddenArguments& hidden, bool usesDynamicLds) {
    const bool needsApertures = !target_.hasFeature(Feature::ApertureRegs);
    writeHiddenArguments(hidden, {
                                     {0, 4, "hidden_block_count_x"},
                                     {4, 4, "hidden_block_count_y"},
                                     {8, 4, "hidden_block_count_z"},
                                     {12, 2, "hidden_group_size_x"},
                                     {14, 2, "hidden_group_size_y"},
                                     {16, 2, "hidden_group_size_z"},
                                     {18, 2, "hidden_remainder_x"},
                                     {20, 2, "hidden_remainder_y"},
                                     {22, 2, "hidden_remainder_z"},
                                     {40, 8, "hidden_global_offset_x"},
                                     {48, 8, "hidden_global_offset_y"},
                                     {56, 8, "hidden_global_offset_z"},
                                     {64, 2, "hidden_grid_dims"},
                                     {72, 8, "hidden_printf_buffer", !module_.printfFormats.empty()},
                                     {80, 8, "hidden_hostcall_buffer", hidden.hostcallBuffer},
                                     {88, 8, "hidden_multigrid_sync_arg", hidden.multigridSync},
                                     {96, 8, "hidden_heap_v1", hidden.heap},
                                     {104, 8, "hidden_default_queue", hidden.defaultQueue},
                                     {112, 8, "hidden_completion_action", hidden.completionAction},
                                     {120, 4, "hidden_dynamic_lds_size", usesDynamicLds},
                                     {192, 4, "hidden_private_base", needsApertures},
                                     {196, 4, "hidden_shared_base", needsApertures},
                                     {200, 8, "hidden_queue_ptr", hidden.queuePtr},
                                 });
  }

  void writeHiddenArguments(const HiddenArguments& hidden, std::initializer_list<HiddenArgument> entries) {
    for (const HiddenArgument& entry : entries)
      if (entry.isPresent && entry.offset + entry.size <= hidden.byteCount)
        writeArgument({.offset = hidden.offset + entry.offset, .size = entry.size, .valueKind = entry.kind});
  }

  void beginArray(std::string_view key) {
    out_.writeKey(key);
    out_.beginArray();
  }
  /// Writes `key` and `value`, or nothing if `value` is empty.
  void writeStringField(std::string_view key, std::string_view value) {
    if (value.empty()) return;
    out_.writeKey(key);
    out_.writeString(value);
  }
  void writeBoolField(std::string_view key, bool value) {
    out_.writeKey(key);
    out_.writeBool(value);
  }
  void writeIntegerField(std::string_view key, uint32_t value) {
    out_.writeKey(key);
    out_.writeInteger(value);
  }
  void writeNonZeroField(std::string_view key, uint32_t value) {
    if (value != 0) writeIntegerField(key, value);
  }
  void writeIntegerArrayField(std::string_view key, std::span<const uint32_t> values) {
    beginArray(key);
    for (const uint32_t value : values) out_.writeInteger(value);
    out_.endContainer();
  }

  const Module& module_;
  const Target& target_;
  Writer out_;
};

}  // namespace

std::string emitHsaMetadata(const Module& module, MetadataFormat format) {
  return format == MetadataFormat::Yaml ? HsaMetadataEmitter<YamlWriter>(module).emitDocument()
                                        : HsaMetadataEmitter<MessagePackWriter>(module).emitDocument();
}

}  // namespace riptide::object
