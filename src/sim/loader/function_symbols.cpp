// Merges the function symbols of a code object with its kernel descriptors.
#include "sim/loader/function_symbols.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace riptide::sim {
namespace {

Target makeTargetWithWaveSize(Target target, uint8_t waveSize) {
  target.waveSize = waveSize;
  return target;
}

}  // namespace

std::vector<FunctionSymbol> listFunctionSymbols(const CodeObject& object) {
  std::unordered_map<std::string_view, const Symbol*> symbols;
  for (const Symbol& symbol : object.symbols)
    if (symbol.kind == Symbol::Kind::Function) symbols.emplace(symbol.name, &symbol);
  std::vector<FunctionSymbol> functions;
  std::vector<const Symbol*> kernelSymbols;
  for (const Kernel& kernel : object.kernels) {
    const auto found = symbols.find(kernel.name);
    const bool hasSymbol = found != symbols.end() && found->second->address <= kernel.entryAddress;
    const uint64_t start = hasSymbol ? found->second->address : kernel.entryAddress;
    functions.push_back(
        {kernel.name, start, kernel.entryAddress, start + (hasSymbol ? found->second->size : 0), kernel.waveSize});
    if (hasSymbol) kernelSymbols.push_back(found->second);
  }
  std::ranges::sort(kernelSymbols);
  for (const Symbol& symbol : object.symbols)
    if (symbol.kind == Symbol::Kind::Function && !std::ranges::binary_search(kernelSymbols, &symbol))
      functions.push_back(
          {symbol.name, symbol.address, symbol.address, symbol.address + symbol.size, object.target.waveSize});
  std::erase_if(functions,
                [&](const FunctionSymbol& function) { return object.getBytesAt(function.entry).empty(); });
  // Among functions with the same start address, a kernel with a header sorts first.
  std::ranges::sort(functions, {}, [](const FunctionSymbol& function) {
    return std::tuple(function.start, ~function.entry, function.name);
  });
  for (size_t i = 0; i < functions.size(); ++i) {
    FunctionSymbol& function = functions[i];
    if (function.end <= function.entry)
      function.end = i + 1 < functions.size() ? functions[i + 1].start : UINT64_MAX;
    function.end =
        std::clamp(function.end, function.entry, function.entry + object.getBytesAt(function.entry).size());
  }
  return functions;
}

WaveDecoders::WaveDecoders(const Target& target)
    : targets_{makeTargetWithWaveSize(target, 32), makeTargetWithWaveSize(target, 64)},
      decoders_{isa::Decoder(targets_[0]), isa::Decoder(targets_[1])} {}

}  // namespace riptide::sim
