// The notation for overrides in the rows of isa/tables: `Gfx8(0x12)` gives the value 0x12 to gfx8 and to the ISAs
// that inherit from it.
#pragma once

#include <cstdint>

#include "target/isa.h"

namespace riptide::isa {

struct IsaName {
  Isa isa;

  constexpr IsaOverride<uint16_t> operator()(uint16_t value) const { return {isa, value}; }
};

namespace isa_names {
#define ISA(name, parent) inline constexpr IsaName name{Isa::name};  // NOLINT(readability-identifier-naming)
#include "target/isas.def"
#undef ISA
}  // namespace isa_names

}  // namespace riptide::isa
