// Makes text that came from the input safe to print on a terminal.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <string_view>

namespace riptide {

/// Whether tabs and line feeds are escaped: they are in a name, but not in a message, which may have several lines.
enum class TextKind : uint8_t { Name, Message };

/// Passes `text` to `write` in pieces, with each control character and each byte that is not UTF-8 as `\XX`, the
/// notation of LLVM IR. Does not allocate, so a signal handler may call it.
void writeEscaped(std::string_view text, TextKind kind, llvm::function_ref<void(std::string_view)> write);

std::string escapeText(std::string_view text, TextKind kind);

/// Escapes all that is written to it as TextKind::Message, and forwards the result without buffering.
class EscapingStream final : public llvm::raw_ostream {
 public:
  explicit EscapingStream(llvm::raw_ostream& destination)
      : raw_ostream(/*unbuffered=*/true), destination_(destination) {}

 private:
  void write_impl(const char* data, size_t size) override {
    destination_ << escapeText({data, size}, TextKind::Message);
  }
  uint64_t current_pos() const override { return destination_.tell(); }

  llvm::raw_ostream& destination_;
};

}  // namespace riptide
