// Classifies the results of the two readers for one input.
#pragma once

#include "readers.h"

namespace riptide::check_reader {

inline constexpr const char* kEqualKind = "equal";

struct Verdict {
  bool isFailure = false;
  std::string kind;    // the summary counts the inputs of each kind
  std::string detail;  // the messages, or the first lines that differ
};

/// `originalDump` is null unless the input is a mutant. Then it is the dump of the input that was mutated.
Verdict compareResults(const ReadResult& riptide, const ReadResult& reference, const std::string* originalDump);

}  // namespace riptide::check_reader
