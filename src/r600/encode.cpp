// Binary encoder. A control-flow or ALU instruction is one 64-bit word, and a fetch is two.
#include "r600/program.h"

namespace riptide::r600 {
namespace {

using Op = ControlFlowInst::Op;

constexpr uint64_t encodeField(unsigned bit, uint64_t value) { return value << bit; }
constexpr uint64_t kBarrier = encodeField(63, 1);  // waits for all earlier instructions

class Encoder {
 public:
  Encoder(const Program& program, object::MachineCode& code)
      : program_(program), regs_(program.function.regs), target_(program.module.target), code_(code) {}

  void encodeAll() {
    words_.reserve(program_.wordCount);
    for (const ControlFlowInst& control : program_.controls) words_.push_back(encodeControlFlow(control));
    for (const ControlFlowInst& control : program_.controls)
      if (control.op == Op::Fetch)
        for (const Inst& inst : control.insts) emitFetch(inst);
    for (const ControlFlowInst& control : program_.controls)
      if (control.isAlu())
        forEachBundle(control.insts, [&](std::span<const Inst> bundle, const Literals& literals) {
          emitBundle(bundle, literals, control.windows);
        });
    code_.bytes.assign(reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint64_t));
  }

 private:
  bool isEvergreen() const { return target_.hasFeature(Feature::EvergreenInsts); }
  bool isCayman() const { return target_.hasFeature(Feature::CaymanInsts); }
  uint64_t encodeControlOpcode(unsigned code) const {
    return encodeField(isEvergreen() ? 54 : 55, code) | kBarrier;
  }

  template <typename Selectors>
  static uint64_t encodeSwizzle(const Selectors& selectors) {
    return selectors[0] | encodeField(3, selectors[1]) | encodeField(6, selectors[2]) |
           encodeField(9, selectors[3]);
  }
  uint64_t encodeSourceSwizzle(const Inst& inst) const {
    unsigned selectors[kChannelCount];
    for (unsigned i = 0; i < kChannelCount; ++i) selectors[i] = program_.getSwizzle(inst.sourceSlots[i]);
    return encodeSwizzle(selectors);
  }

  uint64_t encodeControlFlow(const ControlFlowInst& control) const {
    const auto encodeSimple = [&](unsigned code) {
      return control.address | encodeField(32, control.popCount) | encodeControlOpcode(code);
    };
    switch (control.op) {
      case Op::Fetch: {
        const size_t count = control.insts.size() - 1;
        return encodeSimple(1) |
               (isEvergreen() ? encodeField(42, count) : encodeField(42, count % 8) | encodeField(51, count / 8));
      }
      case Op::Write: return encodeMemoryWrite(control);
      case Op::LoopEnd: return encodeSimple(5);
      case Op::LoopStart: return encodeSimple(6);
      case Op::LoopBreak: return encodeSimple(9);
      case Op::Jump: return encodeSimple(10);
      case Op::Push: return encodeSimple(11);
      case Op::Else: return encodeSimple(13);
      case Op::Pop: return encodeSimple(14);
      case Op::CallFetchShader: return encodeSimple(19);
      case Op::End: return isCayman() ? encodeSimple(32) : encodeSimple(0) | encodeField(53, 1);
      case Op::Pad: return 0;
      default: break;
    }
    constexpr unsigned kLockTwoLines = 2;
    uint64_t word = control.address | encodeField(50, control.wordCount - 1) |
                    encodeField(58, 8 + unsigned(control.op)) | kBarrier;
    for (unsigned i = 0; i < control.windows.size(); ++i)
      word |= encodeField(22 + 4 * i, control.windows[i] >> 16) | encodeField(30 + 2 * i, kLockTwoLines) |
              encodeField(34 + 8 * i, 2 * (control.windows[i] & 0xffff));
    return word;
  }

  uint64_t encodeMemoryWrite(const ControlFlowInst& control) const {
    const Inst& inst = control.insts[0];
    const ir::VliwInstInfo fields = inst.fields;
    const uint64_t data = encodeField(15, program_.getRegisterNumber(inst.getSources().first(kChannelCount)));
    constexpr uint64_t kFourDwords = encodeField(30, 3);
    // EXPORT_DONE follows EXPORT, and the MEM_STREAM opcodes are consecutive.
    const unsigned exportOpcode = isEvergreen() ? 0x53 : 0x27, firstStreamOpcode = isEvergreen() ? 0x40 : 0x20;
    constexpr unsigned kMemRatOpcode = 0x56, kMemRatCachelessOpcode = 0x57;
    if (inst.kind == Inst::Kind::Export)
      return fields.bits | encodeField(13, fields.code) | data | kFourDwords |
             encodeField(32, encodeSourceSwizzle(inst)) |
             encodeControlOpcode(control.isLastExport ? exportOpcode + 1 : exportOpcode);
    if (inst.kind == Inst::Kind::StreamOut)
      return fields.bits | data | encodeField(32, 0xfff) | encodeField(44, fields.unit) |
             encodeControlOpcode(firstStreamOpcode + fields.code);
    const bool isCacheless = RatOp(fields.code) == RatOp::StoreRaw || RatOp(fields.code) == RatOp::StoreDword;
    constexpr uint64_t kIndexed = encodeField(13, 1);
    return fields.bits | encodeField(4, fields.code) | kIndexed | data |
           encodeField(23, program_.getRegisterNumber(inst.getSources().subspan(kChannelCount))) |
           encodeField(44, fields.unit) | encodeControlOpcode(isCacheless ? kMemRatCachelessOpcode : kMemRatOpcode);
  }

  uint64_t encodeFetchRegisters(const Inst& inst) const {
    const auto [number, selectors] = program_.getDestination(inst);
    return encodeField(8, inst.fields.unit) | encodeField(16, program_.getRegisterNumber(inst.getSources())) |
           encodeField(32, number) | encodeField(41, encodeSwizzle(selectors));
  }

  void emitFetch(const Inst& inst) {
    if (inst.kind == Inst::Kind::Fetch)
      emitVertexFetch(inst);
    else
      emitTextureFetch(inst);
  }

  void emitVertexFetch(const Inst& inst) {
    constexpr uint8_t kFormats[] = {0x01, 0x05, 0x0d, 0x1d, 0x22};  // indexed by log2 of the byte count
    constexpr uint64_t kNoIndexOffset = encodeField(5, 2), kAsIntegers = encodeField(60, 1),
                       kMegaFetch = encodeField(19, 1);
    const unsigned bytes = inst.fields.code;
    words_.push_back(
        kNoIndexOffset | encodeFetchRegisters(inst) | encodeField(24, program_.getSwizzle(inst.sourceSlots[0])) |
        encodeField(26, isCayman() ? 0 : bytes) | encodeField(54, kFormats[std::countr_zero(bytes)]) | kAsIntegers);
    words_.push_back(inst.fields.bits | (isCayman() ? 0 : kMegaFetch));
  }

  void emitTextureFetch(const Inst& inst) {
    const uint32_t bits = inst.fields.bits;
    uint64_t selectors = encodeSourceSwizzle(inst);
    for (unsigned shift = 0; shift < 3 * kChannelCount; shift += 3)  // a source cannot be masked; read 0
      if ((selectors >> shift & 7) == Program::kMasked) selectors ^= encodeField(shift, 3);
    words_.push_back(inst.fields.code | encodeFetchRegisters(inst) |
                     encodeField(60, bits >> ir::kTextureNormalizedShift));
    words_.push_back(bits % (1 << ir::kTextureNormalizedShift) | encodeField(20, selectors));
  }

  /// Returns the 13-bit operand field for `source`.
  uint64_t encodeSource(Source source, Literals& literals, Windows& windows) const {
    unsigned code = source.value, channel = 0;
    switch (source.kind) {
      case Source::Kind::None:
      case Source::Kind::Special: break;
      case Source::Kind::Register:
        code = regs_[source.getReg()].number;
        channel = regs_[source.getReg()].channel;
        break;
      case Source::Kind::Literal:
      case Source::Kind::Symbol:
        code = selector::kLiteral;
        channel = literals.insert(getLiteralKey(source));
        break;
      case Source::Kind::Constant:
        code = selector::kConstants +
               (windows.insert(source.getConstantWindow()) * kWindowDwords + source.value % kWindowDwords) /
                   kChannelCount;
        channel = source.value % kChannelCount;
        break;
      case Source::Kind::Previous:
        code = selector::kPreviousVector + source.unit / kScalarSlot;
        channel = source.unit % kScalarSlot;
    }
    return code | encodeField(9, source.relative) | encodeField(10, channel) | encodeField(12, source.negate);
  }

  uint64_t encodeAlu(const Inst& inst, Literals& literals, Windows& windows) const {
    constexpr unsigned kSourceBits[] = {0, 13, 32}, kLdsOpcode = 0x11;
    const unsigned code = getEncoding(inst.op, target_);
    uint64_t word =
        encodeField(31, inst.endsBundle) | encodeField(50, inst.bankSwizzle) | encodeField(61, inst.channel);
    for (unsigned i = 0; i < getOpcodeInfo(inst.op).sourceCount; ++i)
      word |= encodeField(kSourceBits[i], encodeSource(inst.sourceSlots[i], literals, windows)) |
              encodeField(32 + i, inst.sourceSlots[i].absolute);
    if (isLds(inst.op)) return word | encodeField(45, kLdsOpcode) | encodeField(53, code);
    const int number = regs_[inst.result].number;
    if (number != kUnallocated) word |= encodeField(53, number) | encodeField(60, inst.relativeResult);
    if (alwaysWritesResult(inst.op)) return word | encodeField(45, code);
    return word | encodeField(34, setsPredicate(inst.op)) | encodeField(36, number != kUnallocated) |
           encodeField(target_.hasFeature(Feature::R700Insts) ? 39 : 40, code);
  }

  void emitBundle(std::span<const Inst> bundle, Literals literals, Windows windows) {
    for (const Inst& inst : bundle) words_.push_back(encodeAlu(inst, literals, windows));
    for (unsigned i = 0; i < literals.size(); ++i) {
      if (i % 2 == 0) words_.push_back(0);
      const auto value = uint32_t(literals[i]);
      if (literals[i] == value)
        words_.back() |= encodeField(i % 2 * 32, value);
      else
        code_.relocations.push_back(
            {8 * (words_.size() - 1) + 4 * (i % 2), value, object::RelocationType::Abs32, 0});
    }
  }

  const Program& program_;
  const IdVector<Reg, RegInfo>& regs_;
  const Target& target_;
  object::MachineCode& code_;
  std::vector<uint64_t> words_;
};

}  // namespace

void encodeProgram(const Program& program, object::MachineCode& code) { Encoder(program, code).encodeAll(); }

}  // namespace riptide::r600
