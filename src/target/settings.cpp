#include "target/settings.h"

#include <array>

namespace riptide {
namespace {

constexpr SettingRow kRows[] = {
#define SETTING(kind, treatment, names, reason) {SettingKind::kind, Treatment::treatment, " " names " ", reason},
#include "target/settings.def"
};

template <typename Visit>
constexpr void forEachName(Visit visit) {
  for (const SettingRow& row : kRows) {
    for (size_t start = 1, end = 0; start < row.names.size(); start = end + 1) {
      end = row.names.find(' ', start);
      visit(row, row.names.substr(start, end - start));
    }
  }
}

constexpr uint32_t hashName(std::string_view name) {
  uint32_t hash = 0;
  for (const char character : name) hash = hash * 31 + uint8_t(character);
  return hash;
}

/// A hash table entry. Stores offsets instead of pointers, to avoid load-time relocations.
struct Slot {
  uint8_t row = 0;
  uint8_t length = 0;  // 0 for an empty slot
  uint16_t offset = 0;
};

/// An open-addressing hash table of all setting names, because every function attribute is looked up.
constexpr auto kSlots = [] {
  // A lower load factor shortens the probe sequences, but enlarges the table.
  constexpr size_t kSlotCount = 2048;
  std::array<Slot, kSlotCount> slots{};
  forEachName([&](const SettingRow& row, std::string_view name) {
    size_t index = hashName(name) % slots.size();
    while (slots[index].length != 0) index = (index + 1) % slots.size();
    slots[index] = {uint8_t(&row - kRows), uint8_t(name.size()), uint16_t(name.data() - row.names.data())};
  });
  return slots;
}();

}  // namespace

std::span<const SettingRow> getSettingRows() { return kRows; }

const SettingRow* findSetting(SettingKind kind, std::string_view name) {
  for (size_t index = hashName(name); kSlots[index % kSlots.size()].length != 0; ++index) {
    const Slot slot = kSlots[index % kSlots.size()];
    const SettingRow& row = kRows[slot.row];
    if (row.kind == kind && row.names.substr(slot.offset, slot.length) == name) return &row;
  }
  return nullptr;
}

}  // namespace riptide
