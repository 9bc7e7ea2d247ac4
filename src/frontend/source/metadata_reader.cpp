#include "frontend/source/metadata_reader.h"

#include "llvm/Support/AMDGPUAddrSpace.h"

namespace riptide::source {

Metadata MetadataReader::decodeNode(MetadataRef ref) {
  static constexpr MetadataRef kBounds[] = {{kPrivateAddressSpaceRange.handle + 1},
                                            {kPrivateAddressSpaceRange.handle + 2}};
  if (ref == kPrivateAddressSpaceRange) return {.kind = MetadataKind::Tuple, .operands = kBounds};
  if (const MetadataRef* bound = llvm::find(kBounds, ref); bound != std::end(kBounds)) {
    const int64_t addressSpace = llvm::AMDGPUAS::PRIVATE_ADDRESS + (bound - kBounds);
    return {.kind = MetadataKind::Constant,
            .constant = pool_.createNumber(pool_.types.getInteger(32), addressSpace)};
  }
  return module_.decoder->decodeMetadata(ref, body_, pool_);
}

const Metadata& MetadataReader::getNode(MetadataRef ref) {
  static constexpr Metadata kNullNode, kEmptyTupleNode{.kind = MetadataKind::Tuple};
  if (!ref) return kNullNode;
  if (ref == kEmptyTuple) return kEmptyTupleNode;
  const Metadata*& node = nodes_[ref.handle];
  if (node != nullptr) return *node;
  Metadata decoded = decodeNode(ref);
  node = new (pool_.arena) Metadata(decoded);
  return *node;
}

std::optional<llvm::StringRef> MetadataReader::findString(MetadataRef ref) {
  const Metadata& node = getNode(ref);
  return node.kind == MetadataKind::String ? std::optional(node.string) : std::nullopt;
}

const Number* MetadataReader::findInteger(MetadataRef ref) {
  const auto* number = llvm::dyn_cast_or_null<Number>(getNode(ref).constant);
  return number != nullptr && number->type->isInteger() ? number : nullptr;
}

llvm::SmallVector<MetadataReader::ModuleFlag, 8> MetadataReader::readModuleFlags() {
  llvm::SmallVector<ModuleFlag, 8> flags;
  const NamedMetadata* entries = module_.findNamedMetadata("llvm.module.flags");
  if (entries == nullptr) return flags;
  for (const MetadataRef entry : entries->operands) {
    const llvm::ArrayRef<MetadataRef> operands = getOperands(entry);
    const std::optional<llvm::StringRef> name = operands.size() == 3 ? findString(operands[1]) : std::nullopt;
    if (!name) throwInvalidIr("a module flag does not consist of a behaviour, a name and a value");
    flags.push_back({*name == "amdgpu_code_object_version" ? "amdhsa_code_object_version" : *name, operands[2]});
  }
  return flags;
}

}  // namespace riptide::source
