// Wait-count check. Each memory operation enters a queue, whose operations complete in order and increment one
// counter. An event's age is the number of later operations in its queue. If the event is outstanding, so are
// those, so a wait for a count of at most its age proves completion, even if other queues share the counter. In an
// unordered queue the age stays 0.
#include "check/waits.h"

#include "check/dataflow.h"
#include "isa/waitcnt.h"
#include "sim/effects/wait_counters.h"
#include "support/enum_set.h"

namespace riptide::check {
namespace {

using namespace isa;
using namespace sim;

const char* getCounterName(Counter counter, const Target& target) {
  constexpr const char* kNames[] = {"loadcnt", "samplecnt", "bvhcnt", "dscnt", "kmcnt", "expcnt"};
  if (target.isAtLeast(Generation::Gfx12) || counter == kExports) return kNames[counter];
  return getHardwareCounter(counter, target) == kLoads ? "vmcnt" : "lgkmcnt";
}

/// Returns whether `queue` holds VMEM operations that cannot access LDS.
bool isVmemQueue(unsigned queue) { return isOneOf<kVectorMemory, kSampler, kBvh>(Queue(queue)); }

/// Unlike other violations, this one leaves the event pending, so uses of the load's registers are still checked.
constexpr char kTestsVccZ[] = "tests VCCZ";

class WaitChecker {
 public:
  /// gfx7 and gfx8 also use flat instructions for global memory, and the encoding does not identify the address
  /// space. Pointers are assumed global in kernels and shaders, and generic in other functions of an HSA object.
  WaitChecker(const Function& function, bool isKernel)
      : function_(function),
        target_(function.getTarget()),
        isKernel_(isKernel),
        flatMayReachLds_(target_.hasFeature(Feature::GlobalInsts) || (target_.os == Os::Hsa && !isKernel)) {}

  /// Callers do not wait before a call, so on entry to a callable function any register may have a pending load.
  State getEntryState() const {
    State state;
    if (function_.isCallable())
      for (const Queue queue : {kFlatToMemory, kFlatToLds, kScalarMemory})
        state.push_back({.kind = queue, .registers = kAllRegisters});
    return state;
  }

  void applyTransfer(State& state, uint32_t index, std::vector<Finding>* findings) const {
    const Instruction& instruction = function_.getInstructions()[index];
    if (const std::optional<Counts> counts = getWaitCounts(instruction)) {
      std::erase_if(state,
                    [&](const PendingEvent& event) { return event.age >= (*counts)[getCounter(event.kind)]; });
      for (PendingEvent& event : state)
        if (event.kind == kFlatToMemory && event.secondAge >= (*counts)[kLoads]) event.kind = kFlatAwaitedAsGlobal;
    }
    const QueueSet queues(instruction, flatMayReachLds_);
    // A reported event is treated as complete, so that one missing wait yields one finding.
    std::erase_if(state, [&](const PendingEvent& event) {
      const char* violation = findViolation(event, instruction, queues);
      if (violation != nullptr && findings != nullptr)
        findings->push_back(makeWaitFinding(instruction, violation, event));
      return violation != nullptr && violation != kTestsVccZ;
    });
    if (instruction.flow == ControlFlow::Call) state.clear();
    if (!queues.empty()) enqueueOperation(state, index, queues);
    if (findings == nullptr || isKernel_ || !function_.reachesEpilogue(index)) return;
    for (const PendingEvent& event : state)
      if (event.registers.count != 0)
        findings->push_back(makeWaitFinding(instruction, "ends the shader part", event));
  }

 private:
  Counter getCounter(unsigned queue) const { return getHardwareCounter(kQueues[queue].counter, target_); }

  /// Sampler and BVH operations return data out of order with other loads, but before gfx12 they decrement vmcnt in
  /// order.
  bool isCountedInOrder(unsigned later, unsigned earlier) const {
    if (later == earlier) return kQueues[later].isOrdered;
    return isVmemQueue(later) && isVmemQueue(earlier) && !target_.isAtLeast(Generation::Gfx12);
  }

  bool writesInOrder(const QueueSet& later, unsigned earlier) const {
    // With point sample acceleration, some samples use the load path and complete before earlier samples.
    if (earlier == kSampler && target_.hasFeature(Feature::PointSampleHazard)) return false;
    return later.contains(earlier) && kQueues[earlier].isOrdered &&
           !(isVmemQueue(earlier) && target_.isAtLeast(Generation::Gfx12));
  }

  const char* findViolation(const PendingEvent& event, const Instruction& instruction,
                            const QueueSet& queues) const {
    for (const RegisterAccess& access : instruction.accesses) {
      if (!access.registers.overlaps(event.registers) ||
          (event.source == PendingEvent::kCaller && !access.hasRoles(role::kExplicit)))
        continue;
      if (access.hasRoles(role::kRead) && !isReadOnlyQueue(event.kind)) return "reads";
      if (access.hasRoles(role::kWrite) && (isReadOnlyQueue(event.kind) || !writesInOrder(queues, event.kind)))
        return "overwrites";
    }
    if (instruction.flow == ControlFlow::Return && event.registers.count != 0) return "returns";
    const Op op = instruction.getOpcode();
    if (op == Op::s_barrier && !target_.hasFeature(Feature::BackOffBarrier) &&
        !target_.hasFeature(Feature::AutoWaitBeforeBarrier))
      return "executes a barrier";
    // On gfx6 and gfx7, a scalar load that completes can corrupt VCCZ.
    const bool testsVccZ = op == Op::s_cbranch_vccz || op == Op::s_cbranch_vccnz;
    return testsVccZ && event.kind == kScalarMemory && !target_.isAtLeast(Generation::Gfx8) ? kTestsVccZ : nullptr;
  }

  Finding makeWaitFinding(const Instruction& instruction, const std::string& violation,
                          const PendingEvent& event) const {
    std::string wait = getCounterName(getCounter(event.kind), target_) + ("(" + std::to_string(event.age) + ")");
    if (event.kind == kFlatAwaitedAsGlobal) wait += ", unless all the flat accesses are global";
    if (event.source == PendingEvent::kCaller)
      return makeFinding(instruction,
                         "precedes the wait for " + wait + " that is required on entry to a callable function");
    const std::string registerText =
        violation == "reads" || violation == "overwrites" ? " " + formatRegisters(event.registers) : "";
    return makeFinding(instruction, violation + registerText + " before a wait for " +
                                        function_.describeInstruction(function_.getInstructions()[event.source]) +
                                        "; it needs " + wait);
  }

  /// Returns the largest count that a wait on `queue` can encode. Only the RDNA4 manual states that a saturated
  /// counter stalls, so an older operation still requires a wait.
  unsigned getMaxAge(unsigned queue) const {
    const WaitCounts limits = getWaitCountLimits(target_.generation);
    const Counter counter = getCounter(queue);
    return (counter == kExports || counter == kBvhLoads ? limits.exp
            : counter == kLds                           ? limits.lgkm
                                                        : limits.vm) -
           1U;
  }

  void enqueueOperation(State& state, uint32_t index, const QueueSet& queues) const {
    const Instruction& instruction = function_.getInstructions()[index];
    for (uint8_t queue = 0; queue < std::size(kQueues); ++queue) {
      if (!queues.contains(queue)) continue;
      for (PendingEvent& event : state)
        if (isCountedInOrder(queue, event.kind) && event.age < getMaxAge(event.kind)) ++event.age;
      // `secondAge` of a flat access is the age that it would have as a global access.
      for (PendingEvent& event : state)
        if (event.kind == kFlatToMemory && (isVmemQueue(queue) || queue == kFlatToMemory) &&
            event.secondAge < getMaxAge(event.kind))
          ++event.secondAge;
      bool tracksRegisters = false;
      for (const RegisterAccess& access : instruction.accesses) {
        if (!tracksAccess(queue, access)) continue;
        insertOrReplaceEvent(state, {.kind = queue, .registers = access.registers, .source = index});
        tracksRegisters = true;
      }
      if (!tracksRegisters) insertOrReplaceEvent(state, {.kind = queue, .source = index});
    }
  }

  static bool tracksAccess(unsigned queue, const RegisterAccess& access) {
    if (!isReadOnlyQueue(queue)) return access.hasRoles(role::kWrite);
    if (queue == kStoreData) return access.hasRoles(role::kSrc1);
    return access.hasRoles(role::kRead | role::kVector) || access.hasRoles(role::kExec);
  }

  const Function& function_;
  const Target& target_;
  const bool isKernel_;
  const bool flatMayReachLds_;
};

}  // namespace

void checkWaits(const Function& function, bool isKernel, std::vector<Finding>& findings) {
  const WaitChecker checker(function, isKernel);
  solveDataflow(
      function, checker.getEntryState(), findings,
      [&](State& state, uint32_t index, std::vector<Finding>* out) { checker.applyTransfer(state, index, out); });
}

}  // namespace riptide::check
