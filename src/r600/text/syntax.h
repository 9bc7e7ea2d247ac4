// The keywords and fields of R600 machine IR's text, shared by print_mir.cpp and parse_mir.cpp.
#pragma once

#include "ir/syntax.h"
#include "r600/function.h"

namespace riptide::r600 {

inline constexpr std::string_view kKindNames[] = {"alu", "fetch", "texture", "rat", "export", "stream_out"};
inline constexpr std::string_view kMarkerNames[] = {"end_block", "if",       "else",    "end_if",
                                                    "loop",      "break_if", "end_loop"};
inline constexpr std::string_view kOrderNames[] = {"none", "reads", "writes", "lds", "barrier", "frame"};
inline constexpr std::string_view kChannelNames[] = {"x", "y", "z", "w"};
inline constexpr std::string_view kSlotNames[] = {"x", "y", "z", "w", "t"};

/// An operand. `info` is printed at the first occurrence of a register.
struct OperandRecord {
  Source source;
  RegInfo info;
};

}  // namespace riptide::r600

namespace riptide::text {

void mapFields(auto& io, r600::Function& record, const r600::Function& defaults) {
  RIPTIDE_FIELD("registers", registerCount, Range{0, INT16_MAX});
  RIPTIDE_FIELD("kills_pixels", killsPixels);
}

void mapFields(auto& io, r600::OperandRecord& record, const r600::OperandRecord& defaults) {
  RIPTIDE_FIELD("neg", source.negate);
  RIPTIDE_FIELD("abs", source.absolute);
  RIPTIDE_FIELD("relative", source.relative);
  if (record.source.kind != r600::Source::Kind::Register) return;
  RIPTIDE_FIELD("gpr", info.number, Range{0, INT16_MAX});
  RIPTIDE_FIELD("channel", info.channel, Keyword{r600::kChannelNames});
  RIPTIDE_FIELD("mutable", info.isMutable);
  RIPTIDE_FIELD("frame", info.isFrame);
  RIPTIDE_FIELD("uses", info.useCount);
}

void mapFields(auto& io, r600::Inst& record, const r600::Inst& defaults) {
  mapVliwFields(io, record.fields, defaults.fields);
  RIPTIDE_FIELD("order", order, Keyword{r600::kOrderNames});
  RIPTIDE_FIELD("side_effects", hasSideEffects);
  RIPTIDE_FIELD("relative_result", relativeResult);
  RIPTIDE_FIELD("glued", isGlued);
  RIPTIDE_FIELD("slots", slotCount, Range{0, r600::kChannelCount});
  RIPTIDE_FIELD("channel", channel, Keyword{r600::kSlotNames});
  RIPTIDE_FIELD("bank_swizzle", bankSwizzle, Range{0, 5});
  RIPTIDE_FIELD("starts_clause", startsClause);
  RIPTIDE_FIELD("ends_bundle", endsBundle);
}

}  // namespace riptide::text
