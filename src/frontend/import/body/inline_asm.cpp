// Imports the constraints of inline assembly. The text is assembled after register allocation.
//
// Only operands in allocatable registers become IR operands. Constants and special registers are substituted into
// the text here, and special registers are copied from and to allocatable SGPRs around it.
#include <llvm/ADT/StringExtras.h>

#include "frontend/import/body/asm_constraints.h"
#include "frontend/import/body/body_importer.h"
#include "ir/requirements.h"
#include "isa/constants.h"
#include "isa/operands.h"
#include "target/budget.h"

namespace riptide::import {
namespace {

using Asm = ir::InlineAsm;
using llvm::StringRef;
using namespace reg;

/// The register class, and optionally the physical registers, that a constraint requires.
struct RegisterConstraint {
  Asm::Kind kind = Asm::Kind::Sgpr;
  std::optional<PhysicalRegister> first;
  unsigned registerCount = 0;  // 0 if the value's size determines the count
  StringRef specialName;       // the name of a non-allocatable register
  StringRef halfSuffix;        // `.l` or `.h`
};

/// Parses a register `name` such as `v3`, `v3.h`, `s[4:7]` or `vcc`.
std::optional<RegisterConstraint> parseRegisterName(StringRef name) {
  static constexpr std::tuple<llvm::StringLiteral, PhysicalRegister, unsigned> kSpecialRegisters[] = {
      {"vcc", kVcc, 0},   {"vcc_lo", kVcc, 1},   {"vcc_hi", kVcc + 1, 1},   {"m0", kM0, 1},
      {"exec", kExec, 2}, {"exec_lo", kExec, 1}, {"exec_hi", kExec + 1, 1}, {"scc", kScc, 1}};
  for (const auto& [spelling, first, count] : kSpecialRegisters)
    if (name.equals_insensitive(spelling))
      return RegisterConstraint{Asm::Kind::Sgpr, first, count, first > kVcc + 1 ? StringRef(spelling) : ""};
  const size_t bank = StringRef("sva").find_insensitive(name.take_front());
  if (name.empty() || bank == StringRef::npos) return std::nullopt;
  const StringRef halfSuffix = name.ends_with(".l") || name.ends_with(".h") ? name.take_back(2) : "";
  const auto [from, to] = name.drop_front().drop_back(halfSuffix.size()).trim("[]").split(':');
  unsigned first = 0;
  unsigned last = 0;
  if (from.getAsInteger(10, first) || (to.empty() ? from : to).getAsInteger(10, last) || last < first ||
      last >= (RegisterBank(bank) == RegisterBank::Scalar ? kMaxSgprCount : kRegistersPerBank))
    return std::nullopt;
  return RegisterConstraint{Asm::Kind(bank), PhysicalRegister(RegisterBank(bank), first),
                            to.empty() ? 0 : last - first + 1, "", halfSuffix};
}

std::optional<RegisterConstraint> parseConstraintCode(StringRef code) {
  if (code.consume_front("{") && code.consume_back("}")) return parseRegisterName(code);
  if (code == "s" || code == "r") return RegisterConstraint{Asm::Kind::Sgpr};
  if (code == "v" || code == "VA" || code == "X") return RegisterConstraint{Asm::Kind::Vgpr};
  return code == "a" ? std::optional(RegisterConstraint{Asm::Kind::Agpr}) : std::nullopt;
}

bool isImmediateConstraint(StringRef code) {
  return llvm::is_contained({"i", "n", "I", "J", "A", "B", "C", "DA", "DB", "X"}, code);
}

/// Returns true if a constant of `bitCount` bits, sign-extended to `value`, satisfies the constraint `code`.
bool meetsImmediateConstraint(StringRef code, int64_t value, unsigned bitCount, const Target& target) {
  using enum isa::OperandType;
  const auto isInline = [&](uint64_t bits, isa::OperandType type) {
    return isa::findInlineConstant(bits, type, target).has_value();
  };
  const bool isInlineInteger = value >= -16 && value <= 64;
  if (code == "I") return isInlineInteger;
  if (code == "J") return llvm::isInt<16>(value);
  if (code == "B") return llvm::isInt<32>(value);
  if (code == "C") return isInlineInteger || bitCount <= 32 || llvm::isUInt<32>(value);
  if (code == "DA" && bitCount > 32) return isInline(value, F32) && isInline(value >> 32, F32);
  if (code != "A" && code != "DA") return isImmediateConstraint(code);
  if (bitCount > 32) return isInline(value, F64);
  // A 16-bit inline constant matches a 16-bit value, or a splat of one.
  const bool fitsHalf = bitCount <= 16 || uint16_t(value) == uint16_t(value >> 16);
  return (fitsHalf && (isInline(value, F16) || isInline(value, Bf16))) || isInline(value, F32);
}

/// Returns true if `text` has a line that is neither blank nor a comment.
bool hasInstructions(StringRef text) {
  return llvm::any_of(llvm::split(text, '\n'), [](StringRef line) {
    line = line.ltrim();
    return !line.empty() && !line.starts_with(";") && !line.starts_with("//");
  });
}

/// Replaces references such as `$0` and `${0:c}` with entries of `operandTexts`. Preserves `$$` and `${:uid}`.
std::string substituteOperands(StringRef remaining, llvm::ArrayRef<std::string> operandTexts) {
  std::string text;
  for (size_t dollar = 0; (dollar = remaining.find('$')) != StringRef::npos;) {
    text += remaining.take_front(dollar);
    remaining = remaining.drop_front(dollar + 1);
    if (remaining.starts_with("$") || remaining.starts_with("{:")) {
      (text += '$') += remaining.take_front();
      remaining = remaining.drop_front();
      continue;
    }
    StringRef name = remaining.take_while(llvm::isDigit);
    if (remaining.consume_front("{"))
      std::tie(name, remaining) = remaining.split('}');
    else
      remaining = remaining.drop_front(name.size());
    const auto [digits, modifier] = name.split(':');
    unsigned number = 0;
    if (digits.getAsInteger(10, number) || number >= operandTexts.size())
      throw Unsupported("the operand $" + name.str() + " in inline assembly, which has no such operand");
    text += modifier == "n" ? "-(" + operandTexts[number] + ")" : operandTexts[number];
  }
  return text += remaining;
}

/// Throws Unsupported if `constraints` assign two different values to one register. `inputValues` parallels
/// `assembly.inputs`.
void checkOverlappingOperands(const Asm& assembly, llvm::ArrayRef<Value> inputValues, StringRef constraints) {
  const auto doOperandsOverlap = [](const Asm::Operand& a, const Asm::Operand& b) {
    return a.fixedRegister && b.fixedRegister && *a.fixedRegister < *b.fixedRegister + b.dwordCount &&
           *b.fixedRegister < *a.fixedRegister + a.dwordCount;
  };
  bool hasConflict = false;
  for (const auto [index, output] : llvm::enumerate(assembly.outputs))
    for (size_t other = 0; other < index; ++other)
      hasConflict |= doOperandsOverlap(output, assembly.outputs[other]);
  for (const auto [index, input] : llvm::enumerate(assembly.inputs)) {
    if (!input.fixedRegister) continue;
    for (size_t other = 0; other < index; ++other) {
      const bool isRepeated =
          input.fixedRegister == assembly.inputs[other].fixedRegister && inputValues[index] == inputValues[other];
      hasConflict |= doOperandsOverlap(input, assembly.inputs[other]) && !isRepeated;
    }
    for (const Asm::Operand& output : assembly.outputs)
      hasConflict |= output.earlyClobber && input.tiedTo < 0 && doOperandsOverlap(input, output);
  }
  if (hasConflict)
    throw Unsupported("the inline assembly constraints " + constraints.str() +
                      ", which give one register to two operands");
}

/// Collects the operands of an inline assembly statement and the text to substitute for each.
class InlineAsmBuilder {
 public:
  explicit InlineAsmBuilder(const Target& target) : target_(target) {}

  /// Adds a register operand of `bits` bits, and returns the chosen alternative of `constraint`.
  RegisterConstraint addRegisterOperand(const AsmConstraint& constraint, unsigned bits, bool isBool) {
    const bool isOutput = constraint.kind == AsmConstraint::Kind::Output;
    unsigned tiedTo = 0;
    const bool isTied = !constraint.codes[0].getAsInteger(10, tiedTo);
    RegisterConstraint registers = isTied ? outputConstraints[tiedTo] : chooseAlternative(constraint);
    const unsigned dwordCount =
        isLaneMask(registers, isBool) ? target_.getLaneMaskDwordCount() : divideCeil(bits, 32);
    if (registers.first == kVcc && registers.registerCount == 0 && dwordCount == 2 && target_.waveSize == 32) {
      // vcc_hi is not allocatable in wave32.
      registers.specialName = "vcc";
      registers.registerCount = 2;
    }
    if (dwordCount > ir::kMaxTupleDwords ||
        (registers.registerCount != 0 && registers.registerCount != dwordCount) ||
        (isTied && assembly.outputs[tiedTo].dwordCount != dwordCount))
      throw Unsupported("the inline assembly constraint " + llvm::join(constraint.codes, "") + " for a value of " +
                        std::to_string(bits) + " bits");
    if (registers.first && registers.specialName.empty())
      checkFixedRegisters(constraint, *registers.first, dwordCount);
    const std::string reference = "${" + std::to_string(assembly.outputs.size() + assembly.inputs.size()) + '}';
    const bool isHalf = bits == 16 && registers.kind == Asm::Kind::Vgpr && target_.hasFeature(Feature::RealTrue16);
    operandTexts.push_back(!registers.specialName.empty()
                               ? registers.specialName.str()
                               : reference +
                                     (registers.halfSuffix.empty() && isHalf ? ".l" : registers.halfSuffix.str()));
    if (!registers.specialName.empty()) emitSpecialRegisterCopy(registers, reference, isOutput);
    const bool isFixed = registers.first && registers.specialName.empty();
    (isOutput ? assembly.outputs : assembly.inputs)
        .push_back({registers.kind, uint8_t(dwordCount), constraint.isEarlyClobber,
                    isFixed ? registers.first : std::nullopt, int16_t(isTied ? int(tiedTo) : -1)});
    if (isOutput) outputConstraints.push_back(registers);
    return registers;
  }

  void addClobber(StringRef code) {
    assembly.accessesMemory |= code == "{memory}";
    operandTexts.push_back(code.trim("{}").str());
    const std::optional<RegisterConstraint> registers = parseConstraintCode(code);
    if (!registers || !registers->first ||
        (registers->kind == Asm::Kind::Agpr && !target_.hasFeature(Feature::Agprs)))
      return;
    if (registers->first != kScc)
      addClobberedRegisters(*registers->first,
                            code.equals_insensitive("{vcc}") ? 2 : std::max(registers->registerCount, 1U));
  }

  static bool isLaneMask(const RegisterConstraint& registers, bool isBool) {
    return isBool && registers.kind == Asm::Kind::Sgpr && registers.first != kScc;
  }

  Asm buildInlineAsm(StringRef text) {
    // An MFMA destination must not partially overlap its accumulator input, even if the constraints allow that.
    if (text.contains("mfma"))
      for (Asm::Operand& output : assembly.outputs)
        output.earlyClobber |= !output.fixedRegister && output.dwordCount > 4;
    assembly.text = prologue_ + substituteOperands(text, operandTexts) + epilogue_;
    return std::move(assembly);
  }

  Asm assembly;
  std::vector<std::string> operandTexts;
  std::vector<RegisterConstraint> outputConstraints;

 private:
  RegisterConstraint chooseAlternative(const AsmConstraint& constraint) const {
    for (const StringRef code : constraint.codes) {
      const std::optional<RegisterConstraint> registers = parseConstraintCode(code);
      if (!registers) continue;
      if (registers->kind == Asm::Kind::Agpr && !target_.hasFeature(Feature::Agprs))
        throw Unsupported("AGPRs in inline assembly, which this processor lacks");
      return *registers;
    }
    throw Unsupported((llvm::any_of(constraint.codes, isImmediateConstraint) ? "a non-constant operand for " : "") +
                      ("the inline assembly constraint " + llvm::join(constraint.codes, "")));
  }

  /// Returns the end of the range of registers that the target has, among those of the same kind as `reg`.
  unsigned getRegisterIndexBound(PhysicalRegister reg) const {
    if (!reg.isScalar()) return target_.getAddressableVgprCount();
    return reg >= kVcc ? kVcc.getIndex() + 2 : isa::getAddressableSgprCount(target_.generation);
  }

  void checkFixedRegisters(const AsmConstraint& constraint, PhysicalRegister first, unsigned count) const {
    const auto rejectConstraint = [&](const std::string& reason) {
      throw Unsupported("the inline assembly constraint " + llvm::join(constraint.codes, "") + ", which " + reason);
    };
    const bool isScalar = first.isScalar();
    if (first.getIndex() + count > getRegisterIndexBound(first))
      rejectConstraint("names a register that this processor lacks");
    const unsigned alignment = isScalar ? std::min(std::bit_ceil(count), 4U)
                               : count > 1 && target_.hasFeature(Feature::AlignedVgprs) ? 2
                                                                                        : 1;
    if (first.getIndex() % alignment != 0)
      rejectConstraint("must be aligned to " + std::to_string(alignment) + " registers for a value of " +
                       std::to_string(count) + " dwords");
  }

  void addClobberedRegisters(PhysicalRegister first, unsigned count) {
    for (PhysicalRegister reg = first; reg < first + count; reg = reg + 1)
      if (reg == kM0 || reg.isInRange(kExec, 2) || reg.getIndex() < getRegisterIndexBound(reg))
        assembly.clobbers.push_back(reg);
  }

  void emitSpecialRegisterCopy(const RegisterConstraint& registers, const std::string& sgprText, bool isOutput) {
    const std::string move = registers.registerCount == 2 ? "s_mov_b64 " : "s_mov_b32 ";
    const std::string name = registers.specialName.str();
    if (isOutput)
      epilogue_ +=
          '\n' + (registers.first == kScc ? "s_cselect_b32 " + sgprText + ", 1, 0" : move + sgprText + ", " + name);
    else
      prologue_ += (registers.first == kScc ? "s_cmp_lg_u32 0" : move + name) + ", " + sgprText + '\n';
    if (registers.first == kM0 || registers.first == kVcc) addClobberedRegisters(*registers.first, 1);
  }

  const Target& target_;
  std::string prologue_;
  std::string epilogue_;
};

}  // namespace

/// Returns the constant or the symbol that `lower-operations` will reduce `value` to, if that is the address of a
/// variable. Otherwise returns a value that is neither.
static Value foldConstantAddress(ir::Builder& builder, Value value) {
  const ir::Function& function = builder.getFunction();
  const bool hasOffset = function.hasOpcode(value, Op::PointerAdd) || function.hasOpcode(value, Op::Add);
  Value base = hasOffset ? function.getOperand(value, 0) : value;
  while (function.hasOpcode(base, Op::ObjectPointer) ||
         (function.hasOpcode(base, Op::AddressSpaceCast) &&
          builder.getType(function.getOperand(base, 0)) == builder.getType(base)))
    base = function.getOperand(base, 0);
  if (!hasOffset) return base;
  const Value offset = function.getOperand(value, 1);
  return function.isConst(base) && function.isConst(offset) ? builder.createAdd(base, offset) : value;
}

void BodyImporter::importInlineAsm(const source::Operation& call, Values& out) {
  const auto& statement = *llvm::cast<source::InlineAsm>(call.getCallee());
  const auto getOutputType = [&](size_t index) {
    return call.type->isStruct() ? call.type->getMemberType(index) : call.type;
  };
  const auto formatConstant = [&](const source::Value* argument,
                                  llvm::ArrayRef<StringRef> codes) -> std::optional<std::string> {
    const Value value = foldConstantAddress(builder_, getPackedTuple(argument));
    const unsigned bits = getTypeLayout(argument->type).getTotalBits();
    if (function_.isConst(value)) {
      const int64_t number = llvm::SignExtend64(function_[value].imm, std::clamp(bits, 2U, 64U));
      if (llvm::any_of(codes,
                       [&](StringRef code) { return meetsImmediateConstraint(code, number, bits, target_); }))
        return std::to_string(number);
      if (llvm::any_of(codes, [](StringRef code) { return parseConstraintCode(code).has_value(); }))
        return std::nullopt;
      throw Unsupported("the constant " + std::to_string(number) + " for the inline assembly constraint " +
                        llvm::join(codes, ""));
    }
    if (!function_.hasOpcode(value, Op::Symbol)) return std::nullopt;
    return output_.symbols[uint32_t(function_[value].imm)].name;
  };
  InlineAsmBuilder asmBuilder(target_);
  Values operands;
  unsigned argumentIndex = 0;
  for (const AsmConstraint& constraint : parseAsmConstraints(call)) {
    if (constraint.kind == AsmConstraint::Kind::Clobber) {
      asmBuilder.addClobber(constraint.codes[0]);
      continue;
    }
    const source::Value* argument =
        constraint.kind == AsmConstraint::Kind::Output ? nullptr : call.getOperand(argumentIndex++);
    if (argument != nullptr && llvm::any_of(constraint.codes, isImmediateConstraint)) {
      if (const std::optional<std::string> constant = formatConstant(argument, constraint.codes)) {
        asmBuilder.operandTexts.push_back(*constant);
        continue;
      }
    }
    const source::Type* type =
        argument != nullptr ? argument->type : getOutputType(asmBuilder.outputConstraints.size());
    const RegisterConstraint registers =
        asmBuilder.addRegisterOperand(constraint, getTypeLayout(type).getTotalBits(), type->isInteger(1));
    if (argument == nullptr) continue;
    if (InlineAsmBuilder::isLaneMask(registers, type->isInteger(1)))
      operands.push_back(builder_.createInst(Op::Ballot, ir::getTupleType(target_.getLaneMaskDwordCount()),
                                             {getScalar(argument)}));
    else
      operands.push_back(registers.halfSuffix == ".h" ? builder_.createShl(getPackedTuple(argument), 16)
                                                      : getPackedTuple(argument));
  }

  asmBuilder.assembly.accessesMemory |=
      (getMemoryEffects(call) & source::memory_effect::kWrites) != 0 && hasInstructions(statement.text);
  const Asm& assembly = function_.inlineAsms.emplace_back(asmBuilder.buildInlineAsm(statement.text));
  checkOverlappingOperands(assembly, operands, statement.constraints);
  ir::recordAgprReferences(function_.attributes, assembly);
  unsigned requiredVgprCount = 0;
  for (const Asm::Operand& operand : llvm::concat<const Asm::Operand>(assembly.outputs, assembly.inputs)) {
    if (operand.kind == Asm::Kind::Sgpr) continue;
    requiredVgprCount = !operand.fixedRegister
                            ? requiredVgprCount + operand.dwordCount
                            : std::max(requiredVgprCount, operand.fixedRegister->getIndex() + operand.dwordCount);
  }
  if (requiredVgprCount != 0) ir::raiseVgprLimit(builder_, requiredVgprCount);
  unsigned outputDwordCount = 0;
  for (const Asm::Operand& output : assembly.outputs) outputDwordCount += output.dwordCount;
  if (outputDwordCount > ir::kMaxTupleDwords)
    throw Unsupported("inline assembly with more than " + std::to_string(ir::kMaxTupleDwords) +
                      " dwords of results");
  const Value results = builder_.appendInst(Op::InlineAsm, ir::getTupleType(outputDwordCount), operands,
                                            function_.inlineAsms.size() - 1);
  unsigned first = 0;
  for (auto [index, output, registers] : llvm::enumerate(assembly.outputs, asmBuilder.outputConstraints)) {
    const Value result =
        builder_.createInst(Op::Result, ir::getTupleType(output.dwordCount), {results}, first,
                            output.kind == Asm::Kind::Sgpr ? ir::flag::kAlwaysUniform : ir::flag::kAlwaysDivergent);
    if (InlineAsmBuilder::isLaneMask(registers, getOutputType(index)->isInteger(1)))
      out.push_back(builder_.createInst(Op::InverseBallot, Type::Bool, {result}));
    else
      unpackTuple(registers.halfSuffix == ".h" ? builder_.createLShr(result, 16) : result, getOutputType(index),
                  out);
    first += output.dwordCount;
  }
}

}  // namespace riptide::import
