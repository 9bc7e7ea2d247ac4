// Control-flow graph of the reachable instructions of one function.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/encoding/decoder.h"
#include "sim/effects/instruction.h"
#include "sim/loader/code_object.h"

namespace riptide::check {

namespace role = sim::role;
using sim::ControlFlow;
using sim::Instruction;
using sim::RegisterAccess;
using sim::RegisterRange;

struct Finding {
  uint64_t address = 0;
  std::string message;  // starts with the instruction's assembly text

  friend bool operator==(const Finding&, const Finding&) = default;
};

inline Finding makeFinding(const Instruction& instruction, const std::string& description) {
  return {instruction.address, "`" + instruction.toString() + "` " + description};
}

struct Block {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t successors[2] = {kNone, kNone};
};

class Function {
 public:
  /// Decodes every path from `entry` within [`entry`, `end`). `object` and `target` must outlive the function.
  Function(const sim::CodeObject& object, const Target& target, const isa::Decoder& decoder, uint64_t entry,
           uint64_t end);
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  const Target& getTarget() const { return target_; }
  const std::vector<Instruction>& getInstructions() const { return instructions_; }
  /// Returns the blocks in address order, so the entry block is first.
  const std::vector<Block>& getBlocks() const { return blocks_; }
  /// Returns whether some path ends in a return or in a tail call that is not a chain call.
  bool isCallable() const { return isCallable_; }
  /// Returns whether control can pass from instruction `index` to the end of a non-callable function, where a
  /// driver appends the next shader part.
  bool reachesEpilogue(uint32_t index) const;
  /// Returns the PC-relative addresses that the function computes, or an empty list if it makes no call.
  std::vector<uint64_t> getPossibleCallees() const;
  /// Returns the findings for undecodable bytes and for branches out of the function.
  const std::vector<Finding>& getDecodeErrors() const { return decodeErrors_; }

  /// Returns the assembly text and address of `instruction`, for use in another instruction's finding.
  std::string describeInstruction(const Instruction& instruction) const;

 private:
  struct DecodedInst {
    uint64_t address;
    uint64_t destination;  // branch target
    uint32_t instIndex;    // into `insts_`
    uint8_t size;
    ControlFlow flow;
  };

  bool containsAddress(uint64_t address) const {
    return address >= entry_ && address < end_ && (address - entry_) % 4 == 0;
  }
  void decodePath(uint64_t address, const isa::Decoder& decoder, std::vector<bool>& visited,
                  std::vector<uint64_t>& worklist);
  std::vector<uint64_t> findIndirectTargets(const isa::Decoder& decoder) const;
  void classifyControlFlow(DecodedInst& record, std::optional<uint64_t> computedAddress);
  void buildInstructions();
  void buildCfg();
  bool hasReturnOrTailCall() const;

  const sim::CodeObject& object_;
  const Target& target_;
  uint64_t entry_;
  uint64_t end_;
  bool isCallable_ = false;
  std::vector<DecodedInst> decoded_;
  std::vector<isa::Inst> insts_;
  std::vector<RegisterAccess> accesses_;
  std::vector<Instruction> instructions_;
  std::vector<Block> blocks_;
  std::vector<uint64_t> computedAddresses_;
  std::vector<Finding> decodeErrors_;
};

}  // namespace riptide::check
