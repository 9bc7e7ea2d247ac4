// Launches one wave of a shader as the hardware and driver would, and records its exports and return value.
//
// `inreg` arguments are passed in SGPRs, after Mesa's implicit pointer, and other arguments in VGPRs. A shader that
// returns a value falls through the end of its code, with integers in SGPRs and floats in VGPRs.
#include "difftest/register_parts.h"
#include "sim/exec/operands.h"
#include "sim/exec/program.h"
#include "sim/runtime/wave_scheduler.h"
#include "sim/runtime/wave_setup.h"
#include "target/budget.h"

namespace riptide::difftest {
namespace {

using namespace sim;
using Stage = Signature::Stage;

constexpr unsigned kPixelInputCount = 16, kMergedWaveOffsetSgpr = 5, kFirstChainVgpr = 8, kChainDescriptorSgpr = 48;
constexpr uint64_t kWholeWave = 64;  // EffectLocation::owner of a wave-uniform effect

class ShaderHarness {
 public:
  ShaderHarness(const Trial& trial, RunResult& outcome)
      : trial_(trial),
        signature_(trial.signature),
        outcome_(outcome),
        target_(trial.machine.program.getTarget()),
        group_{0, {1, 0, 0}, std::vector<uint8_t>(getMaxLdsBytes(target_))},
        wave_(trial.machine, group_, 0, getMaxRegisterCounts(target_), kDynamicStackBytes) {}

  void runShader() {
    Machine& machine = trial_.machine;
    const Symbol& symbol = *machine.program.getObject().findSymbol(signature_.name);
    if (!signature_.result.members.empty()) machine.endAddress = symbol.address + symbol.size;
    wave_.pc = symbol.address;
    wave_.mode = getModeRegister(signature_, target_);
    wave_.setScalar(reg::kExec, trial_.inputs.getActiveLanes(wave_.size), 2);
    if (target_.hasFeature(Feature::ArchitectedSgprs)) setArchitectedIds(wave_);
    setUpStack(passArguments());
    if (signature_.usesLds) trial_.inputs.fillMemory(getOpaqueRegionAddress(0) - group_.lds.size(), group_.lds);
    const std::vector<uint8_t> initialLds = group_.lds;

    runWaves({&wave_, 1});
    if (signature_.hasFixedLdsLayout && group_.lds != initialLds)
      outcome_.addChanges({EffectLocation::Kind::Lds}, initialLds, group_.lds);
    recordExports();
    if (wave_.pc == machine.endAddress) recordResult();
  }

 private:
  /// Returns the mask of pixel-shader inputs that are allocated VGPRs: those that are used or explicitly requested.
  /// If the hardware requires barycentric coordinates and none is enabled, input 0 is added and `firstVgpr` becomes
  /// 2.
  unsigned getAllocatedPixelInputs(unsigned& firstVgpr) const {
    unsigned allocated = signature_.requestedPixelInputs, input = 0;
    for (const Parameter& parameter : signature_.parameters)
      for (size_t i = 0; i < parameter.members.size() && !parameter.inRegister && input < kPixelInputCount;
           ++i, ++input)
        if (parameter.isUsed) allocated |= 1U << input;
    constexpr unsigned kPerspectiveInputs = 0xf, kBarycentricInputs = 0x7f, kPositionW = 0x800;
    if ((allocated & kBarycentricInputs) == 0 || (allocated & (kPositionW | kPerspectiveInputs)) == kPositionW)
      firstVgpr = 2;
    return allocated;
  }

  /// Writes the arguments to registers, and returns the number of SGPRs used.
  unsigned passArguments() {
    unsigned sgpr = target_.os == Os::Mesa ? 2 : 0, vgpr = 0, input = 0;
    if (signature_.isChain) {
      sgpr = 0;
      vgpr = kFirstChainVgpr;
    }
    const unsigned allocated = signature_.stage == Stage::Pixel ? getAllocatedPixelInputs(vgpr) : ~0U;
    for (size_t index = 0; index < signature_.parameters.size(); ++index) {
      const Parameter& parameter = signature_.parameters[index];
      for (const RegisterPart& part : splitIntoParts(parameter, target_)) {
        if (sgpr == wave_.registers.sgprCount || vgpr == wave_.registers.vgprCount)
          throw Fault(Fault::Kind::Unsupported, "the shader has more arguments than there are registers");
        if (parameter.inRegister) {
          wave_.getScalar(PhysicalRegister::makeSgpr(sgpr++)) = getArgumentPart(trial_, index, part, 0);
          continue;
        }
        if (part.element == 0 && part.dword == 0) ++input;
        if (input <= kPixelInputCount && !extractBits(allocated, input - 1, 1)) continue;
        for (unsigned lane = 0; lane < wave_.size; ++lane)
          wave_.vectors[vgpr][lane] =
              getArgumentPart(trial_, index, part, trial_.inputs.hasUniformArguments() ? 0 : lane);
        ++vgpr;
      }
    }
    return sgpr;
  }

  /// Initialises scratch access. Mesa passes a compute shader the first half of the scratch descriptor, and other
  /// stages a pointer to a table that starts with it.
  void setUpStack(unsigned argumentSgprs) {
    if (target_.hasFeature(Feature::ArchitectedFlatScratch))
      setFlatScratch(wave_);
    else if (signature_.isChain)
      setScratchDescriptor(wave_, kChainDescriptorSgpr, wave_.getScratchOffset());
    else
      wave_.getScalar(PhysicalRegister::makeSgpr(
          signature_.stage == Stage::Merged ? kMergedWaveOffsetSgpr : argumentSgprs)) = wave_.getScratchOffset();
    if (target_.os != Os::Mesa || signature_.isChain) return;
    std::vector<uint8_t> table(1024);
    trial_.inputs.fillMemory(0, table);
    writeValueAt(table, 0, kSwizzledScratchAddress, 8);
    trial_.machine.memory.mapRegion({"the driver's table", kQueueAddress, std::move(table), false});
    wave_.setScalar(PhysicalRegister::makeSgpr(0),
                    signature_.stage == Stage::Compute ? kSwizzledScratchAddress : kQueueAddress, 2);
  }

  void recordExports() {
    const GraphicsState& graphics = trial_.machine.graphics;
    std::map<EffectLocation, uint64_t> exportCounts;
    for (const GraphicsState::ExportRecord& exported : graphics.exports) {
      EffectLocation location{EffectLocation::Kind::Export, exported.lane,
                              uint64_t{exported.target} * 8 + exported.channel};
      location.offset += exportCounts[location]++ << 16;
      outcome_.effects.push_back({location, exported.value});
    }
    if (graphics.hasSentDone) outcome_.effects.push_back({{EffectLocation::Kind::Export, kWholeWave}, 1});
  }

  void recordResult() {
    using Kind = ScalarType::Kind;
    unsigned sgpr = 0, vgpr = 0;
    uint64_t partIndex = 0;
    for (const RegisterPart& part : splitIntoParts(signature_.result, target_)) {
      const ScalarType type = part.member->type;
      const bool isPackedBfloat = type.kind == Kind::Bfloat && part.member->elementCount > 1 && !part.isWidened;
      if (type.kind == Kind::Integer || type.kind == Kind::Pointer || type.bits > 32 || isPackedBfloat) {
        outcome_.effects.push_back(
            {{EffectLocation::Kind::Result, kWholeWave, partIndex},
             part.extractValue(wave_.getScalar(PhysicalRegister::makeSgpr(sgpr++ % kMaxSgprCount)))});
      } else {
        const Lanes& lanes = wave_.vectors[vgpr++ % wave_.registers.vgprCount];
        forEachLane(wave_.getExec(), [&](unsigned lane) {
          outcome_.effects.push_back(
              {{EffectLocation::Kind::Result, lane, partIndex}, part.extractValue(lanes[lane])});
        });
      }
      ++partIndex;
    }
  }

  const Trial& trial_;
  const Signature& signature_;
  RunResult& outcome_;
  const Target& target_;
  Workgroup group_;
  Wave wave_;
};

}  // namespace

void enterShader(const Trial& trial, RunResult& outcome) { ShaderHarness(trial, outcome).runShader(); }

}  // namespace riptide::difftest
