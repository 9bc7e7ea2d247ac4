// A record may name a constant that the block defines later, but a ValuePool creates a constant only after its
// operands. So aggregates and expressions are deferred to the end of the block, and created there in postorder.
#include "frontend/bitcode/constants.h"

#include "frontend/bitcode/encodings.h"

namespace riptide::source::bitcode {
namespace {

class ConstantDecoder {
 public:
  ConstantDecoder(const TypeList& types, ValueList& values, ValuePool& pool)
      : types_(types), values_(values), pool_(pool), type_(pool.types.getInteger(32)) {}

  void decodeBlock(BlockCursor& cursor);

 private:
  struct DeferredConstant {
    uint64_t id = 0;
    Operation fields;         // of an expression; an Aggregate uses only the opcode, the type and the operand count
    size_t firstOperand = 0;  // an index into `operandIds_`
    uint32_t visitedOperandCount = 0;
  };

  /// Returns null if the constant is deferred.
  const Value* decodeConstant();
  const Value* splatIfVector(const Value* scalar);
  const Value* decodeInteger();
  const Value* decodeFloat();
  const Value* decodeData();
  const Value* decodeInlineAsm();

  void decodeExpression();
  void decodeGep();
  Operation& deferConstant(Opcode opcode, llvm::ArrayRef<uint64_t> operandIds);
  uint64_t readTypedId();
  void createDeferredConstants();

  const TypeList& types_;
  ValueList& values_;
  ValuePool& pool_;
  Record record_;
  // The type of the following constants.
  const Type* type_;
  const TypeEntry* typeEntry_ = nullptr;
  llvm::SmallVector<DeferredConstant, 8> deferred_;  // in the order of their ids
  llvm::SmallVector<uint64_t, 32> operandIds_;
};

void ConstantDecoder::decodeBlock(BlockCursor& cursor) {
  while (cursor.readRecord(record_)) {
    if (record_.getCode<ConstantCode>() == ConstantCode::SetType) {
      typeEntry_ = &types_.readEntry(record_);
      type_ = typeEntry_->type;
    } else {
      values_.appendEntry({decodeConstant(), typeEntry_});
    }
    record_.checkFullyRead();
  }
  createDeferredConstants();
}

const Value* ConstantDecoder::decodeConstant() {
  switch (record_.getCode<ConstantCode>()) {
    case ConstantCode::Null: return pool_.createZero(type_);
    case ConstantCode::Undef: return pool_.createUndef(type_);
    case ConstantCode::Poison: return pool_.createPoison(type_);
    case ConstantCode::Integer:
    case ConstantCode::WideInteger:
    case ConstantCode::Byte:
    case ConstantCode::WideByte: return splatIfVector(decodeInteger());
    case ConstantCode::Float: return splatIfVector(decodeFloat());
    case ConstantCode::String:
    case ConstantCode::CString:
    case ConstantCode::Data: return decodeData();
    case ConstantCode::InlineAsmOld:
    case ConstantCode::InlineAsmWithDialectOld:
    case ConstantCode::InlineAsmWithUnwindOld:
    case ConstantCode::InlineAsm: return decodeInlineAsm();
    case ConstantCode::BlockAddress:
    case ConstantCode::DsoLocalEquivalent:
    case ConstantCode::PtrAuth:
    case ConstantCode::PtrAuthWithSymbol:
      if (!type_->isPointer()) throwInvalidIr("an address constant does not have a pointer type");
      record_.skipRemainingOperands();
      return pool_.createOtherConstant(type_);
    case ConstantCode::Aggregate: deferConstant(Opcode::Aggregate, record_.readRemainingOperands()); return nullptr;
    default: decodeExpression(); return nullptr;
  }
}

const Value* ConstantDecoder::splatIfVector(const Value* scalar) {
  return type_->isVector() ? pool_.createSplat(type_, scalar) : scalar;
}

const Value* ConstantDecoder::decodeInteger() {
  /// A record omits leading zeros, but a Number stores them. Trades accepted widths for memory per input bit.
  constexpr uint64_t kMaxBitsPerWord = 1 << 14;
  const Type* type = type_->getScalarType();
  if (!type->isInteger()) throwInvalidIr("an integer constant does not have an integer type");
  const int64_t low = record_.readSignedOperand();
  const bool isWide = isOneOf<ConstantCode::WideInteger, ConstantCode::WideByte>(record_.getCode<ConstantCode>());
  if (!isWide || (low >= 0 && record_.isAtEnd())) return pool_.createNumber(type, low);

  llvm::SmallVector<uint64_t, 4> words{uint64_t(low)};
  while (!record_.isAtEnd()) words.push_back(uint64_t(record_.readSignedOperand()));
  checkIndex(type->bitWidth, words.size() * kMaxBitsPerWord + 1, "the integer constant width");
  return pool_.createNumber(type, llvm::APInt(type->bitWidth, words));
}

const Value* ConstantDecoder::decodeFloat() {
  const Type* type = type_->getScalarType();
  if (!type->isFloatingPoint()) throwInvalidIr("a floating-point constant does not have a floating-point type");
  if (type->bitWidth <= 64) return pool_.createNumber(type, int64_t(record_.readOperand()));
  const llvm::ArrayRef<uint64_t> words = record_.readOperands(2);
  if (type->kind != TypeKind::X86Fp80) return pool_.createNumber(type, llvm::APInt(type->bitWidth, words));
  // The first word has the high 64 bits, and the second the low 16.
  return pool_.createNumber(type, llvm::APInt(64, words[0]).concat(llvm::APInt(16, words[1] & 0xffff)));
}

const Value* ConstantDecoder::decodeData() {
  const auto code = record_.getCode<ConstantCode>();
  const unsigned width = type_->isArray() || type_->isVector() ? type_->getMemberType()->bitWidth : 0;
  if (width < 8 || width > (code == ConstantCode::Data ? 64 : 8))
    throwInvalidIr("a data or string constant does not have an array or vector type with matching elements");
  const size_t elementBytes = width / 8;
  const llvm::ArrayRef<uint64_t> elements = record_.readRemainingOperands();
  const size_t byteCount = elements.size() * elementBytes;

  // Each element is stored as a whole word, whose excess bytes the next element overwrites.
  char* bytes = pool_.arena.Allocate<char>(byteCount + sizeof(uint64_t));
  for (size_t i = 0; i < elements.size(); ++i)
    llvm::support::endian::write64le(bytes + i * elementBytes, elements[i]);
  bytes[byteCount] = '\0';
  return pool_.createData(type_, {bytes, code == ConstantCode::CString ? byteCount + 1 : byteCount});
}

const Value* ConstantDecoder::decodeInlineAsm() {
  // The other flags are alignstack, inteldialect and unwind, none of which affects AMDGPU code.
  constexpr uint64_t kSideEffectsBit = 1, kKnownBits = 15;
  if (!type_->isPointer()) throwInvalidIr("inline assembly does not have a pointer type");
  if (record_.getCode<ConstantCode>() == ConstantCode::InlineAsm)
    types_.readEntry(record_);  // each call repeats it
  auto* assembly = pool_.createValue<InlineAsm>(Opcode::InlineAsm, type_);
  const uint64_t flags = checkFlags(record_.readOperand(), kKnownBits, "inline assembly flags");
  assembly->hasSideEffects = (flags & kSideEffectsBit) != 0;
  assembly->text = record_.readString(record_.readOperand(), pool_.arena);
  assembly->constraints = record_.readString(record_.readOperand(), pool_.arena);
  return assembly;
}

Operation& ConstantDecoder::deferConstant(Opcode opcode, llvm::ArrayRef<uint64_t> operandIds) {
  const Operation fields{
      {.opcode = opcode, .operandCount = checkUint32(operandIds.size(), "the operand count"), .type = type_}};
  deferred_.push_back({values_.size(), fields, operandIds_.size()});
  llvm::append_range(operandIds_, operandIds);
  return deferred_.back().fields;
}

/// Reads a type id, which the value makes redundant, and returns the value id after it.
uint64_t ConstantDecoder::readTypedId() {
  types_.readEntry(record_);
  return record_.readOperand();
}

void ConstantDecoder::decodeExpression() {
  // The type of a vector index is explicit since LLVM 3.5.
  const auto readIndexId = [&] { return record_.getRemainingCount() > 1 ? readTypedId() : record_.readOperand(); };
  switch (record_.getCode<ConstantCode>()) {
    case ConstantCode::Unary: {
      const Opcode opcode = decodeUnaryOpcode(record_.readOperand());
      deferConstant(opcode, record_.readOperands(1));
      break;
    }
    case ConstantCode::Binary: {
      const Opcode opcode = decodeBinaryOpcode(record_.readOperand(), *type_);
      Operation& fields = deferConstant(opcode, record_.readOperands(2));
      decodeOperatorFlags(record_.readOptionalOperand(), fields);
      break;
    }
    case ConstantCode::Cast: {
      const Opcode opcode = decodeCastOpcode(record_.readOperand());
      deferConstant(opcode, readTypedId());
      break;
    }
    case ConstantCode::Compare: {
      const Opcode opcode = getCompareOpcode(*types_.readEntry(record_).type);
      Operation& fields = deferConstant(opcode, record_.readOperands(2));
      fields.predicate = decodePredicate(record_.readOperand(), opcode);
      break;
    }
    case ConstantCode::NoCfi: deferConstant(Opcode::BitCast, readTypedId()); break;  // folds to the function
    case ConstantCode::Select: deferConstant(Opcode::Select, record_.readOperands(3)); break;
    case ConstantCode::ExtractElement: deferConstant(Opcode::ExtractElement, {readTypedId(), readIndexId()}); break;
    case ConstantCode::InsertElement:
      deferConstant(Opcode::InsertElement, {record_.readOperand(), record_.readOperand(), readIndexId()});
      break;
    case ConstantCode::ResizingShuffle: types_.readEntry(record_); [[fallthrough]];
    case ConstantCode::Shuffle: deferConstant(Opcode::ShuffleVector, record_.readOperands(3)); break;
    case ConstantCode::GepOld:
    case ConstantCode::InBoundsGepOld:
    case ConstantCode::GepWithRangeIndexOld:
    case ConstantCode::GepWithRange:
    case ConstantCode::Gep: decodeGep(); break;
    default: throwUnknownCode("constant code", record_.code);
  }
}

void ConstantDecoder::decodeGep() {
  const auto code = record_.getCode<ConstantCode>();
  const bool hasFlags = code != ConstantCode::GepOld && code != ConstantCode::InBoundsGepOld;
  const bool hasElementType = hasFlags || record_.getRemainingCount() % 2 != 0;
  const TypeEntry& element =
      hasElementType ? types_.readEntry(record_) : TypeEntry::getPointee(&types_.getEntry(record_.peekOperand()));
  uint64_t flags = code == ConstantCode::InBoundsGepOld ? kInBoundsBit : 0;
  if (hasFlags) flags = record_.readOperand();
  // `inrange` only makes more accesses undefined, so it is dropped.
  if (code == ConstantCode::GepWithRangeIndexOld) flags &= kInBoundsBit;
  if (code == ConstantCode::GepWithRange) readRange(record_, record_.readOperand());

  llvm::SmallVector<uint64_t, 8> operandIds{readTypedId()};
  while (!record_.isAtEnd()) operandIds.push_back(readTypedId());
  Operation& fields = deferConstant(Opcode::GetElementPtr, operandIds);
  fields.elementType = element.type;
  decodeOperatorFlags(flags, fields);
}

void ConstantDecoder::createDeferredConstants() {
  llvm::SmallVector<DeferredConstant*, 16> stack;
  llvm::SmallVector<const Value*, 16> operands;
  for (DeferredConstant& root : deferred_) {
    if (values_[root.id].value == nullptr) stack.push_back(&root);
    while (!stack.empty()) {
      DeferredConstant& constant = *stack.back();
      const Operation& fields = constant.fields;
      const auto ids = llvm::ArrayRef(operandIds_).slice(constant.firstOperand, fields.operandCount);
      if (constant.visitedOperandCount < ids.size()) {
        const uint64_t id = ids[constant.visitedOperandCount++];
        if (values_.getEntry(id).value != nullptr) continue;
        DeferredConstant* operand = std::ranges::lower_bound(deferred_, id, {}, &DeferredConstant::id);
        if (operand->visitedOperandCount != 0) throwInvalidIr("constant " + llvm::Twine(id) + " contains itself");
        stack.push_back(operand);
        continue;
      }
      operands.clear();
      for (const uint64_t id : ids) operands.push_back(values_[id].value);
      values_.setValue(constant.id, fields.opcode == Opcode::Aggregate
                                        ? pool_.createAggregate(fields.type, operands)
                                        : pool_.createExpression(fields, operands));
      stack.pop_back();
    }
  }
}

}  // namespace

void decodeConstantBlock(BlockCursor& cursor, const TypeList& types, ValueList& values, ValuePool& pool) {
  ConstantDecoder(types, values, pool).decodeBlock(cursor);
}

}  // namespace riptide::source::bitcode
