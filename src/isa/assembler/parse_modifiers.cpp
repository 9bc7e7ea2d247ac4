// Parses the modifiers after an instruction's operands, in any order. `kControlFields` lists the modifiers that are
// integer bit fields of `Fields::control`.
#include <algorithm>

#include "isa/assembler/parse_fields.h"
#include "isa/operands.h"

namespace riptide::isa::syntax {
namespace {

struct ControlField {
  char name[14];
  Format format;
  uint64_t traits;  // if non-zero, the operation must have one of these traits
  uint8_t position;
  uint8_t max;
};

constexpr ControlField kControlFields[] = {
    {"cbsz", Format::Vop3p, trait::kMfma, 0, 7},   {"abid", Format::Vop3p, trait::kMfma, 4, 15},
    {"blgp", Format::Vop3p, trait::kMfma, 8, 7},   {"index_key", Format::Vop3p, trait::kSparse, 0, 3},
    {"wait_exp", Format::Vinterp, 0, 0, 7},        {"wait_vdst", Format::LdsDirect, 0, 0, 15},
    {"wait_va_vdst", Format::LdsDirect, 0, 0, 15}, {"wait_vm_vsrc", Format::LdsDirect, 0, 4, 1},
};

constexpr uint32_t kAllRowsAndBanks = 0xff0000;
constexpr uint32_t kDefaultBufferFormat = 1;

void replaceBits(uint32_t& word, unsigned position, uint32_t max, int64_t value) {
  word = (word & ~(max << position)) | (uint32_t(value) & max) << position;
}

class ModifierParser {
 public:
  ModifierParser(Lexer& lexer, Inst& inst, uint32_t& sdwaControl)
      : lexer_(lexer),
        inst_(inst),
        opInfo_(getOpInfo(inst.op)),
        target_(lexer.getTarget()),
        sdwaControl_(sdwaControl) {}

  Form parseModifierList() {
    setDefaults();
    for (lexer_.consumeToken(","); !lexer_.isAtEnd() && !lexer_.getRemainingText().starts_with("::");
         lexer_.consumeToken(",")) {
      const std::string_view name = lexer_.lexIdentifier();
      if (name.empty())
        lexer_.throwSyntaxError("unexpected '" + std::string(lexer_.getRemainingText().substr(0, 20)) + "'");
      if (!(isVectorAlu(opInfo_.format) && parseDppControl(name)) &&
          !(lexer_.consumeToken(":") ? parseValueModifier(name) : parseFlagModifier(name)))
        lexer_.throwSyntaxError("instruction does not support the modifier '" + std::string(name) + "'");
    }
    if (form_ == Form::Dpp) getControl() |= dppMasks_;
    if (form_ != Form::Dpp && dppMasks_ != kAllRowsAndBanks)
      lexer_.throwSyntaxError("row_mask and bank_mask require a DPP16 control modifier");
    return form_ == Form::Native && hasOpSel_ ? Form::E64 : form_;
  }

 private:
  uint32_t& getControl() { return inst_.fields.control; }
  void setFlag(uint32_t mask, bool enabled) { inst_.fields.flags |= enabled ? mask : 0; }

  void setMod(unsigned slot, uint8_t mask, bool enabled) {
    uint8_t& mods = getOperand(inst_, slot).mods;
    mods = enabled ? mods | mask : mods & ~mask;
  }

  void setDefaults() {
    if (opInfo_.format == Format::Mtbuf) getControl() = kDefaultBufferFormat << 8;
    setFlag(flag::kGds, opInfo_.hasTrait(trait::kAlwaysGds));
    const bool isPacked = opInfo_.format == Format::Vop3p && opInfo_.hasTrait(trait::kOpSel) &&
                          !opInfo_.hasTrait(trait::kMix | trait::kWmma | trait::kMfma);
    for (unsigned i = 0; isPacked && i < opInfo_.srcCount; ++i) setMod(getSrcSlot(i), mod::kOpSelHi, true);
  }

  bool parseFlagModifier(std::string_view name) {
    if (name == "high" && opInfo_.immediate == Immediate::Attribute && opInfo_.format == Format::Vop3) {
      inst_.fields.offset |= 0x100;
      return true;
    }
    const std::optional<uint32_t> mask = findKeywordValue(KeywordTable::Flag, name, target_.generation);
    setFlag(mask.value_or(0), true);
    return mask.has_value();
  }

  bool parseValueModifier(std::string_view name) {
    for (const ControlField& field : kControlFields) {
      if (name != field.name || opInfo_.format != field.format ||
          (field.traits != 0 && !opInfo_.hasTrait(field.traits)))
        continue;
      replaceBits(getControl(), field.position, field.max, lexer_.parseInteger(0, field.max));
      return true;
    }
    if (isVectorAlu(opInfo_.format))
      return parseOutputModifier(name) || parseBitListModifier(name) || parseSdwaModifier(name) ||
             parseDppOption(name);
    return isMemoryFormat(opInfo_.format) && (parseOffset(name) || parseMemoryField(name));
  }

  bool parseOffset(std::string_view name) {
    int32_t& offset = inst_.fields.offset;
    if (opInfo_.hasTrait(trait::kTwoOffsets)) {
      if (name != "offset0" && name != "offset1") return false;
      offset |= int32_t(lexer_.parseInteger(0, 255)) << (name == "offset0" ? 0 : 8);
      return true;
    }
    if (name != "offset") return false;
    const bool isSwizzle = inst_.op == Op::ds_swizzle_b32 && lexer_.consumeCallPrefix("swizzle");
    offset = isSwizzle ? parseSwizzle(lexer_) : int32_t(lexer_.parseInteger(INT32_MIN, INT32_MAX));
    setFlag(flag::kZeroOffset,
            offset == 0 && opInfo_.format == Format::Smem && target_.generation == Generation::Gfx9);
    return true;
  }

  bool parseMemoryField(std::string_view name) {
    const bool hasPolicy = target_.isAtLeast(Generation::Gfx12) && opInfo_.format != Format::Ds;
    if (name == "th" && hasPolicy) {
      const uint32_t policy = lexer_.parseKeyword(getCachePolicyTable(opInfo_));
      setFlag(flag::kGlc, opInfo_.hasTrait(trait::kAtomic) && (policy & 1) != 0);
      replaceBits(getControl(), 0, opInfo_.hasTrait(trait::kAtomic) ? 6 : 7, policy);
    } else if (name == "scope" && hasPolicy) {
      replaceBits(getControl(), 4, 3, lexer_.parseKeyword(KeywordTable::Scope));
    } else if (name == "format" && opInfo_.format == Format::Mtbuf) {
      replaceBits(getControl(), 8, 127, parseBufferFormat(lexer_));
    } else if (name == "dmask" && opInfo_.format == Format::Mimg) {
      inst_.fields.dmask = uint8_t(lexer_.parseInteger(0, 15));
    } else if (name == "dim" && opInfo_.format == Format::Mimg && target_.isAtLeast(Generation::Gfx10)) {
      inst_.fields.dim = ImageDim(lexer_.parseKeyword(KeywordTable::Dim, "SQ_RSRC_IMG_"));
    } else {
      return false;
    }
    return true;
  }

  bool parseOutputModifier(std::string_view name) {
    if (name == "bitop3" && (inst_.op == Op::v_bitop3_b32 || inst_.op == Op::v_bitop3_b16)) {
      getControl() = uint32_t(lexer_.parseInteger(0, 255));
      return true;
    }
    if (name != "mul" && name != "div") return false;
    const int64_t factor = lexer_.parseInteger(1, name == "mul" ? 4 : 2);
    if (factor == 3) lexer_.throwSyntaxError("invalid output modifier mul:3: the factor must be 1, 2 or 4");
    inst_.fields.omod = uint8_t(factor == 1 ? 0 : name == "div" ? 3 : factor / 2);
    return true;
  }

  struct PackedList {
    uint32_t bits = 0;
    unsigned count = 0;
  };

  PackedList parsePackedList(unsigned elementWidth, unsigned minCount, unsigned maxCount) {
    PackedList result;
    lexer_.expectToken("[");
    do {
      result.bits |= uint32_t(lexer_.parseInteger(0, (1 << elementWidth) - 1)) << elementWidth * result.count++;
    } while (result.count < maxCount && lexer_.consumeToken(","));
    if (result.count < minCount) lexer_.expectToken(",");
    lexer_.expectToken("]");
    return result;
  }

  bool parseBitListModifier(std::string_view name) {
    if (name == "neg" && opInfo_.hasTrait(trait::kMfma) && opInfo_.hasTrait(trait::kDouble)) {
      replaceBits(getControl(), 8, 7, parsePackedList(1, 1, 3).bits);
      return true;
    }
    if (name == "byte_sel" && opInfo_.hasTrait(trait::kByteSelect)) {
      const int64_t byte = lexer_.parseInteger(0, 3);
      for (unsigned i = 0; i < 2; ++i)
        setMod(getByteSelectSlots(opInfo_).entries[i], mod::kHigh, (byte >> i & 1) != 0);
      return true;
    }
    const uint8_t packedMask = name == "op_sel_hi" ? mod::kOpSelHi
                               : name == "neg_lo"  ? mod::kNeg
                               : name == "neg_hi"  ? mod::kNegHigh
                                                   : 0;
    if (name != "op_sel" && (packedMask == 0 || opInfo_.format != Format::Vop3p)) return false;
    const PackedList entries = parsePackedList(1, 1, 4);
    const AsmOperandList slots = getOpSelSlots(opInfo_, entries.count);
    for (unsigned i = 0; i < slots.count; ++i) {
      const bool isSet = (entries.bits >> i & 1) != 0;
      const bool isTiedAddend = inst_.op == Op::v_fmac_f16 && slots.entries[i] == kSrc2;
      if (packedMask != 0)
        setMod(slots.entries[i], packedMask, isSet && getOperand(inst_, slots.entries[i]).isPresent());
      if (packedMask == 0 && isSet && !isTiedAddend) setMod(slots.entries[i], mod::kHigh, true);
    }
    hasOpSel_ = true;
    return true;
  }

  void setForm(Form form) {
    if (form_ != Form::Native && (form_ != form || form != Form::Sdwa))
      lexer_.throwSyntaxError("conflicting SDWA or DPP control modifiers");
    form_ = form;
  }

  bool parseSdwaModifier(std::string_view name) {
    if (name == "dst_unused") {
      replaceBits(sdwaControl_, 4, 3, lexer_.parseKeyword(KeywordTable::SdwaUnused));
    } else if (name == "dst_sel" || name == "src0_sel" || (name == "src1_sel" && opInfo_.srcCount > 1)) {
      const unsigned position = name == "dst_sel" ? 0 : name == "src0_sel" ? 8 : 12;
      replaceBits(sdwaControl_, position, 7, lexer_.parseKeyword(KeywordTable::SdwaSelect));
    } else {
      return false;
    }
    setForm(Form::Sdwa);
    return true;
  }

  bool parseDppControl(std::string_view name) {
    const auto matchesName = [&](const IndexedKeyword& keyword) {
      return name == keyword.text && keyword.isAvailableIn(target_.generation);
    };
    const bool isList = name == "quad_perm" || name == "dpp8";
    if (!isList && std::ranges::none_of(kDppControls, matchesName)) return false;
    setForm(name == "dpp8" ? Form::Dpp8 : Form::Dpp);
    if (isList) {
      lexer_.expectToken(":");
      getControl() = name == "dpp8" ? parsePackedList(3, 8, 8).bits : parsePackedList(2, 4, 4).bits;
      return true;
    }
    const bool hasNumber = lexer_.consumeToken(":");
    const int64_t number = hasNumber ? lexer_.parseInteger(0, 31) : 0;
    for (const IndexedKeyword& keyword : kDppControls) {
      getControl() = uint32_t(keyword.value + number - keyword.firstIndex);
      if (matchesName(keyword) && keyword.containsValue(getControl()) && hasNumber == (keyword.indexCount != 0))
        return true;
    }
    lexer_.throwSyntaxError("value of DPP control '" + std::string(name) + "' is missing or out of range");
  }

  bool parseDppOption(std::string_view name) {
    if (name == "row_mask" || name == "bank_mask") {
      replaceBits(dppMasks_, name == "row_mask" ? 16 : 20, 15, lexer_.parseInteger(0, 15));
      return true;
    }
    if (name != "fi" && name != "bound_ctrl") return false;
    const bool enabled = lexer_.parseInteger(0, 1) != 0;
    if (inst_.op == Op::v_permlane16_swap_b32 || inst_.op == Op::v_permlane32_swap_b32) {
      setMod(name == "fi" ? kSrc0 : kSrc1, mod::kHigh, enabled);
    } else {
      // Before gfx11, bound_ctrl:0 is legacy syntax for bound_ctrl:1.
      const bool isLegacySyntax = name == "bound_ctrl" && !target_.isAtLeast(Generation::Gfx11);
      setFlag(name == "fi" ? flag::kFetchInactive : flag::kBoundCtrl, enabled || isLegacySyntax);
    }
    return true;
  }

  Lexer& lexer_;
  Inst& inst_;
  const OpInfo& opInfo_;
  const Target& target_;
  uint32_t& sdwaControl_;
  uint32_t dppMasks_ = kAllRowsAndBanks;
  Form form_ = Form::Native;
  bool hasOpSel_ = false;
};

}  // namespace

Form parseModifiers(Lexer& lexer, Inst& inst, uint32_t& sdwaControl) {
  return ModifierParser(lexer, inst, sdwaControl).parseModifierList();
}

}  // namespace riptide::isa::syntax
