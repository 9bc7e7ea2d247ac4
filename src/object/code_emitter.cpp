// Encodes a function in one pass, then patches branches and label differences once all label offsets are known.
#include "object/code_emitter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include "isa/encoding/encoder.h"
#include "object/asm_syntax.h"
#include "support/error.h"

namespace riptide::object {
namespace {

using isa::Fixup;
namespace endian = llvm::support::endian;

RelocationType getRelocationType(Fixup fixup) {
  switch (fixup) {
    case Fixup::Rel32Lo: return RelocationType::Rel32Lo;
    case Fixup::Rel32Hi: return RelocationType::Rel32Hi;
    case Fixup::GotRel32Lo: return RelocationType::GotRel32Lo;
    case Fixup::GotRel32Hi: return RelocationType::GotRel32Hi;
    case Fixup::Abs32Lo: return RelocationType::Abs32Lo;
    case Fixup::Abs32Hi: return RelocationType::Abs32Hi;
    default: throwInternalError("fixup kind has no corresponding ELF relocation type");
  }
}

/// Iterates over the line markers of a function. Instructions must be queried in program order.
class LineMarkerCursor {
 public:
  LineMarkerCursor(std::span<const LineMarker> markers, const isa::Inst* first)
      : markers_(markers), first_(first) {}

  const SourceLocation* consumeLocation(const isa::Inst& inst) {
    if (markers_.empty() || first_ + markers_.front().instIndex != &inst) return nullptr;
    const SourceLocation* location = &markers_.front().location;
    markers_ = markers_.subspan(1);
    return location;
  }

 private:
  std::span<const LineMarker> markers_;
  const isa::Inst* first_;
};

class CodeEncoder {
 public:
  CodeEncoder(const Target& target, MachineCode& code) : target_(target), code_(code) {}

  void encodeFunction(std::span<const isa::Inst> insts, LineMarkerCursor markers) {
    /// Sizes the initial buffer: a larger estimate uses more memory and avoids more reallocations.
    constexpr size_t kEstimatedInstBytes = 7;
    std::string& bytes = code_.bytes;
    bytes.resize(insts.size() * kEstimatedInstBytes + isa::kMaxInstBytes);
    size_t size = 0;
    for (const isa::Inst& inst : insts) {
      if (inst.op == isa::Op::label) {
        defineLabel(inst.fields.offset, size);
        continue;
      }
      if (const SourceLocation* location = markers.consumeLocation(inst))
        code_.lines.push_back({uint32_t(size), *location});
      if (size + isa::kMaxInstBytes > bytes.size()) bytes.resize(2 * bytes.size());
      size += isa::encodeInst(inst, target_, reinterpret_cast<uint8_t*>(&bytes[size]));
      if (inst.fixup != Fixup::None) fixups_.push_back({&inst, size});
    }
    bytes.resize(size);
    for (const PendingFixup& fixup : fixups_) applyFixup(*fixup.inst, fixup.endOffset);
  }

 private:
  static constexpr int64_t kUndefinedOffset = -1;

  struct PendingFixup {
    const isa::Inst* inst;
    size_t endOffset;
  };

  void defineLabel(uint32_t label, size_t offset) {
    if (label >= labelOffsets_.size()) labelOffsets_.resize(size_t{label} + 1, kUndefinedOffset);
    checkInvariant(labelOffsets_[label] == kUndefinedOffset, "a label is defined twice in one function");
    labelOffsets_[label] = int64_t(offset);
  }

  int64_t getLabelOffset(uint32_t label) const {
    checkInvariant(label < labelOffsets_.size() && labelOffsets_[label] != kUndefinedOffset,
                   "a fixup refers to an undefined label");
    return labelOffsets_[label];
  }

  void applyFixup(const isa::Inst& inst, size_t endOffset) {
    // A branch is one dword, and a literal is the last dword of its instruction.
    const size_t lastDword = endOffset - 4;
    char* field = &code_.bytes[lastDword];
    if (inst.fixup == Fixup::Label) {
      const int64_t dwordDisplacement = (getLabelOffset(inst.fields.offset) - int64_t(endOffset)) / 4;
      checkInvariant(llvm::isInt<16>(dwordDisplacement),
                     "branch displacement does not fit in a signed 16-bit field");
      endian::write16le(field, uint16_t(dwordDisplacement));
    } else if (inst.fixup == Fixup::LabelLo || inst.fixup == Fixup::LabelHi) {
      const int64_t distance = getLabelOffset(inst.symbol) - getLabelOffset(inst.literal);
      endian::write32le(field, uint32_t(inst.fixup == Fixup::LabelLo ? distance : distance >> 32));
    } else {
      code_.relocations.push_back({lastDword, inst.symbol, getRelocationType(inst.fixup), int32_t(inst.literal)});
    }
  }

  const Target& target_;
  MachineCode& code_;
  std::vector<int64_t> labelOffsets_;
  std::vector<PendingFixup> fixups_;
};

std::string printAssembly(const Module& module, const Function& function, std::span<const isa::Inst> insts,
                          LineMarkerCursor markers) {
  /// Sizes the initial buffer: a larger estimate uses more memory and avoids more reallocations.
  constexpr size_t kEstimatedLineBytes = 36;
  const AsmNamePrinter names(module, function);
  std::string text;
  text.reserve(insts.size() * kEstimatedLineBytes);
  for (const isa::Inst& inst : insts) {
    if (inst.form == isa::Form::DualY) continue;
    if (const SourceLocation* location = markers.consumeLocation(inst)) {
      text += "\t.loc";
      for (const uint32_t number : {location->file, location->line, location->column})
        (text += ' ') += std::to_string(number);
      text += '\n';
    }
    if (inst.op != isa::Op::label) text += '\t';
    isa::print(text, inst, module.target, &names);
    text += '\n';
  }
  return text;
}

/// Returns the contents of .AMDGPU.disasm. Mesa treats each line that contains `;` as an instruction, and derives
/// its size from the dwords after the `;`.
std::string printDisassembly(const Module& module, const Function& function, std::span<const isa::Inst> insts) {
  constexpr size_t kCommentColumn = 60;
  const AsmNamePrinter names(module, function);
  std::string text;
  const auto replaceSemicolons = [&](size_t start) { std::replace(&text[start], &text[text.size()], ';', '_'); };
  text = module.symbols[function.symbol].name + ":\n";
  replaceSemicolons(0);
  const char* bytes = function.code.bytes.data();
  for (const isa::Inst& inst : insts) {
    if (inst.form == isa::Form::DualY) continue;
    const size_t lineStart = text.size();
    if (inst.op != isa::Op::label) text += '\t';
    isa::print(text, inst, module.target, &names);
    replaceSemicolons(lineStart);
    if (inst.op == isa::Op::label) {
      text.erase(lineStart, std::size(".L") - 1);  // match llc's label names
    } else {
      text.resize(std::max(text.size(), lineStart + kCommentColumn), ' ');
      text += " ;";
      for (const char* end = bytes + isa::getEncodedSize(inst, module.target); bytes != end; bytes += 4)
        (text += ' ') += llvm::utohexstr(endian::read32le(bytes), /*LowerCase=*/false, /*Width=*/8);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

void AsmNamePrinter::appendLabel(std::string& out, uint32_t label) const {
  (out += labelPrefix_) += std::to_string(label);
}

void AsmNamePrinter::appendSymbol(std::string& out, uint32_t symbol) const {
  out += quoteOperandSymbolName(module_.symbols[symbol].name);
}

void emitMachineCode(const Module& module, Function& function, std::span<const isa::Inst> insts, OutputKind kind,
                     std::span<const LineMarker> markers) {
  function.code = {};
  // Assembly output also needs the encoded bytes, because the kernel descriptor depends on the code size.
  CodeEncoder(module.target, function.code).encodeFunction(insts, {markers, insts.data()});
  if (kind == OutputKind::Assembly)
    function.code.assemblyText = printAssembly(module, function, insts, {markers, insts.data()});
  else if (module.target.hasFeature(Feature::DumpCode))
    function.code.disassembly = printDisassembly(module, function, insts);
}

}  // namespace riptide::object
