// Tunes glibc's malloc for a short-lived process.
#pragma once

#include <cstdint>

namespace riptide::tool {

/// Makes the heap grow in large steps of huge pages and never shrink. Page faults otherwise take up to 10% of the
/// run time. If huge pages are unavailable, the heap uses normal pages.
void configureHeap();

/// Extends the huge-page range to the estimated heap size for an input of `bytes` bytes. Reserves only address
/// space.
void reserveHeapForInput(uint64_t bytes);

}  // namespace riptide::tool
