// Tests the R600 verifiers: each accepts correct code, and rejects one corruption of it with a specific message.
#include <gtest/gtest.h>

#include "llvm/ADT/STLExtras.h"
#include "r600/passes.h"
#include "r600/verify/verify.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

using enum Opcode;
using Marker = ControlMarker;

void expectError(llvm::function_ref<void()> verify, std::string_view expected) {
  try {
    verify();
    ADD_FAILURE() << "the verifier accepts the corrupted function; expected: " << expected;
  } catch (const InternalError& error) {
    EXPECT_TRUE(std::string_view(error.what()).find(expected) != std::string_view::npos) << error.what();
  }
}

Source makeConstant(uint32_t dword) { return {.kind = Source::Kind::Constant, .value = dword}; }

class R600Verifier : public testing::Test {
 protected:
  void SetUp() override { function_.blocks.emplace_back(); }

  std::vector<Inst>& getInsts(size_t block = 0) { return function_.blocks[block].insts; }
  RegInfo& getRegInfo(Source source) { return function_.regs[source.getReg()]; }

  Source addInput(int8_t channel = 0) {
    return Source::fromReg(function_.addReg({.channel = channel, .number = int16_t(function_.registerCount++)}));
  }

  Inst& appendInst(Opcode op, std::initializer_list<Source> sources) {
    Inst& inst = function_.blocks.back().insts.emplace_back();
    inst.op = op;
    inst.hasSideEffects = true;
    inst.sourceCount = uint8_t(sources.size());
    llvm::copy(sources, inst.sourceSlots.begin());
    return inst;
  }

  Source emitAlu(Opcode op, std::initializer_list<Source> sources, Reg result = {}) {
    Inst& inst = appendInst(op, sources);
    inst.result = result ? result : function_.addReg();
    inst.resultCount = 1;
    return Source::fromReg(inst.result);
  }

  Source emitFetch(Source address) {
    const Source result = emitAlu(MOV, {address});
    function_.blocks.back().insts.back().kind = Inst::Kind::Fetch;
    function_.blocks.back().insts.back().order = Inst::MemoryOrder::Reads;
    return result;
  }

  void emitWrite(Inst::Kind kind, std::initializer_list<Source> sources) {
    Inst& inst = appendInst(MOV, sources);
    inst.kind = kind;
    inst.order = Inst::MemoryOrder::Writes;
  }

  void endBlock(Marker marker) {
    if (marker == Marker::If || marker == Marker::BreakIf)
      appendInst(PRED_SETE_INT, {Source::fromBits(0), Source::fromBits(1)});
    function_.blocks.back().marker = marker;
    function_.blocks.emplace_back();
  }

  void buildIfElseInLoop() {
    for (Marker marker : {Marker::Loop, Marker::If, Marker::Else, Marker::EndIf, Marker::BreakIf, Marker::EndLoop})
      endBlock(marker);
    verifyMachineIr(function_);
  }

  /// Runs the passes after selection, and verifies each result.
  void compileFunction() {
    coalesceCopies(function_);
    verifyMachineIr(function_);
    unscheduled_ = function_;
    scheduleFunction(function_, target_);
    verifyClauses(function_, target_);
    verifyDependences(unscheduled_, function_);
    allocateRegisters(function_);
    verifyAllocation(function_);
  }

  /// Makes one bundle of all instructions in the first block.
  void mergeBundles() {
    for (Inst& inst : getInsts()) inst.endsBundle = &inst == &getInsts().back();
  }

  void mergeClauses() {
    for (Inst& inst : getInsts()) inst.startsClause = &inst == &getInsts().front();
  }

  void setChannel(Inst& inst, int8_t channel) { inst.channel = function_.regs[inst.result].channel = channel; }

  void expectMachineIrError(std::string_view expected) {
    expectError([&] { verifyMachineIr(function_); }, expected);
  }
  void expectClauseError(std::string_view expected) {
    expectError([&] { verifyClauses(function_, target_); }, expected);
  }
  void expectDependenceError(std::string_view expected) {
    expectError([&] { verifyDependences(unscheduled_, function_); }, expected);
  }
  void expectAllocationError(std::string_view expected) {
    expectError([&] { verifyAllocation(function_); }, expected);
  }

  Target target_ = makeTarget("r600--", "cypress", "");
  Function function_;
  Function unscheduled_;
};

// ---- Control flow and definitions

TEST_F(R600Verifier, DetectsUnbalancedMarkers) {
  buildIfElseInLoop();
  const Function correct = function_;
  const auto expectErrorWithMarker = [&](size_t block, Marker marker, std::string_view expected) {
    function_ = correct;
    function_.blocks[block].marker = marker;
    expectMachineIrError(expected);
  };
  expectErrorWithMarker(1, Marker::None, "the else after block b2 does not match");
  expectErrorWithMarker(3, Marker::None, "the end-loop after block b5 does not match");
  expectErrorWithMarker(5, Marker::None, "the construct that opens after block b0 is not closed");
  expectErrorWithMarker(0, Marker::None, "the break-if after block b4 is outside any loop");
  expectErrorWithMarker(6, Marker::EndIf, "the last block, b6, has a control-flow marker");
}

TEST_F(R600Verifier, DetectsMisplacedPredicate) {
  buildIfElseInLoop();
  getInsts(1).swap(getInsts(2));
  expectMachineIrError("block b1 branches without setting the predicate");
  getInsts(1) = getInsts(2);
  expectMachineIrError("in block b2 sets the predicate, but not directly before");
}

TEST_F(R600Verifier, DetectsStackOverflow) {
  buildIfElseInLoop();
  verifyStackSize(function_, target_, 2);
  expectError([&] { verifyStackSize(function_, target_, 1); }, "after block b1 needs 2 stack entries, but 1");
}

TEST_F(R600Verifier, DetectsUseInOtherArm) {
  endBlock(Marker::If);
  emitAlu(NOT_INT, {emitAlu(MOV, {Source::fromBits(1)})});
  endBlock(Marker::Else);
  endBlock(Marker::EndIf);
  verifyMachineIr(function_);
  getInsts(2).push_back(getInsts(1).back());
  expectMachineIrError("redefines %2, which is not mutable");
  getInsts(1).pop_back();
  expectMachineIrError("`%2 = NOT_INT %1` in block b2 uses %1 before its definition");
}

// ---- Dependences

TEST_F(R600Verifier, DetectsReadMovedAfterOverwrite) {
  const Reg variable = function_.addReg({.isMutable = true});
  const Source value = emitAlu(MOV, {Source::fromBits(1)}, variable);
  endBlock(Marker::None);
  emitAlu(NOT_INT, {value});
  emitAlu(MOV, {Source::fromBits(2)}, variable);
  compileFunction();
  llvm::sort(getInsts(1), [](const Inst& a, const Inst& b) { return a.op < b.op; });
  getInsts(1)[0].endsBundle = true;
  expectDependenceError("`%2 = NOT_INT %1` in block b1 violates a register or memory dependence");
}

TEST_F(R600Verifier, DetectsLoadMovedBeforeStore) {
  const Source address = addInput();
  emitWrite(Inst::Kind::Rat, {address});
  emitFetch(address);
  compileFunction();
  std::swap(getInsts()[0], getInsts()[1]);
  expectDependenceError("`%2 = fetch %1` in block b0 violates");
  getInsts().erase(getInsts().begin());
  expectDependenceError("block b0 lacks 1 of its unscheduled instructions");
}

// ---- Bundles

TEST_F(R600Verifier, DetectsOverfullBundle) {
  for (unsigned i = 0; i < 5; ++i) emitAlu(MOV, {Source::fromBits(0)});
  compileFunction();
  target_ = makeTarget("r600--", "cayman", "");
  expectClauseError("starts a bundle of 5 instructions; the limit is 4");
}

TEST_F(R600Verifier, DetectsOperationInWrongSlot) {
  for (unsigned i = 0; i < 5; ++i) emitAlu(MOV, {Source::fromBits(0)});
  compileFunction();
  getInsts()[4].op = BCNT_INT;  // only in vector slots
  expectClauseError("but follows the instruction in slot W");
  getInsts()[4].op = MOV;
  getInsts()[0].op = SIN;  // only in the scalar slot
  expectClauseError("needs slot Y, but follows the instruction in slot T");
}

TEST_F(R600Verifier, DetectsInstructionThatTargetRejects) {
  emitAlu(SIN, {Source::fromBits(0)});
  compileFunction();
  Inst& inst = getInsts()[0];
  setChannel(inst, 0);
  target_ = makeTarget("r600--", "cayman", "");
  expectClauseError("occupies 3 slots, but is missing from slot Y");
  inst.op = BCNT_INT;
  target_ = makeTarget("r600--", "rv770", "");
  expectClauseError("is not an instruction of this processor");
  inst.channel = 1;
  expectClauseError("writes channel Y, which is not that of its result");
}

TEST_F(R600Verifier, DetectsTooManyLiteralsOrConstants) {
  for (unsigned i = 0; i < 3; ++i) emitAlu(ADD, {Source::fromBits(10), Source::fromBits(11)});
  compileFunction();
  for (auto [index, inst] : llvm::enumerate(getInsts()))
    for (Source& source : inst.getSources()) source.value += 2 * index;
  expectClauseError("gives its bundle 6 literals; the limit is 4");
  for (Inst& inst : getInsts())
    for (Source& source : inst.getSources()) source.kind = Source::Kind::Constant;
  expectClauseError("makes its bundle read 3 pairs of constants");
}

TEST_F(R600Verifier, DetectsReadPortConflict) {
  emitAlu(MOV, {addInput()});
  emitAlu(MOV, {addInput()});
  compileFunction();
  getInsts()[1].bankSwizzle = getInsts()[0].bankSwizzle;
  expectClauseError("in which the read port of channel X reads %");
}

TEST_F(R600Verifier, DetectsIllegalSwizzleInScalarSlot) {
  emitAlu(MULLO_INT, {Source::fromBits(7), addInput()});
  compileFunction();
  Inst& inst = getInsts()[0];
  inst.bankSwizzle = 4;
  expectClauseError("has bank swizzle 4, which slot T lacks");
}

TEST_F(R600Verifier, DetectsConstantsThatBlockScalarSlot) {
  for (unsigned i = 0; i < 4; ++i) emitAlu(MOV, {Source::fromBits(0)});
  emitAlu(CNDE, {Source::fromBits(0), Source::fromBits(1), addInput()});
  compileFunction();
  Inst& inst = getInsts().back();
  inst.bankSwizzle = 0;
  expectClauseError("in cycle 0, in which slot T reads a constant");
  inst.sourceSlots[2] = Source::fromBits(0);
  expectClauseError("reads 3 constants in slot T");
}

TEST_F(R600Verifier, DetectsDependenceInsideBundle) {
  emitAlu(SIN, {emitAlu(MOV, {Source::fromBits(1)})});
  compileFunction();
  mergeBundles();
  expectClauseError("reads %1, which its own bundle defines");
}

// ---- Clauses

TEST_F(R600Verifier, DetectsForwardingAcrossClauses) {
  emitAlu(SIN, {emitAlu(MOV, {Source::fromBits(1)})});
  compileFunction();
  getInsts()[1].startsClause = true;
  expectClauseError("reads %1 through PV or PS");
}

TEST_F(R600Verifier, DetectsOversizedAluClause) {
  for (unsigned i = 0; i < 129; ++i) emitAlu(MOV, {Source::fromBits(0)});
  compileFunction();
  mergeClauses();
  expectClauseError("starts a clause of 129 words; the limit is 128");
}

TEST_F(R600Verifier, DetectsThirdConstantCacheLock) {
  for (unsigned window = 0; window < 3; ++window) emitAlu(MOV, {makeConstant(window * kWindowDwords)});
  compileFunction();
  mergeClauses();
  expectClauseError("makes its clause lock 3 windows");
}

TEST_F(R600Verifier, DetectsBarrierInsideClause) {
  appendInst(GROUP_BARRIER, {});
  emitAlu(MOV, {Source::fromBits(0)});
  compileFunction();
  mergeClauses();
  expectClauseError("must be alone in the last bundle of its clause");
}

TEST_F(R600Verifier, DetectsUnsetAddressRegisterAndUnbalancedLdsQueue) {
  emitAlu(MOV, {addInput()});
  compileFunction();
  Inst& inst = getInsts()[0];
  setChannel(inst, 0);
  inst.sourceSlots[0].relative = true;
  expectClauseError("uses AR.x");
  inst.sourceSlots[0] = Source::fromSelector(selector::kQueue);
  expectClauseError("reads the LDS queue, which is empty");
  inst.sourceSlots[0] = Source::fromBits(0);
  inst.op = LDS_READ_RET;
  expectClauseError("ends a clause with 1 values in the LDS queue");
  setChannel(inst, 1);
  expectClauseError("must be in slot X");
}

TEST_F(R600Verifier, DetectsOversizedFetchClause) {
  const Source address = addInput();
  for (unsigned i = 0; i < 17; ++i) emitFetch(address);
  compileFunction();
  mergeClauses();
  expectClauseError("starts a clause of 17 instructions; the limit is 16");
}

TEST_F(R600Verifier, DetectsDependenceInsideFetchClause) {
  emitFetch(emitFetch(addInput()));
  compileFunction();
  mergeClauses();
  expectClauseError("reads %2, which its own clause fetches");
  getInsts()[1].kind = Inst::Kind::Alu;
  expectClauseError("is in a clause of another kind");
}

// ---- Allocation

TEST_F(R600Verifier, DetectsValueOverwrittenOnBackEdge) {
  const Source invariant = emitAlu(MOV, {Source::fromBits(7)});
  endBlock(Marker::Loop);
  emitWrite(Inst::Kind::Export, {invariant});
  endBlock(Marker::BreakIf);
  const Source temporary = emitAlu(MOV, {Source::fromBits(8)});
  emitWrite(Inst::Kind::Export, {temporary});
  endBlock(Marker::EndLoop);
  compileFunction();
  getRegInfo(temporary) = getRegInfo(invariant);
  expectAllocationError("`export %1` in block b1 reads %1 (T0.W) after another value has overwritten it");
}

TEST_F(R600Verifier, DetectsTwoWritesOfOneChannel) {
  const Source first = emitAlu(MOV, {Source::fromBits(7)}), second = emitAlu(MOV, {Source::fromBits(8)});
  for (Source value : {first, second}) emitWrite(Inst::Kind::Export, {value});
  compileFunction();
  getRegInfo(second) = getRegInfo(first);
  expectAllocationError("which its bundle already writes");
  getRegInfo(second).number = int16_t(function_.registerCount);
  expectAllocationError("in one of the function's 1 registers");
}

TEST_F(R600Verifier, DetectsOverwrittenPrivateMemory) {
  const Source row = addInput();
  getRegInfo(row).isFrame = true;
  const Source value = emitAlu(MOV, {Source::fromBits(7)});
  emitWrite(Inst::Kind::Export, {value});
  compileFunction();
  getRegInfo(value).number = getRegInfo(row).number;
  getRegInfo(value).channel = getRegInfo(row).channel;
  expectAllocationError("overwrites the private memory in %1 (T0.X)");
}

TEST_F(R600Verifier, DetectsSwappedOrSplitVectorOperand) {
  const Source x = addInput(0), y = addInput(1);
  getRegInfo(y).number = getRegInfo(x).number;
  emitWrite(Inst::Kind::Rat, {x, y});
  compileFunction();
  std::swap(getRegInfo(x), getRegInfo(y));
  expectAllocationError("needs %1 (T0.Y) in channel X");
  std::swap(getRegInfo(x), getRegInfo(y));
  getRegInfo(y).number = 1;
  expectAllocationError("needs %1 (T0.X) and %2 (T1.Y) in the same register");
}

}  // namespace
}  // namespace riptide::r600
