"""The pass plugin, loaded into clang and llc."""

from harness.toolchain import BIN, RIPTIDE, ROOT, ToolchainTest

PLUGIN = BIN.parent / "lib/riptide-clang.so"
CLANG_WITH_PLUGIN = "clang-22", f"-fpass-plugin={PLUGIN}"
OPENCL_OPTIONS = "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib"
HIP_OPTIONS = "--offload-arch=gfx1100", "-nogpulib", "-nogpuinc", "--offload-device-only", "--no-gpu-bundle-output"


class PluginTest(ToolchainTest):
    def assert_saxpy_compiled_by_riptide(self, name):
        self.assert_launch_passes(name, ROOT / "examples/saxpy.json")
        self.assertNotIn(b".AMDGPU.gpr_maximums", self.read_file(name))  # only LLVM's back end emits this section

    def test_opencl_output_matches_command_line_compiler(self):
        for level in ("-O0", "-O2"):
            flags = *OPENCL_OPTIONS, level, ROOT / "examples/saxpy.cl"
            self.run_checked(*CLANG_WITH_PLUGIN, *flags, "-c", "-o", "k.o")
            self.assert_saxpy_compiled_by_riptide("k.o")
            self.run_checked("clang-22", *flags, "-c", "-emit-llvm", "-o", "k.bc")
            self.assertEqual(
                self.read_file("k.o"), self.run_checked(RIPTIDE, level, "-filetype=obj", "k.bc", "-o", "-")
            )
            self.assertEqual(
                self.run_checked(*CLANG_WITH_PLUGIN, *flags, "-S", "-o", "-"),
                self.run_checked(RIPTIDE, level, "k.bc", "-o", "-"),
            )

    def test_hip_is_compiled_by_plugin(self):
        self.run_checked(
            *CLANG_WITH_PLUGIN, *HIP_OPTIONS, "-O2", "-c", ROOT / "examples/clang/saxpy.hip", "-o", "k.hsaco"
        )
        self.assert_saxpy_compiled_by_riptide("k.hsaco")
        self.run_checked(
            "clang-22", *HIP_OPTIONS, "-O2", "-c", ROOT / "examples/clang/saxpy.hip", "-o", "llvm.hsaco"
        )
        self.assertIn(b".AMDGPU.gpr_maximums", self.read_file("llvm.hsaco"))

    def test_llc_loads_plugin(self):
        self.run_checked(
            "llc-22", f"-load-pass-plugin={PLUGIN}", "-mcpu=gfx1030", "-filetype=obj", ROOT / "examples/saxpy.ll",
            "-o", "k.o",
        )
        self.assert_saxpy_compiled_by_riptide("k.o")

    def test_non_amdgpu_triples_are_unaffected(self):
        flags = "-S", "-O2", self.write_file("host.c", "int twice(int x) { return 2 * x; }"), "-o", "-"
        self.assertEqual(self.run_checked(*CLANG_WITH_PLUGIN, *flags), self.run_checked("clang-22", *flags))

    def test_error_is_reported_through_clang_without_output_file(self):
        self.write_file("bad.cl", 'kernel void bad() { __asm volatile("s_frobnicate"); }')
        result = self.run_command(*CLANG_WITH_PLUGIN, *OPENCL_OPTIONS, "-c", "bad.cl")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr.decode(), "error: riptide: .*bad.*s_frobnicate")
        self.assertFalse((self.work_directory / "bad.o").exists())
