#include "explain/function_report.h"

#include "explain/causes.h"
#include "explain/json.h"
#include "explain/remarks.h"
#include "isa/encoding/encoder.h"
#include "llvm/ADT/MapVector.h"
#include "object/code_emitter.h"
#include "target/budget.h"

namespace riptide::explain {
namespace {

using llvm::json::OStream;

constexpr const char* kBankNames[] = {"SGPR", "VGPR", "AGPR"};

void writeSourceLocations(OStream& out, llvm::StringRef key, std::span<const object::SourceLocation> locations) {
  out.attributeArray(key, [&] {
    for (const object::SourceLocation& location : locations)
      out.array([&] {
        out.value(location.file);
        out.value(location.line);
        out.value(location.column);
      });
  });
}

void writeSourceMap(OStream& out, const import::SourceMap& input) {
  out.attributeArray("ir", [&] {
    for (const std::string& line : input.text) out.value(makeJsonString(line));
  });
  writeNumbers(out, "irLines", input.textLineIndices);
  writeSourceLocations(out, "sourceLocations", input.locations);
  writeSourceLocations(out, "callSites", input.callSites);
}

/// Writes one row per assembly line: the text, the byte offset, and the source instruction ID of each VOPD
/// component.
void writeAssembly(OStream& out, const ReportInput& report, const object::Module& module,
                   const object::Function& function) {
  const object::AsmNamePrinter names(module, function);
  std::string line;
  uint32_t offset = 0;
  for (size_t i = 0; i < report.code.insts.size(); ++i) {
    const isa::Inst& inst = report.code.insts[i];
    if (inst.form == isa::Form::DualY) continue;
    line.clear();
    isa::print(line, inst, module.target, &names);
    out.array([&] {
      out.value(makeJsonString(line));
      out.value(offset);
      if (inst.op != isa::Op::label) out.value(report.sourceIds[i]);
      if (inst.form == isa::Form::DualX) out.value(report.sourceIds[i + 1]);
    });
    uint8_t bytes[isa::kMaxInstBytes];
    if (inst.op != isa::Op::label) offset += isa::encodeInst(inst, module.target, bytes);
  }
}

/// Writes the row range of each loop, outer loops first.
void writeLoops(OStream& out, const ReportInput& report, const LiveRanges& finalOrder) {
  const std::vector<Row> rows = report.computeRows(finalOrder.order);
  std::vector<size_t> starts{0};
  for (const gcn::InstList& insts : report.mir.blocks) starts.push_back(starts.back() + insts.size());
  for (BlockId block = 0; block < report.mir.cfg.size(); ++block) {
    if (!report.mir.cfgInfo.isHeader(block)) continue;
    out.array([&] {
      out.value(rows[starts[block]]);
      out.value(rows[starts[report.mir.cfgInfo.getLatch(block) + 1]]);
    });
  }
}

/// Writes each live range as its first row, end row (exclusive), source instruction ID, and the number of dwords
/// that share those three.
void writeRanges(OStream& out, const ReportInput& report, std::span<const Row> rows,
                 std::span<const LiveRange> ranges) {
  llvm::MapVector<std::tuple<Row, Row, ir::SourceInstructionId>, unsigned> counts;
  for (const LiveRange& range : ranges)
    if (rows[range.from] != rows[range.to])
      ++counts[{rows[range.from], rows[range.to], report.getSourceId(range.vreg)}];
  for (const auto& [key, dwordCount] : counts) {
    out.array([&] {
      std::apply([&](auto... numbers) { (out.value(numbers), ...); }, key);
      out.value(dwordCount);
    });
  }
}

/// Returns the reason why `bank` is limited to `budget` registers.
std::string describeRegisterLimit(const ir::Attributes& attributes, const Target& target, gcn::Bank bank,
                                  unsigned budget) {
  const bool isScalar = bank == gcn::Bank::Sgpr;
  const auto getBudget = isScalar ? getSgprBudget : getVgprBudget;
  const unsigned workgroupWaveCount = getMinOccupancyForWorkgroup(target, attributes.maxWorkgroupSize);
  const unsigned waveCount = std::max<unsigned>(workgroupWaveCount, attributes.minWaves);
  if (budget >= std::min(getBudget(target, 1), target.getAddressableVgprCount()))
    return "the maximum that instructions can address";
  if (budget < getBudget(target, waveCount) && (isScalar ? attributes.maxSgprs : attributes.maxVgprs) != 0)
    return isScalar ? "as set by amdgpu-num-sgpr" : "as set by amdgpu-num-vgpr";
  if (attributes.minWaves > workgroupWaveCount)
    return "because amdgpu-waves-per-eu requires " + std::to_string(waveCount) + " waves";
  return "because a work-group of up to " + std::to_string(attributes.maxWorkgroupSize) +
         " work-items must be resident (amdgpu-flat-work-group-size)";
}

void writeBank(OStream& out, const ReportInput& report, const Target& target, gcn::Bank bank,
               const LiveRanges& ranges) {
  const unsigned budget = std::array{report.frame.budget.sgprCount, report.frame.budget.vgprCount,
                                     report.frame.budget.agprCount}[unsigned(bank)];
  const std::vector<Row> rows = report.computeRows(ranges.order);
  out.attributeObject(kBankNames[unsigned(bank)], [&] {
    out.attribute("budget", budget);
    out.attribute("limitReason", describeRegisterLimit(report.ir.attributes, target, bank, budget));
    out.attributeArray("allocatedRanges", [&] { writeRanges(out, report, rows, ranges.inRegister); });
    out.attributeArray("liveRanges", [&] { writeRanges(out, report, rows, ranges.beforeSpilling); });
  });
}

void writeRemark(OStream& out, const Remark& remark) {
  constexpr const char* kKinds[] = {"spill", "waterfall", "readfirstlane", "branch"};
  out.attribute("kind", kKinds[unsigned(remark.kind)]);
  out.attribute("sourceId", remark.sourceId);
  out.attribute("summary", remark.summary);
  writeNumbers(out, "rows", remark.rows);
  if (remark.kind != Remark::Kind::Spill) return out.attribute("cause", remark.cause.index);
  out.attribute("bank", kBankNames[unsigned(remark.bank)]);
  out.attribute("dwordCount", remark.dwordCount);
  writeNumbers(out, "reloadRows", remark.reloadRows);
}

/// Writes the cause chains of `remarks`. Chains share suffixes, so each link is written once, keyed by value index.
void writeCauses(OStream& out, const ReportInput& report, std::span<const Remark> remarks) {
  const IdVector<ir::Value, Cause> causes = findCauses(report.ir, report.cfgInfo, report.uniformity);
  std::vector<bool> isWritten(causes.size());
  for (const Remark& remark : remarks) {
    for (ir::Value value = remark.cause; value && !isWritten[value.index]; value = causes[value].next) {
      isWritten[value.index] = true;
      out.attributeObject(std::to_string(value.index), [&] {
        out.attribute("sourceId", report.getSourceId(value));
        out.attribute("reason", causes[value].reason);
        out.attribute("next", causes[value].next.index);
      });
    }
  }
}

}  // namespace

std::string serializeFunctionReport(const CompiledFunction& compiled, const object::Module& module,
                                    const object::Function& function) {
  const ReportInput report(compiled);
  const LiveRanges sgprs(report.mir, gcn::Bank::Sgpr);
  const std::vector<Remark> remarks = collectRemarks(report);
  std::string json;
  llvm::raw_string_ostream stream(json);
  OStream out(stream);
  out.object([&] {
    writeSourceMap(out, report.sourceMap);
    out.attributeArray("assembly", [&] { writeAssembly(out, report, module, function); });
    out.attributeArray("loops", [&] { writeLoops(out, report, sgprs); });
    out.attributeArray("callRows", [&] {
      for (size_t i = 0; i < report.code.insts.size(); ++i)
        if (report.code.insts[i].op == isa::Op::s_swappc_b64) out.value(report.rowOfInst[i]);
    });
    out.attributeObject("banks", [&] {
      writeBank(out, report, module.target, gcn::Bank::Vgpr, report.vgprs);
      writeBank(out, report, module.target, gcn::Bank::Agpr, report.agprs);
      writeBank(out, report, module.target, gcn::Bank::Sgpr, sgprs);
    });
    out.attributeArray("remarks", [&] {
      for (const Remark& remark : remarks) out.object([&] { writeRemark(out, remark); });
    });
    out.attributeObject("causes", [&] { writeCauses(out, report, remarks); });
  });
  return json;
}

}  // namespace riptide::explain
