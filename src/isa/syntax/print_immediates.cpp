// Prints the immediates of scalar operations symbolically. A value with no symbolic form is printed as a number.
#include <utility>

#include "isa/syntax/keywords.h"
#include "isa/syntax/print_fields.h"
#include "isa/waitcnt.h"

namespace riptide::isa::syntax {
namespace {

/// Prints a separator before every list element except the first.
class ListPrinter {
 public:
  ListPrinter(TextStream& text, std::string_view separator) : text_(text), separator_(separator) {}
  TextStream& beginElement() {
    if (!isFirst_) text_ << separator_;
    isFirst_ = false;
    return text_;
  }

 private:
  TextStream& text_;
  std::string_view separator_;
  bool isFirst_ = true;
};

bool printCounters(TextStream& text, uint16_t bits, Generation generation) {
  const WaitCounts counts = unpackWaitCounts(bits, generation);
  const WaitCounts limits = getWaitCountLimits(generation);
  if (packWaitCounts(counts, generation) != bits || counts == limits) return false;
  ListPrinter list(text, " ");
  if (counts.vm != limits.vm) list.beginElement() << "vmcnt(" << counts.vm << ')';
  if (counts.exp != limits.exp) list.beginElement() << "expcnt(" << counts.exp << ')';
  if (counts.lgkm != limits.lgkm) list.beginElement() << "lgkmcnt(" << counts.lgkm << ')';
  return true;
}

bool printDepCounters(TextStream& text, uint16_t bits, const Target& target) {
  unsigned knownMask = 0;
  for (const DepCounter& counter : getDepCounters(target)) knownMask |= counter.max << counter.position;
  if ((bits & ~knownMask) != 0 || bits == knownMask) return false;
  ListPrinter list(text, " ");
  for (const DepCounter& counter : getDepCounters(target))
    if (const unsigned value = bits >> counter.position & counter.max; value != counter.max)
      list.beginElement() << counter.text << '(' << value << ')';
  return true;
}

bool printDelay(TextStream& text, uint16_t bits, Generation generation) {
  const std::string_view first = findKeywordText(KeywordTable::DelayCause, bits & 15, generation);
  const std::string_view skip = findKeywordText(KeywordTable::DelaySkip, bits >> 4 & 7, generation);
  const std::string_view second = findKeywordText(KeywordTable::DelayCause, bits >> 7, generation);
  if (bits == 0 || first.empty() || skip.empty() || second.empty()) return false;
  ListPrinter list(text, " | ");
  if ((bits & 15) != 0) list.beginElement() << "instid0(" << first << ')';
  if ((bits >> 4 & 7) != 0) list.beginElement() << "instskip(" << skip << ')';
  if (bits >> 7 != 0) list.beginElement() << "instid1(" << second << ')';
  return true;
}

bool printHwReg(TextStream& text, uint16_t bits, Generation generation) {
  const std::string_view name = findKeywordText(KeywordTable::HwReg, bits & 63, generation);
  text << "hwreg(";
  if (name.empty()) {
    text << (bits & 63);
  } else {
    text << "HW_REG_" << name;
  }
  const unsigned bitOffset = bits >> 6 & 31;
  const unsigned bitCount = (bits >> 11) + 1;
  if (bitOffset != 0 || bitCount != 32) text << ", " << bitOffset << ", " << bitCount;
  text << ')';
  return true;
}

bool printMessage(TextStream& text, uint16_t bits, Generation generation) {
  constexpr unsigned kGsMessageId = 2, kGsDoneMessageId = 3, kSystemMessageId = 15;
  const unsigned id = generation >= Generation::Gfx11 ? bits : bits & 15;
  const unsigned operation = bits >> 4 & 15, stream = bits >> 8;
  const std::string_view name = findKeywordText(KeywordTable::Message, id, generation);
  const bool isGs = generation < Generation::Gfx11 && (id == kGsMessageId || id == kGsDoneMessageId);
  if (name.empty()) return false;
  if (!isGs && id != kSystemMessageId) {
    if (id == bits) text << "sendmsg(" << name << ')';
    return id == bits;
  }
  const std::string_view operationName =
      findKeywordText(isGs ? KeywordTable::GsOperation : KeywordTable::SystemOperation, operation, generation);
  const bool hasStream = isGs && operation != 0;
  if (operationName.empty() || stream > (hasStream ? 3 : 0) || (id == kGsMessageId && operation == 0)) return false;
  text << "sendmsg(" << name << ", " << operationName;
  if (hasStream) text << ", " << stream;
  text << ')';
  return true;
}

bool printIndexMode(TextStream& text, uint16_t bits) {
  if (bits > 15) return false;
  ListPrinter list(text << "gpr_idx(", ",");
  for (const Keyword& keyword : getKeywords(KeywordTable::IndexMode))
    if ((bits & keyword.value) != 0) list.beginElement() << keyword.text;
  text << ')';
  return true;
}

bool printSymbolicImmediate(TextStream& text, Immediate kind, uint16_t bits, const Target& target) {
  switch (kind) {
    case Immediate::Counters: return printCounters(text, bits, target.generation);
    case Immediate::DepCounters: return printDepCounters(text, bits, target);
    case Immediate::Delay: return printDelay(text, bits, target.generation);
    case Immediate::HwReg: return printHwReg(text, bits, target.generation);
    case Immediate::Message: return printMessage(text, bits, target.generation);
    case Immediate::IndexMode: return printIndexMode(text, bits);
    case Immediate::Attribute: text << "attr" << (bits & 63) << '.' << "xyzw"[bits >> 6 & 3]; return true;
    default: return false;
  }
}

}  // namespace

void printImmediate(TextStream& text, const Inst& inst, const Target& target) {
  const Immediate kind = getOpInfo(inst.op).immediate;
  const auto bits = uint16_t(inst.fields.offset);
  if (printSymbolicImmediate(text, kind, bits, target)) return;
  const bool isDecimal = kind == Immediate::Decimal || kind == Immediate::Optional || kind == Immediate::Branch;
  if (isDecimal) {
    text << bits;
  } else {
    text << Hex{bits};
  }
}

void printExportTarget(TextStream& text, int32_t exportTarget, const Target& target) {
  const IndexedKeyword* keyword = findIndexedKeyword(kExportTargets, exportTarget, target.generation);
  if (keyword == nullptr) {
    text << "invalid_target_" << exportTarget;
    return;
  }
  text << keyword->text;
  if (keyword->indexCount != 0) text << exportTarget - keyword->value + keyword->firstIndex;
}

}  // namespace riptide::isa::syntax
