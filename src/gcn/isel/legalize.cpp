// Operand legalisation: register banks, tuples, literals and the constant bus.
#include "gcn/isel/legalize.h"

#include "isa/constants.h"
#include "isa/encoding/legality.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

using isa::OperandType;
using Components = llvm::SmallVector<OperandComponent, 16>;

/// The maximum distance, in instructions, at which a VGPR copy is reused. Trades repeated moves against register
/// pressure.
constexpr uint32_t kMaxCopyReuseDistance = 120;
/// The maximum constant dwords hoisted out of one loop nest. Trades moves in the loop against SGPR pressure.
constexpr unsigned kMaxHoistedDwordCount = 32;

/// Returns true if `dwords` are consecutive physical registers. A value can combine arbitrary ones, such as the
/// same work-group ID twice.
bool isPhysicalTuple(std::span<const OperandComponent> dwords) {
  for (uint32_t i = 0; i < dwords.size(); ++i)
    if (dwords[i] != OperandComponent{dwords[0].value + i, OperandKind::Physical}) return false;
  return true;
}

/// Returns true if `bits` is a non-zero inline constant whose meaning as a packed source is ambiguous. Dot products
/// replicate it into both halves on some generations only. For packed conversions the manual is silent, and llc
/// assumes replication.
bool isAmbiguousConstant(uint64_t bits, const isa::OpInfo& info, OperandType type, const Target& target) {
  const bool isPacked = isa::isPacked16Bit(type);
  const bool mayReplicate = info.hasTrait(isa::trait::kDot) || info.format == isa::Format::Vop3;
  return isPacked && mayReplicate && bits != 0 && isa::findInlineConstant(bits, type, target);
}

/// Returns true if `op` writes part of its vector result before it has read all its sources.
bool hasEarlyClobber(isa::Op op, const Target& target) {
  switch (op) {
    case isa::Op::v_mad_u64_u32:
    case isa::Op::v_mad_i64_i32: return target.hasFeature(Feature::MadIntraForwardBug);
    case isa::Op::v_cvt_scalef32_2xpk16_fp6_f32:
    case isa::Op::v_cvt_scalef32_2xpk16_bf6_f32: return true;
    default: return isa::getOpInfo(op).hasTrait(isa::trait::kEarlyClobber);
  }
}

}  // namespace

void LegalizingBuilder::emitCrossBankCopy(OperandRange destination, OperandComponent source) {
  const Bank bank = getComponent(destination).kind;
  const bool throughVgpr = bank == Bank::Sgpr
                               ? source.kind == OperandKind::Agpr
                               : bank == Bank::Agpr && source.kind != OperandKind::Vgpr &&
                                     source.kind != OperandKind::Undef &&
                                     !(source.kind == OperandKind::Constant &&
                                       isa::findInlineConstant(source.value, OperandType::B32, target_));
  if (throughVgpr) source = copyToBank(Bank::Vgpr, source, true);
  if (bank == Bank::Sgpr && source.kind == OperandKind::Vgpr)
    emitInst({isa::Op::v_readfirstlane_b32}, {destination}, {makeOperandRange(source)});
  else
    emitCopy(destination, makeOperandRange(source));
}

OperandComponent LegalizingBuilder::copyToBank(Bank bank, OperandComponent dword, bool mayShare) {
  const uint64_t key = dword.value | uint64_t(dword.kind) << 32 | uint64_t(bank) << 40;
  const auto position = uint32_t(function_.insts.size());
  if (mayShare && dword.kind != OperandKind::Undef) {
    CachedCopy& cached = copies_[key];
    const bool isReusable =
        bank == Bank::Sgpr && isVirtualRegister(dword.kind)
            ? cached.block != kNoBlock &&
                  function_.cfgInfo.getLoop(cached.block) == function_.cfgInfo.getLoop(getBlock()) &&
                  function_.cfgInfo.dominates(cached.block, getBlock())
            : cached.block == getBlock() && position - cached.position < kMaxCopyReuseDistance;
    cached.position = position;
    if (isReusable) return cached.dword;
  }
  const OperandRange destination = createVirtualRegister(bank);
  emitCrossBankCopy(destination, dword);
  if (mayShare) copies_[key] = {getComponent(destination), getBlock(), position};
  return getComponent(destination);
}

OperandRange LegalizingBuilder::legalizeFixedSource(Bank bank, OperandRange range) {
  return hasOnlyKind(range, bank) ? range : createCopy(bank, range);
}

OperandRange LegalizingBuilder::createCopy(Bank bank, OperandRange range) {
  const OperandRange destination = createVirtualRegister(bank, range.dwordCount);
  for (unsigned i = 0; i < range.dwordCount; ++i) emitCrossBankCopy(destination[i], getComponent(range, i));
  return destination;
}

bool LegalizingBuilder::formsTuple(std::span<const OperandComponent> dwords) const {
  const VirtualRegisterInfo& first = function_.vregs[dwords[0].getVreg()];
  if (!first.tuple || first.tupleIndex % getTupleAlignment(first.bank, dwords.size(), target_) != 0) return false;
  for (unsigned i = 1; i < dwords.size(); ++i) {
    const VirtualRegisterInfo& info = function_.vregs[dwords[i].getVreg()];
    if (info.tuple != first.tuple || info.tupleIndex != first.tupleIndex + i) return false;
  }
  return true;
}

bool LegalizingBuilder::isEncodablePair(OperandRange range) const {
  if (isConstant(range))
    return isa::findInlineConstant(getConstantValue(range), OperandType::B64, target_).has_value();
  if (!isVirtualRegister(getComponent(range).kind) || getComponent(range).kind != getComponent(range, 1).kind ||
      getComponent(range) == getComponent(range, 1))
    return false;
  return formsTuple(getComponents(range)) || (!function_.vregs[getComponent(range).getVreg()].tuple &&
                                              !function_.vregs[getComponent(range, 1).getVreg()].tuple);
}

/// If one dword of a pair is in no tuple and the other is in a two-dword tuple, assigns the former to the remaining
/// index of that tuple. This lets a sum replace a product's high dword, and zero-extended values share one zero.
void LegalizingBuilder::joinPairTuple(OperandComponent low, OperandComponent high) {
  VirtualRegisterInfo* const halves[] = {&function_.vregs[low.getVreg()], &function_.vregs[high.getVreg()]};
  for (uint8_t i = 0; i < 2; ++i) {
    const VirtualRegisterInfo& anchorInfo = *halves[1 - i];
    if (halves[i]->tuple || halves[i]->hasMultipleDefs || function_.tuples[anchorInfo.tuple].size != 2 ||
        anchorInfo.tupleIndex != 1 - i)
      continue;
    // A member defined after the new dword would interfere with it.
    if (function_.getTupleMembers(anchorInfo.tuple)[i] > (i == 0 ? low : high).getVreg()) continue;
    halves[i]->tuple = anchorInfo.tuple;
    halves[i]->tupleIndex = i;
  }
}

OperandRange LegalizingBuilder::patchTuple(std::span<OperandComponent> dwords, unsigned anchor) {
  const Bank bank = dwords[anchor].kind;
  const VirtualRegisterInfo anchorInfo =
      isVirtualRegister(bank) ? function_.vregs[dwords[anchor].getVreg()] : VirtualRegisterInfo{};
  const unsigned first = anchorInfo.tupleIndex - anchor;
  if (anchorInfo.tupleIndex < anchor || first + dwords.size() > function_.tuples[anchorInfo.tuple].size)
    return makeOperandRange(dwords);
  const auto isMember = [&](unsigned i) {
    return dwords[i] == OperandComponent{function_.getTupleMembers(anchorInfo.tuple)[first + i].index, bank};
  };
  for (unsigned i = 0; i < dwords.size(); ++i) {
    const bool isUnconstrained = dwords[i].kind == bank && !function_.vregs[dwords[i].getVreg()].tuple &&
                                 !function_.vregs[dwords[i].getVreg()].hasMultipleDefs &&
                                 llvm::count(dwords, dwords[i]) == 1;
    if (!isMember(i) && !isUnconstrained && dwords[i].kind != OperandKind::Constant)
      return makeOperandRange(dwords);
  }
  for (unsigned i = 0; i < dwords.size(); ++i) {
    if (isMember(i)) continue;
    if (dwords[i].kind == OperandKind::Constant) dwords[i] = copyToBank(bank, dwords[i], false);
    function_.vregs[dwords[i].getVreg()].tuple = anchorInfo.tuple;
    function_.vregs[dwords[i].getVreg()].tupleIndex = uint8_t(first + i);
  }
  return makeOperandRange(dwords);
}

OperandRange LegalizingBuilder::ensureBank(Bank bank, OperandRange range) {
  const bool isInBank = hasOnlyKind(range, bank);
  if (isInBank && (range.dwordCount == 1 || formsTuple(getComponents(range)))) return range;
  if (bank == Bank::Sgpr && range.dwordCount <= 2 && isConstant(range))
    return materializeScalarConstant(range).withModifiers(range.modifiers);
  Components dwords;
  for (unsigned i = 0; i < range.dwordCount; ++i)
    dwords.push_back(getComponent(range, i).kind == bank ? getComponent(range, i)
                                                         : copyToBank(bank, getComponent(range, i), true));
  if (range.dwordCount == 2) joinPairTuple(dwords[0], dwords[1]);
  if (range.dwordCount > 1 && !formsTuple(dwords)) {
    // A virtual register belongs to at most one tuple. Embed that tuple whole, or else use a copy.
    for (unsigned i = 0; i < dwords.size();) {
      const VirtualRegisterInfo info = function_.vregs[dwords[i].getVreg()];
      const unsigned tupleSize = info.tuple ? function_.tuples[info.tuple].size : 1;
      const bool fits =
          !info.tuple || (i + tupleSize <= dwords.size() && i % getTupleAlignment(bank, tupleSize, target_) == 0 &&
                          formsTuple(std::span(dwords).subspan(i, tupleSize)));
      const auto isDuplicate = [&](OperandComponent dword) {
        return llvm::is_contained(std::span(dwords).first(i), dword);
      };
      if (fits && llvm::none_of(std::span(dwords).subspan(i, tupleSize), isDuplicate)) {
        i += tupleSize;
        continue;
      }
      const bool isFromVgpr = bank == Bank::Sgpr && !isScalar(range[i]);
      dwords[i] = copyToBank(bank, isFromVgpr ? dwords[i] : getComponent(range, i), false);
      ++i;
    }
    createTuple(dwords);
  }
  return makeOperandRange(dwords).withModifiers(range.modifiers);
}

/// Returns the constant `range` in SGPRs. Constants are shared within a block, and hoisted out of loops to the
/// preheader.
OperandRange LegalizingBuilder::materializeScalarConstant(OperandRange range) {
  const BlockId currentBlock = getBlock();
  const BlockId loop = function_.hasCalls ? kNoBlock : function_.cfgInfo.getOutermostLoop(currentBlock);
  const auto makeKey = [&](BlockId scope) {
    return std::pair(getConstantValue(range), uint64_t{scope} << 8 | range.dwordCount);
  };
  BlockId scope = currentBlock;
  if (loop != kNoBlock) {
    if (hoistLoop_ != loop) hoistedDwordCount_ = 0;
    hoistLoop_ = loop;
    const BlockId preheader = CfgInfo::getPreheader(loop);
    const bool isHoisted = scalarConstants_.contains(makeKey(preheader));
    if (!isHoisted) hoistedDwordCount_ += range.dwordCount;
    if (isHoisted || hoistedDwordCount_ <= kMaxHoistedDwordCount) scope = preheader;
  }
  OperandRange& cached = scalarConstants_[makeKey(scope)];
  if (cached) return cached;
  cached = createVirtualRegister(Bank::Sgpr, range.dwordCount);
  if (cached.dwordCount > 1) createTuple(getComponents(cached));
  setBlock(scope);
  emitCopy(cached, range);
  setBlock(currentBlock);
  return cached;
}

OperandRange LegalizingBuilder::replaceUndefWithZero(OperandRange range) {
  if (!hasKind(range, OperandKind::Undef) || !isScalar(range) || hasKind(range, OperandKind::Sgpr)) return range;
  Components dwords(getComponents(range).begin(), getComponents(range).end());
  std::ranges::replace_if(
      dwords, [](OperandComponent dword) { return dword.kind == OperandKind::Undef; },
      OperandComponent{0, OperandKind::Constant});
  return makeOperandRange(dwords).withModifiers(range.modifiers);
}

OperandRange LegalizingBuilder::ensureScalar(OperandRange range) {
  range = replaceUndefWithZero(range);
  const OperandType type = range.dwordCount == 1 ? OperandType::B32 : OperandType::B64;
  return isPhysicalTuple(getComponents(range)) ||
                 (isConstant(range) && isa::findInlineConstant(getConstantValue(range), type, target_))
             ? range
             : ensureSgprs(range);
}

void LegalizingBuilder::copyOverlappingSources(std::span<OperandRange> sources) {
  for (unsigned i = 1; i < sources.size(); ++i) {
    if (sources[i].dwordCount < 2 || !isVirtualRegister(getComponent(sources[i]).kind)) continue;
    const std::span<const OperandComponent> components = getComponents(sources[i]);
    const bool hasConflict = llvm::any_of(sources.first(i), [&](OperandRange other) {
      return other.dwordCount > 1 && !std::ranges::equal(components, getComponents(other)) &&
             std::ranges::find_first_of(components, getComponents(other)) != components.end();
    });
    if (hasConflict)
      sources[i] = createCopy(components[0].kind, sources[i])
                       .withModifiers(sources[i].modifiers)
                       .withFlags(sources[i].flags);
  }
}

void LegalizingBuilder::legalizeScalarSources(std::span<OperandRange> sources) {
  std::optional<uint32_t> literal;
  for (OperandRange& source : sources) {
    const OperandType type = source.dwordCount == 1 ? OperandType::B32 : OperandType::B64;
    if (isConstant(source) && !isa::findInlineConstant(getConstantValue(source), type, target_)) {
      const std::optional<uint32_t> bits = isa::encodeLiteral(getConstantValue(source), type);
      if (bits && (!literal || literal == bits)) {
        literal = bits;
        continue;
      }
    }
    source = ensureScalar(source);
  }
  copyOverlappingSources(sources);
}

OperandRange LegalizingBuilder::emitSalu(isa::Op op, OperandRangeList sources, uint8_t flags) {
  llvm::SmallVector<OperandRange, 3> legal(sources);
  legalizeScalarSources(legal);
  const OperandRange result = createVirtualRegister(Bank::Sgpr, isa::getOpInfo(op).dst[0].dwordCount);
  emitInst({.op = op, .flags = flags}, {&result, 1}, legal);
  return result;
}

OperandRange LegalizingBuilder::createDeadMask() {
  return target_.isAtLeast(Generation::Gfx10) ? makePhysicalRegister(reg::kNull, target_.getLaneMaskDwordCount())
                                              : createLaneMaskRegister();
}

/// Returns true if `sources[index]` can be encoded as a literal, commuting `inst` if necessary. Before gfx10 only
/// E32 encodings have a literal. They write their mask to VCC; if the allocator assigns another register, the
/// literal is copied to a scratch SGPR.
bool LegalizingBuilder::canEncodeLiteral(Inst& inst, std::span<OperandRange> sources, unsigned index,
                                         bool readsMask) const {
  if (inst.form != isa::Form::E64 || isa::getOpInfo(inst.op).hasTrait(isa::trait::kMfma | isa::trait::kWmma))
    return false;
  if (target_.hasFeature(Feature::Vop3Literal)) return true;
  if (readsMask || inst.fields.flags != 0 || inst.fields.omod != 0) return false;
  if (isa::getOpInfo(inst.op).dst[0].type == OperandType::Mask && function_.cfgInfo.getLoop(getBlock()) != kNoBlock)
    return false;
  bool takesInlineFactor = index == 2;
  for (unsigned i = 0; i < sources.size(); ++i) {
    if (sources[i].modifiers != 0) return false;
    if (i == index || hasOnlyKind(sources[i], OperandKind::Vgpr)) continue;
    const bool isInline =
        isConstant(sources[i]) && isa::findInlineConstant(getConstantValue(sources[i]), OperandType::F32, target_);
    if (!isInline || !takesInlineFactor) return false;
    takesInlineFactor = false;
  }
  if (inst.op == isa::Op::v_fma_f32) return isa::isAvailable(isa::Op::v_fmaak_f32, target_);
  if (inst.op == isa::Op::v_mad_f32) return true;
  const isa::Op op = index == 0 ? inst.op : isa::getCommutedOp(inst.op);
  if (!isa::isAvailable(op, target_) || !isa::isE32VectorAlu(isa::getFormat(op, target_))) return false;
  inst.op = op;
  std::swap(sources[0], sources[index]);
  return true;
}

Inst& LegalizingBuilder::emitValuInst(Inst inst, OperandRangeList results, std::span<const OperandRange> original,
                                      OperandRange old) {
  const isa::OpInfo& info = isa::getOpInfo(inst.op);
  if (inst.form == isa::Form::E64 && info.hasTrait(isa::trait::kNoE64) &&
      !isa::hasForm(inst.op, inst.form, target_))
    inst.form = isa::Form::Native;
  llvm::SmallVector<OperandRange, 4> sources(original.begin(), original.end());

  // The constant bus limits the number of SGPR and literal operands. Count the scalar-only operands first.
  int freeBusSlotCount = int(isa::getConstantBusLimit(inst.op, target_));
  if (info.hasTrait(isa::trait::kReadsVcc)) --freeBusSlotCount;
  bool readsMask = false;
  for (unsigned i = 0; i < sources.size(); ++i) {
    const bool isMask = i >= info.srcCount || info.src[i].type == OperandType::Mask;
    if (!isMask && (info.src[i].banks & (isa::bank::kVgpr | isa::bank::kAgpr))) continue;
    readsMask |= isMask;
    if (i >= info.srcCount) continue;
    sources[i] = (isMask ? ensureSgprs(replaceUndefWithZero(sources[i])) : ensureScalar(sources[i]))
                     .withModifiers(sources[i].modifiers);
    if (!isConstant(sources[i])) --freeBusSlotCount;
  }

  struct BusOperand {
    OperandRange original;
    OperandRange legal;
  };
  llvm::SmallVector<BusOperand, 2> busOperands;
  for (unsigned i = 0, count = std::min<size_t>(sources.size(), info.srcCount); i < count; ++i) {
    if (sources[i].dwordCount == 1 && getComponent(sources[i]).kind == OperandKind::Vgpr) continue;
    const isa::OperandInfo& operand = info.src[i];
    if (operand.type == OperandType::Mask || !(operand.banks & (isa::bank::kVgpr | isa::bank::kAgpr))) continue;
    if (sources[i].flags != 0) continue;  // already legalised by the caller
    OperandRange& source = sources[i] = replaceUndefWithZero(sources[i]);
    const bool onlyVgprs =
        inst.form == isa::Form::Dpp || inst.form == isa::Form::Dpp8 || source.dwordCount > 2 || !isScalar(source);
    // Before gfx8, VOP3 has no f16 constants.
    const bool isEncodableConstant =
        !onlyVgprs && isConstant(source) && (operand.banks & isa::bank::kConstant) &&
        (operand.type != OperandType::F16 || target_.hasFeature(Feature::Insts16Bit)) &&
        !isAmbiguousConstant(getConstantValue(source), info, operand.type, target_);
    if (isEncodableConstant && isa::findInlineConstant(getConstantValue(source), operand.type, target_)) continue;
    const auto* duplicate = llvm::find_if(busOperands, [&](const BusOperand& other) {
      return std::ranges::equal(getComponents(other.original), getComponents(source));
    });
    if (duplicate != busOperands.end() && !isConstant(duplicate->legal)) {
      source = duplicate->legal.withModifiers(source.modifiers);
      continue;
    }
    if (onlyVgprs || freeBusSlotCount <= 0 || !(operand.banks & isa::bank::kSgpr)) {
      source = ensureVgprs(source);
      continue;
    }
    --freeBusSlotCount;
    const bool hasLiteral =
        llvm::any_of(busOperands, [&](const BusOperand& other) { return isConstant(other.legal); });
    busOperands.push_back({source, source});
    if (isEncodableConstant && !hasLiteral && isa::encodeLiteral(getConstantValue(source), operand.type) &&
        sources[i].dwordCount <= (target_.hasFeature(Feature::Vop3Literal) ? 2 : 1) &&
        canEncodeLiteral(inst, sources, i, readsMask))
      continue;
    if (!isPhysicalTuple(getComponents(source))) busOperands.back().legal = source = ensureSgprs(source);
  }

  if (old) {
    sources.resize(4);  // skip the encoded slots
    sources.push_back(ensureBank(getComponent(*results.begin()).kind, old).withFlags(Operand::kTied));
  }
  copyOverlappingSources(sources);

  // RDNA runs wave64 in two passes. The first writes the low half of a mask before the second reads its SGPRs.
  const bool readsSgprTwice =
      !busOperands.empty() && target_.waveSize == 64 && target_.isAtLeast(Generation::Gfx10) &&
      llvm::any_of(busOperands, [&](const BusOperand& source) { return !isConstant(source.legal); });
  llvm::SmallVector<OperandRange, 2> defs(results);
  for (unsigned i = 0; i < defs.size(); ++i) {
    const bool isEarlyClobber =
        info.dst[i].type == OperandType::Mask ? readsSgprTwice : hasEarlyClobber(inst.op, target_);
    if (isEarlyClobber) defs[i].flags |= Operand::kEarlyClobber;
  }
  return emitInst(inst, defs, sources);
}

OperandRange LegalizingBuilder::emitValu(isa::Op op, OperandRangeList sources) {
  const isa::OpInfo& info = isa::getOpInfo(op);
  const OperandRange result = info.dst[0].type == OperandType::Mask
                                  ? createLaneMaskRegister()
                                  : createVirtualRegister(Bank::Vgpr, info.dst[0].dwordCount);
  emitValuInst({.op = op, .form = isa::Form::E64}, {result, info.dstCount > 1 ? createDeadMask() : OperandRange{}},
               sources);
  return result;
}

}  // namespace riptide::gcn
