// JSON helpers for the report.
#pragma once

#include <llvm/Support/JSON.h>

namespace riptide::explain {

/// Converts `bytes` to a JSON string, replacing invalid UTF-8, which names and source files may contain.
inline llvm::json::Value makeJsonString(llvm::StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

template <typename Range>
void writeNumbers(llvm::json::OStream& out, llvm::StringRef key, const Range& numbers) {
  out.attributeArray(key, [&] {
    for (const uint32_t number : numbers) out.value(number);
  });
}

}  // namespace riptide::explain
