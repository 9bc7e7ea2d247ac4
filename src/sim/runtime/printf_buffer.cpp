// The buffer starts with its used size and its capacity, as dwords. The records are those of CLR's rocprintf.cpp.
//
// An OpenCL record is the id of its format and the arguments. A HIP record is a control dword, the format or its
// hash, and the arguments; HIP's formats all have the id 0.
#include "sim/runtime/printf_buffer.h"

#include <llvm/ADT/StringRef.h>

#include <map>

#include "sim/runtime/printf_format.h"
#include "sim/support/address_map.h"
#include "sim/support/fault.h"

namespace riptide::sim {
namespace {

constexpr uint32_t kHeaderBytes = 8, kCapacityBytes = 1 << 20;

struct Format {
  std::vector<uint32_t> argumentSizes;
  std::string text;
};

struct FormatTable {
  std::map<uint64_t, Format> formats;  // by id or hash
  bool isHip = false;

  const Format& getFormat(uint64_t key) const {
    const auto found = formats.find(key);
    if (found == formats.end())
      throw Fault(Fault::Kind::InvalidAccess, "printf: amdhsa.printf has no format " + std::to_string(key));
    return found->second;
  }
};

/// Decodes the escapes in `text`: C escapes for control characters, and `\72` for a colon.
std::string unescapeFormat(llvm::StringRef text) {
  constexpr std::pair<llvm::StringRef, char> kEscapes[] = {
      {"\\a", '\a'}, {"\\b", '\b'}, {"\\f", '\f'}, {"\\n", '\n'}, {"\\r", '\r'}, {"\\v", '\v'}, {"\\72", ':'}};
  std::string result;
  while (!text.empty()) {
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](const auto& row) { return text.starts_with(row.first); });
    const bool isEscape = escape != std::end(kEscapes);
    result += isEscape ? escape->second : text.front();
    text = text.drop_front(isEscape ? escape->first.size() : 1);
  }
  return result;
}

/// Parses `entries`, each of the form `ID:N:S[0]:...:S[N-1]:format`, or `0:0:hash,format` for HIP.
FormatTable parseFormats(std::span<const std::string> entries) {
  FormatTable table;
  for (const std::string& entry : entries) {
    llvm::StringRef rest = entry;
    const auto consumeField = [&](unsigned radix, llvm::StringRef separator) {
      uint64_t value = 0;
      if (rest.consumeInteger(radix, value) || !rest.consume_front(separator))
        throw Error("the amdhsa.printf entry '" + entry + "' is malformed");
      return value;
    };
    uint64_t key = consumeField(10, ":");
    Format format;
    for (uint64_t count = consumeField(10, ":"); count != 0; --count)
      format.argumentSizes.push_back(consumeField(10, ":"));
    table.isHip = key == 0;
    if (table.isHip) key = consumeField(16, ",");
    format.text = unescapeFormat(rest);
    table.formats[key] = std::move(format);
  }
  return table;
}

std::span<const uint8_t> consumeRecordBytes(std::span<const uint8_t>& records, uint64_t size) {
  if (size > records.size())
    throw Fault(Fault::Kind::InvalidAccess, "printf: a record exceeds the buffer's used size");
  const std::span<const uint8_t> bytes = records.first(size);
  records = records.subspan(size);
  return bytes;
}

}  // namespace

void mapPrintfBuffer(Memory& memory) {
  Region& buffer = memory.mapRegion(
      {"the printf buffer", kPrintfBufferAddress, std::vector<uint8_t>(kHeaderBytes + kCapacityBytes)});
  writeValueAt(buffer.bytes, 4, kCapacityBytes, 4);
}

void printBufferedRecords(Memory& memory, std::span<const std::string> formats, llvm::raw_ostream& output,
                          llvm::raw_ostream& errorOutput) {
  const FormatTable table = parseFormats(formats);
  const std::span<const uint8_t> buffer = memory.getBytesAt(kPrintfBufferAddress, false);
  std::span<const uint8_t> records =
      buffer.subspan(kHeaderBytes, std::min(readValueAt<uint32_t>(buffer, 0), kCapacityBytes));
  while (!records.empty()) {
    const auto firstDword = readValueAt<uint32_t>(consumeRecordBytes(records, 4), 0);
    if (table.isHip) {
      constexpr uint32_t kToStderr = 1, kHasHash = 2;  // Bits 2-31 hold the record size.
      PrintfArguments arguments(consumeRecordBytes(records, uint64_t{firstDword >> 2} - 4));
      const std::string format = (firstDword & kHasHash) != 0
                                     ? table.getFormat(readValueAt<uint64_t>(arguments.consumeValue(), 0)).text
                                     : arguments.consumeString();
      ((firstDword & kToStderr) != 0 ? errorOutput : output) << formatPrintf(format, arguments);
    } else {
      const Format& format = table.getFormat(firstDword);
      uint64_t size = 0;
      for (const uint32_t argumentSize : format.argumentSizes) size += roundUp(argumentSize, 4);
      PrintfArguments arguments(consumeRecordBytes(records, size), format.argumentSizes);
      output << formatPrintf(format.text, arguments);
    }
  }
}

}  // namespace riptide::sim
