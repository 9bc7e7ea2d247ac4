// Builds the control-flow program and lays out the clauses after it: fetch clauses first, then ALU clauses.
//
// An if pushes the active mask, ANDs it with the predicate, and jumps if no lane remains active. A break is an if
// around LOOP_BREAK. A stack entry has four elements: a push uses one element, and a loop uses one entry, or two if
// the wave size is below 64.
#include "r600/program.h"

#include "llvm/ADT/STLExtras.h"
#include "r600/passes.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

using Op = ControlFlowInst::Op;

constexpr unsigned kElementsPerEntry = 4;
/// Stack elements that the hardware reserves; the maximum over all generations.
constexpr unsigned kReservedElements = 2;
/// An ALU clause address has 22 bits.
constexpr uint32_t kMaxWordCount = 1 << 22;

class ProgramBuilder {
 public:
  explicit ProgramBuilder(Program& program)
      : program_(program), controls_(program.controls), target_(program.module.target) {}

  void buildProgram(object::Stage stage) {
    if (stage == object::Stage::Vertex) {
      controls_.push_back({Op::CallFetchShader});
      program_.stackEntryCount = 1;
    }
    for (const BasicBlock& block : program_.function.blocks) {
      addClauses(block.insts);
      lowerMarker(block.marker);
    }
    controls_.push_back({Op::End});
    unsigned typesSeen = 0;
    for (ControlFlowInst& control : llvm::reverse(controls_)) {
      if (control.op != Op::Write || control.insts[0].kind != Inst::Kind::Export) continue;
      control.isLastExport = !(typesSeen >> control.insts[0].fields.code & 1);
      typesSeen |= 1 << control.insts[0].fields.code;
    }
    assignAddresses();
  }

 private:
  uint32_t getNextAddress() const { return controls_.size(); }

  void addClauses(std::span<const Inst> insts) {
    while (!insts.empty()) {
      size_t size = 1;
      while (size < insts.size() && !insts[size].startsClause) ++size;
      const Op op = insts[0].kind == Inst::Kind::Alu ? Op::Alu : insts[0].isFetch() ? Op::Fetch : Op::Write;
      ControlFlowInst& control = controls_.emplace_back(ControlFlowInst{.op = op, .insts = insts.first(size)});
      if (op == Op::Fetch) control.wordCount = 2 * size;
      if (op == Op::Alu) computeClauseSize(control);
      insts = insts.subspan(size);
    }
  }

  static void computeClauseSize(ControlFlowInst& clause) {
    forEachBundle(clause.insts, [&](std::span<const Inst> bundle, const Literals& literals) {
      clause.wordCount += bundle.size() + (literals.size() + 1) / 2;
      for (const Inst& inst : bundle)
        for (Source source : inst.getSources())
          if (source.kind == Source::Kind::Constant) clause.windows.insert(source.getConstantWindow());
    });
  }

  void updateStackDepth() {
    const unsigned entriesPerLoop = target_.hasFeature(Feature::WideStackEntries) ? 2 : 1;
    const unsigned entries =
        loopDepth_ * entriesPerLoop + divideCeil(pushDepth_ + kReservedElements, kElementsPerEntry);
    if (entries > kMaxStackEntries)
      throw Unsupported("control flow that is nested too deeply for the stack: " + std::to_string(entries) +
                        " entries required, " + std::to_string(kMaxStackEntries) + " available");
    program_.stackEntryCount = std::max(program_.stackEntryCount, entries);
  }

  /// Pushes the active mask and emits the jump. The preceding ALU clause must have set the predicate.
  void beginIf() {
    ++pushDepth_;
    updateStackDepth();
    // On Cayman, ALU_PUSH_BEFORE can fail after a break from an inner loop.
    const bool needsSeparatePush =
        target_.hasFeature(Feature::CaymanInsts)
            ? loopDepth_ > 1
            : target_.hasFeature(Feature::PushBeforeBug) && (loopDepth_ > 0 || pushDepth_ >= kElementsPerEntry - 1);
    if (needsSeparatePush)
      controls_.insert(controls_.end() - 1, {Op::Push, getNextAddress()});
    else
      controls_.back().op = Op::AluPushBefore;
    openConstructs_.push_back(getNextAddress());
    controls_.push_back({Op::Jump});
  }

  void endIf() {
    --pushDepth_;
    if (controls_.back().op == Op::Alu)
      controls_.back().op = Op::AluPopAfter;
    else
      controls_.push_back({Op::Pop, getNextAddress() + 1, 1});
    ControlFlowInst& jump = controls_[openConstructs_.pop_back_val()];
    jump.address = getNextAddress();
    jump.popCount = 1;
  }

  void lowerMarker(ControlMarker marker) {
    switch (marker) {
      case ControlMarker::None: return;
      case ControlMarker::If: return beginIf();
      case ControlMarker::Else:
        controls_[openConstructs_.back()].address = getNextAddress();
        openConstructs_.back() = getNextAddress();
        return controls_.push_back({Op::Else});
      case ControlMarker::EndIf: return endIf();
      case ControlMarker::Loop:
        ++loopDepth_;
        updateStackDepth();
        openConstructs_.push_back(getNextAddress());
        return controls_.push_back({Op::LoopStart});
      case ControlMarker::BreakIf:
        beginIf();
        breaks_.push_back(getNextAddress());
        controls_.push_back({Op::LoopBreak});
        return endIf();
      case ControlMarker::EndLoop: {
        --loopDepth_;
        const uint32_t start = openConstructs_.pop_back_val();
        while (!breaks_.empty() && breaks_.back() > start)
          controls_[breaks_.pop_back_val()].address = getNextAddress();
        controls_.push_back({Op::LoopEnd, start + 1});
        controls_[start].address = getNextAddress();
      }
    }
  }

  void assignAddresses() {
    // Fetch clauses must be 16-byte aligned.
    if (getNextAddress() % 2 != 0 &&
        llvm::any_of(controls_, [](const ControlFlowInst& control) { return control.op == Op::Fetch; }))
      controls_.push_back({Op::Pad});
    program_.wordCount = getNextAddress();
    const auto assignAddress = [&](ControlFlowInst& clause) {
      clause.address = program_.wordCount;
      program_.wordCount += clause.wordCount;
    };
    for (ControlFlowInst& control : controls_)
      if (control.op == Op::Fetch) assignAddress(control);
    for (ControlFlowInst& control : controls_)
      if (control.isAlu()) assignAddress(control);
    if (program_.wordCount > kMaxWordCount) throw Unsupported("a program of more than 32 MiB");
  }

  Program& program_;
  std::vector<ControlFlowInst>& controls_;
  const Target& target_;
  llvm::SmallVector<uint32_t, 16> openConstructs_, breaks_;
  unsigned pushDepth_ = 0, loopDepth_ = 0;
};

}  // namespace

std::pair<unsigned, std::array<unsigned, kChannelCount>> Program::getDestination(const Inst& inst) const {
  unsigned number = 0;
  std::array<unsigned, kChannelCount> swizzle{kMasked, kMasked, kMasked, kMasked};
  for (unsigned i = 0; i < inst.resultCount; ++i) {
    const RegInfo& reg = function.regs[inst.getResult(i)];
    if (reg.number == kUnallocated) continue;
    number = reg.number;
    swizzle[reg.channel] = i;
  }
  return {number, swizzle};
}

void emitFunction(const Function& function, const object::Module& module, object::Function& output,
                  object::OutputKind kind) {
  Program program{function, module};
  ProgramBuilder(program).buildProgram(output.stage);
  output.resources.vgprCount = uint16_t(std::max(function.registerCount, 1U));
  output.resources.stackEntryCount = uint8_t(program.stackEntryCount);
  output.resources.killsPixels = function.killsPixels;
  encodeProgram(program, output.code);
  if (kind == object::OutputKind::Assembly) output.code.assemblyText = printAssembly(program);
}

}  // namespace riptide::r600
