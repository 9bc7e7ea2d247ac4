// Prints the SSA IR. Values keep their indices as names, and constants are printed where they are used.
#include "ir/print.h"

#include "ir/syntax.h"
#include "llvm/ADT/STLExtras.h"
#include "text/field_printer.h"

namespace riptide::ir {
namespace {

std::string formatType(Type type) {
  if (type == Type::Void) return "void";
  return type == Type::Bool ? "bool" : 'b' + std::to_string(getBitWidth(type));
}

/// Returns the width at which `inst` reads operand `index` as a floating-point number, or 0 if it does not.
unsigned getFloatOperandWidth(const Inst& inst, unsigned index) {
  if (inst.op == Op::FCmp || (inst.op == Op::FClass && index == 0))
    return getBitWidth(Comparison::fromImmediate(inst.imm).type);
  if (inst.op == Op::FClass || (inst.op == Op::Ldexp && index == 1)) return 0;
  if (inst.op == Op::F16ToF32) return 16;
  if (isOneOf<Op::SToF32, Op::UToF32, Op::SToF64, Op::UToF64>(inst.op)) return 0;
  if (isOneOf<Op::F32ToF16, Op::F32ToS, Op::F32ToU, Op::F64ToS, Op::F64ToU>(inst.op)) return 32;
  if (hasTrait(inst.op, trait::Float) || isOneOf<Op::FNeg, Op::FAbs, Op::FRem>(inst.op))
    return inst.type == Type::B16 ? 16 : 32;
  if (!hasTargetInstInfo(inst.op) || VliwInstInfo::isVliwImmediate(inst.imm)) return 0;
  const isa::OpInfo& info = isa::getOpInfo(TargetInstInfo::fromImmediate(inst.imm).op);
  const isa::OperandType type = index < info.srcCount ? info.src[index].type : isa::OperandType::None;
  if (type == isa::OperandType::F16) return 16;
  return type == isa::OperandType::F32 || type == isa::OperandType::F64 ? 32 : 0;
}

bool mayAccessLds(const MemoryOperand& access) {
  return access.byteCount != 0 && mayAddressSpacesAlias(access.space, AddressSpace::Local);
}

class Printer {
 public:
  Printer(const Function& function, const text::Writer& writer)
      : function_(function),
        writer_(writer),
        useCounts_(function.getValueCount()),
        inferredInsts_(function.getValueCount()) {}

  void printFunction() {
    scanInstructions();
    inferKnownBits();
    printDeclarations(function_, referenced_, writer_);
    text::printDeclarationUnlessDefault(writer_, "signature", function_.signature);
    for (const AliasScope& scope : function_.aliasScopes.scopes)
      text::printDeclaration(writer_, "alias_scope", scope);
    for (const AliasScopeSet& set : function_.aliasScopes.sets)
      text::printDeclaration(writer_, "alias_scope_set", set);
    for (const FrameObject& object : function_.frame) text::printDeclaration(writer_, "stack_object", object);
    if (function_.frameBytes != 0) writer_ << "  frame_bytes " << function_.frameBytes << '\n';
    // Before gfx9 the selector initialises M0 if any memory operand may access LDS, even that of a deleted access.
    const auto ldsAccess = std::ranges::find_if(function_.memoryOperands, mayAccessLds);
    if (!hasLdsAccess_ && ldsAccess != function_.memoryOperands.end() && !writer_.target.isVliw() &&
        !writer_.target.isAtLeast(Generation::Gfx9))
      text::printDeclaration(writer_, "memory_operand", *ldsAccess);
    printLeaves();
    for (BlockId block = 0; block < function_.cfg.size(); ++block) printBlock(block);
  }

 private:
  void scanInstructions() {
    for (const Block& block : function_.blocks) {
      ++useCounts_[block.condition];
      for (Value value : llvm::concat<const Value>(block.phis, block.insts)) {
        const Inst& inst = function_[value];
        for (Value operand : function_.getOperands(value)) ++useCounts_[operand];
        if (hasCallSite(inst.op, writer_.target.isVliw())) referenced_.calls.insert(inst.imm);
        if (inst.op == Op::InlineAsm) referenced_.inlineAsms.insert(inst.imm);
        hasLdsAccess_ |= hasMemoryOperand(inst.op) && mayAccessLds(function_.getMemoryOperand(value));
      }
    }
  }

  /// Computes the known bits that the parser will infer.
  void inferKnownBits() {
    Function copy = function_;
    inferKnownBitsInTextOrder(copy, writer_.target, [&](Value value) {
      inferredInsts_[value] = copy[value];
      copy[value] = function_[value];
    });
  }

  /// Undefs are distinct values, so one with several uses needs a name.
  bool isInlineUndef(Value value) const { return function_.hasOpcode(value, Op::Undef) && useCounts_[value] == 1; }

  void printLeaves() {
    for (Value value{1}; value.index < function_.getValueCount(); ++value.index)
      if (function_.hasOpcode(value, Op::Input) || (function_.hasOpcode(value, Op::Undef) && useCounts_[value] > 1))
        printInst(value);
  }

  void printBlock(BlockId id) {
    const Block& block = function_.blocks[id];
    printBlockLabel(function_.cfg, id, writer_);
    writer_ << '\n';
    for (Value value : llvm::concat<const Value>(block.phis, block.insts)) printInst(value);
    if (function_.cfg[id].succs.empty()) return;
    llvm::ListSeparator separator;
    writer_ << "  br ";
    if (block.condition) {
      writer_ << llvm::StringRef(separator);
      printOperand(block.condition);
    }
    for (BlockId successor : function_.cfg[id].succs) writer_ << llvm::StringRef(separator) << 'b' << successor;
    writer_ << '\n';
  }

  void printOperand(Value value, unsigned floatWidth = 0) {
    const Inst& inst = function_[value];
    if (!value) {
      writer_ << "null";
    } else if (isInlineUndef(value)) {
      writer_ << "undef" << (inst.type == Type::B32 ? "" : ':' + formatType(inst.type));
    } else if (inst.op != Op::Const) {
      writer_ << '%' << value.index;
    } else if (inst.type == Type::Bool) {
      writer_ << (inst.imm != 0 ? "true" : "false");
    } else {
      writer_.printConstant(inst.imm, inst.type == Type::B64 ? 64 : floatWidth == 16 ? 16 : 32, floatWidth != 0);
    }
  }

  void printInst(Value value) {
    const Inst& inst = function_[value];
    writer_ << "  ";
    if (inst.type != Type::Void || useCounts_[value] != 0)
      writer_ << '%' << value.index << ':' << formatType(inst.type) << " = ";
    writer_ << getOpKeywords()[unsigned(inst.op)];
    InstRecord defaults{.inst = printLeadingImmediate(inst), .site = {.isCall = inst.op == Op::Call}};
    const std::span<const BlockId> predecessors = function_.cfg[inst.block].preds;
    for (const auto [index, operand] : llvm::enumerate(function_.getOperands(value))) {
      writer_ << (index == 0 ? " " : ", ") << (inst.op == Op::Phi ? "[" : "");
      printOperand(operand, getFloatOperandWidth(inst, index));
      if (inst.op == Op::Phi)
        writer_ << ", b" << (index < predecessors.size() ? predecessors[index] : kNoBlock) << ']';
    }
    text::FieldPrinter(writer_).print(makeRecord(value), defaults);
    writer_ << '\n';
  }

  InstRecord makeRecord(Value value) const {
    const Inst& inst = function_[value];
    InstRecord record{.inst = inst, .isVliw = writer_.target.isVliw(), .vliwOpcodeNames = writer_.vliwOpcodeNames};
    if (hasMemoryOperand(inst.op)) record.access = function_.getMemoryOperand(value);
    if (hasSourceMemoryOperand(inst.op)) record.sourceAccess = function_.getSourceMemoryOperand(value);
    if (hasCallSite(inst.op, record.isVliw)) record.site = function_.calls[inst.imm];
    if (inst.op == Op::AbstractCall) record.call = function_.abstractCalls[inst.imm];
    if (inst.op == Op::InlineAsm) record.assembly = function_.inlineAsms[inst.imm];
    if (inst.possibleOnes != inferredInsts_[value].possibleOnes) record.possibleOnes = inst.possibleOnes;
    if (inst.signBitCount != inferredInsts_[value].signBitCount) record.signBitCount = inst.signBitCount;
    record.sourceId = function_.sourceMap.getSourceId(value.index);
    return record;
  }

  /// Prints the text between the opcode and the operands, and returns the instruction that it encodes.
  Inst printLeadingImmediate(const Inst& inst) {
    if (hasTargetInstInfo(inst.op)) return {.imm = printTargetOperation(inst)};
    switch (inst.op) {
      case Op::Input:
        writer_ << ' ' << kPreloadedValueNames[inst.imm];
        return makeInputInst(PreloadedValue(inst.imm), writer_.target);
      case Op::Argument:
      case Op::ReadRegister:
      case Op::WriteRegister:
        writer_ << ' '
                << (writer_.target.isVliw() ? std::to_string(inst.imm)
                                            : text::formatRegister(PhysicalRegister::makeFromNumber(inst.imm)));
        break;
      case Op::AbstractArgument: writer_ << ' ' << inst.imm; break;
      case Op::Symbol: (writer_ << ' ').printSymbol(uint32_t(inst.imm)); break;
      case Op::TemporalCopy: writer_ << " b" << inst.imm; break;
      case Op::Lifetime: writer_ << ' ' << kLifetimeNames[inst.imm]; break;
      case Op::Export: {
        const isa::Fields fields{.offset = Export::fromImmediate(inst.imm).target};
        const isa::Fields printed = text::printAssemblyModifiers(writer_, isa::Op::exp, isa::Form::Native, fields);
        return {.imm = Export{.target = uint16_t(printed.offset)}.toImmediate()};
      }
      default:
        if (isComparison(inst.op)) printComparison(inst.op, Comparison::fromImmediate(inst.imm));
        break;
    }
    return {};
  }

  void printComparison(Op op, Comparison comparison) {
    if (op == Op::FCmp) writer_ << ' ' << kFloatPredicateNames[comparison.outcomes];
    if (op == Op::ICmp)
      writer_ << ' ' << kIntegerPredicateNames[comparison.outcomes % 8 + (comparison.isSigned ? 8 : 0)];
    if (comparison.type != Type::B32) writer_ << ' ' << formatType(comparison.type);
  }

  /// Returns the immediate that the printed text encodes.
  uint64_t printTargetOperation(const Inst& inst) {
    if (writer_.target.isVliw() && VliwInstInfo::isVliwImmediate(inst.imm)) {
      writer_ << ' ' << kVliwKindNames[unsigned(VliwInstInfo::fromImmediate(inst.imm).kind)];
      return 0;
    }
    const auto info = TargetInstInfo::fromImmediate(inst.imm);
    writer_ << ' ' << isa::getOpName(info.op);
    TargetInstInfo printed{info.op};
    if (inst.op == Op::Interpolate || (info.options & TargetInstInfo::kSourceMods)) return printed.toImmediate();
    const isa::Fields fields = decodePayload(inst.op, info);
    if (fields != isa::Fields{} || inst.op == Op::Parameter)
      printed.payload =
          encodePayload(inst.op, info.op, text::printAssemblyModifiers(writer_, info.op, info.form, fields));
    return printed.toImmediate();
  }

  const Function& function_;
  const text::Writer& writer_;
  IdVector<Value, uint32_t> useCounts_;
  IdVector<Value, Inst> inferredInsts_;
  ReferencedEntries referenced_;
  bool hasLdsAccess_ = false;
};

}  // namespace

std::string getOpName(Op op) { return std::string(getOpKeywords()[unsigned(op)]); }

void printDeclarations(const Function& function, const ReferencedEntries& referenced, const text::Writer& writer) {
  text::printDeclarationUnlessDefault(writer, "attributes", function.attributes);
  if (function.sourceMap.isTrackingEnabled()) writer << "  tracks_sources\n";
  for (const auto [index, site] : llvm::enumerate(function.calls))
    if (!referenced.calls.contains(index) &&
        (site.isCall || site.returnKind != ReturnKind::ToCaller || !site.operands.empty()))
      text::printDeclaration(writer, "call_site", site);
  for (const auto [index, assembly] : llvm::enumerate(function.inlineAsms))
    if (!referenced.inlineAsms.contains(index)) text::printDeclaration(writer, "unused_asm", assembly);
}

void printBlockList(std::span<const BlockId> blocks, const text::Writer& writer) {
  llvm::ListSeparator separator;
  writer << '[';
  for (BlockId block : blocks) writer << llvm::StringRef(separator) << 'b' << block;
  writer << ']';
}

void printBlockLabel(const Cfg& cfg, BlockId block, const text::Writer& writer) {
  writer << 'b' << block << ':';
  if (!std::ranges::is_sorted(cfg[block].preds)) printBlockList(cfg[block].preds, writer << " preds=");
}

void print(const Function& function, const text::Writer& writer) { Printer(function, writer).printFunction(); }

}  // namespace riptide::ir
