#include "api/statistics.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

#include "object/occupancy.h"
#include "support/escape.h"

namespace riptide::api {
namespace {

riptide_function getFunctionStatistics(const object::Module& module, const object::Function& function) {
  const object::ResourceUsage& resources = function.resources;
  riptide_function statistics = {.name = module.symbols[function.symbol].name.c_str(),
                                 .kind = function.isKernel         ? "kernel"
                                         : function.isEntryPoint() ? "shader"
                                                                   : "function",
                                 .limited_by = "",
                                 .wave_size = module.target.waveSize,
                                 .vgprs = resources.vgprCount,
                                 .agprs = resources.agprCount,
                                 .sgpr_spills = resources.sgprSpillCount,
                                 .vgpr_spills = resources.vgprSpillCount,
                                 .lds_bytes = resources.ldsBytes,
                                 .scratch_bytes = resources.scratchBytes,
                                 .dynamic_stack = resources.dynamicStack,
                                 .code_bytes = uint32_t(function.code.bytes.size())};
  if (module.target.isVliw()) return statistics;
  const object::ProgramInfo programInfo = object::computeProgramInfo(module, function);
  statistics.sgprs = programInfo.totalSgprCount;
  if (resources.agprCount == 0)
    statistics.vgprs = programInfo.totalVgprCount;  // includes hardware-initialised VGPRs
  if (!function.isEntryPoint()) return statistics;
  const object::Occupancy occupancy = object::computeOccupancy(module.target, function, programInfo);
  statistics.occupancy = occupancy.waveCount;
  statistics.limited_by = occupancy.limitingResource;
  return statistics;
}

constexpr std::pair<const char*, uint32_t riptide_function::*> kCountFields[] = {
    {"occupancy", &riptide_function::occupancy},
    {"wave_size", &riptide_function::wave_size},
    {"sgprs", &riptide_function::sgprs},
    {"vgprs", &riptide_function::vgprs},
    {"agprs", &riptide_function::agprs},
    {"sgpr_spills", &riptide_function::sgpr_spills},
    {"vgpr_spills", &riptide_function::vgpr_spills},
    {"lds_bytes", &riptide_function::lds_bytes},
    {"scratch_bytes", &riptide_function::scratch_bytes},
    {"code_bytes", &riptide_function::code_bytes}};

void writeJson(llvm::raw_ostream& out, std::span<const riptide_function> functions, std::string_view input) {
  llvm::json::OStream json(out);
  json.object([&] {
    if (!input.empty())
      json.attribute("input", llvm::json::isUTF8(input) ? std::string(input) : llvm::json::fixUTF8(input));
    json.attributeArray("functions", [&] {
      for (const riptide_function& function : functions)
        json.object([&] {
          json.attribute("name", function.name);
          json.attribute("kind", function.kind);
          json.attribute("limited_by", function.limited_by);
          for (const auto& [key, count] : kCountFields) json.attribute(key, function.*count);
          json.attribute("dynamic_stack", function.dynamic_stack != 0);
        });
    });
  });
  out << '\n';
}

/// Writes one row per function. The name is the last column, because mangled C++ names are long.
void writeTable(llvm::raw_ostream& out, std::span<const riptide_function> functions, std::string_view input) {
  if (!input.empty()) out << escapeText(input, TextKind::Name) << ":\n";
  out << "SGPRs VGPRs AGPRs  Waves Limit     LDS  Scratch  Spills s/v     Code  Name\n";
  for (const riptide_function& function : functions) {
    const std::string waves = function.occupancy == 0 ? "-" : std::to_string(function.occupancy);
    const std::string spills = std::to_string(function.sgpr_spills) + "/" + std::to_string(function.vgpr_spills);
    out << llvm::format("%5u %5u %5u  %5s %-5s %7u  %7u%c %10s %8u  %s\n", function.sgprs, function.vgprs,
                        function.agprs, waves.c_str(), *function.limited_by ? function.limited_by : "-",
                        function.lds_bytes, function.scratch_bytes, function.dynamic_stack ? '+' : ' ',
                        spills.c_str(), function.code_bytes, escapeText(function.name, TextKind::Name).c_str());
  }
}

}  // namespace

std::vector<riptide_function> gatherStatistics(const object::Module& module) {
  std::vector<riptide_function> statistics;
  for (const object::Function& function : module.functions)
    if (!function.omitted) statistics.push_back(getFunctionStatistics(module, function));
  return statistics;
}

std::string formatStatistics(std::span<const riptide_function> functions, riptide_style style,
                             std::string_view input) {
  std::string text;
  llvm::raw_string_ostream out(text);
  if (style == RIPTIDE_JSON) {
    writeJson(out, functions, input);
  } else {
    writeTable(out, functions, input);
  }
  return text;
}

}  // namespace riptide::api
