// Tests API misuse that is possible only from C. The Python API tests cover the rest of the library.
#include <gtest/gtest.h>

#include <cfenv>
#include <string_view>

#include "riptide/llvm.h"

namespace riptide {
namespace {

constexpr std::string_view kKernel = R"(define amdgpu_kernel void @k() "target-cpu"="gfx900" { ret void })";

Result compileKernel(const riptide_options* options) {
  return Result(riptide_compile(kKernel.data(), kKernel.size(), options));
}
riptide_status takeStatus(riptide_result* result) { return Result(result)->status; }

TEST(Api, AcceptsNullOptionsAndUnterminatedInput) {
  const std::string unterminatedInput = std::string(kKernel) + "nonsense";
  const Result result(riptide_compile(unterminatedInput.data(), kKernel.size(), nullptr));
  ASSERT_EQ(result->status, RIPTIDE_OK) << result->message;
  EXPECT_EQ(std::string_view(result->data, 4), "\177ELF");
  EXPECT_STREQ(result->message, "");
  EXPECT_STREQ(result->report, "");
  ASSERT_EQ(result->function_count, 1U);
  EXPECT_STREQ(result->functions[0].name, "k");
  EXPECT_TRUE(std::string_view(Result(riptide_statistics(result.get(), RIPTIDE_TABLE))->data).ends_with("  k\n"));
}

TEST(Api, IsolateFlagHasNoEffect) {
  const riptide_options options{.flags = RIPTIDE_ISOLATE};
  const Result expected = compileKernel(nullptr), actual = compileKernel(&options);
  ASSERT_EQ(actual->status, RIPTIDE_OK) << actual->message;
  EXPECT_EQ(std::string_view(actual->data, actual->size), std::string_view(expected->data, expected->size));
}

TEST(Api, RejectsInvalidArguments) {
  for (const riptide_options& options : {riptide_options{.format = riptide_format(3)}, {.flags = 1 << 20}})
    EXPECT_EQ(compileKernel(&options)->status, RIPTIDE_INVALID);
  EXPECT_EQ(takeStatus(riptide_compile(nullptr, 1, nullptr)), RIPTIDE_INVALID);
  // An empty module specifies no processor.
  EXPECT_EQ(takeStatus(riptide_compile(nullptr, 0, nullptr)), RIPTIDE_INVALID);
  EXPECT_EQ(takeStatus(riptide_statistics(nullptr, RIPTIDE_JSON)), RIPTIDE_INVALID);
  riptide_free(nullptr);
}

TEST(Api, IgnoresAndRestoresCallerRoundingMode) {
  constexpr std::string_view kAdd = R"(define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx900" {
    %x = load double, ptr addrspace(1) %p
    %y = fadd double %x, 1.0e-30
    store double %y, ptr addrspace(1) %p
    ret void
  })";
  const Result code(riptide_compile(kAdd.data(), kAdd.size(), nullptr));
  double value = 1;
  const riptide_argument buffer = {RIPTIDE_BUFFER, &value, sizeof value};
  const riptide_launch launch = {
      .kernel = "k", .global_size = {1}, .local_size = {1}, .arguments = &buffer, .argument_count = 1};
  std::fesetround(FE_UPWARD);
  EXPECT_EQ(takeStatus(riptide_run(code->data, code->size, &launch)), RIPTIDE_OK);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(value, 1);
}

TEST(Api, RejectsInvalidLaunches) {
  const Result code = compileKernel(nullptr);
  const auto runLaunch = [&](const riptide_launch& launch) {
    return takeStatus(riptide_run(code->data, code->size, &launch));
  };
  EXPECT_EQ(runLaunch({.kernel = "k", .global_size = {1}, .local_size = {1}}), RIPTIDE_OK);
  EXPECT_EQ(runLaunch({.global_size = {1}, .local_size = {1}}), RIPTIDE_INVALID);
  EXPECT_EQ(runLaunch({.kernel = "k", .global_size = {1}}), RIPTIDE_INVALID);
  EXPECT_EQ(runLaunch({.kernel = "k", .global_size = {1}, .local_size = {1}, .argument_count = 1}),
            RIPTIDE_INVALID);
  EXPECT_EQ(takeStatus(riptide_run(code->data, code->size, nullptr)), RIPTIDE_INVALID);
}

}  // namespace
}  // namespace riptide
