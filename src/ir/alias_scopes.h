// The alias scopes of a function: LLVM's `!alias.scope` and `!noalias`. A memory operand names two sets of scopes.
//
// Two accesses do not alias if, in some domain, the first belongs to a scope, and the `noAliasScopes` of the second
// contain every scope of that domain that the first belongs to. The IR does not record where a scope begins, so
// this holds only between accesses in the same iteration of every loop that contains both.
#pragma once

#include <cstdint>
#include <vector>

namespace riptide::ir {

/// A 1-based index into AliasScopeTable::sets.
using AliasScopeSetId = uint16_t;
inline constexpr AliasScopeSetId kNoAliasScopes = 0;

struct AliasScope {
  uint32_t domain = 0;  // the index of the domain's first scope
};

struct AliasScopeSet {
  std::vector<uint32_t> scopes;  // indices into AliasScopeTable::scopes
};

struct AliasScopeTable {
  /// Returns kNoAliasScopes, which is always conservative, if the ids are exhausted.
  AliasScopeSetId addSet(AliasScopeSet set) {
    if (sets.size() >= UINT16_MAX) return kNoAliasScopes;
    sets.push_back(std::move(set));
    return AliasScopeSetId(sets.size());
  }

  std::vector<AliasScope> scopes;
  std::vector<AliasScopeSet> sets;
};

}  // namespace riptide::ir
