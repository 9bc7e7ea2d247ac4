// R600 machine IR: a sequence of basic blocks separated by structured control-flow markers.
//
// Registers are virtual and one channel wide. Most have a single definition; mutable registers represent phis and
// the rows of private memory. The scheduler assigns channels, and the allocator assigns hardware registers.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "ir/vliw.h"
#include "r600/isa.h"
#include "support/id.h"

namespace riptide::r600 {

using Reg = Id<struct RegTag>;

inline constexpr int8_t kAnyChannel = -1;
inline constexpr int16_t kUnallocated = -1;

struct RegInfo {
  int8_t channel = kAnyChannel;
  bool isMutable = false;
  bool isFrame = false;
  int16_t number = kUnallocated;
  uint32_t group = 0;  // an index into Function::groups, if it shares a hardware register
  uint32_t useCount = 0;
};

struct Source {
  enum class Kind : uint8_t {
    None,
    Register,
    Special,   // value: the selector of an inline constant or the LDS queue
    Literal,   // value: the bits
    Symbol,    // a literal that the loader relocates
    Constant,  // unit: the buffer; value: the dword
    Previous,  // forwarded result (PV or PS); unit: its slot in the previous bundle
  };

  Kind kind = Kind::None;
  uint8_t unit = 0;
  bool negate : 1 = false;
  bool absolute : 1 = false;
  bool relative : 1 = false;  // indexed by the address register AR.x
  uint32_t value = 0;

  static Source fromReg(Reg reg) { return {.kind = Kind::Register, .value = reg.index}; }
  static Source fromSelector(uint32_t selector) { return {.kind = Kind::Special, .value = selector}; }
  static Source fromBits(uint32_t bits) {
    switch (bits) {
      case 0: return fromSelector(selector::kZero);
      case 1: return fromSelector(selector::kIntegerOne);
      case ~0U: return fromSelector(selector::kMinusOne);
      case 0x3f800000: return fromSelector(selector::kOne);
      case 0x3f000000: return fromSelector(selector::kHalf);
      default: return {.kind = Kind::Literal, .value = bits};
    }
  }

  Reg getReg() const { return {kind == Kind::Register ? value : 0}; }
  bool isLiteral() const { return kind == Kind::Literal || kind == Kind::Symbol; }
  bool isSpecial(uint32_t selector) const { return kind == Kind::Special && value == selector; }
  bool hasSameValue(Source other) const { return kind == other.kind && unit == other.unit && value == other.value; }
  /// For a Constant, these identify the channel pair that one port reads and the cache window that a clause locks.
  uint32_t getConstantPair() const { return uint32_t{unit} << 16 | value / 2; }
  uint32_t getConstantWindow() const { return uint32_t{unit} << 16 | value / kWindowDwords; }
};

struct Inst {
  /// Fetch and Texture belong to fetch clauses. Rat, Export and StreamOut are control-flow instructions.
  enum class Kind : uint8_t { Alu, Fetch, Texture, Rat, Export, StreamOut };
  /// Ordering constraint in addition to register dependences.
  enum class MemoryOrder : uint8_t { None, Reads, Writes, Lds, Barrier, FrameLayout };

  Kind kind = Kind::Alu;
  Opcode op = Opcode::MOV;
  MemoryOrder order = MemoryOrder::None;
  uint8_t sourceCount = 0;
  uint8_t resultCount = 0;  // consecutive registers
  uint8_t slotCount = 1;    // slots of the operation that starts here; 0 for its other instructions
  int8_t channel = kAnyChannel;
  uint8_t bankSwizzle = 0;
  bool hasSideEffects : 1 = false;
  bool relativeResult : 1 = false;
  bool isGlued : 1 = false;  // reads the LDS queue or AR.x, which do not outlive a clause
  bool startsClause : 1 = false;
  bool endsBundle : 1 = false;
  Reg result;
  /// Same as in the IR, except for Fetch (`code`: byte count; `unit`: buffer; `bits`: offset) and Rat (`bits`: RAT
  /// index).
  ir::VliwInstInfo fields{};
  /// For Rat, four data channels followed by the index channels.
  std::array<Source, 2 * kChannelCount> sourceSlots{};

  std::span<Source> getSources() { return {sourceSlots.data(), sourceCount}; }
  std::span<const Source> getSources() const { return {sourceSlots.data(), sourceCount}; }
  Reg getResult(unsigned index) const { return {result.index + index}; }
  bool isFetch() const { return kind == Kind::Fetch || kind == Kind::Texture; }
};

/// Structured control flow after a block. For If and BreakIf, the block's last instruction sets the predicate.
enum class ControlMarker : uint8_t { None, If, Else, EndIf, Loop, BreakIf, EndLoop };

struct BasicBlock {
  std::vector<Inst> insts;
  ControlMarker marker = ControlMarker::None;
};

struct Function {
  Function() : regs(1), groups(1) {}

  Reg addReg(RegInfo reg = {}) { return regs.addElement(reg); }

  std::vector<BasicBlock> blocks;
  IdVector<Reg, RegInfo> regs;
  std::vector<std::array<Reg, kChannelCount>> groups;
  unsigned registerCount = 0;  // initially, the count for inputs and private memory
  bool killsPixels = false;
};

/// Layout of private memory in registers: dword N is in row `N / channelCount`.
struct FrameLayout {
  unsigned rowCount = 0;
  unsigned channelCount = 1;
};

}  // namespace riptide::r600
