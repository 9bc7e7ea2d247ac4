// Runs a kernel compiled for the host, with one coroutine per lane, and models the cross-lane operations.
//
// Cross-lane operations, barriers and the back edges of the loops around them are synchronisation points, numbered
// in text order. Each lane of a wave runs to its next point; then the lanes at the lowest-numbered point execute
// it.
//
// In a checked run (host.py adds the calls), undefined behaviour terminates the process: a failed assertion, or an
// access that is out of bounds, misaligned, a read of uninitialised memory or a data race.
#undef _FORTIFY_SOURCE  // it forbids a longjmp to another stack
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define EXPORT(name) __asm__("wave." name)

enum {
  kMaxLanes = 128,        // MAX_GROUP_SIZE in context.py
  kStackBytes = 1 << 21,  // per lane; instrumented code at -O0 has large frames
  kMaxRegions = 1 << 16,  // each lane declares every private array at each of its addresses
  kUndefinedStatus = 3,   // the exit status for undefined behaviour
};
enum { kFinished = INT32_MAX };

typedef struct {
  jmp_buf resumePoint;
  char* stack;
  int syncPoint;
  bool atBarrier;
  uint64_t operand;
} Lane;

static Lane lanes[kMaxLanes];
static jmp_buf scheduler;
static void (*kernel)(char*);
static char* memory;
static int waveSize, groupSize, groupId, currentLane, barrierCount;
static bool isReversed;        // schedule lanes in reverse order, which must not change the result
static uint64_t activeMask;    // the lanes that execute the current synchronisation point
static uint64_t operands[64];  // the operand of each lane at that point

void requireCondition(bool condition) EXPORT("require");
void requireCondition(bool condition) {
  if (condition) return;
  fputs("the program's behaviour is undefined\n", stderr);
  exit(kUndefinedStatus);
}

// Scheduling

static void suspendLane(void) {
  if (!_setjmp(lanes[currentLane].resumePoint)) _longjmp(scheduler, 1);
}

static void resumeLane(int lane) {
  currentLane = lane;
  if (!_setjmp(scheduler)) _longjmp(lanes[lane].resumePoint, 1);
}

static void runLane(void) {
  for (;;) {
    lanes[currentLane].syncPoint = kFinished;
    suspendLane();
    kernel(memory);
  }
}

static void createLane(int lane) {
  ucontext_t context;
  getcontext(&context);
  lanes[lane].stack = malloc(kStackBytes);
  context.uc_stack = (stack_t){.ss_sp = lanes[lane].stack, .ss_size = kStackBytes};
  makecontext(&context, runLane, 0);
  currentLane = lane;
  if (!_setjmp(scheduler)) setcontext(&context);
}

static void resumeLanes(int firstLane, uint64_t mask) {
  for (int index = 0; index < waveSize; ++index) {
    const int lane = isReversed ? waveSize - 1 - index : index;
    if (mask >> lane & 1) resumeLane(firstLane + lane);
  }
}

/// Runs the wave at `firstLane` from its start or a barrier. Returns the next barrier's point, or kFinished.
static int runWave(int firstLane, bool isStart) {
  const int laneCount = groupSize - firstLane < waveSize ? groupSize - firstLane : waveSize;
  const uint64_t fullMask = ~0ULL >> (64 - laneCount);
  if (isStart || lanes[firstLane].syncPoint != kFinished) resumeLanes(firstLane, fullMask);
  for (;;) {
    int syncPoint = kFinished;
    for (int lane = 0; lane < laneCount; ++lane)
      if (lanes[firstLane + lane].syncPoint < syncPoint) syncPoint = lanes[firstLane + lane].syncPoint;
    if (syncPoint == kFinished) return syncPoint;
    activeMask = 0;
    for (int lane = 0; lane < laneCount; ++lane) {
      activeMask |= (uint64_t)(lanes[firstLane + lane].syncPoint == syncPoint) << lane;
      operands[lane] = lanes[firstLane + lane].operand;
    }
    if (lanes[firstLane + __builtin_ctzll(activeMask)].atBarrier) {
      requireCondition(activeMask == fullMask);
      return syncPoint;
    }
    resumeLanes(firstLane, activeMask);
  }
}

static void runGroup(void) {
  int syncPoint = 0;
  for (bool isStart = true; syncPoint != kFinished; isStart = false, ++barrierCount) {
    for (int firstLane = 0; firstLane < groupSize; firstLane += waveSize) {
      const int waveSyncPoint = runWave(firstLane, isStart);
      requireCondition(firstLane == 0 || waveSyncPoint == syncPoint);
      syncPoint = waveSyncPoint;
    }
  }
}

/// Runs `entry` for each work-item. Reads `byteCount` bytes of buffers from stdin, and writes them back to stdout.
void launchKernel(void (*entry)(char*), int lanesPerWave, int groupCount, int lanesPerGroup, int byteCount,
                  bool reversed) EXPORT("launch");
void launchKernel(void (*entry)(char*), int lanesPerWave, int groupCount, int lanesPerGroup, int byteCount,
                  bool reversed) {
  kernel = entry, waveSize = lanesPerWave, groupSize = lanesPerGroup, isReversed = reversed;
  for (int lane = 0; lane < groupSize; ++lane)
    if (!lanes[lane].stack) createLane(lane);
  memory = aligned_alloc(64, (byteCount + 63) / 64 * 64);
  if (fread(memory, 1, byteCount, stdin) != (size_t)byteCount) abort();
  for (groupId = 0; groupId < groupCount; ++groupId) runGroup();
  fwrite(memory, 1, byteCount, stdout);
  fflush(stdout);
}

// Cross-lane operations

void setSyncPoint(int syncPoint) EXPORT("set_sync_point");
void setSyncPoint(int syncPoint) { lanes[currentLane].syncPoint = syncPoint; }

void reconvergeLanes(void) EXPORT("reconverge");
void reconvergeLanes(void) { suspendLane(); }

void waitAtBarrier(void) EXPORT("s.barrier");
void waitAtBarrier(void) {
  lanes[currentLane].atBarrier = true;
  suspendLane();
  lanes[currentLane].atBarrier = false;
}

static int getLaneIndex(void) { return currentLane % waveSize; }

static void publishOperand(const void* value, size_t size) {
  lanes[currentLane].operand = 0;
  memcpy(&lanes[currentLane].operand, value, size);
  suspendLane();
}

static void readOperand(int lane, void* value, size_t size) {
  requireCondition(lane >= 0 && lane < waveSize && (activeMask >> lane & 1));
  memcpy(value, &operands[lane], size);
}

static void requireUniform(const void* value, size_t size) {
  publishOperand(value, size);
  requireCondition(operands[getLaneIndex()] == operands[__builtin_ctzll(activeMask)]);
}

uint32_t getGroupId(void) EXPORT("workgroup.id.x");
uint32_t getGroupId(void) { return groupId; }

uint32_t getLocalId(void) EXPORT("workitem.id.x");
uint32_t getLocalId(void) { return currentLane; }

uint32_t countLowMaskBits(uint32_t mask, uint32_t base) EXPORT("mbcnt.lo");
uint32_t countLowMaskBits(uint32_t mask, uint32_t base) {
  return base + __builtin_popcount(mask & ((1ULL << getLaneIndex()) - 1));
}

uint32_t countHighMaskBits(uint32_t mask, uint32_t base) EXPORT("mbcnt.hi");
uint32_t countHighMaskBits(uint32_t mask, uint32_t base) {
  return base + __builtin_popcount(mask & ((1ULL << getLaneIndex()) - 1) >> 32);
}

uint64_t computeBallot64(uint8_t predicate) EXPORT("ballot.i64");
uint64_t computeBallot64(uint8_t predicate) {
  publishOperand(&predicate, 1);
  uint64_t mask = 0;
  for (int lane = 0; lane < waveSize; ++lane) mask |= (operands[lane] & 1) << lane;
  return mask & activeMask;
}

uint32_t computeBallot32(uint8_t predicate) EXPORT("ballot.i32");
uint32_t computeBallot32(uint8_t predicate) { return (uint32_t)computeBallot64(predicate); }

uint32_t permuteLanes(uint32_t address, uint32_t value) EXPORT("ds.bpermute");
uint32_t permuteLanes(uint32_t address, uint32_t value) {
  requireCondition(address % 4 == 0 && address / 4 / 32 == (uint32_t)getLaneIndex() / 32);
  publishOperand(&value, sizeof value);
  readOperand(address / 4, &value, sizeof value);
  return value;
}

/// Returns the index that lane `rowIndex` reads within its row of 16, or an index outside [0, 15] if it has no
/// source.
static int getDppSourceIndex(int control, int rowIndex) {
  if (control < 0x100) return (rowIndex & ~3) | (control >> 2 * (rowIndex & 3) & 3);
  if (control < 0x110) return rowIndex + (control & 15);
  if (control < 0x120) return rowIndex - (control & 15);
  if (control < 0x130) return (rowIndex - (control & 15)) & 15;
  return rowIndex ^ (control == 0x140 ? 15 : 7);
}

#define DEFINE_CROSS_LANE_OPS(Type, suffix)                                                                  \
  Type readFirstLane_##suffix(Type value) EXPORT("readfirstlane." #suffix);                                  \
  Type readFirstLane_##suffix(Type value) {                                                                  \
    publishOperand(&value, sizeof value);                                                                    \
    readOperand(__builtin_ctzll(activeMask), &value, sizeof value);                                          \
    return value;                                                                                            \
  }                                                                                                          \
  Type readLane_##suffix(Type value, int lane) EXPORT("readlane." #suffix);                                  \
  Type readLane_##suffix(Type value, int lane) {                                                             \
    requireUniform(&lane, sizeof lane);                                                                      \
    publishOperand(&value, sizeof value);                                                                    \
    readOperand(lane, &value, sizeof value);                                                                 \
    return value;                                                                                            \
  }                                                                                                          \
  Type writeLane_##suffix(Type value, int lane, Type old) EXPORT("writelane." #suffix);                      \
  Type writeLane_##suffix(Type value, int lane, Type old) {                                                  \
    requireUniform(&lane, sizeof lane);                                                                      \
    requireUniform(&value, sizeof value);                                                                    \
    readOperand(lane, &value, sizeof value);                                                                 \
    return lane == getLaneIndex() ? value : old;                                                             \
  }                                                                                                          \
  Type updateDpp_##suffix(Type old, Type value, int control, int rowMask, int bankMask, uint8_t boundCtrl)   \
      EXPORT("update.dpp." #suffix);                                                                         \
  Type updateDpp_##suffix(Type old, Type value, int control, int rowMask, int bankMask, uint8_t boundCtrl) { \
    publishOperand(&value, sizeof value);                                                                    \
    const int lane = getLaneIndex(), source = getDppSourceIndex(control, lane % 16);                         \
    if (!(rowMask >> lane / 16 & 1) || !(bankMask >> lane % 16 / 4 & 1)) return old;                         \
    if (source < 0 || source > 15) return boundCtrl & 1 ? 0 : old;                                           \
    readOperand(lane / 16 * 16 + source, &value, sizeof value);                                              \
    return value;                                                                                            \
  }

DEFINE_CROSS_LANE_OPS(uint16_t, i16)
DEFINE_CROSS_LANE_OPS(uint32_t, i32)
DEFINE_CROSS_LANE_OPS(uint64_t, i64)
DEFINE_CROSS_LANE_OPS(float, f32)
DEFINE_CROSS_LANE_OPS(double, f64)

// Checked runs

enum Access { kRead, kWrite, kAtomic };
enum Scope { kGridScope, kGroupScope, kLaneScope };

typedef struct {
  bool isValid;
  bool hasMultipleLanes;
  int groupId, lane, barrierCount;
} AccessRecord;

typedef struct {
  bool isInitialized;
  AccessRecord lastAccess[3];  // indexed by Access
} Shadow;

static struct Region {
  char* base;
  size_t size;
  int scope, groupId;
  Shadow* bytes;
} regions[kMaxRegions];
static int regionCount;

/// Releases the private regions that overlap the address range [`begin`, `end`).
static void releasePrivateRegions(const char* begin, const char* end) {
  for (struct Region* region = regions; region < regions + regionCount; ++region)
    if (region->scope == kLaneScope && region->base < end && region->base + region->size > begin) region->size = 0;
}

void releaseStack(char* top) EXPORT("release_stack");
void releaseStack(char* top) {
  requireCondition(top > lanes[currentLane].stack && top < lanes[currentLane].stack + kStackBytes);
  releasePrivateRegions(lanes[currentLane].stack, top);
}

/// Registers a region. Its shadow is initialised once for a buffer, once per work-group for LDS, and on every call
/// for a private array.
void declareRegion(char* base, int size, int scope) EXPORT("declare");
void declareRegion(char* base, int size, int scope) {
  if (scope == kLaneScope) releasePrivateRegions(base, base + size);
  struct Region* region = regions;
  while (region < regions + regionCount && region->base != base) ++region;
  if (region == regions + regionCount) {
    if (++regionCount > kMaxRegions) abort();
  } else if (scope == kGridScope || (scope == kGroupScope && region->groupId == groupId)) {
    return;
  }
  free(region->bytes);
  *region = (struct Region){base, size, scope, groupId, calloc(size, sizeof(Shadow))};
  for (int i = 0; i < size; ++i) region->bytes[i].isInitialized = scope == kGridScope;
}

static struct Region* findRegion(const char* begin, const char* end) {
  for (struct Region* region = regions; region < regions + regionCount; ++region)
    if (region->size && begin >= region->base && end <= region->base + region->size) return region;
  return NULL;
}

bool isInBounds(char* base, char* result) EXPORT("is_in_bounds");
bool isInBounds(char* base, char* result) {
  return base < result ? findRegion(base, result) : findRegion(result, base);
}

void requireDisjoint(char* left, char* right, int size) EXPORT("require_disjoint");
void requireDisjoint(char* left, char* right, int size) {
  requireCondition(left == right || labs(left - right) >= size);
}

/// Returns the bits of a frozen poison value. They differ by lane and lane order, and must not affect the result.
uint64_t getArbitraryBits(void) EXPORT("get_arbitrary_bits");
uint64_t getArbitraryBits(void) { return (2 * currentLane + 1 + isReversed) * 0x9e3779b97f4a7c15; }

static bool isConcurrent(AccessRecord record) {
  return record.isValid && (record.groupId != groupId || (record.barrierCount == barrierCount &&
                                                          (record.hasMultipleLanes || record.lane != currentLane)));
}

void checkAccess(char* address, int size, int alignment, int access) EXPORT("access");
void checkAccess(char* address, int size, int alignment, int access) {
  struct Region* region = findRegion(address, address + size);
  requireCondition(region && (uintptr_t)address % alignment == 0);
  for (Shadow* byte = region->bytes + (address - region->base); size-- > 0; ++byte) {
    requireCondition(byte->isInitialized || access == kWrite);
    for (int other = kRead; other <= kAtomic; ++other)
      requireCondition(!isConcurrent(byte->lastAccess[other]) || (other == access && access != kWrite));
    const AccessRecord lastAccess = byte->lastAccess[access];
    byte->lastAccess[access] =
        (AccessRecord){true, isConcurrent(lastAccess), lastAccess.isValid ? lastAccess.groupId : groupId,
                       currentLane, barrierCount};
    byte->isInitialized = true;
  }
}

// The conversions to bfloat, which older C libraries lack. The result is in the low half of a floating-point
// register.

float truncateDouble(double value) __asm__("__truncdfbf2");
float truncateDouble(double value) {
  float narrow = (float)value;
  uint32_t bits;
  memcpy(&bits, &narrow, sizeof bits);
  if (narrow != value) bits = (bits - (__builtin_fabs(narrow) > __builtin_fabs(value))) | 1;  // rounded to odd
  bits = value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  memcpy(&narrow, &bits, sizeof bits);
  return narrow;
}

float truncateFloat(float value) __asm__("__truncsfbf2");
float truncateFloat(float value) { return truncateDouble(value); }
