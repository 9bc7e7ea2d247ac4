// Computes the layout of a kernel's kernarg segment and the metadata of its arguments.
#pragma once

#include <cstdint>
#include <vector>

#include "frontend/source/metadata_reader.h"
#include "object/kernel_info.h"
#include "target/target.h"

namespace riptide::import {

/// All offsets are relative to the kernarg segment pointer.
struct ArgumentLayout {
  struct Slot {
    uint32_t offset;
    uint32_t size;  // for a byref argument, the size of the pointee
  };
  std::vector<Slot> arguments;  // one for each argument of the LLVM function
  uint32_t implicitOffset = 0;  // the offset that llvm.amdgcn.implicitarg.ptr points to
  uint32_t implicitBytes = 0;
  uint32_t totalBytes = 0;
  uint32_t alignment = 4;
};

/// Returns the kernarg layout, which depends only on the signature and attributes of `kernel`.
ArgumentLayout computeArgumentLayout(const source::Function& kernel, const Target& target);

/// Returns the runtime metadata of the kernel.
object::KernelInfo makeKernelInfo(const source::Body& body, source::MetadataReader& metadata, const Target& target);

}  // namespace riptide::import
