// The instructions of one code object, decoded on first fetch and cached.
#pragma once

#include <bit>
#include <deque>
#include <string>
#include <vector>

#include "isa/encoding/decoder.h"
#include "sim/exec/decoded_inst.h"
#include "sim/loader/code_object.h"

namespace riptide::sim {

class Program {
 public:
  /// `object` must outlive the Program.
  Program(const CodeObject& object, unsigned waveSize);

  const CodeObject& getObject() const { return object_; }
  const Target& getTarget() const { return target_; }

  /// Returns the instruction at `address`. Throws Fault if there is no valid encoding there. An unimplemented
  /// instruction faults only when it is executed.
  const DecodedInst& fetchInst(uint64_t address) {
    for (const CodeSection& section : codeSections_) {
      const uint64_t index = std::rotr(address - section.address, 2);  // out of range if misaligned
      if (index < section.insts.size() && section.insts[index]) return *section.insts[index];
    }
    return decodeInst(address);
  }

  /// Returns the symbolic address and the disassembly of `decoded`.
  std::string formatInst(const DecodedInst& decoded) const;
  /// Returns the instructions that have been fetched so far.
  const std::deque<DecodedInst>& getDecodedInsts() const { return decodedInsts_; }

 private:
  struct CodeSection {
    uint64_t address;
    std::vector<const DecodedInst*> insts;  // indexed by dword offset
  };

  const DecodedInst& decodeInst(uint64_t address);

  const CodeObject& object_;
  Target target_;
  isa::Decoder decoder_;
  std::vector<CodeSection> codeSections_;
  std::deque<DecodedInst> decodedInsts_;
  std::deque<DecodedInst> dualIssueSeconds_;
};

/// Selects the handler for `decoded.inst`. Returns false if the instruction is not implemented.
bool bindHandler(DecodedInst& decoded, const Target& target);

}  // namespace riptide::sim
