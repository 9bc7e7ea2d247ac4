// Parses each conversion of a format, so that the host's snprintf gets only valid conversions with matching types.
#include "sim/runtime/printf_format.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "sim/loader/code_object.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"
#include "sim/support/floats.h"
#include "sim/support/mnemonics.h"

namespace riptide::sim {
namespace {

/// Limits, in characters, the host memory that one conversion can use.
constexpr int kMaxFieldWidth = 1 << 16;

[[noreturn]] void throwPrintfFault(const std::string& message) {
  throw Fault(Fault::Kind::InvalidAccess, "printf: " + message);
}

struct Specifier {
  std::string flags;
  int width = 0;
  int precision = -1;
  unsigned elementCount = 1;
  unsigned integerBits = 32;
  char conversion = 0;
};

uint64_t readInteger(std::span<const uint8_t> bytes) {
  uint64_t value = 0;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof value), reinterpret_cast<uint8_t*>(&value));
  return value;
}

std::string_view consumeCharacters(std::string_view& text, std::string_view characters) {
  const std::string_view prefix = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(prefix.size());
  return prefix;
}

/// Consumes a decimal number from `text`, or `*` and the next of `arguments`.
int consumeNumber(std::string_view& text, PrintfArguments& arguments) {
  int number = 0;
  if (removePrefix(text, "*")) {
    number = int(readInteger(arguments.consumeValue()));
  } else {
    const std::string_view digits = consumeCharacters(text, "0123456789");
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
  }
  if (number < -kMaxFieldWidth || number > kMaxFieldWidth)
    throwPrintfFault("the width or precision " + std::to_string(number) + " exceeds " +
                     std::to_string(kMaxFieldWidth));
  return number;
}

/// Parses and consumes a conversion specifier. `text` starts after the `%`.
Specifier consumeSpecifier(std::string_view& text, PrintfArguments& arguments) {
  Specifier specifier;
  specifier.flags = consumeCharacters(text, "-+ #0");
  specifier.width = consumeNumber(text, arguments);
  if (removePrefix(text, ".")) specifier.precision = consumeNumber(text, arguments);
  if (removePrefix(text, "v")) specifier.elementCount = std::clamp(consumeNumber(text, arguments), 1, 16);
  const std::string_view length = consumeCharacters(text, "hljztL");
  if (!length.empty() && length != "hl") specifier.integerBits = length == "hh" ? 8 : length == "h" ? 16 : 64;
  if (text.empty()) throwPrintfFault("the format ends inside a conversion");
  specifier.conversion = text.front();
  text.remove_prefix(1);
  return specifier;
}

template <typename T>
std::string formatOnHost(const Specifier& specifier, const std::string& conversion, T value) {
  const std::string format = "%" + specifier.flags + "*.*" + conversion;
  const auto callSnprintf = [&](char* buffer, size_t size) {
    return std::snprintf(buffer, size, format.c_str(), specifier.width, specifier.precision, value);
  };
  std::string text(std::max(callSnprintf(nullptr, 0), 0), '\0');
  callSnprintf(text.data(), text.size() + 1);
  return text;
}

std::string formatElement(const Specifier& specifier, std::span<const uint8_t> bytes) {
  const std::string conversion(1, specifier.conversion);
  const uint64_t bits = readInteger(bytes);
  const unsigned integerBits = std::clamp<unsigned>(8 * bytes.size(), 8, specifier.integerBits);
  if (containsSubstring("di", conversion))
    return formatOnHost(specifier, "ll" + conversion, static_cast<long long>(signExtend(bits, integerBits)));
  if (containsSubstring("ouxX", conversion))
    return formatOnHost(specifier, "ll" + conversion,
                        static_cast<unsigned long long>(bits & makeLowMask(integerBits)));
  if (containsSubstring("fFeEgGaA", conversion))
    return formatOnHost(specifier, conversion,
                        bytes.size() == 2   ? widenFloat(bits, kF16)
                        : bytes.size() == 4 ? std::bit_cast<float>(uint32_t(bits))
                                            : std::bit_cast<double>(bits));
  if (conversion == "c") return formatOnHost(specifier, conversion, int(uint8_t(bits)));
  if (conversion == "p") return formatOnHost(specifier, "s", bits != 0 ? formatHex(bits).c_str() : "(nil)");
  if (conversion == "n") return "";
  throwPrintfFault("the conversion %" + conversion + " is not valid");
}

std::string formatArgument(const Specifier& specifier, PrintfArguments& arguments) {
  if (specifier.conversion == '%') return "%";
  if (specifier.conversion == 's') return formatOnHost(specifier, "s", arguments.consumeString().c_str());
  const std::span<const uint8_t> bytes = arguments.consumeValue();
  // A vector of three elements has the size of four.
  const size_t elementSize = bytes.size() / std::bit_ceil(specifier.elementCount);
  std::string text;
  for (unsigned i = 0; i < specifier.elementCount; ++i)
    text += (i != 0 ? "," : "") + formatElement(specifier, bytes.subspan(i * elementSize, elementSize));
  return text;
}

}  // namespace

std::span<const uint8_t> PrintfArguments::consumeBytes(size_t defaultSize) {
  size_t size = defaultSize;
  if (sizes_) {
    if (sizes_->empty()) throwPrintfFault("the format has more conversions than the metadata has arguments");
    size = sizes_->front();
    sizes_ = sizes_->subspan(1);
  }
  if (size > bytes_.size()) throwPrintfFault("the format has more conversions than the call has arguments");
  const std::span<const uint8_t> consumed = bytes_.first(size);
  bytes_ = bytes_.subspan(std::min<size_t>(roundUp(size, 4), bytes_.size()));
  return consumed;
}

std::string PrintfArguments::consumeString() {
  const size_t length = std::ranges::find(bytes_, 0) - bytes_.begin();
  const std::span<const uint8_t> bytes = consumeBytes(roundUp(length + 1, 8));
  return {bytes.begin(), std::ranges::find(bytes, 0)};
}

std::string formatPrintf(std::string_view format, PrintfArguments& arguments) {
  std::string text;
  for (size_t percent = format.find('%'); percent != format.npos; percent = format.find('%')) {
    text += format.substr(0, percent);
    format.remove_prefix(percent + 1);
    text += formatArgument(consumeSpecifier(format, arguments), arguments);
  }
  text += format;
  return text;
}

}  // namespace riptide::sim
