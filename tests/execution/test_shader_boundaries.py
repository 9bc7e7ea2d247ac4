"""Hazards where control passes to separately compiled code: epilogues, tail calls and chain calls."""

import re

from harness.checker import CheckerTest, get_target_options
from harness.ir import format_function, make_ir_loader
from harness.toolchain import HSA_OPTION

load_ir = make_ir_loader(__file__)

TARGETS = [
    "gfx700", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1100+wavefrontsize64", "gfx1150", "gfx1201",
    "gfx1201+wavefrontsize64",
]
VA_VDST = "s_waitcnt_depctr 0x0fff"
STORE = "global_store_dword v0, v1, s[0:1]"

# The checker must report each program without the fix in angle brackets, and accept it with the fix.
BEFORE_ANY_EXIT = [
    ("gfx1010", f"{STORE}; s_waitcnt_vscnt null, 0; s_waitcnt_depctr 0xfffe; <s_waitcnt_depctr 0xffe3>", "vm_vsrc"),
    ("gfx1010", f"{STORE}; s_waitcnt_depctr 0xffe2; <s_waitcnt_vscnt null, 0>", "VMEM is followed by a branch"),
    ("gfx1010", "s_mov_b32 s0, exec_lo; <s_waitcnt_depctr 0xfffe>", "EXEC is read"),
    ("gfx1030", "v_cmpx_eq_u32 v0, v1; <v_mov_b32 v0, v0>", "v_permlane"),
    ("gfx1100", f"v_mov_b32 v0, 0; <{VA_VDST}>", "parameter load"),
    ("gfx1100", "global_store_b32 v0, v1, s[0:1]; <s_waitcnt_depctr 0xffe3>", "vm_vsrc"),
    ("gfx1100", f"v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]; <v_nop;> {VA_VDST}", "WMMA"),
    ("gfx1100+wavefrontsize64", f"v_cndmask_b32 v0, 0, 1, s[2:3]; <v_xor3_b32 v0, v0, s0, s0;> {VA_VDST}", "mask"),
]
BEFORE_EPILOGUE = [
    ("gfx900", "v_readfirstlane_b32 s0, v0; s_nop 3; <s_nop 0>", "VMEM reads"),
    ("gfx900", "ds_read_b32 v0, v1; s_nop 1; <s_waitcnt lgkmcnt(0)>", "lgkmcnt"),
    ("gfx1030", "v_cmpx_eq_u32 v0, v1; s_cbranch_scc0 end; s_endpgm; end: <v_mov_b32 v0, v0>", "v_permlane"),
    ("gfx1201", "v_mov_b32 v0, s0; ds_nop; ds_nop; ds_nop; <ds_nop>", "VALU has read"),
]


def format_caller(file_name, **parameters):
    """Instantiates a template whose function runs hazards_body.ll before it transfers control."""
    return load_ir(file_name, body=load_ir("hazards_body.ll"), **parameters)


class ShaderBoundaryTest(CheckerTest):
    triple = "amdgcn-amd-amdpal"

    def assert_compiles_without_hazards(self, target, source, triple="amdgcn-amd-amdpal"):
        for level in ("-O0", "-O2"):
            with self.subTest(target=target, level=level):
                self.compile_to_object(
                    source, level, f"-mtriple={triple}", *get_target_options(target), output="a.o"
                )
                status, output = self.check_object(target)
                self.assertEqual(status, 0, output)

    def test_checker_reports_hazards_before_epilogue(self):
        self.assert_fixes_are_required(BEFORE_ANY_EXIT + BEFORE_EPILOGUE)

    def test_checker_reports_hazards_before_tail_call(self):
        self.assert_fixes_are_required(BEFORE_ANY_EXIT, prologue="s_waitcnt 0; ", epilogue="; s_setpc_b64 s[40:41]")

    def test_compiler_resolves_hazards_before_epilogue(self):
        for target in TARGETS:
            self.assert_compiles_without_hazards(target, format_caller("shader_part.ll"))

    def test_compiler_resolves_hazards_before_tail_call(self):
        for target in TARGETS:
            self.assert_compiles_without_hazards(target, format_caller("tail_call.ll"), "amdgcn-amd-amdhsa")

    def test_compiler_resolves_hazards_before_chain_call(self):
        for target in TARGETS[2:]:
            mask_type = "i64" if "+" in target else "i32"
            self.assert_compiles_without_hazards(target, format_caller("chain_call.ll", mask_type=mask_type))

    def test_flat_loads_in_callee_wait_for_both_counters(self):
        source = format_function(
            "float @f(ptr addrspace(1) %pointer, float %x)", load_ir("hazards_body.ll"), "ret float %result"
        )
        for target in ("gfx700", "gfx803"):
            assembly = self.compile_to_assembly(source, HSA_OPTION, f"-mcpu={target}")
            self.assertIn("flat_load_dword", assembly)
            self.assert_compiles_without_hazards(target, source, "amdgcn-amd-amdhsa")

    def test_graphics_shaders_raise_priority_for_exports_in_other_code(self):
        call = "call amdgpu_gfx void @callee()"
        set_priority = "call void @llvm.amdgcn.s.setprio(i16 1)"
        for processor, signature, statements, expected in [
            ("gfx1150", "amdgpu_ps void @f()", [call, "ret void"], ["2"]),
            ("gfx1150", "amdgpu_ps float @f(float %x)", ["ret float %x"], ["2"]),
            ("gfx1150", "amdgpu_gfx void @f()", [set_priority, call, "ret void"], ["3"]),
            ("gfx1150", "amdgpu_cs void @f()", [set_priority, call, "ret void"], ["1"]),
            ("gfx1150", "amdgpu_vs void @f()", ["ret void"], []),
            ("gfx1100", "amdgpu_ps void @f()", [call, "ret void"], []),
        ]:
            with self.subTest(processor=processor, signature=signature):
                source = "declare amdgpu_gfx void @callee()\n" + format_function(signature, *statements)
                assembly = self.compile_to_assembly(source, "-mtriple=amdgcn-amd-amdpal", f"-mcpu={processor}")
                self.assertEqual(re.findall(r"s_setprio (\d)", assembly), expected)
