// The input of the report: a compiled function and the mappings between its IR, machine IR and assembly rows.
#pragma once

#include "analysis/uniformity.h"
#include "explain/live_ranges.h"
#include "frontend/import/source_map.h"
#include "gcn/code.h"
#include "gcn/frame/frame.h"

namespace riptide::explain {

/// The results of the compilation pipeline for one function.
struct CompiledFunction {
  const import::SourceMap& sourceMap;
  const ir::Function& ir;
  const CfgInfo& cfgInfo;
  const UniformityInfo& uniformity;
  const gcn::Function& mir;
  const gcn::Frame& frame;
  const gcn::Code& code;
  const LiveRanges& vgprs;
  const LiveRanges& agprs;
};

/// A line index in the assembly text. The two components of a VOPD instruction share one row.
using Row = uint32_t;

struct ReportInput : CompiledFunction {
  explicit ReportInput(const CompiledFunction& compiled);

  ir::SourceInstructionId getSourceId(ir::Value value) const { return ir.sourceMap.getSourceId(value.index); }
  ir::SourceInstructionId getSourceId(gcn::VirtualRegister vreg) const { return getSourceId(valueOf[vreg]); }
  /// Returns the first row at or after each instruction in `order`, plus an end row. The result is non-decreasing.
  std::vector<Row> computeRows(std::span<const gcn::InstId> order) const;

  std::vector<Row> rowOfInst;  // indexed like `code.insts`
  Row rowCount = 0;
  std::vector<ir::SourceInstructionId> sourceIds;  // indexed like `code.insts`
  IdVector<gcn::InstId, std::optional<Row>> firstRow;
  /// The IR value that each virtual register holds or was created for.
  IdVector<gcn::VirtualRegister, ir::Value> valueOf;
};

}  // namespace riptide::explain
