// Checks the nesting of the control-flow markers and the stack space that it needs.
#include "r600/verify/common.h"
#include "r600/verify/verify.h"
#include "support/bits.h"

namespace riptide::r600 {

Cfg buildCfg(const Function& function) {
  using enum ControlMarker;
  struct Construct {
    ControlMarker marker;
    BlockId block;
    std::vector<BlockId> exitingBlocks;  // these continue after the next marker of the construct
  };
  Cfg cfg(function.blocks.size());
  std::vector<Construct> open;
  for (BlockId block = 0; block < cfg.size(); ++block) {
    const ControlMarker marker = function.blocks[block].marker;
    if (block + 1 == cfg.size()) {
      if (marker != None) throwVerifierError("the last block, b", block, ", has a control-flow marker");
      break;
    }
    if (marker != Else && marker != EndLoop) cfg.addEdge(block, block + 1);
    const auto closeConstruct = [&](const char* name, ControlMarker opener, ControlMarker otherOpener) {
      if (open.empty() || (open.back().marker != opener && open.back().marker != otherOpener))
        throwVerifierError("the ", name, " after block b", block, " does not match the innermost open construct");
      for (BlockId exiting : open.back().exitingBlocks) cfg.addEdge(exiting, block + 1);
      if (opener == Loop) cfg.addEdge(block, open.back().block + 1);
      open.pop_back();
    };
    switch (marker) {
      case None: break;
      case Else: closeConstruct("else", If, If); [[fallthrough]];
      case If: open.push_back({marker, block, {block}}); break;
      case EndIf: closeConstruct("end-if", If, Else); break;
      case Loop: open.push_back({marker, block, {}}); break;
      case EndLoop: closeConstruct("end-loop", Loop, Loop); break;
      case BreakIf: {
        const auto loop = std::ranges::find(open.rbegin(), open.rend(), Loop, &Construct::marker);
        if (loop == open.rend()) throwVerifierError("the break-if after block b", block, " is outside any loop");
        loop->exitingBlocks.push_back(block);
      }
    }
  }
  if (!open.empty())
    throwVerifierError("the construct that opens after block b", open.back().block, " is not closed");
  return cfg;
}

void verifyStackSize(const Function& function, const Target& target, unsigned stackEntryCount) {
  constexpr unsigned kElementsPerEntry = 4;
  const unsigned loopElementCount = kElementsPerEntry * (target.hasFeature(Feature::WideStackEntries) ? 2 : 1);
  // A push needs this many elements beyond its own, for the active and continue masks.
  const unsigned extraElementCount =
      target.hasFeature(Feature::EvergreenInsts) && !target.hasFeature(Feature::CaymanInsts) ? 1 : 2;
  unsigned elementCount = 0;
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    const auto checkDepth = [&](unsigned requiredElementCount) {
      if (requiredElementCount > stackEntryCount * kElementsPerEntry)
        throwVerifierError("the control flow after block b", block, " needs ",
                           divideCeil(requiredElementCount, kElementsPerEntry), " stack entries, but ",
                           stackEntryCount, " are reserved");
    };
    switch (function.blocks[block].marker) {
      case ControlMarker::None:
      case ControlMarker::Else: break;
      case ControlMarker::If: checkDepth(++elementCount + extraElementCount); break;
      case ControlMarker::BreakIf: checkDepth(elementCount + 1 + extraElementCount); break;
      case ControlMarker::Loop: checkDepth(elementCount += loopElementCount); break;
      case ControlMarker::EndIf: --elementCount; break;
      case ControlMarker::EndLoop: elementCount -= loopElementCount; break;
    }
  }
}

}  // namespace riptide::r600
