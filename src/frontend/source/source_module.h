// The module level of LLVM IR, as any of the three decoders delivers it.
//
// The Reader decodes, upgrades and validates it on one thread. It is read-only while functions are compiled, so any
// number of threads may decode bodies and metadata from it. Strings point into the pool or into the input.
#pragma once

#include <memory>

#include "frontend/source/global.h"
#include "frontend/source/value_pool.h"

namespace riptide::source {

struct Body;

/// Decodes the parts of a module that are read on demand. Its methods are thread-safe, and throw InvalidIr.
class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual void decodeBody(const Function& function, BodyBuilder& builder) const = 0;
  /// Decodes one node, without its operands, and allocates in `pool`. `body` is the body that `ref` came from,
  /// or null for the module level.
  virtual Metadata decodeMetadata(MetadataRef ref, const Body* body, ValuePool& pool) const = 0;
  /// Returns the approximate number of instructions in the body of `function`, without decoding it.
  virtual size_t estimateInstCount(const Function& function) const = 0;
};

struct NamedMetadata {
  llvm::StringRef name;
  llvm::ArrayRef<MetadataRef> operands;
};

struct ModuleFlag {
  llvm::StringRef name;
  std::optional<uint64_t> integer;  // the value, if it is an integer
};

struct SourceModule {
  /// Adds a Variable, an Alias or an IFunc.
  Global* addGlobal(Opcode opcode, const Type* valueType, uint64_t addressSpace);
  Function* addFunction(const Type* functionType, uint64_t addressSpace);

  /// These search linearly.
  Global* findGlobal(llvm::StringRef name) const;
  const NamedMetadata* findNamedMetadata(llvm::StringRef name) const;
  const ModuleFlag* findFlag(llvm::StringRef name) const;

  ValuePool pool{nullptr};
  llvm::StringRef producer;  // such as "LLVM23.1.3"; empty if the input does not say
  std::string triple;
  std::string subarchitecture;  // such as "9.42"; upgradeModule moves it out of an `amdgpu` triple
  llvm::StringRef inlineAssembly;

  std::vector<Global*> globals;  // all of the lists below, indexed by Global::id
  // Each list is in the order of the input.
  std::vector<Function*> functions;
  std::vector<Global*> variables;
  std::vector<Global*> aliases;  // and ifuncs
  std::vector<NamedMetadata> namedMetadata;
  std::vector<ModuleFlag> flags;  // !llvm.module.flags, which the ModuleReader decodes

  std::unique_ptr<Decoder> decoder;
};

/// Returns the approximate number of instructions in the definition `function`.
inline size_t estimateInstCount(const SourceModule& module, const Function& function) {
  return function.generateBody != nullptr ? 0 : module.decoder->estimateInstCount(function);
}

}  // namespace riptide::source
