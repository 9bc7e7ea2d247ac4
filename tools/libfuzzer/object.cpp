// Fuzzes the simulator's code-object loader.
#include "fuzzer.h"
#include "sim/loader/code_object.h"

void riptide::fuzzOneInput(std::string_view input) {
  const sim::CodeObject object = sim::loadCodeObject(input);
  for (const sim::Symbol& symbol : object.symbols)
    object.formatAddress(symbol.address + object.getBytesAt(symbol.address).size());
}
