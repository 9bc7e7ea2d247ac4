// Input generator for one trial. All inputs are a function of InputParameters and the signature, so both objects
// receive the same values.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "difftest/input_parameters.h"
#include "difftest/signatures.h"
#include "sim/runtime/dispatch.h"

namespace riptide::difftest {

/// Equal-sized slots of LDS or scratch memory, one per pointee in that address space.
struct Slots {
  uint32_t start = 0;
  uint32_t size = 0;
  std::vector<uint32_t> pointees;

  uint32_t end() const { return start + size * pointees.size(); }
};

/// One scalar input, which InputParameters::values can override by `key`.
struct ScalarInput {
  uint64_t key;
  ScalarType type;
  uint64_t value;
};

/// Each pointee has its own address region, in which it is replicated at a large stride: one instance per lane, for
/// functions whose lanes receive different pointers.
class InputGenerator {
 public:
  /// LDS in [`ldsStart`, `ldsEnd`) is available for pointer arguments.
  InputGenerator(const Signature& signature, InputParameters parameters, uint32_t ldsStart, uint32_t ldsEnd);

  const Signature& getSignature() const { return signature_; }
  const InputParameters& getParameters() const { return parameters_; }
  uint64_t getSeed() const { return parameters_.dataSeed; }
  sim::Grid getGrid(unsigned waveSize) const;
  /// Returns the exec mask with which a function is called.
  uint64_t getActiveLanes(unsigned waveSize) const;
  /// Returns whether all active lanes pass the same arguments.
  bool hasUniformArguments() const { return parameters_.isUniform || signature_.needsUniformArguments; }

  /// Returns one scalar element of `parameter` for `lane`, as little-endian bytes.
  std::vector<uint8_t> generateArgument(size_t parameter, const Member& member, unsigned element,
                                        unsigned lane) const;
  /// Writes the initial contents of global memory at `address` to `bytes`.
  void fillMemory(uint64_t address, std::span<uint8_t> bytes) const;
  void fillPointee(uint32_t pointee, unsigned lane, std::span<uint8_t> bytes) const;

  void patchDword(uint64_t address, uint32_t dword) { patches_[address] = dword; }
  /// Makes `address` read as `dword` regardless of stores, to model an immediate response from another agent.
  void freezeDword(uint64_t address, uint32_t dword);
  const std::map<uint64_t, uint32_t>& getFrozenDwords() const { return frozenDwords_; }

  /// Returns the scalar arguments, with the values of lane 0.
  std::vector<ScalarInput> getArgumentInputs() const;
  std::vector<ScalarInput> getFieldInputs() const;
  /// Returns the dword at `address`, unless it is part of a field, a float or a pointer.
  std::optional<ScalarInput> getArrayInputAt(uint64_t address) const;
  std::optional<uint32_t> findPointee(uint64_t address) const;
  /// Generates a random value of `type`. `instance` selects the target instance of a pointer.
  uint64_t generateScalar(ScalarType type, ArrayDistribution contents, unsigned instance, uint64_t random) const;

  const Slots& getLdsSlots() const { return lds_; }
  const Slots& getScratchSlots() const { return scratch_; }

  /// Formats the launch dimensions or active lanes, and the scalar arguments of lane 0.
  std::string formatSummary(unsigned waveSize) const;
  /// Formats `address` relative to a pointer argument, such as `argument 2 + 0x40`.
  std::string describeAddress(uint64_t address) const;

 private:
  Extent getKernelWorkgroupSize(unsigned waveSize) const;
  uint64_t getInstanceAddress(uint32_t pointee, unsigned instance) const;
  uint64_t generateInteger(IntegerDistribution distribution, unsigned bits, uint64_t random) const;
  uint64_t generatePointer(ScalarType type, unsigned instance, uint64_t random) const;
  uint64_t generateScalarAt(ScalarType type, ArrayDistribution contents, uint64_t elementAddress,
                            uint64_t seed) const;
  ArrayDistribution getDistributionAt(uint64_t address) const;
  uint64_t generateField(uint32_t pointee, ScalarType type, uint32_t offset, uint64_t start) const;

  const Signature& signature_;
  InputParameters parameters_;
  Slots lds_, scratch_;
  std::map<uint64_t, uint32_t> patches_, frozenDwords_;
};

}  // namespace riptide::difftest
