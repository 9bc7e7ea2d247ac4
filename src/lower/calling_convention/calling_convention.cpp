#include "lower/calling_convention/calling_convention.h"

#include "lower/calling_convention/lowering.h"

namespace riptide::lower {
namespace {

using namespace ir;

void lowerReturn(Function& function, const Target& target) {
  for (const Block& block : llvm::reverse(function.blocks)) {
    if (block.insts.empty() || !function.hasOpcode(block.insts.back(), Op::AbstractReturn)) continue;
    if (target.isVliw())
      function[block.insts.back()].op = Op::Return;
    else if (function.attributes.shader)
      lowerShaderReturn(function, block.insts.back());
    else
      lowerCalleeReturn(function, block.insts.back());
    return;
  }
}

}  // namespace

void lowerCallingConvention(Builder& builder) {
  Function& function = builder.getFunction();
  const Target& target = builder.getTarget();
  function.attributes.mayBeInlined = false;
  if (target.isVliw()) {
    lowerR600EntryPoint(function);
  } else {
    if (function.attributes.shader) lowerShaderArguments(function, target);
    lowerCalls(builder,
               function.attributes.isEntryPoint() ? ArgumentAssigner({}, target) : lowerCalleeArguments(builder));
  }
  lowerReturn(function, target);
  function.signature = {};
  function.abstractCalls.clear();
}

}  // namespace riptide::lower
