#include "frontend/module_reader.h"

#include "frontend/bitcode/decode_bitcode.h"
#include "frontend/source/metadata_reader.h"
#include "frontend/text/decode_text.h"
#include "frontend/upgrade/upgrade.h"
#include "frontend/validate/validate.h"
#include "llvm/TargetParser/Triple.h"

namespace riptide::frontend {
namespace {

using namespace source;

/// Positions and indices have 32 bits.
constexpr size_t kMaxInputBytes = size_t{1} << 31;
/// The longest excerpt of the input in a diagnostic. Trades context for readability.
constexpr size_t kMaxExcerptBytes = 400;

/// Returns "LINE:COLUMN: MESSAGE", followed by the line itself if it is short and printable.
std::string formatTextError(llvm::StringRef text, size_t offset, const std::string& message) {
  const llvm::StringRef before = text.take_front(offset);
  const size_t lineStart = before.rfind('\n') + 1;
  std::string result =
      std::to_string(before.count('\n') + 1) + ':' + std::to_string(before.size() - lineStart + 1) + ": " + message;
  const llvm::StringRef line = text.substr(lineStart).split('\n').first.trim();
  const auto isControl = [](unsigned char c) { return c < ' ' && c != '\t'; };
  if (!line.empty() && line.size() <= kMaxExcerptBytes && llvm::none_of(line, isControl))
    result += "\n  " + line.str();
  return result;
}

AttributeSet addAttribute(const AttributeSet& set, const Attribute& attribute, Arena& arena) {
  llvm::SmallVector<Attribute, 32> attributes{attribute};  // first, so that an existing value takes precedence
  llvm::append_range(attributes, set.getAll());
  return {attributes, arena};
}

void applyOptions(Function& function, const ReaderOptions& options, ValuePool& pool) {
  if (options.denormalMode.empty() && options.denormalModeF32.empty() && options.preloadedArgumentCount == 0)
    return;
  auto* attributes = new (pool.arena) AttributeList(*function.attributes);
  function.attributes = attributes;
  for (const auto& [key, value] : {std::pair("denormal-fp-math", &options.denormalMode),
                                   std::pair("denormal-fp-math-f32", &options.denormalModeF32)})
    if (!value->empty())
      attributes->function =
          addAttribute(attributes->function, {.key = key, .value = pool.copyString(*value)}, pool.arena);

  if (function.callingConvention != CallingConvention::AmdgpuKernel) return;
  const llvm::ArrayRef<const Type*> types = function.valueType->getParameterTypes();
  llvm::SmallVector<AttributeSet> parameters(attributes->parameters);
  parameters.resize(std::max(parameters.size(), types.size()));
  for (size_t i = 0; i < std::min<size_t>(options.preloadedArgumentCount, types.size()); ++i) {
    if (parameters[i].contains(AttributeKind::ByRef) || types[i]->isAggregate()) break;
    parameters[i] = addAttribute(parameters[i], {.kind = AttributeKind::InReg}, pool.arena);
  }
  attributes->parameters = pool.copyArray<AttributeSet>(parameters);
}

void readFlags(SourceModule& module) {
  MetadataReader metadata(module);
  for (const auto& [name, value] : metadata.readModuleFlags()) {
    const Number* number = metadata.findInteger(value);
    module.flags.push_back(
        {module.pool.copyString(name), number != nullptr ? std::optional(number->getUnsigned()) : std::nullopt});
  }
}

}  // namespace

std::unique_ptr<ModuleReader> ModuleReader::createFromFile(const std::string& path, const ReaderOptions& options) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer) throw Error("cannot read '" + path + "': " + buffer.getError().message());
  return std::make_unique<ModuleReader>(std::move(*buffer), options);
}

std::unique_ptr<ModuleReader> ModuleReader::createFromMemory(std::string_view bytes, std::string_view name,
                                                             const ReaderOptions& options) {
  return std::make_unique<ModuleReader>(llvm::MemoryBuffer::getMemBufferCopy(bytes, name), options);
}

ModuleReader::ModuleReader(std::unique_ptr<llvm::MemoryBuffer> buffer, const ReaderOptions& options)
    : name_(buffer->getBufferIdentifier()), buffer_(std::move(buffer)) {
  readModule([&](SourceModule&) { decodeBuffer(); }, options);
}

ModuleReader::ModuleReader(std::string_view name, llvm::function_ref<void(SourceModule&)> decodeModule,
                           const ReaderOptions& options)
    : name_(name) {
  readModule(decodeModule, options);
}

void ModuleReader::decodeBuffer() {
  llvm::StringRef bytes = buffer_->getBuffer();
  if (bytes.size() > kMaxInputBytes) throw Error(name_ + ": the input is larger than 2 GiB");
  if (isBitcode(bytes)) return decodeBitcode(bytes, module_);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    throw Error(name_ + ": the text is UTF-16; save it as UTF-8");
  if (bytes.starts_with("\177ELF")) throw Error(name_ + ": this is an ELF file, not LLVM IR");
  bytes.consume_front("\xef\xbb\xbf");
  text_ = bytes;
  decodeText(text_, module_);
}

void ModuleReader::readModule(llvm::function_ref<void(SourceModule&)> decodeModule, const ReaderOptions& options) {
  try {
    decodeModule(module_);
    if (!options.triple.empty()) module_.triple = options.triple;
    if (module_.triple.empty()) module_.triple = options.fallbackTriple;
    module_.triple = llvm::Triple::normalize(module_.triple);
    module_.pool.types.computeLayouts(module_.triple.starts_with("r600") ? DataLayout::R600 : DataLayout::Gcn);
    for (Function* function : module_.functions)
      if (function->isDefinition) applyOptions(*function, options, module_.pool);
    readFlags(module_);
    upgradeModule(module_);
    validateModule(module_);
  } catch (const InvalidIr& error) {
    reportError(error, nullptr);
  }
}

std::unique_ptr<Body> ModuleReader::readBody(const Function& function, bool keepsNames) const {
  auto body = std::make_unique<Body>(module_, function);
  BodyBuilder builder(*body, keepsNames);
  try {
    if (function.generateBody != nullptr)
      function.generateBody(function, builder);
    else
      module_.decoder->decodeBody(function, builder);
    builder.resolvePlaceholders();
    upgradeBody(builder);
    builder.finishBody();
    validateBody(*body);
  } catch (const InvalidIr& error) {
    reportError(error, &function);
  }
  return body;
}

void ModuleReader::reportError(const InvalidIr& error, const Function* function) const {
  std::string message = "invalid IR";
  if (function != nullptr) message += " in function '" + function->name.str() + "'";
  message = message + ": " + error.what();
  if (!module_.producer.empty()) message += " (the producer is " + module_.producer.str() + ')';
  if (error.position == 0 || text_.empty()) throw Error(name_ + ": " + message);
  throw Error(name_ + ':' + formatTextError(text_, error.position - 1, message));
}

}  // namespace riptide::frontend
