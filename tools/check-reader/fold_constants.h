// Folds the constants of a SourceModule exactly as LLVM's reader does, by converting them to LLVM's and back.
#pragma once

#include <memory>

#include "frontend/source/value_pool.h"

namespace riptide::check_reader {

class ConstantFolder {
 public:
  explicit ConstantFolder(source::ValuePool& pool);
  ~ConstantFolder();

  /// Returns `value` itself if it is not a constant with operands, or if LLVM cannot represent it.
  /// The result lives as long as the folder.
  const source::Value* foldConstant(const source::Value* value);

 private:
  class Exporter;

  source::ValuePool& pool_;
  std::unique_ptr<Exporter> exporter_;  // created on first use
};

}  // namespace riptide::check_reader
