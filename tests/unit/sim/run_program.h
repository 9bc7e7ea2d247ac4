// Runs a short assembly program in one wave.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "isa/assembler/parser.h"
#include "isa/encoding/encoder.h"
#include "sim/exec/program.h"
#include "sim/runtime/dispatch.h"
#include "sim/runtime/wave_scheduler.h"
#include "sim/runtime/wave_setup.h"

namespace riptide::sim {

inline constexpr uint32_t kDefaultMode = 0xf0 | mode::kDx10Clamp | mode::kIeee;

inline CodeObject assembleObject(const Target& target, std::string text) {
  CodeObject object{target};
  std::ranges::replace(text, '|', '\n');
  Section& code = object.sections.emplace_back(Section{".text", kDefaultLoadAddress, {}, false, true});
  const isa::ParsedAssembly assembly = isa::parseAssembly(text + "\ns_endpgm", object.target);
  for (const isa::Inst& inst : assembly.insts) {
    uint8_t bytes[isa::kMaxInstBytes];
    code.bytes.insert(code.bytes.end(), bytes, bytes + isa::encodeInst(inst, object.target, bytes));
  }
  return object;
}

/// A wave whose PC is at the start of `text`, in which `|` separates statements. A 1,024-byte buffer is mapped at
/// 0x1000.
struct TestWave {
  TestWave(const Target& target, const std::string& text, uint16_t vgprCount, uint32_t ldsBytes)
      : object(assembleObject(target, text)),
        group{.lds = createUninitializedLds(machine, ldsBytes)},
        wave(machine, group, 0, {48, vgprCount, 32}, 64) {
    memory.mapRegion({"the buffer", 0x1000, std::vector<uint8_t>(1024, 0x11)});
    memory.mapRegion({"the GDS", kGdsAddress, std::vector<uint8_t>(kGdsEndAddress - kGdsAddress)});
    wave.pc = kDefaultLoadAddress;
    wave.mode = kDefaultMode;
    setFlatScratch(wave);
  }

  CodeObject object;
  Program program{object, object.target.waveSize};
  Memory memory;
  Machine machine{program, memory, 1000};
  Workgroup group;
  Wave wave;
};

/// Runs `text` with the lane index in v0, and returns v1.
inline Lanes runProgram(std::string_view processor, const std::string& text) {
  TestWave test(makeTarget("amdgcn-amd-amdhsa", processor, ""), text, 32, 512);
  for (unsigned lane = 0; lane < 64; ++lane) test.wave.vectors[0][lane] = lane;
  runWaves({&test.wave, 1});
  return test.wave.vectors[1];
}

struct ProgramTestCase {
  const char* processor;
  std::string text;
  uint32_t expected;
  unsigned lane = 0;
};

inline void expectResults(std::initializer_list<ProgramTestCase> testCases) {
  for (const ProgramTestCase& testCase : testCases) {
    SCOPED_TRACE(std::string(testCase.processor) + ": " + testCase.text);
    EXPECT_NO_THROW(EXPECT_EQ(formatHex(runProgram(testCase.processor, testCase.text)[testCase.lane]),
                              formatHex(testCase.expected)));
  }
}

inline void expectFault(std::string_view processor, const std::string& text, std::string_view expectedMessage) {
  try {
    runProgram(processor, text);
    ADD_FAILURE() << text << " did not fault";
  } catch (const Fault& fault) {
    EXPECT_TRUE(containsSubstring(fault.what(), expectedMessage)) << fault.what();
  }
}

}  // namespace riptide::sim
