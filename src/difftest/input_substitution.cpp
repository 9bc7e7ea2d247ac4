// A large value is almost always unique in the memory that a run accesses, so a comparison operand with that value
// identifies the dword that it was loaded from. Each round may reach further comparisons.
#include "difftest/input_substitution.h"

#include <unordered_map>
#include <unordered_set>

namespace riptide::difftest {
namespace {

using namespace sim;

/// Smaller values are not substituted: they occur at too many addresses to identify one.
constexpr uint32_t kMinDistinctiveValue = 1 << 16;

std::unordered_map<uint32_t, uint64_t> indexAddressesByValue(const Memory& memory) {
  std::unordered_map<uint32_t, uint64_t> addresses;
  for (const auto& [number, page] : memory.getPages()) {
    for (size_t offset = 0; offset < page.bytes.size() && !page.isDirty; offset += 4) {
      const auto value = readValueAt<uint32_t>(page.bytes, offset);
      if (value < kMinDistinctiveValue) continue;
      uint64_t& address = addresses[value];
      address = std::max(address, page.address + offset);
    }
  }
  return addresses;
}

/// Replaces each loaded dword with the other operand of its first comparison. Returns whether any dword changed.
bool substituteComparedValues(InputGenerator& inputs, const Trace& trace, const Memory& memory) {
  const std::unordered_map<uint32_t, uint64_t> addresses = indexAddressesByValue(memory);
  std::unordered_set<uint64_t> patchedAddresses;
  bool changed = false;
  for (auto [instIndex, loaded, other] : trace.getComparisons()) {
    if (!addresses.contains(loaded)) std::swap(loaded, other);
    const auto found = addresses.find(loaded);
    if (found == addresses.end() || !patchedAddresses.insert(found->second).second || loaded == other) continue;
    inputs.patchDword(found->second, other);
    changed = true;
  }
  return changed;
}

}  // namespace

bool substituteInputs(InputGenerator& inputs, const Trace& trace, Memory& memory) {
  if (const std::optional<uint64_t> address = trace.getPolledAddress()) {
    inputs.freezeDword(*address, readValueAt<uint32_t>(memory.getBytesAt(*address, false), 0) == 0);
    return true;
  }
  return inputs.getParameters().substitutesComparisons && substituteComparedValues(inputs, trace, memory);
}

}  // namespace riptide::difftest
