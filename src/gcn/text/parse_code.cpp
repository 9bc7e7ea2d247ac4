// Parses gcn::Code, one line of assembly at a time.
#include "gcn/text/code_syntax.h"
#include "gcn/text/text.h"
#include "ir/parse.h"
#include "text/field_parser.h"
#include "text/name_table.h"

namespace riptide::gcn {
namespace {

using text::Position;

class Parser {
 public:
  Parser(text::Reader& reader, Code& code, Function& function, ir::Function& source)
      : reader_(reader), code_(code), function_(function), source_(source), labels_(reader, kLabelPrefix, 0) {}

  void parseFunction() {
    while (ir::parseDeclaration(reader_, source_) || text::parseDeclaration(reader_, "code", code_)) continue;
    while (!reader_.isAtBodyEnd()) parseStatement();
    if (code_.insts.empty()) reader_.throwExpected("an instruction");
    labels_.requireAllDefined();
    code_.labelCount = std::max(code_.labelCount, labels_.getIndexCount());
    for (size_t index = 0; index < code_.insts.size(); ++index) checkInst(index);
  }

 private:
  void parseStatement() {
    const Position position = reader_.getPosition();
    const std::string_view statement = reader_.takeTextUntil('{');
    const auto findLabel = [&](std::string_view name) { return labels_.getIndex(name, position); };
    const llvm::SmallVector<isa::Inst, 2> insts = reader_.reportErrorsAt(
        position, [&] { return assembleStatement(statement, *reader_.target, findLabel, reader_.internSymbol); });
    if (insts.empty()) reader_.throwError(position, "expected an instruction");

    llvm::SmallVector<CodeInstRecord, 2> records;
    for (const isa::Inst& inst : insts) records.push_back({inst});
    while (reader_.consumeToken("{")) {
      text::parseFields(reader_, reader_.consumeToken("::") ? records.back() : records.front());
      reader_.expectToken("}");
    }
    reader_.expectLineEnd();
    for (const CodeInstRecord& record : records) addInst(record, position);
  }

  void addInst(const CodeInstRecord& record, Position position) {
    isa::Inst& inst = code_.insts.emplace_back(record.inst);
    positions_.push_back(position);
    if (record.inheritsSource) inst.origin = function_.insts.addElement({.pseudo = Pseudo::Reload}).index;
    if (record.sourceId)
      inst.origin = function_.insts.addElement({.origin = ir::addSourceValue(source_, *record.sourceId)}).index;
    if (inst.op != isa::Op::label && inst.fixup != isa::Fixup::Label) return;
    const auto label = uint32_t(inst.fields.offset);
    if (label >= labels_.getIndexCount())
      reader_.throwError(position, "label " + std::to_string(label) + " is not defined");
    if (inst.op == isa::Op::label) labels_.defineOnce(label, position);
  }

  /// Rejects what only fields in braces can express, and would make a pass index out of bounds.
  void checkInst(size_t index) const {
    const isa::Inst& inst = code_.insts[index];
    const bool isFollowedByDualY =
        index + 1 < code_.insts.size() && code_.insts[index + 1].form == isa::Form::DualY;
    if ((inst.form == isa::Form::DualX) != isFollowedByDualY || (index == 0 && inst.form == isa::Form::DualY))
      reader_.throwError(positions_[index], "the forms dual_x and dual_y must come in pairs");
    if (isa::isRelocation(inst.fixup) && inst.symbol == ir::kIndirect)
      reader_.throwError(positions_[index], "a relocation requires a symbol");
    const bool isLabelDifference = inst.fixup == isa::Fixup::LabelLo || inst.fixup == isa::Fixup::LabelHi;
    if (isLabelDifference && std::max(inst.symbol, inst.literal) >= code_.labelCount)
      reader_.throwError(positions_[index], "a label of the difference is not defined");
  }

  text::Reader& reader_;
  Code& code_;
  Function& function_;
  ir::Function& source_;
  text::NameTable labels_;
  std::vector<Position> positions_;  // of each instruction
};

}  // namespace

void parseCode(text::Reader& reader, Code& code, Function& function, ir::Function& source) {
  function.source = &source;
  Parser(reader, code, function, source).parseFunction();
}

}  // namespace riptide::gcn
