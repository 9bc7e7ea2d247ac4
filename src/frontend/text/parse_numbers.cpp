// Converts integer and floating-point literals.
#include <bit>
#include <charconv>

#include "frontend/text/parser.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

namespace riptide::source::text {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::StringRef;

/// Trades accepted input for the time of a conversion, which is quadratic in the length of the literal.
constexpr size_t kMaxLiteralBytes = 5000;
/// The widest type of a literal that needs more than 64 bits. Trades accepted input for the memory of each one.
constexpr unsigned kMaxWideLiteralBits = 16384;

/// Returns the value of `digits`, with four bits for each.
std::optional<APInt> convertHexDigits(StringRef digits) {
  if (digits.empty() || !llvm::all_of(digits, llvm::isHexDigit)) return std::nullopt;
  return APInt(4 * unsigned(digits.size()), digits, 16);
}

/// Returns the value of `literal` as a signed integer.
std::optional<APInt> convertWideInteger(StringRef literal) {
  if (literal[0] != 'u' && literal[0] != 's') return APInt(4 * unsigned(literal.size()) + 1, literal, 10);
  const std::optional<APInt> bits = convertHexDigits(literal.drop_front(3));
  if (!bits || bits->isZero()) return bits;
  // In an `s0x` literal, the highest set bit is the sign.
  return literal[0] == 's' ? bits->trunc(bits->getActiveBits()) : bits->zext(bits->getBitWidth() + 1);
}

const llvm::fltSemantics& getSemantics(const Type& type) {
  switch (type.kind) {
    case TypeKind::Half: return APFloat::IEEEhalf();
    case TypeKind::Bfloat: return APFloat::BFloat();
    case TypeKind::Float: return APFloat::IEEEsingle();
    case TypeKind::X86Fp80: return APFloat::x87DoubleExtended();
    case TypeKind::Fp128: return APFloat::IEEEquad();
    case TypeKind::PpcFp128: return APFloat::PPCDoubleDouble();
    default: return APFloat::IEEEdouble();
  }
}

/// Converts the bits of a double, which must be exactly representable in `type`.
std::optional<APInt> convertDoubleBits(StringRef digits, const Type& type) {
  uint64_t bits = 0;
  if (digits.getAsInteger(16, bits)) return std::nullopt;
  APFloat value(APFloat::IEEEdouble(), APInt(64, bits));
  const bool isSignaling = value.isSignaling();
  bool isInexact = false;
  value.convert(getSemantics(type), APFloat::rmNearestTiesToEven, &isInexact);
  if (isInexact) return std::nullopt;
  const APInt result = value.bitcastToAPInt();
  // The conversion has made a signalling NaN quiet.
  return isSignaling ? APFloat::getSNaN(getSemantics(type), value.isNegative(), &result).bitcastToAPInt() : result;
}

/// Converts what follows `0x`, when a letter gives the format.
std::optional<APInt> convertFormatBits(char format, StringRef digits, const Type& type) {
  const unsigned width = format == 'K' ? 80 : format == 'L' || format == 'M' ? 128 : 16;
  const std::optional<APInt> bits = convertHexDigits(digits);
  if (!bits || width != type.bitWidth || bits->getActiveBits() > width) return std::nullopt;
  // Omitted digits are leading zeros only if the literal has at most one word.
  if (width > 64 && bits->getBitWidth() != width && (format == 'K' || bits->getBitWidth() >= 64))
    return std::nullopt;
  const APInt extended = bits->zextOrTrunc(width);
  // The two words of a 128-bit format are in little-endian order.
  return width == 128 ? extended.rotl(64) : extended;
}

/// Converts `inf`, `qnan`, `nan(0x...)` or `snan(0x...)`.
std::optional<APInt> convertNonFinite(StringRef name, bool isNegative, const Type& type) {
  const llvm::fltSemantics& semantics = getSemantics(type);
  if (name == "inf") return APFloat::getInf(semantics, isNegative).bitcastToAPInt();
  if (name == "qnan") return APFloat::getQNaN(semantics, isNegative).bitcastToAPInt();
  const bool isSignaling = name.consume_front("s");
  if (!name.consume_front("nan(0x") || !name.consume_back(")")) return std::nullopt;
  const std::optional<APInt> payload = convertHexDigits(name);
  if (!payload) return std::nullopt;
  return (isSignaling ? APFloat::getSNaN : APFloat::getQNaN)(semantics, isNegative, &*payload).bitcastToAPInt();
}

/// Converts a decimal with the standard library, which is about ten times faster than APFloat.
template <typename Float, typename Bits>
std::optional<APInt> convertToHostType(StringRef literal) {
  Float value = 0;
  const std::from_chars_result result = std::from_chars(literal.begin(), literal.end(), value);
  if (result.ec != std::errc() || result.ptr != literal.end()) return std::nullopt;
  return APInt(8 * sizeof(Bits), std::bit_cast<Bits>(value));
}

/// Rounds a decimal or a C99 hexadecimal literal to `type`.
std::optional<APInt> convertFinite(StringRef literal, const Type& type) {
  std::optional<APInt> bits;
  if (type.kind == TypeKind::Float) bits = convertToHostType<float, uint32_t>(literal);
  if (type.kind == TypeKind::Double) bits = convertToHostType<double, uint64_t>(literal);
  if (bits) return bits;

  APFloat value(getSemantics(type));
  const std::optional<APFloat::opStatus> status =
      llvm::expectedToOptional(value.convertFromString(literal, APFloat::rmNearestTiesToEven));
  if (!status) return std::nullopt;
  const bool isOutOfRange =
      (*status & APFloat::opOverflow) != 0 || ((*status & APFloat::opUnderflow) != 0 && value.isZero());
  // Up to LLVM 22, a double that is out of range becomes an infinity or a zero.
  if (isOutOfRange && type.kind != TypeKind::Double) return std::nullopt;
  return value.bitcastToAPInt();
}

std::optional<APInt> convertFloat(StringRef literal, const Type& type) {
  if (literal.consume_front("f0x"))
    return 4 * literal.size() == type.bitWidth ? convertHexDigits(literal) : std::nullopt;
  const bool hasPoint = literal.contains('.');
  if (!hasPoint && literal.consume_front("0x")) {
    if (literal.empty() || !StringRef("HRKLM").contains(literal[0])) return convertDoubleBits(literal, type);
    return convertFormatBits(literal[0], literal.drop_front(), type);
  }
  const bool isNegative = literal.starts_with("-");
  const StringRef magnitude = literal.drop_front(isNegative || literal.starts_with("+") ? 1 : 0);
  if (!hasPoint) return convertNonFinite(magnitude, isNegative, type);
  return llvm::isDigit(magnitude[0]) ? convertFinite(literal, type) : std::nullopt;
}

}  // namespace

const Number* Parser::parseInteger(const Type* type) {
  if (!isAt(TokenKind::Integer) && !isAt(TokenKind::OtherInteger)) throwExpected("an integer");
  checkConstantType(type->isInteger(), type);
  const Token token = getToken();
  if (consume(TokenKind::Integer)) return pool_.createNumber(type, int64_t(token.value));

  if (token.text.size() > kMaxLiteralBytes)
    throwExpected("a number of at most " + llvm::Twine(kMaxLiteralBytes) + " characters");
  const std::optional<APInt> bits = convertWideInteger(token.text);
  if (!bits) throwExpected("hexadecimal digits");
  if (!bits->isSignedIntN(64) && type->bitWidth > kMaxWideLiteralBits)
    throwExpected("at most 64 bits in a constant whose type is wider than " + llvm::Twine(kMaxWideLiteralBits) +
                  " bits");
  advance();
  return pool_.createNumber(type, *bits);
}

const Number* Parser::parseFloat(const Type* type) {
  checkConstantType(type->isFloatingPoint(), type);
  if (getToken().text.size() > kMaxLiteralBytes)
    throwExpected("a number of at most " + llvm::Twine(kMaxLiteralBytes) + " characters");
  const std::optional<APInt> bits = convertFloat(getToken().text, *type);
  checkConstantType(bits.has_value(), type);
  advance();
  return pool_.createNumber(type, *bits);
}

}  // namespace riptide::source::text
