#include "frontend/source/type_table.h"

#include "frontend/source/invalid_ir.h"

namespace riptide::source {
namespace {

constexpr uint64_t kMaxIntegerBits = 1 << 23;
constexpr uint64_t kMaxAddressSpace = (1 << 24) - 1;

unsigned getFloatBitWidth(TypeKind kind) {
  switch (kind) {
    case TypeKind::Half:
    case TypeKind::Bfloat: return 16;
    case TypeKind::Float: return 32;
    case TypeKind::Double: return 64;
    case TypeKind::X86Fp80: return 80;
    case TypeKind::Fp128:
    case TypeKind::PpcFp128: return 128;
    default: return 0;
  }
}

/// The message omits `type` itself, whose depth may not be bounded yet.
void checkMemberTypes(llvm::ArrayRef<const Type*> types) {
  using enum TypeKind;
  for (const Type* type : types)
    if (isOneOf<Void, Label, Metadata, Token, Function>(type->kind))
      throwInvalidIr("an array or structure has a member of void, label, metadata, token or function type");
}

auto getScalarFields(const Type& type) {
  return std::tie(type.kind, type.isByte, type.isPacked, type.isVarArg, type.bitWidth, type.addressSpace,
                  type.memberCount);
}

}  // namespace

unsigned TypeTable::StructuralInfo::getHashValue(const Type* type) {
  uint64_t hash = uint64_t(type->kind) + (type->memberCount + type->bitWidth + type->addressSpace) * 32;
  for (const Type* subtype : type->subtypes) hash = llvm::densemap::detail::mix(hash + uintptr_t(subtype));
  return unsigned(type->name.empty() ? hash : size_t(llvm::hash_value(type->name)));
}

bool TypeTable::StructuralInfo::isEqual(const Type* a, const Type* b) {
  if (a == b) return true;
  const auto isSentinel = [](const Type* type) { return type == getEmptyKey() || type == getTombstoneKey(); };
  return !isSentinel(a) && !isSentinel(b) && getScalarFields(*a) == getScalarFields(*b) &&
         a->subtypes == b->subtypes && a->name == b->name;
}

TypeTable::TypeTable(Arena& arena, const TypeTable* parent)
    : arena_(arena), parent_(parent), common_(parent != nullptr ? parent->common_ : new (arena) CommonTypes) {
  if (parent != nullptr) {
    dataLayout_ = parent->dataLayout_;
    return;
  }
  for (unsigned kind = 0; kind < common_->primitives.size(); ++kind)
    common_->primitives[kind] = addType({.kind = TypeKind(kind), .bitWidth = getFloatBitWidth(TypeKind(kind))});
  for (const uint32_t width : {1, 8, 16, 32, 64})
    common_->integers[width] = addType({.kind = TypeKind::Integer, .bitWidth = width});
  for (uint32_t space = 0; space < common_->pointers.size(); ++space)
    common_->pointers[space] = addType({.kind = TypeKind::Pointer, .addressSpace = space});
}

Type* TypeTable::addType(const Type& prototype) {
  Type* type = new (arena_) Type(prototype);
  if (!prototype.subtypes.empty()) type->subtypes = type->subtypes.copy(arena_);
  if (dataLayout_)
    layOutType(*type, *dataLayout_, arena_);
  else
    typesWithoutLayout_.push_back(type);
  return type;
}

const Type* TypeTable::internType(const Type& prototype) {
  for (const TypeTable* table = this; table != nullptr; table = table->parent_)
    if (const auto found = table->internedTypes_.find(&prototype); found != table->internedTypes_.end())
      return *found;
  Type* type = addType(prototype);
  type->name = prototype.name.copy(arena_);
  internedTypes_.insert(type);
  return type;
}

const Type* TypeTable::internInteger(uint64_t bitWidth, bool isByte) {
  if (bitWidth == 0 || bitWidth > kMaxIntegerBits)
    throwInvalidIr("the integer width " + llvm::Twine(bitWidth) + " is out of range");
  return internType({.kind = TypeKind::Integer, .isByte = isByte, .bitWidth = uint32_t(bitWidth)});
}

const Type* TypeTable::internPointer(uint64_t addressSpace) {
  if (addressSpace > kMaxAddressSpace)
    throwInvalidIr("the address space " + llvm::Twine(addressSpace) + " does not fit in 24 bits");
  return internType({.kind = TypeKind::Pointer, .addressSpace = uint32_t(addressSpace)});
}

const Type* TypeTable::getVector(const Type* element, uint64_t count, bool isScalable) {
  if (count == 0 || count > UINT32_MAX)
    throwInvalidIr("the vector length " + llvm::Twine(count) + " is out of range");
  if (!element->isInteger() && !element->isFloatingPoint() && !element->isPointer())
    throwInvalidIr("the element type of a vector is not an integer, floating-point or pointer type");
  return internType({.kind = isScalable ? TypeKind::ScalableVector : TypeKind::Vector,
                     .memberCount = count,
                     .subtypes = element});
}

const Type* TypeTable::getArray(const Type* element, uint64_t count) {
  checkMemberTypes(element);
  return internType({.kind = TypeKind::Array, .memberCount = count, .subtypes = element});
}

const Type* TypeTable::getStruct(llvm::ArrayRef<const Type*> members, bool isPacked) {
  checkMemberTypes(members);
  return internType(
      {.kind = TypeKind::Struct, .isPacked = isPacked, .memberCount = members.size(), .subtypes = members});
}

const Type* TypeTable::getFunction(llvm::ArrayRef<const Type*> signature, bool isVarArg) {
  using enum TypeKind;
  if (isOneOf<Label, Metadata, Function>(signature[0]->kind))
    throwInvalidIr("a function type returns a label, metadata or function type");
  for (const Type* parameter : signature.drop_front())
    if (isOneOf<Void, Label, Function>(parameter->kind))
      throwInvalidIr("a function type has a parameter of void, label or function type");
  return internType({.kind = Function, .isVarArg = isVarArg, .subtypes = signature});
}

const Type* TypeTable::getTargetExtension(llvm::StringRef name) {
  return internType({.kind = TypeKind::TargetExtension, .name = name});
}

Type* TypeTable::createIdentifiedStruct(llvm::StringRef name) {
  return addType({.kind = TypeKind::Struct, .isIdentified = true, .isOpaque = true, .name = name});
}

void TypeTable::setBody(Type& structure, llvm::ArrayRef<const Type*> members, bool isPacked) {
  checkMemberTypes(members);
  structure.isOpaque = false;
  structure.isPacked = isPacked;
  structure.memberCount = members.size();
  if (!members.empty()) structure.subtypes = members.copy(arena_);
  if (!dataLayout_) return;
  structure.depth = 0;
  layOutType(structure, *dataLayout_, arena_);
}

void TypeTable::computeLayouts(DataLayout dataLayout) {
  dataLayout_ = dataLayout;
  // A depth-first traversal, because an identified structure may be created before its members. A type that
  // contains itself exceeds every depth.
  llvm::SmallVector<std::pair<Type*, size_t>, 16> stack;
  for (Type* root : typesWithoutLayout_) {
    if (root->depth == 0) stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto& [type, nextSubtype] = stack.back();
      if (nextSubtype == type->subtypes.size()) {
        layOutType(*type, dataLayout, arena_);
        stack.pop_back();
      } else if (const Type* subtype = type->subtypes[nextSubtype++]; subtype->depth == 0) {
        if (stack.size() == kMaxNestingDepth)
          throwInvalidIr("a type contains itself, or is nested more than " + llvm::Twine(kMaxNestingDepth) +
                         " deep");
        stack.emplace_back(const_cast<Type*>(subtype), 0);
      }
    }
  }
  typesWithoutLayout_ = {};
}

}  // namespace riptide::source
