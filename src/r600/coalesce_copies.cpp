// Dead code elimination and copy coalescing after instruction selection.
//
// A backward traversal removes dead instructions. The copies in a loop latch are then hoisted above the last break,
// if the old values are dead after the loop. Finally, a value that is copied to a mutable register in its defining
// block is defined directly in that register.
#include "llvm/ADT/STLExtras.h"
#include "r600/passes.h"

namespace riptide::r600 {
namespace {

class CopyCoalescer {
 public:
  explicit CopyCoalescer(Function& function) : function_(function), usage_(function.regs.size()) {}

  void runPass() {
    for (uint32_t index = function_.blocks.size(); index-- > 0;) removeDeadInsts(index);
    for (uint32_t index = 1; index < function_.blocks.size(); ++index)
      if (function_.blocks[index].marker == ControlMarker::EndLoop &&
          function_.blocks[index - 1].marker == ControlMarker::BreakIf)
        hoistLatchCopies(index);
    for (uint32_t index = 0; index < function_.blocks.size(); ++index) coalesceBlock(index);
  }

 private:
  struct RegisterUsage {
    uint32_t lastUseBlock = 0;
    uint32_t definitionPosition = 0;  // positions count instructions from the function start
    uint32_t lastAccessPosition = 0;
    Reg coalescedReg;
  };

  bool isCopyToMutableReg(const Inst& inst) const {
    return inst.kind == Inst::Kind::Alu && inst.op == Opcode::MOV && inst.order == Inst::MemoryOrder::None &&
           function_.regs[inst.result].isMutable;
  }

  bool isLive(const Inst& inst) const {
    for (unsigned i = 0; i < inst.resultCount; ++i)
      if (function_.regs[inst.getResult(i)].useCount != 0 || function_.regs[inst.getResult(i)].isMutable)
        return true;
    return inst.hasSideEffects;
  }

  void removeDeadInsts(uint32_t index) {
    std::vector<Inst>& insts = function_.blocks[index].insts;
    constexpr uint8_t kRemoved = 0xff;
    for (size_t position = insts.size(); position-- > 0;) {
      if (insts[position].slotCount == 0) continue;
      const std::span<Inst> parts(&insts[position], insts[position].slotCount);
      const bool isKept = llvm::any_of(parts, [&](const Inst& part) { return isLive(part); });
      for (Inst& part : parts) {
        if (!isKept) part.slotCount = kRemoved;
        for (unsigned i = 0; isKept && i < part.sourceCount; ++i) {
          const Reg reg = part.sourceSlots[i].getReg();
          ++function_.regs[reg].useCount;
          usage_[reg].lastUseBlock = std::max(usage_[reg].lastUseBlock, index);
        }
      }
    }
    std::erase_if(insts, [](const Inst& inst) { return inst.slotCount == kRemoved; });
  }

  void hoistLatchCopies(uint32_t index) {
    std::vector<Inst>& latch = function_.blocks[index].insts;
    std::vector<Inst>& predecessor = function_.blocks[index - 1].insts;
    const auto canMove = [&](const Inst& inst) {
      return isCopyToMutableReg(inst) && usage_[inst.result].lastUseBlock <= index &&
             llvm::none_of(predecessor.back().getSources(),
                           [&](Source tested) { return tested.getReg() == inst.result; });
    };
    if (!llvm::all_of(latch, canMove)) return;
    for (const Inst& copy : latch)
      if (uint32_t& last = usage_[copy.sourceSlots[0].getReg()].lastUseBlock; last == index) --last;
    predecessor.insert(predecessor.end() - 1, latch.begin(), latch.end());
    latch.clear();
  }

  void coalesceBlock(uint32_t index) {
    std::vector<Inst>& insts = function_.blocks[index].insts;
    const uint32_t start = position_;
    bool changed = false;
    for (Inst& inst : insts) {
      ++position_;
      if (const Reg from = inst.sourceSlots[0].getReg(); from && isCopyToMutableReg(inst)) {
        RegisterUsage& usage = usage_[from];
        const RegInfo& reg = function_.regs[from];
        if (usage.definitionPosition > start && usage.lastUseBlock == index && !usage.coalescedReg &&
            !reg.isMutable && reg.channel == kAnyChannel &&
            usage_[inst.result].lastAccessPosition <= usage.definitionPosition) {
          usage.coalescedReg = inst.result;
          function_.regs[inst.result].useCount += reg.useCount - 1;
          changed = true;
        }
      }
      for (Source source : inst.getSources()) usage_[source.getReg()].lastAccessPosition = position_;
      usage_[inst.result].lastAccessPosition = position_;
      if (inst.kind == Inst::Kind::Alu && inst.order == Inst::MemoryOrder::None)
        usage_[inst.result].definitionPosition = position_;
    }
    if (!changed) return;
    for (Inst& inst : insts) {
      if (const Reg coalescedReg = usage_[inst.result].coalescedReg) inst.result = coalescedReg;
      for (Source& source : inst.getSources())
        if (const Reg coalescedReg = usage_[source.getReg()].coalescedReg) source.value = coalescedReg.index;
    }
    std::erase_if(insts, [&](const Inst& inst) {
      return isCopyToMutableReg(inst) && inst.sourceSlots[0].getReg() == inst.result;
    });
  }

  Function& function_;
  IdVector<Reg, RegisterUsage> usage_;
  uint32_t position_ = 0;
};

}  // namespace

void coalesceCopies(Function& function) { CopyCoalescer(function).runPass(); }

}  // namespace riptide::r600
