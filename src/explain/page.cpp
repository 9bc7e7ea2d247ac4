#include "explain/page.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "explain/json.h"
#include "object/occupancy.h"
#include "support/error.h"
#include "target/budget.h"

namespace riptide::explain {
namespace {

using llvm::json::OStream;

/// Larger source files are not embedded, to bound the size of the report.
constexpr uint64_t kMaxSourceBytes = 4 << 20;

/// Returns the contents of `path`, or null if it is missing, not a regular file or larger than kMaxSourceBytes.
llvm::json::Value readSourceFile(const std::string& path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !is_regular_file(status) || status.getSize() > kMaxSourceBytes)
    return nullptr;
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? makeJsonString((*buffer)->getBuffer()) : nullptr;
}

void writeFunction(OStream& out, const object::Module& module, const object::Function& function) {
  const object::ResourceUsage& resources = function.resources;
  const object::ProgramInfo program = object::computeProgramInfo(module, function);
  const object::Occupancy occupancy = object::computeOccupancy(module.target, function, program);
  out.attribute("name", makeJsonString(module.symbols[function.symbol].name));
  out.attribute("isEntryPoint", function.isEntryPoint());
  out.attribute("codeBytes", function.code.bytes.size());
  out.attribute("ldsBytes", resources.ldsBytes);
  out.attribute("scratchBytes", resources.scratchBytes);
  out.attribute("VGPR", resources.agprCount == 0 ? program.totalVgprCount : resources.vgprCount);
  out.attribute("AGPR", resources.agprCount);
  out.attribute("SGPR", program.totalSgprCount);
  out.attribute("totalVgprCount", program.totalVgprCount);
  out.attribute("waveCount", occupancy.waveCount);
  out.attribute("limitingResource", occupancy.limitingResource);
}

void writeModule(OStream& out, const object::Module& module) {
  const Target& target = module.target;
  out.attribute("processor", llvm::StringRef(target.processor->name));
  out.attribute("waveSize", target.waveSize);
  out.attribute("isUnified", target.hasFeature(Feature::UnifiedVgprs));
  out.attributeArray("vgprsForWaves", [&] {
    for (unsigned waves = 1; waves <= getMaxWavesPerSimd(target); ++waves) out.value(getVgprBudget(target, waves));
  });
  out.attributeArray("files", [&] {
    for (const std::string& path : module.sourceFiles)
      out.value(llvm::json::Object{{"path", makeJsonString(path)}, {"text", readSourceFile(path)}});
  });
  out.attributeArray("functions", [&] {
    for (const object::Function& function : module.functions)
      out.object([&] { writeFunction(out, module, function); });
  });
}

/// Appends `json` as a script element. Escapes `<`, the only character that affects HTML parsing there, which JSON
/// has only inside strings.
void appendJsonScript(std::string& html, std::string_view json) {
  html += "<script type=\"application/json\">";
  for (const char c : json) {
    if (c == '<')
      html += "\\u003c";
    else
      html += c;
  }
  html += "</script>\n";
}

}  // namespace

std::string renderHtmlReport(const object::Module& module) {
  if (module.target.isVliw())
    throw Unsupported("--explain supports gfx6 to gfx12, not " + std::string(module.target.processor->name));
  std::string json;
  llvm::raw_string_ostream stream(json);
  OStream out(stream);
  out.object([&] { writeModule(out, module); });

  std::string html = kPageStart;
  appendJsonScript(html, json);
  for (const object::Function& function : module.functions)
    if (!function.omitted) appendJsonScript(html, function.reportJson);
  return html + kPageEnd;
}

}  // namespace riptide::explain
