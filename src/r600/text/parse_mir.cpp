// Parses R600 machine IR, and checks operand counts and the nesting of control-flow markers.
#include "r600/text/syntax.h"
#include "r600/text/text.h"
#include "text/field_parser.h"
#include "text/name_table.h"

namespace riptide::r600 {
namespace {

using text::Position;
using Sources = llvm::SmallVector<Source, 8>;

class Parser {
 public:
  Parser(text::Reader& reader, Function& function) : reader_(reader), function_(function), names_(reader, "%", 1) {}

  void parseFunction() {
    text::parseDeclaration(reader_, "properties", function_);
    function_.blocks.emplace_back();
    for (; !reader_.isAtBodyEnd(); reader_.expectLineEnd()) {
      if (reader_.consumeWord("group"))
        parseGroup();
      else if (reader_.consumeWord("register"))
        parseDefinedRegister();
      else if (llvm::is_contained(kMarkerNames, reader_.peekWord()))
        parseMarker();
      else
        parseInst();
    }
    if (!openMarkers_.empty())
      reader_.throwExpected(openMarkers_.back() == ControlMarker::Loop ? "end_loop" : "end_if");
    names_.requireAllDefined();
  }

 private:
  Reg parseRegisterName() {
    const Reg reg{names_.parseName(reader_)};
    function_.regs.resize(names_.getIndexCount());
    return reg;
  }

  Reg parseDefinedRegister() {
    if (reader_.peekCharacter() != '%') reader_.throwExpected("a register");
    const Reg reg = parseSource().getReg();
    names_.markDefined(reg.index);
    return reg;
  }

  void parseGroup() {
    std::array<Reg, kChannelCount> members;
    for (unsigned channel = 0; channel < kChannelCount; ++channel) {
      if (channel != 0) reader_.expectToken(",");
      if (reader_.consumeWord("_")) continue;
      members[channel] = parseDefinedRegister();
      function_.regs[members[channel]].group = uint32_t(function_.groups.size());
    }
    function_.groups.push_back(members);
  }

  /// Returns whether the last instruction sets the predicate or, after scheduling, another of its bundle does.
  static bool endsWithPredicate(const std::vector<Inst>& insts) {
    for (const Inst& inst : llvm::reverse(insts)) {
      if (&inst != &insts.back() && (inst.endsBundle || !insts.back().endsBundle)) break;
      if (setsPredicate(inst.op)) return true;
    }
    return false;
  }

  void parseMarker() {
    using enum ControlMarker;
    const Position position = reader_.getPosition();
    const auto marker = ControlMarker(reader_.parseKeyword(kMarkerNames, "a marker"));
    const ControlMarker open = openMarkers_.empty() ? None : openMarkers_.back();
    const std::string name(kMarkerNames[unsigned(marker)]);
    if ((marker == Else && open != If) || (marker == EndIf && open != If && open != Else) ||
        (marker == EndLoop && open != Loop) || (marker == BreakIf && !llvm::is_contained(openMarkers_, Loop)))
      reader_.throwError(position,
                         name + " has no matching " + (marker == Else || marker == EndIf ? "if" : "loop"));
    if ((marker == If || marker == BreakIf) && !endsWithPredicate(function_.blocks.back().insts))
      reader_.throwError(position, name + " must follow an instruction that sets the predicate");
    if (marker == Else || marker == EndIf || marker == EndLoop) openMarkers_.pop_back();
    if (marker == If || marker == Else || marker == Loop) openMarkers_.push_back(marker);
    function_.blocks.back().marker = marker;
    function_.blocks.emplace_back();
  }

  void parseResults(Inst& inst) {
    do {
      const Position position = reader_.getPosition();
      const Reg reg = parseDefinedRegister();
      if (inst.resultCount == 0) inst.result = reg;
      if (reg != inst.getResult(inst.resultCount) || inst.resultCount == kChannelCount)
        reader_.throwError(position, "the results must be at most four consecutively numbered registers");
      ++inst.resultCount;
    } while (reader_.consumeToken(","));
    reader_.expectToken("=");
  }

  void parseInst() {
    Inst inst;
    if (reader_.peekCharacter() == '%') parseResults(inst);
    const Position position = reader_.getPosition();
    const std::string name(reader_.peekWord());
    if (llvm::is_contained(std::span(kKindNames).subspan(1), name))
      inst.kind = Inst::Kind(reader_.parseKeyword(kKindNames, "an instruction"));
    else
      inst.op = Opcode(reader_.parseKeyword(kOpcodeNames, "an instruction"));
    Sources sources;
    if (isAtSource()) {
      do sources.push_back(parseSource());
      while (reader_.consumeToken(","));
    }
    const size_t minCount = inst.kind == Inst::Kind::Alu     ? getOpcodeInfo(inst.op).sourceCount
                            : inst.kind == Inst::Kind::Fetch ? 1
                                                             : kChannelCount;
    if (sources.size() < minCount || sources.size() > inst.sourceSlots.size())
      reader_.throwError(position, name + " requires " + std::to_string(minCount) + " to " +
                                       std::to_string(inst.sourceSlots.size()) + " sources, not " +
                                       std::to_string(sources.size()));
    inst.sourceCount = uint8_t(sources.size());
    std::ranges::copy(sources, inst.sourceSlots.begin());
    text::parseFields(reader_, inst);
    function_.blocks.back().insts.push_back(inst);
  }

  bool isAtSource() {
    static constexpr std::string_view kWords[] = {"_", "queue", "literal", "constant", "previous"};
    return reader_.peekCharacter() == '%' || reader_.peekCharacter() == '@' || reader_.isAtConstant() ||
           llvm::is_contained(kWords, reader_.peekWord());
  }

  uint32_t parseBits() {
    const Position position = reader_.getPosition();
    const text::Constant constant = reader_.parseConstant();
    if (constant.dwordCount != 1) reader_.throwError(position, "expected a constant of one dword");
    return uint32_t(constant.bits);
  }

  Source parseSource() {
    if (!isAtSource()) reader_.throwExpected("a source");
    OperandRecord record{parseUnmodifiedSource()};
    const Reg reg = record.source.getReg();
    record.info = function_.regs[reg];
    text::parseBracedFields(reader_, record);
    function_.regs[reg] = record.info;
    return record.source;
  }

  Source parseUnmodifiedSource() {
    if (reader_.peekCharacter() == '%') return Source::fromReg(parseRegisterName());
    if (reader_.peekCharacter() == '@') return {.kind = Source::Kind::Symbol, .value = reader_.parseSymbol()};
    if (reader_.isAtConstant()) return Source::fromBits(parseBits());
    if (reader_.consumeWord("_")) return {};
    if (reader_.consumeWord("queue")) return Source::fromSelector(selector::kQueue);

    const std::string_view kind = reader_.parseWord("a source");
    reader_.expectToken("(");
    Source source;
    if (kind == "literal") {
      source = {.kind = Source::Kind::Literal, .value = parseBits()};
    } else if (kind == "constant") {
      source = {.kind = Source::Kind::Constant,
                .unit = uint8_t(reader_.parseUnsigned(ir::kConstantBufferCount - 1))};
      reader_.expectToken(",");
      source.value = uint32_t(reader_.parseUnsigned(kConstantBufferDwords - 1));
    } else {
      source = {.kind = Source::Kind::Previous, .unit = uint8_t(reader_.parseKeyword(kSlotNames, "a slot"))};
      reader_.expectToken(",");
      source.value = parseRegisterName().index;
    }
    reader_.expectToken(")");
    return source;
  }

  text::Reader& reader_;
  Function& function_;
  text::NameTable names_;
  std::vector<ControlMarker> openMarkers_;  // If, Else or Loop
};

}  // namespace

void parseMachineIr(text::Reader& reader, Function& function) { Parser(reader, function).parseFunction(); }

}  // namespace riptide::r600
