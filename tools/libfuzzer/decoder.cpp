// Fuzzes the decoder: every decoded instruction must lie within the input and be printable.
#include "isa/encoding/decoder.h"

#include "fuzzer.h"
#include "isa/encoding/legality.h"
#include "isa/syntax/printer.h"

void riptide::fuzzOneInput(std::string_view input) {
  const Target target = consumeTarget(input);
  const isa::Decoder decoder(target);
  for (std::span remaining(reinterpret_cast<const uint8_t*>(input.data()), input.size()); remaining.size() >= 4;) {
    const std::optional<isa::DecodedInst> decoded = decoder.decodeInst(remaining);
    if (decoded) {
      checkInvariant(decoded->byteCount >= 4 && decoded->byteCount <= remaining.size(),
                     "the decoded size is below 4 bytes or exceeds the remaining input");
      isa::verifyInst(decoded->insts[0], target);
      isa::formatInst(decoded->insts[0], target);
    }
    remaining = remaining.subspan(decoded ? decoded->byteCount : 4);
  }
}
