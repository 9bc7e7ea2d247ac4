// The registers that an instruction reads and writes, and sets of registers.
#pragma once

#include <llvm/Support/Endian.h>

#include <array>

#include "isa/image.h"
#include "isa/inst.h"

namespace riptide::gcn::post_ra {

using isa::Format;
using isa::Inst;
using isa::Op;
using isa::Operand;
using isa::OpInfo;
namespace trait = isa::trait;

inline constexpr uint8_t kMaxTupleDwordCount = 32;

inline constexpr Operand kVcc{reg::kVcc, 2};
inline constexpr Operand kExec{reg::kExec, 2};
inline constexpr Operand kM0{reg::kM0, 1};
inline constexpr Operand kScc{reg::kScc, 1};
inline constexpr Operand kFlatScratch{reg::kFlatScratch, 2};
inline constexpr Operand kNull{reg::kNull, 1};

constexpr bool isVectorRegister(Operand operand) { return operand.isVgpr() || operand.isAgpr(); }

constexpr bool isScalarRegister(Operand operand) {
  return operand.isPresent() && operand.code != reg::kNull && operand.code.isWritableScalar();
}

constexpr bool areOverlapping(Operand a, Operand b) {
  const unsigned firstA = a.code.getNumber();
  const unsigned firstB = b.code.getNumber();
  return firstA < firstB + b.dwordCount && firstB < firstA + a.dwordCount && a.isPresent() && b.isPresent();
}

/// Returns true if `a` and `b` are VGPRs in the same one of `bankCount` interleaved banks.
constexpr bool areInSameBank(Operand a, Operand b, unsigned bankCount) {
  return a.isVgpr() && b.isVgpr() && (a.getRegisterIndex() ^ b.getRegisterIndex()) % bankCount == 0;
}

/// Returns the registers that `operand` may access. An M0-relative move may access any register of the largest
/// tuple.
inline Operand getAccessedRange(Operand operand, const OpInfo& info) {
  const bool isRelative =
      info.hasTrait(trait::kReadsM0) && (info.format == Format::Vop1 || info.format == Format::Sop1);
  return isRelative && (operand.isVgpr() || isScalarRegister(operand)) ? Operand{operand.code, kMaxTupleDwordCount}
                                                                       : operand;
}

/// Calls `visit` on each register that `inst` reads, except EXEC. Also passes constants and absent operands, which
/// a RegisterSet ignores.
template <typename Visit>
void forEachRead(const Inst& inst, Visit visit) {
  const OpInfo& info = isa::getOpInfo(inst.op);
  for (const Operand source : inst.src) visit(source);
  if (info.hasTrait(trait::kReadsDst | trait::kSparse)) visit(inst.dst[0]);
  if (!info.hasTrait(trait::kReadsVcc | trait::kReadsM0 | trait::kReadsScc | trait::kScaled) &&
      !isa::isDsOrVectorMemory(info.format))
    return;
  if (info.format == Format::Flat || info.format == Format::Scratch) visit(kFlatScratch);
  if (info.hasTrait(trait::kReadsVcc)) visit(kVcc);
  if (info.hasTrait(trait::kReadsScc)) visit(kScc);
  if (info.hasTrait(trait::kScaled)) visit(inst.scaleB);
  if (info.hasTrait(trait::kReadsM0)) visit(getAccessedRange(inst.src[0], info));
  if (info.hasTrait(trait::kReadsM0) || info.format == Format::Ds || (inst.fields.flags & isa::flag::kLds))
    visit(kM0);
}

/// Calls `visit` on each NSA address operand after the first; forEachRead omits these.
template <typename Visit>
void forEachNsaAddress(const Inst& inst, const Target& target, Visit visit) {
  for (unsigned i = 0; i < inst.fields.nsaCount; ++i) visit(isa::getImageAddressOperand(inst, i + 1, target));
}

/// Calls `visit` on each register that `inst` writes.
template <typename Visit>
void forEachWrite(const Inst& inst, Visit visit) {
  const OpInfo& info = isa::getOpInfo(inst.op);
  for (const Operand result : inst.dst)
    if (result.isPresent() && result.code != reg::kNull) visit(getAccessedRange(result, info));
  if (!info.hasTrait(trait::kWritesExec | trait::kWritesM0 | trait::kWritesSrc0 | trait::kWritesScc)) return;
  if (info.hasTrait(trait::kWritesExec)) visit(kExec);
  if (info.hasTrait(trait::kWritesM0)) visit(kM0);
  if (info.hasTrait(trait::kWritesScc)) visit(kScc);
  if (info.hasTrait(trait::kWritesSrc0)) visit(getAccessedRange(inst.src[0], info));
}

inline bool readsRegister(const Inst& inst, Operand registers) {
  bool found = false;
  forEachRead(inst, [&](Operand operand) { found |= areOverlapping(operand, registers); });
  return found;
}

inline bool writesRegister(const Inst& inst, Operand registers) {
  bool found = false;
  forEachWrite(inst, [&](Operand operand) { found |= areOverlapping(operand, registers); });
  return found;
}

class RegisterSet {
 public:
  /// Inserts the registers of `operand`. Ignores constants.
  void insert(Operand operand) {
    if (operand.code.isReadOnly() && operand.code != reg::kScc) return;
    const unsigned word = operand.code.getNumber() / 64, shift = operand.code.getNumber() % 64;
    words_[word] |= getDwordMask(operand) << shift;
    words_[word + 1] |= getDwordMask(operand) >> 1 >> (63 - shift);
  }
  bool intersects(Operand operand) const {
    const auto* bytes = reinterpret_cast<const uint8_t*>(words_.data());
    return (llvm::support::endian::read64le(bytes + operand.code.getNumber() / 8) >> operand.code.getNumber() % 8 &
            getDwordMask(operand)) != 0;
  }
  bool intersects(const RegisterSet& other) const {
    uint64_t common = 0;
    for (unsigned i = 0; i < words_.size(); ++i) common |= words_[i] & other.words_[i];
    return common != 0;
  }
  void operator|=(const RegisterSet& other) {
    for (unsigned i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  void clear() { words_ = {}; }
  void insertAll() { words_.fill(~uint64_t{0}); }
  friend bool operator==(const RegisterSet&, const RegisterSet&) = default;

 private:
  static uint64_t getDwordMask(Operand operand) { return (uint64_t{1} << operand.dwordCount) - 1; }

  // The extra word lets insert and intersects access 64 bits from any operand number.
  std::array<uint64_t, (isa::OperandCode::kNumberCount + 63) / 64 + 1> words_ = {};
};

}  // namespace riptide::gcn::post_ra
