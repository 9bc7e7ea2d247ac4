// Tests label fixups, relocations, resource limits and metadata serialisation. tests/execution compares complete
// objects with the output of LLVM's tools.
#include <gtest/gtest.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Support/Endian.h>

#include "object/code_emitter.h"
#include "object/metadata_writers.h"
#include "object/writer.h"
#include "support/error.h"

namespace riptide::object {
namespace {

using isa::Fixup;
using isa::Inst;
using isa::Op;

Module makeSingleKernelModule(std::string_view cpu) {
  Module module = {.target = makeTarget("amdgcn-amd-amdhsa", cpu, ""), .triple = "amdgcn-amd-amdhsa-"};
  module.symbols = {{"kernel", Binding::Global}, {"v0", Binding::Global}};
  module.functions.push_back({.isKernel = true});
  return module;
}

Inst makeLabel(int32_t number) { return {.fields = {.offset = number}}; }
Inst makeBranch(int32_t number) {
  return {.op = Op::s_branch, .fixup = Fixup::Label, .fields = {.offset = number}};
}
Inst makeLiteralMove(Fixup fixup, uint32_t symbol, uint32_t literal) {
  return {.op = Op::s_mov_b32,
          .fixup = fixup,
          .dst = {isa::makeSgpr(0)},
          .src = {{isa::code::kLiteral, 1}},
          .literal = literal,
          .symbol = symbol};
}

MachineCode encodeKernel(const std::vector<Inst>& insts) {
  Module module = makeSingleKernelModule("gfx942");
  emitMachineCode(module, module.functions[0], insts, OutputKind::Assembly);
  return module.functions[0].code;
}

TEST(Code, LabelsAreResolvedInBothDirections) {
  const MachineCode code = encodeKernel({makeLabel(0), makeBranch(1), makeLiteralMove(Fixup::LabelLo, 0, 1),
                                         makeLiteralMove(Fixup::LabelHi, 0, 1), makeLabel(1), makeBranch(0)});
  ASSERT_EQ(code.bytes.size(), 24U);
  const auto readDword = [&](size_t index) { return llvm::support::endian::read32le(&code.bytes[4 * index]); };
  EXPECT_EQ(int16_t(readDword(0)), 4);
  EXPECT_EQ(int32_t(readDword(2)), -20);
  EXPECT_EQ(int32_t(readDword(4)), -1);
  EXPECT_EQ(int16_t(readDword(5)), -6);
  EXPECT_TRUE(code.relocations.empty());
}

TEST(Code, SymbolFixupEmitsLiteralRelocation) {
  const MachineCode code = encodeKernel({makeLiteralMove(Fixup::Rel32Hi, 1, uint32_t(-12))});
  ASSERT_EQ(code.relocations.size(), 1U);
  EXPECT_EQ(code.relocations[0].offset, 4U);
  EXPECT_EQ(code.relocations[0].type, RelocationType::Rel32Hi);
  EXPECT_EQ(code.relocations[0].addend, -12);
  EXPECT_NE(code.assemblyText.find("\"v0\"@rel32@hi"), std::string::npos) << code.assemblyText;
}

TEST(Code, RejectsUndefinedOrOutOfRangeBranchTarget) {
  EXPECT_THROW(encodeKernel({makeBranch(3)}), InternalError);
  std::vector<Inst> insts(1 + 32768, {.op = Op::s_nop});
  insts[0] = makeBranch(0);
  insts.push_back(makeLabel(0));
  EXPECT_THROW(encodeKernel(insts), InternalError);
}

TEST(Limits, RejectsLdsAboveLimit) {
  Module module = makeSingleKernelModule("gfx942");
  module.functions[0].resources.ldsBytes = 65536;
  EXPECT_TRUE(writeModule(module, OutputKind::Object).starts_with("\177ELF"));
  module.functions[0].resources.ldsBytes = 65537;
  EXPECT_THROW(writeModule(module, OutputKind::Null), Error);
}

TEST(UserSgprs, ArePaddedForUserSgprInit16Bug) {
  const KernelInputs inputs = {.kernargSegmentPtr = true, .workgroupId = {true}};
  EXPECT_EQ(getUserSgprCount(makeTarget("amdgcn", "gfx1100", ""), inputs), 15U);
  EXPECT_EQ(getUserSgprCount(makeTarget("amdgcn", "gfx1100", "+wavefrontsize64"), inputs), 2U);
  EXPECT_EQ(getUserSgprCount(makeTarget("amdgcn", "gfx1101", ""), inputs), 2U);
}

/// Returns a document with values on both sides of each encoding-width boundary, and strings that YAML could parse
/// as other types.
template <typename Writer>
std::string writeSampleDocument() {
  Writer out;
  out.beginMap();
  for (const uint32_t size : {0, 15, 16, 31, 32, 127, 128, 255, 256, 65535, 65536}) {
    out.writeKey("k" + std::to_string(size));
    out.beginArray();
    for (uint32_t i = 0; i < size; ++i) out.writeInteger(size);
    out.endContainer();
    out.writeKey("t" + std::to_string(size));
    out.writeString(std::string(size, 'x'));
  }
  out.writeKey("texts");
  out.beginArray();
  for (const char* text : {"n", "True", "12", "1e3", "nan", "a: b # c", "\"\\\n", "größe"}) out.writeString(text);
  out.endContainer();
  out.endContainer();
  return out.finishDocument();
}

TEST(MetadataWriters, MessagePackAndYamlParseToSameDocument) {
  const std::string packed = writeSampleDocument<MessagePackWriter>();
  llvm::msgpack::Document fromPacked;
  llvm::msgpack::Document fromYaml;
  ASSERT_TRUE(fromPacked.readFromBlob(packed, /*Multi=*/false));
  ASSERT_TRUE(fromYaml.fromYAML(writeSampleDocument<YamlWriter>()));
  std::string expected;
  std::string actual;
  fromPacked.writeToBlob(expected);
  fromYaml.writeToBlob(actual);
  EXPECT_TRUE(actual == expected);
  EXPECT_EQ(expected.size(), packed.size());
}

}  // namespace
}  // namespace riptide::object
