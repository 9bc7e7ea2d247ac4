// A wave pops a packet from the free stack, fills one slot for each active lane, pushes the packet on the ready
// stack, and polls its control word. A message spans several packets. The layouts are those of CLR's
// devhostcall.hpp.
#include "sim/runtime/hostcall.h"

#include "sim/exec/operands.h"
#include "sim/runtime/printf_format.h"
#include "sim/support/address_map.h"

namespace riptide::sim {
namespace {

/// One packet per wave of the largest work-group. Must be a power of two.
constexpr uint64_t kPacketCount = 32;
constexpr uint32_t kPrintfService = 2;

// Field offsets in the buffer header and in a packet header.
constexpr uint64_t kHeadersField = 0, kPayloadsField = 8, kDoorbellField = 16, kFreeStackField = 24,
                   kReadyStackField = 32, kIndexMaskField = 40;
constexpr uint64_t kNextField = 0, kActiveMaskField = 8, kServiceField = 16, kControlField = 20;

constexpr uint64_t kHeaderBytes = 24, kSlotBytes = 64, kPayloadBytes = 64 * kSlotBytes;
// The doorbell is a signal without an event mailbox, so waves send no interrupt.
constexpr uint64_t kDoorbellOffset = 64, kHeadersOffset = 128;
constexpr uint64_t kPayloadsOffset = kHeadersOffset + kPacketCount * kHeaderBytes;

// The first qword of a slot is a descriptor: these flags, the number of data qwords, and the message's id.
constexpr uint64_t kBeginFlag = 1, kEndFlag = 2;
constexpr unsigned kLengthShift = 5, kIdShift = 8;

}  // namespace

HostcallServer::HostcallServer(Memory& memory, llvm::raw_ostream& output, llvm::raw_ostream& errorOutput)
    : buffer_(memory
                  .mapRegion({"the hostcall buffer", kHostcallBufferAddress,
                              std::vector<uint8_t>(kPayloadsOffset + kPacketCount * kPayloadBytes)})
                  .bytes),
      output_(output),
      errorOutput_(errorOutput) {
  writeValueAt(buffer_, kHeadersField, kHostcallBufferAddress + kHeadersOffset, 8);
  writeValueAt(buffer_, kPayloadsField, kHostcallBufferAddress + kPayloadsOffset, 8);
  writeValueAt(buffer_, kDoorbellField, kHostcallBufferAddress + kDoorbellOffset, 8);
  writeValueAt(buffer_, kIndexMaskField, kPacketCount - 1, 8);
  // A link is a packet index with a tag in the upper bits, and 0 is null, so the link to packet 0 needs a non-zero
  // tag.
  for (uint64_t index = 1; index < kPacketCount; ++index)
    writeValueAt(buffer_, kHeadersOffset + index * kHeaderBytes + kNextField, index == 1 ? kPacketCount : index - 1,
                 8);
  writeValueAt(buffer_, kFreeStackField, kPacketCount - 1, 8);
}

void HostcallServer::servePackets() {
  auto link = readValueAt<uint64_t>(buffer_, kReadyStackField);
  writeValueAt(buffer_, kReadyStackField, 0, 8);
  while (link != 0) {
    const uint64_t index = link % kPacketCount;
    const std::span<uint8_t> header = buffer_.subspan(kHeadersOffset + index * kHeaderBytes, kHeaderBytes);
    // This check also terminates the traversal of a cyclic stack.
    if (readValueAt<uint32_t>(header, kControlField) % 2 == 0)
      throw Fault(Fault::Kind::InvalidAccess,
                  "hostcall packet " + std::to_string(index) + " does not have its ready flag set");
    if (const auto service = readValueAt<uint32_t>(header, kServiceField); service != kPrintfService)
      throw Fault(Fault::Kind::Unsupported, "hostcall service " + std::to_string(service) + " is not supported");
    forEachLane(readValueAt<uint64_t>(header, kActiveMaskField), [&](unsigned lane) {
      appendToMessage(buffer_.subspan(kPayloadsOffset + index * kPayloadBytes + lane * kSlotBytes, kSlotBytes));
    });
    writeValueAt(header, kControlField, 0, 4);
    link = readValueAt<uint64_t>(header, kNextField);
  }
}

void HostcallServer::appendToMessage(std::span<uint8_t> slot) {
  auto descriptor = readValueAt<uint64_t>(slot, 0);
  if ((descriptor & kBeginFlag) != 0) {
    openMessages_.try_emplace(nextMessageId_);
    descriptor = (descriptor & makeLowMask(kIdShift) & ~kBeginFlag) | nextMessageId_++ << kIdShift;
    writeValueAt(slot, 0, descriptor, 8);
  }
  const auto message = openMessages_.find(descriptor >> kIdShift);
  if (message == openMessages_.end())
    throw Fault(Fault::Kind::InvalidAccess,
                "hostcall message " + std::to_string(descriptor >> kIdShift) + " is not open");
  const std::span<uint8_t> data = slot.subspan(8, size_t{8} * extractBits(descriptor, kLengthShift, 3));
  message->second.insert(message->second.end(), data.begin(), data.end());
  if ((descriptor & kEndFlag) == 0) return;
  writeValueAt(slot, 0, printMessage(message->second), 8);
  openMessages_.erase(message);
}

/// `message` consists of a qword that selects the stream, the format string, and the arguments.
int64_t HostcallServer::printMessage(std::span<const uint8_t> message) {
  PrintfArguments arguments(message);
  const auto stream = readValueAt<uint64_t>(arguments.consumeValue(), 0);
  if (stream > 1) return -1;
  const std::string format = arguments.consumeString(), text = formatPrintf(format, arguments);
  (stream == 0 ? output_ : errorOutput_) << text;
  return int64_t(text.size());
}

}  // namespace riptide::sim
