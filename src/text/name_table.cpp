// Assigns indices to names, and reports undefined and redefined names.
#include "text/name_table.h"

#include "llvm/ADT/StringExtras.h"

namespace riptide::text {

/// Bounds the memory that one numbered name can allocate, since tables are indexed by it.
constexpr uint32_t kMaxNumber = (1 << 22) - 1;

NameTable::NameTable(Reader reader, std::string_view prefix, uint32_t firstIndex)
    : reader_(reader), prefix_(prefix), firstIndex_(firstIndex) {
  uint32_t indexCount = firstIndex;
  for (; !reader.isAtBodyEnd(); reader.skipLine()) {
    while (!reader.isAtLineEnd()) {
      const Position position = reader.getPosition();
      if (!reader.consumeToken(prefix))
        reader.skipToken();
      else if (const auto number = findNumber(std::string(prefix) + std::string(reader.peekWord()), position))
        indexCount = std::max(indexCount, *number + 1);
    }
  }
  entries_.resize(indexCount);
}

std::optional<uint32_t> NameTable::findNumber(std::string_view name, Position position) const {
  llvm::StringRef digits = name;
  if (!digits.consume_front(prefix_) || digits.empty() || !llvm::all_of(digits, llvm::isDigit)) return std::nullopt;
  uint32_t number = 0;
  if (digits.getAsInteger(10, number) || number < firstIndex_ || number > kMaxNumber)
    reader_.throwError(position, "the number of " + std::string(name) + " is not between " +
                                     std::to_string(firstIndex_) + " and " + std::to_string(kMaxNumber));
  return number;
}

uint32_t NameTable::allocateIndex() {
  entries_.emplace_back();
  return getIndexCount() - 1;
}

uint32_t NameTable::getIndex(std::string_view name, Position position) {
  const auto [found, isNew] = indices_.try_emplace(name);
  if (!isNew) return found->second;
  const std::optional<uint32_t> number = findNumber(name, position);
  const uint32_t index = number && *number < getIndexCount() ? *number : allocateIndex();
  if (entries_[index].name.empty()) entries_[index] = {std::string(name), position};
  found->second = index;
  return index;
}

uint32_t NameTable::parseName(Reader& reader) {
  const Position position = reader.getPosition();
  reader.expectToken("%");
  return getIndex('%' + std::string(reader.parseWord("a name")), position);
}

void NameTable::defineOnce(uint32_t index, Position position) {
  if (entries_[index].isDefined) reader_.throwError(position, entries_[index].name + " is defined twice");
  markDefined(index);
}

void NameTable::requireAllDefined() const {
  const Entry* first = nullptr;
  for (const Entry& entry : entries_)
    if (!entry.name.empty() && !entry.isDefined && (first == nullptr || entry.firstPosition < first->firstPosition))
      first = &entry;
  if (first != nullptr) reader_.throwError(first->firstPosition, first->name + " is not defined");
}

}  // namespace riptide::text
