// The assembler. Splits the text into statements and parses the operands that each operation's `OpInfo` lists. Then
// tries each encoding that the mnemonic and modifiers allow, shortest first, until one is legal.
#include "isa/assembler/parser.h"

#include <algorithm>
#include <utility>

#include "isa/assembler/find_op.h"
#include "isa/assembler/parse_fields.h"
#include "isa/encoding/decoder.h"
#include "isa/encoding/encoder.h"
#include "isa/encoding/legality.h"
#include "isa/image.h"
#include "isa/operands.h"
#include "support/error.h"

namespace riptide::isa {
namespace {

using namespace syntax;

/// The label table. A numeric local label may be redefined: `1f` refers to the next definition and `1b` to the
/// previous one.
class LabelTable {
 public:
  explicit LabelTable(std::vector<std::string>& names) : names_(names), table_(names) {}

  uint32_t defineLabel(std::string_view name, const Lexer& lexer) {
    const uint32_t label =
        isNumber(name) ? getLocalLabelId(name, ++definitionCounts_[std::string(name)]) : table_.internName(name);
    isDefined_.resize(names_.size());
    if (isDefined_[label]) lexer.throwSyntaxError("label '" + std::string(name) + "' is defined twice");
    isDefined_[label] = true;
    return label;
  }

  /// Returns the ID of the label that `identifier` refers to, or nullopt if `identifier` is empty or a number.
  std::optional<uint32_t> referenceLabel(std::string_view identifier) {
    if (identifier.empty()) return std::nullopt;
    if (!isNumber(identifier.substr(0, 1))) return table_.internName(identifier);
    const std::string_view number = identifier.substr(0, identifier.size() - 1);
    if (!isNumber(number) || (identifier.back() != 'f' && identifier.back() != 'b')) return std::nullopt;
    return getLocalLabelId(number, definitionCounts_[std::string(number)] + (identifier.back() == 'f' ? 1 : 0));
  }

  void requireAllDefined() {
    isDefined_.resize(names_.size());
    const auto missing = std::find(isDefined_.begin(), isDefined_.end(), false);
    if (missing != isDefined_.end())
      throw Error("the label '" + names_[missing - isDefined_.begin()] + "' is not defined");
  }

 private:
  static bool isNumber(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  }
  uint32_t getLocalLabelId(std::string_view number, unsigned ordinal) {
    return table_.internName(std::string(number) + "." + std::to_string(ordinal));
  }

  std::vector<std::string>& names_;
  NameTable table_;
  std::vector<bool> isDefined_;
  std::unordered_map<std::string, unsigned> definitionCounts_;
};

struct Suffix {
  char text[9];
  bool allowsE32;
  bool allowsE64;
  Form modifiers;
};

constexpr Suffix kSuffixes[] = {
    {"_e64_dpp", false, true, Form::Dpp}, {"_e32", true, false, Form::Native}, {"_e64", false, true, Form::Native},
    {"_sdwa", true, false, Form::Sdwa},   {"_dpp", true, true, Form::Dpp},     {"", true, true, Form::Native},
};

/// dst_sel:DWORD dst_unused:UNUSED_PRESERVE, and DWORD for both sources.
constexpr uint32_t kDefaultSdwaControl = 0x6626;

/// Returns the number of operands in `text` before `::`, by counting the commas outside brackets.
unsigned countOperands(std::string_view text) {
  unsigned count = text.empty() ? 0 : 1;
  int depth = 0;
  for (const char character : text.substr(0, text.find("::"))) {
    if (character == '[' || character == '(') ++depth;
    if (character == ']' || character == ')') --depth;
    if (character == ',' && depth == 0) ++count;
  }
  return count;
}

std::string convertToLowerCase(std::string_view text) {
  std::string lower(text);
  for (char& character : lower)
    character = character >= 'A' && character <= 'Z' ? char(character - 'A' + 'a') : character;
  return lower;
}

enum class Legality : uint8_t { Required, Unchecked };

class InstParser {
 public:
  InstParser(Lexer& lexer, LabelTable& labels, NameTable& symbols, Legality legality)
      : lexer_(lexer), target_(lexer.getTarget()), labels_(labels), symbols_(symbols), legality_(legality) {}

  Inst parseInst(std::string_view mnemonic) {
    const Suffix& suffix = *std::ranges::find_if(
        kSuffixes, [&](const Suffix& candidate) { return mnemonic.ends_with(candidate.text); });
    mnemonic.remove_suffix(std::string_view(suffix.text).size());
    const std::optional<Op> op = findOp(mnemonic, target_);
    if (!op) lexer_.throwSyntaxError("unknown instruction");
    if (!isAvailable(*op, target_))
      lexer_.throwSyntaxError("instruction is not supported on " + std::string(target_.processor->name));
    inst_.op = *op;
    parseOperands();
    const Form requestedForm = parseModifiers(lexer_, inst_, sdwaControl_);
    completeMemoryOperands();
    chooseForm(suffix, requestedForm);
    return inst_;
  }

  Inst parseDualComponent(std::string_view mnemonic, Form form) {
    const std::optional<Op> op = findDualOp(mnemonic);
    if (!op) lexer_.throwSyntaxError("unknown instruction");
    inst_ = {.op = *op, .form = form};
    parseOperands();
    return inst_;
  }

 private:
  /// Returns the operand list to parse. The modifiers determine whether a memory operation has a result, but follow
  /// the operands, so this is inferred from `operandCount`.
  AsmOperandList getExpectedOperands(unsigned operandCount) const {
    const OpInfo& opInfo = getOpInfo(inst_.op);
    const AsmOperandList defaultOperands = getAsmOperands(inst_, target_);
    if (!isVectorMemory(opInfo.format) || defaultOperands.count == operandCount) return defaultOperands;
    Inst other = inst_;
    other.fields.flags = opInfo.hasTrait(trait::kAtomic) ? flag::kGlc : flag::kLds;
    const AsmOperandList alternative = getAsmOperands(other, target_);
    return alternative.count == operandCount ? alternative : defaultOperands;
  }

  void parseOperands() {
    const OpInfo& opInfo = getOpInfo(inst_.op);
    const unsigned operandCount = countOperands(lexer_.getRemainingText());
    const AsmOperandList asmOperands = getExpectedOperands(operandCount);
    const bool omitsVcc = operandCount < asmOperands.count && isE32VectorAlu(getFormat(inst_.op, target_));
    bool isFirst = true;
    for (const uint8_t asmOperand : asmOperands) {
      if (omitsVcc && asmOperand < kImmediate && getOperandInfo(opInfo, asmOperand).type == OperandType::Mask) {
        getOperand(inst_, asmOperand) = makeRegisterOperand(reg::kVcc, target_.getLaneMaskDwordCount());
        continue;
      }
      if (lexer_.isAtEnd() && opInfo.immediate == Immediate::Optional) return;
      if (!isFirst) lexer_.consumeToken(",");
      isFirst = false;
      if (lexer_.isAtEnd()) lexer_.throwSyntaxError("too few operands");
      parseAsmOperand(asmOperand);
    }
  }

  void parseAsmOperand(uint8_t asmOperand) {
    Fields& fields = inst_.fields;
    switch (asmOperand) {
      case kImmediate: return parseImmediateOrLabel();
      case kControl: fields.control = uint32_t(lexer_.parseInteger(0, 127)); break;
      case kOffset: fields.offset = int32_t(lexer_.parseInteger(INT32_MIN, INT32_MAX)); break;
      case kSmemOffset: return parseSmemOffset();
      case kParameter: fields.control = lexer_.parseKeyword(KeywordTable::Parameter); break;
      case kExportTarget: fields.offset = parseExportTarget(lexer_); break;
      case kImageAddress: return parseImageAddress();
      default: return parseOperand(lexer_, inst_, asmOperand, symbols_);
    }
  }

  void parseImmediateOrLabel() {
    const OpInfo& opInfo = getOpInfo(inst_.op);
    const auto label =
        opInfo.immediate == Immediate::Branch ? labels_.referenceLabel(lexer_.peekIdentifier()) : std::nullopt;
    if (!label) {
      inst_.fields.offset = parseImmediate(lexer_, opInfo);
      return;
    }
    lexer_.lexIdentifier();
    inst_.fixup = Fixup::Label;
    inst_.fields.offset = int32_t(*label);
  }

  void parseSmemOffset() {
    if (const std::optional<Operand> operand = tryParseRegister(lexer_)) {
      inst_.src[1] = *operand;
      return;
    }
    const int32_t unitBytes = target_.isAtLeast(Generation::Gfx8) ? 1 : 4;
    inst_.fields.offset = int32_t(lexer_.parseInteger(INT32_MIN / unitBytes, INT32_MAX / unitBytes)) * unitBytes;
  }

  void parseImageAddress() {
    if (!lexer_.consumeToken("[")) return parseOperand(lexer_, inst_, kSrc0, symbols_);
    parseOperand(lexer_, inst_, kSrc0, symbols_);
    while (lexer_.consumeToken(",")) {
      const std::optional<Operand> address = tryParseRegister(lexer_);
      if (!address || !address->isVgpr()) lexer_.throwSyntaxError("image address operands must be VGPRs");
      if (inst_.fields.nsaCount == std::size(inst_.nsa))
        lexer_.throwSyntaxError("image address has more than " + std::to_string(std::size(inst_.nsa) + 1) +
                                " NSA operands");
      nsaDwordCounts_[inst_.fields.nsaCount] = address->dwordCount;
      inst_.nsa[inst_.fields.nsaCount++] = uint8_t(address->getRegisterIndex());
    }
    lexer_.expectToken("]");
  }

  void completeMemoryOperands() {
    const OpInfo& opInfo = getOpInfo(inst_.op);
    const bool isScalar = opInfo.format == Format::Smem;
    // `null` is equivalent to an absent operand.
    if (isScalar && inst_.src[1].code == reg::kNull && target_.isAtLeast(Generation::Gfx10)) inst_.src[1] = {};
    if (isFlatFamily(opInfo.format) && inst_.src[2].code == reg::kNull) inst_.src[2] = {};
    if (opInfo.hasTrait(trait::kAtomic) && (isScalar || isBufferOrImage(opInfo.format)))
      if (const unsigned dwordCount = getOperandDwordCount(inst_, kDst0, target_))
        inst_.dst[0] = {inst_.src[isScalar ? 2 : 1].code, uint8_t(dwordCount)};
    if (opInfo.format != Format::Mimg) return;
    for (unsigned i = 0; i < inst_.fields.nsaCount; ++i)
      if (nsaDwordCounts_[i] != getImageAddressOperand(inst_, i + 1, target_).dwordCount)
        lexer_.throwSyntaxError("image address operand " + std::to_string(i + 1) +
                                " has the wrong width (dword count " + std::to_string(nsaDwordCounts_[i]) +
                                ", expected " +
                                std::to_string(getImageAddressOperand(inst_, i + 1, target_).dwordCount) + ")");
  }

  /// Sets `inst_.form` to `form` if that is legal, and returns whether it is. Otherwise records the rejected form.
  bool tryForm(Form form) {
    Inst candidate = inst_;
    candidate.form = form;
    if (form == Form::Sdwa) candidate.fields.control = sdwaControl_;
    if (verifyInst(candidate, target_) != nullptr) {
      rejectedInst_ = candidate;
      return false;
    }
    inst_ = candidate;
    return true;
  }

  void chooseForm(const Suffix& suffix, Form requestedForm) {
    const bool isDpp = requestedForm == Form::Dpp || requestedForm == Form::Dpp8;
    if (suffix.modifiers == Form::Dpp && !isDpp)
      lexer_.throwSyntaxError("_dpp suffix requires a DPP control modifier");
    const bool isSdwa = requestedForm == Form::Sdwa || suffix.modifiers == Form::Sdwa;
    if (isSdwa && (isDpp || !suffix.allowsE32))
      lexer_.throwSyntaxError("SDWA cannot be combined with DPP or the E64 encoding");
    const bool isVop3Only = isVop3Form(Form::Native, getFormat(inst_.op, target_));
    const Form e32Form = isSdwa ? Form::Sdwa : isDpp ? requestedForm : Form::Native;
    const Form e64Form = isDpp        ? (requestedForm == Form::Dpp ? Form::E64Dpp : Form::E64Dpp8)
                         : isVop3Only ? Form::Native
                                      : Form::E64;
    const bool allowsE32 = isSdwa || (suffix.allowsE32 && !isVop3Only && requestedForm != Form::E64);
    if (allowsE32 && tryForm(e32Form)) return;
    if (suffix.allowsE64 && !isSdwa && hasForm(inst_.op, e64Form, target_) && tryForm(e64Form)) return;
    const bool extendsSign = ((inst_.src[0].mods | inst_.src[1].mods) & mod::kSext) != 0;
    if (extendsSign && suffix.text[0] == '\0' && !isDpp && tryForm(Form::Sdwa)) return;
    if (legality_ == Legality::Required)
      lexer_.throwSyntaxError(rejectedInst_ ? describeError(*rejectedInst_, target_)
                                            : "instruction does not support this encoding");
    inst_.form = allowsE32 ? e32Form : e64Form;
    if (isSdwa) inst_.fields.control = sdwaControl_;
  }

  Lexer& lexer_;
  const Target& target_;
  LabelTable& labels_;
  NameTable& symbols_;
  Legality legality_;
  Inst inst_;
  std::optional<Inst> rejectedInst_;  // the last illegal candidate of `tryForm`
  uint32_t sdwaControl_ = kDefaultSdwaControl;
  uint8_t nsaDwordCounts_[sizeof(Inst::nsa)] = {};
};

struct DataDirective {
  std::string_view name;
  int byteCount;
};

constexpr DataDirective kDataDirectives[] = {{".byte", 1}, {".short", 2}, {".2byte", 2}, {".long", 4},
                                             {".int", 4},  {".4byte", 4}, {".quad", 8},  {".8byte", 8}};
/// Limits `.fill`. A larger value admits longer padding, and lets one statement allocate more memory.
constexpr size_t kMaxDataBytes = 1 << 22;

class Assembler {
 public:
  Assembler(const Target& target, Legality legality) : target_(target), legality_(legality) {}

  void parseStatement(std::string_view text) {
    Lexer lexer(text, target_);
    std::string_view identifier = lexer.lexIdentifier();
    while (!identifier.empty() && lexer.consumeToken(":")) {
      decodeData();
      result_.insts.push_back({.fields = {.offset = int32_t(labels_.defineLabel(identifier, lexer))}});
      identifier = lexer.lexIdentifier();
    }
    if (identifier.empty() && lexer.isAtEnd()) return;
    const std::string mnemonic = convertToLowerCase(identifier);
    if (!identifier.starts_with('.')) decodeData();
    if (identifier.starts_with('.')) {
      parseDirective(lexer, mnemonic);
    } else if (mnemonic.starts_with("v_dual_")) {
      parseDualPair(lexer, mnemonic);
    } else {
      result_.insts.push_back(InstParser(lexer, labels_, symbols_, legality_).parseInst(mnemonic));
    }
    if (!lexer.isAtEnd()) lexer.throwSyntaxError("unexpected text at the end of the statement");
  }

  ParsedAssembly finishAssembly() {
    decodeData();
    if (legality_ == Legality::Required) labels_.requireAllDefined();
    return std::move(result_);
  }

 private:
  void appendData(int64_t value, int64_t byteCount) {
    for (int64_t i = 0; i < byteCount; ++i) data_.push_back(uint8_t(value >> 8 * i));
  }

  void parseDirective(Lexer& lexer, std::string_view name) {
    if (name == ".fill") {
      const int64_t count =
          lexer.parseInteger(0, int64_t(kMaxDataBytes - std::min(kMaxDataBytes, data_.size())) / 8);
      const int64_t size = lexer.consumeToken(",") ? lexer.parseInteger(0, 8) : 1;
      const int64_t value = lexer.consumeToken(",") ? uint32_t(lexer.parseExpression()) : 0;
      for (int64_t i = 0; i < count; ++i) appendData(value, size);
      return;
    }
    const auto* entry = std::ranges::find(kDataDirectives, name, &DataDirective::name);
    if (entry == std::end(kDataDirectives))
      lexer.throwSyntaxError("unsupported directive '" + std::string(name) +
                             "': only data directives are supported");
    do appendData(lexer.parseExpression(), entry->byteCount);
    while (lexer.consumeToken(","));
  }

  /// Decodes the pending data bytes into instructions, so that waitcnt insertion and hazard mitigation can analyse
  /// them.
  void decodeData() {
    if (data_.empty()) return;
    if (!decoder_) decoder_.emplace(target_);
    for (std::span<const uint8_t> rest = data_; !rest.empty();) {
      const std::optional<DecodedInst> decoded = decoder_->decodeInst(rest);
      uint8_t reencoded[kMaxInstBytes];
      if (!decoded || verifyInst(decoded->insts[0], target_) != nullptr ||
          !std::ranges::equal(std::span(reencoded, encodeInst(decoded->insts[0], target_, reencoded)),
                              rest.first(decoded->byteCount)))
        throw Error("data directive does not encode an instruction that is valid on this processor (byte offset " +
                    std::to_string(data_.size() - rest.size()) + ")");
      result_.insts.insert(result_.insts.end(), decoded->insts, decoded->insts + decoded->instCount);
      rest = rest.subspan(decoded->byteCount);
    }
    data_.clear();
  }

  void parseDualPair(Lexer& lexer, std::string_view mnemonic) {
    InstParser parser(lexer, labels_, symbols_, legality_);
    const Inst first = parser.parseDualComponent(mnemonic, Form::DualX);
    lexer.expectToken("::");
    const Inst components[] = {first,
                               parser.parseDualComponent(convertToLowerCase(lexer.lexIdentifier()), Form::DualY)};
    if (verifyInst(components[0], target_) != nullptr)
      lexer.throwSyntaxError(describeError(components[0], target_));
    result_.insts.insert(result_.insts.end(), std::begin(components), std::end(components));
  }

  const Target& target_;
  Legality legality_;
  ParsedAssembly result_;
  LabelTable labels_{result_.labels};
  NameTable symbols_{result_.symbols};
  std::vector<uint8_t> data_;
  std::optional<Decoder> decoder_;
};

/// Removes the next line from `text`, and returns it without comments.
std::string consumeStatement(std::string_view& text) {
  std::string statement;
  while (!text.empty() && text[0] != '\n') {
    size_t length = 1;
    if (text[0] == ';' || text.starts_with("//") || (text[0] == '#' && statement.empty())) {
      length = std::min(text.find('\n'), text.size());
    } else if (text.starts_with("/*")) {
      const size_t end = text.find("*/", 2);
      if (end == std::string_view::npos) throw Error("unterminated /* comment in assembly text");
      length = end + 2;
      statement += ' ';
    } else if (!statement.empty() || (text[0] != ' ' && text[0] != '\t')) {
      statement += text[0];
    }
    text.remove_prefix(length);
  }
  text.remove_prefix(text.empty() ? 0 : 1);
  statement.erase(statement.find_last_not_of(" \t\r") + 1);
  return statement;
}

}  // namespace

ParsedAssembly parseAssembly(std::string_view text, const Target& target) {
  Assembler assembler(target, Legality::Required);
  while (!text.empty()) assembler.parseStatement(consumeStatement(text));
  return assembler.finishAssembly();
}

ParsedAssembly parseUncheckedStatement(std::string_view statement, const Target& target) {
  Assembler assembler(target, Legality::Unchecked);
  assembler.parseStatement(statement);
  return assembler.finishAssembly();
}

}  // namespace riptide::isa
