// Optimisation remarks on a function's code: spills, waterfall loops, v_readfirstlane and divergent branches.
#pragma once

#include "explain/report_input.h"

namespace riptide::explain {

/// All occurrences of one kind of remark for one source instruction.
struct Remark {
  enum class Kind : uint8_t { Spill, Waterfall, ReadFirstLane, Branch };

  Kind kind = Kind::Spill;
  ir::SourceInstructionId sourceId = 0;
  const char* summary = "";
  std::vector<Row> rows;
  ir::Value cause;  // the start of the cause chain

  // Only for Kind::Spill
  gcn::Bank bank = gcn::Bank::Vgpr;
  unsigned dwordCount = 0;
  std::vector<Row> reloadRows;
};

std::vector<Remark> collectRemarks(const ReportInput& input);

}  // namespace riptide::explain
