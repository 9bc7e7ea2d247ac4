"""Attributes, module flags and metadata that change the generated code or the ABI, and those that are rejected."""

import re

from harness.ir import format_function, format_module_flag, make_ir_loader
from harness.toolchain import HSA_OPTION, ROOT, ToolchainTest

load_ir = make_ir_loader(__file__)

HSA_TARGET = (HSA_OPTION, "-mcpu=gfx942")
PAL_TARGET = ("-mtriple=amdgcn--amdpal", "-mcpu=gfx1030")


def format_void_kernel(attributes="", body=""):
    return format_function(f"amdgpu_kernel void @k(ptr addrspace(1) %out) {attributes}", body, "ret void")


class SettingsTest(ToolchainTest):
    def test_every_llc_feature_is_listed_in_target_tables(self):
        help_text = self.run_command("llc-22", "-mtriple=amdgcn", "-mattr=help").stderr.decode()
        features = re.findall(r"^  (\S+) +- ", help_text.split("Available features")[1], re.M)
        self.assertGreater(len(features), 200)
        tables = "".join((ROOT / "src/target" / name).read_text() for name in ("settings.def", "features.def"))
        self.assertEqual(set(features) - set(re.split(r'[\s"]+', tables)), {"DumpCode"})

    def test_unsupported_attributes_are_rejected(self):
        for attribute in (
            '"amdgpu-dynamic-vgpr-block-size"="16"', "naked", "sspreq", "returns_twice",
            '"patchable-function-entry"="2"', '"instrument-function-entry-inlined"="trace"',
            '"amdgpu-future-convention"',
        ):
            with self.subTest(attribute):
                name = attribute.split("=")[0].strip('"')
                self.assert_compile_error(
                    format_function(f"void @f() {attribute}", "unreachable"),
                    f'@f for gfx942: not supported: .*attribute "{name}"',
                    *HSA_TARGET,
                )

    def test_disabled_and_unrelated_attributes_are_ignored(self):
        baseline = self.compile_to_assembly(format_void_kernel(), *HSA_TARGET)
        attributes = '"amdgpu-dynamic-vgpr-block-size"="0" "amdgpu-unroll-threshold"="9" "note" "amdgpu-no-more"'
        self.assertEqual(self.compile_to_assembly(format_void_kernel(attributes), *HSA_TARGET), baseline)

    def test_unsupported_call_site_and_module_settings_are_rejected(self):
        for source, pattern in (
            (format_void_kernel(body='call void @llvm.trap() "trap-func-name"="abort"'), "trap-func-name"),
            ("declare void @f()\n" + format_void_kernel(body='call void @f() [ "deopt"() ]'), 'bundle "deopt"'),
            (format_void_kernel() + format_module_flag("amdgpu.future", 1), 'module flag "amdgpu.future"'),
            (format_void_kernel() + "!amdgpu.lds.uses = !{}", "amdgpu.lds.uses"),
        ):
            with self.subTest(pattern):
                self.assert_compile_error(source, pattern, *HSA_TARGET)

    def test_newer_llvm_settings_reach_kernel_descriptor(self):
        for source, cpu, expected in (
            (format_void_kernel() + format_module_flag("amdgpu.xnack", 1), "gfx942", "gfx942:xnack+"),
            (format_void_kernel() + format_module_flag("amdgpu.sramecc", 0), "gfx942", "gfx942:sramecc-"),
            (format_void_kernel('"amdgpu-tg-split"'), "gfx942", ".amdhsa_tg_split 1"),
            (format_void_kernel('"amdgpu-no-fwd-progress"'), "gfx1100", ".amdhsa_forward_progress 0"),
            (format_void_kernel('"uniform-work-group-size"'), "gfx1100", ".uniform_work_group_size: 1"),
        ):
            with self.subTest(expected):
                self.assertIn(expected, self.compile_to_assembly(source, HSA_TARGET[0], f"-mcpu={cpu}"))
                self.assertNotIn(
                    expected, self.compile_to_assembly(format_void_kernel(), HSA_TARGET[0], f"-mcpu={cpu}")
                )

    def test_strict_bounds_mode_splits_misaligned_vector_load(self):
        source = load_ir("misaligned_vector_load.ll")
        for mode, load_count in ((1, 1), (2, 4)):
            assembly = self.compile_to_assembly(
                source + format_module_flag("amdgpu.buffer.oob.mode", mode), *PAL_TARGET
            )
            self.assertEqual(assembly.count("buffer_load_"), load_count)

    def test_volatile_atomic_buffer_load_bypasses_caches(self):
        assembly = self.compile_to_assembly(load_ir("volatile_buffer_load.ll"), *PAL_TARGET)
        self.assertRegex(assembly, "buffer_load_dword .* glc dlc")

    def test_gfx12_compute_shader_enables_workgroup_ids(self):
        source = 'define amdgpu_cs void @main() "amdgpu-no-workgroup-id-z" {\n  ret void\n}'
        self.assertRegex(self.compile_to_assembly(source, PAL_TARGET[0], "-mcpu=gfx1201"), r"0x2e13\b.*0x180")

    def test_wqm_outputs_are_computed_in_helper_lanes(self):
        source = load_ir("wqm_outputs.ll")
        mnemonics = re.findall(r"^\t(s_wqm|s_and|v)_", self.compile_to_assembly(source, *PAL_TARGET), re.M)
        self.assertRegex(" ".join(mnemonics), "^s_wqm( v){2,} s_and$")

    def test_softwqm_uses_wqm_only_if_already_required(self):
        self.assertNotIn(
            "s_wqm", self.compile_to_assembly(load_ir("softwqm.ll", operand="fadd float %x, 1.0"), *PAL_TARGET)
        )
        assembly = self.compile_to_assembly(
            load_ir("softwqm.ll", operand="call float @llvm.amdgcn.wqm.f32(float %x)"), *PAL_TARGET
        )
        self.assertRegex(assembly, "(?s)s_wqm.*v_mul_f32.*s_and_b32 exec_lo")

    def test_enqueued_kernel_and_runtime_handle_are_exported(self):
        assembly = self.compile_to_assembly(load_ir("enqueued_kernel.ll"), *HSA_TARGET)
        self.assertCountEqual(re.findall(r"\.globl\t(\w+)", assembly), ["child", "handle"])

    def test_printf_is_lowered_to_buffer_record(self):
        literals = """@format = private addrspace(4) constant [20 x i8] c"%5d%%: %s %v3hhu%f\\0A\\00"
@text = private addrspace(4) constant [5 x i8] c"four\\00"
declare i32 @printf(ptr addrspace(4), ...)
"""
        call = "call i32 (ptr addrspace(4), ...) @printf({})"
        arguments = "ptr addrspace(4) @format, i8 -1, ptr addrspace(4) @text, <3 x i8> zeroinitializer, double 1.0"
        assembly = self.compile_to_assembly(literals + format_void_kernel(body=call.format(arguments)), *HSA_TARGET)
        self.assertRegex(assembly, r"1:4:4:8:4:8:%5d%%\\+72 %s %v3hhu%f\\+n")
        self.assertIn("hidden_printf_buffer", assembly)
        self.assertRegex(assembly, r"(?s)v_mov_b32\S* v\d+, 28\n.*s_swappc")
        self.assert_compile_error(
            literals + format_void_kernel(body=call.format("ptr addrspace(4) null")),
            "@k.*format is not a string literal",
            *HSA_TARGET,
        )
