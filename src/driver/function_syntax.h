// The fields of the `target` line and of the parts of a function's text that belong to the driver.
#pragma once

#include "driver/function_text.h"
#include "text/fields.h"

namespace riptide::text {

inline constexpr std::string_view kHardwareStageNames[] = {"none",     "compute", "pixel", "vertex",
                                                           "geometry", "export",  "hull",  "local"};

void mapFields(auto& io, driver::TargetDescription& record, const driver::TargetDescription& defaults) {
  RIPTIDE_FIELD("mtriple", triple);
  RIPTIDE_FIELD("mcpu", cpu);
  RIPTIDE_FIELD("mattr", attributes);
}

void mapFields(auto& io, object::KernelInputs& record, const object::KernelInputs& defaults) {
  RIPTIDE_FIELD("private_segment_buffer", privateSegmentBuffer);
  RIPTIDE_FIELD("dispatch_ptr", dispatchPtr);
  RIPTIDE_FIELD("queue_ptr", queuePtr);
  RIPTIDE_FIELD("kernarg_ptr", kernargSegmentPtr);
  RIPTIDE_FIELD("dispatch_id", dispatchId);
  RIPTIDE_FIELD("flat_scratch_init", flatScratchInit);
  RIPTIDE_FIELD("preloaded_dwords", preloadedKernargDwordCount);
  RIPTIDE_FIELD("workgroup_id_x", workgroupId[0]);
  RIPTIDE_FIELD("workgroup_id_y", workgroupId[1]);
  RIPTIDE_FIELD("workgroup_id_z", workgroupId[2]);
  RIPTIDE_FIELD("wave_offset", privateSegmentWaveOffset);
  RIPTIDE_FIELD("workitem_id_dimensions", workitemIdDimensions, Range{1, 3});
}

void mapFields(auto& io, object::ResourceUsage& record, const object::ResourceUsage& defaults) {
  RIPTIDE_FIELD("sgprs", sgprCount);
  RIPTIDE_FIELD("vgprs", vgprCount);
  RIPTIDE_FIELD("agprs", agprCount);
  RIPTIDE_FIELD("uses_vcc", usesVcc);
  RIPTIDE_FIELD("uses_flat_scratch", usesFlatScratch);
  RIPTIDE_FIELD("dynamic_stack", dynamicStack);
  RIPTIDE_FIELD("dynamic_lds", dynamicLds);
  RIPTIDE_FIELD("scratch_bytes", scratchBytes);
  RIPTIDE_FIELD("lds_bytes", ldsBytes);
  RIPTIDE_FIELD("sgpr_spills", sgprSpillCount);
  RIPTIDE_FIELD("vgpr_spills", vgprSpillCount);
  RIPTIDE_FIELD("stack_entries", stackEntryCount);
  RIPTIDE_FIELD("kills_pixels", killsPixels);
}

/// The members that passes read or write. The others describe the function to the loader.
void mapFields(auto& io, object::Function& record, const object::Function& defaults) {
  RIPTIDE_FIELD("hardware_stage", stage, Keyword{kHardwareStageNames});
  RIPTIDE_FIELD("inputs", inputs);
  RIPTIDE_FIELD("resources", resources);
}

void mapFields(auto& io, r600::FrameLayout& record, const r600::FrameLayout& defaults) {
  RIPTIDE_FIELD("rows", rowCount, Range{0, INT16_MAX});
  RIPTIDE_FIELD("channels", channelCount, Range{1, r600::kChannelCount});
}

}  // namespace riptide::text
