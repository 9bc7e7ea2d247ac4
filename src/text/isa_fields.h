// The text of the immediates and modifiers of a target instruction, in the SSA IR and in machine IR.
//
// Encoded values (DPP and SDWA controls, wait counts, messages) are written in assembly syntax between `<` and `>`.
// Ordinary fields follow for the values that this text does not encode.
#pragma once

#include "isa/inst.h"
#include "text/fields.h"

namespace riptide::text {

struct Writer;

inline constexpr std::string_view kFormNames[] = {"native",  "e64",      "sdwa",   "dpp",   "dpp8",
                                                  "e64_dpp", "e64_dpp8", "dual_x", "dual_y"};
inline constexpr std::string_view kImageDimNames[] = {"1d",       "2d",       "3d",      "cube",
                                                      "1d_array", "2d_array", "2d_msaa", "2d_msaa_array"};

inline constexpr Flag kSourceModifiers[] = {
    {"neg", isa::mod::kNeg},           {"abs", isa::mod::kAbs},        {"op_sel", isa::mod::kHigh},
    {"op_sel_hi", isa::mod::kOpSelHi}, {"neg_hi", isa::mod::kNegHigh}, {"sext", isa::mod::kSext},
};

// clang-format off
inline constexpr Flag kIsaFlags[] = {
    {"glc", isa::flag::kGlc}, {"slc", isa::flag::kSlc}, {"dlc", isa::flag::kDlc}, {"sc1", isa::flag::kSc1},
    {"offen", isa::flag::kOffen}, {"idxen", isa::flag::kIdxen}, {"addr64", isa::flag::kAddr64},
    {"gds", isa::flag::kGds}, {"clamp", isa::flag::kClamp}, {"bound_ctrl", isa::flag::kBoundCtrl},
    {"fi", isa::flag::kFetchInactive}, {"lds", isa::flag::kLds}, {"tfe", isa::flag::kTfe}, {"lwe", isa::flag::kLwe},
    {"unorm", isa::flag::kUnorm}, {"da", isa::flag::kDa}, {"r128", isa::flag::kR128}, {"a16", isa::flag::kA16},
    {"d16", isa::flag::kD16}, {"done", isa::flag::kDone}, {"compr", isa::flag::kCompressed},
    {"vm", isa::flag::kValidMask}, {"row_en", isa::flag::kRowEnable}, {"zero_offset", isa::flag::kZeroOffset},
};
// clang-format on

void mapFields(auto& io, isa::Fields& record, const isa::Fields& defaults) {
  RIPTIDE_FIELD("offset", offset);
  RIPTIDE_FLAGS(flags, kIsaFlags);
  RIPTIDE_FIELD("control", control, Hex{});
  RIPTIDE_FIELD("omod", omod, Range{0, 3});
  RIPTIDE_FIELD("dmask", dmask, Hex{});
  RIPTIDE_FIELD("dim", dim, Keyword{kImageDimNames});
  RIPTIDE_FIELD("nsa_count", nsaCount, Range{0, sizeof(isa::Inst::nsa)});
}

/// Returns the names of all operations, indexed by isa::Op.
std::span<const std::string_view> getMnemonics();

/// Prints ` <...>` unless the assembly syntax of `fields` is empty. Returns the fields that the printed text
/// encodes.
isa::Fields printAssemblyModifiers(const Writer& writer, isa::Op op, isa::Form form, const isa::Fields& fields);

/// Returns the fields that `text`, the contents of `<...>`, encodes. Throws Error if it is malformed.
isa::Fields assembleModifiers(std::string_view text, isa::Op op, const Target& target);

}  // namespace riptide::text
