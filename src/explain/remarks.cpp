#include "explain/remarks.h"

#include <map>

#include "explain/causes.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::explain {
namespace {

using ir::Op;
using ir::Value;
using Kind = Remark::Kind;

class RemarkCollector {
 public:
  explicit RemarkCollector(const ReportInput& input) : input_(input), ir_(input.ir), mir_(input.mir) {}

  std::vector<Remark> collectAll() {
    for (BlockId block = 0; block < ir_.cfg.size(); ++block)
      if (input_.cfgInfo.getLoop(block) != kNoBlock)
        for (Value value : ir_.blocks[block].insts) findWaterfall(value);
    for (BlockId block = 0; block < ir_.cfg.size(); ++block) findBranch(block);
    for (size_t index = 0; index < input_.code.insts.size(); ++index) visitInstruction(index);
    findSpills();

    std::vector<Remark> remarks;
    for (auto& [key, remark] : remarks_)
      if (!remark.rows.empty() || !remark.reloadRows.empty()) remarks.push_back(std::move(remark));
    return remarks;
  }

 private:
  using Key = std::tuple<Kind, ir::SourceInstructionId, gcn::Bank>;

  /// Returns the remark with the key of `remark`, inserting it if absent. The first insertion sets the summary and
  /// cause.
  Remark& addRemark(Remark remark) {
    return remarks_.try_emplace({remark.kind, remark.sourceId, remark.bank}, remark).first->second;
  }
  Remark* findRemark(Kind kind, ir::SourceInstructionId sourceId) {
    const auto found = remarks_.find({kind, sourceId, gcn::Bank::Vgpr});
    return found == remarks_.end() ? nullptr : &found->second;
  }

  /// Detects a waterfall loop: `user` has a ReadFirstLane operand of a divergent value, with the same source
  /// instruction.
  void findWaterfall(Value user) {
    const Op op = ir_[user].op;
    if (op != Op::Call && op != Op::SideEffectTargetInst && !ir::isMemoryAccess(op)) return;
    for (const Value& operand : ir_.getOperands(user)) {
      for (Value component :
           ir_.hasOpcode(operand, Op::Concat) ? ir_.getOperands(operand) : std::span(&operand, 1)) {
        if (!ir_.hasOpcode(component, Op::ReadFirstLane) ||
            input_.getSourceId(component) != input_.getSourceId(user) ||
            !ir_[ir_.getOperand(component, 0)].isDivergent())
          continue;
        addRemark({.kind = Kind::Waterfall,
                   .sourceId = input_.getSourceId(user),
                   .summary = op == Op::Call
                                  ? "The callee is divergent, so the call executes once per distinct callee."
                                  : "A descriptor or scalar offset is divergent but must be in SGPRs, so the "
                                    "access executes once per distinct value.",
                   .cause = ir_.getOperand(component, 0)});
      }
    }
  }

  void findBranch(BlockId block) {
    const Value condition = ir_.blocks[block].condition;
    if (!input_.uniformity.hasDivergentBranch(block) || findRemark(Kind::Waterfall, input_.getSourceId(condition)))
      return;
    conditions_.insert(condition.index);
    addRemark({.kind = Kind::Branch,
               .sourceId = input_.getSourceId(condition),
               .summary = exitsLoop(ir_.cfg, input_.cfgInfo, block)
                              ? "The loop exit is divergent, so the wave iterates until no lane is active."
                              : "The condition is divergent, so the wave may execute both successors.",
               .cause = condition});
  }

  void visitInstruction(size_t index) {
    const isa::Inst& inst = input_.code.insts[index];
    const gcn::Inst& mirInst = mir_[gcn::InstId{inst.origin}];
    const ir::SourceInstructionId sourceId = input_.getSourceId(mirInst.origin);
    const Row row = input_.rowOfInst[index];
    Remark* waterfall = mirInst.origin ? findRemark(Kind::Waterfall, sourceId) : nullptr;
    const bool readsFirstLane = inst.op == isa::Op::v_readfirstlane_b32 && mirInst.op == inst.op;
    if (readsFirstLane && (waterfall == nullptr || !ir_.hasOpcode(mirInst.origin, Op::ReadFirstLane)))
      addReadFirstLane(mirInst).rows.push_back(row);
    else if (waterfall != nullptr)
      waterfall->rows.push_back(row);
    else if (conditions_.contains(mirInst.origin.index))
      findRemark(Kind::Branch, sourceId)->rows.push_back(row);
  }

  Remark& addReadFirstLane(const gcn::Inst& inst) {
    const bool isExplicit = ir_.hasOpcode(inst.origin, Op::ReadFirstLane);
    const gcn::Operand& source = mir_.getUses(inst)[0];
    Value cause = isExplicit                            ? ir_.getOperand(inst.origin, 0)
                  : gcn::isVirtualRegister(source.kind) ? input_.valueOf[source.getVreg()]
                                                        : Value{};
    // The VGPR is a preloaded value, or an intermediate result of an operation with a scalar result.
    if (!ir_[cause].isOnVectorUnit() && inst.origin) {
      const std::span<const Value> operands = ir_.getOperands(cause ? cause : inst.origin);
      const auto vector = llvm::find_if(operands, [&](Value operand) { return ir_[operand].isOnVectorUnit(); });
      if (vector != operands.end()) cause = *vector;
    }
    return addRemark({.kind = Kind::ReadFirstLane,
                      .sourceId = input_.getSourceId(inst.origin),
                      .summary = isExplicit ? "The operation reads the first active lane of a VGPR."
                                            : "The operand must be in an SGPR, but is defined in a VGPR.",
                      .cause = cause});
  }

  const char* getSpillSummary(const gcn::Inst& inst, gcn::Bank bank) const {
    if (bank == gcn::Bank::Sgpr) return "Spilled from SGPRs to the lanes of a VGPR.";
    if (bank == gcn::Bank::Agpr) return "Spilled from AGPRs to scratch memory.";
    return inst.aux < input_.frame.agprSlotCount ? "Spilled from VGPRs to AGPRs."
                                                 : "Spilled from VGPRs to scratch memory.";
  }

  void findSpills() {
    llvm::DenseSet<uint32_t> countedVregs;
    Row row = 0;  // adjacent dwords share one access, attributed to the first dword
    for (const gcn::InstList& insts : mir_.blocks) {
      for (gcn::InstId id : insts) {
        const gcn::Inst& inst = mir_[id];
        row = input_.firstRow[id].value_or(row);
        if (inst.pseudo != gcn::Pseudo::Spill && inst.pseudo != gcn::Pseudo::Reload) continue;
        const gcn::Operand& spilled = mir_.getOperands(inst)[0];
        const char* summary = getSpillSummary(inst, spilled.kind);
        Remark& spill = addRemark(
            {.sourceId = input_.getSourceId(spilled.getVreg()), .summary = summary, .bank = spilled.kind});
        if (spill.summary != summary)
          spill.summary = "Spilled from VGPRs, partly to AGPRs and partly to scratch memory.";
        if (countedVregs.insert(spilled.value).second) ++spill.dwordCount;
        std::vector<Row>& rows = inst.pseudo == gcn::Pseudo::Spill ? spill.rows : spill.reloadRows;
        if (rows.empty() || rows.back() != row) rows.push_back(row);
      }
    }
  }

  const ReportInput& input_;
  const ir::Function& ir_;
  const gcn::Function& mir_;
  std::map<Key, Remark> remarks_;
  llvm::DenseSet<uint32_t> conditions_;  // value indices of the divergent branch conditions
};

}  // namespace

std::vector<Remark> collectRemarks(const ReportInput& input) { return RemarkCollector(input).collectAll(); }

}  // namespace riptide::explain
