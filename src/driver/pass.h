// The description of a pass, and the adaptor that calls a pass's function with arguments from a FunctionContext.
#pragma once

#include <string_view>
#include <tuple>
#include <type_traits>

#include "driver/function_context.h"

namespace riptide::driver {

enum class PassResult : uint8_t {
  Changed,
  Unchanged,  // every analysis is still valid
  /// SGPR allocation found too few free VGPRs to spill to, and has raised Frame::reservedSpillVgprCount.
  NeedsMoreSpillVgprs,
};

struct Pass {
  std::string_view name;
  Stage inputStage;
  Stage outputStage;
  uint8_t minOptLevel;
  AnalysisSet invalidatedAnalyses;  // unless the result is PassResult::Unchanged
  PassResult (*run)(FunctionContext&);
};

/// Returns the argument for a pass's parameter that refers to a `T`.
template <typename T>
decltype(auto) getPassArgument(FunctionContext& context) {
  // clang-format off
  if constexpr (std::is_same_v<T, FunctionContext>) return context;
  else if constexpr (std::is_same_v<T, Target>) return context.getTarget();
  else if constexpr (std::is_same_v<T, object::Function>) return context.getOutput();
  else if constexpr (std::is_same_v<T, ir::Builder>) return context.getBuilder();
  else if constexpr (std::is_same_v<T, ir::Function>) return (context.ssa);
  else if constexpr (std::is_same_v<T, gcn::Function>) return (context.machineIr);
  else if constexpr (std::is_same_v<T, gcn::Frame>) return (context.frame);
  else if constexpr (std::is_same_v<T, gcn::Code>) return (context.code);
  else if constexpr (std::is_same_v<T, r600::Function>) return (context.r600MachineIr);
  else if constexpr (std::is_same_v<T, CfgInfo>) return context.getCfgInfo();
  else if constexpr (std::is_same_v<T, UniformityInfo>) return context.getUniformity();
  else if constexpr (std::is_same_v<T, UseCounts>) return context.getUseCounts();
  else if constexpr (std::is_same_v<T, gcn::Liveness>) return context.getVgprLiveness();
  else static_assert(sizeof(T) == 0, "FunctionContext has no argument of this type");
  // clang-format on
}

template <typename Result, typename... Parameter>
PassResult invokeWithArguments(Result (*function)(Parameter&...), FunctionContext& context) {
  // The braces evaluate the arguments, and so compute the analyses, from left to right.
  const std::tuple<Parameter&...> arguments{getPassArgument<std::remove_const_t<Parameter>>(context)...};
  if constexpr (std::is_void_v<Result>) {
    std::apply(function, arguments);
    return PassResult::Changed;
  } else if constexpr (std::is_same_v<Result, bool>) {
    return std::apply(function, arguments) ? PassResult::Changed : PassResult::Unchanged;
  } else {
    return std::apply(function, arguments);
  }
}

/// The `Pass::run` of `kFunction`, whose parameter types declare the representations and analyses that it requires.
/// `kFunction` returns nothing, a PassResult, or whether it changed the function.
template <auto kFunction>
PassResult invoke(FunctionContext& context) {
  return invokeWithArguments(kFunction, context);
}

}  // namespace riptide::driver
