// The host's side of the ROCm hostcall protocol, for the printf service. HIP's printf and assert use it.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "sim/memory/memory.h"

namespace riptide::sim {

class HostcallServer {
 public:
  /// Maps the hostcall buffer at kHostcallBufferAddress.
  HostcallServer(Memory& memory, llvm::raw_ostream& output, llvm::raw_ostream& errorOutput);

  /// Processes every packet on the ready stack. Throws Fault for an invalid packet or a service other than printf.
  void servePackets();

 private:
  void appendToMessage(std::span<uint8_t> slot);
  /// Prints `message` and returns printf's return value.
  int64_t printMessage(std::span<const uint8_t> message);

  std::span<uint8_t> buffer_;
  llvm::raw_ostream& output_;
  llvm::raw_ostream& errorOutput_;
  std::map<uint64_t, std::vector<uint8_t>> openMessages_;  // by id
  uint64_t nextMessageId_ = 0;
};

}  // namespace riptide::sim
