// Makes malloc reserve a large address range in one step, and advises the kernel to back it with huge pages.
#include "heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>

namespace riptide::tool {
namespace {

/// A larger step makes fewer system calls and reserves more address space.
constexpr int kGrowthStepBytes = 64 << 20;
constexpr uintptr_t kHugePageBytes = 2 << 20;

size_t getHugePagePadding(const char* address) { return -reinterpret_cast<uintptr_t>(address) % kHugePageBytes; }

/// Extends the heap by allocating `blockBytes`, which must exceed its free space. Returns the allocation, which is
/// never accessed.
char* growHeap(size_t blockBytes, int paddingBytes) {
  auto* start = static_cast<char*>(sbrk(0));
  mallopt(M_TOP_PAD, paddingBytes);
  auto* volatile allocation = static_cast<char*>(std::malloc(blockBytes));
  mallopt(M_TOP_PAD, kGrowthStepBytes);
  char* firstHugePage = start + getHugePagePadding(start);
  auto* end = static_cast<char*>(sbrk(0));
  if (end > firstHugePage) madvise(firstHugePage, end - firstHugePage, MADV_HUGEPAGE);
  return allocation;
}

}  // namespace

void configureHeap() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_MXFAST, 0);  // fast bins only defer consolidation to the next large request
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  // Must exceed the free space of the initial heap, so that allocating it extends the heap.
  constexpr size_t kFirstBlockBytes = 256 << 10;
  static char* const firstBlock = growHeap(kFirstBlockBytes, kGrowthStepBytes);
  // malloc wrote a chunk header after that block before the madvise call, so small pages follow it. Skip them.
  [[maybe_unused]] static void* const volatile skipped =
      std::malloc(getHugePagePadding(firstBlock + kFirstBlockBytes) + 64);
}

void reserveHeapForInput(uint64_t bytes) {
  // An overestimate costs only address space; after an underestimate, the rest of the heap uses small pages.
  constexpr uint64_t kHeapBytesPerInputByte = 256;
  constexpr uint64_t kMaxReservedBytes = 1900 << 20;  // mallopt takes an int
  if (bytes * kHeapBytesPerInputByte > kGrowthStepBytes)
    std::free(growHeap(kGrowthStepBytes + kHugePageBytes,
                       int(std::min(bytes * kHeapBytesPerInputByte, kMaxReservedBytes))));
}

}  // namespace riptide::tool
