// The stages that a function passes through. A stage determines the representation and the invariants that hold.
#pragma once

#include <cstdint>
#include <string_view>

namespace riptide::driver {

enum class Stage : uint8_t {
  Source,  // not imported yet

  // ir::Function
  UnorderedSsa,  // any CFG
  Ssa,           // canonical block order (analysis/cfg_info.h), without critical edges
  PreIsel,       // uniformity is exact, and values leave divergent loops only through temporal copies

  // gcn::Function
  Machine,         // virtual registers, on the logical CFG
  VgprsAllocated,  // VGPRs and AGPRs are assigned
  LinearCfg,       // the CFG that the wave executes, with explicit exec masks
  Allocated,       // SGPRs are assigned too

  // gcn::Code
  Code,       // hardware instructions, not all in an encodable form
  LegalCode,  // every instruction is encodable

  // R600 to Cayman: ir::Function, then r600::Function
  R600Ssa,        // like Ssa, with dword operations only
  R600Machine,    // virtual registers
  R600Scheduled,  // bundles and clauses are formed, and channels are assigned
  R600Allocated,  // registers are assigned

  Encoded,  // the code is in the object::Function
};

/// The data structure of FunctionContext that holds a function.
enum class Representation : uint8_t { None, Ssa, GcnMachineIr, GcnCode, R600MachineIr };

struct StageInfo {
  std::string_view name;
  Representation representation;
};

constexpr StageInfo getStageInfo(Stage stage) {
  switch (stage) {
    case Stage::Source: return {"source", Representation::None};
    case Stage::UnorderedSsa: return {"unordered-ssa", Representation::Ssa};
    case Stage::Ssa: return {"ssa", Representation::Ssa};
    case Stage::PreIsel: return {"pre-isel", Representation::Ssa};
    case Stage::Machine: return {"machine", Representation::GcnMachineIr};
    case Stage::VgprsAllocated: return {"vgprs-allocated", Representation::GcnMachineIr};
    case Stage::LinearCfg: return {"linear-cfg", Representation::GcnMachineIr};
    case Stage::Allocated: return {"allocated", Representation::GcnMachineIr};
    case Stage::Code: return {"code", Representation::GcnCode};
    case Stage::LegalCode: return {"legal-code", Representation::GcnCode};
    case Stage::R600Ssa: return {"r600-ssa", Representation::Ssa};
    case Stage::R600Machine: return {"r600-machine", Representation::R600MachineIr};
    case Stage::R600Scheduled: return {"r600-scheduled", Representation::R600MachineIr};
    case Stage::R600Allocated: return {"r600-allocated", Representation::R600MachineIr};
    case Stage::Encoded: break;
  }
  return {"encoded", Representation::None};
}

}  // namespace riptide::driver
