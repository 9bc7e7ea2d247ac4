// Decodes instructions and binds each to its handler.
#include "sim/exec/program.h"

#include <algorithm>

#include "isa/syntax/printer.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"

namespace riptide::sim {
namespace {

/// Returns the minimum register counts that include `operand`.
RegisterCounts getRequiredRegisterCounts(isa::Operand operand) {
  const auto endIndex = uint16_t(operand.getRegisterIndex() + operand.dwordCount);
  if (!operand.isPresent()) return {};
  if (operand.isVgpr()) return {.vgprCount = endIndex};
  if (operand.isAgpr()) return {.agprCount = endIndex};
  return {.sgprCount = operand.code.isSgpr() ? endIndex : uint16_t{0}};
}

Target makeTargetWithWaveSize(Target target, unsigned waveSize) {
  target.waveSize = waveSize;
  return target;
}

void updateRegisterCounts(RegisterCounts& counts, isa::Operand operand) {
  const RegisterCounts required = getRequiredRegisterCounts(operand);
  counts = {std::max(counts.sgprCount, required.sgprCount), std::max(counts.vgprCount, required.vgprCount),
            std::max(counts.agprCount, required.agprCount)};
}

/// Returns true if the register tuple `operand` starts at a special register and extends past the last one.
bool exceedsRegisterRange(isa::Operand operand) {
  if (operand.code == reg::kNull || !operand.code.isWritableScalar()) return false;
  return operand.getRegisterIndex() + operand.dwordCount >
         (operand.code.isInScalarBank() ? reg::kScalarBankCount : reg::kWritableSpecialCount);
}

}  // namespace

bool bindHandler(DecodedInst& decoded, const Target& target) {
  const DecodedInst original = decoded;
  for (const auto binder : {bindControl, bindGraphics, bindCrossLane, bindMatrix, bindScalarAlu, bindVectorAlu,
                            bindQuadSad, bindScaledConversion, bindTransposedLoad, bindGlobalSync, bindBvhStack,
                            bindMemory, bindBufferFormats, bindImage}) {
    decoded.execute = binder(decoded, isa::getOpName(decoded.inst.op), target);
    if (decoded.execute) return true;
    decoded = original;
  }
  decoded.execute = [](Wave&, const DecodedInst&) {
    throw Fault(Fault::Kind::Unsupported, "the simulator does not implement this instruction");
  };
  return false;
}

Program::Program(const CodeObject& object, unsigned waveSize)
    : object_(object), target_(makeTargetWithWaveSize(object.target, waveSize)), decoder_(target_) {
  for (const Section& section : object.sections)
    if (section.isExecutable)
      codeSections_.push_back({section.address, std::vector<const DecodedInst*>(section.bytes.size() / 4)});
}

const DecodedInst& Program::decodeInst(uint64_t address) {
  const auto codeSection = std::ranges::find_if(codeSections_, [&](const CodeSection& section) {
    return std::rotr(address - section.address, 2) < section.insts.size();
  });
  if (codeSection == codeSections_.end())
    throw Fault(Fault::Kind::InvalidAccess,
                "the PC is misaligned or outside the executable sections: " + object_.formatAddress(address));
  const std::optional<isa::DecodedInst> encoding = decoder_.decodeInst(object_.getBytesAt(address));
  if (!encoding)
    throw Fault(Fault::Kind::InvalidCode, "invalid instruction encoding at " + object_.formatAddress(address));

  DecodedInst decoded;
  decoded.inst = encoding->insts[0];
  decoded.address = address;
  decoded.index = decodedInsts_.size();
  decoded.size = encoding->byteCount;
  for (const isa::Inst& inst : std::span(encoding->insts, encoding->instCount)) {
    for (const isa::Operand operand :
         {inst.dst[0], inst.dst[1], inst.src[0], inst.src[1], inst.src[2], inst.src[3]}) {
      if (exceedsRegisterRange(operand))
        throw Fault(Fault::Kind::InvalidCode,
                    "invalid register tuple in the instruction at " + object_.formatAddress(address));
      updateRegisterCounts(decoded.registers, operand);
    }
    if (inst.dst[0].code.isReadOnly())
      throw Fault(Fault::Kind::InvalidCode,
                  "read-only destination in the instruction at " + object_.formatAddress(address));
  }
  if (encoding->instCount == 2) {
    DecodedInst& second = dualIssueSeconds_.emplace_back();
    second.inst = encoding->insts[1];
    checkInvariant(bindHandler(second, target_), "the second operation of a dual-issue instruction has no handler");
    decoded.dualIssueSecond = &second;
  }
  bindHandler(decoded, target_);
  const DecodedInst& cached = decodedInsts_.emplace_back(decoded);
  codeSection->insts[(address - codeSection->address) / 4] = &cached;
  return cached;
}

std::string Program::formatInst(const DecodedInst& decoded) const {
  std::string text = object_.formatAddress(decoded.address) + ": " + isa::formatInst(decoded.inst, target_);
  return decoded.dualIssueSecond ? text + " :: " + isa::formatInst(decoded.dualIssueSecond->inst, target_) : text;
}

}  // namespace riptide::sim
