#include "gcn/frame/saved_registers.h"

#include "ir/call_abi.h"
#include "support/bits.h"

namespace riptide::gcn {

RegisterSet getCalleeSavedRegisters(Bank bank) {
  static constexpr auto kSets = [] {
    std::array<RegisterSet, 3> sets;
    for (const Bank bank : {Bank::Sgpr, Bank::Vgpr, Bank::Agpr})
      for (unsigned index = 0; index < kRegistersPerBank; ++index)
        if (abi::isCalleeSaved(getPhysicalRegister(bank, index))) sets[unsigned(bank)].insert(index);
    return sets;
  }();
  return kSets[unsigned(bank)];
}

static RegisterSet getCalleeSavedRegisters(Bank bank, bool usesGfxConvention) {
  static constexpr auto kGfxSgprs = [] {
    RegisterSet set;
    for (unsigned index = 0; index < kMaxSgprCount; ++index)
      if (abi::isGfxCalleeSavedSgpr(PhysicalRegister::makeSgpr(index))) set.insert(index);
    return set;
  }();
  return usesGfxConvention && bank == Bank::Sgpr ? kGfxSgprs : getCalleeSavedRegisters(bank);
}

static RegisterSet getAbiPreservedRegisters(const Function& function, Bank bank) {
  const ir::Attributes& attributes = function.source->attributes;
  if ((bank == Bank::Vgpr && function.isIpraCandidate) || (bank == Bank::Agpr && !attributes.callsPreserveAgprs))
    return {};
  return getCalleeSavedRegisters(bank, attributes.isGfxFunction);
}

RegisterSet getCallPreservedRegisters(const Function& function, Bank bank) {
  const ir::Attributes& attributes = function.source->attributes;
  if (!function.hasCalls || bank == Bank::Agpr) return getAbiPreservedRegisters(function, bank);
  if (bank == Bank::Vgpr) return function.callPreservedVgprs.acrossAllCalls;
  return getCalleeSavedRegisters(bank, attributes.callsGfxFunctions) &
         getCalleeSavedRegisters(bank, !attributes.callsOtherFunctions);
}

RegisterSet findUsuallyPreservedVgprs(const Function& function, RegisterSet allocatable) {
  const RegisterSet calleeSaved = getCalleeSavedRegisters(Bank::Vgpr);
  // Half of what the calling convention preserves. A higher minimum ignores more calls, and each needs copies or
  // spills; a lower one lets a single call leave too few registers for the values that cross all the others.
  const unsigned minVgprCount = divideCeil((calleeSaved & allocatable).size(), 2);
  std::optional<RegisterSet> common;
  for (const ir::CallSite& site : function.source->calls) {
    if (!site.isCall) continue;
    const RegisterSet preserved =
        common.value_or(allocatable) & function.callPreservedVgprs.byIpraCallee.lookup_or(site.callee, calleeSaved);
    if (preserved.size() >= minVgprCount) common = preserved;
  }
  return common.value_or(RegisterSet());
}

RegisterSet getPrologueSavedRegisters(const Function& function, Bank bank, RegisterSet written) {
  if (function.source->attributes.isEntryPoint()) return {};
  return (getAbiPreservedRegisters(function, bank) & written) |
         (getAbiPreservedRegisters(function, bank) - getCallPreservedRegisters(function, bank));
}

RegisterSet getClobberedRegisters(const Function& function, const Inst& inst, Bank bank) {
  if (inst.pseudo == Pseudo::Call)
    return RegisterSet::makeFull() - (bank == Bank::Vgpr ? function.callPreservedVgprs.byIpraCallee.lookup_or(
                                                               inst.aux, getCalleeSavedRegisters(bank))
                                                         : getCallPreservedRegisters(function, bank));
  RegisterSet clobbers;
  if (inst.pseudo != Pseudo::Asm) return clobbers;
  for (const PhysicalRegister reg : function.source->inlineAsms[inst.aux].clobbers)
    if (getRegisterBank(reg) == bank && (bank != Bank::Sgpr || reg < reg::kTtmp0)) clobbers.insert(reg.getIndex());
  return clobbers;
}

RegisterSet computePreservedVgprs(const Function& function, RegisterSet written) {
  const RegisterSet unwritten =
      RegisterSet::makeRange(abi::kWorkitemIdsVgpr.getIndex() + 1, kRegistersPerBank) - written;
  return unwritten & function.callPreservedVgprs.acrossAllCalls;
}

}  // namespace riptide::gcn
