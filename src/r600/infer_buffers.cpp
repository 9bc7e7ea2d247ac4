// Infers the vertex buffer of each global access. Constant tables are stored with the code, in a different buffer
// from global memory, and an address does not identify its buffer. Pointer provenance is therefore propagated from
// the table symbols, and a function is rejected if the result is ambiguous.
#include "r600/passes.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

using namespace ir;

/// Provenance bits: a value may derive from a constant table, from other memory, or from both.
constexpr uint8_t kTable = 1, kOther = 2;
/// A constant addend is folded into an access only if the resulting offset is below this, half the range of a
/// fetch's offset field.
constexpr uint32_t kFoldedOffsetLimitBytes = 1 << 15;

class BufferInference {
 public:
  explicit BufferInference(Builder& builder)
      : builder_(builder), function_(builder.getFunction()), provenance_(function_.getValueCount(), kOther) {}

  void runPass() {
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      for (Value phi : function_.blocks[block].phis) provenance_[phi] = getPhiProvenance(phi, block, false);
      for (Value value : function_.blocks[block].insts) visitInst(value);
    }
    for (BlockId block = 0; block < function_.cfg.size(); ++block)
      for (Value phi : function_.blocks[block].phis)
        if ((getPhiProvenance(phi, block, true) & ~provenance_[phi] &
             (provenance_[phi] == 0 ? kTable : kTable | kOther)) != 0)
          throwAmbiguousPointer();
  }

 private:
  [[noreturn]] static void throwAmbiguousPointer() {
    throw Unsupported("a pointer to a constant table that is stored, or mixed with pointers to other memory");
  }

  /// Returns 0 for a null or undef pointer, which is compatible with either provenance.
  uint8_t getProvenance(Value value) const { return isConstOrUndef(function_[value].op) ? 0 : provenance_[value]; }

  uint8_t getPhiProvenance(Value phi, BlockId block, bool includesBackEdge) const {
    uint8_t provenance = 0;
    for (unsigned i = 0; i < function_.cfg[block].preds.size(); ++i)
      if (includesBackEdge || function_.cfg[block].preds[i] < block)
        provenance |= getProvenance(function_.getOperand(phi, i));
    return provenance;
  }

  void visitInst(Value value) {
    const Op op = function_[value].op;
    const std::span<const Value> operands = function_.getOperands(value);
    if (isMemoryAccess(op)) return assignBuffer(value);
    if (op == Op::Symbol) provenance_[value] = kTable;
    if (op == Op::Select) provenance_[value] = getProvenance(operands[1]) | getProvenance(operands[2]);
    if (op == Op::Select || function_[value].type == Type::Bool) return;
    if (op == Op::Sub && getProvenance(operands[0]) == kTable && getProvenance(operands[1]) == kTable) return;
    for (Value operand : operands)
      if (getProvenance(operand) & kTable) provenance_[value] = getProvenance(operand);
  }

  void assignBuffer(Value value) {
    for (Value data : function_.getOperands(value).subspan(slot::kOffset))
      if (getProvenance(data) & kTable) throwAmbiguousPointer();
    Value base = function_.getOperand(value, slot::kBase);
    MemoryOperand& access = function_.getMemoryOperand(value);
    if (access.space == AddressSpace::Global) {
      if (getProvenance(base) == (kTable | kOther) ||
          (getProvenance(base) == kTable && !function_.hasOpcode(value, Op::Load)))
        throwAmbiguousPointer();
      access.cachePolicy = getProvenance(base) == kTable ? buffer::kTables : buffer::kGlobal;
      if (access.underlyingObject - kFirstConstantBuffer < kConstantBufferCount)
        access.cachePolicy = kConstantBufferPolicy + (access.underlyingObject - kFirstConstantBuffer);
    }
    const Value addend = function_.hasOpcode(base, Op::Add) ? function_.getOperand(base, 1) : base;
    if (!function_.isConst(addend) || function_[addend].imm + access.offset >= kFoldedOffsetLimitBytes) return;
    access.offset += int32_t(function_[addend].imm);
    base = addend == base ? builder_.getInt32(0) : function_.getOperand(base, 0);
    function_.getOperands(value)[slot::kBase] = base;
  }

  Builder& builder_;
  ir::Function& function_;
  IdVector<Value, uint8_t> provenance_;
};

}  // namespace

void inferBuffers(Builder& builder) { BufferInference(builder).runPass(); }

}  // namespace riptide::r600
