// Imports the module-level contents of an LLVM module: symbols, variables and runtime metadata.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <span>
#include <string_view>

#include "frontend/import/kernel_arguments.h"
#include "frontend/import/module_scan.h"
#include "frontend/import/source_map.h"
#include "object/module.h"

namespace riptide::import {

/// Returns the target for `module`. Non-empty `cpu` and `attributes` override the functions' attributes.
/// `codeObjectVersion` applies if the module has no version flag.
Target chooseTarget(const source::SourceModule& module, std::string_view cpu, std::string_view attributes,
                    unsigned codeObjectVersion = 6);

struct AbsoluteRange {
  std::optional<uint32_t> address;  // if the range has exactly one element
};

class ModuleImporter {
 public:
  /// Fills `output` with one object::Function per reachable function, in order. LDS and GDS variables get a symbol
  /// but no section. The const methods are thread-safe.
  ModuleImporter(frontend::ModuleReader& reader, const Target& target, const ScanOptions& options,
                 object::Module& output);

  const source::SourceModule& getModule() const { return module_; }
  const frontend::ModuleReader& getReader() const { return reader_; }
  const ModuleScan& getScan() const { return *scan_; }
  const FileNumbers& getFileNumbers() const { return fileNumbers_; }
  const PrintfFunctions& getPrintfFunctions() const { return printfFunctions_; }
  /// Returns the format id of the printf `call` in `caller`.
  uint32_t getPrintfId(const source::Function& caller, const source::Operation& call) const;

  /// Returns the body of definition `index`. Threads may call this for different functions at the same time.
  std::unique_ptr<LoadedBody> loadBody(uint32_t index);

  /// Returns the functions to compile. A function's index here is also its index in `output.functions` and its
  /// SymbolId.
  std::span<const source::Function* const> getDefinitions() const { return definitions_; }
  /// Returns the definition index of `function`, or std::nullopt for a declaration.
  std::optional<uint32_t> findDefinitionIndex(const source::Function& function) const;

  /// Returns true if `value` is an LDS variable whose address the loader assigns.
  bool isRelocatedLds(const source::Global& value) const;

  /// Returns the addresses that `!absolute_symbol` allows for `global`, or null if it has no such metadata.
  const AbsoluteRange* findAbsoluteRange(const source::Global& global) const;

  /// Returns the symbol of `value`, which must not be an intrinsic.
  object::SymbolId getSymbol(const source::Global& value) const;
  ArgumentLayout getKernelArgumentLayout(const source::Function& kernel) const {
    return computeArgumentLayout(kernel, output_.target);
  }

 private:
  static constexpr object::SymbolId kNoSymbol = ~object::SymbolId{0};

  void importModule(const Target& target, const ScanOptions& options);
  void readAbsoluteRanges(source::MetadataReader& metadata);
  void numberFilesAndFormats();
  void addSymbol(const source::Global& value);
  void addFunction(const source::Function& function);
  void addVariable(const source::Global& variable);
  void addAlias(const source::Global& alias);
  object::SectionId getOrCreateSection(const source::Global& global, object::SectionKind kind);

  object::Module& output_;
  const frontend::ModuleReader& reader_;
  source::SourceModule& module_;
  PrintfFunctions printfFunctions_;
  std::optional<ModuleScan> scan_;
  std::vector<const source::Function*> definitions_;
  std::vector<object::SymbolId> symbols_;  // indexed by Global::id
  std::vector<uint32_t> firstPrintfIds_;   // indexed by definition
  llvm::DenseMap<const source::Global*, AbsoluteRange> absoluteRanges_;
  FileNumbers fileNumbers_;
  llvm::StringMap<object::SectionId> sections_;
  unsigned unnamedCount_ = 0;
  bool relocatesLds_ = false;
};

}  // namespace riptide::import
