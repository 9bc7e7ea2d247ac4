// riptide-sim check and riptide-sim disasm: the static-analysis subcommands.
#include "check/check.h"

#include <llvm/Support/raw_ostream.h>

#include "commands.h"
#include "sim/loader/disassemble.h"

namespace riptide::sim::tool {
namespace {

namespace cl = llvm::cl;

int runCheck();
int runDisasm();

Command checkCommand("check", "Report missing waits, hazards, and register usage above the descriptor's counts",
                     runCheck);
Command disasmCommand("disasm", "Disassemble a code object", runDisasm);
cl::opt<std::string> objectPath(cl::Positional, cl::Required, cl::desc("CODE_OBJECT"), cl::sub(checkCommand),
                                cl::sub(disasmCommand));
cl::opt<unsigned> waveSize("wave-size",
                           cl::desc("The wave size of code without a kernel descriptor, such as a shader"),
                           cl::value_desc("32|64"), cl::sub(checkCommand), cl::sub(disasmCommand));

CodeObject loadInputObject() {
  CodeObject object = loadCodeObjectFile(objectPath);
  if (waveSize.getNumOccurrences() == 0) return object;
  if (waveSize != 64 && (waveSize != 32 || !object.target.isAtLeast(Generation::Gfx10)))
    throw Error(std::string(object.target.processor->name) + " has no wave size of " + std::to_string(waveSize));
  object.target.waveSize = uint8_t(waveSize);
  return object;
}

std::string formatCount(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

int runCheck() {
  const CodeObject object = loadInputObject();
  const check::Report report = check::checkCodeObject(object);
  for (const check::Finding& finding : report.findings)
    getTextOutput() << object.formatAddress(finding.address) << ": " << finding.message << '\n';
  getTextOutput() << formatCount(report.findings.size(), "finding") << " in "
                  << formatCount(report.instructionCount, "instruction") << " of "
                  << formatCount(report.functionCount, "function") << '\n';
  return report.findings.empty() ? 0 : 1;
}

int runDisasm() {
  getTextOutput() << disassembleObject(loadInputObject());
  return 0;
}

}  // namespace
}  // namespace riptide::sim::tool
