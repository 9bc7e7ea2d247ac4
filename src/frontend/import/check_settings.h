// Rejects the attributes, operand bundles, module flags and metadata that target/settings.def does not allow.
#pragma once

#include "frontend/source/body.h"

namespace riptide::import {

void checkModuleSettings(const source::SourceModule& module);
void checkFunctionSettings(const source::Function& function);
void checkCallSettings(const source::Body& body, const source::Operation& call);

}  // namespace riptide::import
