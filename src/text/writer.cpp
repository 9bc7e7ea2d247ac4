// Formats strings, symbols, registers and constants.
#include "text/writer.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "isa/syntax/printer.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace riptide::text {
namespace {

/// Integers of a larger magnitude are usually masks or addresses, and are printed in hexadecimal.
constexpr int64_t kMaxDecimalMagnitude = 9999;

/// Returns the shortest text that reads back as `value`, or an empty string unless `value` is zero or normal.
template <typename Float>
std::string formatFloat(Float value) {
  if (value != 0 && !std::isnormal(value)) return {};
  char buffer[32];
  const std::string text(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string formatFloatBits(uint64_t bits, unsigned bitCount) {
  if (bitCount == 64) return formatFloat(std::bit_cast<double>(bits));
  if (bitCount == 32) return formatFloat(std::bit_cast<float>(uint32_t(bits)));
  if (bits > UINT16_MAX) return {};
  return formatFloat(llvm::APFloat(llvm::APFloat::IEEEhalf(), llvm::APInt(16, bits)).convertToFloat());
}

}  // namespace

bool isWord(std::string_view text) { return !text.empty() && std::ranges::all_of(text, isWordCharacter); }

std::string formatRegister(PhysicalRegister first, unsigned dwordCount) {
  std::string name;
  isa::printRegister(name, isa::makeRegisterOperand(first, dwordCount));
  return name;
}

void Writer::printString(std::string_view text) const {
  out << '"';
  llvm::printEscapedString(text, out);
  out << '"';
}

void Writer::printSymbol(uint32_t symbol) const {
  const std::string_view name = getSymbolName(symbol);
  out << '@';
  if (isWord(name))
    out << name;
  else
    printString(name);
}

void Writer::printConstant(uint64_t bits, unsigned bitCount, bool isFloat) const {
  const std::string fraction = isFloat ? formatFloatBits(bits, bitCount) : "";
  const int64_t integer = bitCount == 64 ? int64_t(bits) : int32_t(bits);
  if (!fraction.empty())
    out << fraction << (bitCount == 16 ? ":b16" : "");
  else if (integer >= -kMaxDecimalMagnitude && integer <= kMaxDecimalMagnitude)
    out << integer;
  else
    out << llvm::format_hex(bits, 0);
  if (bitCount == 64) out << ":b64";
}

}  // namespace riptide::text
