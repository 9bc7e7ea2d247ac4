// Tests that the output is independent of the function compilation order and the thread count.
#include <gtest/gtest.h>

#include <random>

#include "driver/compile.h"

namespace riptide::driver {
namespace {

constexpr unsigned kFunctionCount = 24;
constexpr unsigned kKernelCount = 4;

/// Generates functions that share LDS variables and make direct, indirect and tail calls.
std::string generateModule(unsigned seed) {
  std::minstd_rand random(seed);
  const auto pickIndex = [&](unsigned count) { return std::to_string(random() % count); };
  std::string text = "target triple = \"amdgcn-amd-amdhsa\"\n@dynamic = external addrspace(3) global [0 x i32]\n";
  for (unsigned index = 0; index < kFunctionCount; ++index) {
    const std::string name = std::to_string(index);
    const std::string pointer = random() % 4 == 0 ? "@f" + pickIndex(kFunctionCount) : "null";
    const std::string variable = random() % 8 == 0 ? "@dynamic" : "@lds" + pickIndex(kFunctionCount);
    const std::string callee = random() % 6 == 0 ? "%callback" : "@f" + pickIndex(index + 1);
    text += "@lds" + name + " = internal addrspace(3) global [1" + pickIndex(10) + " x i32] poison\n";
    text += "define internal i32 @f" + name + "(i32 %x, ptr %callback) {\n";
    text += "entry:\n  br label %loop\nloop:\n  %value = load volatile i32, ptr addrspace(3) " + variable + "\n";
    text += "  %a = call i32 " + callee + "(i32 %value, ptr " + pointer + ")\n";
    text += "  %b = call i32 @f" + pickIndex(index + 1) + "(i32 %a, ptr %callback)\n";
    text += "  %is_done = icmp eq i32 %b, %x\n  br i1 %is_done, label %exit, label %loop\nexit:\n";
    text += "  %result = tail call i32 @leaf(i32 %a)\n  ret i32 %result\n}\n";
  }
  text += "define internal i32 @leaf(i32 %x) {\n  ret i32 %x\n}\n";
  for (unsigned index = 0; index < kKernelCount; ++index) {
    text += "define amdgpu_kernel void @k" + std::to_string(index) + "(i32 %x) {\n";
    text += "  store i32 %x, ptr addrspace(3) @lds" + pickIndex(kFunctionCount) + "\n";
    text += "  call i32 @f" + pickIndex(kFunctionCount) + "(i32 %x, ptr null)\n  ret void\n}\n";
  }
  return text;
}

TEST(CompilationOrder, DoesNotChangeTheOutput) {
  for (unsigned moduleSeed = 1; moduleSeed <= 4; ++moduleSeed) {
    const std::string source = generateModule(moduleSeed);
    Options options{.cpu = "gfx1100", .optLevel = moduleSeed % 2 * 2, .threads = 1};
    const std::string expected = compile(source, "module", options).bytes;
    ASSERT_NE(expected.find("s_swappc_b64"), std::string::npos);
    for (options.orderSeed = 1; options.orderSeed <= 8; ++options.orderSeed) {
      options.threads = options.orderSeed;
      EXPECT_TRUE(compile(source, "module", options).bytes == expected)
          << "module " << moduleSeed << ", order " << options.orderSeed;
    }
  }
}

}  // namespace
}  // namespace riptide::driver
