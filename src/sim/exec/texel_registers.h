// The data registers of an image or formatted buffer access: 32-bit components, or packed or unpacked 16-bit
// components.
#pragma once

#include "sim/exec/wave.h"

namespace riptide::sim {

class TexelRegisters {
 public:
  TexelRegisters(Wave& wave, isa::Operand operand, bool isD16)
      : wave_(wave),
        operand_(operand),
        bitWidth_(isD16 ? 16 : 32),
        componentsPerDword_(isD16 && !wave.target.hasFeature(Feature::UnpackedD16) ? 2 : 1) {}

  uint32_t readComponent(unsigned lane, unsigned component) const {
    return extractBits(wave_.getVector(operand_, component / componentsPerDword_)[lane],
                       16 * (component % componentsPerDword_), bitWidth_);
  }
  void writeComponent(unsigned lane, unsigned component, uint32_t value) const {
    uint32_t& dword = wave_.getVector(operand_, component / componentsPerDword_)[lane];
    dword = component % componentsPerDword_ ? (dword & 0xffff) | value << 16 : value & makeLowMask(bitWidth_);
  }
  /// Writes 0 (success) to the TFE status dword, which follows the components.
  void clearStatus(unsigned lane) const { wave_.getVector(operand_, operand_.dwordCount - 1)[lane] = 0; }

 private:
  Wave& wave_;
  const isa::Operand operand_;
  const unsigned bitWidth_, componentsPerDword_;
};

}  // namespace riptide::sim
