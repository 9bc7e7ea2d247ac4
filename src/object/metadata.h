// Emits the metadata that the HSA and PAL runtimes read from an ELF note.
#pragma once

#include <string>

#include "object/module.h"

namespace riptide::object {

/// ELF output uses MessagePack; assembly output uses YAML.
enum class MetadataFormat : uint8_t { MessagePack, Yaml };

std::string emitHsaMetadata(const Module& module, MetadataFormat format);
std::string emitPalMetadata(const Module& module, MetadataFormat format);

/// Returns the triple followed by the target ID, such as `amdgcn-amd-amdhsa--gfx942:xnack-`.
inline std::string getIsaName(const Module& module) { return module.triple + "-" + getTargetId(module.target); }

}  // namespace riptide::object
