// Reuse of the flat arrays (arenas) in which a function's instructions and operands live.
#pragma once

#include <utility>

namespace riptide {

/// Restores `object` to its default-constructed state. The member arrays named by `arenas` keep their capacity.
template <typename T, typename... Arena>
void resetKeepingCapacity(T& object, Arena T::*... arenas) {
  T initial;
  const auto transferCapacity = [](auto& source, auto& destination) {
    source.assign(destination.begin(), destination.end());
    destination = std::move(source);
  };
  (transferCapacity(object.*arenas, initial.*arenas), ...);
  object = std::move(initial);
}

}  // namespace riptide
