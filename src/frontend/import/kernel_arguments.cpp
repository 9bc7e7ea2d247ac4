// The kernarg segment holds the explicit arguments, each at its type's alignment, followed by the hidden arguments.
#include "frontend/import/kernel_arguments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "frontend/import/attributes.h"
#include "frontend/import/references.h"
#include "support/error.h"

namespace riptide::import {
namespace {

using source::AttributeKind;

/// With no OS in the triple, the work-group counts, global sizes and local sizes precede the arguments.
constexpr uint32_t kLegacyPrefixBytes = 36;
/// Keeps every argument offset within the signed 32 bits of MemoryOperand::offset.
constexpr uint64_t kMaxKernargBytes = 1 << 30;

const source::Type* getStoredType(const source::Function& kernel, size_t index) {
  const source::Type* pointee = kernel.attributes->getParameter(index).getType(AttributeKind::ByRef);
  return pointee != nullptr ? pointee : kernel.valueType->getParameterTypes()[index];
}

/// Returns true for a hidden argument that LLVM's middle end made explicit in order to preload it.
bool isHiddenArgument(const source::AttributeSet& attributes) {
  return attributes.contains("amdgpu-hidden-argument");
}

uint32_t getImplicitArgumentBytes(const source::Function& kernel, const Target& target) {
  constexpr uint32_t kMesaBytes = 16, kVersion4Bytes = 56, kVersion5Bytes = 256;
  if (kernel.hasAttribute("amdgpu-no-implicitarg-ptr")) return 0;
  if (target.os == Os::Mesa) return kMesaBytes;
  const auto requested = parseIntegerListAttribute(kernel, "amdgpu-implicitarg-num-bytes");
  if (!requested.empty()) return requested[0];
  return target.codeObjectVersion >= 5 ? kVersion5Bytes : kVersion4Bytes;
}

void checkKernargSize(const source::Function& kernel, uint64_t bytes) {
  if (bytes > kMaxKernargBytes) throw Error("the arguments of '" + kernel.name.str() + "' take more than 1 GiB");
}

/// OpenCL's metadata, which has one string per argument in each node.
struct ArgumentMetadata {
  /// Returns operand `index` of `node`, or an empty string.
  llvm::StringRef getString(source::MetadataRef node, size_t index) const {
    const llvm::ArrayRef<source::MetadataRef> operands = reader.getOperands(node);
    return index < operands.size() ? reader.findString(operands[index]).value_or("") : "";
  }

  source::MetadataReader& reader;
  llvm::ArrayRef<source::Attachment> attachments;
  source::MetadataRef names = source::findAttachment(attachments, "kernel_arg_name");
  source::MetadataRef types = source::findAttachment(attachments, "kernel_arg_type");
  source::MetadataRef baseTypes = source::findAttachment(attachments, "kernel_arg_base_type");
  source::MetadataRef accesses = source::findAttachment(attachments, "kernel_arg_access_qual");
  source::MetadataRef qualifiers = source::findAttachment(attachments, "kernel_arg_type_qual");
};

/// Returns the value kind of an OpenCL opaque type, or an empty string for any other type.
std::string_view getOpaqueValueKind(llvm::StringRef baseType, bool isPipe) {
  constexpr llvm::StringLiteral kImages[] = {
      "image1d_t",       "image1d_array_t",       "image1d_buffer_t",     "image2d_t",
      "image2d_array_t", "image2d_array_depth_t", "image2d_array_msaa_t", "image2d_array_msaa_depth_t",
      "image2d_depth_t", "image2d_msaa_t",        "image2d_msaa_depth_t", "image3d_t"};
  if (isPipe) return "pipe";
  if (llvm::is_contained(kImages, baseType)) return "image";
  if (baseType == "sampler_t") return "sampler";
  return baseType == "queue_t" ? "queue" : "";
}

void setValueKind(const source::Function& kernel, size_t index, llvm::StringRef baseType,
                  object::KernelArgument& result) {
  constexpr std::string_view kAddressSpaces[] = {"generic", "global", "region", "local", "constant", "private"};
  const source::Type* type = getStoredType(kernel, index);
  const source::Type* pointer = type->isPointer() ? type : nullptr;
  const bool isLocal = pointer && pointer->addressSpace == llvm::AMDGPUAS::LOCAL_ADDRESS;
  if (isLocal) result.pointeeAlignment = kernel.attributes->getParameter(index).getAlignment().valueOrOne().value();
  result.valueKind = getOpaqueValueKind(baseType, result.isPipe);
  if (!result.valueKind.empty()) return;
  // A fat pointer contains a descriptor, so the runtime must copy it by value instead of treating it as an address.
  const bool isAddress = pointer && pointer->addressSpace != llvm::AMDGPUAS::BUFFER_FAT_POINTER;
  result.valueKind = !isAddress ? "by_value" : isLocal ? "dynamic_shared_pointer" : "global_buffer";
  if (pointer && pointer->addressSpace < std::size(kAddressSpaces))
    result.addressSpace = kAddressSpaces[pointer->addressSpace];
}

object::KernelArgument makeKernelArgument(const source::Body& body, size_t index, ArgumentLayout::Slot slot,
                                          const ArgumentMetadata& metadata) {
  const source::AttributeSet& attributes = body.function.attributes->getParameter(index);
  object::KernelArgument result = {.offset = slot.offset, .size = slot.size};
  result.name = metadata.names ? metadata.getString(metadata.names, index) : body.argumentNames[index];
  result.typeName = metadata.getString(metadata.types, index);
  for (const llvm::StringRef qualifier : llvm::split(metadata.getString(metadata.qualifiers, index), ' ')) {
    result.isConst |= qualifier == "const";
    result.isRestrict |= qualifier == "restrict";
    result.isVolatile |= qualifier == "volatile";
    result.isPipe |= qualifier == "pipe";
  }
  for (const char* access : {"read_only", "write_only", "read_write"})
    if (metadata.getString(metadata.accesses, index) == access) result.access = access;
  if (attributes.contains(AttributeKind::NoAlias)) {
    if (attributes.contains(AttributeKind::WriteOnly)) result.actualAccess = "write_only";
    if (isReadOnlyParameter(attributes)) result.actualAccess = "read_only";
  }
  setValueKind(body.function, index, metadata.getString(metadata.baseTypes, index), result);
  return result;
}

std::string getOpenClTypeName(const source::Type& type, bool isSigned) {
  if (type.isVector()) return getOpenClTypeName(*type.getMemberType(), isSigned) + std::to_string(type.memberCount);
  if (type.kind == source::TypeKind::Half) return "half";
  if (type.kind == source::TypeKind::Float) return "float";
  if (type.kind == source::TypeKind::Double) return "double";
  if (!type.isInteger()) return "unknown";
  const std::string sign = isSigned ? "" : "u";
  switch (type.bitWidth) {
    case 8: return sign + "char";
    case 16: return sign + "short";
    case 32: return sign + "int";
    case 64: return sign + "long";
    default: return sign + "i" + std::to_string(type.bitWidth);
  }
}

std::string getVectorTypeHint(const source::Body& body, source::MetadataReader& metadata) {
  const auto hint = metadata.getOperands(source::findAttachment(body.functionAttachments, "vec_type_hint"));
  if (hint.size() != 2) return {};
  const source::Value* typeConstant = metadata.getNode(hint[0]).constant;
  const source::Number* isSigned = metadata.findInteger(hint[1]);
  return typeConstant && isSigned ? getOpenClTypeName(*typeConstant->type, !isSigned->isZero()) : "";
}

}  // namespace

ArgumentLayout computeArgumentLayout(const source::Function& kernel, const Target& target) {
  const uint32_t base = target.os == Os::None ? kLegacyPrefixBytes : 0;
  const uint64_t implicitAlignment = target.os == Os::Hsa ? 8 : 4;
  ArgumentLayout layout;
  uint64_t explicitEnd = 0;
  uint64_t end = 0;
  for (size_t index = 0; index < kernel.valueType->getParameterTypes().size(); ++index) {
    const source::AttributeSet& attributes = kernel.attributes->getParameter(index);
    const source::Type* type = getStoredType(kernel, index);
    if (!type->isSized || type->isScalable)
      throw Unsupported("an argument of '" + kernel.name.str() + "' has no fixed size");
    const llvm::MaybeAlign requested =
        attributes.contains(AttributeKind::ByRef) ? attributes.getAlignment() : std::nullopt;
    const llvm::Align alignment = requested.value_or(type->abiAlign);
    const uint64_t size = type->allocSize;
    if (isHiddenArgument(attributes)) end = std::max(end, llvm::alignTo(explicitEnd, implicitAlignment));
    const uint64_t offset = llvm::alignTo(end, alignment);
    end = offset + size;
    checkKernargSize(kernel, std::max(end, alignment.value()));
    layout.arguments.push_back({uint32_t(base + offset), uint32_t(size)});
    if (isHiddenArgument(attributes)) continue;
    explicitEnd = end;
    layout.alignment = std::max<uint32_t>(layout.alignment, alignment.value());
  }
  layout.implicitOffset = base + llvm::alignTo(explicitEnd, implicitAlignment);
  layout.implicitBytes = getImplicitArgumentBytes(kernel, target);
  checkKernargSize(kernel, layout.implicitBytes);
  if (layout.implicitBytes != 0) layout.alignment = std::max<uint32_t>(layout.alignment, implicitAlignment);
  const uint64_t implicitEnd = layout.implicitBytes != 0 ? layout.implicitOffset + layout.implicitBytes : 0;
  // Round up to a dword, so that a scalar load of the last argument stays in bounds.
  layout.totalBytes = llvm::alignTo(std::max(base + end, implicitEnd), 4);
  return layout;
}

object::KernelInfo makeKernelInfo(const source::Body& body, source::MetadataReader& metadata,
                                  const Target& target) {
  const source::Function& kernel = body.function;
  const ArgumentLayout layout = computeArgumentLayout(kernel, target);
  object::KernelInfo info = {.kernargBytes = layout.totalBytes, .kernargAlignment = layout.alignment};
  if (target.os != Os::Hsa) return info;

  const ArgumentMetadata argumentMetadata{metadata, body.functionAttachments};
  info.arguments.reserve(layout.arguments.size());
  for (auto [index, slot] : llvm::enumerate(layout.arguments))
    if (!isHiddenArgument(kernel.attributes->getParameter(index)))
      info.arguments.push_back(makeKernelArgument(body, index, slot, argumentMetadata));
  info.hidden = {.offset = layout.implicitOffset,
                 .byteCount = layout.implicitBytes,
                 .hostcallBuffer = !kernel.hasAttribute("amdgpu-no-hostcall-ptr"),
                 .multigridSync = !kernel.hasAttribute("amdgpu-no-multigrid-sync-arg"),
                 .heap = !kernel.hasAttribute("amdgpu-no-heap-ptr"),
                 .defaultQueue = !kernel.hasAttribute("amdgpu-no-default-queue"),
                 .completionAction = !kernel.hasAttribute("amdgpu-no-completion-action"),
                 .queuePtr = !kernel.hasAttribute("amdgpu-no-queue-ptr")};
  info.workgroupSizeHint = getExtentMetadata(body, metadata, "work_group_size_hint");
  if (const auto counts = parseIntegerListAttribute(kernel, "amdgpu-max-num-workgroups"); counts.size() == 3)
    for (unsigned axis = 0; axis < 3; ++axis)
      info.maxWorkgroups[axis] = counts[axis] == UINT32_MAX ? 0 : counts[axis];
  info.vectorTypeHint = getVectorTypeHint(body, metadata);
  if (const source::Global* handle = findRuntimeHandle(body, metadata)) info.enqueueSymbol = handle->name;
  if (kernel.hasAttribute("device-init")) info.kind = "init";
  if (kernel.hasAttribute("device-fini")) info.kind = "fini";
  return info;
}

}  // namespace riptide::import
