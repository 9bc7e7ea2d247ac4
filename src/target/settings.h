// Lookup of attribute, metadata and feature names in settings.def.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace riptide {

enum class SettingKind : uint8_t { Attribute, OperandBundle, ModuleFlag, Metadata, Feature, VliwFeature };
enum class Treatment : uint8_t { Honored, Ignored, Rejected };

struct SettingRow {
  SettingKind kind;
  Treatment treatment;
  std::string_view names;  // each name is preceded and followed by a space
  std::string_view reason;
};

std::span<const SettingRow> getSettingRows();

/// Returns the row of the given `kind` that lists `name`, or null if there is none.
const SettingRow* findSetting(SettingKind kind, std::string_view name);

}  // namespace riptide
