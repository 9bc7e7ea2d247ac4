// Decodes ALU clauses and validates their slot assignment, read ports and clause-local state.
#include "sim/r600/clause.h"

#include <algorithm>
#include <set>

#include "sim/support/bytes.h"
#include "sim/support/fault.h"
#include "support/enum_set.h"

namespace riptide::sim::r600 {
namespace {

using Kind = Operand::Kind;

/// The read cycle of each source for each bank swizzle, as in the swizzle's name.
constexpr std::string_view kVectorCycles[] = {"012", "021", "120", "102", "201", "210"};
constexpr std::string_view kScalarCycles[] = {"210", "122", "212", "221"};

class ClauseDecoder {
 public:
  ClauseDecoder(const Object& object, const EntryPoint& entry, uint64_t control)
      : object_(object),
        entry_(entry),
        control_(control),
        nextWordIndex_(extractBits(control, 0, 22)),
        endWordIndex_(nextWordIndex_ + extractBits(control, 50, 7) + 1),
        isCayman_(object.hasFeature(Feature::CaymanInsts)) {}

  std::vector<Bundle> decodeClause() {
    std::vector<Bundle> bundles;
    while (nextWordIndex_ < endWordIndex_) {
      const Bundle bundle = decodeBundle();
      checkUnits(bundle);
      checkReadPorts(bundle);
      checkClauseState(bundle, bundles.empty() ? Bundle{} : bundles.back());
      bundles.push_back(bundle);
    }
    checkConstraint(queueLength_ == 0, "a clause ends with values in the LDS queue");
    return bundles;
  }

 private:
  uint64_t readNextWord() {
    checkConstraint(nextWordIndex_ < endWordIndex_, "a bundle extends past the end of its clause");
    return readCodeWord(object_, entry_, nextWordIndex_++);
  }

  Bundle decodeBundle() {
    std::vector<uint64_t> words{readNextWord()};
    while (!extractBits(words.back(), 31, 1)) words.push_back(readNextWord());
    checkConstraint(words.size() <= (isCayman_ ? kSlotCount - 1 : kSlotCount),
                    "a bundle has too many instructions");
    literals_.clear();
    Bundle bundle;
    int lastSlot = -1;
    for (uint64_t word : words) {
      const AluInst inst = decodeInst(word);
      const Operation::Unit unit = inst.operation->unit;
      const bool isSlotOccupied = bundle[inst.result.channel].operation != nullptr;
      const bool isScalar =
          !isCayman_ && (isOneOf<Operation::Scalar, Operation::Transcendental, Operation::Multiply>(unit) ||
                         (unit == Operation::Any && isSlotOccupied));
      const int slot = isScalar ? kScalarSlot : inst.result.channel;
      checkConstraint(slot > lastSlot, "a bundle uses a slot twice, or its slots are not in ascending order");
      bundle[slot] = inst;
      lastSlot = slot;
    }
    return bundle;
  }

  AluInst decodeInst(uint64_t word) {
    constexpr unsigned kLdsOpcode = 0x11, kSourceBits[] = {0, 13, 32};
    const unsigned op3 = extractBits(word, 45, 5);
    const bool isOp2 = op3 < 4, isLds = op3 == kLdsOpcode;
    const unsigned code = isOp2 ? extractBits(word, 39, 11) : isLds ? kLds + extractBits(word, 53, 6) : kOp3 + op3;
    AluInst inst{findOperation(code)};
    if (inst.operation == nullptr || (isOp2 && extractBits(word, 37, 2) != 0) || extractBits(word, 26, 3) != 0)
      throw Fault(Fault::Kind::Unsupported,
                  "the ALU instruction " + std::to_string(code) + " or its modifiers are not supported");
    checkConstraint(code != kFma || object_.hasFeature(Feature::VliwFma),
                    "the processor does not support the FMA instruction");
    for (unsigned i = 0; i < inst.operation->sourceCount; ++i) {
      inst.operands[i] = decodeOperand(extractBits(word, kSourceBits[i], 13));
      inst.operands[i].isAbsolute = isOp2 && extractBits(word, 32 + i, 1);
    }
    if (extractBits(word, 30, 1)) inst.predicate = extractBits(word, 29, 1);
    inst.bankSwizzle = extractBits(word, 50, 3);
    inst.result = {.kind = Kind::Register, .channel = uint8_t(extractBits(word, 61, 2))};
    if (isLds) return inst;
    inst.result.value = extractBits(word, 53, 7);
    inst.result.isRelative = extractBits(word, 60, 1);
    inst.clamps = extractBits(word, 63, 1);
    inst.writesResult = !isOp2 || extractBits(word, 36, 1);
    inst.updatesMask = isOp2 && extractBits(word, 34, 1);
    inst.updatesPredicate = isOp2 && extractBits(word, 35, 1);
    return inst;
  }

  Operand decodeOperand(uint32_t bits) {
    constexpr unsigned kFirstConstant = 128, kConstantEnd = 192, kLdsQueue = 221, kFirstInline = 248,
                       kLiteral = 253, kPreviousVector = 254, kPreviousScalar = 255;
    constexpr uint32_t kInlineConstants[] = {0, 0x3f800000, 1, ~0U, 0x3f000000};
    const unsigned selector = extractBits(bits, 0, 9);
    Operand operand{.channel = uint8_t(extractBits(bits, 10, 2)),
                    .isRelative = extractBits(bits, 9, 1) != 0,
                    .isNegated = extractBits(bits, 12, 1) != 0};
    if (selector < kFirstConstant) {
      operand.kind = Kind::Register;
      operand.value = selector;
    } else if (selector < kConstantEnd) {
      const unsigned set = selector / 32 % 2, lineCount = extractBits(control_, 30 + 2 * set, 2);
      checkConstraint(selector % 32 < 16 * lineCount && lineCount < 3,
                      "a constant is in a cache line that the clause has not locked");
      operand.kind = Kind::Constant;
      operand.buffer = extractBits(control_, 22 + 4 * set, 4);
      operand.value = 16 * extractBits(control_, 34 + 8 * set, 8) + selector % 32;
    } else if (selector == kLdsQueue) {
      operand.kind = Kind::Queue;
    } else if (selector == kLiteral) {
      while (literals_.size() <= operand.channel) {  // Literals follow the bundle, two per 64-bit word.
        const uint64_t pair = readNextWord();
        literals_.insert(literals_.end(), {uint32_t(pair), uint32_t(pair >> 32)});
      }
      operand.value = literals_[operand.channel];
    } else if (selector == kPreviousVector || selector == kPreviousScalar) {
      operand.kind = Kind::Previous;
      if (selector == kPreviousScalar) operand.channel = kScalarSlot;
    } else if (selector - kFirstInline < std::size(kInlineConstants)) {
      operand.value = kInlineConstants[selector - kFirstInline];
    } else {
      throw Fault(Fault::Kind::Unsupported,
                  "the source selector " + std::to_string(selector) + " is not supported");
    }
    return operand;
  }

  void checkUnits(const Bundle& bundle) const {
    for (const AluInst& inst : bundle) {
      const Operation* const operation = inst.operation;
      if (operation == nullptr) continue;
      unsigned requiredSlotCount = operation->kind == Operation::Dot || operation->kind == Operation::Cube ? 4 : 0;
      if (isCayman_ && isOneOf<Operation::Transcendental, Operation::Multiply>(operation->unit))
        requiredSlotCount = operation->unit == Operation::Multiply ? 4 : 3;
      for (unsigned slot = 0; slot < requiredSlotCount; ++slot)
        checkConstraint(bundle[slot].operation == operation,
                        "a multi-slot operation does not occupy all of its required slots");
    }
    const AluInst& scalar = bundle[kScalarSlot];
    const AluInst& vector = bundle[scalar.result.channel];
    checkConstraint(!scalar.writesResult || !vector.writesResult || scalar.result.value != vector.result.value ||
                        scalar.result.isRelative != vector.result.isRelative ||
                        scalar.predicate != vector.predicate,
                    "a bundle writes one channel twice");
  }

  static void checkReadPorts(const Bundle& bundle) {
    std::optional<uint32_t> ports[3][4];
    std::set<std::tuple<unsigned, unsigned, unsigned>> constantPairs;
    for (unsigned slot = 0; slot < kSlotCount; ++slot) {
      const std::span<const Operand> sources = bundle[slot].getSources();
      const std::span<const std::string_view> swizzles =
          slot == kScalarSlot ? std::span<const std::string_view>(kScalarCycles) : kVectorCycles;
      checkConstraint(bundle[slot].bankSwizzle < swizzles.size(), "the bank swizzle is out of range for its slot");
      const auto isConstant = [](const Operand& operand) {
        return operand.kind == Kind::Constant || operand.kind == Kind::Immediate;
      };
      const auto constantCount = slot == kScalarSlot ? std::ranges::count_if(sources, isConstant) : 0;
      checkConstraint(constantCount <= 2, "the scalar slot reads three constants");
      for (unsigned i = 0; i < sources.size(); ++i) {
        const Operand& source = sources[i];
        if (source.kind == Kind::Constant) constantPairs.emplace(source.buffer, source.value, source.channel / 2);
        if (source.kind != Kind::Register && source.kind != Kind::Previous) continue;
        const int cycle = swizzles[bundle[slot].bankSwizzle][i] - '0';
        checkConstraint(cycle >= constantCount,
                        "the scalar slot reads a register in a cycle that is reserved for its constants");
        const bool repeatsFirst = i == 1 && slot != kScalarSlot && sources[0].kind == Kind::Register &&
                                  sources[0].value == source.value && sources[0].channel == source.channel;
        if (source.kind == Kind::Previous || repeatsFirst) continue;
        std::optional<uint32_t>& port = ports[cycle][source.channel];
        const uint32_t requiredRegister = source.value * 2 + (source.isRelative ? 1 : 0);
        checkConstraint(port.value_or(requiredRegister) == requiredRegister,
                        "a bundle reads one channel of two registers in the same cycle");
        port = requiredRegister;
      }
    }
    checkConstraint(constantPairs.size() <= 2, "a bundle reads more than two pairs of constants");
  }

  /// Checks uses of PV, PS, the address register and the LDS queue, none of which is preserved across clauses.
  void checkClauseState(const Bundle& bundle, const Bundle& previous) {
    bool popsQueue = false, isRelative = false;
    for (const AluInst& inst : bundle) {
      isRelative |= inst.result.isRelative;
      for (const Operand& source : inst.getSources()) {
        checkConstraint(source.kind != Kind::Previous || previous[source.channel].operation,
                        "PV or PS refers to an empty slot of the previous bundle");
        popsQueue |= source.kind == Kind::Queue;
        isRelative |= source.isRelative;
      }
    }
    checkConstraint(!isRelative || hasAddress_, "the address register is used before the clause has set it");
    if (popsQueue) {
      checkConstraint(queueLength_ > 0, "the LDS queue is read while it is empty");
      --queueLength_;
    }
    for (const AluInst& inst : bundle) {
      if (inst.operation == nullptr) continue;
      const bool setsAddress = inst.operation->kind == Operation::Address;
      checkConstraint(!setsAddress || !isRelative, "a bundle both sets and uses the address register");
      hasAddress_ |= setsAddress;
      if (inst.operation->kind == Operation::Lds && (inst.operation->code & kLdsReturnFlag)) ++queueLength_;
    }
  }

  const Object& object_;
  const EntryPoint& entry_;
  const uint64_t control_;
  uint32_t nextWordIndex_;
  const uint32_t endWordIndex_;
  const bool isCayman_;
  std::vector<uint32_t> literals_;
  bool hasAddress_ = false;
  int queueLength_ = 0;
};

}  // namespace

void checkConstraint(bool condition, const char* message) {
  if (!condition) throw Fault(Fault::Kind::InvalidCode, message);
}

uint64_t readCodeWord(const Object& object, const EntryPoint& entry, uint32_t index) {
  checkConstraint(index < entry.byteCount / 8, "an instruction address is past the end of the function");
  return readValueAt<uint64_t>(object.text, entry.address + uint64_t{8} * index);
}

std::vector<Bundle> decodeAluClause(const Object& object, const EntryPoint& entry, uint64_t control) {
  return ClauseDecoder(object, entry, control).decodeClause();
}

}  // namespace riptide::sim::r600
