// Executes branches, calls, barriers, messages and hardware register accesses. Instructions that affect only timing
// are no-ops.
#include "sim/exec/decoded_inst.h"
#include "sim/exec/operands.h"

namespace riptide::sim {
namespace {

constexpr unsigned kTrapDebug = 3;
constexpr unsigned kMessageDeallocVgprs = 3;
constexpr unsigned kMessageGetRealtime = 0x83;

enum HardwareRegister : uint8_t {
  kMode = 1,
  kStatus = 2,
  kMemoryBases = 15,
  kFlatScratchLow = 20,
  kFlatScratchHigh = 21
};

void branchIf(Wave& wave, const DecodedInst& decoded, bool isTaken) {
  if (isTaken) wave.pc += 4 * int64_t{int16_t(decoded.inst.fields.offset)};
}

void jumpToAddress(Wave& wave, uint64_t address) {
  const std::vector<uint64_t>& callees = wave.machine.callees;
  const uint64_t index = std::rotr(address - getCalleeAddress(0), 2);  // out of range if misaligned
  wave.pc = index < callees.size() ? callees[index] : address;
  if (address == kExitAddress) wave.state = Wave::State::Ended;
}

void setResult(Wave& wave, const DecodedInst& decoded, uint64_t value) {
  wave.setScalar(decoded.inst.dst[0].getRegister(), value, decoded.inst.dst[0].dwordCount);
}

uint64_t readSource(const Wave& wave, const DecodedInst& decoded) {
  return readScalar(wave, decoded.inst, decoded.inst.src[0]);
}

uint32_t insertBits(uint32_t word, unsigned firstBit, unsigned bitCount, uint32_t value) {
  const uint32_t mask = makeLowMask(bitCount) << firstBit;
  return (word & ~mask) | (value << firstBit & mask);
}

void signalBarrier(Wave& wave) {
  ++wave.group.arrivedWaveCount;
  wave.awaitedBarrier = wave.group.passedBarrierCount + 1;
}

/// Returns the wave's clock. It advances per read, not per instruction, so its values do not depend on the
/// compiler.
uint64_t readClock(Wave& wave) { return wave.clock += 1 << 20; }

struct RegisterField {
  unsigned id, firstBit, bitCount;
  explicit RegisterField(const DecodedInst& decoded)
      : id(extractBits(decoded.inst.fields.offset, 0, 6)),
        firstBit(extractBits(decoded.inst.fields.offset, 6, 5)),
        bitCount(extractBits(decoded.inst.fields.offset, 11, 5) + 1) {}
};

/// Returns the storage of hardware register `id`, or null if the simulator does not model it as writable state.
uint32_t* findHardwareRegister(Wave& wave, unsigned id) {
  if (id == kMode) return &wave.mode;
  const bool isFlatScratch =
      wave.target.isAtLeast(Generation::Gfx10) && (id == kFlatScratchLow || id == kFlatScratchHigh);
  return isFlatScratch ? &wave.getScalar(reg::kFlatScratch + (id - kFlatScratchLow)) : nullptr;
}

/// Executes s_getreg. Unmodelled registers, such as hardware IDs and cycle counters, read as 0.
void executeGetreg(Wave& wave, const DecodedInst& decoded) {
  const RegisterField field(decoded);
  uint32_t value = 0;
  if (const uint32_t* stored = findHardwareRegister(wave, field.id))
    value = *stored;
  else if (field.id == kStatus && !wave.target.isAtLeast(Generation::Gfx12))
    value = wave.scc | (wave.getExec() == 0) << 9 | (wave.getLaneMask(reg::kVcc) == 0) << 10;
  else if (field.id == kMemoryBases)
    value = kPrivateAperture >> 16 | kSharedAperture;
  setResult(wave, decoded, extractBits(value, field.firstBit, field.bitCount));
}

void executeSetreg(Wave& wave, const DecodedInst& decoded) {
  const RegisterField field(decoded);
  if (uint32_t* stored = findHardwareRegister(wave, field.id))
    *stored = insertBits(*stored, field.firstBit, field.bitCount, readSource(wave, decoded));
}

void setM0Field(Wave& wave, unsigned firstBit, unsigned bitCount, uint32_t value) {
  wave.getScalar(reg::kM0) = insertBits(wave.getM0(), firstBit, bitCount, value);
}

void sendMessage(Wave& wave, const DecodedInst& decoded) {
  const auto id = uint16_t(decoded.inst.fields.offset);
  if (id == kMessageDeallocVgprs && wave.target.isAtLeast(Generation::Gfx11)) return;
  wave.machine.messages.push_back({id, wave.getM0()});
}

void executeTrap(Wave& /*wave*/, const DecodedInst& decoded) {
  if (uint8_t(decoded.inst.fields.offset) != kTrapDebug) throw Fault(Fault::Kind::Trap, "the program trapped");
}

/// These instructions are no-ops, because simulated operations complete immediately and vector memory is coherent.
constexpr std::string_view kNoOpMnemonics =
    "s_nop v_nop ds_nop v_pipeflush v_clrexcp s_clause s_delay_alu s_version s_setprio s_wakeup s_incperflevel "
    "s_decperflevel s_ttracedata s_ttracedata_imm s_set_inst_prefetch_distance s_cbranch_cdbgsys "
    "s_cbranch_cdbguser "
    "s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user s_icache_inv s_gl1_inv s_atc_probe s_atc_probe_buffer "
    "s_buffer_prefetch_data buffer_gl0_inv buffer_gl1_inv buffer_inv buffer_invl2 buffer_wbl2 buffer_wbinvl1 "
    "buffer_wbinvl1_vol buffer_wbinvl1_sc global_inv global_wb global_wbinv";
constexpr std::string_view kNoOpPrefixes[] = {"s_wait", "s_dcache_", "s_prefetch_"};

constexpr HandlerRow kHandlers[] = {
    {"s_branch", [](Wave& wave, const DecodedInst& decoded) { branchIf(wave, decoded, true); }},
    {"s_cbranch_scc0", [](Wave& wave, const DecodedInst& decoded) { branchIf(wave, decoded, !wave.scc); }},
    {"s_cbranch_scc1", [](Wave& wave, const DecodedInst& decoded) { branchIf(wave, decoded, wave.scc); }},
    {"s_cbranch_vccz",
     [](Wave& wave, const DecodedInst& decoded) { branchIf(wave, decoded, !wave.getLaneMask(reg::kVcc)); }},
    {"s_cbranch_vccnz",
     [](Wave& wave, const DecodedInst& decoded) { branchIf(wave, decoded, wave.getLaneMask(reg::kVcc)); }},
    {"s_cbranch_execz", [](Wave& wave, const DecodedInst& decoded) { branchIf(wave, decoded, !wave.getExec()); }},
    {"s_cbranch_execnz", [](Wave& wave, const DecodedInst& decoded) { branchIf(wave, decoded, wave.getExec()); }},
    {"s_getpc_b64", [](Wave& wave, const DecodedInst& decoded) { setResult(wave, decoded, wave.pc); }},
    {"s_setpc_b64", [](Wave& wave, const DecodedInst& decoded) { jumpToAddress(wave, readSource(wave, decoded)); }},
    {"s_swappc_b64",
     [](Wave& wave, const DecodedInst& decoded) {
       const uint64_t callee = readSource(wave, decoded);
       setResult(wave, decoded, wave.pc);
       jumpToAddress(wave, callee);
     }},
    {"s_call_b64",
     [](Wave& wave, const DecodedInst& decoded) {
       setResult(wave, decoded, wave.pc);
       branchIf(wave, decoded, true);
     }},
    {"s_endpgm s_endpgm_saved s_endpgm_ordered_ps_done",
     [](Wave& wave, const DecodedInst& decoded) {
       // The next address may be `Machine::endAddress`, the start of a shader epilog.
       wave.pc = decoded.address;
       wave.state = Wave::State::Ended;
     }},
    {"s_trap", executeTrap},
    {"s_sethalt s_sendmsghalt",
     [](Wave&, const DecodedInst&) { throw Fault(Fault::Kind::Trap, "the wave executed a halt instruction"); }},
    {"s_code_end v_illegal",
     [](Wave&, const DecodedInst&) {
       throw Fault(Fault::Kind::InvalidAccess, "the wave executed s_code_end or v_illegal");
     }},

    {"s_sleep s_sleep_var", [](Wave& wave, const DecodedInst&) { wave.state = Wave::State::Yielding; }},
    {"s_barrier",
     [](Wave& wave, const DecodedInst&) {
       signalBarrier(wave);
       wave.state = Wave::State::AtBarrier;
     }},
    {"s_barrier_signal", [](Wave& wave, const DecodedInst&) { signalBarrier(wave); }},
    {"s_barrier_signal_isfirst",
     [](Wave& wave, const DecodedInst&) {
       wave.scc = wave.group.arrivedWaveCount == 0;
       signalBarrier(wave);
     }},
    {"s_get_barrier_state",
     [](Wave& wave, const DecodedInst& decoded) {
       constexpr uint32_t kValid = 1;
       setResult(wave, decoded, wave.group.arrivedWaveCount << 16 | wave.group.liveWaveCount << 4 | kValid);
     }},
    {"s_barrier_wait", [](Wave& wave, const DecodedInst&) { wave.state = Wave::State::AtBarrier; }},

    {"s_dcache_inv s_dcache_inv_vol",
     [](Wave& wave, const DecodedInst&) { wave.machine.scalarCache.invalidate(); }},

    {"s_sendmsg", sendMessage},
    {"s_sendmsg_rtn_b32 s_sendmsg_rtn_b64",
     [](Wave& wave, const DecodedInst& decoded) {
       setResult(wave, decoded, uint8_t(decoded.inst.fields.offset) == kMessageGetRealtime ? readClock(wave) : 0);
     }},
    {"s_memtime s_memrealtime",
     [](Wave& wave, const DecodedInst& decoded) { setResult(wave, decoded, readClock(wave)); }},
    {"s_get_waveid_in_workgroup",
     [](Wave& wave, const DecodedInst& decoded) { setResult(wave, decoded, wave.index); }},

    {"s_getreg_b32", executeGetreg},
    {"s_setreg_b32 s_setreg_imm32_b32", executeSetreg},
    {"s_round_mode",
     [](Wave& wave, const DecodedInst& decoded) {
       wave.mode = insertBits(wave.mode, 0, 4, decoded.inst.fields.offset);
     }},
    {"s_denorm_mode",
     [](Wave& wave, const DecodedInst& decoded) {
       wave.mode = insertBits(wave.mode, 4, 4, decoded.inst.fields.offset);
     }},
    {"s_set_gpr_idx_on",
     [](Wave& wave, const DecodedInst& decoded) {
       setM0Field(wave, 0, 8, readSource(wave, decoded));
       setM0Field(wave, 12, 4, decoded.inst.fields.offset);
       wave.mode |= mode::kGprIndexing;
     }},
    {"s_set_gpr_idx_idx",
     [](Wave& wave, const DecodedInst& decoded) { setM0Field(wave, 0, 8, readSource(wave, decoded)); }},
    {"s_set_gpr_idx_mode",
     [](Wave& wave, const DecodedInst& decoded) { setM0Field(wave, 12, 4, decoded.inst.fields.offset); }},
    {"s_set_gpr_idx_off", [](Wave& wave, const DecodedInst&) { wave.mode &= ~mode::kGprIndexing; }},
};

}  // namespace

DecodedInst::Handler bindControl(DecodedInst& /*decoded*/, std::string_view name, const Target& /*target*/) {
  if (const HandlerRow* row = findRow(kHandlers, name)) return row->execute;
  const DecodedInst::Handler executeNoOp = [](Wave&, const DecodedInst&) {};
  for (const std::string_view prefix : kNoOpPrefixes)
    if (name.starts_with(prefix)) return executeNoOp;
  return containsWord(kNoOpMnemonics, name) ? executeNoOp : nullptr;
}

}  // namespace riptide::sim
