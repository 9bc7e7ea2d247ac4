// Parses immediates with symbolic syntax: wait counters, hwreg, sendmsg, swizzles and buffer formats.
#include <algorithm>
#include <bit>
#include <charconv>

#include "isa/assembler/parse_fields.h"
#include "isa/waitcnt.h"

namespace riptide::isa::syntax {
namespace {

/// Parses `name(value) name(value) ...`, with optional separators. `parseField` parses one value, and returns false
/// for an unknown name.
void parseFieldList(Lexer& lexer, auto parseField) {
  do {
    const std::string_view name = lexer.lexIdentifier();
    lexer.expectToken("(");
    if (!parseField(name)) lexer.throwSyntaxError("unknown field '" + std::string(name) + "'");
    lexer.expectToken(")");
  } while (lexer.consumeToken("&") || lexer.consumeToken(",") || lexer.consumeToken("|") || !lexer.isAtEnd());
}

int32_t parseCounters(Lexer& lexer) {
  const Generation generation = lexer.getTarget().generation;
  const WaitCounts limits = getWaitCountLimits(generation);
  WaitCounts counts;
  parseFieldList(lexer, [&](std::string_view name) {
    const bool saturates = name.ends_with("_sat");
    name.remove_suffix(saturates ? 4 : 0);
    const auto counter = name == "vmcnt"    ? &WaitCounts::vm
                         : name == "expcnt" ? &WaitCounts::exp
                                            : &WaitCounts::lgkm;
    if (counter == &WaitCounts::lgkm && name != "lgkmcnt") return false;
    const int64_t count = lexer.parseInteger(0, saturates ? INT64_MAX : limits.*counter);
    counts.*counter = uint8_t(std::min<int64_t>(count, UINT8_MAX));
    return true;
  });
  return packWaitCounts(counts, generation);
}

int32_t parseDepCounters(Lexer& lexer) {
  const std::span<const DepCounter> counters = getDepCounters(lexer.getTarget());
  int32_t bits = 0;
  for (const DepCounter& counter : counters) bits |= counter.max << counter.position;
  parseFieldList(lexer, [&](std::string_view name) {
    const auto found =
        std::ranges::find_if(counters, [&](const DepCounter& counter) { return name == counter.text; });
    if (found == counters.end()) return false;
    bits = (bits & ~(found->max << found->position)) | int32_t(lexer.parseInteger(0, found->max))
                                                           << found->position;
    return true;
  });
  return bits;
}

int32_t parseDelay(Lexer& lexer) {
  uint32_t bits = 0;
  parseFieldList(lexer, [&](std::string_view name) {
    if (name == "instskip") {
      bits |= lexer.parseKeyword(KeywordTable::DelaySkip) << 4;
      return true;
    }
    if (name != "instid0" && name != "instid1") return false;
    bits |= lexer.parseKeyword(KeywordTable::DelayCause) << (name == "instid0" ? 0 : 7);
    return true;
  });
  return int32_t(bits);
}

int32_t parseHwReg(Lexer& lexer) {
  const uint32_t id = lexer.parseKeywordOrInteger(KeywordTable::HwReg, "HW_REG_", 63);
  int64_t bitOffset = 0, bitCount = 32;
  if (lexer.consumeToken(",")) {
    bitOffset = lexer.parseInteger(0, 31);
    lexer.expectToken(",");
    bitCount = lexer.parseInteger(1, 32);
  }
  lexer.expectToken(")");
  return int32_t(id | bitOffset << 6 | (bitCount - 1) << 11);
}

int32_t parseMessage(Lexer& lexer) {
  constexpr uint32_t kSystemMessageId = 15;
  const uint32_t id = lexer.parseKeywordOrInteger(KeywordTable::Message, "",
                                                  lexer.getTarget().isAtLeast(Generation::Gfx11) ? 255 : 15);
  const KeywordTable operations =
      id == kSystemMessageId ? KeywordTable::SystemOperation : KeywordTable::GsOperation;
  const uint32_t operation = lexer.consumeToken(",") ? lexer.parseKeywordOrInteger(operations, "", 7) : 0;
  const int64_t stream = lexer.consumeToken(",") ? lexer.parseInteger(0, 3) : 0;
  lexer.expectToken(")");
  return int32_t(id | operation << 4 | stream << 8);
}

int32_t parseIndexMode(Lexer& lexer) {
  uint32_t modes = 0;
  while (!lexer.consumeToken(")")) {
    modes |= lexer.parseKeyword(KeywordTable::IndexMode);
    lexer.consumeToken(",");
  }
  return int32_t(modes);
}

/// An identifier such as `mrt3`, split into `prefix`, `number` and `suffix`.
struct IndexedName {
  explicit IndexedName(std::string_view identifier)
      : prefix(identifier.substr(0, identifier.find_first_of("0123456789"))) {
    const char* end = identifier.data() + identifier.size();
    const auto result = std::from_chars(identifier.data() + prefix.size(), end, number);
    hasNumber = result.ec == std::errc{};
    suffix = {hasNumber ? result.ptr : identifier.data() + prefix.size(), end};
  }

  std::string_view prefix;
  std::string_view suffix;
  uint32_t number = 0;
  bool hasNumber = false;
};

int32_t parseAttribute(Lexer& lexer) {
  const IndexedName text(lexer.lexIdentifier());
  const size_t channel = text.suffix.size() == 2 ? std::string_view("xyzw").find(text.suffix[1]) : 4;
  if (text.prefix != "attr" || !text.hasNumber || text.number > 32 || channel > 3 || text.suffix[0] != '.')
    lexer.throwSyntaxError("expected an attribute such as attr0.x");
  return int32_t(text.number | channel << 6);
}

int32_t encodeBitMaskSwizzle(int64_t andMask, int64_t orMask, int64_t xorMask) {
  return int32_t(andMask | orMask << 5 | xorMask << 10);
}

int32_t parseBitMaskPattern(Lexer& lexer) {
  lexer.expectToken("\"");
  const std::string_view pattern = lexer.lexIdentifier();
  lexer.expectToken("\"");
  if (pattern.size() != 5 || pattern.find_first_not_of("01pi") != std::string_view::npos)
    lexer.throwSyntaxError("BITMASK_PERM pattern must be five characters from 0, 1, p and i");
  int32_t bits = 0;
  for (const char character : pattern) {
    // Each character forces one bit of the lane ID to 0 or 1, preserves it (p) or inverts it (i).
    const bool readsLaneBit = character == 'p' || character == 'i';
    bits =
        bits << 1 | encodeBitMaskSwizzle(readsLaneBit ? 1 : 0, character == '1' ? 1 : 0, character == 'i' ? 1 : 0);
  }
  return bits;
}

int32_t parseSwizzleArguments(Lexer& lexer, std::string_view mode) {
  const auto parseArgument = [&](int64_t min, int64_t max) {
    lexer.expectToken(",");
    return int32_t(lexer.parseInteger(min, max));
  };
  if (mode == "QUAD_PERM") {
    int32_t bits = 0x8000;
    for (int lane = 0; lane < 4; ++lane) bits |= parseArgument(0, 3) << 2 * lane;
    return bits;
  }
  if (mode == "FFT") return 0xe000 | parseArgument(0, 31);
  if (mode == "ROTATE") {
    const int32_t direction = parseArgument(0, 1);
    return 0xc000 | direction << 10 | parseArgument(0, 31) << 5;
  }
  if (mode == "BITMASK_PERM" && lexer.consumeToken(",")) return parseBitMaskPattern(lexer);
  if (mode != "SWAP" && mode != "REVERSE" && mode != "BROADCAST")
    lexer.throwSyntaxError("unknown swizzle mode '" + std::string(mode) + "'");
  const int32_t groupSize = mode == "SWAP" ? parseArgument(1, 16) : parseArgument(2, 32);
  if (!std::has_single_bit(uint32_t(groupSize)))
    lexer.throwSyntaxError("swizzle group size " + std::to_string(groupSize) + " is not a power of two");
  if (mode == "BROADCAST") return encodeBitMaskSwizzle(32 - groupSize, parseArgument(0, groupSize - 1), 0);
  return encodeBitMaskSwizzle(31, 0, mode == "SWAP" ? groupSize : groupSize - 1);
}

std::optional<uint32_t> findBufferFormat(std::string_view name, Generation generation) {
  if (name == "INVALID") return 0;
  const size_t split = name.rfind('_');
  const std::optional<uint32_t> data =
      findKeywordValue(KeywordTable::DataFormat, name.substr(0, split), generation);
  const std::optional<uint32_t> number =
      findKeywordValue(KeywordTable::NumberFormat, name.substr(split + 1), generation);
  return data && number && generation >= Generation::Gfx10 ? getUnifiedFormat(*data, *number, generation)
                                                           : std::nullopt;
}

}  // namespace

int32_t parseImmediate(Lexer& lexer, const OpInfo& opInfo) {
  const std::string_view next = lexer.peekIdentifier();
  const bool isNamed = !next.empty() && next[0] > '9';
  switch (opInfo.immediate) {
    case Immediate::Attribute: return parseAttribute(lexer);
    case Immediate::Counters:
      if (isNamed) return parseCounters(lexer);
      break;
    case Immediate::DepCounters:
      if (isNamed) return parseDepCounters(lexer);
      break;
    case Immediate::Delay:
      if (isNamed) return parseDelay(lexer);
      break;
    default: break;
  }
  if (opInfo.immediate == Immediate::HwReg && lexer.consumeCallPrefix("hwreg")) return parseHwReg(lexer);
  if (opInfo.immediate == Immediate::Message && lexer.consumeCallPrefix("sendmsg")) return parseMessage(lexer);
  if (opInfo.immediate == Immediate::IndexMode && lexer.consumeCallPrefix("gpr_idx")) return parseIndexMode(lexer);
  const bool hasOneByte = opInfo.format == Format::Sop1 || opInfo.format == Format::Sopc;
  const int64_t value = hasOneByte ? lexer.parseInteger(0, UINT8_MAX) : lexer.parseInteger(INT16_MIN, UINT16_MAX);
  return opInfo.immediate == Immediate::Branch || opInfo.hasTrait(trait::kSignedImmediate) ? int16_t(value)
                                                                                           : uint16_t(value);
}

int32_t parseExportTarget(Lexer& lexer) {
  const IndexedName text(lexer.lexIdentifier());
  for (const IndexedKeyword& keyword : kExportTargets) {
    const uint32_t value = keyword.value + text.number - keyword.firstIndex;
    if (text.prefix == keyword.text && text.suffix.empty() && text.hasNumber == (keyword.indexCount != 0) &&
        keyword.containsValue(value) && keyword.isAvailableIn(lexer.getTarget().generation))
      return int32_t(value);
  }
  lexer.throwSyntaxError("export target is not supported on this processor");
}

int32_t parseSwizzle(Lexer& lexer) {
  const int32_t bits = parseSwizzleArguments(lexer, lexer.lexIdentifier());
  lexer.expectToken(")");
  return bits;
}

uint32_t parseBufferFormat(Lexer& lexer) {
  if (!lexer.consumeToken("[")) return uint32_t(lexer.parseInteger(0, 127));
  const Generation generation = lexer.getTarget().generation;
  std::optional<uint32_t> format;
  if (lexer.consumeToken("BUF_FMT_")) {
    format = findBufferFormat(lexer.lexIdentifier(), generation);
  } else {
    uint32_t data = 1, number = 0;
    do {
      if (lexer.consumeToken("BUF_NUM_FORMAT_")) {
        number = lexer.parseKeyword(KeywordTable::NumberFormat);
      } else {
        data = lexer.parseKeyword(KeywordTable::DataFormat, "BUF_DATA_FORMAT_");
      }
    } while (lexer.consumeToken(","));
    format = generation >= Generation::Gfx10 ? getUnifiedFormat(data, number, generation) : data | number << 4;
  }
  if (!format) lexer.throwSyntaxError("buffer format is not supported on this processor");
  lexer.expectToken("]");
  return *format;
}

}  // namespace riptide::isa::syntax
