// Parses launch files, builds the kernarg segment for each launch, runs it and serialises the resulting buffers.
#include "sim/runtime/launch_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

#include "sim/exec/program.h"
#include "sim/runtime/hostcall.h"
#include "sim/runtime/printf_buffer.h"
#include "sim/runtime/workgroup_scheduler.h"

namespace riptide::sim {
namespace {

namespace json = llvm::json;
using Kind = LaunchArgument::Kind;

/// These limits bound the host memory and stack that a launch file can use.
constexpr uint64_t kMaxBufferBytes = 1 << 30;
constexpr unsigned kMaxNestingDepth = 64;

/// A JSON value with its path, which error messages include.
class JsonNode {
 public:
  JsonNode(const json::Value& value, std::string path) : value_(value), path_(std::move(path)) {}

  [[noreturn]] void throwError(const std::string& message) const {
    throw Error((path_.empty() ? "the file" : path_) + " " + message);
  }

  std::optional<JsonNode> findMember(const std::string& key) const {
    if (!value_.getAsObject()) throwError("is not an object");
    const json::Value* member = value_.getAsObject()->get(key);
    if (!member) return std::nullopt;
    return JsonNode(*member, path_.empty() ? key : path_ + "." + key);
  }

  JsonNode operator[](const std::string& key) const {
    if (std::optional<JsonNode> member = findMember(key)) return *member;
    throwError("has no \"" + key + "\"");
  }

  std::vector<JsonNode> getElements() const {
    if (!value_.getAsArray()) throwError("is not an array");
    std::vector<JsonNode> nodes;
    for (const json::Value& element : *value_.getAsArray())
      nodes.emplace_back(element, path_ + "[" + std::to_string(nodes.size()) + "]");
    return nodes;
  }

  uint64_t getInteger(uint64_t minValue, uint64_t maxValue) const {
    const std::optional<uint64_t> number = value_.getAsUINT64();
    if (!number || *number < minValue || *number > maxValue)
      throwError("is not an integer from " + std::to_string(minValue) + " to " + std::to_string(maxValue));
    return *number;
  }

  double getNumber() const { return getValueOrThrow(value_.getAsNumber(), "is not a number"); }
  bool getBoolean() const { return getValueOrThrow(value_.getAsBoolean(), "is not a boolean"); }
  std::string getString() const { return getValueOrThrow(value_.getAsString(), "is not a string").str(); }
  ElementType getElementType() const {
    return getValueOrThrow(findElementType(getString()), "is not a type such as u8, i32 or f64");
  }

  std::vector<uint8_t> getHexBytes(size_t maxByteCount) const {
    const std::string digits = getString();
    std::string decoded;
    if (digits.size() % 2 || !llvm::tryGetFromHex(digits, decoded))
      throwError("is not a string of hexadecimal digit pairs");
    if (decoded.size() > maxByteCount) throwError("is longer than " + std::to_string(maxByteCount) + " bytes");
    return {decoded.begin(), decoded.end()};
  }

 private:
  template <typename T>
  T getValueOrThrow(std::optional<T> value, const char* message) const {
    if (!value) throwError(message);
    return *value;
  }

  const json::Value& value_;
  std::string path_;
};

/// Throws Error if `text` exceeds `kMaxNestingDepth`. The JSON parser is recursive, so deeper input could overflow
/// the stack.
void checkNestingDepth(std::string_view text) {
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"')
      inString = !inString;
    else if (inString && text[i] == '\\')
      ++i;
    else if (!inString && (text[i] == '[' || text[i] == '{'))
      ++depth;
    else if (!inString && (text[i] == ']' || text[i] == '}'))
      --depth;
    if (depth > int{kMaxNestingDepth})
      throw Error("the JSON nesting depth exceeds " + std::to_string(kMaxNestingDepth));
  }
}

Expectation parseExpectation(const JsonNode& node, size_t bufferBytes) {
  Expectation expectation{node["type"].getElementType(), node["hex"].getHexBytes(bufferBytes)};
  if (expectation.bytes.size() % expectation.type.byteCount)
    node["hex"].throwError("has a size that is not a multiple of the element size " +
                           std::to_string(expectation.type.byteCount));
  if (const auto ulps = node.findMember("ulp")) expectation.ulpTolerance = ulps->getNumber();
  if (const auto absolute = node.findMember("abs")) expectation.absoluteTolerance = absolute->getNumber();
  if (const auto stride = node.findMember("stride3")) expectation.skipsVec3Padding = stride->getBoolean();
  return expectation;
}

LaunchArgument parseArgument(const JsonNode& node) {
  const std::string kind = node["kind"].getString();
  if (kind == "null") return {Kind::Null};
  if (kind == "value") return {Kind::Value, node["hex"].getHexBytes(kMaxBufferBytes)};
  if (kind == "local") return {.kind = Kind::Local, .localBytes = uint32_t(node["size"].getInteger(0, 1 << 20))};
  if (kind != "buffer") node["kind"].throwError("is not buffer, value, local or null");

  LaunchArgument argument{Kind::Buffer};
  const size_t size = node["size"].getInteger(0, kMaxBufferBytes);
  if (const auto contents = node.findMember("hex")) argument.bytes = contents->getHexBytes(size);
  argument.bytes.resize(size);
  if (const auto type = node.findMember("type")) argument.type = type->getElementType();
  if (const auto expectation = node.findMember("expect"))
    argument.expectation = parseExpectation(*expectation, size);
  return argument;
}

template <typename T>
void parseAxes(const JsonNode& node, uint64_t minValue, std::array<T, 3>& axes) {
  const std::vector<JsonNode> elements = node.getElements();
  if (elements.empty() || elements.size() > 3)
    node.throwError("has " + std::to_string(elements.size()) + " elements, expected 1 to 3");
  for (size_t axis = 0; axis < elements.size(); ++axis)
    axes[axis] = elements[axis].getInteger(minValue, std::numeric_limits<T>::max());
}

Launch parseLaunch(const JsonNode& node) {
  Launch launch;
  launch.kernelName = node["kernel"].getString();
  launch.name = node.findMember("name") ? node["name"].getString() : launch.kernelName;
  parseAxes(node["global_size"], 1, launch.grid.size);
  parseAxes(node["local_size"], 1, launch.grid.workgroupSize);
  if (const auto offset = node.findMember("global_offset")) parseAxes(*offset, 0, launch.grid.offset);
  const unsigned usedDimensionCount = launch.grid.size[2] > 1 ? 3 : launch.grid.size[1] > 1 ? 2 : 1;
  launch.grid.dimensionCount = node.findMember("work_dim") ? node["work_dim"].getInteger(1, 3) : usedDimensionCount;
  if (const auto lds = node.findMember("dynamic_lds")) launch.dynamicLdsBytes = lds->getInteger(0, 1 << 20);
  if (const auto limit = node.findMember("stack_limit")) launch.stackLimit = limit->getInteger(0, kMaxScratchBytes);
  for (const JsonNode& argument : node["args"].getElements()) launch.arguments.push_back(parseArgument(argument));
  return launch;
}

/// Returns the address of buffer argument `index`: 256 bytes below a multiple of 4 GiB, to expose a missing carry
/// in 64-bit address arithmetic.
uint64_t getBufferAddress(size_t index) { return 0x1000'0000'0000 + (uint64_t{index} << 34) - 256; }

/// Returns the offsets and sizes of the explicit arguments: from the metadata if present, and otherwise naturally
/// aligned.
std::vector<KernelArgument> computeArgumentLayout(const Kernel& kernel, const Launch& launch) {
  std::vector<KernelArgument> layout;
  if (kernel.hasMetadata) {
    std::ranges::remove_copy_if(kernel.arguments, std::back_inserter(layout), &KernelArgument::isHidden);
    if (layout.size() != launch.arguments.size())
      throw Error("the kernel takes " + std::to_string(layout.size()) + " arguments, not " +
                  std::to_string(launch.arguments.size()));
    return layout;
  }
  uint32_t end = 0;
  for (const LaunchArgument& argument : launch.arguments) {
    const uint32_t size = argument.kind == Kind::Value   ? argument.bytes.size()
                          : argument.kind == Kind::Local ? 4
                                                         : 8;
    layout.push_back({"", uint32_t(roundUp(end, std::bit_ceil(size))), size});
    end = layout.back().offset + size;
  }
  return layout;
}

/// Returns the kernarg bytes of `argument`. A local-memory argument is allocated at the end of the dynamic LDS of
/// `dispatch`.
std::vector<uint8_t> encodeArgument(const Kernel& kernel, const LaunchArgument& argument, size_t index,
                                    uint32_t size, Dispatch& dispatch) {
  const auto encodeInteger = [](uint64_t value, unsigned byteCount) {
    std::vector<uint8_t> result(byteCount);
    writeValueAt(result, 0, value, byteCount);
    return result;
  };
  if (argument.kind == Kind::Value) return argument.bytes;
  if (argument.kind == Kind::Buffer) return encodeInteger(getBufferAddress(index), 8);
  if (argument.kind == Kind::Null) return encodeInteger(0, size);
  const uint32_t start =
      roundUp(kernel.ldsBytes + dispatch.dynamicLdsBytes, std::min(std::bit_floor(argument.localBytes | 4), 128u));
  dispatch.dynamicLdsBytes = start + argument.localBytes - kernel.ldsBytes;
  return encodeInteger(start, 4);
}

Dispatch makeDispatch(const Kernel& kernel, const Launch& launch) {
  Dispatch dispatch{launch.grid};
  dispatch.dynamicLdsBytes = launch.dynamicLdsBytes;
  dispatch.stackLimit = launch.stackLimit;
  const std::vector<KernelArgument> layout = computeArgumentLayout(kernel, launch);
  for (size_t i = 0; i < layout.size(); ++i) {
    const KernelArgument& slot = layout[i];
    if (uint64_t{slot.offset} + slot.size > std::min(kernel.kernargBytes, kMaxKernargBytes))
      throw Error("argument " + std::to_string(i) + " at offset " + std::to_string(slot.offset) +
                  " exceeds the kernarg segment size of " +
                  std::to_string(std::min(kernel.kernargBytes, kMaxKernargBytes)) + " bytes");
    const std::vector<uint8_t> bytes = encodeArgument(kernel, launch.arguments[i], i, slot.size, dispatch);
    if (bytes.size() != slot.size)
      throw Error("argument " + std::to_string(i) + " has " + std::to_string(bytes.size()) +
                  " bytes, and the kernel takes " + std::to_string(slot.size));
    dispatch.arguments.resize(std::max<size_t>(dispatch.arguments.size(), slot.offset + slot.size));
    std::ranges::copy(bytes, dispatch.arguments.begin() + slot.offset);
  }
  return dispatch;
}

}  // namespace

std::vector<Launch> parseLaunchFile(std::string_view text) {
  removePrefix(text, "\xef\xbb\xbf");
  checkNestingDepth(text);
  llvm::Expected<json::Value> root = json::parse(text);
  if (!root) throw Error("not JSON: " + toString(root.takeError()));
  std::vector<Launch> launches;
  for (const JsonNode& node : JsonNode(*root, "")["cases"].getElements()) launches.push_back(parseLaunch(node));
  return launches;
}

uint64_t runLaunch(const CodeObject& object, Launch& launch, uint64_t maxInstCount, TimingModel* timing) {
  const Kernel* kernel = object.findKernel(launch.kernelName);
  if (!kernel) throw Error("the code object has no kernel '" + launch.kernelName + "'");
  const Dispatch dispatch = makeDispatch(*kernel, launch);
  Memory memory;
  memory.mapSections(object);
  for (size_t i = 0; i < launch.arguments.size(); ++i)
    if (launch.arguments[i].kind == Kind::Buffer)
      memory.mapRegion(
          {"argument " + std::to_string(i), getBufferAddress(i), std::move(launch.arguments[i].bytes)});

  Program program(object, kernel->waveSize);
  Machine machine{program, memory, maxInstCount};
  machine.timing = timing;
  if (object.target.hasFeature(Feature::Gds))
    memory.mapRegion({"the GDS", kGdsAddress, std::vector<uint8_t>(kGdsEndAddress - kGdsAddress)});
  std::optional<HostcallServer> hostcalls;
  if (kernel->hasArgument("hidden_hostcall_buffer"))
    machine.hostcallServer = &hostcalls.emplace(memory, llvm::outs(), llvm::errs());
  const bool hasPrintfBuffer = kernel->hasArgument("hidden_printf_buffer");
  if (hasPrintfBuffer) mapPrintfBuffer(memory);
  runKernel(machine, *kernel, dispatch);
  if (hasPrintfBuffer) printBufferedRecords(memory, kernel->printfFormats, llvm::outs(), llvm::errs());
  for (size_t i = 0; i < launch.arguments.size(); ++i)
    if (launch.arguments[i].kind == Kind::Buffer)
      launch.arguments[i].bytes = memory.getRegions().at(getBufferAddress(i)).bytes;
  return machine.executedInstCount;
}

std::string dumpBuffers(std::span<const Launch> launches) {
  json::Array cases;
  for (const Launch& launch : launches) {
    json::Array arguments;
    for (const LaunchArgument& argument : launch.arguments) {
      if (argument.kind == Kind::Buffer)
        arguments.push_back(json::Object{{"hex", llvm::toHex(argument.bytes, /*LowerCase=*/true)}});
      else
        arguments.push_back(nullptr);
    }
    cases.push_back(json::Object{{"args", std::move(arguments)}});
  }
  std::string text;
  llvm::raw_string_ostream(text) << json::Value(json::Object{{"cases", std::move(cases)}}) << '\n';
  return text;
}

}  // namespace riptide::sim
