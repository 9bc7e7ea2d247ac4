// Prints machine IR. `%7:v3!` is the last use of virtual VGPR 7, which is assigned to v3.
#include "gcn/mir/builder.h"
#include "gcn/text/mir_syntax.h"
#include "gcn/text/text.h"
#include "ir/print.h"
#include "isa/constants.h"
#include "text/field_printer.h"

namespace riptide::gcn {

static void printValue(const text::Writer& writer, RegisterSet registers, RegisterRanges) {
  llvm::ListSeparator separator;
  writer << '[';
  while (!registers.empty()) {
    const unsigned first = registers.popFirst();
    unsigned last = first;
    while (registers.contains(last + 1)) last = registers.popFirst();
    writer << llvm::StringRef(separator) << first;
    if (last != first) writer << '-' << last;
  }
  writer << ']';
}

namespace {

/// A longer gap between operand slots is written as `slot=N` instead of with `off` operands.
constexpr unsigned kMaxOffOperandCount = 4;

class Printer {
 public:
  Printer(const Function& function, unsigned assignedBankMask, const text::Writer& writer)
      : function_(function),
        assignedBankMask_(assignedBankMask),
        writer_(writer),
        printedInfos_(function.vregs.size()) {}

  void printFunction(const Frame& frame) {
    ir::ReferencedEntries referenced;
    for (const InstList& block : function_.blocks)
      for (InstId id : block)
        if (function_[id].pseudo == Pseudo::Asm) referenced.inlineAsms.insert(function_[id].aux);
    ir::printDeclarations(*function_.source, referenced, writer_);
    const Frame defaultFrame{.budget = computeRegisterBudget(function_.source->attributes, writer_.target)};
    text::printDeclarationUnlessDefault(writer_, "frame", frame, defaultFrame);
    text::printDeclarationUnlessDefault(writer_, "properties", function_, makeDefaultFunction());
    printCallees();
    printTuples();
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      ir::printBlockLabel(function_.cfg, block, writer_);
      if (!function_.cfg[block].succs.empty()) ir::printBlockList(function_.cfg[block].succs, writer_ << " succs=");
      writer_ << '\n';
      for (InstId id : function_.blocks[block]) printInst(function_[id]);
    }
  }

  void printWithoutFields(const Inst& inst) {
    printsFields_ = false;
    printOperation(inst);
  }

 private:
  void printCallees() {
    const auto& callees = function_.callPreservedVgprs.byIpraCallee;
    auto symbols = llvm::to_vector(llvm::make_first_range(callees));
    std::ranges::sort(symbols, {}, writer_.getSymbolName);
    for (uint64_t symbol : symbols)
      text::printDeclaration(writer_, "ipra_callee", CalleeRecord{uint32_t(symbol), callees.at(symbol)});
  }

  void printTuples() {
    for (TupleId tuple{1}; tuple.index < function_.tuples.size(); ++tuple.index) {
      writer_ << "  tuple";
      for (const auto [index, member] : llvm::enumerate(function_.getTupleMembers(tuple))) {
        writer_ << (index == 0 ? " %" : ", %") << member.index << ':'
                << kBankLetters[unsigned(function_.vregs[member].bank)];
        printedInfos_[member].tuple = tuple;
        printedInfos_[member].tupleIndex = uint8_t(index);
      }
      writer_ << '\n';
    }
  }

  void printOperation(const Inst& inst) {
    printOperands(inst, function_.getDefs(inst), true);
    if (inst.defCount != 0) writer_ << " = ";
    writer_ << (inst.pseudo == Pseudo::None ? isa::getOpName(inst.op) : kPseudoNames[unsigned(inst.pseudo)]);
    if (inst.operandCount != inst.defCount) writer_ << ' ';
    printOperands(inst, function_.getUses(inst), false);
  }

  void printInst(const Inst& inst) {
    writer_ << "  ";
    printOperation(inst);
    InstRecord defaults{makeDefaultInst(inst.pseudo, inst.op)};
    summarizeOperands(defaults.inst, function_.getOperands(inst));
    if (inst.pseudo == Pseudo::None)
      defaults.inst.fields = text::printAssemblyModifiers(writer_, inst.op, inst.form, inst.fields);
    InstRecord record{.inst = inst, .sourceId = function_.source->sourceMap.getSourceId(inst.origin.index)};
    if (inst.flags & Inst::kHasMemoryOperand) record.access = function_.source->memoryOperands[inst.aux];
    if (inst.pseudo == Pseudo::Asm) record.assembly = function_.source->inlineAsms[inst.aux];
    text::FieldPrinter(writer_).print(record, defaults);
    writer_ << '\n';
  }

  void printOperands(const Inst& inst, std::span<const Operand> operands, bool areDefs) {
    llvm::ListSeparator separator;
    unsigned nextSlot = 0;
    while (!operands.empty()) {
      const auto end = std::ranges::find_if(operands.subspan(1), &Operand::dwordCount);
      const std::span<const Operand> dwords(operands.begin(), end);
      operands = operands.subspan(dwords.size());
      // The slots of a pseudo-instruction have no meaning.
      Operand head = dwords[0];
      if (inst.pseudo != Pseudo::None) head.slot = uint8_t(nextSlot);
      for (; nextSlot < head.slot && head.slot - nextSlot <= kMaxOffOperandCount; ++nextSlot)
        writer_ << llvm::StringRef(separator) << "off";

      writer_ << llvm::StringRef(separator) << (dwords.size() > 1 ? "(" : "");
      printDword(inst, head, {.dwordCount = uint8_t(dwords.size()), .slot = uint8_t(nextSlot)}, areDefs);
      for (const Operand& dword : dwords.subspan(1)) {
        writer_ << ", ";
        printDword(inst, dword, {}, areDefs);
      }
      writer_ << (dwords.size() > 1 ? ")" : "");
      nextSlot = uint8_t(head.slot + 1);
    }
  }

  /// `implied` has the slot and the width that follow from the position of `operand`.
  void printDword(const Inst& inst, const Operand& operand, Operand implied, bool isDef) {
    OperandRecord record{operand}, defaults{implied};
    defaults.operand.kind = operand.kind;
    if (isVirtualRegister(operand.kind)) {
      printVirtualRegister(operand);
      record.info = function_.vregs[operand.getVreg()];
      defaults.info = std::exchange(printedInfos_[operand.getVreg()], record.info);
    } else if (operand.kind == OperandKind::Physical) {
      printPhysicalRegister(operand, defaults.operand);
    } else if (operand.kind == OperandKind::Constant) {
      printConstant(inst, operand, defaults.operand);
    } else {
      writer_ << "frame_size";
      defaults.operand.code = isa::code::kLiteral;
    }
    if (operand.isKill() && (operand.flags & getKillFlags(isDef)) == getKillFlags(isDef)) {
      writer_ << '!';
      defaults.operand.flags = getKillFlags(isDef);
    }
    if (printsFields_) text::printBracedFields(writer_, record, defaults);
  }

  void printVirtualRegister(const Operand& operand) {
    const bool hasRegister =
        (assignedBankMask_ & getKindBit(operand.kind)) || (operand.flags & Operand::kPrecolored);
    writer_ << '%' << operand.value << ':';
    if (hasRegister && getRegisterBank(operand.getRegister()) == operand.kind)
      writer_ << text::formatRegister(operand.getRegister());
    else
      writer_ << kBankLetters[unsigned(operand.kind)];
  }

  void printPhysicalRegister(const Operand& operand, Operand& printed) {
    const bool isWhole = printed.dwordCount == 1;  // not in parentheses
    const std::string name = text::formatRegister(operand.getRegister(), isWhole ? operand.dwordCount : 1);
    writer_ << name;
    printed.code = operand.code;
    if (name != text::formatRegister(operand.getRegister())) printed.dwordCount = operand.dwordCount;
  }

  void printConstant(const Inst& inst, const Operand& operand, Operand& printed) {
    const bool isWide = operand.dwordCount == 2;
    printed.dwordCount = isWide ? 2 : 1;
    const isa::OperandType type = getConstantType(inst, printed);
    uint64_t bits = operand.value;
    if (isWide && operand.code.isInlineConstant())
      bits = isa::getInlineConstantValue(operand.code, type);
    else if (isWide && type == isa::OperandType::F64)
      bits <<= 32;
    const bool isHalf = type == isa::OperandType::F16;
    const bool isFloat = isHalf || type == (isWide ? isa::OperandType::F64 : isa::OperandType::F32);
    if (!encodeConstant(inst, bits, writer_.target, printed)) {
      bits = 0;
      encodeConstant(inst, bits, writer_.target, printed);
    }
    writer_.printConstant(bits, isWide ? 64 : isHalf ? 16 : 32, isFloat);
  }

  const Function& function_;
  const unsigned assignedBankMask_;
  const text::Writer& writer_;
  bool printsFields_ = true;
  IdVector<VirtualRegister, VirtualRegisterInfo> printedInfos_;  // what the text so far says about each
};

}  // namespace

void printMachineIr(const Function& function, const Frame& frame, unsigned assignedBankMask,
                    const text::Writer& writer) {
  Printer(function, assignedBankMask, writer).printFunction(frame);
}

std::string formatVreg(const Operand& operand) {
  return '%' + std::to_string(operand.value) + ':' + std::string(kBankLetters[unsigned(operand.kind)]);
}

std::string formatInst(const Function& function, const Inst& inst) {
  unsigned assignedBankMask = 0;
  for (const Operand& operand : function.getOperands(inst))
    if (operand.code != isa::OperandCode{}) assignedBankMask |= getKindBit(operand.kind);
  std::string text;
  llvm::raw_string_ostream stream(text);
  const Target anyTarget;  // only the fields depend on the target
  Printer(function, assignedBankMask, {stream, anyTarget}).printWithoutFields(inst);
  return text;
}

}  // namespace riptide::gcn
