// One run of a function from one object, and its observable effects.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "difftest/inputs.h"
#include "sim/exec/wave.h"

namespace riptide::difftest {

/// Identifies a dword independently of how the module was compiled.
struct EffectLocation {
  enum class Kind : uint8_t { Result, Memory, Variable, Lds, Scratch, Message, Export };

  Kind kind = Kind::Memory;
  uint64_t owner = 0;  // lane (result, scratch), work-group (LDS) or name hash (variable)
  uint64_t offset = 0;

  friend auto operator<=>(const EffectLocation&, const EffectLocation&) = default;
};

struct RunResult {
  std::optional<sim::Fault> fault;
  /// The first use of a scalar load's stale result. The run continues with current data.
  std::optional<sim::Fault> staleLoad;
  bool hasReadInactiveLanes = false;
  /// True if all lanes terminated, which for a function includes a trap. `effects` is valid only in that case.
  bool isComplete = false;
  /// The returned and modified dwords, sorted by location.
  std::vector<std::pair<EffectLocation, uint32_t>> effects;
  /// The smallest instruction limit under which the run is guaranteed to complete.
  uint64_t instCount = 0;

  std::optional<uint32_t> findEffect(EffectLocation location) const;
  /// Records the dwords in which `after` differs from `before`. `first` is the location of their first dword.
  void addChanges(EffectLocation first, std::span<const uint8_t> before, std::span<const uint8_t> after);
};

struct Trial {
  const Signature& signature;
  const InputGenerator& inputs;
  sim::Machine& machine;
  /// Offsets a function's stack frame, on which results must not depend.
  unsigned variant = 0;
};

/// Maps the object and on-demand memory into `trial.machine`, runs the function and collects its effects.
RunResult runTrial(const Trial& trial);

uint64_t hashVariableName(std::string_view name);

// One entry function per calling convention. Each adds the effects outside global memory to `outcome`.
void enterKernel(const Trial& trial, RunResult& outcome);
void enterFunction(const Trial& trial, RunResult& outcome);
void enterShader(const Trial& trial, RunResult& outcome);

/// Returns counts that include every register that code for `target` can name.
sim::RegisterCounts getMaxRegisterCounts(const Target& target);

/// Initialises the LDS that pointer arguments refer to or, if `hasEnded`, records its changes in `outcome`.
void visitLdsSlots(const InputGenerator& inputs, sim::Workgroup& group, bool hasEnded, RunResult& outcome);

}  // namespace riptide::difftest
