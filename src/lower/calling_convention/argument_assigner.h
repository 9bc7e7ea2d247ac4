// Assigns the arguments of a callable function to registers and stack offsets, for both the caller and the callee.
//
// As in llc, each dword takes one of v0 to v30 (for `inreg`, one of the SGPRs below s30 that hold no hidden input),
// and the remainder goes on the stack.
#pragma once

#include <optional>

#include "ir/call_abi.h"
#include "ir/signature.h"
#include "target/target.h"

namespace riptide::lower {

/// The register or stack offset of one argument value.
struct ArgumentLocation {
  std::optional<PhysicalRegister> reg;
  uint32_t stackOffset = 0;

  /// Returns the access to a dword on the stack, relative to the start of the callee's frame.
  ir::MemoryOperand makeStackAccess() const {
    return {.offset = int32_t(stackOffset), .byteCount = 4, .align = 4, .space = ir::AddressSpace::Private};
  }
};

class ArgumentAssigner {
 public:
  ArgumentAssigner(const ir::Signature& signature, const Target& target);

  /// Assigns the next value of `parameter`. For `byval`, this is the location of the copy.
  ArgumentLocation assignNext(const ir::Parameter& parameter);

  uint32_t getStackBytes() const { return stackBytes_; }
  /// Returns whether an argument occupies a register of `hidden`, which the caller then does not pass.
  bool hasOverwritten(const abi::HiddenInput& hidden) const;

 private:
  ArgumentLocation allocateStack(uint32_t byteCount, uint32_t align);

  bool isGfx_;
  uint32_t reservedSgprMask_ = 0;
  uint32_t assignedSgprMask_ = 0;
  uint16_t nextSgpr_ = 0;
  uint16_t nextVgpr_ = 0;
  uint32_t stackBytes_ = 0;
};

}  // namespace riptide::lower
