// Applies insertions in place, from the last to the first, and adjusts the addends of PC-relative literals.
#include "gcn/post_ra/insertions.h"

#include <llvm/ADT/STLExtras.h>

namespace riptide::gcn::post_ra {
namespace {

constexpr bool isPcRelative(isa::Fixup fixup) {
  using enum isa::Fixup;
  return isOneOf<Rel32Lo, Rel32Hi, GotRel32Lo, GotRel32Hi>(fixup);
}

void adjustAddends(std::span<Inst> insts, const Insertions& insertions) {
  const auto countInsertionsUpTo = [&](size_t index) {
    return std::ranges::upper_bound(insertions, index, {}, &Insertion::before) - insertions.begin();
  };
  for (size_t index = 0, getpcIndex = 0; index < insts.size(); ++index) {
    if (insts[index].op == Op::s_getpc_b64) getpcIndex = index;
    if (isPcRelative(insts[index].fixup) && insts[getpcIndex].op == Op::s_getpc_b64)
      insts[index].literal += uint32_t(4 * (countInsertionsUpTo(index) - countInsertionsUpTo(getpcIndex)));
  }
}

}  // namespace

void applyInsertions(std::vector<Inst>& insts, const Insertions& insertions) {
  if (insertions.empty()) return;
  if (std::ranges::any_of(insts, isPcRelative, &Inst::fixup)) adjustAddends(insts, insertions);
  size_t end = insts.size();
  // One spare element for this many instructions. More spare capacity costs memory, and saves reallocations in
  // later passes.
  constexpr size_t kInstsPerSpareElement = 4;
  if (end + insertions.size() > insts.capacity())
    insts.reserve(end + insertions.size() + end / kInstsPerSpareElement);
  insts.resize(end + insertions.size());
  Inst* destination = insts.data() + insts.size();
  for (const Insertion& insertion : llvm::reverse(insertions)) {
    destination = std::copy_backward(insts.data() + insertion.before, insts.data() + end, destination);
    *--destination = insertion.inst;
    end = insertion.before;
  }
}

}  // namespace riptide::gcn::post_ra
