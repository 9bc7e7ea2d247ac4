#include "frontend/bitcode/type_list.h"

namespace riptide::source::bitcode {

const TypeEntry& TypeEntry::getPointee(const TypeEntry* entry) {
  if (entry != nullptr && entry->type->isVector()) entry = findSubtype(entry);
  const TypeEntry* pointee = findSubtype(entry);
  if (pointee == nullptr || !entry->type->isPointer())
    throwInvalidIr("a record omits a type, and has no typed pointer that implies it");
  return *pointee;
}

void TypeList::decodeBlock(BlockCursor& cursor, ValuePool& pool) {
  if (!entries_.empty()) throwInvalidIr("the module has more than one type block");
  size_t definedCount = 0;
  llvm::StringRef name;
  for (Record record; cursor.readRecord(record);) {
    if (record.getCode<TypeCode>() == TypeCode::EntryCount) {
      if (!entries_.empty()) throwInvalidIr("the type block has more than one count");
      entries_.resize(checkIndex(record.readOperand(), cursor.getRemainingBitCount(), "the type count"));
    } else if (record.getCode<TypeCode>() == TypeCode::Name) {
      name = record.readRemainingString(pool.arena);
    } else {
      TypeEntry& entry = entries_[checkIndex(definedCount++, entries_.size(), "the type id")];
      const Type* type = decodeType(record, entry, name, pool);
      record.checkFullyRead();
      if (entry.type != nullptr && entry.type != type)
        throwInvalidIr("a type that is not an identified structure is used before its definition");
      entry.type = type;
      name = {};
    }
  }
  if (definedCount != entries_.size()) throwInvalidIr("the type block defines fewer types than it declares");
}

llvm::SmallVector<const Type*, 16> TypeList::readSubtypes(Record& record, size_t count, TypeEntry& entry,
                                                          ValuePool& pool) {
  const llvm::ArrayRef<uint64_t> ids = record.readOperands(count);
  const TypeEntry** subtypes = pool.arena.Allocate<const TypeEntry*>(count);
  llvm::SmallVector<const Type*, 16> types;
  for (const uint64_t id : ids) {
    TypeEntry& subtype = entries_[checkIndex(id, entries_.size(), "the type id")];
    if (subtype.type == nullptr) subtype.type = pool.types.createIdentifiedStruct({});  // a forward reference
    subtypes[types.size()] = &subtype;
    types.push_back(subtype.type);
  }
  entry.subtypes = {subtypes, count};
  return types;
}

const Type* TypeList::decodeType(Record& record, TypeEntry& entry, llvm::StringRef name, ValuePool& pool) {
  TypeTable& types = pool.types;
  switch (const auto code = record.getCode<TypeCode>()) {
    case TypeCode::Void: return types.getVoid();
    case TypeCode::Label: return types.getPrimitive(TypeKind::Label);
    case TypeCode::Metadata: return types.getPrimitive(TypeKind::Metadata);
    case TypeCode::Token: return types.getPrimitive(TypeKind::Token);
    case TypeCode::X86Amx: return types.getPrimitive(TypeKind::X86Amx);
    case TypeCode::Half: return types.getPrimitive(TypeKind::Half);
    case TypeCode::Bfloat: return types.getPrimitive(TypeKind::Bfloat);
    case TypeCode::Float: return types.getPrimitive(TypeKind::Float);
    case TypeCode::Double: return types.getPrimitive(TypeKind::Double);
    case TypeCode::X86Fp80: return types.getPrimitive(TypeKind::X86Fp80);
    case TypeCode::Fp128: return types.getPrimitive(TypeKind::Fp128);
    case TypeCode::PpcFp128: return types.getPrimitive(TypeKind::PpcFp128);
    case TypeCode::X86MmxOld: return types.getVector(types.getInteger(64), 1);
    case TypeCode::Integer: return types.getInteger(record.readOperand());
    case TypeCode::Byte: return types.getByte(record.readOperand());
    case TypeCode::Pointer: return types.getPointer(record.readOperand());
    case TypeCode::TypedPointer:
      hasTypedPointers_ = true;
      readSubtypes(record, 1, entry, pool);
      return types.getPointer(record.readOptionalOperand());
    case TypeCode::Array:
    case TypeCode::Vector: {
      const uint64_t count = record.readOperand();
      const Type* element = readSubtypes(record, 1, entry, pool)[0];
      return code == TypeCode::Array ? types.getArray(element, count)
                                     : types.getVector(element, count, record.readOptionalFlag());
    }
    case TypeCode::FunctionOld:
    case TypeCode::Function: {
      const bool isVarArg = record.readOptionalFlag();
      if (code == TypeCode::FunctionOld) record.readOperand();               // an unused attribute list
      const size_t count = std::max<size_t>(record.getRemainingCount(), 1);  // the return type is mandatory
      return types.getFunction(readSubtypes(record, count, entry, pool), isVarArg);
    }
    case TypeCode::LiteralStruct: {
      const bool isPacked = record.readOptionalFlag();
      return types.getStruct(readSubtypes(record, record.getRemainingCount(), entry, pool), isPacked);
    }
    case TypeCode::OpaqueStruct:
    case TypeCode::IdentifiedStruct: {
      if (entry.type == nullptr) entry.type = types.createIdentifiedStruct({});
      auto& structure = const_cast<Type&>(*entry.type);  // createIdentifiedStruct made it, here or at a use
      structure.name = name;
      const bool isPacked = record.readOptionalFlag();
      if (code == TypeCode::IdentifiedStruct)
        types.setBody(structure, readSubtypes(record, record.getRemainingCount(), entry, pool), isPacked);
      return &structure;
    }
    case TypeCode::TargetExtension: record.skipRemainingOperands(); return types.getTargetExtension(name);
    default: throwUnknownCode("type code", record.code);
  }
}

}  // namespace riptide::source::bitcode
