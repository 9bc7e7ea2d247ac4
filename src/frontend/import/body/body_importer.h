// Translates the body of one LLVM function. Each group of methods is defined in its own file in this directory.
//
// Type legalisation splits an LLVM value into *parts*: one per element of each aggregate member, or one per 64 bits
// of a wider element. An i1 is a Bool, and any other element of up to 32 bits occupies the low bits of a dword.
// Operations on the bit representation (memory, casts, cross-lane moves, calls) pack the parts into dwords and
// unpack the result, and the builder folds redundant pairs. This is the only legalisation mechanism, so every
// operation supports every type.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/Allocator.h>

#include "frontend/import/body/source_queries.h"
#include "frontend/import/lds_layout.h"
#include "frontend/import/module_import.h"
#include "frontend/import/printf.h"
#include "ir/preloaded_values.h"
#include "lower/arithmetic/float_expander.h"
#include "support/error.h"

namespace riptide::import {

using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;
using lower::WideInteger;
using ValueParts = llvm::ArrayRef<Value>;

/// The element count, element width and element kind of a scalar or vector type.
struct TypeLayout {
  enum class Kind : uint8_t { Integer, Float, Bfloat };

  unsigned elementCount = 1;
  unsigned elementBits = 0;
  Kind kind = Kind::Integer;

  unsigned getPartsPerElement() const { return lower::getLimbCount(elementBits); }
  unsigned getTotalBits() const { return elementCount * elementBits; }
  Type getPartType() const { return elementBits == 1 ? Type::Bool : lower::getLimbType(elementBits); }
  /// Returns the IR type used for floating-point arithmetic on one element.
  Type getFloatType() const {
    return elementBits == 16 && kind == Kind::Float ? Type::B16 : lower::getLimbType(elementBits);
  }
};

inline constexpr unsigned kFatPointerBits = 32 * ir::kFatPointerDwordCount;

/// An address, and what its LLVM type says about the memory. `infer-pointers` finds out the rest.
struct Pointer {
  Value address;
  ir::Pointee pointee;
};

/// Byte offsets in the implicit kernel arguments of code object version 5 and later.
namespace implicit_argument {
inline constexpr int32_t kPrivateBaseOffset = 192;
inline constexpr int32_t kSharedBaseOffset = 196;
inline constexpr int32_t kQueuePointerOffset = 200;
}  // namespace implicit_argument

/// Throws Unsupported for argument `index` of the intrinsic `call`. The message numbers the arguments from 1, and
/// ends with `reason`, a verb phrase.
[[noreturn]] void rejectImmediate(const source::Operation& call, unsigned index, const std::string& reason);

class BodyImporter {
 public:
  BodyImporter(const source::Body& body, source::MetadataReader& metadata, const ModuleImporter& symbols,
               const object::Module& output, const FunctionLds& lds, ir::Builder& builder);

  /// Throws Unsupported, or source::InvalidIr for a violation that the validator does not check.
  void importBody();

 private:
  /// These limits bound memory, compile time and recursion depth. A function that exceeds one is rejected.
  static constexpr unsigned kMaxPartCount = 1 << 16;
  static constexpr unsigned kMaxIntegerBits = 1 << 12;
  static constexpr unsigned kMaxNestingDepth = 200;
  /// The parts that one use of a constant may rematerialise. A constant is a DAG, so they can grow exponentially.
  static constexpr unsigned kMaxRematerializedPartCount = 4 * kMaxPartCount;
  /// The ids after those of the body, for the opaque arguments of a constrained intrinsic.
  static constexpr unsigned kTemporaryValueCount = 3;

  const source::AttributeSet& getAttributes(const source::Value& argument) const {
    return source_.attributes->getParameter(argument.id);
  }
  llvm::ArrayRef<const source::Operation*> getUsers(const source::Value& value) {
    if (!userLists_) userLists_.emplace(body_);
    return userLists_->getUsers(value);
  }

  // ---- values.cpp
  TypeLayout getTypeLayout(const source::Type* type) const;
  unsigned getPartCount(const source::Type* type);
  /// Returns the index of the first part of member `index` of the array or structure `type`. `index` may equal the
  /// member count.
  uint64_t getMemberPartIndex(const source::Type* type, uint64_t index);
  /// Calls `callback` with each scalar or vector in `type`, its byte offset and the index of its first part.
  void forEachLeaf(const source::Type* type,
                   llvm::function_ref<void(const source::Type*, uint64_t, unsigned)> callback);
  ValueParts getParts(const source::Value* value) {
    return value->isLocal ? valueParts_[value->id] : getConstantParts(*value);
  }
  ValueParts getConstantParts(const source::Value& constant);
  /// Returns the parts of the constant of `type` that has `opcode`, which is Null, Undef or Poison.
  ValueParts getFilledParts(Opcode opcode, const source::Type* type);
  ValueParts getPoisonParts(const source::Type* type) { return getFilledParts(Opcode::Poison, type); }
  ValueParts getZeroParts(const source::Type* type) { return getFilledParts(Opcode::Null, type); }
  Value getScalar(const source::Value* value) { return getParts(value)[0]; }
  ValueParts copyToArena(ValueParts parts) { return parts.copy(arena_); }
  void defineValue(const source::Value& value, ValueParts parts) { valueParts_[value.id] = copyToArena(parts); }
  void importConstant(const source::Value& constant, Values& out);
  Value emitGlobalAddress(const source::Global& global);
  WideInteger getIntegerElement(ValueParts parts, const TypeLayout& layout, unsigned index);
  WideInteger getInteger(const source::Value* value) {
    return getIntegerElement(getParts(value), getTypeLayout(value->type), 0);
  }
  void appendInteger(const WideInteger& x, Values& out);
  Value getFloatElement(ValueParts parts, const TypeLayout& layout, unsigned index) {
    if (layout.elementBits > 64) throwUnsupported("arithmetic on fp128");
    return layout.kind == TypeLayout::Kind::Bfloat ? builder_.packHalves(builder_.getInt32(0), parts[index])
                                                   : parts[index];
  }
  void appendFloat(Value x, const TypeLayout& layout, Values& out) {
    if (layout.elementBits > 64) throwUnsupported("arithmetic on fp128");
    out.push_back(
        layout.kind == TypeLayout::Kind::Bfloat ? lower::FloatExpander(builder_, Type::B32).convertToBfloat(x) : x);
  }
  Values packDwords(ValueParts parts, const TypeLayout& layout);
  void unpackDwords(ValueParts dwords, const TypeLayout& layout, Values& out);
  /// Returns the scalar or vector `value` packed into one tuple. unpackTuple is the inverse.
  Value getPackedTuple(const source::Value* value);
  void unpackTuple(Value tuple, const source::Type* type, Values& out);
  Type getTupleType(const source::Type* type) const {
    return ir::getTupleType(divideCeil(getTypeLayout(type).getTotalBits(), 32));
  }

  // ---- control_flow.cpp
  struct BlockState {
    BlockId entry = kNoBlock;
    BlockId exit = kNoBlock;  // the IR block in which the terminator's code starts
    bool hasIncompletePhis = false;
    uint32_t incomingValueIndex = 0;
  };
  void setSourceInstruction(const source::Operation& inst) {
    if (function_.sourceMap.isTrackingEnabled())
      function_.sourceMap.setSourceId(function_.getValueCount(), body_.getIndex(inst) + 1);
  }
  void importBlock(uint32_t block);
  Values packForPhi(ValueParts parts, const source::Type* type);
  llvm::ArrayRef<const source::Operation*> getPhis(uint32_t block) const;
  void createPhis(uint32_t block);
  void addPhiOperands(uint32_t block);
  void importTerminator(const source::Operation& terminator);
  void importSwitch(const source::Operation& inst);
  void emitUnifiedReturn();

  // ---- arithmetic.cpp
  /// Imports an instruction or a constant expression, and appends the parts of its result to `out`.
  void importOperation(const source::Operation& user, Opcode opcode, Values& out);
  void importIntegerBinaryOp(Op op, const source::Operation& user, Values& out);
  void importFloatArithmetic(Op op, const source::Operation& user, llvm::ArrayRef<ValueParts> operands,
                             Values& out);
  bool tryEmitPackedOp(Op op, const TypeLayout& layout, llvm::ArrayRef<ValueParts> operands, ir::InstFlags flags,
                       Values& out);
  void mapFloatElements(const source::Operation& user, Values& out,
                        llvm::function_ref<Value(lower::FloatExpander&, ValueParts)> function);
  void mapIntegerElements(const source::Operation& user, Values& out,
                          llvm::function_ref<WideInteger(llvm::ArrayRef<WideInteger>)> function);
  void importFloatDivision(Op op, const source::Operation& user, Values& out);
  Values emitSignOp(Op op, ValueParts parts, const TypeLayout& layout, ir::InstFlags flags = 0);
  void importCompare(const source::Operation& user, source::Predicate predicate, Values& out);
  void importCast(const source::Operation& user, Opcode opcode, Values& out);
  static ir::InstFlags getInstFlags(const source::Operation& user);
  lower::FastMathFlags getFastMathFlags(const source::Operation& user);

  // ---- element_ops.cpp
  /// Returns true if `value` is an inner link of a chain of constant-index insertions. The chain is imported at its
  /// last link, so the aggregate is copied only once.
  bool isDeferredInsertion(const source::Value& value);
  size_t getIndexedPartOffset(const source::Operation& user);
  void importInsertionChain(const source::Operation& last, Values& out);
  void importElementOp(const source::Operation& user, Opcode opcode, Values& out);

  // ---- pointers.cpp
  ir::AddressSpace convertAddressSpace(unsigned addressSpace) const;
  /// Returns `value` as the address of a memory access.
  Pointer getPointer(const source::Value* value);
  /// These two wrap `address` in an ObjectPointer with the facts about the variable or the kernel's argument.
  Value markVariableAddress(const source::Global& variable, Value address);
  Value markArgumentAddress(const source::Value& argument, Value address);
  Value emitGepOffsets(const source::Operation& gep, Value base, ir::AddressSpace space, unsigned elementIndex);
  void importGep(const source::Operation& gep, Values& out);
  Value getApertureBase(ir::AddressSpace space);
  bool shouldLoadFromImplicitArguments(const char* description) const;
  Value emitAddressSpaceCast(Value address, ir::AddressSpace from, ir::AddressSpace to);
  void importAddressSpaceCast(const source::Operation& cast, Values& out);

  // ---- stack.cpp
  Pointer createStackObject(uint64_t bytes, uint64_t align);
  /// Returns the per-lane end address of the stack allocations.
  Value getStackTop();
  void setStackTop(Value address);
  Value emitDynamicAlloca(const source::Operation& alloca);
  void importAlloca(const source::Operation& alloca, Values& out);
  /// Stores the variadic arguments of `call` in a stack object, and returns the object's flat address.
  Value passVariadicArguments(const source::Operation& call);
  void importVaArg(const source::Operation& inst, Values& out);
  bool tryImportStackIntrinsic(const source::Operation& call, Values& out);

  // ---- memory.cpp
  static ir::MemoryOperand makeMemoryOperand(const Pointer& pointer, uint64_t align);
  void setAtomicOrdering(ir::MemoryOperand& access, llvm::AtomicOrdering ordering, uint8_t scope) const;
  static void setSyncScope(ir::MemoryOperand& access, llvm::StringRef name);
  ir::AliasScopeSetId importAliasScopeSet(source::MetadataRef list);
  void setAliasScopes(ir::MemoryOperand& access, const source::Operation& inst);
  /// `address` is the operands that precede the data in a memory instruction.
  Values loadBytes(ValueParts address, const ir::MemoryOperand& access, unsigned bytes);
  void storeBytes(ValueParts address, ir::MemoryOperand access, ValueParts dwords, unsigned bytes);
  void loadValue(Value address, const ir::MemoryOperand& access, const source::Type* type, Values& out);
  void storeValue(Value address, const ir::MemoryOperand& access, const source::Type* type, ValueParts parts);
  void importLoad(const source::Operation& load, Values& out);
  void importStore(const source::Operation& store);
  /// Imports llvm.amdgcn.av.load.b128 or llvm.amdgcn.av.store.b128.
  void importScopedAccess(const source::Operation& call, Values& out);
  void importFence(const source::Operation& fence);
  /// Copies `bytes` bytes between ranges that do not overlap.
  void emitMemoryCopy(const Pointer& destination, uint64_t destinationAlign, const Pointer& source,
                      uint64_t sourceAlign, uint64_t bytes);
  void emitPatternFill(const Pointer& destination, ir::MemoryOperand access, const source::Value* pattern,
                       Value count);
  void importMemoryIntrinsic(const source::Operation& call);
  /// Records the range annotation of `inst` as known bits. `firstNewValue` is the first value created for `inst`.
  void applyRange(const source::Operation& inst, ValueParts parts, Value firstNewValue);

  // ---- atomics.cpp
  /// Like getPointer, but also accepts GDS.
  Pointer getAtomicPointer(const source::Value* value);
  /// Returns the old value of the memory, unless `inst` is unused. Each of `data` is `bitCount` packed bits.
  Value emitAtomicRmw(const source::Operation& inst, Value address, ir::MemoryOperand access, unsigned bitCount,
                      llvm::ArrayRef<Values> data);
  void importAtomicRmw(const source::Operation& inst, Values& out);
  void importCompareExchange(const source::Operation& inst, Values& out);
  /// Imports an atomic intrinsic whose arguments are a pointer and a value.
  void importHardwareAtomic(const source::Operation& call, ir::AtomicOp op, Values& out);

  // ---- calls.cpp
  Value getPreloadedValue(ir::PreloadedValue kind) { return ir::resolvePreloadedValue(builder_, kind); }
  void importKernelArguments();
  void importArguments();
  Values convertToRegisters(ValueParts parts, const source::Type* type, const source::AttributeSet& attributes);
  void convertFromRegisters(ValueParts dwords, const source::Type* type, const source::AttributeSet& attributes,
                            Values& out);
  unsigned getRegisterCount(const source::Type* type);
  void appendParameters(const source::Type* type, bool prefersSgprs, std::vector<ir::Parameter>& parameters);
  /// Creates the next value of the function's signature.
  Value createArgument();
  void appendCallArguments(const source::Operation& call, std::vector<ir::Parameter>& parameters, Values& operands);
  void importReturn(ValueParts parts);
  void importCall(const source::Operation& call, Values& out);

  // ---- shader_abi.cpp
  Value getOrCreateSgprArgument(unsigned index);
  void importShaderArguments();
  void importChainCall(const source::Operation& call);
  bool tryImportPreloadedArgument(const source::Value& argument, uint32_t offset, Values& out);

  // ---- shader_intrinsics.cpp
  bool isTopLevelBlock(uint32_t block);
  void importKill(const source::Operation& call, bool isDemote);
  void importExport(const source::Operation& call);
  bool tryImportGdsIntrinsic(const source::Operation& call, Values& out);
  bool tryImportInterpolation(const source::Operation& call, Values& out);
  bool tryImportShaderIntrinsic(const source::Operation& call, Values& out);

  // ---- texels.cpp
  unsigned getUsedComponentMask(const source::Operation& call);
  unsigned getTexelDwordCount(unsigned componentCount, bool isHalf) const;
  Values packTexel(const source::Value* texel);
  /// Loads the components selected by `componentMask`. The other components are undefined.
  void loadTexel(const source::Operation& call, ValueParts operands, ir::MemoryOperand access,
                 unsigned componentMask, Values& out);
  ir::MemoryOperand makeDescriptorMemoryOperand(const source::Operation& call) const;

  // ---- image_intrinsics.cpp
  Values packImageAddress(const source::Operation& call, unsigned first, unsigned end,
                          ir::FormattedAccess& formatted);
  void importRayIntersection(const source::Operation& call, Values& out);
  bool tryImportImageIntrinsic(const source::Operation& call, Values& out);

  // ---- buffer_intrinsics.cpp
  void importScalarBufferLoad(const source::Operation& call, Values& out);
  void importLoadWithStatus(const source::Operation& call, ValueParts operands, ir::MemoryOperand access,
                            Values& out);
  void importFormattedBuffer(const source::Operation& call, Values operands, ir::MemoryOperand access, bool isTyped,
                             Values& out);

  // ---- r600_abi.cpp and r600_intrinsics.cpp
  Pointer getVliwParameterPointer();
  /// Returns std::nullopt if address space `space` has the same meaning as on GCN.
  static std::optional<ir::Pointee> getVliwPointee(unsigned space);
  Value emitVliwGlobalAddress(const source::Global& global);
  void importVliwCast(const source::Operation& cast, Values& out);
  bool hasOnlyLoadUses(const source::Value& pointer);
  void importVliwArguments();
  void checkVliwCall(const source::Operation& call, const source::Function* callee) const;
  void importR600Intrinsic(const source::Operation& call, Values& out);
  bool tryImportR600Intrinsic(const source::Operation& call, Values& out);

  // ---- printf.cpp
  Values convertPrintfField(const PrintfRecord::Field& field);
  void importPrintf(const source::Operation& call, Values& out);

  // ---- inline_asm.cpp
  void importInlineAsm(const source::Operation& call, Values& out);

  // ---- intrinsics.cpp, amdgcn_intrinsics.cpp, lane_intrinsics.cpp and buffer_intrinsics.cpp
  void checkResultParts(const source::Operation& call, ValueParts parts);
  void importIntrinsic(const source::Operation& call, Values& out);
  bool tryImportIntegerIntrinsic(const source::Operation& call, Values& out);
  bool tryImportFloatIntrinsic(const source::Operation& call, id::Id intrinsicId, Values& out);
  bool tryImportReduction(const source::Operation& call, Values& out);
  bool tryImportTableIntrinsic(const source::Operation& call, Values& out);
  bool tryImportAmdgcnIntrinsic(const source::Operation& call, Values& out);
  /// Applies `mapDword` to each dword of argument `dataIndex` and the corresponding dword of argument `otherIndex`.
  bool mapDwords(const source::Operation& call, unsigned dataIndex, unsigned otherIndex, Values& out,
                 llvm::function_ref<Value(Value, Value)> mapDword);
  bool tryImportLaneIntrinsic(const source::Operation& call, Values& out);
  bool tryImportBufferIntrinsic(const source::Operation& call, Values& out);
  [[noreturn]] static void rejectIntrinsic(const source::Operation& call,
                                           const std::string& supportingProcessors = "");
  [[noreturn]] static void rejectDataType(const source::Operation& call, const source::Type& type);
  void requireInstruction(isa::Op op, const source::Operation& call) const;
  static uint64_t getImmediate(const source::Operation& call, unsigned index) {
    const auto* constant = llvm::dyn_cast<source::Number>(call.getOperand(index));
    if (constant == nullptr) rejectImmediate(call, index, "must be a constant");
    return constant->getUnsigned();
  }

  // ---- immediates.cpp
  /// Returns argument `index` truncated to an instruction field. The bits above `bitCount` must be all zeros or all
  /// ones.
  static uint32_t getImmediateField(const source::Operation& call, unsigned index, unsigned bitCount);

  // ---- float_environment.cpp
  bool importWithDynamicRounding(const source::Operation& call, Values& out);
  Values makeOpaque(ValueParts parts);
  bool tryImportConstrainedIntrinsic(const source::Operation& call, Values& out);
  void importDirectedTruncation(const source::Operation& call, Values& out);
  void importNarrowFloatConversion(const source::Operation& call, Values& out);
  bool tryImportFloatEnvironmentIntrinsic(const source::Operation& call, Values& out);

  // ---- vector_intrinsics.cpp
  void importMaskedAccess(const source::Operation& call, Values& out);
  bool tryImportVectorIntrinsic(const source::Operation& call, Values& out);

  // ---- wave_intrinsics.cpp
  bool tryImportWaveIntrinsic(const source::Operation& call, Values& out);

  // ---- custom_intrinsics.cpp
  Value emitSideEffectInst(ir::TargetInstInfo op, Type type, ValueParts operands,
                           ir::InstFlags flags = ir::flag::kAlwaysUniform);
  Value readHardwareRegister(unsigned registerId, unsigned bitCount);
  void writeHardwareRegister(unsigned registerId, unsigned bitCount, Value value);
  Value readCounter(const source::Operation& call);
  void accessNamedRegister(const source::Operation& call, Values& out);
  void importGwsOperation(const source::Operation& call, isa::Op op);
  void importLoadToLds(const source::Operation& call, bool isAsync);
  void emitAsyncMarker(uint32_t hint, uint32_t remainingMarkCount);
  void importScaledMfma(const source::Operation& call, isa::Op scaled, isa::Op plain, Values& out);
  bool tryImportCustomIntrinsic(const source::Operation& call, Values& out);

  const source::Body& body_;
  const source::Function& source_;
  source::MetadataReader& metadata_;
  const ModuleImporter& symbols_;
  const object::Module& output_;
  const FunctionLds& lds_;
  const Target& target_;
  ir::Builder& builder_;
  ir::Function& function_;
  lower::IntegerExpander integerOps_;

  /// The latest result of getPackedTuple for a vector, and the block in which it was created.
  using PackedTuple = std::pair<Value, BlockId>;

  llvm::BumpPtrAllocator arena_;
  // These tables are indexed by source::Value::id. The last three are filled on first use.
  std::vector<ValueParts> valueParts_;
  std::vector<PackedTuple> packedTuples_;
  llvm::BitVector deferredInsertions_;
  std::optional<UserLists> userLists_;

  llvm::DenseMap<const source::Value*, ValueParts> constantParts_;  // the composite constants that need no code
  llvm::DenseMap<std::pair<Opcode, const source::Type*>, ValueParts> filledParts_;
  /// Keyed by the type and the bytes of the parts, because equal constants may be distinct objects.
  llvm::DenseMap<std::pair<const source::Type*, llvm::StringRef>, PackedTuple> packedConstants_;
  /// The first part index of each structure member.
  llvm::DenseMap<const source::Type*, llvm::ArrayRef<uint64_t>> memberPartIndices_;
  // These three are keyed by the handle of a metadata node.
  llvm::DenseMap<uint64_t, ir::AliasScopeSetId> aliasScopeSets_;
  /// The index in ir::AliasScopeTable::scopes of each scope, and of the first scope of each domain.
  llvm::DenseMap<uint64_t, uint32_t> aliasScopeIndices_;
  llvm::DenseMap<uint64_t, uint32_t> aliasDomainIndices_;
  std::pair<llvm::StringRef, isa::Op> lastImageOp_;  // caches the slow lookup by name
  unsigned constantDepth_ = 0;
  size_t rematerializedPartCount_ = 0;  // for the current use of a constant
  uint32_t argumentValueCount_ = 0;

  std::vector<BlockState> blocks_;            // indexed by source block
  std::vector<uint32_t> sourceBlockNumbers_;  // maps an IR block that ends a source block to that block
  std::vector<std::pair<BlockId, const source::Value*>> returns_;
  const source::Operation* lastReturn_ = nullptr;
  std::vector<bool> topLevelBlocks_;   // indexed by source block; computed at the first kill
  std::optional<bool> hasDualSource_;  // computed at the first kill
  Value returnSlot_;                   // address of a result returned in memory (sret)
  Value variadicArguments_;
};

}  // namespace riptide::import
