// Parses the SSA IR in one traversal. Values may be used before their definitions, so phi operands are ordered and
// known bits are inferred at the end.
#include "ir/parse.h"

#include "ir/builder.h"
#include "ir/syntax.h"
#include "text/field_parser.h"
#include "text/name_table.h"

namespace riptide::ir {
namespace {

using text::Position;

struct OperandCountRange {
  unsigned min;
  unsigned max = min;
};

OperandCountRange getOperandCountRange(const InstRecord& record) {
  constexpr unsigned kUnlimited = UINT32_MAX;
  const Op op = record.inst.op;
  const auto siteCount = unsigned(record.site.operands.size());
  const unsigned addressCount = record.access.getDataOperandIndex();
  if (isTargetInst(op)) return {0, kUnlimited};
  // clang-format off
  switch (op) {
    case Op::Undef: case Op::Input: case Op::Argument: case Op::Symbol: case Op::Aperture: case Op::FrameAddress:
    case Op::IsLive: case Op::Fence: case Op::Barrier: case Op::ScheduleBarrier: case Op::ReadRegister:
    case Op::AbstractArgument: case Op::GetStackTop: return {0};
    case Op::Add: case Op::Sub: case Op::Mul: case Op::MulU24: case Op::MulS24: case Op::MulHighU:
    case Op::MulHighS: case Op::And: case Op::Or: case Op::Xor: case Op::Shl: case Op::LShr: case Op::AShr:
    case Op::SMin: case Op::SMax: case Op::UMin: case Op::UMax: case Op::Permute: case Op::ICmp: case Op::FAdd:
    case Op::FMul: case Op::FDiv: case Op::FMin: case Op::FMax: case Op::FCmp: case Op::FClass: case Op::Ldexp:
    case Op::SetInactive: case Op::PointerAdd: case Op::UDiv: case Op::SDiv: case Op::URem: case Op::SRem:
    case Op::FRem: return {2};
    case Op::AddressSpaceCast: return {isSegment(AddressSpaceCast::fromImmediate(record.inst.imm).from) ? 2U : 1U};
    case Op::MulAdd: case Op::FieldU: case Op::FieldS: case Op::FunnelRight: case Op::Select: case Op::Fma:
    case Op::FMad: case Op::Interpolate: case Op::MemoryCopy: case Op::MemoryMove:
    case Op::MemorySet: return {3};
    case Op::Phi: case Op::AbstractCall: case Op::AbstractReturn: return {0, kUnlimited};
    case Op::Concat: return {getDwordCount(record.inst.type)};
    case Op::Load: return {addressCount, addressCount + 1};
    case Op::Store: case Op::Atomic: return {addressCount + 1, addressCount + 2};
    case Op::AtomicRmw: {
      const unsigned count = addressCount + (record.access.atomicOp == AtomicOp::CompareExchange ? 2 : 1);
      return {count, count + 1};
    }
    case Op::Call: return {siteCount + 1};
    case Op::Return: return record.isVliw ? OperandCountRange{0, kUnlimited} : OperandCountRange{siteCount};
    case Op::InlineAsm: return {unsigned(record.assembly.inputs.size())};
    case Op::Parameter: case Op::DirectLoad: return {1, 3};
    case Op::Trap: return {0, 1};
    case Op::Export: return {4, 5};
    case Op::InitExec: return {1, 2};
    default: return {1};
  }
  // clang-format on
}

class Parser {
 public:
  Parser(text::Reader& reader, Function& function)
      : reader_(reader),
        function_(function),
        target_(*reader.target),
        names_(reader, "%", 1),
        cfgParser_(reader, function.cfg) {
    function_.blocks.resize(function_.cfg.size());
    resizeTables();
  }

  void parseFunction() {
    while (!reader_.isAtBodyEnd()) parseLine();
    if (function_.blocks.empty()) reader_.throwExpected("a block label");
    names_.requireAllDefined();
    cfgParser_.orderPredecessors();
    for (const Phi& phi : phis_) orderPhiOperands(phi);
    inferKnownBitsInTextOrder(function_, target_, [&](Value value) {
      function_[value].possibleOnes = annotations_[value].possibleOnes.value_or(function_[value].possibleOnes);
      function_[value].signBitCount = annotations_[value].signBitCount.value_or(function_[value].signBitCount);
    });
    if (!function_.sourceMap.isTrackingEnabled()) return;
    for (Value value; value.index < function_.getValueCount(); ++value.index)
      function_.sourceMap.setSourceId(value.index, annotations_[value].sourceId);
    function_.sourceMap.setSourceId(function_.getValueCount(), 0);
  }

 private:
  struct Annotations {
    std::optional<uint64_t> possibleOnes;
    std::optional<uint8_t> signBitCount;
    SourceInstructionId sourceId = 0;
  };

  struct Phi {
    Value value;
    Position position;
    llvm::SmallVector<BlockId, 2> incomingBlocks;
  };

  void resizeTables() {
    function_.insts.resize(names_.getIndexCount());
    annotations_.resize(names_.getIndexCount());
  }

  /// Returns the value with an `index` from `names_`, which may be new.
  Value getValue(uint32_t index) {
    resizeTables();
    return {index};
  }

  void parseLine() {
    if (CfgParser::isAtLabel(reader_)) {
      block_ = cfgParser_.parseLabel();
    } else if (block_ == kNoBlock &&
               (parseDeclaration(reader_, function_) ||
                text::parseDeclaration(reader_, "signature", function_.signature) ||
                text::parseListDeclaration(reader_, "alias_scope", function_.aliasScopes.scopes) ||
                text::parseListDeclaration(reader_, "alias_scope_set", function_.aliasScopes.sets) ||
                text::parseListDeclaration(reader_, "stack_object", function_.frame) ||
                text::parseListDeclaration(reader_, "memory_operand", function_.memoryOperands))) {
      return;
    } else if (block_ == kNoBlock && reader_.consumeWord("frame_bytes")) {
      function_.frameBytes = uint32_t(reader_.parseUnsigned(UINT32_MAX));
    } else if (block_ != kNoBlock && !function_.cfg[block_].succs.empty()) {
      reader_.throwExpected("a block label after 'br'");
    } else if (block_ != kNoBlock && reader_.consumeWord("br")) {
      parseBranch();
    } else {
      parseInst();
    }
    reader_.expectLineEnd();
  }

  void parseBranch() {
    if (isAtOperand()) {
      function_.blocks[block_].condition = parseOperand();
      reader_.expectToken(",");
      function_.cfg.addEdge(block_, cfgParser_.parseReference());
      reader_.expectToken(",");
    }
    function_.cfg.addEdge(block_, cfgParser_.parseReference());
  }

  std::optional<Type> tryParseType() {
    if (reader_.consumeWord("void")) return Type::Void;
    if (reader_.consumeWord("bool")) return Type::Bool;
    if (reader_.consumeWord("b16")) return Type::B16;
    llvm::StringRef word = reader_.peekWord();
    unsigned bitCount = 0;
    if (!word.consume_front("b") || word.getAsInteger(10, bitCount) || bitCount == 0 || bitCount % 32 != 0 ||
        bitCount / 32 > kMaxTupleDwords)
      return std::nullopt;
    reader_.skipToken();
    return getTupleType(bitCount / 32);
  }

  Type parseType() {
    const std::optional<Type> type = tryParseType();
    if (!type) reader_.throwExpected("a type");
    return *type;
  }

  bool isAtOperand() {
    const std::string_view word = reader_.peekWord();
    return reader_.peekCharacter() == '%' || reader_.isAtConstant() || word == "true" || word == "false" ||
           word == "undef";
  }

  Value parseOperand() {
    if (!isAtOperand()) reader_.throwExpected("an operand");
    if (reader_.peekCharacter() == '%') return getValue(names_.parseName(reader_));
    if (reader_.consumeWord("true")) return getConstant(Type::Bool, 1);
    if (reader_.consumeWord("false")) return getConstant(Type::Bool, 0);
    if (reader_.consumeWord("undef")) {
      const Value undef = getValue(names_.allocateIndex());
      function_[undef].type = reader_.consumeToken(":") ? parseType() : Type::B32;
      return undef;
    }
    const text::Constant constant = reader_.parseConstant();
    return getConstant(getTupleType(constant.dwordCount), constant.bits);
  }

  /// Uniques a constant as the builder does, but takes its index from `names_`.
  Value getConstant(Type type, uint64_t bits) {
    const Value constant = Builder(function_, target_).getConstant(type, bits);
    return constant.index == names_.getIndexCount() ? getValue(names_.allocateIndex()) : constant;
  }

  void parseInst() {
    const Position start = reader_.getPosition();
    InstRecord record{.isVliw = target_.isVliw(), .vliwOpcodeNames = reader_.vliwOpcodeNames};
    Inst& inst = record.inst;
    const bool isNamed = reader_.peekCharacter() == '%';
    const Value value = getValue(isNamed ? names_.parseName(reader_) : names_.allocateIndex());
    names_.defineOnce(value.index, start);
    if (isNamed) {
      reader_.expectToken(":");
      inst.type = parseType();
      reader_.expectToken("=");
    }
    const Position opPosition = reader_.getPosition();
    inst.op = Op(reader_.parseKeyword(getOpKeywords(), "an opcode"));
    if (inst.op == Op::Const) reader_.throwError(opPosition, "a constant is written as an operand");
    if (block_ == kNoBlock && !isOutsideBlocks(inst.op)) reader_.throwError(start, "expected a block label");
    record.site.isCall = inst.op == Op::Call;
    parseLeadingImmediate(inst);
    const Values operands = inst.op == Op::Phi ? parsePhiOperands(value, opPosition) : parseOperands();
    text::parseFields(reader_, record);
    if (!reader_.isAtLineEnd()) reader_.throwExpected("a field or the end of the line");
    checkInst(record, operands, opPosition);
    addInst(value, record);
    function_.setOperands(value, operands);
  }

  Values parseOperands() {
    Values operands;
    if (!isAtOperand()) return operands;
    do operands.push_back(parseOperand());
    while (reader_.consumeToken(","));
    return operands;
  }

  Values parsePhiOperands(Value value, Position position) {
    Phi& phi = phis_.emplace_back(value, position);
    Values operands;
    if (reader_.peekCharacter() != '[') return operands;
    do {
      reader_.expectToken("[");
      operands.push_back(parseOperand());
      reader_.expectToken(",");
      phi.incomingBlocks.push_back(cfgParser_.parseReference());
      reader_.expectToken("]");
    } while (reader_.consumeToken(","));
    return operands;
  }

  void parseLeadingImmediate(Inst& inst) {
    if (hasTargetInstInfo(inst.op)) inst.imm = parseTargetOperation(inst.op);
    if (isComparison(inst.op)) inst.imm = parseComparison(inst.op).toImmediate();
    switch (inst.op) {
      case Op::Input: parseInput(inst); break;
      case Op::Argument:
      case Op::ReadRegister:
      case Op::WriteRegister:
        inst.imm = target_.isVliw() ? reader_.parseUnsigned(UINT16_MAX)
                                    : reader_.parseRegister().getRegister().getNumber();
        break;
      case Op::AbstractArgument: inst.imm = reader_.parseUnsigned(UINT32_MAX); break;
      case Op::Symbol: inst.imm = reader_.parseSymbol(); break;
      case Op::TemporalCopy: inst.imm = cfgParser_.parseReference(); break;
      case Op::Lifetime: inst.imm = reader_.parseKeyword(kLifetimeNames, "start or end"); break;
      case Op::Export:
        inst.imm =
            Export{.target = uint16_t(text::parseAssemblyModifiers(reader_, isa::Op::exp).offset)}.toImmediate();
        break;
      default: break;
    }
  }

  void parseInput(Inst& inst) {
    const Position position = reader_.getPosition();
    const unsigned kind = reader_.parseKeyword(kPreloadedValueNames, "a preloaded value");
    const std::string name(kPreloadedValueNames[kind]);
    const Inst input = makeInputInst(PreloadedValue(kind), target_);
    if (function_.preloadedValues[kind]) reader_.throwError(position, "input " + name + " is defined twice");
    if (inst.type != input.type)
      reader_.throwError(position, "input " + name + " has type b" + std::to_string(getBitWidth(input.type)));
    inst = input;
  }

  Comparison parseComparison(Op op) {
    Comparison comparison;
    if (op == Op::FCmp) comparison.outcomes = reader_.parseKeyword(kFloatPredicateNames, "a predicate of fcmp");
    if (op == Op::ICmp) {
      const unsigned index = reader_.parseKeyword(kIntegerPredicateNames, "a predicate of icmp");
      comparison = {uint8_t(index % 8), index >= 8};
    }
    comparison.type = tryParseType().value_or(Type::B32);
    return comparison;
  }

  uint64_t parseTargetOperation(Op op) {
    if (target_.isVliw())
      return VliwInstInfo{VliwInstInfo::Kind(reader_.parseKeyword(kVliwKindNames, "an R600 operation"))}
          .toImmediate();
    TargetInstInfo info{};
    parseValue(reader_, info.op, text::Mnemonic{});
    info.payload = encodePayload(op, info.op, text::parseAssemblyModifiers(reader_, info.op));
    return info.toImmediate();
  }

  /// Rejects what would make known-bits inference or the verifier index out of bounds.
  void checkInst(const InstRecord& record, const Values& operands, Position position) const {
    const Op op = record.inst.op;
    const auto [min, max] = getOperandCountRange(record);
    const std::string name(getOpKeywords()[unsigned(op)]);
    if (operands.size() < min || operands.size() > max)
      reader_.throwError(position, "the operand count of this " + name + " must be " + std::to_string(min) +
                                       (max == min ? "" : " to " + std::to_string(max)) + ", not " +
                                       std::to_string(operands.size()));
    if (op == Op::FrameAddress && record.inst.imm >= function_.frame.size())
      reader_.throwError(position, "stack object " + std::to_string(record.inst.imm) + " is not declared");
    const auto isFieldBound = [&](Value operand) {
      return function_.isConst(operand) && function_[operand].imm <= 32;
    };
    if ((op == Op::FieldU || op == Op::FieldS) && !(isFieldBound(operands[1]) && isFieldBound(operands[2])))
      reader_.throwError(position, "the offset and the width of " + name + " must be constants from 0 to 32");
    for (const InlineAsm::Operand& input : record.assembly.inputs)
      if (input.tiedTo >= std::ssize(record.assembly.outputs))
        reader_.throwError(position, "tied_to=" + std::to_string(input.tiedTo) + " is not the index of an output");
  }

  void addInst(Value value, const InstRecord& record) {
    Inst& inst = function_[value];
    inst = record.inst;
    annotations_[value] = {record.possibleOnes, record.signBitCount, record.sourceId};
    const auto appendEntry = [&](auto& table, const auto& entry) {
      inst.imm = table.size();
      table.push_back(entry);
    };
    if (hasMemoryOperand(inst.op)) appendEntry(function_.memoryOperands, record.access);
    if (hasSourceMemoryOperand(inst.op)) function_.memoryOperands.push_back(record.sourceAccess);
    if (hasCallSite(inst.op, record.isVliw)) appendEntry(function_.calls, record.site);
    if (inst.op == Op::AbstractCall) appendEntry(function_.abstractCalls, record.call);
    if (inst.op == Op::InlineAsm) appendEntry(function_.inlineAsms, record.assembly);
    if (inst.op == Op::Input) function_.preloadedValues[inst.imm] = value;
    if (isOutsideBlocks(inst.op)) return;
    inst.block = block_;
    (inst.op == Op::Phi ? function_.blocks[block_].phis : function_.blocks[block_].insts).push_back(value);
  }

  void orderPhiOperands(Phi phi) {
    const auto& predecessors = function_.cfg[function_[phi.value].block].preds;
    if (!std::ranges::is_permutation(phi.incomingBlocks, predecessors))
      reader_.throwError(phi.position, "a phi must have one incoming value for each predecessor of its block");
    const std::span<Value> operands = function_.getOperands(phi.value);
    for (size_t index = 0; index < operands.size(); ++index) {
      const auto found =
          std::find(phi.incomingBlocks.begin() + index, phi.incomingBlocks.end(), predecessors[index]);
      std::swap(operands[index], operands[found - phi.incomingBlocks.begin()]);
      std::swap(phi.incomingBlocks[index], *found);
    }
  }

  text::Reader& reader_;
  Function& function_;
  const Target& target_;
  text::NameTable names_;
  CfgParser cfgParser_;
  BlockId block_ = kNoBlock;
  IdVector<Value, Annotations> annotations_;
  std::vector<Phi> phis_;
};

}  // namespace

void parse(text::Reader& reader, Function& function) { Parser(reader, function).parseFunction(); }

bool parseDeclaration(text::Reader& reader, Function& function) {
  if (reader.consumeWord("tracks_sources")) {
    function.sourceMap.enableTracking();
    reader.expectLineEnd();
    return true;
  }
  return text::parseDeclaration(reader, "attributes", function.attributes) ||
         text::parseListDeclaration(reader, "call_site", function.calls) ||
         text::parseListDeclaration(reader, "unused_asm", function.inlineAsms);
}

Value addSourceValue(Function& function, SourceInstructionId sourceId) {
  if (sourceId == 0) return {};
  function.sourceMap.setSourceId(function.getValueCount(), sourceId);
  return function.insts.addElement({});
}

CfgParser::CfgParser(text::Reader& reader, Cfg& cfg) : reader_(reader), cfg_(cfg) {
  for (text::Reader scanner = reader; !scanner.isAtBodyEnd(); scanner.skipLine())
    if (isAtLabel(scanner) && !blocks_.try_emplace(scanner.peekWord(), cfg.addBlock()).second)
      scanner.throwError(scanner.getPosition(), "block " + std::string(scanner.peekWord()) + " is defined twice");
}

bool CfgParser::isAtLabel(text::Reader reader) {
  return !reader.peekWord().empty() && reader.consumeToken(reader.peekWord()) && reader.peekCharacter() == ':';
}

BlockId CfgParser::parseLabel() {
  const BlockId block = parseReference();
  reader_.expectToken(":");
  const Position position = reader_.getPosition();
  if (reader_.consumeWord("preds")) {
    reader_.expectToken("=");
    predecessorLists_.push_back({block, position, parseList()});
  }
  return block;
}

BlockId CfgParser::parseReference() {
  const Position position = reader_.getPosition();
  const std::string_view name = reader_.parseWord("a block name");
  const auto found = blocks_.find(name);
  if (found == blocks_.end()) reader_.throwError(position, "block " + std::string(name) + " is not defined");
  return found->second;
}

llvm::SmallVector<BlockId, 2> CfgParser::parseList() {
  llvm::SmallVector<BlockId, 2> blocks;
  reader_.expectToken("[");
  do blocks.push_back(parseReference());
  while (reader_.consumeToken(","));
  reader_.expectToken("]");
  return blocks;
}

void CfgParser::orderPredecessors() {
  for (const PredecessorList& list : predecessorLists_) {
    if (!std::ranges::is_permutation(list.predecessors, cfg_[list.block].preds))
      reader_.throwError(list.position, "preds must list the blocks that branch to this block");
    cfg_[list.block].preds = list.predecessors;
  }
}

}  // namespace riptide::ir
