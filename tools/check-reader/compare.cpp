#include "compare.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Regex.h>

namespace riptide::check_reader {
namespace {

/// Errors that verify.cpp cannot repair, because LLVM's reader reports them or the construct cannot be removed.
struct HarmlessClass {
  const char* reason;
  const char* pattern;  // matches the message, or the line of text that follows it
};

constexpr HarmlessClass kHarmlessClasses[] = {
    {"debug information, of which only locations are read",
     R"(!DI[A-Z]|!GenericDINode|#dbg_|llvm\.dbg|debug record|DWARF|^missing required field)"},
    {"a use-list order or a module summary, which are skipped", "uselistorder|\n\\^[0-9]+ = "},
    {"a comdat or DLL storage class, which a code object does not have", "comdat|DLL"},
    {"an attribute in a position where no pass looks for it", "^this attribute does not apply to"},
    {"the arguments of an attribute, which are skipped",
     R"(allockind|allocsize|initializes\(|uwtable\(|nofpclass\(|captures\()"},
    {"an alignment of a value that is not a pointer, which no pass reads", "^Attribute 'align [0-9]+' applied to"},
    {"a local value inside a metadata node, which is never decoded", "^invalid use of function-local name"},
    {"an empty attribute group", "^attribute group has no attributes"},
    {"an intrinsic that is newer than LLVM 22, or else that the importer rejects", "^unknown intrinsic"},
    {"an immediate argument, whose range the importer checks", "^immarg value .* out of range"},
    {"a hint that the importer drops",
     R"(^llvm\.amdgcn\.s\.prefetch|@llvm\.assume|^fast-math-flags specified for)"},
    {"exception handling, which the importer drops or rejects",
     "^(Resume|CleanupReturn|LandingPad)Inst|^Callbr|personality routine"},
    {"a construct of another target, which the importer rejects",
     R"(ptrauth|blockaddress|kcfi|x86_amx|target\("|vscale x|scalable vector|tailcc|^IFunc|^Operand for indirect constraint)"},
    {"an old form that only Riptide still reads",
     "^[a-z/]+ constexprs are no longer supported|^the third field of the element type is mandatory"},
    {"IR that is newer than LLVM 22",
     "Producer: 'LLVM2[3-9]|^Unknown attribute kind|denormal_fpenv|prefalign|^floating point constant invalid|"
     "atomicrmw (elementwise|fm..imumnum)|dialect: |target_mem: |module asm\\(| (flatten|nooutline|noipa)|"
     "^expected value token.*(f0x|[-+](inf|[qs]?nan))|"
     "^expected type.*([ (<]b[0-9]+|itofp (fast|nnan|ninf|nsz|arcp|contract|afn|reassoc))"},
};

std::string findHarmlessReason(const ReadResult& reference) {
  if (!reference.harmlessReason.empty()) return reference.harmlessReason;
  for (const auto& [reason, pattern] : kHarmlessClasses)
    if (llvm::Regex(pattern).match(reference.error)) return reason;
  return {};
}

/// Returns the first lines that differ, after the first line of their paragraph.
std::string describeDifference(llvm::StringRef riptide, llvm::StringRef reference) {
  /// Trades context for readability.
  constexpr size_t kContextBytes = 120;
  const size_t offset = std::ranges::mismatch(riptide, reference).in1 - riptide.begin();
  const llvm::StringRef common = riptide.take_front(offset);
  const size_t paragraphEnd = common.rfind("\n\n");
  const size_t paragraphStart = paragraphEnd == llvm::StringRef::npos ? 0 : paragraphEnd + 2;
  const size_t start = std::max(common.rfind('\n') + 1, offset - std::min(offset, kContextBytes));
  const auto getExcerpt = [](llvm::StringRef text) {
    return text.split('\n').first.take_front(2 * kContextBytes).str();
  };
  return "in: " + getExcerpt(riptide.substr(paragraphStart)) + "\nRiptide: " + getExcerpt(riptide.substr(start)) +
         "\nLLVM:    " + getExcerpt(reference.substr(start));
}

/// Replaces each name in the bodies of `dump` with the index of its first occurrence in that body.
std::string renumberLocals(llvm::StringRef dump) {
  const auto isNameCharacter = [](char c) { return llvm::isAlnum(c) || c == '.' || c == '_' || c == '-'; };
  std::string text;
  llvm::StringMap<unsigned> indices;
  const auto appendName = [&](llvm::StringRef name) {
    text += std::to_string(indices.try_emplace(name, indices.size()).first->second);
  };
  for (llvm::StringRef line : llvm::split(dump, '\n')) {
    if (line.empty()) indices.clear();
    if (line.consume_back(":")) {
      appendName(line);
      continue;
    }
    for (const bool isInstruction = line.starts_with(" "); isInstruction && line.contains('%');) {
      const auto [before, after] = line.split('%');
      const llvm::StringRef name = after.take_while(isNameCharacter);
      text += before.str() + '%';
      appendName(name);
      line = after.drop_front(name.size());
    }
    text += line.str() + '\n';
  }
  return text;
}

/// Returns the lines of `dump` without metadata.
std::vector<llvm::StringRef> getCodeLines(llvm::StringRef dump) {
  std::vector<llvm::StringRef> lines;
  for (llvm::StringRef line : llvm::split(dump, '\n')) {
    line.consume_back(" {");
    line = line.split(", !").first;
    if (!line.empty() && line[0] != '!') lines.push_back(line);
  }
  return lines;
}

/// Returns why LLVM's result does not matter for a mutant that Riptide accepts, or null.
const char* findHarmlessMutation(llvm::StringRef dump, const ReadResult& reference, llvm::StringRef originalDump) {
  // LLVM finds a body by its offset in the symbol table, and takes a block without instructions for a declaration.
  const bool lacksBody = llvm::StringRef(reference.dump).count("\ndefine ") < dump.count("\ndefine ");
  if (dump == originalDump && (lacksBody || !reference.error.empty()))
    return "the change is in data that Riptide skips";
  if ((reference.dump.empty() || !reference.harmlessReason.empty()) &&
      getCodeLines(dump) == getCodeLines(originalDump))
    return "the change is in metadata";
  // normalize.cpp empties a body that calls an unknown intrinsic. LLVM upgrades some by a prefix of the name.
  for (const llvm::StringRef marker : {"{\n}", ", gc", ", prefix"})
    if (dump.count(marker) > originalDump.count(marker))
      return "the change adds an intrinsic, a collector or prefix data that the importer rejects";
  return nullptr;
}

}  // namespace

Verdict compareResults(const ReadResult& riptide, const ReadResult& reference, const std::string* originalDump) {
  if (riptide.hasCrashed) return {true, "Riptide crashes"};
  const bool isValid = !reference.hasCrashed && reference.error.empty();
  if (!riptide.error.empty()) {
    if (!isValid) return {false, "both reject"};
    // LLVM ignores some damage to bitcode, so a mutant that it accepts need not be a well-formed file.
    return {originalDump == nullptr, "only Riptide rejects", riptide.error};
  }
  if (isValid && riptide.dump == reference.dump) return {false, kEqualKind};
  if (const char* reason =
          originalDump != nullptr ? findHarmlessMutation(riptide.dump, reference, *originalDump) : nullptr)
    return {false, std::string("harmless: ") + reason, reference.error};
  if (reference.hasCrashed) return {false, "LLVM crashes"};
  if (!reference.dump.empty() && riptide.dump != reference.dump) {
    const std::string difference = describeDifference(riptide.dump, reference.dump);
    if (renumberLocals(riptide.dump) != renumberLocals(reference.dump))
      return {true, "the dumps differ", difference};
    if (isValid) return {false, "harmless: the name of an instruction, which LLVM's upgrades drop", difference};
  }
  if (const std::string reason = findHarmlessReason(reference); !reason.empty())
    return {false, "harmless: " + reason, reference.error};
  return {true, "only LLVM rejects", reference.error};
}

}  // namespace riptide::check_reader
