// Loads and decodes each variant of a candidate on first use.
#include "difftest/candidate.h"

namespace riptide::difftest {

using namespace sim;

/// Distance between the load addresses of consecutive variants. It changes both dwords of an address.
constexpr uint64_t kVariantStrideBytes = 0x1'0101'0000;

Candidate::Candidate(std::string name, std::string file) : name_(std::move(name)), file_(std::move(file)) {
  getObject();
}

const CodeObject& Candidate::getObject(unsigned variant) {
  if (!objects_.contains(variant))
    objects_[variant] = loadCodeObject(file_, kDefaultLoadAddress + variant * kVariantStrideBytes);
  return objects_[variant];
}

Program& Candidate::getProgram(unsigned variant, unsigned waveSize) {
  return programs_.try_emplace({variant, waveSize}, getObject(variant), waveSize).first->second;
}

}  // namespace riptide::difftest
