// A code object under differential test.
#pragma once

#include <map>
#include <string>

#include "sim/exec/program.h"

namespace riptide::difftest {

/// One of the two objects under test. Each variant of a trial loads it at a different address.
class Candidate {
 public:
  /// Throws Error if `file` does not contain a code object.
  Candidate(std::string name, std::string file);

  const std::string& getName() const { return name_; }
  const sim::CodeObject& getObject(unsigned variant = 0);
  sim::Program& getProgram(unsigned variant, unsigned waveSize);

 private:
  std::string name_, file_;
  std::map<unsigned, sim::CodeObject> objects_;
  std::map<std::pair<unsigned, unsigned>, sim::Program> programs_;
};

}  // namespace riptide::difftest
