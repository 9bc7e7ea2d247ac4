// The buffer records of OpenCL's printf, for IR on which LLVM's optimiser has not run.
#pragma once

#include "frontend/source/body.h"

namespace riptide::import {

inline constexpr unsigned kPrintfSlotBytes = 4;

/// Both are null unless the module declares OpenCL's printf.
struct PrintfFunctions {
  bool isPrintfCall(const source::Operation& call) const;

  const source::Function* printf = nullptr;
  /// `ptr addrspace(1) __printf_alloc(i32 bytes)`, which returns null if the buffer is full. printf then returns
  /// -1.
  const source::Function* allocator = nullptr;
};

/// Finds an undefined `printf`, and declares the allocator for it.
PrintfFunctions declarePrintfFunctions(source::SourceModule& module);

/// The record of one call. Its first dword is the format id.
struct PrintfRecord {
  struct Field {
    const source::Value* argument = nullptr;
    std::optional<llvm::StringRef> literal;  // for %s: stored in place of `argument`, and padded with zeros
    bool widensElements = false;             // each element is extended to i32 or float
    bool isSigned = false;
    uint64_t offset = 0;
    uint64_t byteCount = 0;
  };

  llvm::SmallVector<Field, 4> fields;
  uint64_t byteCount = 0;
  std::string description;  // the metadata entry, without the leading "ID:"
};

/// Throws Unsupported unless the format and the arguments for %s are string literals.
PrintfRecord layOutPrintfRecord(const source::Operation& call);

}  // namespace riptide::import
