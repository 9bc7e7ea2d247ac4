// Converts the final instructions of a function to `MachineCode`, so that the instructions can be freed.
#pragma once

#include <span>

#include "isa/syntax/printer.h"
#include "object/module.h"
#include "object/symbol_names.h"

namespace riptide::object {

/// Assigns `location` to the instructions from `instIndex` up to the next marker.
struct LineMarker {
  uint32_t instIndex = 0;
  SourceLocation location;
};

/// Encodes `insts` into `function.code`. Modifies nothing else, so it may run concurrently for different functions.
void emitMachineCode(const Module& module, Function& function, std::span<const isa::Inst> insts, OutputKind kind,
                     std::span<const LineMarker> markers = {});

/// Prints label and symbol names for assembly output.
class AsmNamePrinter final : public isa::NamePrinter {
 public:
  AsmNamePrinter(const Module& module, const Function& function)
      : module_(module), labelPrefix_(std::string(kLabelPrefix) + std::to_string(function.symbol) + "_") {}

  void appendLabel(std::string& out, uint32_t label) const override;
  void appendSymbol(std::string& out, uint32_t symbol) const override;

 private:
  const Module& module_;
  std::string labelPrefix_;
};

}  // namespace riptide::object
