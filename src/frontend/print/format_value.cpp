// Formats names, constants and attributes.
#include <bit>
#include <cmath>

#include "frontend/print/formatter.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::source {
namespace {

/// A constant is a DAG, whose text can be exponentially larger, so longer text is abbreviated. Trades the
/// completeness of a listing for its length.
constexpr size_t kMaxConstantBytes = 512;
/// Wider integers are printed in hexadecimal, because conversion to decimal takes quadratic time.
constexpr unsigned kMaxDecimalBits = 1024;

/// Like LLVM, uses decimal only if six digits after the point are exact.
std::string formatDouble(const llvm::APFloat& value) {
  llvm::SmallString<32> text;
  value.toString(text, /*FormatPrecision=*/6, /*FormatMaxPadding=*/0, /*TruncateZero=*/false);
  if (value.isFinite() && llvm::APFloat(llvm::APFloat::IEEEdouble(), text).bitwiseIsEqual(value))
    return text.str().str();
  return "0x" + llvm::utohexstr(value.bitcastToAPInt().getZExtValue());
}

/// APFloat's conversion would make a signalling NaN quiet.
llvm::APFloat extendFloat(uint32_t bits) {
  const float value = std::bit_cast<float>(bits);
  if (!std::isnan(value)) {
    llvm::APFloat extended(value);
    bool losesInformation = false;
    extended.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &losesInformation);
    return extended;
  }
  const uint64_t sign = bits >> 31, payload = bits & 0x7fffff;
  return {llvm::APFloat::IEEEdouble(), llvm::APInt(64, sign << 63 | uint64_t{0x7ff} << 52 | payload << 29)};
}

std::string formatNumber(const Type& type, const llvm::APInt& bits) {
  const auto formatHex = [&](unsigned offset, unsigned width) {
    return llvm::utohexstr(bits.extractBitsAsZExtValue(width, offset), /*LowerCase=*/false, width / 4);
  };
  switch (type.kind) {
    case TypeKind::Half: return "0xH" + formatHex(0, 16);
    case TypeKind::Bfloat: return "0xR" + formatHex(0, 16);
    case TypeKind::Float: return formatDouble(extendFloat(uint32_t(bits.getZExtValue())));
    case TypeKind::Double: return formatDouble({llvm::APFloat::IEEEdouble(), bits});
    case TypeKind::X86Fp80: return "0xK" + formatHex(64, 16) + formatHex(0, 64);
    case TypeKind::Fp128: return "0xL" + formatHex(0, 64) + formatHex(64, 64);
    case TypeKind::PpcFp128: return "0xM" + formatHex(0, 64) + formatHex(64, 64);
    default: break;
  }
  if (type.isInteger(1)) return bits.isZero() ? "false" : "true";
  if (bits.isSignedIntN(64)) return std::to_string(bits.getSExtValue());
  if (bits.isSignedIntN(kMaxDecimalBits)) return llvm::toString(bits, 10, /*Signed=*/true);
  std::string text = "u0x";
  for (unsigned word = bits.getActiveWords(); word-- != 0;)
    text += llvm::utohexstr(bits.getRawData()[word], /*LowerCase=*/false, 16);
  return text;
}

std::string formatMemoryEffects(uint64_t effects) {
  constexpr const char* kAccesses[] = {"none", "read", "write", "readwrite"};
  const auto getAccess = [&](uint64_t readBit) { return effects / readBit % std::size(kAccesses); };
  const uint64_t otherAccess = getAccess(memory_effect::kReadsOther);
  llvm::SmallVector<std::string, 3> parts;
  if (otherAccess != 0 || effects == 0) parts.push_back(kAccesses[otherAccess]);
  for (const auto& [location, readBit] : {std::pair("argmem: ", memory_effect::kReadsArguments),
                                          std::pair("inaccessiblemem: ", memory_effect::kReadsInaccessible)})
    if (getAccess(readBit) != otherAccess) parts.push_back(std::string(location) + kAccesses[getAccess(readBit)]);
  return llvm::join(parts, ", ");
}

std::string formatDenormalModes(uint64_t modes) {
  constexpr const char* kModes[] = {"ieee", "preservesign", "positivezero", "dynamic"};
  const auto formatPair = [&](uint64_t pair) {
    return std::string(kModes[pair & 3]) + '|' + kModes[pair >> 2 & 3];
  };
  return formatPair(modes) + ", float: " + formatPair(modes >> 4);
}

}  // namespace

Formatter::Formatter(const SourceModule& module, const Body* body) : module_(module), body_(body) {
  if (body != nullptr) numberLocals();
}

/// Does not use Value::id or Body::blocks, which an unfinished body lacks.
void Formatter::numberLocals() {
  unsigned nextNumber = 0;
  const auto chooseName = [&](llvm::StringRef name) {
    return name.empty() ? std::to_string(nextNumber++) : formatName(name);
  };
  for (const auto [argument, name] : llvm::zip(body_->arguments, body_->argumentNames))
    valueTexts_[&argument] = '%' + chooseName(name);
  bool startsBlock = true;
  for (const Operation* instruction : body_->instructions) {
    if (startsBlock) blockNames_.push_back(chooseName(body_->blockNames.lookup(uint32_t(blockNames_.size()))));
    if (!instruction->type->isVoid())
      valueTexts_[instruction] = '%' + chooseName(body_->instructionNames.lookup(instruction));
    startsBlock = isTerminator(instruction->opcode);
  }
}

std::string Formatter::formatString(llvm::StringRef text) {
  std::string result = "\"";
  llvm::raw_string_ostream stream(result);
  llvm::printEscapedString(text, stream);
  return result + '"';
}

std::string Formatter::formatName(llvm::StringRef name) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || c == '-' || c == '.' || c == '_'; };
  return !name.empty() && !llvm::isDigit(name[0]) && llvm::all_of(name, isPlain) ? name.str() : formatString(name);
}

std::string Formatter::formatGlobalName(const Global& global) {
  if (!global.name.empty()) return '@' + formatName(global.name);
  if (globalNumbers_.empty()) {
    globalNumbers_.resize(module_.globals.size());
    uint32_t nextNumber = 0;
    const auto numberGlobals = [&](const auto& globals) {
      for (const Global* other : globals)
        if (other->name.empty()) globalNumbers_[other->id] = nextNumber++;
    };
    numberGlobals(module_.variables);
    numberGlobals(module_.aliases);
    numberGlobals(module_.functions);
  }
  return '@' + std::to_string(globalNumbers_[global.id]);
}

std::string Formatter::formatBlockName(uint32_t block) const {
  return block < blockNames_.size() ? blockNames_[block] : "<badref>";
}

std::string Formatter::formatValue(const Value& value) {
  if (const auto found = valueTexts_.find(&value); found != valueTexts_.end()) return found->second;
  if (const auto* metadata = llvm::dyn_cast<MetadataValue>(&value)) return formatMetadata(metadata->metadata);
  if (const auto* assembly = llvm::dyn_cast<InlineAsm>(&value))
    return (assembly->hasSideEffects ? "asm sideeffect " : "asm ") + formatString(assembly->text) + ", " +
           formatString(assembly->constraints);
  if (const auto* global = llvm::dyn_cast<Global>(&value)) return formatGlobalName(*global);
  if (!value.isConstant) return "<badref>";
  std::string text = formatConstant(value);
  if (text.size() > kMaxConstantBytes) text = abbreviateConstant(text);
  return valueTexts_[&value] = std::move(text);
}

std::string Formatter::abbreviateConstant(const std::string& text) {
  return text.substr(0, kMaxConstantBytes) + "...";
}

std::string Formatter::formatOperand(const Value& value) {
  const std::string text = formatType(*value.type) + ' ';
  return text + formatValue(value);
}

std::string Formatter::formatOperands(llvm::ArrayRef<const Value*> operands) {
  std::string text;
  for (const Value* operand : operands) text += (text.empty() ? "" : ", ") + formatOperand(*operand);
  return text;
}

std::string Formatter::formatConstant(const Value& constant) {
  const Type& type = *constant.type;
  switch (constant.opcode) {
    case Opcode::Number: return formatNumber(type, llvm::cast<Number>(constant).getBits());
    case Opcode::Null: return type.isPointer() ? "null" : type.kind == TypeKind::Token ? "none" : "zeroinitializer";
    case Opcode::Undef: return "undef";
    case Opcode::Poison: return "poison";
    case Opcode::OtherConstant: return "<unsupported>";
    case Opcode::Splat: return "splat (" + formatOperand(*constant.getOperand(0)) + ')';
    case Opcode::Data:
    case Opcode::Aggregate:
      if (llvm::isa<Data>(constant) && type.isArray() && type.getMemberType()->isInteger(8))
        return 'c' + formatString(llvm::cast<Data>(constant).bytes);
      if (type.isArray()) return '[' + formatMembers(constant) + ']';
      if (type.isVector()) return '<' + formatMembers(constant) + '>';
      return type.isPacked ? "<{ " + formatMembers(constant) + " }>" : "{ " + formatMembers(constant) + " }";
    default: return formatOperation(llvm::cast<Operation>(constant));
  }
}

std::string Formatter::formatMembers(const Value& constant) {
  const auto* data = llvm::dyn_cast<Data>(&constant);
  if (data == nullptr) return formatOperands(constant.getOperands());
  const Type& elementType = *constant.type->getMemberType();
  const std::string prefix = formatType(elementType) + ' ';
  std::string text;
  for (uint64_t i = 0; i < constant.type->memberCount; ++i)
    text += (i == 0 ? "" : ", ") + prefix + formatNumber(elementType, {elementType.bitWidth, data->getElement(i)});
  return text;
}

std::string Formatter::formatAttribute(const Attribute& attribute) {
  if (attribute.kind == AttributeKind::String)
    return formatString(attribute.key) + (attribute.value.empty() ? "" : '=' + formatString(attribute.value));
  if (attribute.kind == AttributeKind::Alignment) return "align " + std::to_string(attribute.integer);
  const std::string keyword = attribute.getName().str();
  std::string arguments;
  switch (getPayload(attribute.kind)) {
    case AttributePayload::None: return keyword;
    case AttributePayload::Ignored: return {};
    case AttributePayload::Integer:
    case AttributePayload::Alignment: arguments = std::to_string(attribute.integer); break;
    case AttributePayload::Memory: arguments = formatMemoryEffects(attribute.integer); break;
    case AttributePayload::Denormals: arguments = formatDenormalModes(attribute.integer); break;
    case AttributePayload::Type:
      if (attribute.type == nullptr) return keyword;
      arguments = formatType(*attribute.type);
      break;
    case AttributePayload::Range: {
      const auto formatBound = [&](uint64_t bound) {
        return std::to_string(llvm::SignExtend64(bound, std::min(attribute.type->bitWidth, 64U)));
      };
      arguments = formatType(*attribute.type) + ' ' + formatBound(attribute.integer) + ", " +
                  formatBound(attribute.upperBound);
    }
  }
  return keyword + '(' + arguments + ')';
}

std::string Formatter::formatAttributes(const AttributeSet& attributes) {
  std::string text;
  for (const Attribute& attribute : attributes.getAll())
    if (const std::string word = formatAttribute(attribute); !word.empty()) text += ' ' + word;
  return text;
}

std::string Formatter::formatLinkage(const Global& global) {
  constexpr const char* kLinkages[] = {"",           " available_externally",
                                       " linkonce",  " linkonce_odr",
                                       " weak",      " weak_odr",
                                       " appending", " internal",
                                       " private",   " extern_weak",
                                       " common"};
  constexpr const char* kVisibilities[] = {"", " hidden", " protected"};
  const bool isImplicitlyLocal = global.hasLocalLinkage() || (global.visibility != Visibility::Default &&
                                                              global.linkage != Linkage::ExternalWeak);
  return std::string(kLinkages[unsigned(global.linkage)]) +
         (global.isDsoLocal && !isImplicitlyLocal ? " dso_local" : "") + kVisibilities[unsigned(global.visibility)];
}

}  // namespace riptide::source
