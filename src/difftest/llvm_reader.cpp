// Calls LLVM's parser and verifier directly, because its convenience wrappers abort on an invalid module.
#include "difftest/llvm_reader.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include "difftest/alloca_address_space.h"
#include "frontend/bitcode/decode_bitcode.h"
#include "frontend/module_reader.h"

namespace riptide::difftest {

std::unique_ptr<llvm::Module> readLlvmModule(const std::string& path, const std::string& triple,
                                             llvm::LLVMContext& context) {
  // Riptide's reader goes first, because LLVM's can crash on damaged input.
  const auto reader = frontend::ModuleReader::createFromFile(path, {.triple = triple});
  for (const source::Function* function : reader->getModule().functions)
    if (function->isDefinition) reader->readBody(*function);
  const llvm::Triple moduleTriple(reader->getModule().triple);
  const auto getLayout = [&](llvm::StringRef, llvm::StringRef) { return moduleTriple.computeDataLayout(); };
  const llvm::MemoryBufferRef input(reader->getInput(), path);
  const std::string errorPrefix = path + ": LLVM 22 cannot read the module: ";

  auto module = std::make_unique<llvm::Module>(path, context);
  if (source::isBitcode(input.getBuffer())) {
    auto parsed = llvm::parseBitcodeFile(input, context, llvm::ParserCallbacks(getLayout));
    if (!parsed) throw Error(errorPrefix + llvm::toString(parsed.takeError()));
    module = std::move(*parsed);
  } else {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input), llvm::SMLoc());
    llvm::SMDiagnostic diagnostic;
    llvm::LLParser parser(input.getBuffer(), sources, diagnostic, module.get(), nullptr, context);
    if (parser.Run(/*UpgradeDebugInfo=*/false, getLayout))
      throw Error(errorPrefix + "line " + std::to_string(diagnostic.getLineNo()) + ": " +
                  diagnostic.getMessage().str());
  }
  module->setTargetTriple(moduleTriple);
  for (llvm::Function& function : *module) rewriteAllocaAddressSpace(function);

  std::string report;
  llvm::raw_string_ostream stream(report);
  bool isDebugInfoBroken = false;
  if (llvm::verifyModule(*module, &stream, &isDebugInfoBroken))
    throw Error(errorPrefix + llvm::StringRef(report).split('\n').first.str());
  if (isDebugInfoBroken) llvm::StripDebugInfo(*module);
  return module;
}

}  // namespace riptide::difftest
