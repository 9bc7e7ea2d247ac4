#include "analysis/ir_verifier.h"

#include "ir/memory_legality.h"
#include "ir/print.h"
#include "llvm/ADT/STLExtras.h"
#include "support/bits.h"
#include "support/verifier_error.h"

namespace riptide {
namespace {

using namespace ir;

bool hasSameSize(Type a, Type b) {
  return (a == Type::Bool) == (b == Type::Bool) && getDwordCount(a) == getDwordCount(b);
}

/// Returns the type of a pointer in `space`, or of its offset field if it is a fat pointer.
Type getOffsetType(AddressSpace space, const Target& target) {
  return isOneOf<AddressSpace::Flat, AddressSpace::Global>(space) && !target.isVliw() ? Type::B64 : Type::B32;
}

bool isValidCast(AddressSpaceCast cast) {
  const auto isWidening = [](AddressSpace from, AddressSpace to) {
    if (to == AddressSpace::Flat) return from == AddressSpace::Global || isSegment(from);
    return from == AddressSpace::Global32 && to == AddressSpace::Global;
  };
  return isWidening(cast.from, cast.to) || isWidening(cast.to, cast.from);
}

bool isValidAtomicRmw(const Function& function, Value value, const Target& target) {
  const MemoryOperand& access = function.getMemoryOperand(value);
  const Type type = getTupleType(divideCeil(access.byteCount, 4));
  const unsigned elementBytes = getElementBytes(access.floatFormat);
  const std::span<const Value> data = function.getOperands(value).subspan(
      access.getDataOperandIndex(), access.atomicOp == AtomicOp::CompareExchange ? 2 : 1);
  const Type baseType = access.space == AddressSpace::Buffer ? Type::B128 : getOffsetType(access.space, target);
  return std::has_single_bit(access.byteCount) && access.byteCount <= 8 && elementBytes <= access.byteCount &&
         isFloatAtomic(access.atomicOp) == (elementBytes != 0) &&
         (function[value].type == Type::Void || function[value].type == type) &&
         hasSameSize(function[function.getOperand(value, slot::kBase)].type, baseType) &&
         llvm::all_of(data, [&](Value operand) { return hasSameSize(function[operand].type, type); });
}

/// Checks the operand types and the immediate of an operation for which ir::isAbstractOperation holds.
bool isValidAbstractOperation(const Function& function, Value value, const Target& target) {
  const Inst& inst = function[value];
  const auto hasType = [&](unsigned index, Type type) {
    return hasSameSize(function[function.getOperand(value, index)].type, type);
  };
  const auto isPointer = [&](unsigned index, AddressSpace space) {
    if (space == AddressSpace::Buffer) return hasType(index, getTupleType(kFatPointerDwordCount));
    return !isOneOf<AddressSpace::Gds, AddressSpace::Global32>(space) &&
           hasType(index, getOffsetType(space, target));
  };
  switch (inst.op) {
    case Op::PointerAdd:
      return inst.type == getOffsetType(AddressSpace(inst.imm), target) && hasType(0, inst.type) &&
             hasType(1, inst.type);
    case Op::AddressSpaceCast: {
      const AddressSpaceCast cast = AddressSpaceCast::fromImmediate(inst.imm);
      return !target.isVliw() && isValidCast(cast) && inst.type == getOffsetType(cast.to, target) &&
             hasType(0, getOffsetType(cast.from, target)) && (!isSegment(cast.from) || hasType(1, Type::B32));
    }
    case Op::ObjectPointer: {
      const AddressSpace space = Pointee::fromImmediate(inst.imm).space;
      const bool isSupportedSpace = space == AddressSpace::Global || (isSegment(space) && inst.type == Type::B32);
      return isSupportedSpace && isScalarType(inst.type) && hasType(0, inst.type);
    }
    case Op::FRem: return isScalarType(inst.type) && hasType(0, inst.type) && hasType(1, inst.type);
    case Op::MemoryCopy:
    case Op::MemoryMove:
    case Op::MemorySet:
      return isPointer(0, function.getMemoryOperand(value).space) && hasType(2, Type::B64) &&
             (inst.op == Op::MemorySet ? hasType(1, Type::B32)
                                       : isPointer(1, function.getSourceMemoryOperand(value).space));
    case Op::AtomicRmw: return isValidAtomicRmw(function, value, target);
    default: {
      const bool hasValidWidth = isWiderThan64Bits(inst.type) ? divideCeil(inst.imm, 32) == getDwordCount(inst.type)
                                                              : isOneOf<Type::B32, Type::B64>(inst.type);
      return hasValidWidth && hasType(0, inst.type) && hasType(1, inst.type);
    }
  }
}

bool hasDeclaredAliasScopes(const Function& function, const MemoryOperand& access) {
  return std::max(access.aliasScopes, access.noAliasScopes) <= function.aliasScopes.sets.size();
}

/// Returns whether `value` is an abstract operation, or has a form that only `lower-operations` accepts.
bool needsLowering(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op == Op::FDiv) return inst.type == Type::B16;
  if (!isMemoryAccess(inst.op)) return isAbstractOperation(inst.op);
  const MemoryOperand& access = function.getMemoryOperand(value);
  return isOneOf<AddressSpace::Gds, AddressSpace::Global32>(access.space) ||
         (access.byteCount > 2 && access.byteCount % 4 != 0) || access.atomicOp >= AtomicOp::Nand;
}

bool hasValidOperandTypes(const Function& function, Value value) {
  const Inst& inst = function[value];
  const std::span<const Value> operands = function.getOperands(value);
  const auto allHaveType = [&](std::span<const Value> values, Type type) {
    return llvm::all_of(values, [&](Value operand) { return hasSameSize(function[operand].type, type); });
  };
  switch (inst.op) {
    case Op::Concat: return operands.size() == getDwordCount(inst.type) && allHaveType(operands, Type::B32);
    case Op::Extract:
    case Op::Result: return inst.imm + getDwordCount(inst.type) <= getDwordCount(function[operands[0]].type);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::Ldexp: return allHaveType(operands.first(1), inst.type) && allHaveType(operands.subspan(1), Type::B32);
    case Op::ICmp:
    case Op::FCmp:
      return inst.type == Type::Bool && allHaveType(operands, Comparison::fromImmediate(inst.imm).type);
    case Op::Select:
      return allHaveType(operands.first(1), Type::Bool) && allHaveType(operands.subspan(1), inst.type);
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::MulAdd:
    case Op::MulU24:
    case Op::MulS24:
    case Op::MulHighU:
    case Op::MulHighS:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax:
    case Op::FieldU:
    case Op::FieldS:
    case Op::FunnelRight:
    case Op::Permute:
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros:
    case Op::BitReverse:
    case Op::FAdd:
    case Op::FMul:
    case Op::Fma:
    case Op::FMad:
    case Op::FDiv:
    case Op::FMin:
    case Op::FMax:
    case Op::FNeg:
    case Op::FAbs:
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::RoundEven:
    case Op::Fract:
    case Op::Mantissa:
    case Op::Phi:
    case Op::TemporalCopy: return allHaveType(operands, inst.type);
    default: return true;
  }
}

template <typename... Parts>
void checkValue(bool condition, const Function& function, Value value, const Parts&... parts) {
  if (!condition)
    throwVerifierError('%', value.index, " (", getOpName(function[value].op), ") in b", function[value].block, ' ',
                       parts...);
}

template <typename... Parts>
void checkBlock(bool condition, BlockId block, const Parts&... parts) {
  if (!condition) throwVerifierError("block b", block, ' ', parts...);
}

}  // namespace

void verifyBlockOrder(const Cfg& cfg, const CfgInfo& cfgInfo) {
  std::vector<uint32_t> incomingCounts(cfg.size());
  for (BlockId block = 0; block < cfg.size(); ++block) {
    checkBlock((block == 0) == cfg[block].preds.empty(), block,
               "is unreachable, or is the entry and has a predecessor");
    for (BlockId pred : cfg[block].preds)
      checkBlock(llvm::is_contained(cfg[pred].succs, block), block,
                 "is missing from the successor list of its predecessor b", pred);
    for (BlockId succ : cfg[block].succs) {
      ++incomingCounts[succ];
      if (succ <= block)
        checkBlock(cfgInfo.getLatch(succ) == block && cfg[block].succs.size() == 1, block, "has a back edge to b",
                   succ, ", but is not a single-successor latch");
      else if (cfgInfo.isHeader(succ))
        checkBlock(block == CfgInfo::getPreheader(succ), block, "branches to the loop header b", succ,
                   ", but is not its preheader");
      else
        checkBlock(cfgInfo.loopContains(cfgInfo.getLoop(succ), block), block, "enters a loop at b", succ,
                   ", not at its header b", cfgInfo.getLoop(succ));
    }
  }
  for (BlockId block = 0; block < cfg.size(); ++block)
    checkBlock(incomingCounts[block] == cfg[block].preds.size(), block, "lists ", cfg[block].preds.size(),
               " predecessors, but has ", incomingCounts[block], " incoming edges");
}

void verifyAbstractOperations(const Function& function, const Target& target) {
  const AliasScopeTable& table = function.aliasScopes;
  for (const AliasScope& scope : table.scopes)
    if (scope.domain >= table.scopes.size())
      throwVerifierError("the alias domain ", scope.domain, " is not the index of a scope");
  for (const AliasScopeSet& set : table.sets)
    for (uint32_t scope : set.scopes)
      if (scope >= table.scopes.size()) throwVerifierError("the alias scope ", scope, " is not declared");
  for (const Block& block : function.blocks) {
    for (Value value : block.insts) {
      const Op op = function[value].op;
      checkValue(!isAbstractOperation(op) || isValidAbstractOperation(function, value, target), function, value,
                 "has an operand of the wrong type, or an invalid field");
      checkValue(
          !hasMemoryOperand(op) || (hasDeclaredAliasScopes(function, function.getMemoryOperand(value)) &&
                                    (!hasSourceMemoryOperand(op) ||
                                     hasDeclaredAliasScopes(function, function.getSourceMemoryOperand(value)))),
          function, value, "names an alias scope set that is not declared");
    }
  }
}

void verifyFunction(const Function& function, const CfgInfo& cfgInfo) {
  const Cfg& cfg = function.cfg;
  verifyBlockOrder(cfg, cfgInfo);
  IdVector<Value, uint8_t> isDefined(function.getValueCount());
  const auto isAvailable = [&](Value value, BlockId block) {
    return value && (isOutsideBlocks(function[value].op) ||
                     (isDefined[value] && cfgInfo.dominates(function[value].block, block)));
  };
  for (BlockId id = 0; id < cfg.size(); ++id) {
    const Block& block = function.blocks[id];
    checkBlock(id == 0 || cfgInfo.findEnclosingDominator(id) == id - 1 ||
                   cfgInfo.dominates(cfgInfo.findEnclosingDominator(id), id - 1),
               id, "is not contiguous with the other blocks of its dominator subtree");
    for (const auto* list : {&block.phis, &block.insts}) {
      for (Value value : *list) {
        checkValue(function[value].block == id && !isDefined[value] &&
                       function.hasOpcode(value, Op::Phi) == (list == &block.phis),
                   function, value, "is listed in b", id, ": twice, in the wrong block, or in the wrong list");
        checkValue(hasValidOperandTypes(function, value), function, value, "has an operand of the wrong type");
        checkValue(!needsLowering(function, value), function, value, "has not been through lower-operations");
        for (Value operand : function.getOperands(value))
          checkValue(list == &block.phis || isAvailable(operand, id), function, value, "uses %", operand.index,
                     ", which does not dominate it");
        isDefined[value] = true;
      }
    }
    checkBlock(bool(block.condition) == (cfg[id].succs.size() == 2), id, "has ", cfg[id].succs.size(),
               " successors, but ", block.condition ? "a" : "no", " condition");
    if (!block.condition) continue;
    checkValue(isAvailable(block.condition, id) && function[block.condition].type == Type::Bool, function,
               block.condition, "is the branch condition of b", id,
               ", but is not a Bool or does not dominate the branch");
    for (BlockId succ : cfg[id].succs)
      checkBlock(cfg[succ].preds.size() == 1, id, "has a critical edge to b", succ);
  }
  for (BlockId id = 0; id < cfg.size(); ++id) {
    for (Value phi : function.blocks[id].phis) {
      checkValue(function[phi].operandCount == cfg[id].preds.size(), function, phi, "has ",
                 function[phi].operandCount, " operands, but its block has ", cfg[id].preds.size(),
                 " predecessors");
      for (auto [operand, pred] : llvm::zip(function.getOperands(phi), cfg[id].preds))
        checkValue(isAvailable(operand, pred), function, phi, "has the incoming value %", operand.index,
                   ", which does not dominate the predecessor b", pred);
    }
  }
}

}  // namespace riptide
