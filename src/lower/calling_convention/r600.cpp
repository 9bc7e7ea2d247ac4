// Lowers the arguments of an entry point of R600 to Cayman, where each shader argument is one input register. These
// processors have no call stack, so every call must have been inlined.
#include "ir/vliw.h"
#include "lower/calling_convention/lowering.h"
#include "support/error.h"

namespace riptide::lower {

using namespace ir;

void lowerR600EntryPoint(Function& function) {
  constexpr unsigned kChannelCount = 4;
  if (!function.abstractCalls.empty()) {
    const auto isCall = [&](Value value) { return function.hasOpcode(value, Op::AbstractCall); };
    if (llvm::any_of(function.blocks, [&](const Block& block) { return llvm::any_of(block.insts, isCall); }))
      throw Unsupported("recursion, since there is no call stack");
  }
  if (function.signature.parameters.empty()) return;
  llvm::SmallVector<unsigned, 32> channels;  // by the index of the AbstractArgument
  for (const auto [number, parameter] : llvm::enumerate(function.signature.parameters)) {
    if (parameter.valueCount > kChannelCount || number == kMaxShaderInputCount)
      throw Unsupported("a shader argument of more than four elements, or more than 33 arguments");
    for (unsigned channel = 0; channel < parameter.valueCount; ++channel)
      channels.push_back(kChannelCount * number + channel);
  }
  for (Value value : function.blocks[0].insts) {
    if (!function.hasOpcode(value, Op::AbstractArgument)) continue;
    function[value].op = Op::Argument;
    function[value].imm = channels[function[value].imm];
  }
}

}  // namespace riptide::lower
