// Inserts s_delay_alu, which lets another wave issue while this wave would stall the ALU on a recent result. It is
// only a performance hint, so the pass scans in layout order and ignores control flow.
#include <algorithm>

#include "gcn/post_ra/passes.h"
#include "gcn/post_ra/wait_counters.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

enum Pipe : uint8_t { kVector, kTrans, kScalar, kPipeCount };

struct PipeInfo {
  uint8_t latency;  // in issue cycles
  /// The instid that encodes a dependence on the latest instruction. Earlier instructions have consecutive IDs.
  uint8_t firstId;
  uint8_t idCount;
};

constexpr PipeInfo kPipes[kPipeCount] = {{5, 1, 4}, {10, 5, 3}, {2, 9, 1}};

constexpr unsigned kSkipShift = 4, kSecondIdShift = 7, kMaxSkipCount = 5;

class DelayInserter {
 public:
  void visitIssueGroup(std::span<const Inst> issued, uint32_t index) {
    const OpInfo& info = isa::getOpInfo(issued[0].op);
    ++cycle_;
    const bool isVector = isa::isVectorAlu(info.format);
    if (!isVector && (!isa::isScalarAlu(info.format) || info.format == Format::Sopp))
      return visitNonAluInst(issued[0], info);

    uint32_t dependences[kPipeCount] = {};
    for (const Inst& inst : issued) {
      for (unsigned i = 0; i < 3; ++i) recordUse(inst.src[i], dependences);
      if (isa::getOpInfo(inst.op).hasTrait(trait::kReadsDst) && inst.op != Op::v_writelane_b32)
        recordUse(inst.dst[0], dependences);
    }
    // The SALU waits for VALU results without stalling other waves.
    if (!isVector) dependences[kVector] = dependences[kTrans] = 0;
    if (dependences[kVector] | dependences[kTrans] | dependences[kScalar]) insertDelay(dependences, index);

    const Pipe pipe = !isVector ? kScalar : info.hasTrait(trait::kTrans) ? kTrans : kVector;
    const Writer writer{++issuedCounts_[pipe], cycle_ + kPipes[pipe].latency, pipe};
    for (const Inst& inst : issued)
      for (const Operand result : inst.dst)
        if (result.code != reg::kNull) std::fill_n(writers_ + getWriterIndex(result), result.dwordCount, writer);
    ++skipCount_;
  }

  Insertions delays;

 private:
  /// The scalar and vector banks are tracked. Constants and other registers map to unused entries after them.
  static constexpr unsigned kTrackedRegisterCount = reg::kAgpr0.getNumber();
  static unsigned getWriterIndex(Operand operand) {
    const unsigned number = operand.code.getNumber();
    return number < kTrackedRegisterCount ? number : kTrackedRegisterCount;
  }

  struct Writer {
    uint32_t sequenceNumber = 0;  // 1-based index among the instructions of `pipe`
    uint32_t readyCycle = 0;
    Pipe pipe = kVector;
  };

  void recordUse(Operand source, uint32_t (&dependences)[kPipeCount]) const {
    for (const Writer& writer : std::span(writers_ + getWriterIndex(source), source.dwordCount))
      if (writer.readyCycle > cycle_)
        dependences[writer.pipe] = std::max(dependences[writer.pipe], writer.sequenceNumber);
  }

  void visitNonAluInst(const Inst& inst, const OpInfo& info) {
    ++skipCount_;
    if (info.format == Format::None || info.hasTrait(trait::kBranch) || inst.op == Op::s_delay_alu)
      skipCount_ = kMaxSkipCount + 1;
    const bool waitsImplicitly = info.format == Format::Export || isa::isDsOrVectorMemory(info.format);
    if (!waitsImplicitly && !waitsForAlu(inst, alu::kVaVdst)) return;
    for (const Pipe pipe : {kVector, kTrans}) completedCounts_[pipe] = issuedCounts_[pipe];
  }

  void insertDelay(const uint32_t (&dependences)[kPipeCount], uint32_t index) {
    unsigned instIds[kPipeCount], count = 0;
    for (const Pipe pipe : {kTrans, kVector, kScalar}) {
      const uint32_t distance = issuedCounts_[pipe] - dependences[pipe];
      if (dependences[pipe] <= completedCounts_[pipe] || distance >= kPipes[pipe].idCount) continue;
      instIds[count++] = kPipes[pipe].firstId + distance;
      completedCounts_[pipe] = dependences[pipe];
    }
    if (count == 1 && skipCount_ <= kMaxSkipCount) {
      delays.back().inst.fields.offset |= int32_t(skipCount_ << kSkipShift | instIds[0] << kSecondIdShift);
      skipCount_ = kMaxSkipCount + 1;
    } else if (count > 0) {
      delays.push_back(
          {index, makeImmediateInst(Op::s_delay_alu, instIds[0] | (count > 1 ? instIds[1] << kSecondIdShift : 0))});
      skipCount_ = count > 1 ? kMaxSkipCount + 1 : 0;
    }
  }

  Writer writers_[kTrackedRegisterCount + kMaxTupleDwordCount];
  uint32_t cycle_ = 0;
  uint32_t issuedCounts_[kPipeCount] = {}, completedCounts_[kPipeCount] = {};
  /// The number of instructions since the last s_delay_alu; above kMaxSkipCount if that cannot encode a second
  /// dependence.
  uint32_t skipCount_ = kMaxSkipCount + 1;
};

}  // namespace
}  // namespace post_ra

void insertAluDelays(Code& code, const Target& target) {
  using namespace post_ra;
  if (!target.isAtLeast(Generation::Gfx11)) return;
  DelayInserter inserter;
  const std::span<const Inst> insts = code.insts;
  for (size_t index = 0, length = 0; index < insts.size(); index += length) {
    length = insts[index].form == isa::Form::DualX ? 2 : 1;
    inserter.visitIssueGroup(insts.subspan(index, length), uint32_t(index));
    // Inline assembly may contain a VALU clause, in which s_delay_alu is illegal.
    if (insts[index].op == Op::s_clause && index + 1 < insts.size() &&
        isa::isVectorAlu(isa::getOpInfo(insts[index + 1].op).format))
      return;
  }
  applyInsertions(code.insts, inserter.delays);
}

}  // namespace riptide::gcn
