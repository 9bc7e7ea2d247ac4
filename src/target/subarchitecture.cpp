// Maps the subarchitecture of a triple to processors.
#include "target/subarchitecture.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "support/error.h"
#include "target/target.h"

namespace riptide {
namespace {

struct Family {
  std::string_view subarchitecture;
  std::string_view defaultProcessor;
  llvm::StringLiteral memberPrefixes;
};

constexpr Family kFamilies[] = {{"6", "gfx600", "gfx60"},
                                {"7", "gfx700", "gfx70"},
                                {"8", "gfx801", "gfx80"},
                                {"9", "gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
                                {"9.4", "gfx9-4-generic", "gfx942 gfx950"},
                                {"10.1", "gfx10-1-generic", "gfx101"},
                                {"10.3", "gfx10-3-generic", "gfx103"},
                                {"11", "gfx11-generic", "gfx110 gfx115"},
                                {"12", "gfx12-generic", "gfx120"}};

}  // namespace

std::string extractSubarchitecture(std::string& triple) {
  llvm::StringRef architecture = llvm::StringRef(triple).split('-').first;
  const size_t length = architecture.size();
  if (!architecture.consume_front("amdgpu")) return {};
  std::string subarchitecture = architecture.str();
  triple.replace(0, length, "amdgcn");
  return subarchitecture;
}

std::string resolveProcessor(std::string_view subarchitecture, std::string_view cpu) {
  if (subarchitecture.empty()) return std::string(cpu);
  const std::string architecture = "amdgpu" + std::string(subarchitecture);
  const Family* family = std::ranges::find(kFamilies, subarchitecture, &Family::subarchitecture);
  const bool isFamily = family != std::end(kFamilies);
  const auto [major, minorAndStepping] = llvm::StringRef(subarchitecture).split('.');
  const std::string defaultProcessor =
      isFamily ? std::string(family->defaultProcessor) : ("gfx" + major + minorAndStepping).str();
  if (!isFamily && (minorAndStepping.size() != 2 || findProcessor(defaultProcessor) == nullptr))
    throw Error("the architecture '" + architecture + "' of the triple is not supported");
  if (cpu.empty()) return defaultProcessor;

  const Processor* processor = findProcessor(cpu);
  const auto isPrefixOfName = [&](llvm::StringRef prefix) { return processor->name.starts_with(prefix); };
  if (processor != nullptr && processor->name != defaultProcessor &&
      !(isFamily && llvm::any_of(llvm::split(family->memberPrefixes, ' '), isPrefixOfName)))
    throw Error("the processor " + std::string(cpu) + " does not belong to the architecture '" + architecture +
                "' of the triple; -mtriple with 'amdgcn' allows any processor");
  return std::string(cpu);
}

}  // namespace riptide
