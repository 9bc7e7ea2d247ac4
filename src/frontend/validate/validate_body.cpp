// Validates a body in one pass over its instructions. The predecessors and the dominators are computed at their
// first use, so a function with one block needs neither.
#include "frontend/print/print.h"
#include "frontend/validate/call_rules.h"
#include "frontend/validate/check_rule.h"
#include "frontend/validate/dominance.h"
#include "frontend/validate/operation_types.h"
#include "frontend/validate/validate.h"

namespace riptide::source {
namespace {

bool isExceptionPad(Opcode opcode) {
  return isOneOf<Opcode::LandingPad, Opcode::CleanupPad, Opcode::CatchPad, Opcode::CatchSwitch>(opcode);
}

/// A total order on the numbers of one type.
bool isLess(const Number* a, const Number* b) {
  if (a->low != b->low) return a->low < b->low;
  if (a->words == nullptr || b->words == nullptr) return a->words == nullptr && b->words != nullptr;
  const unsigned wordCount = llvm::APInt::getNumWords(a->type->bitWidth);
  return std::lexicographical_compare(a->words, a->words + wordCount, b->words, b->words + wordCount);
}

void validateCaseValues(const Operation& terminator) {
  llvm::SmallVector<const Number*, 16> cases;
  for (const Value* value : terminator.getOperands().drop_front()) {
    checkRule(llvm::isa<Number>(value), "a case value of 'switch' is not an integer constant");
    cases.push_back(llvm::cast<Number>(value));
  }
  std::ranges::sort(cases, isLess);
  for (size_t i = 1; i < cases.size(); ++i)
    checkRule(isLess(cases[i - 1], cases[i]), "'switch' has the case value {} twice", cases[i]->getUnsigned());
}

class BodyValidator {
 public:
  explicit BodyValidator(const Body& body) : body_(body) {}

  void validateInstructions() {
    for (const Operation* instruction : body_.instructions) {
      try {
        validateInstruction(*instruction);
      } catch (const InvalidIr& error) {
        // The reader shows the line of a text position.
        if (instruction->position != 0) throwInvalidIr(error.what(), instruction->position);
        throwInvalidIr(error.what() + ("\n  " + formatInstruction(body_, *instruction)));
      }
    }
  }

 private:
  /// The edges from one predecessor to the block of the phi that is being checked.
  struct IncomingEdges {
    uint32_t unmatchedCount = 0;  // 0 between two phis
    const Value* value = nullptr;
  };

  void validateInstruction(const Operation& instruction) {
    if (isCall(instruction.opcode)) {
      validateCall(instruction, body_);
      validateCallOperands(instruction);
    } else if (instruction.opcode == Opcode::Phi) {
      validateOperationTypes(instruction);
      validatePhi(instruction);
    } else {
      validateOperationTypes(instruction);
      for (const Value* operand : instruction.getOperands()) validateUse(*operand, instruction);
    }
    if (isTerminator(instruction.opcode)) validateTerminator(instruction);
    if (isExceptionPad(instruction.opcode)) validateExceptionPad(instruction);
  }

  void validateCallOperands(const Operation& call) {
    for (const Value* argument : call.getArguments()) validateUse(*argument, call);
    if (call.getCallee()->isLocal) validateUse(*call.getCallee(), call);
    for (const OperandBundle& bundle : body_.getBundles(call))
      for (const Value* operand : bundle.operands) validateUse(*operand, call);
  }

  void validateUse(const Value& value, const Operation& user) { validateUse(value, user, user.block, user.id); }

  /// Checks a use in `block` that follows the instructions whose ids are less than `nextId`.
  void validateUse(const Value& value, const Operation& user, uint32_t block, uint32_t nextId) {
    if (!value.isLocal) {
      if (isOneOf<Opcode::InlineAsm, Opcode::Function>(value.opcode)) checkHasAddress(value);
      return;
    }
    const auto* definition = llvm::dyn_cast<Operation>(&value);
    if (definition == nullptr) return;
    const bool isAvailable =
        definition->opcode == Opcode::Invoke ? isInvokeResultAvailable(*definition, user, block)
        : definition->block == block         ? definition->id < nextId
                                     : definition->block == 0 || getDominance().dominates(definition->block, block);
    if (!isAvailable && getDominance().isReachable(block))
      throwViolation("the '{}' of type {} does not dominate this use of its result", value.opcode, value.type);
  }

  /// The result of an invoke is defined on the edge to its normal destination.
  [[gnu::cold]] bool isInvokeResultAvailable(const Operation& invoke, const Operation& user, uint32_t block) {
    const uint32_t destination = invoke.getIndices()[0];
    if (user.opcode == Opcode::Phi && user.block == destination && block == invoke.block) return true;
    const Dominance& dominance = getDominance();
    if (forwardEdgeCounts_.empty()) {
      forwardEdgeCounts_.resize(body_.blocks.size());
      for (const uint32_t source : body_.reversePostorder)
        for (const uint32_t successor : body_.getSuccessors(source))
          if (!dominance.dominates(successor, source)) ++forwardEdgeCounts_[successor];
    }
    return forwardEdgeCounts_[destination] == 1 && destination != invoke.block &&
           dominance.dominates(invoke.block, destination) && dominance.dominates(destination, block);
  }

  bool followsOnlyPhis(const Operation& instruction) const {
    const uint32_t index = body_.getIndex(instruction);
    return index == body_.blocks[instruction.block].begin || body_.instructions[index - 1]->opcode == Opcode::Phi;
  }

  void validatePhi(const Operation& phi) {
    checkRule(phi.block != 0, "the entry block has a 'phi'");
    checkRule(followsOnlyPhis(phi), "a 'phi' follows an instruction that is not a 'phi'");
    const llvm::ArrayRef<uint32_t> predecessors = getPredecessorLists().getPredecessors(phi.block);
    checkRule(phi.operandCount == predecessors.size(),
              "the incoming value count of a 'phi' is {}, but the predecessor count is {}", phi.operandCount,
              predecessors.size());
    incomingEdges_.resize(body_.blocks.size());
    for (const uint32_t predecessor : predecessors)
      incomingEdges_[predecessor] = {incomingEdges_[predecessor].unmatchedCount + 1, nullptr};
    for (uint32_t i = 0; i < phi.operandCount; ++i) {
      const uint32_t block = phi.indices[i];
      const Value* value = phi.getOperand(i);
      checkRule(block < incomingEdges_.size() && incomingEdges_[block].unmatchedCount != 0,
                "incoming block {} of a 'phi' matches no edge from a predecessor", i + 1);
      IncomingEdges& edges = incomingEdges_[block];
      checkRule(edges.value == nullptr || edges.value == value || areEqual(*edges.value, *value),
                "a 'phi' has different values for one predecessor");
      edges = {edges.unmatchedCount - 1, value};
      validateUse(*value, phi, block, UINT32_MAX);
    }
  }

  void validateTerminator(const Operation& terminator) {
    checkRule(!llvm::is_contained(terminator.getIndices(), 0U), "the entry block has a predecessor");
    if (terminator.opcode == Opcode::Switch) validateCaseValues(terminator);
    if (terminator.opcode == Opcode::Invoke) validateUnwindDestination(terminator.getIndices()[1]);
    if (terminator.opcode != Opcode::Ret) return;
    const Type* expected = body_.function.valueType->getReturnType();
    const Type* actual = terminator.operandCount != 0 ? terminator.getOperand(0)->type : body_.pool.types.getVoid();
    checkRule(actual == expected, "'ret' returns {}, but the function returns {}", actual, expected);
    checkRule(terminator.operandCount == 0 || !actual->isVoid(), "the operand of 'ret' has type void");
  }

  /// The binary search assumes that the phis come first, which validatePhi checks.
  void validateUnwindDestination(uint32_t block) const {
    const auto isPhi = [](const Operation* instruction) { return instruction->opcode == Opcode::Phi; };
    const Operation* first = *llvm::partition_point(body_.getInstructions(block), isPhi);
    checkRule(isExceptionPad(first->opcode),
              "the unwind destination of 'invoke' does not start with an exception pad");
  }

  void validateExceptionPad(const Operation& pad) {
    checkRule(pad.block != 0 && followsOnlyPhis(pad),
              "'{}' must be the first instruction after the phis of a block other than the entry", pad.opcode);
    if (pad.opcode != Opcode::LandingPad) return;
    for (const uint32_t predecessor : getPredecessorLists().getPredecessors(pad.block)) {
      const Operation& terminator = body_.getTerminator(predecessor);
      checkRule(terminator.opcode == Opcode::Invoke && terminator.getIndices()[0] != pad.block,
                "a 'landingpad' is reached by an edge that is not the unwind edge of an 'invoke'");
    }
  }

  const PredecessorLists& getPredecessorLists() {
    return predecessors_ ? *predecessors_ : predecessors_.emplace(body_);
  }
  const Dominance& getDominance() {
    return dominance_ ? *dominance_ : dominance_.emplace(body_, getPredecessorLists());
  }

  const Body& body_;
  std::optional<PredecessorLists> predecessors_;
  std::optional<Dominance> dominance_;
  // These two are indexed by block.
  llvm::SmallVector<IncomingEdges, 32> incomingEdges_;
  llvm::SmallVector<uint32_t, 0> forwardEdgeCounts_;  // the edges from reachable blocks that it does not dominate
};

}  // namespace

void validateBody(const Body& body) {
  validateExpressions(body.pool);
  BodyValidator(body).validateInstructions();
}

}  // namespace riptide::source
