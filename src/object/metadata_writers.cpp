// MessagePack and YAML serialisation. The length of a MessagePack container is back-patched when the container
// ends.
#include "object/metadata_writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/MsgPack.h>
#include <llvm/Support/YAMLParser.h>

#include <algorithm>

namespace riptide::object {
namespace {

namespace first = llvm::msgpack::FirstByte;
namespace fix = llvm::msgpack::FixBits;
namespace fixMax = llvm::msgpack::FixMax;

void insertBigEndian(std::string& out, size_t position, uint32_t value, unsigned byteCount) {
  char buffer[4];
  for (unsigned i = 0; i < byteCount; ++i) buffer[i] = char(value >> 8 * (byteCount - 1 - i));
  out.insert(position, buffer, byteCount);
}

/// Returns the base-2 logarithm of the smallest field size (1, 2 or 4 bytes) that holds `value`.
unsigned getLog2ByteCount(size_t value) { return value > UINT16_MAX ? 2 : value > UINT8_MAX ? 1 : 0; }

/// Returns true if `text` is parsed as a string when written as an unquoted YAML scalar.
bool isPlainYaml(llvm::StringRef text) {
  constexpr std::string_view kNonStringScalars[] = {"y",    "n",     "yes",  "no",  "on",       "off",
                                                    "true", "false", "null", "inf", "infinity", "nan"};
  const auto isPlainChar = [](char character) {
    return llvm::isAlnum(character) || character == '_' || character == '.' || character == '-';
  };
  return !text.empty() && (llvm::isAlpha(text[0]) || text[0] == '_') && std::ranges::all_of(text, isPlainChar) &&
         std::ranges::none_of(kNonStringScalars,
                              [&](std::string_view scalar) { return text.equals_insensitive(scalar); });
}

}  // namespace

void MessagePackWriter::startItem(uint8_t firstByte) {
  if (!openContainers_.empty()) ++openContainers_.back().itemCount;
  out_ += char(firstByte);
}

void MessagePackWriter::beginContainer(bool isArray) {
  startItem(0);
  openContainers_.push_back({out_.size() - 1, 0, isArray});
}

void MessagePackWriter::endContainer() {
  const auto [headerOffset, itemCount, isArray] = openContainers_.pop_back_val();
  const uint32_t length = isArray ? itemCount : itemCount / 2;
  if (length <= fixMax::Array) {
    out_[headerOffset] = char((isArray ? fix::Array : fix::Map) | length);
    return;
  }
  const bool isLong = length > UINT16_MAX;
  out_[headerOffset] =
      char(isArray ? (isLong ? first::Array32 : first::Array16) : (isLong ? first::Map32 : first::Map16));
  insertBigEndian(out_, headerOffset + 1, length, isLong ? 4 : 2);
}

void MessagePackWriter::writeString(std::string_view value) {
  if (value.size() <= fixMax::String) {
    startItem(fix::String | value.size());
  } else {
    const unsigned log2Bytes = getLog2ByteCount(value.size());
    startItem(first::Str8 + log2Bytes);
    insertBigEndian(out_, out_.size(), value.size(), 1 << log2Bytes);
  }
  out_ += value;
}

void MessagePackWriter::writeInteger(uint32_t value) {
  if (value <= fixMax::PositiveInt) return startItem(value);
  const unsigned log2Bytes = getLog2ByteCount(value);
  startItem(first::UInt8 + log2Bytes);
  insertBigEndian(out_, out_.size(), value, 1 << log2Bytes);
}

void MessagePackWriter::writeBool(bool value) { startItem(value ? first::True : first::False); }

void YamlWriter::startLine() {
  out_ += '\n';
  out_.append(2 * (openContainers_.size() - 1), ' ');
}

void YamlWriter::startValue() {
  if (openContainers_.empty() || !openContainers_.back().isArray) return;
  openContainers_.back().isEmpty = false;
  startLine();
  out_ += '-';
}

void YamlWriter::beginContainer(bool isArray) {
  startValue();
  openContainers_.push_back({isArray});
}

void YamlWriter::endContainer() {
  const Container container = openContainers_.pop_back_val();
  if (container.isEmpty) out_ += container.isArray ? " []" : " {}";
}

void YamlWriter::writeKey(std::string_view name) {
  const bool followsDash = openContainers_.back().isEmpty && openContainers_.size() > 1 &&
                           openContainers_[openContainers_.size() - 2].isArray;
  if (followsDash)
    out_ += ' ';
  else
    startLine();
  openContainers_.back().isEmpty = false;
  out_ += name;
  out_ += ':';
}

void YamlWriter::writeScalar(std::string_view text) {
  startValue();
  out_ += ' ';
  out_ += text;
}

void YamlWriter::writeString(std::string_view value) {
  // llvm-mc infers the type of a quoted scalar too, unless the scalar has a tag.
  if (isPlainYaml(value))
    writeScalar(value);
  else
    writeScalar("!str \"" + llvm::yaml::escape(value, /*EscapePrintable=*/false) + '"');
}

}  // namespace riptide::object
