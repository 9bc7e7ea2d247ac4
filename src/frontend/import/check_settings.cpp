#include "frontend/import/check_settings.h"

#include "support/error.h"
#include "target/settings.h"

namespace riptide::import {
namespace {

/// Returns the error text for the setting `name`, or std::nullopt if the setting is allowed.
std::optional<std::string> findRejection(SettingKind kind, const char* kindName, llvm::StringRef name) {
  const SettingRow* row = findSetting(kind, name);
  const bool mayChangeAbi = (name.starts_with("amdgpu") && !name.starts_with("amdgpu-no-")) ||
                            name.starts_with("amdhsa") || kind == SettingKind::OperandBundle;
  if (row != nullptr ? row->treatment != Treatment::Rejected : !mayChangeAbi) return std::nullopt;
  const std::string setting = kindName + (" \"" + name.str() + '"');
  return row != nullptr ? std::string(row->reason) + " (the " + setting + ')' : "the unknown " + setting;
}

void checkAttributes(const source::AttributeSet& attributes) {
  for (const source::Attribute& attribute : attributes.getAll()) {
    const auto rejection = findRejection(SettingKind::Attribute, "attribute", attribute.getName());
    if (rejection && attribute.value != "0" && attribute.value != "false") throw Unsupported(*rejection);
  }
}

void checkAttributes(const source::AttributeList& attributes) {
  checkAttributes(attributes.function);
  checkAttributes(attributes.result);
  for (const source::AttributeSet& parameter : attributes.parameters) checkAttributes(parameter);
}

}  // namespace

void checkModuleSettings(const source::SourceModule& module) {
  const auto checkSetting = [](SettingKind kind, const char* kindName, llvm::StringRef name) {
    if (const auto rejection = findRejection(kind, kindName, name))
      throw Unsupported("not supported: " + *rejection);
  };
  for (const source::ModuleFlag& flag : module.flags)
    checkSetting(SettingKind::ModuleFlag, "module flag", flag.name);
  for (const source::NamedMetadata& node : module.namedMetadata)
    checkSetting(SettingKind::Metadata, "metadata", node.name);
}

void checkFunctionSettings(const source::Function& function) {
  if (function.hasGarbageCollector) throw Unsupported("garbage collection");
  checkAttributes(*function.attributes);
}

void checkCallSettings(const source::Body& body, const source::Operation& call) {
  checkAttributes(*call.attributes);
  for (const source::OperandBundle& bundle : body.getBundles(call))
    if (const auto rejection = findRejection(SettingKind::OperandBundle, "operand bundle", bundle.tag))
      throw Unsupported(*rejection);
}

}  // namespace riptide::import
