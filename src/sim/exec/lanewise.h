// Adapts a per-lane function to an operation on a whole wave.
//
// Each row of the ALU tables is a lambda whose parameter and result types determine how the operands are read and
// written. Modifiers, SDWA, DPP, 16-bit halves, packing and denormals are handled once, in vector_alu.cpp.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "sim/exec/operands.h"
#include "sim/support/floats.h"

namespace riptide::sim {

/// The instruction modifiers and modes that an operation may depend on. A lambda takes them as an optional last
/// parameter.
struct LaneControls {
  bool clamp = false;
  bool isIeeeMode = false;
  bool usesOcpFp8 = false;
  bool saturatesFp8 = false;
  bool hasReducedTrigRange = false;
  uint8_t truthTable = 0;  // The relation mask of a comparison, or the truth table of v_bitop3.
  /// Bit i is the neg bit of source i, for instructions in which it does not mean negation.
  uint8_t negMask = 0;
  uint8_t byteSelect = 0;
};

/// A result value and this lane's bit of the lane mask in dst[1].
template <typename T>
struct ResultWithFlag {
  T value;
  bool flag;
};

/// An integer result that wraps, or saturates if the instruction has `clamp`.
template <typename T>
struct ClampableResult {
  int64_t exact;
};

struct F16Pair {
  double low, high;
};
struct Bf16Pair {
  double low, high;
};

struct LaneInputs {
  const uint32_t* low[4];
  const uint32_t* high[4];
  unsigned laneCount;  // 32 or 64
  LaneControls controls;
};

struct LaneOutputs {
  Lanes low, high, flags;
};

/// Bits of LaneOperation::traits.
namespace trait {
inline constexpr uint8_t kPreservesDenormals = 1;  // in its sources, regardless of MODE
inline constexpr uint8_t kFlushesDenormals = 2;    // regardless of MODE
inline constexpr uint8_t kSelectsSource = 4;       // returns one of its sources; no flushing before gfx9
inline constexpr uint8_t kNegMeansSigned = 8;
inline constexpr uint8_t kPackedSources = 16;  // VOP3P: op_sel and op_sel_hi select the halves of a pair
inline constexpr uint8_t kNegHighMeansAbs = 32;
}  // namespace trait

struct LaneOperation {
  std::string_view mnemonics;
  void (*evaluateLanes)(const LaneInputs&, LaneOutputs&) = nullptr;
  ValueType sourceTypes[4] = {};
  ValueType resultType = ValueType::None;
  bool hasFlag = false;
  uint8_t traits = 0;
};

/// A table of operations whose full mnemonics are `v_`, one of the row's `mnemonics`, and `suffix`.
struct LaneTable {
  std::string_view suffix;
  std::span<const LaneOperation> rows;
};

std::span<const LaneTable> getIntegerTables();
std::span<const LaneTable> getFloatTables();
std::span<const LaneTable> getConversionTables();

/// Bits of `LaneControls::truthTable` in a comparison.
namespace relation {
inline constexpr uint8_t kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;
}

/// Returns the mask of the relations for which `predicate`, such as `nge`, is true, or -1 if `predicate` is
/// unknown.
int getRelationMask(std::string_view predicate);

template <typename T>
bool evaluateComparison(T a, T b, unsigned relationMask) {
  using namespace relation;
  return ((a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0) |
          (a != a || b != b ? kUnordered : 0)) &  // NOLINT(misc-redundant-expression): tests for NaN
         relationMask;
}

namespace detail {

template <typename T>
constexpr ValueType getOperandType() {
  if (std::is_same_v<T, LaneControls>) return ValueType::None;
  if (std::is_same_v<T, bool>) return ValueType::Mask;
  if (std::is_same_v<T, Half>) return ValueType::F16;
  if (std::is_same_v<T, F16Pair>) return ValueType::F16Pair;
  if (std::is_same_v<T, Bf16Pair>) return ValueType::Bf16Pair;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? ValueType::F32 : ValueType::F64;
  return sizeof(T) == 2        ? ValueType::I16
         : sizeof(T) == 4      ? ValueType::I32
         : std::is_signed_v<T> ? ValueType::I64
                               : ValueType::U64;
}

template <typename T>
T loadSource(const LaneInputs& in, unsigned source, unsigned lane) {
  if constexpr (std::is_same_v<T, LaneControls>) {
    return in.controls;
  } else {
    const uint32_t bits = in.low[source][lane];
    if constexpr (getOperandType<T>() == ValueType::F16)
      return widenFloat(bits, kF16);
    else if constexpr (getOperandType<T>() == ValueType::F16Pair)
      return {widenFloat(bits, kF16), widenFloat(bits >> 16, kF16)};
    else if constexpr (getOperandType<T>() == ValueType::Bf16Pair)
      return {widenFloat(bits, kBf16), widenFloat(bits >> 16, kBf16)};
    else if constexpr (getOperandType<T>() == ValueType::F32)
      return std::bit_cast<float>(bits);
    else if constexpr (sizeof(T) == 8)
      return std::bit_cast<T>(joinHalves(bits, in.high[source][lane]));
    else
      return T(bits);
  }
}

template <typename T>
struct ResultTraits {
  static constexpr ValueType kType = getOperandType<T>();
  static constexpr bool kHasFlag = false;
  static void storeResult(LaneOutputs& out, unsigned lane, T value, bool /*clamp*/) {
    if constexpr (kType == ValueType::F16) {
      out.low[lane] = narrowFloat(value, kF16);
    } else if constexpr (kType == ValueType::F32) {
      out.low[lane] = std::bit_cast<uint32_t>(value);
    } else if constexpr (sizeof(T) == 8) {
      out.low[lane] = std::bit_cast<uint64_t>(value);
      out.high[lane] = std::bit_cast<uint64_t>(value) >> 32;
    } else {
      out.low[lane] = sizeof(T) == 2 ? uint16_t(value) : uint32_t(value);
    }
  }
};

template <typename T>
struct ResultTraits<ClampableResult<T>> : ResultTraits<T> {
  static void storeResult(LaneOutputs& out, unsigned lane, ClampableResult<T> result, bool clamp) {
    using Limits = std::numeric_limits<T>;
    const int64_t value = clamp ? std::clamp<int64_t>(result.exact, Limits::min(), Limits::max()) : result.exact;
    ResultTraits<T>::storeResult(out, lane, T(value), clamp);
  }
};

template <typename T>
struct ResultTraits<ResultWithFlag<T>> : ResultTraits<T> {
  static constexpr bool kHasFlag = true;
  static void storeResult(LaneOutputs& out, unsigned lane, ResultWithFlag<T> result, bool clamp) {
    ResultTraits<T>::storeResult(out, lane, result.value, clamp);
    out.flags[lane] = result.flag;
  }
};

template <typename Function, typename Signature, typename Indices>
struct LaneAdapter;

template <typename Function, typename R, typename... Args, size_t... kIndex>
struct LaneAdapter<Function, R (Function::*)(Args...) const, std::index_sequence<kIndex...>> {
  static void evaluateLanes(const LaneInputs& inputs, LaneOutputs& __restrict out) {
    const LaneInputs in = inputs;
    // Masking the trip count lets the host compiler vectorise the loop without a remainder loop.
    for (unsigned lane = 0; lane < (in.laneCount & ~31u); ++lane)
      ResultTraits<R>::storeResult(out, lane, Function{}(loadSource<Args>(in, kIndex, lane)...), in.controls.clamp);
  }
  static constexpr LaneOperation createOperation(std::string_view mnemonics, uint8_t traits) {
    LaneOperation operation{mnemonics, evaluateLanes, {}, ResultTraits<R>::kType, ResultTraits<R>::kHasFlag,
                            traits};
    ((kIndex < 4 ? void(operation.sourceTypes[kIndex % 4] = getOperandType<Args>()) : void()), ...);
    return operation;
  }
};

template <typename Function, typename R, typename... Args>
std::index_sequence_for<Args...> getArgumentIndices(R (Function::*)(Args...) const);

}  // namespace detail

/// Creates the table row for a per-lane lambda. A lambda parameter without a corresponding source operand reads the
/// destination, or VCC if it is a lane mask.
template <typename Function>
constexpr LaneOperation defineOp(std::string_view mnemonics, Function /*function*/, uint8_t traits = 0) {
  using Indices = decltype(detail::getArgumentIndices(&Function::operator()));
  return detail::LaneAdapter<Function, decltype(&Function::operator()), Indices>::createOperation(mnemonics,
                                                                                                  traits);
}

}  // namespace riptide::sim
