// The symbolic operand tables of the assembly syntax, shared by the printer and the parser.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "isa/inst.h"

namespace riptide::isa::syntax {

/// The `maxGeneration` of a keyword that every later generation inherits.
inline constexpr uint8_t kNoMaxGeneration = UINT8_MAX;

/// A keyword and its value. The text is stored inline, so keyword tables need no relocations.
struct Keyword {
  char text[30];
  uint8_t minGeneration = 6;  // the gfx major version
  uint8_t maxGeneration = kNoMaxGeneration;
  uint32_t value;

  constexpr Keyword(std::string_view spelling, uint32_t encoding, uint8_t minVersion = 6,
                    uint8_t maxVersion = kNoMaxGeneration)
      : text{}, minGeneration(minVersion), maxGeneration(maxVersion), value(encoding) {
    for (size_t i = 0; i < spelling.size(); ++i) text[i] = spelling[i];
  }
};

enum class KeywordTable : uint8_t {
  Register,  // a special register, as code | dwords << 16
  Flag,      // in printing order
  Dim,
  Scope,
  LoadPolicy,
  StorePolicy,
  AtomicPolicy,
  SdwaSelect,
  SdwaUnused,
  HwReg,
  Message,
  GsOperation,
  SystemOperation,
  DelayCause,
  DelaySkip,
  IndexMode,
  Parameter,
  DataFormat,
  NumberFormat,
};

std::span<const Keyword> getKeywords(KeywordTable table);

/// Returns the first keyword in `table` with `value`, or an empty string.
std::string_view findKeywordText(KeywordTable table, uint32_t value, Generation generation);
std::optional<uint32_t> findKeywordValue(KeywordTable table, std::string_view text, Generation generation);

KeywordTable getCachePolicyTable(const OpInfo& opInfo);

/// Returns the unified buffer format of gfx10 and later, or nullopt if `generation` does not support the
/// combination.
std::optional<uint32_t> getUnifiedFormat(unsigned dataFormat, unsigned numberFormat, Generation generation);

/// A keyword with an index that selects from a range of values: `row_shl:1` to `row_shl:15`, or `mrt0` to `mrt7`.
struct IndexedKeyword {
  char text[16];
  uint16_t value;  // the encoding of `firstIndex`
  uint8_t firstIndex;
  uint8_t indexCount;  // 0 for a keyword without an index
  uint8_t minGeneration = 6;
  uint8_t maxGeneration = kNoMaxGeneration;

  bool isAvailableIn(Generation generation) const;
  bool containsValue(uint32_t candidate) const { return candidate - value < (indexCount == 0 ? 1U : indexCount); }
};

inline constexpr IndexedKeyword kDppControls[] = {
    {"row_shl", 0x101, 1, 15},         {"row_shr", 0x111, 1, 15},         {"row_ror", 0x121, 1, 15},
    {"wave_shl", 0x130, 1, 1, 8, 9},   {"wave_rol", 0x134, 1, 1, 8, 9},   {"wave_shr", 0x138, 1, 1, 8, 9},
    {"wave_ror", 0x13c, 1, 1, 8, 9},   {"row_mirror", 0x140, 0, 0},       {"row_half_mirror", 0x141, 0, 0},
    {"row_bcast", 0x142, 15, 1, 8, 9}, {"row_bcast", 0x143, 31, 1, 8, 9}, {"row_newbcast", 0x150, 0, 16, 9, 9},
    {"row_share", 0x150, 0, 16, 10},   {"row_xmask", 0x160, 0, 16, 10},
};

inline constexpr IndexedKeyword kExportTargets[] = {
    {"mrt", 0, 0, 8},      {"mrtz", 8, 0, 0},      {"null", 9, 0, 0, 6, 10},         {"pos", 12, 0, 4},
    {"pos", 16, 4, 1, 10}, {"prim", 20, 0, 0, 10}, {"dual_src_blend", 21, 0, 2, 11}, {"param", 32, 0, 32, 6, 10},
};

const IndexedKeyword* findIndexedKeyword(std::span<const IndexedKeyword> keywords, uint32_t value,
                                         Generation generation);

/// A field of s_waitcnt_depctr. The value `max` means no wait.
struct DepCounter {
  char text[16];
  uint8_t position;
  uint8_t max;
};

inline constexpr DepCounter kDepCounters[] = {
    {"depctr_hold_cnt", 7, 1}, {"depctr_sa_sdst", 0, 1}, {"depctr_va_vdst", 12, 15}, {"depctr_va_sdst", 9, 7},
    {"depctr_va_ssrc", 8, 1},  {"depctr_va_vcc", 1, 1},  {"depctr_vm_vsrc", 2, 7},
};

/// Returns the entries of `kDepCounters` that `target` supports. depctr_hold_cnt requires gfx10.3.
std::span<const DepCounter> getDepCounters(const Target& target);

/// The kinds of assembly operand that are not a `Slot`. An `AsmOperandList` holds values of both enums.
enum AsmOperandKind : uint8_t {
  kImmediate = 8,
  kControl,
  kOffset,
  kSmemOffset,
  kParameter,
  kExportTarget,
  kImageAddress
};

struct AsmOperandList {
  uint8_t entries[6] = {};
  uint8_t count = 0;

  void addOperand(uint8_t item) { entries[count++] = item; }
  const uint8_t* begin() const { return entries; }
  const uint8_t* end() const { return entries + count; }
};

/// Returns the operands of `inst` in assembly order. For memory operations, the flags determine whether a result is
/// included.
AsmOperandList getAsmOperands(const Inst& inst, const Target& target);

/// Returns the slot of each entry of an `op_sel:[...]` list with `count` entries.
AsmOperandList getOpSelSlots(const OpInfo& opInfo, unsigned count);

/// Returns the slots whose `mod::kHigh` bits encode bits 0 and 1 of the gfx12 `byte_sel`.
AsmOperandList getByteSelectSlots(const OpInfo& opInfo);

}  // namespace riptide::isa::syntax
