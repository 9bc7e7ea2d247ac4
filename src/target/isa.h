// The instruction sets, and the inheritance of table entries between them.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

namespace riptide {

/// The instruction set that a processor decodes.
enum class Isa : uint8_t {
#define ISA(name, parent) name,
#include "target/isas.def"
#undef ISA
};

inline constexpr Isa kParentIsas[] = {
#define ISA(name, parent) Isa::parent,
#include "target/isas.def"
#undef ISA
};

inline constexpr unsigned kIsaCount = std::size(kParentIsas);
inline constexpr Isa kRootIsa = Isa(0);

constexpr Isa getParentIsa(Isa isa) { return kParentIsas[unsigned(isa)]; }

/// isas.def lists the ISAs in order of release.
constexpr bool isNewerThan(Isa isa, Isa other) { return isa > other; }

// Tables are resolved in one pass over the ISAs, so a parent must precede its children.
#define ISA(name, parent) static_assert(Isa::name == kRootIsa || isNewerThan(Isa::name, Isa::parent));
#include "target/isas.def"
#undef ISA

/// One bit for each Isa.
using IsaMask = uint16_t;
static_assert(kIsaCount <= 8 * sizeof(IsaMask));

constexpr IsaMask getIsaBit(Isa isa) { return IsaMask(1U << unsigned(isa)); }

/// Returns the mask of `ancestor` and of every ISA that inherits from it, directly or not.
constexpr IsaMask computeDescendantMask(Isa ancestor) {
  IsaMask mask = getIsaBit(ancestor);
  for (unsigned index = 0; index < kIsaCount; ++index)
    if ((mask & getIsaBit(kParentIsas[index])) != 0) mask |= getIsaBit(Isa(index));
  return mask;
}

/// Returns whether `isa` is `kAncestor` or one of its descendants.
template <Isa kAncestor>
constexpr bool inheritsFrom(Isa isa) {
  constexpr IsaMask kMask = computeDescendantMask(kAncestor);
  return (kMask & getIsaBit(isa)) != 0;
}

/// The value of a table entry in `isa`, where it differs from the value in the parent.
template <class Value>
struct IsaOverride {
  Isa isa;
  Value value;
};

/// Fills `values`, which is indexed by Isa, with each ISA's override or else its parent's value. The root keeps its
/// value unless it has an override.
template <class Value>
constexpr void resolveOverrides(Value* values, std::initializer_list<IsaOverride<Value>> overrides) {
  unsigned overriddenMask = 0;
  for (const IsaOverride<Value>& entry : overrides) {
    values[unsigned(entry.isa)] = entry.value;
    overriddenMask |= 1U << unsigned(entry.isa);
  }
  for (unsigned index = 1; index < kIsaCount; ++index)
    if ((overriddenMask >> index & 1) == 0) values[index] = values[unsigned(kParentIsas[index])];
}

}  // namespace riptide
