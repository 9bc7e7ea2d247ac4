// String matching for mnemonics, and for the tables that are keyed by them.
#pragma once

#include <string_view>

namespace riptide::sim {

/// Returns true if the space-separated list `words` contains `word`. Table rows list their mnemonics in this form.
constexpr bool containsWord(std::string_view words, std::string_view word) {
  for (size_t position = words.find(word); position != words.npos; position = words.find(word, position + 1)) {
    const size_t end = position + word.size();
    if ((position == 0 || words[position - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

constexpr bool containsSubstring(std::string_view name, std::string_view part) {
  return name.find(part) != name.npos;
}

constexpr bool removePrefix(std::string_view& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return true;
}

constexpr bool removeSuffix(std::string_view& name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return false;
  name.remove_suffix(suffix.size());
  return true;
}

/// Returns the row of `table` whose `mnemonics` contain `name`, or null.
template <typename Table>
constexpr auto findRow(const Table& table, std::string_view name) -> decltype(&table[0]) {
  for (const auto& row : table)
    if (containsWord(row.mnemonics, name)) return &row;
  return nullptr;
}

}  // namespace riptide::sim
