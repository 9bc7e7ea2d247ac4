// Recursive-traversal disassembly, so that padding and data between instructions are never decoded as code.
#include "check/function.h"

#include <algorithm>

#include "isa/constants.h"

namespace riptide::check {
namespace {

using namespace isa;
using namespace sim;

constexpr PhysicalRegister kReturnAddressSgpr = PhysicalRegister::makeSgpr(30);

/// Tracks PC-relative addresses that `s_getpc_b64`, `s_add_u32` and `s_addc_u32` compute in straight-line code, as
/// long branches and calls do.
class PcRelativeTracker {
 public:
  /// Returns whether `inst` completes an address computation.
  bool visitInst(const Inst& inst, uint64_t nextAddress) {
    if (inst.op == Op::s_getpc_b64) {
      *this = PcRelativeTracker();
      pair_ = inst.dst[0].getRegister();
      address_ = nextAddress;
    } else if (inst.op == Op::s_add_u32 && addsConstantTo(inst, pair_)) {
      address_ += getConstantOperand(inst);
    } else if (inst.op == Op::s_addc_u32 && addsConstantTo(inst, pair_ + 1)) {
      address_ += uint64_t{getConstantOperand(inst)} << 32;
      isComplete_ = true;
      return true;
    } else if (inst.op != Op::s_sext_i32_i16 && inst.dst[0].isPresent() &&
               RegisterRange{inst.dst[0].getRegister(), inst.dst[0].dwordCount}.overlaps({pair_, 2})) {
      *this = PcRelativeTracker();
    }
    return false;
  }

  uint64_t getAddress() const { return address_; }
  std::optional<uint64_t> getAddressIn(Operand pair) const {
    return isComplete_ && pair.code == pair_ ? std::optional(address_) : std::nullopt;
  }

 private:
  static bool addsConstantTo(const Inst& inst, PhysicalRegister sgpr) {
    return inst.dst[0].code == sgpr && inst.src[0].code == sgpr &&
           (inst.src[1].isLiteral() || inst.src[1].code.isInlineConstant());
  }
  static uint32_t getConstantOperand(const Inst& inst) {
    return inst.src[1].isLiteral() ? inst.literal
                                   : uint32_t(getInlineConstantValue(inst.src[1].code, OperandType::B32));
  }

  PhysicalRegister pair_ = kHwReg0;
  uint64_t address_ = 0;
  bool isComplete_ = false;
};

bool endsProgram(Op op) {
  return op == Op::s_endpgm || op == Op::s_endpgm_saved || op == Op::s_endpgm_ordered_ps_done ||
         op == Op::s_code_end || op == Op::s_rfe_b64 || op == Op::s_rfe_restore_b64;
}

/// Returns whether `inst` is a hazard mitigation that may precede a jump. None changes a register value.
bool isWaitOrNoOp(const Inst& inst) {
  const bool copiesToItself = inst.dst[0].code == inst.src[0].code;
  return getOpInfo(inst.op).format == Format::Sopp || inst.op == Op::s_waitcnt_vscnt || inst.op == Op::v_nop ||
         (inst.op == Op::s_mov_b32 && inst.dst[0].code == reg::kNull) ||
         (inst.op == Op::v_mov_b32 && copiesToItself) ||
         (inst.op == Op::v_xor3_b32 && copiesToItself && inst.src[1].code == inst.src[2].code);
}

bool canFallThrough(ControlFlow flow) {
  return flow == ControlFlow::Next || flow == ControlFlow::Branch || flow == ControlFlow::Call;
}
bool hasDestination(ControlFlow flow) { return flow == ControlFlow::Branch || flow == ControlFlow::Jump; }

}  // namespace

Function::Function(const CodeObject& object, const Target& target, const Decoder& decoder, uint64_t entry,
                   uint64_t end)
    : object_(object), target_(target), entry_(entry), end_(end) {
  std::vector<bool> visited((end - entry + 3) / 4);
  const auto decodeWorklist = [&](std::vector<uint64_t> worklist) {
    while (!worklist.empty()) {
      const uint64_t address = worklist.back();
      worklist.pop_back();
      decodePath(address, decoder, visited, worklist);
    }
    std::ranges::sort(decoded_, {}, &DecodedInst::address);
  };
  decodeWorklist({entry});
  decodeWorklist(findIndirectTargets(decoder));
  buildInstructions();
  buildCfg();
  isCallable_ = hasReturnOrTailCall();
}

/// Returns the start of each gap between reachable instructions that decodes entirely as code. Only an indirect
/// jump can reach such a gap.
std::vector<uint64_t> Function::findIndirectTargets(const Decoder& decoder) const {
  const auto isCode = [&](std::span<const uint8_t> bytes) {
    while (!bytes.empty()) {
      const std::optional<isa::DecodedInst> decoded = decoder.decodeInst(bytes);
      if (!decoded || std::ranges::count(bytes.first(4), 0) == 4) return false;  // zeros are padding
      bytes = bytes.subspan(decoded->byteCount);
    }
    return true;
  };
  std::vector<uint64_t> targets;
  for (size_t i = 1; i < decoded_.size(); ++i) {
    const uint64_t gap = decoded_[i - 1].address + decoded_[i - 1].size;
    if (gap >= decoded_[i].address) continue;
    const std::span<const uint8_t> bytes = object_.getBytesAt(gap).first(decoded_[i].address - gap);
    if (isCode(bytes) && decoder.decodeInst(bytes)->insts[0].op != Op::s_nop) targets.push_back(gap);
  }
  return targets;
}

void Function::decodePath(uint64_t address, const Decoder& decoder, std::vector<bool>& visited,
                          std::vector<uint64_t>& worklist) {
  const std::span<const uint8_t> code = object_.getBytesAt(entry_).first(end_ - entry_);
  PcRelativeTracker pcRelative;
  while (containsAddress(address) && !visited[(address - entry_) / 4]) {
    visited[(address - entry_) / 4] = true;
    const std::optional<isa::DecodedInst> decoded = decoder.decodeInst(code.subspan(address - entry_));
    if (!decoded) return decodeErrors_.push_back({address, "reachable bytes do not decode as an instruction"});
    DecodedInst& record = decoded_.emplace_back(
        DecodedInst{address, 0, uint32_t(insts_.size()), uint8_t(decoded->byteCount), ControlFlow::Next});
    insts_.insert(insts_.end(), decoded->insts, decoded->insts + decoded->instCount);
    address += decoded->byteCount;
    classifyControlFlow(record, pcRelative.getAddressIn(decoded->insts[0].src[0]));
    if (pcRelative.visitInst(decoded->insts[0], address)) computedAddresses_.push_back(pcRelative.getAddress());
    if (hasDestination(record.flow)) worklist.push_back(record.destination);
    if (!canFallThrough(record.flow)) return;
  }
}

void Function::classifyControlFlow(DecodedInst& record, std::optional<uint64_t> computedAddress) {
  const Inst& inst = insts_[record.instIndex];
  record.destination = record.address + record.size + 4 * int64_t{inst.fields.offset};
  if (inst.op == Op::s_swappc_b64 || inst.op == Op::s_call_b64) {
    record.flow = ControlFlow::Call;
    if (inst.op == Op::s_call_b64) computedAddresses_.push_back(record.destination);
  } else if (inst.op == Op::s_setpc_b64) {
    record.destination = computedAddress.value_or(0);
    const bool isLongBranch = containsAddress(record.destination) && record.destination != entry_;
    const bool returns = !computedAddress && inst.src[0].code == kReturnAddressSgpr;
    record.flow = isLongBranch ? ControlFlow::Jump : returns ? ControlFlow::Return : ControlFlow::TailCall;
  } else if (getOpInfo(inst.op).immediate == Immediate::Branch) {
    record.flow = inst.op == Op::s_branch ? ControlFlow::Jump : ControlFlow::Branch;
    // A branch to `end_` is valid: it targets an empty unreachable block, or a shader's epilogue.
    if (!containsAddress(record.destination) && record.destination != end_)
      decodeErrors_.push_back({record.address, "branch target is outside the function"});
  } else if (endsProgram(inst.op)) {
    record.flow = ControlFlow::End;
  }
}

void Function::buildInstructions() {
  std::vector<size_t> accessEndIndices;
  for (const DecodedInst& record : decoded_) {
    appendAccesses(accesses_, insts_[record.instIndex], target_);
    if (insts_[record.instIndex].form == Form::DualX)
      appendAccesses(accesses_, insts_[record.instIndex + 1], target_);
    accessEndIndices.push_back(accesses_.size());
  }
  instructions_.reserve(decoded_.size());
  for (size_t i = 0, begin = 0; i < decoded_.size(); begin = accessEndIndices[i++]) {
    const std::span<const RegisterAccess> accesses =
        std::span(accesses_).subspan(begin, accessEndIndices[i] - begin);
    instructions_.push_back(
        {decoded_[i].address, &insts_[decoded_[i].instIndex], &target_, accesses, decoded_[i].flow});
  }
}

void Function::buildCfg() {
  const auto findInstIndex = [&](uint64_t address) {
    const auto found = std::ranges::lower_bound(decoded_, address, {}, &DecodedInst::address);
    return found != decoded_.end() && found->address == address ? size_t(found - decoded_.begin())
                                                                : decoded_.size();
  };
  std::vector<bool> startsBlock(decoded_.size() + 1);
  for (size_t i = 0; i < decoded_.size(); ++i) {
    const DecodedInst& record = decoded_[i];
    if (hasDestination(record.flow)) startsBlock[findInstIndex(record.destination)] = true;
    const bool isAdjacentToNext =
        i + 1 < decoded_.size() && decoded_[i + 1].address == record.address + record.size;
    if (record.flow == ControlFlow::Next && isAdjacentToNext) continue;
    startsBlock[i + 1] = true;
    startsBlock[findInstIndex(record.address + record.size)] = true;
  }
  std::vector<uint32_t> blockIndices(decoded_.size() + 1, Block::kNone);
  for (uint32_t i = 0; i < decoded_.size(); ++i) {
    if (i == 0 || startsBlock[i]) blocks_.push_back({.begin = i});
    blocks_.back().end = i + 1;
    blockIndices[i] = uint32_t(blocks_.size() - 1);
  }
  for (Block& block : blocks_) {
    const DecodedInst& last = decoded_[block.end - 1];
    if (canFallThrough(last.flow)) block.successors[0] = blockIndices[findInstIndex(last.address + last.size)];
    if (hasDestination(last.flow)) block.successors[1] = blockIndices[findInstIndex(last.destination)];
  }
}

bool Function::reachesEpilogue(uint32_t index) const {
  const DecodedInst& record = decoded_[index];
  const bool fallsThrough = record.flow == ControlFlow::Next || record.flow == ControlFlow::Branch;
  return !isCallable_ && ((fallsThrough && record.address + record.size == end_) ||
                          (hasDestination(record.flow) && record.destination == end_));
}

bool Function::hasReturnOrTailCall() const {
  // A jump directly after a write of EXEC is a chain call, which is also valid in a shader.
  const auto setsExec = [&](size_t index) {
    while (index > 0 && isWaitOrNoOp(*instructions_[index].inst)) --index;
    const isa::Operand result = insts_[decoded_[index].instIndex].dst[0];
    return result.isPresent() && result.code == reg::kExec;
  };
  for (size_t i = 0; i < decoded_.size(); ++i)
    if (decoded_[i].flow == ControlFlow::Return ||
        (decoded_[i].flow == ControlFlow::TailCall && !(i > 0 && setsExec(i - 1))))
      return true;
  return false;
}

std::vector<uint64_t> Function::getPossibleCallees() const {
  const auto isCall = [](const DecodedInst& record) {
    return record.flow == ControlFlow::Call || record.flow == ControlFlow::TailCall;
  };
  return std::ranges::any_of(decoded_, isCall) ? computedAddresses_ : std::vector<uint64_t>{};
}

std::string Function::describeInstruction(const Instruction& instruction) const {
  return "`" + instruction.toString() + "` at " + object_.formatAddress(instruction.address);
}

}  // namespace riptide::check
