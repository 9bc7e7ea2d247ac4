// check-encodings [-v] PROCESSOR.tsv...
//
// Each table row holds an instruction, a tab and its encoding in hex. Counts the rows that assemble to the expected
// bytes, and the rows whose bytes round-trip through the disassembler and assembler. `-v` prints the failing rows.
// Exits with 0 if both rates reach 99% in every table.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include "isa/assembler/parser.h"
#include "isa/encoding/decoder.h"
#include "isa/encoding/encoder.h"
#include "isa/syntax/printer.h"
#include "support/error.h"

namespace {

using namespace riptide;

/// A higher threshold detects smaller regressions, but must leave room for the rows that are rejected by design.
constexpr double kPassingPercent = 99;

/// Returns the encoding of `text` in hex, or the assembler's error message.
std::string assembleToHex(std::string_view text, const Target& target) {
  try {
    std::string hex;
    for (const isa::Inst& inst : isa::parseAssembly(text, target).insts) {
      uint8_t bytes[isa::kMaxInstBytes];
      hex += llvm::toHex(llvm::ArrayRef(bytes, isa::encodeInst(inst, target, bytes)), /*LowerCase=*/true);
    }
    return hex;
  } catch (const Error& error) {
    return error.what();
  }
}

std::string disassembleHex(llvm::StringRef hex, const isa::Decoder& decoder, const Target& target) {
  std::string bytes, text;
  if (!llvm::tryGetFromHex(hex, bytes)) throw Error("'" + hex.str() + "' is not hex");
  if (const auto decoded = decoder.decodeInst({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}))
    isa::print(text, decoded->insts[0], target);
  return text;
}

bool checkTable(llvm::StringRef path, bool isVerbose) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw Error(path.str() + ": " + file.getError().message());
  const llvm::StringRef processor = llvm::sys::path::stem(path);
  const Target target = makeTarget("amdgcn", processor, "");
  const isa::Decoder decoder(target);
  unsigned rowCount = 0, assembledCount = 0, roundTripCount = 0;
  for (llvm::line_iterator line(**file); !line.is_at_end(); ++line, ++rowCount) {
    const auto [text, hex] = line->rtrim().rsplit('\t');
    const std::string assembledHex = assembleToHex(text, target);
    const std::string disassembly = disassembleHex(hex, decoder, target);
    const std::string reassembledHex = assembleToHex(disassembly, target);
    if (assembledHex == hex) ++assembledCount;
    if (reassembledHex == hex) ++roundTripCount;
    if (isVerbose && assembledHex != hex) llvm::outs() << "assembly\t" << *line << '\t' << assembledHex << '\n';
    if (isVerbose && reassembledHex != hex)
      llvm::outs() << "disassembly\t" << *line << '\t' << disassembly << '\t' << reassembledHex << '\n';
  }
  if (rowCount == 0) throw Error(path.str() + " has no rows");
  const double assembledPercent = 100.0 * assembledCount / rowCount;
  const double roundTripPercent = 100.0 * roundTripCount / rowCount;
  llvm::outs() << processor
               << llvm::format(": %u rows, %.2f%% assemble, %.2f%% round-trip\n", rowCount, assembledPercent,
                               roundTripPercent);
  return assembledPercent >= kPassingPercent && roundTripPercent >= kPassingPercent;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool isVerbose = argc > 1 && llvm::StringRef(argv[1]) == "-v";
  const int firstPathIndex = isVerbose ? 2 : 1;
  if (firstPathIndex >= argc) throw Error("usage: check-encodings [-v] PROCESSOR.tsv...");
  bool passed = true;
  for (int i = firstPathIndex; i < argc; ++i) passed &= checkTable(argv[i], isVerbose);
  return passed ? 0 : 1;
} catch (const Error& error) {
  llvm::errs() << "check-encodings: error: " << error.what() << '\n';
  return 1;
}
