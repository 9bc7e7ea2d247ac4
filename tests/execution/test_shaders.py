"""Graphics shaders and calling conventions, compared on the simulator with llc's code."""

import re
import struct

from harness.ir import make_ir_loader
from harness.toolchain import LLC, RIPTIDE, ROOT, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

RDNA = ("gfx1010", "gfx1030", "gfx1100", "gfx1201")
MESA = 'target triple = "amdgcn-mesa-mesa3d"\n'


def format_sample(coordinate, image="%image", result_type="<4 x float>", suffix="v4f32"):
    return (
        f"call {result_type} @llvm.amdgcn.image.sample.2d.{suffix}.f32(i32 15, float {coordinate}, float %v, "
        f"<8 x i32> {image}, <4 x i32> %sampler, i1 false, i32 0, i32 0)"
    )


def format_pixel_shader(body, attributes=""):
    """Returns a pixel shader that exports %r, which `body` defines."""
    return MESA + load_ir("pixel_shader.ll", body=body, attributes=attributes)


DEPENDENT_SAMPLE = format_pixel_shader(
    load_ir("dependent_sample_body.ll", first_sample=format_sample("%u"), second_sample=format_sample("%permuted"))
)


class ShaderTest(ToolchainTest):
    def compile_with_both_compilers(self, source, cpu):
        """Writes s.ll, llc.o and riptide.o, and returns Riptide's assembly."""
        path = self.write_file("s.ll", source)
        self.compile_to_object(path, f"-mcpu={cpu}", output="llc.o", compiler=LLC)
        self.compile_to_object(path, f"-mcpu={cpu}", output="riptide.o")
        return self.compile_to_assembly(path, f"-mcpu={cpu}", verify=False)

    def assert_matches_llc(self, source, processors):
        for cpu in processors:
            with self.subTest(cpu=cpu):
                self.compile_with_both_compilers(source, cpu)
                self.run_checked(SIMULATOR, "check", "riptide.o")
                self.assertIn(
                    b" 0 different, 0 inc", self.run_checked(SIMULATOR, "diff", "s.ll", "llc.o", "riptide.o")
                )

    def test_examples_match_llc(self):
        for name, processors in (
            ("lds-direct", ("gfx1100", "gfx1201")),
            ("dpp8", RDNA),
            ("sgpr-return", ("tahiti", "gfx900", *RDNA)),
            ("typed-store", ("gfx1010", "gfx1030")),
        ):
            with self.subTest(example=name):
                self.assert_matches_llc((ROOT / f"examples/graphics/{name}.ll").read_text(), processors)

    def test_sgpr_return_uses_readfirstlane_only_for_vgpr_value(self):
        assembly = self.compile_with_both_compilers(
            (ROOT / "examples/graphics/sgpr-return.ll").read_text(), "gfx900"
        )
        self.assertEqual((assembly.count("v_readfirstlane"), assembly.count("v_perm_b32")), (1, 1))

    def test_vertex_component_loads_merge_unless_swizzled(self):
        for cpu, buffer_format in (("tahiti", 116), ("gfx1030", 22), ("gfx1100", 22)):
            for policy, expected_count in ((0, 1), (8, 3)):  # cache policy 8 marks the buffer as swizzled
                loads = "\n".join(
                    f"%c{component} = call float @llvm.amdgcn.struct.tbuffer.load.f32(<4 x i32> %buffer, "
                    f"i32 %index, i32 {4 * component + 8}, i32 0, i32 {buffer_format}, i32 {policy})"
                    for component in (2, 0, 1)
                )
                source = load_ir("vertex_fetch.ll", loads=loads)
                self.assert_matches_llc(source, (cpu,))
                self.assertEqual(
                    self.compile_with_both_compilers(source, cpu).count("tbuffer_load"), expected_count
                )

    def test_dmask_omits_channels_unused_after_phi(self):
        source = MESA + load_ir("image_load_phi.ll")
        self.assert_matches_llc(source, ("gfx900", "gfx1100"))
        self.assertIn("dmask:0x4", self.compile_with_both_compilers(source, "gfx900"))

    def test_sqrt_with_and_without_denormals(self):
        for mode in ("ieee", "preserve-sign"):
            self.assert_matches_llc(
                load_ir("sqrt.ll", exponent_bit=0 if mode == "ieee" else 1 << 23, mode=mode), ("gfx803", "gfx1100")
            )

    def test_helper_lanes_sample_but_do_not_store(self):
        self.assert_matches_llc(DEPENDENT_SAMPLE, ("tahiti", "gfx900", *RDNA))

    def test_derivative_keeps_helper_lanes_under_register_pressure(self):
        body = load_ir("derivative_body.ll", sample=format_sample("%u"))
        self.assert_matches_llc(format_pixel_shader(body, '"amdgpu-num-vgpr"="24"'), ("gfx803", "gfx1100"))

    def test_sample_with_divergent_descriptor_keeps_quad_coordinates(self):
        sample = format_sample("0.25", image="%divergent_image")
        body = f"""
            %divergent_image = insertelement <8 x i32> %image, i32 %index, i32 0
            %texel = {sample}
            %r = extractelement <4 x float> %texel, i32 0"""
        self.assert_matches_llc(format_pixel_shader(body), ("gfx803", *RDNA))

    def test_call_in_whole_wave_mode_is_rejected(self):
        self.assert_compile_error(MESA + load_ir("whole_wave_call.ll"), "a call in whole-wave", "-mcpu=gfx900")

    def test_kill_and_demote_in_loop(self):
        for intrinsic in ("kill", "wqm.demote"):
            body = load_ir("kill_in_loop_body.ll", sample=format_sample("%u"), intrinsic=intrinsic)
            self.assert_matches_llc(format_pixel_shader(body), ("gfx803", "gfx1030", "gfx1100"))

    def test_dual_source_export_includes_helper_lanes(self):
        for kill in ("", "call void @llvm.amdgcn.kill(i1 %is_live)"):
            self.compile_with_both_compilers(
                MESA + load_ir("dual_source_export.ll", kill=kill, exported="%restored"), "gfx1100"
            )
            reference_source = MESA + load_ir("dual_source_export.ll", kill=kill, exported="%u")
            self.compile_to_object(reference_source, "-mcpu=gfx1100", output="llc.o", compiler=LLC)
            self.run_checked(SIMULATOR, "diff", "s.ll", "llc.o", "riptide.o")

    def test_gfx_convention_with_i1_large_result_and_no_implicit_inputs(self):
        self.assert_matches_llc(MESA + load_ir("gfx_convention.ll"), ("gfx803", "gfx1100"))

    def test_chain_functions_preserve_vgprs_and_read_inactive_lanes(self):
        self.assert_matches_llc(load_ir("chain_functions.ll"), ("gfx1030", "gfx1100"))
        self.assertRegex(
            self.run_checked(RIPTIDE, "-mcpu=gfx1100", "s.ll", "-o", "-"), rb"second:\s+s_waitcnt vmcnt"
        )

    def test_permlane64_is_identity_in_wave32(self):
        self.assert_matches_llc(MESA + load_ir("permlane64.ll"), ("gfx1100",))

    def test_gds_atomics(self):
        source = MESA + load_ir("gds_atomics.ll")
        self.assert_matches_llc(source, ("gfx803", "gfx900"))
        # llc crashes on later processors, so its gfx900 object is the reference.
        for cpu in ("gfx1030", "gfx1100"):
            self.compile_to_object(source, f"-mcpu={cpu}", "-mattr=+wavefrontsize64", output="riptide.o")
            self.run_checked(SIMULATOR, "check", "riptide.o", "--wave-size=64")
            self.run_checked(SIMULATOR, "diff", "s.ll", "llc.o", "riptide.o", "--wave-size=64")

    def test_fat_pointers_as_kernel_arguments(self):
        self.assert_matches_llc(load_ir("fat_pointer_arguments.ll"), ("gfx942",))

    def test_diff_detects_missing_whole_quad_mode(self):
        mutated, replacement_count = re.subn(
            r"s_wqm_b64.*", "s_nop 0", self.compile_with_both_compilers(DEPENDENT_SAMPLE, "gfx900")
        )
        self.assertEqual(replacement_count, 1)
        self.assemble_object(mutated, "-mcpu=gfx900", output="mutated.o", triple="amdgcn-mesa-mesa3d")
        self.assertIn(b"1 different", self.run_command(SIMULATOR, "diff", "s.ll", "llc.o", "mutated.o").stdout)

    def test_tied_wmma_keeps_op_sel_modifier(self):
        self.assert_matches_llc(MESA + load_ir("tied_wmma.ll"), ("gfx1100",))

    def test_32_bit_pointer_arithmetic_wraps(self):
        self.assert_matches_llc(MESA + load_ir("pointer32.ll"), ("gfx900",))

    def test_diff_runs_upper_half_of_wave64(self):
        for mask, output in ((-1, "a.o"), (1, "b.o")):
            path = self.write_file("s.ll", MESA + load_ir("mbcnt_hi.ll", mask=mask))
            self.compile_to_object(path, "-mcpu=gfx1030", "-mattr=+wavefrontsize64", output=output)
        self.assertEqual(self.run_command(SIMULATOR, "diff", "s.ll", "a.o", "b.o", "--wave-size=64").returncode, 1)

    def test_pixel_input_enables_match_llc(self):
        self.compile_with_both_compilers(DEPENDENT_SAMPLE, "gfx900")
        enables = struct.pack("<4I", 0x286CC, 0b1101, 0x286D0, 0b1101)
        self.assertIn(enables, self.read_file("llc.o"))
        self.assertIn(enables, self.read_file("riptide.o"))

    def test_gws_operand_uses_even_vgpr_on_gfx90a(self):
        assembly = self.compile_with_both_compilers(MESA + load_ir("gws_init.ll"), "gfx90a")
        self.assertRegex(assembly, r"ds_gws_init v\d*[02468] ")

    def test_sample_without_result_is_rejected(self):
        sample = format_sample("%u", result_type="void", suffix="nortn")
        source = format_pixel_shader(f"{sample}\n%r = fneg float %u")
        self.assert_compile_error(source, r"\(nortn\)", "-mcpu=gfx1100")

    def test_lds_param_load_is_rejected_before_gfx11(self):
        source = (ROOT / "examples/graphics/lds-direct.ll").read_text()
        self.assert_compile_error(source, r"llvm\.amdgcn\.lds\.param\.load", "-mcpu=gfx1030")
