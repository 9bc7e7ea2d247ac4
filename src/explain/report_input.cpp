#include "explain/report_input.h"

#include "gcn/source_map.h"

namespace riptide::explain {

ReportInput::ReportInput(const CompiledFunction& compiled)
    : CompiledFunction(compiled),
      sourceIds(gcn::computeSourceInstructionIds(code, mir)),
      firstRow(mir.insts.size()),
      valueOf(mir.vregs.size()) {
  for (const isa::Inst& inst : code.insts) {
    if (inst.form != isa::Form::DualY) ++rowCount;
    rowOfInst.push_back(rowCount - 1);
    std::optional<Row>& first = firstRow[gcn::InstId{inst.origin}];
    if (!first) first = rowCount - 1;
  }
  for (const gcn::InstList& insts : mir.blocks)
    for (gcn::InstId id : insts)
      for (const gcn::Operand& def : mir.getDefs(mir[id]))
        if (gcn::isVirtualRegister(def.kind) && !valueOf[def.getVreg()]) valueOf[def.getVreg()] = mir[id].origin;
}

std::vector<Row> ReportInput::computeRows(std::span<const gcn::InstId> order) const {
  std::vector<Row> rows(order.size() + 1, rowCount);
  for (size_t i = order.size(); i-- > 0;) rows[i] = std::min(rows[i + 1], firstRow[order[i]].value_or(rowCount));
  return rows;
}

}  // namespace riptide::explain
