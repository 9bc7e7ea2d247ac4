// Tests the address alignment of scalar loads and the detection of stale scalar cache data after vector stores.
#include "run_program.h"

namespace riptide::sim {
namespace {

/// Stores 7 in the dword at offset 4 of the buffer, whose address is in s[0:1].
const std::string kStore =
    "s_mov_b64 s[0:1], 0x1000 | v_mov_b32 v2, 4 | v_mov_b32 v3, 7 | global_store_dword v2, v3, s[0:1] | ";

TEST(ScalarMemory, AlignsEachAddressComponent) {
  const std::string misalignedBase = kStore + "s_dcache_inv | s_mov_b32 s0, 0x1001 | s_mov_b32 s4, 3 | ";
  expectResults({
      {"gfx942", misalignedBase + "s_load_dword s5, s[0:1], s4 | v_mov_b32 v1, s5", 0x11111111},
      {"gfx942", misalignedBase + "s_load_dword s5, s[0:1], 3 | v_mov_b32 v1, s5", 0x11111111},
      {"gfx942", misalignedBase + "s_load_dword s5, s[0:1], 4 | v_mov_b32 v1, s5", 7},
      {"gfx1201", misalignedBase + "s_load_u8 s5, s[0:1], s4 | v_mov_b32 v1, s5", 7},
  });
}

TEST(ScalarMemory, UseOfWrittenDwordFaults) {
  expectFault("gfx942", kStore + "s_load_dword s4, s[0:1], 4 | v_mov_b32 v1, s4", "wrote address 0x1004");
  expectFault("gfx942", kStore + "s_load_dwordx2 s[4:5], s[0:1], 0 | s_add_u32 s5, s5, 1", "may be stale");
  expectFault("gfx942",
              "s_mov_b64 s[0:1], 0x1000 | v_mov_b32 v2, 0 | global_atomic_add v2, v0, s[0:1] | "
              "s_load_dword s4, s[0:1], 0 | v_mov_b32 v1, s4",
              "may be stale");
}

TEST(ScalarMemory, CoherentLoadsAndUnusedBytesAreLegal) {
  const std::string storeByte = "s_mov_b64 s[0:1], 0x1000 | v_mov_b32 v2, 1 | global_store_byte v2, v2, s[0:1] | ";
  expectResults({
      {"gfx942", kStore + "s_load_dword s4, s[0:1], 4 glc | v_mov_b32 v1, s4", 7},
      {"gfx942", kStore + "s_dcache_inv | s_load_dword s4, s[0:1], 4 | v_mov_b32 v1, s4", 7},
      {"gfx942",
       kStore + "s_load_dwordx2 s[4:5], s[0:1], 0 | s_mov_b32 s5, 1 | s_add_u32 s4, s4, s5 | v_mov_b32 v1, s4",
       0x11111112},
      {"gfx942", storeByte + "s_load_dword s4, s[0:1], 0 | v_mov_b32 v1, s4", 0x1111fe11},
  });
}

}  // namespace
}  // namespace riptide::sim
