// Compares the encoder, decoder, parser and printer with llvm-mc for every operation and form, and for legal
// mutations of one operand or field.
#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "isa/assembler/parser.h"
#include "isa/encoding/decoder.h"
#include "isa/encoding/encoder.h"
#include "isa/encoding/legality.h"
#include "isa/operands.h"
#include "isa/syntax/printer.h"
#include "samples.h"
#include "support/error.h"

namespace riptide::isa {
namespace {

struct TargetConfig {
  std::string processor;
  std::string attributes;
};

void PrintTo(const TargetConfig& config, std::ostream* out) { *out << config.processor << config.attributes; }

/// Maps the text of each instruction to its encoding in hexadecimal.
using EncodingMap = std::map<std::string, std::string>;

std::string encodeAsHex(const Inst& inst, const Target& target) {
  uint8_t bytes[kMaxInstBytes];
  return llvm::toHex(llvm::ArrayRef(bytes, encodeInst(inst, target, bytes)), /*LowerCase=*/true);
}

void addEncoding(EncodingMap& encodingMap, const Inst& inst, const Target& target) {
  std::string text;
  print(text, inst, target);
  const std::string hex = encodeAsHex(inst, target);
  EXPECT_EQ(hex.size(), 2 * getEncodedSize(inst, target)) << text;
  EXPECT_EQ(encodingMap.try_emplace(text, hex).first->second, hex) << "two encodings print as " << text;
}

void addDualPairs(EncodingMap& encodingMap, Op first, const Target& target) {
  for (unsigned second = 1; second < kOpCount; ++second) {
    if (!hasForm(Op(second), Form::DualY, target)) continue;
    Inst pair[] = {testing::makeBaselineInst(first, Form::DualX, target),
                   testing::makeBaselineInst(Op(second), Form::DualY, target)};
    pair[1].dst[0].code = pair[1].dst[0].getRegister() + 1;
    for (Operand& source : pair[1].src)
      if (source.isVgpr()) source.code = source.getRegister() + 101;
    ASSERT_STREQ(verifyInst(pair[0], target), nullptr)
        << formatInst(pair[0], target) << formatInst(pair[1], target);
    addEncoding(encodingMap, pair[0], target);
  }
}

EncodingMap collectAllEncodings(const Target& target) {
  EncodingMap encodingMap;
  for (unsigned index = 1; index < kOpCount; ++index) {
    const auto op = Op(index);
    if (hasForm(op, Form::DualX, target)) addDualPairs(encodingMap, op, target);
    const bool needsTrue16 = op == Op::v_mov_b16 || op == Op::v_swap_b16;
    for (const Form form :
         {Form::Native, Form::E64, Form::Sdwa, Form::Dpp, Form::Dpp8, Form::E64Dpp, Form::E64Dpp8}) {
      if (!hasForm(op, form, target) || (needsTrue16 && !target.hasFeature(Feature::RealTrue16))) continue;
      const Inst baseline = testing::makeBaselineInst(op, form, target);
      const char* error = verifyInst(baseline, target);
      EXPECT_STREQ(error, nullptr) << formatInst(baseline, target);
      if (error != nullptr) continue;
      addEncoding(encodingMap, baseline, target);
      for (const Inst& inst : testing::generateMutations(baseline, target))
        if (verifyInst(inst, target) == nullptr) addEncoding(encodingMap, inst, target);
    }
  }
  return encodingMap;
}

/// Returns llvm-mc's encoding of each instruction, or an empty string for an instruction that it rejects.
std::vector<std::string> assembleWithLlvm(const EncodingMap& encodingMap, const TargetConfig& config) {
  const std::string path = ::testing::TempDir() + "isa-" + std::to_string(getpid());
  std::ofstream source(path + ".s");
  for (const auto& [text, hex] : encodingMap) source << text << "\n.byte 0\n";
  source.close();
  const std::string command = "llvm-mc-22 -triple=amdgcn -show-encoding -mcpu=" + config.processor +
                              " -mattr=" + config.attributes + " " + path + ".s >" + path + ".out 2>/dev/null";
  EXPECT_EQ(std::system(command.c_str()), 0) << "llvm-mc rejected at least one instruction";
  std::vector<std::string> encodings(1);
  std::ifstream output(path + ".out");
  for (std::string line; std::getline(output, line);) {
    if (line.find(".byte") != std::string::npos) encodings.emplace_back();
    for (size_t position = line.find("0x", line.find("encoding:")); position != std::string::npos;
         position = line.find("0x", position + 4))
      encodings.back() += line.substr(position + 2, 2);
  }
  std::remove((path + ".s").c_str());
  std::remove((path + ".out").c_str());
  return encodings;
}

std::string assembleToHex(const std::string& text, const Target& target) try {
  return encodeAsHex(parseAssembly(text, target).insts.at(0), target);
} catch (const Error& error) {
  return error.what();
}

std::string decodeAndReencode(const std::string& hex, const Decoder& decoder, const Target& target) {
  const std::string bytes = llvm::fromHex(hex);
  const auto decoded = decoder.decodeInst({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  return decoded && decoded->byteCount == bytes.size() ? encodeAsHex(decoded->insts[0], target) : "undecodable";
}

class Reference : public ::testing::TestWithParam<TargetConfig> {};

TEST_P(Reference, EncodingsMatchLlvmMc) {
  const Target target = makeTarget("amdgcn", GetParam().processor, GetParam().attributes);
  const EncodingMap encodingMap = collectAllEncodings(target);
  const std::vector<std::string> reference = assembleWithLlvm(encodingMap, GetParam());
  ASSERT_EQ(reference.size(), encodingMap.size() + 1);
  ASSERT_GT(encodingMap.size(), 10000U);
  const Decoder decoder(target);
  auto expected = reference.begin();
  for (const auto& [text, hex] : encodingMap) {
    if (hex != *expected) ADD_FAILURE() << "llvm-mc: " << text << " is " << *expected << ", not " << hex;
    if (const auto actual = assembleToHex(text, target); actual != hex)
      ADD_FAILURE() << "parser: " << text << ": " << actual;
    if (const auto actual = decodeAndReencode(hex, decoder, target); actual != hex)
      ADD_FAILURE() << "decoder: " << text << ": " << actual;
    ++expected;
  }
}

const TargetConfig kTargetConfigs[] = {
    {"gfx600", ""},
    {"gfx700", ""},
    {"gfx803", ""},
    {"gfx810", ""},
    {"gfx900", ""},
    {"gfx908", ""},
    {"gfx90a", ""},
    {"gfx942", ""},
    {"gfx950", ""},
    {"gfx1010", "+wavefrontsize64"},
    {"gfx1030", ""},
    {"gfx1100", ""},
    {"gfx1150", "+wavefrontsize64,-real-true16"},
    {"gfx1201", ""},
    {"gfx1200", "+wavefrontsize64,+real-true16"},
};

INSTANTIATE_TEST_SUITE_P(Isa, Reference, ::testing::ValuesIn(kTargetConfigs),
                         [](const auto& instance) { return instance.param.processor; });

}  // namespace
}  // namespace riptide::isa
