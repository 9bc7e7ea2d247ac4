// Linear-scan register allocation, per channel. A lane's registers change only while the lane is active, and
// execution is in program order except for loops. A live range therefore extends from the first definition to the
// last use, and to the end of every loop that it enters. A result that is only read through forwarding (PV or PS)
// needs no register. Spilling is not supported.
#include "r600/passes.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

class LinearScanAllocator {
 public:
  explicit LinearScanAllocator(Function& function) : function_(function), ranges_(function.regs.size()) {}

  void allocateAll() {
    computeLiveRanges();
    for (uint32_t index = 1; index < function_.regs.size(); ++index) {
      const RegInfo& reg = function_.regs[Reg{index}];
      if (reg.number == kUnallocated) continue;
      if (unsigned(reg.number) >= kRegisterCount) throwOutOfRegisters();
      ranges_[Reg{index}].start = 0;
      busyUntil_[reg.number][reg.channel] = reg.isFrame ? kMaxPosition : getLiveRangeEnd(Reg{index});
    }
    for (Reg reg : regsByStart_)
      if (function_.regs[reg].number == kUnallocated && ranges_[reg].needsRegister) assignRegister(reg);
  }

 private:
  static constexpr uint32_t kMaxPosition = ~uint32_t{0};

  /// At the same position, reads precede writes.
  struct LiveRange {
    uint32_t start = kMaxPosition;
    uint32_t end = 0;
    uint32_t loop = 0;  // innermost loop that contains `end`
    bool needsRegister = false;
  };
  struct Loop {
    uint32_t start = 0;
    uint32_t end = 0;
    uint32_t parent = 0;
  };

  [[noreturn]] static void throwOutOfRegisters() {
    throw Unsupported("register allocation failed: more than the " + std::to_string(kRegisterCount) +
                      " registers of the target are required");
  }

  void computeLiveRanges() {
    uint32_t position = 2, loop = 0;
    const auto extendRange = [&](Reg reg, uint32_t usePosition, bool requiresRegister) {
      LiveRange& range = ranges_[reg];
      if (range.start == kMaxPosition) regsByStart_.push_back(reg);
      range = {std::min(range.start, usePosition), std::max(range.end, usePosition), loop,
               range.needsRegister || requiresRegister};
    };
    for (const BasicBlock& block : function_.blocks) {
      for (const Inst& inst : block.insts) {
        for (Source source : inst.getSources())
          if (source.getReg()) extendRange(source.getReg(), position, true);
        for (unsigned i = 0; i < inst.resultCount; ++i)
          extendRange(inst.getResult(i), position + 1, alwaysWritesResult(inst.op));
        if (inst.endsBundle || inst.kind != Inst::Kind::Alu) position += 2;
      }
      if (block.marker == ControlMarker::Loop) {
        loops_.push_back({position, 0, loop});
        loop = uint32_t(loops_.size() - 1);
      } else if (block.marker == ControlMarker::EndLoop) {
        loops_[loop].end = position;
        loop = loops_[loop].parent;
      }
      position += 2;
    }
  }

  uint32_t getLiveRangeEnd(Reg reg) const {
    const LiveRange& range = ranges_[reg];
    uint32_t end = range.end;
    for (uint32_t loop = range.loop; loops_[loop].start > range.start; loop = loops_[loop].parent)
      end = loops_[loop].end;
    return end;
  }

  /// Assigns the lowest free hardware register to `first` and the other members of its group.
  void assignRegister(Reg first) {
    std::array<Reg, kChannelCount> members = function_.groups[function_.regs[first].group];
    members[function_.regs[first].channel] = first;
    for (Reg& member : members) member = ranges_[member].needsRegister ? member : Reg{};
    const uint32_t position = ranges_[first].start;
    const auto isFree = [&](unsigned number) {
      for (unsigned channel = 0; channel < kChannelCount; ++channel) {
        const Reg member = members[channel];
        if (member && busyUntil_[number][channel] >= std::max(position, ranges_[member].start)) return false;
      }
      return true;
    };
    unsigned number = 0;
    while (!isFree(number))
      if (++number == kRegisterCount) throwOutOfRegisters();
    function_.registerCount = std::max(function_.registerCount, number + 1);
    for (unsigned channel = 0; channel < kChannelCount; ++channel) {
      if (!members[channel]) continue;
      function_.regs[members[channel]].number = int16_t(number);
      busyUntil_[number][channel] = getLiveRangeEnd(members[channel]);
    }
  }

  Function& function_;
  IdVector<Reg, LiveRange> ranges_;
  std::vector<Reg> regsByStart_;
  std::vector<Loop> loops_{1};
  uint32_t busyUntil_[kRegisterCount][kChannelCount] = {};
};

}  // namespace

void allocateRegisters(Function& function) { LinearScanAllocator(function).allocateAll(); }

}  // namespace riptide::r600
