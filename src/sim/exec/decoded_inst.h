// A decoded instruction with its execution handler. Each instruction group has a bind function, which matches the
// mnemonic and selects the handler once, when the instruction is first fetched.
#pragma once

#include <cstdint>
#include <string_view>

#include "isa/inst.h"
#include "sim/exec/memory_access.h"
#include "sim/loader/kernel.h"
#include "sim/support/mnemonics.h"

namespace riptide::sim {

struct LaneOperation;
struct ScalarOperation;
struct Wave;

/// The shape of `blockCount` matrix products, each `size` x `depth` times `depth` x `size`.
struct MatrixShape {
  enum class Element : uint8_t { F64, F32, Xf32, F16, Bf16, Fp8, Bf8, Fp6, Bf6, Fp4, I32, I8, Iu8, Iu4 };

  uint8_t size, depth, blockCount;
  Element a, b, result;
};

/// The operand layout of a scaled conversion. The formats are indices into `kFormats` in scaled_conversions.cpp.
struct ConversionShape {
  uint8_t sourceFormat, resultFormat, elementCount;
  bool isStochastic;
};

struct DecodedInst {
  using Handler = void (*)(Wave&, const DecodedInst&);

  Handler execute = nullptr;
  isa::Inst inst;
  uint64_t address = 0;
  uint32_t index = 0;  // in decoding order
  uint8_t size = 0;
  RegisterCounts registers;
  mutable bool wasExecutedWithActiveLanes = false;
  const DecodedInst* dualIssueSecond = nullptr;  // the second half of a dual-issue pair

  // Handler-specific data, set by the bind function.
  union {
    const LaneOperation* laneOperation = nullptr;
    MatrixShape matrix;
    ConversionShape conversion;
    const ScalarOperation* scalarOperation;
  };
  MemoryAccess access;
  uint32_t handlerData = 0;
};

/// Each bind function returns the handler for the mnemonic `name`, or null if `name` is not in its instruction
/// group.
DecodedInst::Handler bindControl(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindScalarAlu(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindVectorAlu(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindCrossLane(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindMatrix(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindQuadSad(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindScaledConversion(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindTransposedLoad(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindGlobalSync(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindBvhStack(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindGraphics(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindBufferFormats(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindImage(DecodedInst& decoded, std::string_view name, const Target& target);
DecodedInst::Handler bindMemory(DecodedInst& decoded, std::string_view name, const Target& target);

/// A table row that maps mnemonics to a handler that needs no further data.
struct HandlerRow {
  std::string_view mnemonics;
  DecodedInst::Handler execute;
};

}  // namespace riptide::sim
