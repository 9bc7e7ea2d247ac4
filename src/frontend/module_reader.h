// Reads a module: decodes it, upgrades it and validates it. The module level is read at once, and each function
// body on demand.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "frontend/reader_options.h"
#include "frontend/source/body.h"
#include "llvm/Support/MemoryBuffer.h"

namespace riptide::frontend {

/// Every failure throws an Error that names the input.
class ModuleReader {
 public:
  /// Reads the file at `path`, or standard input if `path` is "-".
  static std::unique_ptr<ModuleReader> createFromFile(const std::string& path, const ReaderOptions& options);
  /// Reads a copy of `bytes`. `name` identifies the input in diagnostics.
  static std::unique_ptr<ModuleReader> createFromMemory(std::string_view bytes, std::string_view name,
                                                        const ReaderOptions& options);

  /// Reads text or bitcode.
  ModuleReader(std::unique_ptr<llvm::MemoryBuffer> buffer, const ReaderOptions& options);
  /// Reads the module that `decodeModule` delivers.
  ModuleReader(std::string_view name, llvm::function_ref<void(source::SourceModule&)> decodeModule,
               const ReaderOptions& options);

  /// The module may be changed only while no body exists.
  source::SourceModule& getModule() { return module_; }
  const source::SourceModule& getModule() const { return module_; }

  /// Returns the bitcode, or the text without its byte-order mark.
  llvm::StringRef getInput() const { return text_.data() != nullptr ? text_ : buffer_->getBuffer(); }

  /// Reads the body of a defined function. Thread-safe. `keepsNames` requests the names of values and blocks.
  std::unique_ptr<source::Body> readBody(const source::Function& function, bool keepsNames = false) const;

  /// Throws the Error that reports `error`, which occurred in `function` or, if that is null, at the module level.
  /// Metadata is decoded on demand, so any code that uses a MetadataReader may need this.
  [[noreturn]] void reportError(const source::InvalidIr& error, const source::Function* function) const;

 private:
  void readModule(llvm::function_ref<void(source::SourceModule&)> decodeModule, const ReaderOptions& options);
  void decodeBuffer();

  std::string name_;
  std::unique_ptr<llvm::MemoryBuffer> buffer_;
  llvm::StringRef text_;  // empty unless the input is text
  source::SourceModule module_;
};

}  // namespace riptide::frontend
