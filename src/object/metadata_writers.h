// Streaming MessagePack and YAML writers for nested maps and arrays, with the same interface.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace riptide::object {

class MessagePackWriter {
 public:
  void reserve(size_t bytes) { out_.reserve(bytes); }
  void beginMap() { beginContainer(false); }
  void beginArray() { beginContainer(true); }
  void endContainer();
  void writeKey(std::string_view name) { writeString(name); }
  void writeString(std::string_view value);
  void writeInteger(uint32_t value);
  void writeBool(bool value);
  std::string finishDocument() { return std::move(out_); }

 private:
  struct Container {
    size_t headerOffset;  // the offset of the container's first byte in out_
    uint32_t itemCount;
    bool isArray;
  };

  void beginContainer(bool isArray);
  void startItem(uint8_t firstByte);

  std::string out_;
  llvm::SmallVector<Container, 8> openContainers_;
};

class YamlWriter {
 public:
  void reserve(size_t bytes) { out_.reserve(bytes); }
  void beginMap() { beginContainer(false); }
  void beginArray() { beginContainer(true); }
  void endContainer();
  void writeKey(std::string_view name);
  void writeString(std::string_view value);
  void writeInteger(uint32_t value) { writeScalar(std::to_string(value)); }
  void writeBool(bool value) { writeScalar(value ? "true" : "false"); }
  std::string finishDocument() { return std::move(out_ += "\n...\n"); }

 private:
  struct Container {
    bool isArray;
    bool isEmpty = true;
  };

  void beginContainer(bool isArray);
  void writeScalar(std::string_view text);
  void startValue();
  void startLine();

  std::string out_ = "---";
  llvm::SmallVector<Container, 8> openContainers_;
};

}  // namespace riptide::object
