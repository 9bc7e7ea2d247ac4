// A function of the SSA IR: flat arrays of instructions and operands, and blocks that list them in order.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/inst.h"
#include "ir/memory.h"
#include "ir/signature.h"
#include "ir/source_map.h"
#include "ir/value_table.h"
#include "support/arena.h"
#include "support/error.h"

namespace riptide::ir {

struct Block {
  std::vector<Value> phis;
  std::vector<Value> insts;
  Value condition;  // null unless the block has two successors
};

struct FrameObject {
  uint32_t byteCount = 0;
  uint32_t align = 1;
  bool inMemory = true;  // false once promoted to registers
};

/// The destination of a Return.
enum class ReturnKind : uint8_t {
  ToCaller,
  Chain,     // the last two operands are the target address and the new exec mask
  TailCall,  // the last operand is the callee's address
};

/// The register assigned to each dword of a call or return.
struct CallSite {
  bool isCall = false;
  uint32_t callee = kIndirect;  // a symbol index
  std::vector<PhysicalRegister> operands;
  std::vector<PhysicalRegister> results;
  ReturnKind returnKind = ReturnKind::ToCaller;
  TailKind tailKind = TailKind::None;
  uint32_t stackArgumentBytes = 0;

  bool isChain() const { return returnKind == ReturnKind::Chain; }
};

struct InlineAsm {
  enum class Kind : uint8_t { Sgpr, Vgpr, Agpr };
  struct Operand {
    Kind kind = Kind::Vgpr;
    uint8_t dwordCount = 1;
    bool earlyClobber = false;
    std::optional<PhysicalRegister> fixedRegister;
    int16_t tiedTo = -1;  // the index of an output, or -1
  };
  std::string text;  // $N indexes the outputs, followed by the inputs
  std::vector<Operand> outputs;
  std::vector<Operand> inputs;
  std::vector<PhysicalRegister> clobbers;
  bool accessesMemory = false;
};

/// The entry state of a shader, as set up by the hardware or by a chain call.
struct ShaderEntry {
  bool isPixel = false;
  bool isCompute = false;
  bool isMerged = false;  // one of two stages that share a wave; the system SGPRs precede its arguments
  bool isChain = false;
  bool preservesVgprs = false;  // v8 and above, for the next function of the chain
  bool returnsToEpilog = false;
  bool returnsHelperLanes = false;    // the epilogue also reads the results of helper lanes
  bool endsIfAllLanesKilled = true;   // terminates early once all lanes are killed
  std::optional<uint8_t> nullExport;  // the export target that is required even on early termination
  uint16_t inputSgprCount = 0;
  uint16_t inputVgprCount = 0;
  uint16_t pixelInputsEnabled = 0;
  uint16_t pixelInputsAllocated = 0;
};

struct Attributes {
  bool isEntryPoint() const { return isKernel || shader; }
  bool endsProgram() const { return isKernel || (shader && !shader->returnsToEpilog); }

  bool isKernel = false;
  bool mayBeInlined = false;  // the body is retained for its callers
  bool makesCalls = false;
  bool hasDynamicStack = false;
  bool accessesStackTop = false;  // has a GetStackTop or a SetStackTop
  bool referencesAgprs = false;   // in inline assembly, or in an external function that shares the register file
  bool mayUseAgprs = true;        // false if an external caller allocates no AGPRs
  bool callsPreserveAgprs = true;
  bool omitsFlatScratchInit = false;  // no flat pointer addresses the kernel's stack
  bool clampsNanToZero = true;
  bool preservesDenormals32 = true;
  bool preservesDenormals16And64 = true;
  std::optional<uint8_t> denormalMode = 15;  // MODE.FP_DENORM; nullopt if only known at run time
  bool mayChangeFloatMode = false;           // `strictfp`
  uint16_t maxWorkgroupSize = 1024;
  uint16_t maxWorkitemId[3] = {1023, 1023, 1023};
  uint8_t minWaves = 0;  // per SIMD; 0 if unspecified
  uint8_t maxWaves = 0;
  uint16_t maxSgprs = 0;
  uint16_t maxVgprs = 0;
  uint16_t minVgprs = 0;  // the most that one instruction needs; see raiseVgprLimit
  uint32_t ldsBytes = 0;
  uint16_t gdsBytes = 0;
  uint32_t addressHighBits = 0;         // the high half of the addresses in AddressSpace::Global32
  uint32_t implicitArgumentOffset = 0;  // in a kernel's argument segment, in bytes
  uint32_t incomingStackBytes = 0;
  /// The number of dimensions whose work-item id a kernel receives, whether or not it uses them.
  uint8_t workitemIdCount = 1;
  uint8_t preloadedDwordCount = 0;  // kernel argument dwords preloaded into SGPRs
  /// The high half of the address of PAL's global information table, or all ones to use the high half of the PC.
  uint32_t palTableHigh = ~0U;
  std::optional<ShaderEntry> shader;
  bool isGfxFunction = false;  // uses the amdgpu_gfx calling convention
  bool callsGfxFunctions = false;
  bool callsOtherFunctions = false;
  bool changesExecMode = false;  // kills lanes, or has instructions with a non-default ir::ExecMode
};

struct Function {
  Function() { insts.emplace_back(); }
  /// Makes the function empty, and keeps the capacity of its arenas.
  void clear() {
    resetKeepingCapacity(*this, &Function::insts, &Function::operandPool, &Function::blocks,
                         &Function::memoryOperands);
  }

  Inst& operator[](Value value) { return insts[value]; }
  const Inst& operator[](Value value) const { return insts[value]; }
  uint32_t getValueCount() const { return uint32_t(insts.size()); }

  std::span<Value> getOperands(Value value) {
    return {operandPool.data() + insts[value].firstOperand, insts[value].operandCount};
  }
  std::span<const Value> getOperands(Value value) const {
    return {operandPool.data() + insts[value].firstOperand, insts[value].operandCount};
  }
  Value getOperand(Value value, unsigned index) const { return operandPool[insts[value].firstOperand + index]; }
  /// Replaces the operands of `value`. `values` must not point into `operandPool`.
  void setOperands(Value value, std::span<const Value> values) {
    insts[value].firstOperand = uint32_t(operandPool.size());
    insts[value].operandCount = uint32_t(values.size());
    for (Value operand : values) operandPool.push_back(operand);
  }

  bool hasOpcode(Value value, Op op) const { return insts[value].op == op; }
  bool isConst(Value value) const { return hasOpcode(value, Op::Const); }
  bool isConst(Value value, uint64_t bits) const { return isConst(value) && insts[value].imm == bits; }
  bool hasSideEffects(Value value) const {
    return hasTrait(insts[value].op, trait::SideEffect) ||
           (hasOpcode(value, Op::Load) && !getMemoryOperand(value).isSimple());
  }
  MemoryOperand& getMemoryOperand(Value value) { return memoryOperands[insts[value].imm]; }
  const MemoryOperand& getMemoryOperand(Value value) const { return memoryOperands[insts[value].imm]; }
  /// `value` is a MemoryCopy or a MemoryMove.
  MemoryOperand& getSourceMemoryOperand(Value value) { return memoryOperands[insts[value].imm + 1]; }
  const MemoryOperand& getSourceMemoryOperand(Value value) const { return memoryOperands[insts[value].imm + 1]; }

  /// Attributes subsequently created values to the source instruction of `value`.
  void inheritSourceId(Value value) {
    if (sourceMap.isTrackingEnabled()) sourceMap.setSourceId(getValueCount(), sourceMap.getSourceId(value.index));
  }

  BlockId addBlock() {
    if (cfg.size() >> kBlockIdBits != 0) throwUnsupported("a function of more than 16 million blocks");
    blocks.emplace_back();
    return cfg.addBlock();
  }

  IdVector<Value, Inst> insts;
  llvm::SmallVector<Value, 0> operandPool;
  Cfg cfg;
  std::vector<Block> blocks;
  ValueTable constants;
  Value preloadedValues[unsigned(PreloadedValue::Count)];
  std::vector<MemoryOperand> memoryOperands;
  AliasScopeTable aliasScopes;
  std::vector<FrameObject> frame;
  uint32_t frameBytes = 0;  // the size of the objects that remain on the stack after SROA
  Signature signature;
  std::vector<AbstractCall> abstractCalls;
  std::vector<CallSite> calls;
  std::vector<InlineAsm> inlineAsms;
  Attributes attributes;
  SourceMap sourceMap;
};

/// A deferred replace-all-uses-with map. A pass records replacements and applies them per instruction, or to the
/// whole function at the end.
class ReplacementMap {
 public:
  void addReplacement(Value oldValue, Value newValue) {
    if (oldValue.index >= map_.size()) map_.resize(size_t{oldValue.index} * 2 + 16);
    map_[oldValue] = newValue;
  }
  Value operator()(Value value) const {
    while (isReplaced(value)) value = map_[value];
    return value;
  }
  /// Replaces the operands of `user`, and returns whether any changed.
  bool applyToOperands(Function& function, Value user) const {
    if (map_.empty()) return false;
    bool changed = false;
    for (Value& operand : function.getOperands(user)) {
      if (!isReplaced(operand)) continue;
      operand = (*this)(operand);
      changed = true;
    }
    return changed;
  }
  /// Replaces `phi` if it has only one distinct incoming value other than itself. Returns whether it was replaced.
  bool replaceIfTrivial(Function& function, Value phi) {
    applyToOperands(function, phi);
    Value uniqueValue;
    for (Value operand : function.getOperands(phi)) {
      if (operand == phi || operand == uniqueValue) continue;
      if (uniqueValue) return false;
      uniqueValue = operand;
    }
    addReplacement(phi, uniqueValue);
    return true;
  }
  void applyToPhisAndBranches(Function& function) const {
    for (Block& block : function.blocks) {
      std::erase_if(block.phis, [&](Value phi) { return (*this)(phi) != phi; });
      for (Value phi : block.phis) applyToOperands(function, phi);
      block.condition = (*this)(block.condition);
    }
  }
  void applyToFunction(Function& function) const {
    if (map_.empty()) return;
    applyToPhisAndBranches(function);
    for (Block& block : function.blocks)
      for (Value inst : block.insts) applyToOperands(function, inst);
  }

 private:
  bool isReplaced(Value value) const { return value.index < map_.size() && map_[value]; }

  IdVector<Value, Value> map_;
};

}  // namespace riptide::ir
