// Translates the function bodies of a module to Riptide IR. Threads may import different functions at the same
// time.
#pragma once

#include "frontend/import/lds_layout.h"
#include "frontend/import/module_import.h"
#include "frontend/import/source_map.h"
#include "ir/builder.h"

namespace riptide::import {

class FunctionImporter {
 public:
  FunctionImporter(const ModuleImporter& symbols, object::Module& output)
      : symbols_(symbols), output_(output), ldsLayout_(symbols, output) {}

  /// Imports `loaded`, the body of definition `index`, and fills in its object::Function. Enables source
  /// instruction tracking if the returned source map is not empty.
  SourceMap importFunction(uint32_t index, LoadedBody& loaded, ir::Builder& builder, bool mayBeInlined,
                           bool forReport) const;
  /// Returns the debug location of instruction `sourceId` of definition `index`, as a suffix for an error message.
  /// Decodes the body again, so that a compilation without errors keeps nothing for this.
  std::string formatSourceLocation(uint32_t index, ir::SourceInstructionId sourceId) const;

 private:
  const ModuleImporter& symbols_;
  object::Module& output_;
  const LdsLayout ldsLayout_;
};

}  // namespace riptide::import
