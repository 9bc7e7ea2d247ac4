// Lowers allocated machine IR to hardware instructions. Blocks are laid out in index order, branches are threaded
// through empty blocks, and a branch to the next block becomes a fall-through.
#include "gcn/post_ra/lower_to_code.h"

#include "gcn/post_ra/prologue.h"
#include "ir/call_abi.h"
#include "isa/image.h"
#include "isa/operands.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;

isa::Op invertBranch(isa::Op branch) {
  static_assert(areConsecutive(
      {s_cbranch_scc0, s_cbranch_scc1, s_cbranch_vccz, s_cbranch_vccnz, s_cbranch_execz, s_cbranch_execnz}));
  return isa::Op(unsigned(s_cbranch_scc0) + ((unsigned(branch) - unsigned(s_cbranch_scc0)) ^ 1));
}

class CodeLowering {
 public:
  CodeLowering(Code& code, const Function& function, const Frame& frame, const object::Module& module)
      : function_(function),
        frame_(frame),
        module_(module),
        target_(module.target),
        code_(code),
        emitter_(code_, target_, frame),
        frameLowering_(function, frame, module, emitter_) {
    code_.isEntryPoint = function_.source->attributes.isEntryPoint();
    code_.labelCount = function_.cfg.size();
    code_.longBranchSgpr = frame.scratchSgprPair;
    code_.insts.reserve(function_.insts.size() * 2 + function_.cfg.size());  // leaves capacity for waits and delays
  }

  void runPass(object::ResourceUsage& resources) {
    findReachableBlocks();
    threadJumps();
    frameLowering_.emitPrologue();
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      if (branchTarget_[block] != block || !isReachable_[block]) continue;
      if (isBranchTarget_[block]) emitter_.emitLabel(block);
      for (InstId id : getExecutedInstructions(block)) {
        const size_t first = code_.insts.size();
        lowerInst(function_[id]);
        if (!function_.source->sourceMap.isTrackingEnabled()) continue;
        for (isa::Inst& emitted : std::span(code_.insts).subspan(first)) emitted.origin = id.index;
      }
      forEachJump(block, [&](isa::Op op, BlockId to) { emitter_.emitBranch(op, to); });
    }
    emitShaderExit();
    computeResourceUsage(resources);
    // Like a caller, the previous chain function may leave outstanding loads and unresolved hazards.
    if (const auto& shader = function_.source->attributes.shader; shader && shader->isChain)
      code_.isEntryPoint = false;
  }

 private:
  bool isNoOp(const Inst& inst) const {
    const std::span<const Operand> operands = function_.getOperands(inst);
    return inst.pseudo == Pseudo::Undef || inst.pseudo == Pseudo::SchedBarrier ||
           (inst.pseudo == Pseudo::Copy && operands[0].code == operands[1].code);
  }

  bool isTailCall(InstId id) const {
    return function_[id].pseudo == Pseudo::Return && ir::ReturnKind(function_[id].aux) == ir::ReturnKind::TailCall;
  }

  /// Returns the instructions of `block` up to and including a tail call, which is not a terminator in the CFG.
  std::span<const InstId> getExecutedInstructions(BlockId block) const {
    const std::span<const InstId> insts = function_.blocks[block];
    if (!endsInTailCall_[block]) return insts;
    return {insts.begin(), std::ranges::find_if(insts, [&](InstId id) { return isTailCall(id); }) + 1};
  }

  void findReachableBlocks() {
    const bool hasTailCalls = std::ranges::any_of(function_.source->calls, [](const ir::CallSite& site) {
      return site.returnKind == ir::ReturnKind::TailCall;
    });
    endsInTailCall_.resize(function_.cfg.size());
    isReachable_.resize(function_.cfg.size(), !hasTailCalls);
    isReachable_[0] = true;
    for (BlockId block = 0; hasTailCalls && block < function_.cfg.size(); ++block) {
      endsInTailCall_[block] =
          std::ranges::any_of(function_.blocks[block], [&](InstId id) { return isTailCall(id); });
      if (!isReachable_[block] || endsInTailCall_[block]) continue;
      for (BlockId succ : function_.cfg[block].succs) isReachable_[succ] = true;
    }
  }

  void threadJumps() {
    const BlockId blockCount = function_.cfg.size();
    branchTarget_.resize(blockCount);
    layoutSuccessor_.resize(blockCount);
    isBranchTarget_.resize(blockCount);
    BlockId next = kNoBlock;
    for (BlockId block = blockCount; block-- > 0;) {
      const auto& succs = function_.cfg[block].succs;
      const bool isEmpty =
          block != 0 && succs.size() == 1 && !function_.cfgInfo.isHeader(block) &&
          std::ranges::all_of(function_.blocks[block], [&](InstId id) { return isNoOp(function_[id]); });
      branchTarget_[block] = !isEmpty ? block : succs[0] < block ? succs[0] : branchTarget_[succs[0]];
      layoutSuccessor_[block] = next;
      if (!isEmpty && isReachable_[block]) next = block;
    }
    for (BlockId block = 0; block < blockCount; ++block)
      if (branchTarget_[block] == block && isReachable_[block])
        forEachJump(block, [&](isa::Op, BlockId to) { isBranchTarget_[to] = true; });
  }

  template <typename Visit>
  void forEachJump(BlockId block, Visit visit) const {
    const auto& succs = function_.cfg[block].succs;
    if (succs.empty() || endsInTailCall_[block]) return;
    BlockId taken = branchTarget_[succs.front()];
    BlockId notTaken = branchTarget_[succs.back()];
    if (taken != notTaken) {
      isa::Op op = function_[function_.blocks[block].back()].op;
      if (taken == layoutSuccessor_[block] || (notTaken <= block && notTaken != layoutSuccessor_[block])) {
        std::swap(taken, notTaken);
        op = invertBranch(op);
      }
      visit(op, taken);
    }
    if (notTaken != layoutSuccessor_[block]) visit(s_branch, notTaken);
  }

  /// Moves the literal of `inst` to the scratch SGPR if it cannot be encoded, and returns that SGPR. Before gfx10,
  /// an instruction that writes a lane mask can have a literal only if the destination is VCC.
  isa::Operand materializeIllegalLiteral(const Inst& inst) {
    if (!inst.hasOperandKind(OperandKind::Constant) || inst.form != isa::Form::E64 ||
        target_.hasFeature(Feature::Vop3Literal))
      return {};
    const Operand& first = function_.getUses(inst)[0];
    const auto isNonVccSgpr = [](const Operand& def) {
      return def.kind == Bank::Sgpr && !def.code.isInRange(reg::kVcc, 2);
    };
    if (first.code != isa::code::kLiteral || std::ranges::none_of(function_.getDefs(inst), isNonVccSgpr)) return {};
    return emitter_.materializeInScratchSgpr(first.value).operand;
  }

  void lowerHardwareInst(const Inst& inst) {
    const isa::Operand literalRegister = materializeIllegalLiteral(inst);
    isa::Inst& out = code_.insts.emplace_back();
    out.op = inst.op;
    out.form = inst.form;
    out.fields = inst.fields;
    const std::span<const Operand> operands = function_.getOperands(inst);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Operand& operand = operands[i];
      if (operand.slot == Operand::kNoSlot) continue;
      if (operand.slot >= std::size(out.src)) {
        if (operand.slot >= Operand::kFirstNsaSlot) {
          checkInvariant(operand.getRegisterIndex() < isa::encoding::kVectorRegisterCount,
                         "the VGPR index of an NSA address operand exceeds its 8-bit field");
          out.nsa[operand.slot - Operand::kFirstNsaSlot] = uint8_t(operand.getRegisterIndex());
        } else if (operand.slot == std::size(out.src) && isa::getOpInfo(inst.op).hasTrait(isa::trait::kScaled)) {
          out.scaleB = {operand.code, operand.dwordCount};
        }
        continue;
      }
      isa::Operand& slot = (i < inst.defCount ? out.dst : out.src)[operand.slot];
      slot = {operand.code, operand.dwordCount, operand.modifiers};
      if (operand.code != isa::code::kLiteral) continue;
      out.literal = operand.value;
      if (operand.kind == OperandKind::FrameSize) {
        out.literal = frameLowering_.getFrameBytes();
        slot = emitter_.makeConstant(out.literal).operand;
      }
    }
    if (literalRegister.isPresent()) {
      out.src[0] = literalRegister;
      out.literal = 0;
    }
    // A permlane swap encodes bound_ctrl in the modifiers of its unused src1.
    if ((out.fields.flags & isa::flag::kBoundCtrl) && isa::getOpInfo(inst.op).hasTrait(isa::trait::kWritesSrc0)) {
      out.fields.flags = 0;
      out.src[1].mods = isa::mod::kHigh;
    }
    // Some processors clobber more image data registers than they write. The assembly syntax omits those.
    if (isa::getOpInfo(out.op).format == isa::Format::Mimg)
      for (isa::Operand* data : {&out.dst[0], &out.src[1]})
        if (data->isPresent()) data->dwordCount = uint8_t(isa::getImageDataDwordCount(out, target_));
    // gfx810 also counts one VGPR per D16 component of a buffer access.
    if (target_.hasFeature(Feature::ImageStoreD16Bug) && isa::isBuffer(isa::getOpInfo(out.op).format))
      for (const isa::Slot data : {isa::kDst0, isa::kSrc1})
        if (isa::getOperand(out, data).isPresent())
          isa::getOperand(out, data).dwordCount = uint8_t(isa::getOperandDwordCount(out, data, target_));
    // A buffer compare-and-swap defines all of its data registers in machine IR, but writes only the first half.
    if (inst.defCount > 1 && isa::isBuffer(isa::getOpInfo(inst.op).format) &&
        isa::getOpInfo(inst.op).hasTrait(isa::trait::kAtomic))
      out.dst[0].dwordCount = isa::getOpInfo(inst.op).dst[0].dwordCount;
  }

  /// Lowers v_movrels or v_movreld. gfx9 lacks them and uses the VGPR indexing mode, in which M0 offsets the
  /// selected operands.
  void lowerRelativeMove(const Inst& inst) {
    constexpr int32_t kIndexesSource = 1, kIndexesResult = 8;
    const bool usesMode = !target_.hasFeature(Feature::Movrel);
    if (usesMode)
      emitter_.emitInst(s_set_gpr_idx_on, {}, {InstEmitter::makeRegister(reg::kM0)},
                        inst.op == v_movrels_b32 ? kIndexesSource : kIndexesResult);
    emitter_.emitInst(usesMode ? v_mov_b32 : inst.op,
                      InstEmitter::makeRegister(function_.getDefs(inst)[0].getRegister()),
                      {InstEmitter::makeRegister(function_.getUses(inst)[0].getRegister())});
    if (usesMode) emitter_.emitInst(s_set_gpr_idx_off, {}, {});
  }

  void lowerAddress(const Inst& inst) {
    using isa::Fixup;
    const PhysicalRegister pair = function_.getDefs(inst)[0].getRegister();
    const auto emitAddressHalf = [&](isa::Op op, unsigned halfIndex, Fixup lowFixup, uint32_t addend) {
      const InstEmitter::Source result = InstEmitter::makeRegister(pair + halfIndex);
      const InstEmitter::Source literal{{isa::code::kLiteral, 1}, addend};
      isa::Inst& emitted = op == s_mov_b32 ? emitter_.emitInst(op, result, {literal})
                                           : emitter_.emitInst(op, result, {result, literal});
      emitted.fixup = halfIndex == 0 ? lowFixup : isa::getHighHalfFixup(lowFixup);
      emitted.symbol = inst.aux;
    };
    // The Mesa and PAL loaders apply absolute relocations. A 32-bit address is an LDS address.
    if (target_.os == Os::Mesa || target_.os == Os::Pal || inst.defCount == 1) {
      for (unsigned halfIndex = 0; halfIndex < inst.defCount; ++halfIndex)
        emitAddressHalf(s_mov_b32, halfIndex, Fixup::Abs32Lo, 0);
      return;
    }
    // Each addend is the byte offset from the result of s_getpc_b64 to the literal.
    emitter_.emitInst(s_getpc_b64, InstEmitter::makeRegister(pair, 2), {});
    const bool needsSignExtension = target_.isAtLeast(Generation::Gfx12);
    if (needsSignExtension)
      emitter_.emitInst(s_sext_i32_i16, InstEmitter::makeRegister(pair + 1), {InstEmitter::makeRegister(pair + 1)});
    const Fixup kind = inst.fields.offset != 0 ? Fixup::GotRel32Lo : Fixup::Rel32Lo;
    emitAddressHalf(s_add_u32, 0, kind, needsSignExtension ? 8 : 4);
    emitAddressHalf(s_addc_u32, 1, kind, needsSignExtension ? 16 : 12);
  }

  void lowerCall(const Inst& call) {
    frameLowering_.emitCallSaveOrRestore(true, call);
    const InstEmitter::Source stackPointer = InstEmitter::makeRegister(abi::kStackPointer);
    const InstEmitter::Source returnAddress = InstEmitter::makeRegister(abi::kReturnAddress, 2);
    const uint32_t frameSize = code_.isEntryPoint ? 0 : frameLowering_.getFrameBytes() * emitter_.getStackScale();
    if (frameSize != 0)
      emitter_.emitInst(s_add_i32, stackPointer, {stackPointer, emitter_.makeConstant(frameSize)});
    const InstEmitter::Source dynamicSize = InstEmitter::makeRegister(abi::kDynamicStackSize);
    if (function_.source->attributes.hasDynamicStack)
      emitter_.emitInst(s_add_i32, stackPointer, {stackPointer, dynamicSize});
    emitter_.emitInst(s_swappc_b64, returnAddress, {returnAddress});
    emitter_.invalidateScratchSgpr();
    if (function_.source->attributes.hasDynamicStack)
      emitter_.emitInst(s_sub_i32, stackPointer, {stackPointer, dynamicSize});
    if (frameSize != 0)
      emitter_.emitInst(s_add_i32, stackPointer, {stackPointer, emitter_.makeConstant(-frameSize)});
    frameLowering_.emitCallSaveOrRestore(false, call);
  }

  void lowerTrap(const Inst& inst) {
    constexpr int32_t kAbort = 2, kInterrupt = 1, kGetDoorbell = 128, kHaltFatally = 5;
    constexpr uint32_t kDoorbellMask = 0x3ff, kQueueWaveAbort = 0x400;
    if (inst.operandCount != 0)
      emitter_.emitInst(s_mov_b64, InstEmitter::makeRegister(reg::kSgpr0, 2),
                        {InstEmitter::makeRegister(function_.getUses(inst)[0].getRegister(), 2)});
    emitter_.emitInst(s_trap, {}, {}, inst.fields.offset);
    if (inst.fields.offset != kAbort || !target_.hasFeature(Feature::Trap2NopBug)) return;
    // If the hardware ignored s_trap, emulate the trap handler.
    const InstEmitter::Source doorbell = emitter_.acquireScratchSgprs();
    emitter_.emitInst(s_sendmsg_rtn_b32, doorbell, {}, kGetDoorbell);
    emitter_.emitInst(s_and_b32, doorbell, {doorbell, emitter_.makeConstant(kDoorbellMask)});
    emitter_.emitInst(s_or_b32, InstEmitter::makeRegister(reg::kM0),
                      {doorbell, emitter_.makeConstant(kQueueWaveAbort)});
    emitter_.emitInst(s_sendmsg, {}, {}, kInterrupt);
    emitter_.emitLabel(code_.labelCount);
    emitter_.emitInst(s_sethalt, {}, {}, kHaltFatally);
    emitter_.emitBranch(s_branch, code_.labelCount++);
  }

  uint32_t getOrCreateLabel(std::optional<uint32_t>& label) {
    if (!label) label = code_.labelCount++;
    return *label;
  }

  void lowerReturn(ir::ReturnKind kind) {
    const bool isChain = kind == ir::ReturnKind::Chain;
    const PhysicalRegister target = isChain                            ? abi::kChainTarget
                                    : kind == ir::ReturnKind::TailCall ? abi::kTailCallTarget
                                                                       : abi::kReturnAddress;
    if (!isChain && function_.source->attributes.endsProgram()) {
      emitter_.emitInst(s_endpgm, {}, {});
      return;
    }
    frameLowering_.emitEpilogue(isChain);
    if (isChain)
      emitter_.emitInst(getLaneMaskOpcode(s_mov_b32, target_), emitter_.makeExecOperand(),
                        {InstEmitter::makeRegister(abi::kChainExec, target_.getLaneMaskDwordCount())});
    if (isChain || !code_.isEntryPoint)
      emitter_.emitInst(s_setpc_b64, {}, {InstEmitter::makeRegister(target, 2)});
    else
      emitter_.emitBranch(s_branch, getOrCreateLabel(epilogLabel_));
  }

  /// Emits the early exit for a wave whose lanes are all killed, then the label at which the driver appends its
  /// epilog.
  void emitShaderExit() {
    if (earlyExitLabel_) {
      emitter_.emitLabel(*earlyExitLabel_);
      const auto& shader = function_.source->attributes.shader;
      if (shader && shader->nullExport) {
        emitter_.emitInst(getLaneMaskOpcode(s_mov_b32, target_), emitter_.makeExecOperand(),
                          {emitter_.makeConstant(0, target_.getLaneMaskDwordCount())});
        emitter_.emitInst(isa::Op::exp, {}, {}, *shader->nullExport).fields.flags =
            isa::flag::kDone | (target_.isAtLeast(Generation::Gfx11) ? 0 : isa::flag::kValidMask);
      }
      emitter_.emitInst(s_endpgm, {}, {});
    }
    if (!epilogLabel_) return;
    if (code_.insts.back().op == s_branch && uint32_t(code_.insts.back().fields.offset) == *epilogLabel_)
      code_.insts.pop_back();
    emitter_.emitLabel(*epilogLabel_);
  }

  void lowerInst(const Inst& inst) {
    const std::span<const Operand> operands = function_.getOperands(inst);
    switch (inst.pseudo) {
      case Pseudo::None:
        return inst.op == v_movrels_b32 || inst.op == v_movreld_b32 ? lowerRelativeMove(inst)
                                                                    : lowerHardwareInst(inst);
      case Pseudo::Copy: {
        const Operand& from = operands[1];
        return emitter_.emitMove(operands[0].getRegister(), from.kind == OperandKind::Constant
                                                                ? emitter_.makeConstant(from.value)
                                                                : InstEmitter::makeRegister(from.getRegister()));
      }
      case Pseudo::ParallelCopy: {
        llvm::SmallVector<InstEmitter::Move, 16> moves;
        for (unsigned i = 0; i < inst.defCount; ++i)
          moves.push_back({operands[i].getRegister(), operands[inst.defCount + i].getRegister()});
        return emitter_.emitParallelCopy(moves);
      }
      case Pseudo::Spill:
      case Pseudo::Reload:
        return frameLowering_.emitSpillOrReload(inst.pseudo == Pseudo::Spill, operands[0], inst.aux);
      case Pseudo::Address: return lowerAddress(inst);
      case Pseudo::Call: return lowerCall(inst);
      case Pseudo::Return: return lowerReturn(ir::ReturnKind(inst.aux));
      case Pseudo::EarlyTerminate: return emitter_.emitBranch(s_cbranch_scc0, getOrCreateLabel(earlyExitLabel_));
      case Pseudo::ExecModeCopy:
      case Pseudo::Kill:
      case Pseudo::LiveMask:
      case Pseudo::SkipIfNoLanes:
        throwInternalError("an exec-mask pseudo-instruction was not expanded before lowering");
      case Pseudo::Asm:
        emitter_.invalidateScratchSgpr();
        return appendInlineAsm(code_, function_, inst, module_, code_.insts.size());
      case Pseudo::SoftWait: return appendSoftWait(code_.insts, target_, inst.fields.offset);
      case Pseudo::Trap: return lowerTrap(inst);
      case Pseudo::Undef:
      case Pseudo::Entry:
      case Pseudo::Branch:
      case Pseudo::SchedBarrier: return;
    }
  }

  void computeResourceUsage(object::ResourceUsage& resources) {
    RegisterSet sgprs = frame_.writtenRegisters[unsigned(Bank::Sgpr)];
    RegisterSet vgprs = frame_.writtenRegisters[unsigned(Bank::Vgpr)] | frame_.wwmVgprs;
    if (const auto& shader = function_.source->attributes.shader)
      vgprs |= RegisterSet::makeRange(0, shader->inputVgprCount);
    if (emitter_.hasUsedScratchSgprs()) sgprs.insert(frame_.scratchSgprPair.getIndex() + 1);
    if (!code_.isEntryPoint) sgprs.insert(abi::kStackPointer.getIndex());
    for (const PhysicalRegister vgpr : frame_.sgprSpillVgprs) vgprs.insert(vgpr.getIndex());
    resources.sgprCount = uint16_t((sgprs & RegisterSet::makeRange(0, kMaxSgprCount)).getUpperBound());
    resources.vgprCount = code_.vgprCount = uint16_t(vgprs.getUpperBound());
    resources.agprCount = uint16_t(frame_.writtenRegisters[unsigned(Bank::Agpr)].getUpperBound());
    resources.usesVcc = sgprs.getUpperBound() > kMaxSgprCount || !frame_.sgprSpillVgprs.empty() ||
                        !function_.source->inlineAsms.empty();
    resources.usesFlatScratch = frame_.scratchInputs.flatInit.has_value();
    resources.scratchBytes = frameLowering_.getFrameBytes();
    resources.dynamicStack = function_.source->attributes.hasDynamicStack;
    resources.sgprSpillCount = frame_.spillSlotCounts[unsigned(Bank::Sgpr)];
    resources.vgprSpillCount =
        frame_.spillSlotCounts[unsigned(Bank::Vgpr)] + frame_.spillSlotCounts[unsigned(Bank::Agpr)];
  }

  const Function& function_;
  const Frame& frame_;
  const object::Module& module_;
  const Target& target_;
  Code& code_;
  InstEmitter emitter_;
  FrameLowering frameLowering_;
  std::vector<BlockId> branchTarget_;  // each block's target after threading through empty blocks
  std::vector<BlockId> layoutSuccessor_;
  std::vector<bool> isBranchTarget_;
  std::vector<bool> isReachable_;
  std::vector<bool> endsInTailCall_;
  std::optional<uint32_t> earlyExitLabel_;
  std::optional<uint32_t> epilogLabel_;
};

}  // namespace

void lowerToCode(Code& code, const Function& function, const Frame& frame, const object::Module& module,
                 object::ResourceUsage& resources) {
  CodeLowering(code, function, frame, module).runPass(resources);
}

}  // namespace riptide::gcn
