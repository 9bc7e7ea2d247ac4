// Derives an instruction's register accesses from its operands and opcode traits.
#include "sim/effects/instruction.h"

#include <algorithm>

#include "isa/image.h"
#include "isa/operands.h"
#include "isa/syntax/printer.h"

namespace riptide::sim {
namespace {

using namespace isa;

/// Returns the register-file role bits of `operand`, or 0 if it is not a register.
uint16_t getRegisterFileRoles(Operand operand) {
  if (operand.isVgpr()) return role::kVector;
  if (operand.isAgpr()) return role::kVector | role::kAgpr;
  if (operand.code.isSgpr()) return role::kScalar | role::kSgprOrVcc | role::kSgpr;
  if (operand.code.isInRange(reg::kVcc, 2)) return role::kScalar | role::kSgprOrVcc | role::kVcc;
  if (operand.code.isInRange(reg::kExec, 2)) return role::kScalar | role::kExec;
  if (operand.code == reg::kM0) return role::kScalar | role::kM0;
  return operand.code.isWritableScalar() && operand.code != reg::kNull ? role::kScalar : 0;
}

void appendAccess(std::vector<RegisterAccess>& accesses, Operand operand, unsigned roles) {
  if (operand.isPresent() && getRegisterFileRoles(operand) != 0)
    accesses.push_back(
        {{operand.getRegister(), operand.dwordCount}, uint16_t(roles | getRegisterFileRoles(operand))});
}

unsigned getSourceRoles(const OpInfo& opInfo, unsigned index) {
  const unsigned mask = opInfo.src[index].type == OperandType::Mask ? role::kMask : 0;
  if (index == 0) return role::kSrc0 | (opInfo.hasTrait(trait::kWritesSrc0) ? role::kWrite : 0);
  return index == 1                                                  ? role::kSrc1
         : mask != 0 || opInfo.hasTrait(trait::kSparse) || index > 2 ? mask
                                                                     : role::kAddend;
}

void appendImplicitAccesses(std::vector<RegisterAccess>& accesses, const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const Operand exec = makeRegisterOperand(reg::kExec, target.getLaneMaskDwordCount());
  if (opInfo.hasTrait(trait::kReadsExec) && !isVectorAlu(opInfo.format)) appendAccess(accesses, exec, role::kRead);
  if (opInfo.hasTrait(trait::kWritesExec)) appendAccess(accesses, exec, role::kWrite);
  if (opInfo.hasTrait(trait::kReadsVcc))
    appendAccess(accesses, makeRegisterOperand(reg::kVcc, target.getLaneMaskDwordCount()),
                 role::kRead | role::kMask);
  const bool boundsLds = opInfo.format == Format::Ds && !target.isAtLeast(Generation::Gfx9);
  if (opInfo.hasTrait(trait::kReadsM0) || boundsLds || (inst.fields.flags & (flag::kGds | flag::kLds)) != 0 ||
      inst.src[0].code == reg::kLdsDirect)
    appendAccess(accesses, makeRegisterOperand(reg::kM0), role::kRead);
  if (opInfo.hasTrait(trait::kWritesM0)) appendAccess(accesses, makeRegisterOperand(reg::kM0), role::kWrite);
  if (opInfo.format == Format::Flat || opInfo.format == Format::Scratch)
    appendAccess(accesses, makeRegisterOperand(reg::kFlatScratch, 2), role::kRead);
  constexpr uint16_t kTrapStatus = 3;
  if (opInfo.immediate == Immediate::HwReg) {
    const RegisterRange hwReg{kHwReg0 + (inst.fields.offset & 63), 1};
    accesses.push_back({hwReg, uint16_t(role::kHwReg | (opInfo.dstCount > 0 ? role::kRead : role::kWrite))});
  } else if (inst.op == Op::s_rfe_b64) {
    accesses.push_back({{kHwReg0 + kTrapStatus, 1}, role::kHwReg | role::kRead});
  }
}

}  // namespace

std::string formatRegisters(RegisterRange registers) {
  if (registers.first >= kHwReg0) return "hwreg(" + std::to_string(registers.first - kHwReg0) + ")";
  std::string name;
  printRegister(name, {registers.first, uint8_t(registers.count)});
  return name;
}

bool Instruction::hasAccess(uint16_t roles, RegisterRange registers) const {
  return std::ranges::any_of(accesses, [&](const RegisterAccess& access) {
    return access.hasRoles(roles) && access.registers.overlaps(registers);
  });
}

std::string Instruction::toString() const {
  std::string out;
  print(out, *inst, *target);
  return out;
}

void appendAccesses(std::vector<RegisterAccess>& accesses, const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  for (unsigned i = 0; i < std::size(inst.src); ++i)
    appendAccess(accesses, inst.src[i], role::kRead | role::kExplicit | getSourceRoles(opInfo, i));
  if (opInfo.hasTrait(trait::kScaled)) appendAccess(accesses, inst.scaleB, role::kRead | role::kExplicit);
  for (unsigned i = 1; i <= inst.fields.nsaCount; ++i)
    appendAccess(accesses, getImageAddressOperand(inst, i, target), role::kRead | role::kExplicit);
  // A D16 load preserves the other half of its destination without reading it.
  if (opInfo.hasTrait(trait::kReadsDst) && !opInfo.hasTrait(trait::kLoad))
    appendAccess(accesses, inst.dst[0], role::kRead | role::kExplicit | role::kAddend);
  for (const Operand& result : inst.dst) appendAccess(accesses, result, role::kWrite | role::kExplicit);
  appendImplicitAccesses(accesses, inst, target);
}

}  // namespace riptide::sim
