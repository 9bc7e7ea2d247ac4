// Reads untrusted MessagePack. Validates it first, because llvm::msgpack::Document crashes on map or array keys.
#pragma once

#include <llvm/BinaryFormat/MsgPackDocument.h>

#include <vector>

namespace riptide {

/// Parses `bytes` into `document`. Returns false if the data is malformed, has a map or array as a key, or is
/// nested more than 256 levels deep.
inline bool readMessagePack(llvm::StringRef bytes, llvm::msgpack::Document& document) {
  using llvm::msgpack::Type;
  // Bounds the recursion of the code that traverses the document.
  constexpr size_t kMaxDepth = 256;
  struct Level {
    uint64_t remainingItemCount;
    bool isMap;
  };
  llvm::msgpack::Reader reader(bytes);
  for (std::vector<Level> stack{{1, false}}; !stack.empty();) {
    llvm::msgpack::Object item;
    if (!llvm::expectedToOptional(reader.read(item)).value_or(false)) return false;
    const bool isKey = stack.back().isMap && stack.back().remainingItemCount % 2 == 0;
    --stack.back().remainingItemCount;
    if (const bool isMap = item.Kind == Type::Map; isMap || item.Kind == Type::Array) {
      if (isKey || stack.size() > kMaxDepth) return false;
      stack.push_back({uint64_t{item.Length} * (isMap ? 2 : 1), isMap});
    }
    while (!stack.empty() && stack.back().remainingItemCount == 0) stack.pop_back();
  }
  return document.readFromBlob(bytes, /*Multi=*/false);
}

}  // namespace riptide
