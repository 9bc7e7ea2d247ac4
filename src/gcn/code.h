// A function after register allocation: hardware instructions on physical registers, in layout order.
#pragma once

#include <vector>

#include "isa/inst.h"
#include "support/arena.h"
#include "target/target.h"

namespace riptide::gcn {

/// Branches (Fixup::Label) refer to `Op::label` pseudo-instructions by the label number in Fields::offset. A call
/// is `s_swappc_b64`, and a return is `s_setpc_b64`.
struct Code {
  /// Makes the code empty, and keeps the capacity of `insts`.
  void clear() { resetKeepingCapacity(*this, &Code::insts); }

  std::vector<isa::Inst> insts;
  uint32_t labelCount = 0;
  /// False for a callable function, which needs the waits that the calling convention requires at entry and return.
  bool isEntryPoint = true;
  /// The first SGPR of an aligned pair that is reserved for branches whose offset exceeds 16 bits.
  PhysicalRegister longBranchSgpr;
  /// Set by the post-RA passes if they use the pair at `longBranchSgpr`.
  bool usesLongBranchSgpr = false;
  uint16_t vgprCount = 0;
};

/// Bits of Fields::flags that are hints for waitcnt insertion, which clears them.
namespace hint {
/// Marks a waitcnt that may be merged with others, and is removed if no operation is outstanding.
inline constexpr uint32_t kSoftWait = 1u << 31;
/// Marks a scalar load of invariant memory (kernel arguments, constants), which stores need not wait for.
inline constexpr uint32_t kInvariantLoad = 1u << 30;
}  // namespace hint

/// The kinds of memory operation that a fence can wait for. An atomic that returns a value counts as a load.
namespace memory {
inline constexpr unsigned kVectorLoads = 1;
inline constexpr unsigned kVectorStores = 2;
inline constexpr unsigned kLds = 4;
inline constexpr unsigned kScalar = 8;
}  // namespace memory

/// Appends soft waits for all earlier operations of `kinds`, a bit mask of the constants in `memory`.
void appendSoftWait(std::vector<isa::Inst>& insts, const Target& target, unsigned kinds);

}  // namespace riptide::gcn
