#include "gcn/source_map.h"

namespace riptide::gcn {

std::vector<ir::SourceInstructionId> computeSourceInstructionIds(const Code& code, const Function& function) {
  std::vector<ir::SourceInstructionId> sourceIds(code.insts.size());
  ir::SourceInstructionId nextId = 0;
  for (size_t i = sourceIds.size(); i-- > 0;) {
    const isa::Inst& inst = code.insts[i];
    const Inst& mirInst = function[InstId{inst.origin}];
    const isa::OpInfo& info = isa::getOpInfo(inst.op);
    const bool isWait = inst.origin == 0 &&
                        (info.format == isa::Format::Sopp || info.format == isa::Format::Sopk) &&
                        inst.fixup == isa::Fixup::None;
    const bool inheritsFromNext =
        isWait || mirInst.pseudo == Pseudo::Reload || mirInst.pseudo == Pseudo::ParallelCopy;
    if (!inheritsFromNext) nextId = function.source->sourceMap.getSourceId(mirInst.origin.index);
    sourceIds[i] = nextId;
  }
  return sourceIds;
}

std::vector<object::LineMarker> buildLineTable(const Code& code, const Function& function,
                                               std::span<const object::SourceLocation> locations) {
  if (locations.empty()) return {};
  const std::vector<ir::SourceInstructionId> sourceIds = computeSourceInstructionIds(code, function);
  std::vector<object::LineMarker> entries;
  for (uint32_t i = 0; i < sourceIds.size(); ++i) {
    if (code.insts[i].op == isa::Op::label || code.insts[i].form == isa::Form::DualY) continue;
    const object::SourceLocation location = locations[sourceIds[i]];
    if (entries.empty())
      entries.push_back({i, location.file != 0 ? location : locations[0]});
    else if (sourceIds[i] != 0 && location.file != 0 && location != entries.back().location)
      entries.push_back({i, location});
  }
  return entries;
}

}  // namespace riptide::gcn
