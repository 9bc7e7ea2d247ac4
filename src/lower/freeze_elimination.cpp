// Eliminates Freeze instructions. A Freeze hides its operand from the passes that exploit poison-generating flags
// or fold Undef, which may give each user of a poison value different bits. After those passes every value has one
// representation, so a Freeze is a copy.
#include "lower/passes.h"

namespace riptide::lower {

using namespace ir;

void eliminateFreezes(Builder& builder) {
  Function& function = builder.getFunction();
  ReplacementMap replacements;
  for (uint32_t index = 1, valueCount = function.getValueCount(); index < valueCount; ++index) {
    const Value freeze{index};
    if (!function.hasOpcode(freeze, Op::Freeze)) continue;
    const Value operand = function.getOperand(freeze, 0);
    function[operand].flags &= ~flag::kPoisonFlags;
    replacements.addReplacement(
        freeze, function.hasOpcode(operand, Op::Undef) ? builder.getZero(builder.getType(freeze)) : operand);
  }
  replacements.applyToFunction(function);
}

}  // namespace riptide::lower
