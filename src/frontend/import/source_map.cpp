#include "frontend/import/source_map.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include "frontend/print/print.h"

namespace riptide::import {
namespace {

using namespace source;

/// Debug information is not validated, so a chain of inlined locations may be a cycle.
constexpr unsigned kMaxInlineDepth = 1024;

/// Returns the file node of `scope`, or null.
const Metadata* findFile(MetadataReader& metadata, MetadataRef scope) {
  const Metadata& file = metadata.getNode(metadata.getNode(scope).file);
  return file.kind == MetadataKind::File ? &file : nullptr;
}

std::string getFilePath(const Metadata& file) {
  llvm::SmallString<128> path;
  if (!llvm::sys::path::is_absolute(file.string)) path = file.directory;
  llvm::sys::path::append(path, file.string);
  llvm::sys::path::remove_dots(path);
  // In DWARF a NUL terminates a file name, and an empty name terminates the file list.
  const llvm::StringRef name = path.str().split('\0').first;
  return name.empty() ? "<unknown>" : name.str();
}

class LocationReader {
 public:
  LocationReader(MetadataReader& metadata, const FileNumbers& fileNumbers)
      : metadata_(metadata), fileNumbers_(fileNumbers) {}

  void readLocations(const Body& body, bool forReport, SourceMap& result) {
    // A function without line information still needs an entry, to terminate the preceding function's last line.
    const MetadataRef subprogram = findAttachment(body.functionAttachments, "dbg");
    const uint32_t file = getFileNumber(subprogram);
    result.locations.reserve(body.instructions.size() + 1);
    result.locations.push_back(file != 0 ? object::SourceLocation{file, metadata_.getNode(subprogram).location.line}
                                         : object::SourceLocation{.file = 1});
    if (forReport) result.callSites.emplace_back();
    for (const Operation* instruction : body.getInstructions()) {
      const DebugLocation& location = body.locations[instruction->location];
      result.locations.push_back(convertLocation(location));
      if (forReport) result.callSites.push_back(findCallSite(location, result.locations[0].file));
    }
  }

 private:
  uint32_t getFileNumber(MetadataRef scope) {
    if (scope == lastScope_) return lastFileNumber_;
    lastScope_ = scope;
    const Metadata* file = findFile(metadata_, scope);
    const auto [cached, isNew] = cachedNumbers_.try_emplace(file);
    if (isNew && file != nullptr) cached->second = fileNumbers_.lookup(getFilePath(*file));
    return lastFileNumber_ = cached->second;
  }

  object::SourceLocation convertLocation(const DebugLocation& location) {
    return {getFileNumber(location.scope), location.line, location.column};
  }

  /// Returns the innermost call site in `file` of a `location` that is in another file.
  object::SourceLocation findCallSite(DebugLocation location, uint32_t file) {
    for (unsigned depth = 0; location.scope && depth < kMaxInlineDepth; ++depth) {
      if (getFileNumber(location.scope) == file)
        return depth != 0 ? convertLocation(location) : object::SourceLocation{};
      location = metadata_.getNode(location.inlinedAt).location;
    }
    return {};
  }

  MetadataReader& metadata_;
  const FileNumbers& fileNumbers_;
  llvm::SmallDenseMap<const Metadata*, uint32_t> cachedNumbers_;
  MetadataRef lastScope_;
  uint32_t lastFileNumber_ = 0;
};

}  // namespace

uint32_t SourceMap::addInlinedInstruction(const SourceMap& callee, uint32_t calleeId, uint32_t callId) {
  if (calleeId == 0 || callee.locations.empty() || callee.locations[calleeId].file == 0) return callId;
  locations.push_back(callee.locations[calleeId]);
  inlinedCallIds.push_back(callId);
  if (!text.empty()) {
    textLineIndices.push_back(textLineIndices[callId]);
    const object::SourceLocation site = callSites[callId].file != 0 ? callSites[callId] : locations[callId];
    callSites.push_back(locations.back().file != locations[0].file ? site : object::SourceLocation{});
  }
  return uint32_t(locations.size() - 1);
}

uint32_t SourceMap::getOwnInstructionId(uint32_t id) const {
  const size_t firstInlinedId = locations.size() - inlinedCallIds.size();
  return inlinedCallIds.empty() || id < firstInlinedId ? id : inlinedCallIds[id - firstInlinedId];
}

std::optional<std::string> findPrimarySourceFile(const SourceModule& module) {
  const NamedMetadata* units = module.findNamedMetadata("llvm.dbg.cu");
  if (units == nullptr) return std::nullopt;
  MetadataReader metadata(module);
  for (const MetadataRef unit : units->operands)
    if (const Metadata* file = findFile(metadata, unit); file != nullptr && !metadata.getNode(unit).isNoDebug)
      return getFilePath(*file);
  return std::nullopt;
}

std::vector<std::string> findSourceFiles(const Body& body, MetadataReader& metadata) {
  llvm::SmallSetVector<const Metadata*, 8> files;
  MetadataRef scope = findAttachment(body.functionAttachments, "dbg");
  files.insert(findFile(metadata, scope));
  for (const Operation* instruction : body.getInstructions()) {
    if (instruction->location == 0 || body.locations[instruction->location].scope == scope) continue;
    scope = body.locations[instruction->location].scope;
    files.insert(findFile(metadata, scope));
  }
  std::vector<std::string> paths;
  for (const Metadata* file : files)
    if (file != nullptr) paths.push_back(getFilePath(*file));
  return paths;
}

SourceMap readSourceMap(const Body& body, MetadataReader& metadata, const FileNumbers& fileNumbers,
                        bool forReport) {
  SourceMap result{.hasSubprogram = bool(findAttachment(body.functionAttachments, "dbg"))};
  if (!fileNumbers.empty()) LocationReader(metadata, fileNumbers).readLocations(body, forReport, result);
  if (forReport) {
    BodyListing printed = printBody(body);
    result.text = std::move(printed.lines);
    result.textLineIndices.push_back(0);
    llvm::append_range(result.textLineIndices, printed.lineIndices);
  }
  return result;
}

std::string formatSourceLocation(const Body& body, MetadataReader& metadata, const Operation& instruction) {
  const DebugLocation& location = body.locations[instruction.location];
  const Metadata* file = findFile(metadata, location.scope);
  if (file == nullptr) return "";
  return (" (at " + file->string + ":" + llvm::Twine(location.line) + ":" + llvm::Twine(location.column) + ")")
      .str();
}

}  // namespace riptide::import
