#include "object/line_tables.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/LEB128.h>

#include <algorithm>

#include "object/program_info.h"

namespace riptide::object {
namespace {

using namespace llvm::dwarf;

constexpr uint16_t kDwarfVersion = 4;
constexpr uint8_t kAddressBytes = 8;

class DwarfBuffer {
 public:
  void emitBytes(std::initializer_list<unsigned> values) {
    for (const unsigned value : values) variable_.bytes += char(value);
  }
  void emitString(std::string_view text) { (variable_.bytes += text) += '\0'; }
  void emitVersion() { emitBytes({kDwarfVersion, 0}); }
  void emitZeros(unsigned byteCount) { variable_.bytes.append(byteCount, '\0'); }
  void emitUleb128(uint64_t value) { appendLebBytes(llvm::encodeULEB128(value, leb_)); }
  void emitSleb128(int64_t value) { appendLebBytes(llvm::encodeSLEB128(value, leb_)); }
  void emitSymbolReference(RelocationType type, SymbolId symbol, int64_t addend = 0) {
    variable_.relocations.push_back({variable_.bytes.size(), symbol, type, addend});
    emitZeros(getRelocationSize(type));
  }
  /// Emits a 32-bit length, followed by the output of `emitContents`.
  void emitWithLengthPrefix(llvm::function_ref<void()> emitContents) {
    emitZeros(4);
    const size_t start = variable_.bytes.size();
    emitContents();
    llvm::support::endian::write32le(&variable_.bytes[start - 4], variable_.bytes.size() - start);
  }

  Variable takeVariable() {
    variable_.size = variable_.bytes.size();
    return std::move(variable_);
  }

 private:
  void appendLebBytes(unsigned byteCount) {
    variable_.bytes.append(reinterpret_cast<const char*>(leb_), byteCount);
  }

  Variable variable_;
  uint8_t leb_[10] = {};
};

bool hasLines(const Function& function) { return !function.omitted && !function.code.lines.empty(); }

SymbolId addLabel(Module& module, const std::string& name) {
  module.symbols.push_back({".Lriptide." + name});
  return module.symbols.size() - 1;
}

/// Adds the debug section `name` with `contents`, and returns a label at its start.
SymbolId addSection(Module& module, const std::string& name, DwarfBuffer contents) {
  Variable& variable = module.variables.emplace_back(contents.takeVariable());
  variable.section = module.sections.size();
  module.sections.push_back({"." + name, SectionKind::NonAlloc});
  variable.symbol = addLabel(module, name);
  return variable.symbol;
}

/// Emits the line-number program for the functions of one section, in address order.
class LineSequence {
 public:
  static constexpr unsigned kMinInstBytes = 4;
  static constexpr unsigned kOpcodeBase = DW_LNS_set_isa + 1;
  /// A special opcode encodes `kLineRange` line deltas from `kLineBase`. A wider range leaves fewer address deltas.
  static constexpr unsigned kLineRange = 14;
  static constexpr int kLineBase = -5;

  LineSequence(DwarfBuffer& out, SymbolId start, uint64_t address) : out_(out), address_(address) {
    out_.emitBytes({0, 1 + kAddressBytes, DW_LNE_set_address});
    out_.emitSymbolReference(RelocationType::Abs64, start);
  }

  void addRow(uint64_t address, SourceLocation location) {
    if (location.file != location_.file) emitStandardOpcode(DW_LNS_set_file, location.file);
    if (location.column != location_.column) emitStandardOpcode(DW_LNS_set_column, location.column);
    int64_t lineDelta = int64_t{location.line} - location_.line;
    if (lineDelta < kLineBase || lineDelta >= kLineBase + int{kLineRange}) {
      out_.emitBytes({DW_LNS_advance_line});
      out_.emitSleb128(lineDelta);
      lineDelta = 0;
    }
    // A special opcode advances both the line and the address, if both deltas are small enough.
    const unsigned specialOpcode = kOpcodeBase + unsigned(lineDelta - kLineBase);
    if (specialOpcode + kLineRange * getOperationAdvance(address) > UINT8_MAX) advanceAddress(address);
    out_.emitBytes({unsigned(specialOpcode + kLineRange * getOperationAdvance(address))});
    address_ = address;
    location_ = location;
  }

  void endSequence(uint64_t address) {
    advanceAddress(address);
    out_.emitBytes({0, 1, DW_LNE_end_sequence});
  }

 private:
  uint64_t getOperationAdvance(uint64_t address) const { return (address - address_) / kMinInstBytes; }
  void emitStandardOpcode(unsigned opcode, uint64_t operand) {
    out_.emitBytes({opcode});
    out_.emitUleb128(operand);
  }
  void advanceAddress(uint64_t address) {
    emitStandardOpcode(DW_LNS_advance_pc, getOperationAdvance(address));
    address_ = address;
  }

  DwarfBuffer& out_;
  uint64_t address_;
  SourceLocation location_{.file = 1, .line = 1};
};

void writeHeader(const Module& module, DwarfBuffer& out) {
  constexpr unsigned kOperationsPerInstruction = 1, kIsStatement = 1;
  out.emitBytes({LineSequence::kMinInstBytes, kOperationsPerInstruction, kIsStatement,
                 uint8_t(LineSequence::kLineBase), LineSequence::kLineRange, LineSequence::kOpcodeBase});
  out.emitBytes({0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});  // standard_opcode_lengths
  out.emitZeros(1);                                     // include_directories is empty
  for (const std::string& path : module.sourceFiles) {
    out.emitString(path);
    out.emitZeros(3);  // directory index, modification time and file size
  }
  out.emitZeros(1);
}

}  // namespace

void addDebugSections(Module& module) {
  if (module.sourceFiles.empty() || std::ranges::none_of(module.functions, hasLines)) return;
  DwarfBuffer ranges;
  for (Function& function : module.functions) {
    if (!hasLines(function)) continue;
    // Use a local label, because the function's symbol may be preempted by another object.
    function.code.start = addLabel(module, "code" + std::to_string(function.symbol));
    module.aliases.push_back({function.code.start, function.symbol, getKernelHeaderSize(module.target, function)});
    ranges.emitSymbolReference(RelocationType::Abs64, function.code.start);
    ranges.emitSymbolReference(RelocationType::Abs64, function.code.start, int64_t(function.code.bytes.size()));
  }
  ranges.emitZeros(2 * kAddressBytes);

  constexpr unsigned kUnitAbbreviationCode = 1;
  DwarfBuffer abbreviations;
  abbreviations.emitBytes({kUnitAbbreviationCode, DW_TAG_compile_unit, DW_CHILDREN_no});
  abbreviations.emitBytes({DW_AT_producer, DW_FORM_string, DW_AT_name, DW_FORM_string, DW_AT_low_pc, DW_FORM_addr});
  abbreviations.emitBytes({DW_AT_ranges, DW_FORM_sec_offset, DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0, 0});

  DwarfBuffer unit;
  unit.emitWithLengthPrefix([&] {
    unit.emitVersion();
    unit.emitSymbolReference(RelocationType::Abs32, addSection(module, "debug_abbrev", std::move(abbreviations)));
    unit.emitBytes({kAddressBytes, kUnitAbbreviationCode});
    unit.emitString("Riptide");
    unit.emitString(module.sourceFiles.front());
    unit.emitZeros(kAddressBytes);
    unit.emitSymbolReference(RelocationType::Abs32, addSection(module, "debug_ranges", std::move(ranges)));
    module.lineTable = module.sections.size();
    unit.emitSymbolReference(RelocationType::Abs32, addSection(module, "debug_line", {}));
  });
  addSection(module, "debug_info", std::move(unit));
}

Variable encodeLineTable(const Module& module, llvm::function_ref<uint64_t(SymbolId)> getLabelOffset) {
  std::vector<std::vector<const MachineCode*>> codeBySection(module.sections.size());
  for (const Function& function : module.functions)
    if (hasLines(function)) codeBySection[function.section].push_back(&function.code);
  DwarfBuffer out;
  out.emitWithLengthPrefix([&] {
    out.emitVersion();
    out.emitWithLengthPrefix([&] { writeHeader(module, out); });
    for (const std::vector<const MachineCode*>& codes : codeBySection) {
      if (codes.empty()) continue;
      LineSequence sequence(out, codes.front()->start, getLabelOffset(codes.front()->start));
      for (const MachineCode* code : codes)
        for (const LineEntry& row : code->lines)
          sequence.addRow(getLabelOffset(code->start) + row.offset, row.location);
      sequence.endSequence(getLabelOffset(codes.back()->start) + codes.back()->bytes.size());
    }
  });
  return out.takeVariable();
}

}  // namespace riptide::object
