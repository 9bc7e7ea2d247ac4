// Prints the modifiers after an instruction's operands, in the order that llvm-mc expects.
#include <algorithm>

#include "isa/operands.h"
#include "isa/syntax/keywords.h"
#include "isa/syntax/print_fields.h"

namespace riptide::isa::syntax {
namespace {

constexpr uint32_t kAddressFlags = flag::kIdxen | flag::kOffen | flag::kAddr64 | flag::kUnorm;
constexpr uint32_t kCacheFlags = flag::kGlc | flag::kSlc | flag::kDlc | flag::kSc1;

class ModifierPrinter {
 public:
  ModifierPrinter(TextStream& text, const Inst& inst, const Target& target)
      : text_(text), inst_(inst), opInfo_(getOpInfo(inst.op)), target_(target), control_(inst.fields.control) {}

  void printModifierList() {
    if (opInfo_.format == Format::Smem) return printCachePolicy();
    if (isVectorAlu(opInfo_.format)) return printValuModifiers();
    if (opInfo_.format == Format::LdsDirect) return printLdsDirectModifiers();
    if (opInfo_.format == Format::Export) return printFlags(~0U);
    if (isDsOrVectorMemory(opInfo_.format)) printMemoryModifiers();
  }

 private:
  std::string_view getKeyword(KeywordTable table, uint32_t value) const {
    return findKeywordText(table, value, target_.generation);
  }
  bool hasFlag(uint32_t flag) const { return (inst_.fields.flags & flag) != 0; }
  bool hasMod(unsigned slot, uint8_t mask) const { return (getOperand(inst_, slot).mods & mask) != 0; }

  void printIfNonZero(std::string_view name, int64_t value) {
    if (value != 0) text_ << ' ' << name << ':' << value;
  }

  void printIfEnabled(std::string_view name, bool isEnabled) {
    if (isEnabled) text_ << ' ' << name << ":1";
  }

  void printFlags(uint32_t mask) {
    uint32_t remainingFlags = inst_.fields.flags & mask;
    for (const Keyword& keyword : getKeywords(KeywordTable::Flag)) {
      if (remainingFlags == 0) break;
      if ((remainingFlags & keyword.value) != 0) text_ << ' ' << keyword.text;
      remainingFlags &= ~keyword.value;
    }
  }

  void printCachePolicy() {
    if (inheritsFrom<Isa::Gfx942>(target_.isa) && opInfo_.format != Format::Smem) {
      text_ << (hasFlag(flag::kGlc) ? " sc0" : "") << (hasFlag(flag::kSlc) ? " nt" : "")
            << (hasFlag(flag::kSc1) ? " sc1" : "");
      return;
    }
    if (!target_.isAtLeast(Generation::Gfx12)) return printFlags(kCacheFlags);
    if (opInfo_.immediate != Immediate::None) return;
    const unsigned scope = control_ >> 4 & 3;
    const unsigned policy =
        opInfo_.hasTrait(trait::kAtomic) ? (control_ & 6) | (hasFlag(flag::kGlc) ? 1 : 0) : control_ & 7;
    const bool isBypass = policy == 3 && scope == 3 && !opInfo_.hasTrait(trait::kAtomic);
    if (policy != 0) text_ << " th:" << getKeyword(getCachePolicyTable(opInfo_), isBypass ? policy + 8 : policy);
    if (scope != 0) text_ << " scope:" << getKeyword(KeywordTable::Scope, scope);
  }

  void printBufferFormat() {
    const unsigned format = control_ >> 8 & 127;
    if (!target_.isAtLeast(Generation::Gfx10)) {
      text_ << " format:[BUF_DATA_FORMAT_" << getKeyword(KeywordTable::DataFormat, format & 15)
            << ",BUF_NUM_FORMAT_" << getKeyword(KeywordTable::NumberFormat, format >> 4) << ']';
      return;
    }
    for (unsigned pair = 0; pair < 128; ++pair) {
      if (getUnifiedFormat(pair & 15, pair >> 4, target_.generation) != format) continue;
      text_ << " format:[BUF_FMT_" << getKeyword(KeywordTable::DataFormat, pair & 15) << '_'
            << getKeyword(KeywordTable::NumberFormat, pair >> 4) << ']';
      return;
    }
    text_ << " format:" << format;
  }

  void printMemoryModifiers() {
    if (opInfo_.format == Format::Mtbuf) printBufferFormat();
    if (opInfo_.format == Format::Mimg && !opInfo_.hasTrait(trait::kBvh)) {
      if (inst_.fields.dmask != 0) text_ << " dmask:" << Hex{inst_.fields.dmask};
      if (target_.isAtLeast(Generation::Gfx10))
        text_ << " dim:SQ_RSRC_IMG_" << getKeyword(KeywordTable::Dim, unsigned(inst_.fields.dim));
    }
    printFlags(kAddressFlags);
    if (opInfo_.hasTrait(trait::kTwoOffsets)) {
      printIfNonZero("offset0", inst_.fields.offset & 255);
      printIfNonZero("offset1", inst_.fields.offset >> 8);
    } else {
      printIfNonZero("offset", inst_.fields.offset);
    }
    const uint32_t leadingFlags = inst_.op == Op::buffer_store_lds_dword ? flag::kLds : 0;
    printFlags(leadingFlags);
    printCachePolicy();
    printFlags(~(kAddressFlags | kCacheFlags | leadingFlags));
  }

  void printLdsDirectModifiers() {
    if (!target_.isAtLeast(Generation::Gfx12)) return printIfNonZero("wait_vdst", control_ & 15);
    text_ << " wait_va_vdst:" << (control_ & 15) << " wait_vm_vsrc:" << (control_ >> 4 & 1);
  }

  void printBitList(std::string_view name, const AsmOperandList& slots, uint8_t mask) {
    text_ << ' ' << name << ':';
    for (const uint8_t& slot : slots)
      text_ << (&slot == slots.begin() ? '[' : ',') << (hasMod(slot, mask) ? '1' : '0');
    text_ << ']';
  }

  void printBitListUnlessDefault(bool defaultValue, std::string_view name, const AsmOperandList& slots,
                                 uint8_t mask) {
    if (std::ranges::any_of(slots, [&](uint8_t slot) { return hasMod(slot, mask) != defaultValue; }))
      printBitList(name, slots, mask);
  }

  void printPackedModifiers() {
    const AsmOperandList slots = getOpSelSlots(opInfo_, opInfo_.srcCount);
    if (opInfo_.hasTrait(trait::kSparse)) {
      printIfNonZero("index_key", control_ & 3);
    } else {
      printBitListUnlessDefault(false, "op_sel", slots, mod::kHigh);
    }
    if (hasOpSelHi(opInfo_, target_))
      printBitListUnlessDefault(!opInfo_.hasTrait(trait::kMix), "op_sel_hi", slots, mod::kOpSelHi);
    if (opInfo_.hasTrait(trait::kMix)) return;
    printBitListUnlessDefault(false, "neg_lo", slots, mod::kNeg);
    printBitListUnlessDefault(false, "neg_hi", slots, mod::kNegHigh);
  }

  void printMfmaModifiers() {
    if (opInfo_.hasTrait(trait::kScaled)) {
      printBitListUnlessDefault(false, "op_sel", getOpSelSlots(opInfo_, 2), mod::kHigh);
      printBitList("op_sel_hi", getOpSelSlots(opInfo_, 2), mod::kOpSelHi);
    }
    printIfNonZero("cbsz", control_ & 7);
    printIfNonZero("abid", control_ >> 4 & 15);
    const unsigned blgp = control_ >> 8 & 7;
    if (blgp == 0 || !opInfo_.hasTrait(trait::kDouble) || !inheritsFrom<Isa::Gfx942>(target_.isa))
      return printIfNonZero("blgp", blgp);
    text_ << " neg:[" << (blgp & 1) << ',' << (blgp >> 1 & 1) << ',' << (blgp >> 2) << ']';
  }

  bool selectsResultByte() const {
    return inst_.op == Op::v_cvt_scalef32_pk_fp4_f16 || inst_.op == Op::v_cvt_scalef32_pk_fp4_bf16;
  }

  /// Prints op_sel or its equivalent, unless `.h` suffixes already express every set bit.
  void printOpSel() {
    if (opInfo_.hasTrait(trait::kByteSelect) && !opInfo_.hasTrait(trait::kTrue16) &&
        target_.isAtLeast(Generation::Gfx12)) {
      const AsmOperandList slots = getByteSelectSlots(opInfo_);
      return printIfNonZero("byte_sel", (hasMod(slots.entries[0], mod::kHigh) ? 1 : 0) |
                                            (hasMod(slots.entries[1], mod::kHigh) ? 2 : 0));
    }
    const auto needsExplicitOpSel = [&](uint8_t slot) {
      return hasMod(slot, mod::kHigh) && !hasHalfSuffix(inst_, slot, target_);
    };
    if (std::ranges::none_of(getOpSelSlots(opInfo_, 4), needsExplicitOpSel)) return;
    if (inst_.op == Op::v_permlane16_swap_b32 || inst_.op == Op::v_permlane32_swap_b32) {
      printIfEnabled("bound_ctrl", hasMod(kSrc1, mod::kHigh));
      return printIfEnabled("fi", hasMod(kSrc0, mod::kHigh));
    }
    const bool hasAllFour =
        hasMod(kSrc2, mod::kHigh) || (opInfo_.hasTrait(trait::kByteSelect) && opInfo_.srcCount == 2) ||
        selectsResultByte() || inst_.op == Op::v_fmac_f16 || opInfo_.immediate == Immediate::Attribute;
    printBitList("op_sel", getOpSelSlots(opInfo_, hasAllFour ? 4 : opInfo_.srcCount + 1U), mod::kHigh);
  }

  void printSdwaModifiers() {
    if (opInfo_.format != Format::Vopc && !opInfo_.hasTrait(trait::kByteSelect))
      text_ << " dst_sel:" << getKeyword(KeywordTable::SdwaSelect, control_ & 7)
            << " dst_unused:" << getKeyword(KeywordTable::SdwaUnused, control_ >> 4 & 3);
    text_ << " src0_sel:" << getKeyword(KeywordTable::SdwaSelect, control_ >> 8 & 7);
    if (opInfo_.srcCount > 1) text_ << " src1_sel:" << getKeyword(KeywordTable::SdwaSelect, control_ >> 12 & 7);
  }

  void printLaneSelects(std::string_view name, unsigned laneCount, unsigned selectWidth) {
    text_ << ' ' << name << ':';
    for (unsigned lane = 0; lane < laneCount; ++lane)
      text_ << (lane == 0 ? '[' : ',') << (control_ >> lane * selectWidth & (laneCount - 1));
    text_ << ']';
  }

  void printDpp16Modifiers() {
    const unsigned pattern = control_ & 0x1ff;
    if (const IndexedKeyword* keyword = findIndexedKeyword(kDppControls, pattern, target_.generation)) {
      text_ << ' ' << keyword->text;
      if (keyword->indexCount != 0) text_ << ':' << pattern - keyword->value + keyword->firstIndex;
    } else if (pattern < 0x100) {
      printLaneSelects("quad_perm", 4, 2);
    } else {
      printIfNonZero("dpp_ctrl", pattern);
    }
    text_ << " row_mask:" << Hex{control_ >> 16 & 15} << " bank_mask:" << Hex{control_ >> 20 & 15};
    printIfEnabled("bound_ctrl", hasFlag(flag::kBoundCtrl));
  }

  void printValuModifiers() {
    if (opInfo_.hasTrait(trait::kMfma)) return printMfmaModifiers();
    if (opInfo_.immediate == Immediate::Attribute && (inst_.fields.offset & 0x100) != 0) text_ << " high";
    if (inst_.op == Op::v_bitop3_b32 || inst_.op == Op::v_bitop3_b16) text_ << " bitop3:" << Hex{control_};
    if (opInfo_.format == Format::Vinterp) printFlags(flag::kClamp);
    if (opInfo_.format == Format::Vop3p) {
      printPackedModifiers();
    } else {
      printOpSel();
    }
    if (opInfo_.format == Format::Vinterp) {
      text_ << " wait_exp:" << control_;
      return;
    }
    printFlags(flag::kClamp);
    constexpr char kOutputModifiers[][8] = {"", " mul:2", " mul:4", " div:2"};
    text_ << kOutputModifiers[inst_.fields.omod & 3];
    if (inst_.form == Form::Sdwa) printSdwaModifiers();
    if (isDpp16(inst_.form)) printDpp16Modifiers();
    if (isDpp8(inst_.form)) printLaneSelects("dpp8", 8, 3);
    printIfEnabled("fi", hasFlag(flag::kFetchInactive));
  }

  TextStream& text_;
  const Inst& inst_;
  const OpInfo& opInfo_;
  const Target& target_;
  uint32_t control_;
};

}  // namespace

bool hasHalfSuffix(const Inst& inst, unsigned slot, const Target& target) {
  return target.hasFeature(Feature::RealTrue16) && getOperand(inst, slot).isVgpr() &&
         isHalfRegister(getOpInfo(inst.op), slot, target);
}

void printModifiers(TextStream& text, const Inst& inst, const Target& target) {
  ModifierPrinter(text, inst, target).printModifierList();
}

}  // namespace riptide::isa::syntax
