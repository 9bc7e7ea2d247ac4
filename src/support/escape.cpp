#include "support/escape.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace riptide {
namespace {

/// Returns the size in bytes of the first character of `text`, or 0 if its first byte must be escaped.
size_t getPrintableSize(llvm::StringRef text, TextKind kind) {
  const char first = text.front();
  if (llvm::isASCII(first)) {
    const bool isLayout = kind == TextKind::Message && (first == '\n' || first == '\t');
    return llvm::isPrint(first) || isLayout ? 1 : 0;
  }
  const size_t size = llvm::getUTF8SequenceSize(text.bytes_begin(), text.bytes_end());
  const bool isC1Control = size == 2 && text.bytes_begin()[0] == 0xc2 && text.bytes_begin()[1] < 0xa0;
  return isC1Control ? 0 : size;
}

}  // namespace

void writeEscaped(std::string_view text, TextKind kind, llvm::function_ref<void(std::string_view)> write) {
  size_t end = 0;
  while (end < text.size()) {
    if (const size_t size = getPrintableSize(text.substr(end), kind); size != 0) {
      end += size;
      continue;
    }
    const auto byte = uint8_t(text[end]);
    const char escape[] = {'\\', llvm::hexdigit(byte / 16), llvm::hexdigit(byte % 16)};
    write(text.substr(0, end));
    write({escape, sizeof escape});
    text.remove_prefix(end + 1);
    end = 0;
  }
  write(text);
}

std::string escapeText(std::string_view text, TextKind kind) {
  std::string escaped;
  writeEscaped(text, kind, [&](std::string_view piece) { escaped += piece; });
  return escaped;
}

}  // namespace riptide
