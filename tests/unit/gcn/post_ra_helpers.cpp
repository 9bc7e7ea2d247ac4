#include "post_ra_helpers.h"

#include <gtest/gtest.h>

#include <sstream>

#include "isa/assembler/parser.h"
#include "isa/syntax/printer.h"

namespace riptide::gcn {
namespace {

std::vector<std::string> splitLines(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream >> std::ws, line);) lines.push_back(line);
  return lines;
}

/// Returns `text` without the lines that start with one of `droppedPrefixes`, and with any leading character in
/// `strippedPrefixes` removed.
std::string filterLines(std::string_view text, std::string_view droppedPrefixes,
                        std::string_view strippedPrefixes) {
  std::string result;
  for (const std::string& line : splitLines(text))
    if (droppedPrefixes.find(line[0]) == std::string_view::npos)
      result += line.substr(strippedPrefixes.find(line[0]) != std::string_view::npos ? 1 : 0) + "\n";
  return result;
}

}  // namespace

Target parseTestTarget(std::string_view processor) {
  const size_t space = std::min(processor.find(' '), processor.size());
  return makeTarget("amdgcn-amd-amdpal", processor.substr(0, space),
                    processor.substr(std::min(space + 1, processor.size())));
}

Code assembleCode(std::string_view text, const Target& target) {
  isa::ParsedAssembly assembly = isa::parseAssembly(filterLines(text, "", "~!"), target);
  size_t index = 0;
  for (const std::string& line : splitLines(text)) {
    isa::Inst& inst = assembly.insts.at(index);
    inst.fields.flags |= line[0] == '~' ? hint::kSoftWait : line[0] == '!' ? hint::kInvariantLoad : 0;
    index += inst.form == isa::Form::DualX ? 2 : 1;
  }
  return {.insts = std::move(assembly.insts), .labelCount = uint32_t(assembly.labels.size())};
}

std::string printAssembly(const Code& code, const Target& target) {
  std::string text;
  for (const isa::Inst& inst : code.insts) {
    isa::print(text, inst, target);
    if (inst.fields.flags & (hint::kSoftWait | hint::kInvariantLoad)) text += " (hinted)";
    if (inst.form != isa::Form::DualY) text += '\n';
  }
  return text;
}

void expectEdits(PostRaPass pass, std::string_view processor, std::string_view text, Code settings) {
  const Target target = parseTestTarget(processor);
  Code code = assembleCode(filterLines(text, "+", "-"), target);
  code.isEntryPoint = settings.isEntryPoint;
  code.vgprCount = settings.vgprCount;
  pass(code, target);
  EXPECT_EQ(printAssembly(code, target), printAssembly(assembleCode(filterLines(text, "-~", "+!"), target), target))
      << "on " << processor;
}

}  // namespace riptide::gcn
