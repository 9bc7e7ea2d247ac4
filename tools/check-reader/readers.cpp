#include "readers.h"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SourceMgr.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/llvm_module/decode_llvm_module.h"
#include "frontend/module_reader.h"
#include "normalize.h"
#include "verify.h"

namespace riptide::check_reader {
namespace {

// The limits of a child process. They trade the largest input for the cost of a reader that does not terminate.
constexpr rlim_t kMaxCpuSeconds = 60;
constexpr rlim_t kMaxMemoryBytes = rlim_t{2} << 30;

void limitResources() {
  const auto setLimit = [](auto resource, rlim_t value) {
    const rlimit limit{value, value};
    setrlimit(resource, &limit);
  };
  setLimit(RLIMIT_CPU, kMaxCpuSeconds);
  setLimit(RLIMIT_CORE, 0);
  if constexpr (LLVM_ADDRESS_SANITIZER_BUILD == 0) setLimit(RLIMIT_AS, kMaxMemoryBytes);
}

}  // namespace

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw Error("cannot read '" + path + "': " + buffer.getError().message());
  return std::move(*buffer);
}

std::unique_ptr<llvm::Module> parseWithLlvm(llvm::MemoryBufferRef input, llvm::LLVMContext& context) {
  // This upgrade runs the verifier, aborts if that fails, and strips debug information of another version.
  [[maybe_unused]] static const bool kIsUpgradeDisabled =
      llvm::cl::ParseCommandLineOptions(2, std::array{"check-reader", "-disable-auto-upgrade-debug-info"}.data());
  const auto chooseDataLayout = [](llvm::StringRef triple, llvm::StringRef layout) -> std::optional<std::string> {
    // Bitcode omits an alloca's address space if it is that of the module's own layout, so that one must remain.
    const auto parsed = llvm::expectedToOptional(llvm::DataLayout::parse(layout));
    return llvm::Triple(triple.starts_with("r600") ? "r600" : "amdgcn").computeDataLayout() + "-A" +
           std::to_string(parsed ? parsed->getAllocaAddrSpace() : 0);
  };
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> module =
      llvm::parseIR(input, diagnostic, context, llvm::ParserCallbacks(chooseDataLayout));
  if (module == nullptr) throw Error((diagnostic.getMessage() + "\n" + diagnostic.getLineContents().trim()).str());
  if (module->getTargetTriple().empty())
    module->setTargetTriple(llvm::Triple(frontend::ReaderOptions().fallbackTriple));
  return module;
}

ReadResult readWithRiptide(llvm::MemoryBufferRef input) {
  try {
    frontend::ModuleReader reader(llvm::MemoryBuffer::getMemBuffer(input), {});
    return {.dump = printNormalizedModule(reader)};
  } catch (const Error& error) {
    llvm::StringRef message = error.what();
    if (message.consume_front(input.getBufferIdentifier())) message = message.ltrim(": ");
    return {.error = message.str()};
  }
}

ReadResult readWithLlvm(llvm::MemoryBufferRef input) {
  // Only some of LLVM's errors name the producer.
  const std::optional<std::string> producer = llvm::expectedToOptional(llvm::getBitcodeProducerString(input));
  const std::string producerLine = producer ? "\nProducer: '" + *producer + "'" : "";
  llvm::LLVMContext context;
  ReadResult result;
  std::unique_ptr<llvm::Module> module;
  try {
    module = parseWithLlvm(input, context);
  } catch (const Error& error) {
    return {.error = error.what() + producerLine};
  }
  result.error = findVerifierErrors(*module);
  try {
    frontend::ModuleReader reader("adaptor",
                                  [&](source::SourceModule& output) { decodeLlvmModule(*module, output); }, {});
    result.dump = printNormalizedModule(reader);
  } catch (const Error& error) {
    if (result.error.empty()) result.dump = error.what();
  }
  if (result.error.empty()) return result;
  if (const char* description = repairModule(*module))
    result.harmlessReason = description;
  else
    result.error = findVerifierErrors(*module) + producerLine;
  return result;
}

ReadResult readInChildProcess(ReadFunction& read, llvm::MemoryBufferRef input) {
  int pipeEnds[2];
  if (pipe(pipeEnds) != 0) throw Error("cannot create a pipe");
  llvm::outs().flush();
  const pid_t child = fork();
  if (child < 0) throw Error("cannot create a child process");
  if (child == 0) {
    limitResources();
    // LLVM prints warnings and fatal errors.
    if (&read == &readWithLlvm) dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    const ReadResult result = read(input);
    llvm::raw_fd_ostream stream(pipeEnds[1], /*shouldClose=*/false);
    for (const std::string& field : {result.error, result.harmlessReason, result.dump})
      stream << field.size() << ' ' << field;
    stream.flush();
    _exit(0);
  }
  close(pipeEnds[1]);
  llvm::SmallString<0> output;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(pipeEnds[0], output));
  close(pipeEnds[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) return {.hasCrashed = true};
  ReadResult result;
  llvm::StringRef text = output;
  for (std::string* field : {&result.error, &result.harmlessReason, &result.dump}) {
    size_t size = 0;
    if (text.consumeInteger(10, size)) return {.hasCrashed = true};
    *field = text.substr(1, size);
    text = text.substr(1 + size);
  }
  return result;
}

}  // namespace riptide::check_reader
