// Imports loads, stores, fences and memory intrinsics.

#include "frontend/import/attributes.h"
#include "frontend/import/body/body_importer.h"
#include "ir/memory_legality.h"

namespace riptide::import {
namespace {

using ir::MemoryOperand;

/// Returns the widest access that the IR allows, starting `byteOffset` into `access`, an access of `bytes` bytes.
MemoryOperand getChunk(const MemoryOperand& access, unsigned byteOffset, unsigned bytes) {
  if (bytes > ir::kMaxAccessBytes && access.ordering != ir::AtomicOrdering::NotAtomic)
    throw Unsupported("an atomic access of more than " + std::to_string(ir::kMaxAccessBytes) + " bytes");
  MemoryOperand chunk = advanceAccess(access, byteOffset);
  chunk.byteCount = uint16_t(std::min(bytes - byteOffset, ir::kMaxAccessBytes));
  return chunk;
}

/// Returns the layout of the largest subvector that one access may cover. The hardware checks buffer bounds per
/// dword, and discards a whole access that starts below offset 0. Strict out-of-bounds mode requires a
/// separate check per element.
TypeLayout getBoundsCheckedUnit(TypeLayout layout, const MemoryOperand& access,
                                const source::SourceModule& module) {
  constexpr uint64_t kStrictMode = 2;
  if (access.space != ir::AddressSpace::Buffer || layout.elementBits % 8 != 0 ||
      access.ordering != ir::AtomicOrdering::NotAtomic ||
      (layout.elementBits % 32 == 0 && 8 * access.align >= layout.getTotalBits()))
    return layout;
  if (getIntegerFlag(module, "amdgpu.buffer.oob.mode") == kStrictMode) layout.elementCount = 1;
  return layout;
}

/// Returns the suffixes of the "amdgpu-synchronize-as" tags in the !mmra `node`, which is one tag or a tuple of
/// tags. Returns none if `node` is null or malformed, so that a fence orders every address space.
llvm::SmallVector<llvm::StringRef, 2> findSynchronizedSpaces(source::MetadataRef node,
                                                             source::MetadataReader& metadata) {
  llvm::ArrayRef<source::MetadataRef> tags = metadata.getOperands(node);
  if (!tags.empty() && metadata.findString(tags[0])) tags = node;
  llvm::SmallVector<llvm::StringRef, 2> spaces;
  for (const source::MetadataRef tag : tags) {
    const llvm::ArrayRef<source::MetadataRef> fields = metadata.getOperands(tag);
    if (fields.size() != 2) return {};
    const std::optional<llvm::StringRef> prefix = metadata.findString(fields[0]);
    const std::optional<llvm::StringRef> suffix = metadata.findString(fields[1]);
    if (!prefix || !suffix) return {};
    if (*prefix == "amdgpu-synchronize-as") spaces.push_back(*suffix);
  }
  return spaces;
}

}  // namespace

MemoryOperand BodyImporter::makeMemoryOperand(const Pointer& pointer, uint64_t align) {
  return {.underlyingObject = pointer.pointee.underlyingObject,
          .align = uint8_t(std::min<uint64_t>(align, ir::kMaxAlignBytes)),
          .space = pointer.pointee.space,
          .isInvariant = pointer.pointee.isInvariant};
}

void BodyImporter::setAtomicOrdering(MemoryOperand& access, llvm::AtomicOrdering ordering, uint8_t scope) const {
  using enum ir::AtomicOrdering;
  static constexpr ir::AtomicOrdering kOrderings[] = {NotAtomic, Relaxed, Relaxed,        Acquire,
                                                      Acquire,   Release, AcquireRelease, Sequential};
  access.ordering = kOrderings[unsigned(ordering)];
  if (access.ordering == NotAtomic) return;
  access.isInvariant = false;
  setSyncScope(access, body_.syncScopes[scope]);
}

void BodyImporter::setSyncScope(MemoryOperand& access, llvm::StringRef name) {
  static constexpr std::pair<llvm::StringLiteral, ir::SyncScope> kScopes[] = {
      {"", ir::SyncScope::System},        {"agent", ir::SyncScope::Agent},
      {"cluster", ir::SyncScope::Agent},  {"workgroup", ir::SyncScope::Workgroup},
      {"wavefront", ir::SyncScope::Wave}, {"singlethread", ir::SyncScope::Thread}};
  if (name.consume_back("one-as")) {
    name.consume_back("-");
    access.ordersOwnSpaceOnly = true;
    access.setSpace(access.space);
  }
  const auto* entry = llvm::find_if(kScopes, [&](const auto& candidate) { return candidate.first == name; });
  if (entry == std::end(kScopes)) throw Unsupported("the synchronisation scope \"" + name.str() + '"');
  access.scope = entry->second;
}

/// A malformed `list` gives no scopes, which is conservative.
ir::AliasScopeSetId BodyImporter::importAliasScopeSet(source::MetadataRef list) {
  if (!list) return ir::kNoAliasScopes;
  const auto [cached, isNew] = aliasScopeSets_.try_emplace(list.handle, ir::kNoAliasScopes);
  if (!isNew) return cached->second;
  ir::AliasScopeTable& table = function_.aliasScopes;
  ir::AliasScopeSet set;
  for (const source::MetadataRef scope : metadata_.getOperands(list)) {
    const llvm::ArrayRef<source::MetadataRef> fields = metadata_.getOperands(scope);  // the name, then the domain
    if (fields.size() < 2 || metadata_.getNode(fields[1]).kind != source::MetadataKind::Tuple)
      return ir::kNoAliasScopes;
    const uint32_t index = aliasScopeIndices_.try_emplace(scope.handle, table.scopes.size()).first->second;
    if (index == table.scopes.size())
      table.scopes.push_back({aliasDomainIndices_.try_emplace(fields[1].handle, index).first->second});
    set.scopes.push_back(index);
  }
  cached->second = table.addSet(std::move(set));
  return cached->second;
}

void BodyImporter::setAliasScopes(MemoryOperand& access, const source::Operation& inst) {
  if (inst.attachmentCount == 0) return;
  access.aliasScopes = importAliasScopeSet(body_.findAttachment(inst, "alias.scope"));
  access.noAliasScopes = importAliasScopeSet(body_.findAttachment(inst, "noalias"));
}

Values BodyImporter::loadBytes(ValueParts address, const MemoryOperand& access, unsigned bytes) {
  Values dwords;
  for (unsigned byteOffset = 0; byteOffset < bytes; byteOffset += ir::kMaxAccessBytes) {
    const MemoryOperand chunk = getChunk(access, byteOffset, bytes);
    builder_.appendDwords(
        builder_.createMemoryInst(Op::Load, ir::getTupleType(divideCeil(chunk.byteCount, 4)), address, chunk),
        dwords);
  }
  return dwords;
}

void BodyImporter::storeBytes(ValueParts address, MemoryOperand access, ValueParts dwords, unsigned bytes) {
  access.isInvariant = false;
  for (unsigned byteOffset = 0; byteOffset < bytes; byteOffset += ir::kMaxAccessBytes) {
    const MemoryOperand chunk = getChunk(access, byteOffset, bytes);
    Values operands(address);
    operands.push_back(builder_.createConcat(dwords.slice(byteOffset / 4, divideCeil(chunk.byteCount, 4))));
    builder_.createMemoryInst(Op::Store, Type::Void, operands, chunk);
  }
}

void BodyImporter::loadValue(Value address, const MemoryOperand& access, const source::Type* type, Values& out) {
  forEachLeaf(type, [&](const source::Type* leaf, uint64_t offset, unsigned) {
    const TypeLayout layout = getTypeLayout(leaf);
    const TypeLayout unitLayout = getBoundsCheckedUnit(layout, advanceAccess(access, offset), body_.module);
    for (unsigned first = 0; first < layout.elementCount; first += unitLayout.elementCount) {
      const MemoryOperand piece = advanceAccess(access, offset + first * layout.elementBits / 8);
      unpackDwords(loadBytes(builder_.getAddressOperands(address), piece, divideCeil(unitLayout.getTotalBits(), 8)),
                   unitLayout, out);
    }
  });
}

void BodyImporter::storeValue(Value address, const MemoryOperand& access, const source::Type* type,
                              ValueParts parts) {
  forEachLeaf(type, [&](const source::Type* leaf, uint64_t offset, unsigned firstPart) {
    const TypeLayout layout = getTypeLayout(leaf);
    const TypeLayout unitLayout = getBoundsCheckedUnit(layout, advanceAccess(access, offset), body_.module);
    for (unsigned first = 0; first < layout.elementCount; first += unitLayout.elementCount) {
      Values dwords = packDwords(parts.drop_front(firstPart + first * layout.getPartsPerElement()), unitLayout);
      if (unitLayout.getTotalBits() % 8 != 0)
        dwords.back() = builder_.createExtendInReg(dwords.back(), unitLayout.getTotalBits() % 32, false);
      storeBytes(builder_.getAddressOperands(address),
                 advanceAccess(access, offset + first * layout.elementBits / 8), dwords,
                 divideCeil(unitLayout.getTotalBits(), 8));
    }
  });
}

/// Known bits must hold at every use of a value. A range therefore applies only with `noundef`, which makes an
/// out-of-range value undefined behaviour instead of poison, and only to a value that `inst` itself defines.
void BodyImporter::applyRange(const source::Operation& inst, ValueParts parts, Value firstNewValue) {
  // The range of a narrower integer does not constrain the upper bits of its dword.
  if (!inst.type->isInteger(32) && !inst.type->isInteger(64)) return;
  const Op op = function_[parts[0]].op;
  // A preloaded value is shared by all blocks, so every lane must execute the call.
  const bool isDefinedByInst = op == Op::Input ? builder_.getBlock() == 0 && function_.abstractCalls.empty()
                                               : isOneOf<Op::Load, Op::Result, Op::AbstractResult>(op) &&
                                                     parts[0].index >= firstNewValue.index;
  // Speculation strips `noundef` from the call but not from the callee's declaration, so only the call's attribute
  // is reliable.
  const bool isNeverPoison = isCall(inst.opcode) ? inst.attributes->result.contains(AttributeKind::NoUndef)
                                                 : bool(body_.findAttachment(inst, "noundef"));
  if (!isDefinedByInst || !isNeverPoison) return;
  if (const auto maximum = findRangeMaximum(body_, inst, metadata_)) builder_.assumeAtMost(parts[0], *maximum);
}

void BodyImporter::importLoad(const source::Operation& load, Values& out) {
  const Pointer pointer = getPointer(load.getOperand(0));
  MemoryOperand access = makeMemoryOperand(pointer, load.alignment.value());
  access.isVolatile = load.hasFlag(source::flag::kVolatile);
  const bool hasMetadata = load.attachmentCount != 0;
  access.isNonTemporal = hasMetadata && bool(body_.findAttachment(load, "nontemporal"));
  access.isInvariant |= hasMetadata && isOneOf<ir::AddressSpace::Global, ir::AddressSpace::Flat>(access.space) &&
                        bool(body_.findAttachment(load, "invariant.load"));
  setAliasScopes(access, load);
  setAtomicOrdering(access, load.ordering, load.syncScope);
  const Value firstNewValue{function_.getValueCount()};
  loadValue(pointer.address, access, load.type, out);
  if (hasMetadata && access.isInvariant) applyRange(load, out, firstNewValue);
}

void BodyImporter::importStore(const source::Operation& store) {
  const Pointer pointer = getPointer(store.getOperand(1));
  MemoryOperand access = makeMemoryOperand(pointer, store.alignment.value());
  access.isVolatile = store.hasFlag(source::flag::kVolatile);
  access.isNonTemporal = bool(body_.findAttachment(store, "nontemporal"));
  setAliasScopes(access, store);
  setAtomicOrdering(access, store.ordering, store.syncScope);
  storeValue(pointer.address, access, store.getOperand(0)->type, getParts(store.getOperand(0)));
}

/// The access has the cache policy of a relaxed atomic at the scope that the last argument names.
void BodyImporter::importScopedAccess(const source::Operation& call, Values& out) {
  if (!target_.hasFeature(Feature::GlobalInsts)) rejectIntrinsic(call);
  const std::optional<llvm::StringRef> scope = findWrappedString(*call.getArguments().back(), metadata_);
  if (!scope) rejectInvalidCall(call, "has a scope that is not a tuple of one string");
  const Pointer pointer = getPointer(call.getOperand(0));
  MemoryOperand access = makeMemoryOperand(pointer, 16);
  access.ordering = ir::AtomicOrdering::Relaxed;
  setSyncScope(access, *scope);
  setAliasScopes(access, call);
  if (call.type->isVoid())
    storeValue(pointer.address, access, call.getOperand(1)->type, getParts(call.getOperand(1)));
  else
    loadValue(pointer.address, access, call.type, out);
}

void BodyImporter::importFence(const source::Operation& fence) {
  MemoryOperand access;
  setAtomicOrdering(access, fence.ordering, fence.syncScope);
  if (const auto spaces = findSynchronizedSpaces(body_.findAttachment(fence, "mmra"), metadata_); !spaces.empty()) {
    access.ordersGlobal = llvm::is_contained(spaces, "global");
    access.ordersLocal = llvm::is_contained(spaces, "local");
  }
  builder_.createMemoryInst(Op::Fence, Type::Void, {}, access);
}

void BodyImporter::emitMemoryCopy(const Pointer& destination, uint64_t destinationAlign, const Pointer& source,
                                  uint64_t sourceAlign, uint64_t bytes) {
  MemoryOperand destinationAccess = makeMemoryOperand(destination, destinationAlign);
  destinationAccess.isInvariant = false;
  builder_.createMemoryCopy(Op::MemoryCopy, destination.address, destinationAccess, source.address,
                            makeMemoryOperand(source, sourceAlign), builder_.getInt64(bytes));
}

/// Emits a loop that stores `pattern` `count` times.
void BodyImporter::emitPatternFill(const Pointer& destination, MemoryOperand access, const source::Value* pattern,
                                   Value count) {
  const uint64_t stride = pattern->type->allocSize;
  access.align = ir::getAlignmentAtOffset(access.align, int64_t(stride));
  const Value firstOffset = builder_.getConstantLike(builder_.getOffsetField(destination.address), 0);
  builder_.createIfThen(builder_.createICmp(ir::kNe, count, 0), {}, [&](Values&) {
    builder_.createLoop({firstOffset, count}, [&](Values& state) {
      storeValue(builder_.createPointerAdd(destination.address, state[0], access.space), access, pattern->type,
                 getParts(pattern));
      state = {builder_.createAdd(state[0], stride), builder_.createAdd(state[1], ~uint64_t{0})};
      return builder_.createICmp(ir::kNe, state[1], 0);
    });
  });
}

void BodyImporter::importMemoryIntrinsic(const source::Operation& call) {
  // The arguments are the destination, the source or the fill value, the length and `isvolatile`.
  const id::Id intrinsicId = getIntrinsic(call);
  const auto makeAccess = [&](const Pointer& pointer, unsigned argumentIndex) {
    MemoryOperand access = makeMemoryOperand(
        pointer, call.attributes->getParameter(argumentIndex).getAlignment().valueOrOne().value());
    access.isVolatile = getImmediate(call, 3) != 0;
    setAliasScopes(access, call);
    return access;
  };
  const Pointer destination = getPointer(call.getOperand(0));
  MemoryOperand access = makeAccess(destination, 0);
  access.isInvariant = false;
  const Value length = integerOps_.extendOrTruncate(getInteger(call.getOperand(2)), 64, false).getLowLimb();
  if (intrinsicId == id::experimental_memset_pattern) {
    emitPatternFill(destination, access, call.getOperand(1), length);
  } else if (isOneOf<id::memcpy, id::memcpy_inline, id::memmove>(intrinsicId)) {
    const Pointer source = getPointer(call.getOperand(1));
    builder_.createMemoryCopy(intrinsicId == id::memmove ? Op::MemoryMove : Op::MemoryCopy, destination.address,
                              access, source.address, makeAccess(source, 1), length);
  } else {
    builder_.createMemoryInst(Op::MemorySet, Type::Void,
                              std::array{destination.address, getScalar(call.getOperand(1)), length}, access);
  }
}

}  // namespace riptide::import
