// Deferred insertion: a pass records new instructions during its scan, then inserts them all in linear time.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "gcn/post_ra/registers.h"

namespace riptide::gcn::post_ra {

struct Insertion {
  uint32_t before;
  Inst inst;
};

using Insertions = llvm::SmallVector<Insertion, 24>;

/// Inserts `insertions`, which must be sorted by index. An instruction inserted between an s_getpc_b64 and its
/// PC-relative literals must be four bytes long.
void applyInsertions(std::vector<Inst>& insts, const Insertions& insertions);

/// Returns an `op` instruction whose only operand is `immediate`.
inline Inst makeImmediateInst(Op op, unsigned immediate) {
  return {.op = op, .fields = {.offset = int32_t(immediate)}};
}

inline Inst makeUnaryInst(Op op, Operand result, Operand source) {
  return {.op = op, .dst = {result}, .src = {source}};
}

}  // namespace riptide::gcn::post_ra
