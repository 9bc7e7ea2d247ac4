// Fuzzes the assembler: every accepted instruction must be printable and encodable.
#include "fuzzer.h"
#include "isa/assembler/parser.h"
#include "isa/encoding/encoder.h"
#include "isa/syntax/printer.h"

void riptide::fuzzOneInput(std::string_view input) {
  const Target target = consumeTarget(input);
  for (const isa::Inst& inst : isa::parseAssembly(input, target).insts) {
    uint8_t bytes[isa::kMaxInstBytes];
    checkInvariant(isa::encodeInst(inst, target, bytes) == isa::getEncodedSize(inst, target),
                   "the encoder's byte count differs from the predicted instruction size");
    if (inst.fixup == isa::Fixup::None) isa::formatInst(inst, target);
  }
}
