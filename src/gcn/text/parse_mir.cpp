// Parses machine IR, and checks the operand counts and indices that the passes rely on without testing them.
#include "gcn/mir/builder.h"
#include "gcn/text/mir_syntax.h"
#include "gcn/text/text.h"
#include "ir/parse.h"
#include "text/field_parser.h"
#include "text/name_table.h"

namespace riptide::gcn {

static void parseValue(text::Reader& reader, RegisterSet& registers, RegisterRanges) {
  reader.expectToken("[");
  if (reader.consumeToken("]")) return;
  do {
    const auto first = unsigned(reader.parseUnsigned(kRegistersPerBank - 1));
    unsigned last = first;
    if (reader.consumeToken("-")) parseValue(reader, last, text::Range{first, kRegistersPerBank - 1});
    registers |= RegisterSet::makeRange(first, last + 1);
  } while (reader.consumeToken(","));
  reader.expectToken("]");
}

namespace {

using text::Position;
using Operands = llvm::SmallVector<Operand, 8>;

/// Returns a description of the operands that `inst` requires, or null if it has them.
const char* findOperandError(const Inst& inst, const Operands& defs, const Operands& uses) {
  const auto requireCounts = [&](size_t defCount, size_t useCount, const char* description) {
    return defs.size() == defCount && uses.size() == useCount ? nullptr : description;
  };
  switch (inst.pseudo) {
    case Pseudo::Copy:
    case Pseudo::ExecModeCopy: return requireCounts(1, 1, "one def and one use of one dword each");
    case Pseudo::Spill: return requireCounts(0, 1, "one use of one dword");
    case Pseudo::Reload: return requireCounts(1, 0, "one def of one dword");
    case Pseudo::ParallelCopy: return requireCounts(uses.size(), defs.size(), "as many defs as uses");
    case Pseudo::Address: return defs.empty() || inst.aux == ir::kIndirect ? "a def and a symbol" : nullptr;
    case Pseudo::LiveMask: return defs.empty() ? "a def" : nullptr;
    case Pseudo::Kill: return uses.empty() ? "a use" : nullptr;
    case Pseudo::None: break;
    default: return nullptr;
  }
  const auto hasValidSlot = [](const Operand& operand) {
    return operand.slot == Operand::kNoSlot || operand.slot < Operand::kFirstNsaSlot + sizeof(isa::Inst::nsa);
  };
  const auto isSourceSlot = [](const Operand& def) { return def.slot == 2 || def.slot == 3; };
  if (inst.op == isa::Op::label) return "a mnemonic other than 'label'";
  if (llvm::any_of(defs, isSourceSlot)) return "at most two encoded defs";
  return llvm::all_of(llvm::concat<const Operand>(defs, uses), hasValidSlot) ? nullptr : "operand slots below 20";
}

class Parser {
 public:
  Parser(text::Reader& reader, Function& function, Frame& frame, ir::Function& source)
      : reader_(reader),
        function_(function),
        frame_(frame),
        source_(source),
        builder_(function, *reader.target),
        names_(reader, "%", 1),
        cfgParser_(reader, function.cfg) {
    function_.source = &source;
    function_.blocks.resize(function_.cfg.size());
  }

  void parseFunction() {
    while (ir::parseDeclaration(reader_, source_)) continue;
    frame_.budget = reader_.reportErrorsAt(
        reader_.getPosition(), [&] { return computeRegisterBudget(source_.attributes, *reader_.target); });
    while (parseDeclaration()) continue;
    infersTuples_ = function_.tuples.size() == 1;
    do parseBlock();
    while (!reader_.isAtBodyEnd());
    names_.requireAllDefined();
    cfgParser_.orderPredecessors();
    function_.cfgInfo = CfgInfo(function_.cfg);
  }

 private:
  bool parseDeclaration() {
    if (ir::CfgParser::isAtLabel(reader_)) return false;
    if (CalleeRecord callee; text::parseDeclaration(reader_, "ipra_callee", callee)) {
      function_.callPreservedVgprs.byIpraCallee[callee.symbol] = callee.preservedVgprs;
      return true;
    }
    if (!reader_.consumeWord("tuple"))
      return text::parseDeclaration(reader_, "frame", frame_) ||
             text::parseDeclaration(reader_, "properties", function_);
    Operands members;
    do {
      parseVirtualRegister(members.emplace_back());
      names_.markDefined(members.back().value);  // a member's instructions may have been deleted
    } while (reader_.consumeToken(","));
    createTuple(members);
    reader_.expectLineEnd();
    return true;
  }

  void createTuple(std::span<const Operand> members) {
    llvm::SmallVector<OperandComponent> components;
    for (const Operand& member : members) components.push_back({member.value, member.kind});
    builder_.createTuple(components);
  }

  void parseBlock() {
    if (!ir::CfgParser::isAtLabel(reader_)) reader_.throwExpected("a declaration or a block label");
    const Position position = reader_.getPosition();
    const BlockId block = cfgParser_.parseLabel();
    if (reader_.consumeWord("succs")) {
      reader_.expectToken("=");
      for (BlockId successor : cfgParser_.parseList()) function_.cfg.addEdge(block, successor);
    }
    reader_.expectLineEnd();
    InstList& insts = function_.blocks[block];
    while (!reader_.isAtBodyEnd() && !ir::CfgParser::isAtLabel(reader_)) insts.push_back(parseInst());
    const size_t successorCount = function_.cfg[block].succs.size();
    if (successorCount > 2) reader_.throwError(position, "a block has at most two successors");
    if (successorCount == 2 && (insts.empty() || function_[insts.back()].pseudo != Pseudo::Branch))
      reader_.throwError(position, "a block with two successors must end in 'branch'");
  }

  /// Returns whether defs and `=` follow, rather than a mnemonic.
  bool isAtDefs() {
    const std::string_view word = reader_.peekWord();
    return word.empty() || !(llvm::is_contained(kPseudoNames, word) || word.starts_with("s_") ||
                             word.starts_with("v_") || llvm::is_contained(text::getMnemonics(), word));
  }

  InstId parseInst() {
    InstRecord record;
    const Operands defs = isAtDefs() ? parseOperands({}, true) : Operands();
    if (!defs.empty()) reader_.expectToken("=");
    const Position position = reader_.getPosition();
    const std::string name(reader_.peekWord());
    const auto* pseudo = std::find(std::begin(kPseudoNames) + 1, std::end(kPseudoNames), name);
    const bool isPseudo = pseudo != std::end(kPseudoNames) && reader_.consumeWord(name);
    if (!isPseudo) parseValue(reader_, record.inst.op, text::Mnemonic{});
    Inst& inst = record.inst;
    inst = makeDefaultInst(isPseudo ? Pseudo(pseudo - kPseudoNames) : Pseudo::None, inst.op);

    const Operands uses = isAtUse() ? parseOperands(inst, false) : Operands();
    if (!isPseudo) inst.fields = text::parseAssemblyModifiers(reader_, inst.op);
    summarizeOperands(inst, llvm::to_vector(llvm::concat<const Operand>(defs, uses)));
    text::parseFields(reader_, record);
    if (const char* requirement = findOperandError(inst, defs, uses))
      reader_.throwError(position, name + " requires " + requirement);
    for (const Operand& use : uses)
      if ((use.flags & (Operand::kTied | Operand::kTiedOrDisjoint)) && use.tiedDefIndex >= defs.size())
        reader_.throwError(position, "a tied use refers to def " + std::to_string(use.tiedDefIndex) + ", but " +
                                         name + " has " + std::to_string(defs.size()) + " def dwords");
    reader_.expectLineEnd();
    addTableEntries(record);
    return function_.createInst(inst, defs, uses);
  }

  void addTableEntries(InstRecord& record) {
    Inst& inst = record.inst;
    inst.origin = ir::addSourceValue(source_, record.sourceId);
    if (record.access) {
      inst.flags |= Inst::kHasMemoryOperand;
      inst.aux = uint32_t(source_.memoryOperands.size());
      source_.memoryOperands.push_back(*record.access);
    }
    if (inst.pseudo == Pseudo::Asm) {
      inst.aux = uint32_t(source_.inlineAsms.size());
      source_.inlineAsms.push_back(record.assembly);
    }
  }

  /// Distinguishes a physical register from the name of a field.
  bool isAtUse() {
    const std::string_view word = reader_.peekWord();
    if (word.empty()) return !reader_.isAtLineEnd() && reader_.peekCharacter() != '<';
    return reader_.isAtConstant() || word == "off" || word == "frame_size" || reader_.isAtRegister();
  }

  Operands parseOperands(const Inst& inst, bool areDefs) {
    Operands operands;
    uint8_t slot = 0;
    do {
      if (!reader_.consumeWord("off")) slot = parseOperand(inst, slot, areDefs, operands);
      ++slot;
    } while (reader_.consumeToken(","));
    return operands;
  }

  /// Appends the dwords of one operand to `operands`, and returns its slot.
  uint8_t parseOperand(const Inst& inst, uint8_t slot, bool isDef, Operands& operands) {
    const Position position = reader_.getPosition();
    const bool isTuple = reader_.consumeToken("(");
    const size_t first = operands.size();
    operands.push_back(parseDword(inst, {.dwordCount = 1, .slot = slot}, isDef));
    if (!isTuple) return operands[first].slot;
    while (reader_.consumeToken(",")) operands.push_back(parseDword(inst, {}, isDef));
    reader_.expectToken(")");

    const std::span<Operand> dwords = std::span(operands).subspan(first);
    if (dwords.size() > ir::kMaxTupleDwords ||
        !llvm::all_equal(llvm::map_range(dwords, std::mem_fn(&Operand::kind))))
      reader_.throwError(position, "a tuple must have at most 128 dwords, all of one bank");
    dwords[0].dwordCount = uint8_t(dwords.size());
    const auto isInTuple = [&](const Operand& dword) { return bool(function_.vregs[dword.getVreg()].tuple); };
    if (infersTuples_ && dwords.size() > 1 && isVirtualRegister(dwords[0].kind) &&
        llvm::none_of(dwords.first(2), isInTuple))
      createTuple(dwords);
    return dwords[0].slot;
  }

  /// `operand` has the slot and the width that follow from its position.
  Operand parseDword(const Inst& inst, Operand operand, bool isDef) {
    const Position position = reader_.getPosition();
    if (reader_.peekCharacter() == '%') {
      parseVirtualRegister(operand);
      // Once registers are assigned, a pass may delete a definition that emits no code.
      if (isDef || operand.code != isa::OperandCode{}) names_.markDefined(operand.value);
    } else if (!isDef && reader_.isAtConstant()) {
      const text::Constant constant = reader_.parseConstant();
      operand.dwordCount = uint8_t(constant.dwordCount);
      if (!encodeConstant(inst, constant.bits, *reader_.target, operand))
        reader_.throwError(position, "the constant is neither an inline constant nor a 32-bit literal");
    } else if (!isDef && reader_.consumeWord("frame_size")) {
      operand.kind = OperandKind::FrameSize;
      operand.code = isa::code::kLiteral;
    } else {
      if (!reader_.isAtRegister()) reader_.throwExpected(isDef ? "a def or an instruction" : "an operand");
      const isa::Operand physical = reader_.parseRegister();
      operand.kind = OperandKind::Physical;
      operand.code = physical.code;
      operand.value = physical.getRegister().getNumber();
      if (operand.dwordCount != 0) operand.dwordCount = physical.dwordCount;
    }
    if (reader_.consumeToken("!")) operand.flags = getKillFlags(isDef);

    OperandRecord record{operand, function_.vregs[operand.getVregOrNone()]};
    text::parseBracedFields(reader_, record);
    if (record.info.tuple.index >= function_.tuples.size())
      reader_.throwError(position, "tuple " + std::to_string(record.info.tuple.index) + " is not declared");
    function_.vregs[operand.getVregOrNone()] = record.info;
    return record.operand;
  }

  /// Parses `%name`, with a bank or a register after a colon. They are optional once the bank is known.
  void parseVirtualRegister(Operand& operand) {
    const Position position = reader_.getPosition();
    operand.value = names_.parseName(reader_);
    function_.vregs.resize(names_.getIndexCount());
    hasBank_.resize(names_.getIndexCount());
    Bank& bank = function_.vregs[operand.getVreg()].bank;
    operand.kind = bank;
    if (!reader_.consumeToken(":")) {
      if (!hasBank_[operand.getVreg()])
        reader_.throwError(position, "the first occurrence of a virtual register needs a bank: ':s', ':v' or ':a'");
      return;
    }
    if (llvm::is_contained(kBankLetters, reader_.peekWord())) {
      operand.kind = Bank(reader_.parseKeyword(kBankLetters, "a bank"));
    } else {
      PhysicalRegister reg;
      parseValue(reader_, reg, text::Register{});
      if (reg.getBank() == RegisterBank::Special)
        reader_.throwError(position,
                           "a virtual register must be assigned a scalar, vector or accumulator register");
      operand.code = reg;
      operand.kind = getRegisterBank(reg);
    }
    if (hasBank_[operand.getVreg()] && operand.kind != bank)
      reader_.throwError(position, "a virtual register must be in the same bank at every occurrence");
    bank = operand.kind;
    hasBank_[operand.getVreg()] = true;
    function_.usedBankMask |= getKindBit(bank);
  }

  text::Reader& reader_;
  Function& function_;
  Frame& frame_;
  ir::Function& source_;
  Builder builder_;
  text::NameTable names_;
  ir::CfgParser cfgParser_;
  IdVector<VirtualRegister, bool> hasBank_;
  bool infersTuples_ = false;  // the text declares none, so tuple operands create them as in the selector
};

}  // namespace

void parseMachineIr(text::Reader& reader, Function& function, Frame& frame, ir::Function& source) {
  function = makeDefaultFunction();
  Parser(reader, function, frame, source).parseFunction();
}

}  // namespace riptide::gcn
