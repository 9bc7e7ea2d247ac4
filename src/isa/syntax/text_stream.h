// A minimal output stream that appends text and integers to a string.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace riptide::isa::syntax {

struct Hex {
  int64_t value;
};

class TextStream {
 public:
  explicit TextStream(std::string& out) : out_(out) {}

  std::string& getString() { return out_; }

  TextStream& operator<<(std::string_view text) {
    out_ += text;
    return *this;
  }
  TextStream& operator<<(char character) {
    out_ += character;
    return *this;
  }
  TextStream& operator<<(std::integral auto value) { return appendInteger(value, 10); }
  TextStream& operator<<(Hex hex) {
    return (*this << (hex.value < 0 ? "-0x" : "0x")).appendInteger(hex.value < 0 ? -hex.value : hex.value, 16);
  }

 private:
  TextStream& appendInteger(int64_t value, int base) {
    char buffer[24];
    return *this << std::string_view(buffer, std::to_chars(buffer, std::end(buffer), value, base).ptr);
  }

  std::string& out_;
};

}  // namespace riptide::isa::syntax
