// A thread's FunctionContext is reused between calls, and no state of one function reaches the next.
#include "driver/function_context.h"

#include <gtest/gtest.h>

#include <thread>

#include "support/error.h"

namespace riptide::driver {
namespace {

/// Returns a kernel that copies `dwordCount` dwords through its stack, and then runs `statement`.
std::string generateKernel(unsigned dwordCount, const std::string& statement = "") {
  std::string text =
      "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n  %slot = alloca [64 x i32], addrspace(5)\n";
  for (unsigned index = 0; index < dwordCount; ++index) {
    const std::string value = "%v" + std::to_string(index);
    text += "  " + value + " = load volatile i32, ptr addrspace(1) %p\n";
    text += "  store volatile i32 " + value + ", ptr addrspace(5) %slot\n";
  }
  return text + statement + "\n  ret void\n}\n";
}

std::string compileKernel(const std::string& source, const char* cpu = "gfx1100") {
  return compile(source, "module", {.cpu = cpu, .threads = 1}).bytes;
}

TEST(FunctionContext, OutputIsIndependentOfEarlierCalls) {
  const std::string source =
      "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n"
      "  store i32 1, ptr addrspace(1) %p\n  ret void\n}\n";
  std::string expected;
  std::thread([&] { expected = compileKernel(source); }).join();

  compileKernel(generateKernel(100), "gfx900");
  EXPECT_EQ(compileKernel(source), expected);
  EXPECT_THROW(compileKernel(generateKernel(100, "call void asm sideeffect \"invalid_mnemonic\", \"\"()")), Error);
  EXPECT_EQ(compileKernel(source), expected);
}

TEST(FunctionContext, RetainsSmallArenasAndFreesLargeOnes) {
  compileKernel(generateKernel(20'000));
  EXPECT_LT(FunctionContext::getForCurrentThread().ssa.operandPool.capacity(), 200U);
  EXPECT_LT(FunctionContext::getForCurrentThread().machineIr.operandPool.capacity(), 200U);

  compileKernel(generateKernel(100));
  const FunctionContext& context = FunctionContext::getForCurrentThread();
  EXPECT_EQ(context.ssa.getValueCount(), 1U);
  EXPECT_GE(context.ssa.insts.capacity(), 200U);
  EXPECT_GE(context.machineIr.insts.capacity(), 200U);
  EXPECT_GE(context.code.insts.capacity(), 200U);
}

}  // namespace
}  // namespace riptide::driver
