// Type legalisation: splits types and constants into parts, and packs parts into dwords.
#include "frontend/import/body/body_importer.h"

namespace riptide::import {

[[noreturn, gnu::cold, gnu::noinline]] static void rejectType(const source::Type& type) {
  throw Unsupported("the type " + formatType(type));
}

[[noreturn, gnu::cold, gnu::noinline]] static void rejectPartCount(unsigned maxCount) {
  throw Unsupported("a value of more than " + std::to_string(maxCount) + " elements");
}

BodyImporter::BodyImporter(const source::Body& body, source::MetadataReader& metadata,
                           const ModuleImporter& symbols, const object::Module& output, const FunctionLds& lds,
                           ir::Builder& builder)
    : body_(body),
      source_(body.function),
      metadata_(metadata),
      symbols_(symbols),
      output_(output),
      lds_(lds),
      target_(builder.getTarget()),
      builder_(builder),
      function_(builder.getFunction()),
      integerOps_(builder),
      valueParts_(body.getValueCount() + kTemporaryValueCount) {}

TypeLayout BodyImporter::getTypeLayout(const source::Type* type) const {
  const bool isVector = type->kind == TypeKind::Vector;
  const source::Type& element = isVector ? *type->getMemberType() : *type;
  TypeLayout layout{.elementBits = unsigned(element.sizeInBits)};
  switch (element.kind) {
    case TypeKind::Integer:
    case TypeKind::Pointer: break;
    case TypeKind::Bfloat: layout.kind = TypeLayout::Kind::Bfloat; break;
    case TypeKind::Half:
    case TypeKind::Float:
    case TypeKind::Double:
    case TypeKind::Fp128: layout.kind = TypeLayout::Kind::Float; break;
    default: rejectType(element);
  }
  if (layout.elementBits > kMaxIntegerBits) throwUnsupported("an integer of more than 4096 bits");
  if (!isVector) return layout;
  if (type->memberCount * layout.getPartsPerElement() > kMaxPartCount) rejectPartCount(kMaxPartCount);
  layout.elementCount = unsigned(type->memberCount);
  return layout;
}

uint64_t BodyImporter::getMemberPartIndex(const source::Type* type, uint64_t index) {
  if (type->isArray()) return std::min<uint64_t>(index, kMaxPartCount + 1) * getPartCount(type->getMemberType());
  if (const auto cached = memberPartIndices_.lookup(type); !cached.empty()) return cached[index];
  llvm::SmallVector<uint64_t, 8> partIndices{0};
  for (const source::Type* member : type->subtypes)
    partIndices.push_back(partIndices.back() + getPartCount(member));
  memberPartIndices_[type] = llvm::ArrayRef(partIndices).copy(arena_);
  return partIndices[index];
}

unsigned BodyImporter::getPartCount(const source::Type* type) {
  if (isLeafType(type)) {
    const TypeLayout layout = getTypeLayout(type);
    return layout.elementCount * layout.getPartsPerElement();
  }
  if (!type->isAggregate()) return 0;
  if (type->depth > kMaxNestingDepth)
    throw Unsupported("a type nested more than " + std::to_string(kMaxNestingDepth) + " deep");
  const uint64_t count = getMemberPartIndex(type, type->memberCount);
  if (count > kMaxPartCount) rejectPartCount(kMaxPartCount);
  return unsigned(count);
}

void BodyImporter::forEachLeaf(const source::Type* type,
                               llvm::function_ref<void(const source::Type*, uint64_t, unsigned)> callback) {
  if (isLeafType(type)) return callback(type, 0, 0);
  if (getPartCount(type) == 0) return;
  for (unsigned i = 0; i < type->memberCount; ++i) {
    const auto firstPart = unsigned(getMemberPartIndex(type, i));
    const uint64_t start = type->getMemberOffset(i);
    forEachLeaf(type->getMemberType(i), [&](const source::Type* leaf, uint64_t offset, unsigned part) {
      callback(leaf, start + offset, firstPart + part);
    });
  }
}

ValueParts BodyImporter::getConstantParts(const source::Value& constant) {
  Values parts;
  if (const auto* number = llvm::dyn_cast<source::Number>(&constant)) {
    getTypeLayout(number->type);  // rejects an unsupported type
    appendInteger(integerOps_.getConstant(number->getBits()), parts);
    return copyToArena(parts);
  }
  if (isOneOf<Opcode::Null, Opcode::Undef, Opcode::Poison>(constant.opcode))
    return getFilledParts(constant.opcode, constant.type);
  if (const auto found = constantParts_.find(&constant); found != constantParts_.end()) return found->second;

  if (constantDepth_ == 0) rematerializedPartCount_ = 0;
  if (++constantDepth_ > kMaxNestingDepth)
    throw Unsupported("a constant nested more than " + std::to_string(kMaxNestingDepth) + " deep");
  importConstant(constant, parts);
  --constantDepth_;
  const ValueParts arenaParts = copyToArena(parts);
  // A constant that needs instructions is not cached. It is rematerialised at each use, so that its definition
  // dominates the use.
  if (llvm::all_of(parts, [&](Value part) { return ir::isOutsideBlocks(function_[part].op); }))
    constantParts_[&constant] = arenaParts;
  else
    rematerializedPartCount_ += parts.size();
  if (rematerializedPartCount_ > kMaxRematerializedPartCount)
    throw Unsupported("a constant expression that expands to more than " +
                      std::to_string(kMaxRematerializedPartCount) + " values");
  return arenaParts;
}

ValueParts BodyImporter::getFilledParts(Opcode opcode, const source::Type* type) {
  if (const auto found = filledParts_.find({opcode, type}); found != filledParts_.end()) return found->second;
  if (getPartCount(type) == 0) return {};
  Values parts;
  if (type->isAggregate() || type->isVector()) {
    for (unsigned i = 0; i < type->memberCount; ++i)
      llvm::append_range(parts, getFilledParts(opcode, type->getMemberType(i)));
  } else if (const TypeLayout layout = getTypeLayout(type); opcode == Opcode::Null) {
    appendInteger(integerOps_.getConstant(layout.elementBits, 0), parts);
  } else {
    parts.append(layout.getPartsPerElement(), builder_.createUndef(layout.getPartType()));
  }
  return filledParts_[{opcode, type}] = copyToArena(parts);
}

void BodyImporter::importConstant(const source::Value& constant, Values& out) {
  const source::Type* type = constant.type;
  if (getPartCount(type) == 0) return;
  if (const auto* expression = llvm::dyn_cast<source::Operation>(&constant)) {
    importOperation(*expression, expression->opcode, out);
  } else if (const auto* global = llvm::dyn_cast<source::Global>(&constant)) {
    const Value address = emitGlobalAddress(*global);
    out.push_back(global->opcode == Opcode::Variable ? markVariableAddress(*global, address) : address);
  } else if (const auto* data = llvm::dyn_cast<source::Data>(&constant)) {
    for (unsigned i = 0; i < type->memberCount; ++i)
      appendInteger(integerOps_.getConstant(type->getMemberType()->bitWidth, int64_t(data->getElement(i))), out);
  } else if (constant.opcode == Opcode::Aggregate || constant.opcode == Opcode::Splat) {
    for (unsigned i = 0; i < type->memberCount; ++i)
      llvm::append_range(out, getParts(constant.getOperand(constant.opcode == Opcode::Splat ? 0 : i)));
  } else {
    throw Unsupported("a blockaddress or other constant that is not a number, undef, null or a global");
  }
}

Value BodyImporter::emitGlobalAddress(const source::Global& global) {
  if (const auto* function = llvm::dyn_cast<source::Function>(&global); function && function->hasIntrinsicName())
    source::throwInvalidIr("the address of the intrinsic " + global.name + " is taken");
  const unsigned space = global.getAddressSpace();
  if (space == llvm::AMDGPUAS::LOCAL_ADDRESS) {
    if (global.opcode != Opcode::Variable) throw Unsupported("an alias or function in LDS");
    if (lds_.isRelocated(global)) {
      constexpr uint32_t kAddressMask = 0xffff;
      const uint32_t mask = kAddressMask & -getLdsAlignment(global);
      if (mask == 0) return builder_.getInt32(0);
      const Value address = builder_.createInst(Op::Symbol, Type::B32, {}, symbols_.getSymbol(global));
      function_[address].possibleOnes = mask;
      return address;
    }
    const std::optional<uint32_t> address = lds_.getAddress(global);
    return address ? builder_.getInt32(*address) : getPreloadedValue(ir::PreloadedValue::DynamicLds);
  }
  if (space == llvm::AMDGPUAS::PRIVATE_ADDRESS || space == llvm::AMDGPUAS::REGION_ADDRESS || global.isThreadLocal)
    throw Unsupported("the variable @" + global.name.str() + ", which is private, in GDS or thread-local");
  if (target_.isVliw()) return emitVliwGlobalAddress(global);
  if (global.type->sizeInBits > 64)
    throw Unsupported("the address of @" + global.name.str() + " in address space " + std::to_string(space));
  const object::SymbolId symbol = symbols_.getSymbol(global);
  const bool isInGot = output_.symbols[symbol].preemptible && target_.os != Os::Mesa && target_.os != Os::Pal;
  const Value address = builder_.createInst(Op::Symbol, Type::B64, {}, symbol | uint64_t{isInGot} << 32);
  return space == llvm::AMDGPUAS::CONSTANT_ADDRESS_32BIT ? builder_.extractLow(address) : address;
}

WideInteger BodyImporter::getIntegerElement(ValueParts parts, const TypeLayout& layout, unsigned index) {
  if (layout.elementBits == 1)
    return {{builder_.createSelect(parts[index], builder_.getInt32(1), builder_.getInt32(0))}, 1};
  WideInteger x{{}, layout.elementBits};
  for (Value limb : parts.slice(size_t{index} * layout.getPartsPerElement(), layout.getPartsPerElement()))
    x.limbs.push_back(limb);
  return x;
}

void BodyImporter::appendInteger(const WideInteger& x, Values& out) {
  if (x.bitWidth == 1) return out.push_back(builder_.createICmp(ir::kNe, builder_.createAnd(x.getLowLimb(), 1), 0));
  for (Value limb : x.limbs) out.push_back(limb);
}

Values BodyImporter::packDwords(ValueParts parts, const TypeLayout& layout) {
  if (layout.elementBits == 32) return Values(parts.take_front(layout.elementCount));
  Values pieces;  // the dwords of each element
  for (unsigned i = 0; i < layout.elementCount; ++i)
    integerOps_.appendDwords(getIntegerElement(parts, layout, i), pieces);
  if (layout.elementBits % 32 == 0 || layout.elementCount == 1) return pieces;

  const unsigned piecesPerElement = divideCeil(layout.elementBits, 32);
  Values dwords(divideCeil(layout.getTotalBits(), 32), builder_.getInt32(0));
  if (layout.elementBits % 8 == 0) {
    const unsigned elementBytes = layout.elementBits / 8;
    for (unsigned dword = 0; dword < dwords.size(); ++dword) {
      ir::DwordBytes bytes{};
      for (unsigned byteOffset = 4 * dword; byteOffset < std::min(4 * dword + 4, layout.getTotalBits() / 8);
           ++byteOffset)
        bytes[byteOffset % 4] = {
            pieces[byteOffset / elementBytes * piecesPerElement + byteOffset % elementBytes / 4],
            uint8_t(byteOffset % elementBytes % 4)};
      dwords[dword] = builder_.gatherBytes(bytes);
    }
    return dwords;
  }
  for (unsigned i = 0; i < pieces.size(); ++i) {
    const unsigned bitInElement = i % piecesPerElement * 32;
    const unsigned bitOffset = i / piecesPerElement * layout.elementBits + bitInElement;
    const unsigned width = std::min(32U, layout.elementBits - bitInElement);
    const Value piece = builder_.createExtendInReg(pieces[i], width, false);
    dwords[bitOffset / 32] = builder_.createOr(dwords[bitOffset / 32], builder_.createShl(piece, bitOffset % 32));
    if (bitOffset % 32 + width > 32) dwords[bitOffset / 32 + 1] = builder_.createLShr(piece, 32 - bitOffset % 32);
  }
  return dwords;
}

Value BodyImporter::getPackedTuple(const source::Value* value) {
  const ValueParts parts = getParts(value);
  const auto emitTuple = [&] { return builder_.createConcat(packDwords(parts, getTypeLayout(value->type))); };
  if (!value->type->isVector()) return emitTuple();
  packedTuples_.resize(valueParts_.size());
  const llvm::StringRef partBytes(reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof(Value));
  PackedTuple& packed = value->isLocal ? packedTuples_[value->id] : packedConstants_[{value->type, partBytes}];
  if (!packed.first || packed.second != builder_.getBlock()) packed = {emitTuple(), builder_.getBlock()};
  return packed.first;
}

void BodyImporter::unpackDwords(ValueParts dwords, const TypeLayout& layout, Values& out) {
  if (layout.elementBits == 32) return llvm::append_range(out, dwords.take_front(layout.elementCount));
  Values pieces;
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    pieces.clear();
    for (unsigned bitInElement = 0; bitInElement < layout.elementBits; bitInElement += 32) {
      const unsigned bitOffset = i * layout.elementBits + bitInElement;
      const bool straddles = bitOffset % 32 + std::min(32U, layout.elementBits - bitInElement) > 32;
      pieces.push_back(straddles ? builder_.createInst(Op::FunnelRight, Type::B32,
                                                       {dwords[bitOffset / 32 + 1], dwords[bitOffset / 32],
                                                        builder_.getInt32(bitOffset % 32)})
                       : bitOffset % 32 == 0 ? dwords[bitOffset / 32]
                                             : builder_.createLShr(dwords[bitOffset / 32], bitOffset % 32));
    }
    appendInteger(integerOps_.createFromDwords(pieces, layout.elementBits), out);
  }
}

void BodyImporter::unpackTuple(Value tuple, const source::Type* type, Values& out) {
  Values dwords;
  builder_.appendDwords(tuple, dwords);
  unpackDwords(dwords, getTypeLayout(type), out);
}

}  // namespace riptide::import
