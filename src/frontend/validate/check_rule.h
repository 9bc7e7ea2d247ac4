// Checks a rule of the IR at the cost of one branch. The message is built out of line. Messages number
// operands, arguments and parameters from 1.
#pragma once

#include <variant>

#include "frontend/source/global.h"

namespace riptide::source {

/// A Global is formatted as its name, an Opcode or an AttributeKind as its keyword.
using MessageArgument = std::variant<const Type*, const Global*, Opcode, AttributeKind, llvm::StringRef, uint64_t>;

/// Returns `format` with each `{}` replaced by the next of `arguments`.
std::string formatMessage(llvm::StringRef format, std::initializer_list<MessageArgument> arguments);

template <typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void throwViolation(const char* format, Arguments... arguments) {
  throwInvalidIr(formatMessage(format, {arguments...}));
}

/// Throws InvalidIr unless `isSatisfied`. The loop over the instructions or the globals adds the position.
template <typename... Arguments>
[[gnu::always_inline]] inline void checkRule(bool isSatisfied, const char* format, Arguments... arguments) {
  if (!isSatisfied) [[unlikely]]
    throwViolation(format, arguments...);
}

}  // namespace riptide::source
