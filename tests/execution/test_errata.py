"""Hardware errata that instruction selection and register allocation avoid. `riptide-sim check` verifies them."""

import re

from harness.ir import make_ir_loader
from harness.kernels import INPUT_DWORDS, KernelTest
from harness.toolchain import HSA_OPTION, SIMULATOR

load_ir = make_ir_loader(__file__)

WAVE64_COMPARISONS = load_ir("wave64_comparisons.ll")

IMAGE_ACCESSES = load_ir("image_accesses.ll")

ORDERED_COUNT = load_ir("ordered_count.ll")

FP6_CONVERSION = load_ir("fp6_conversion.ll")

D16_LOADS = (
    "call <4 x half> @llvm.amdgcn.raw.buffer.load.format.v4f16(<4 x i32> %buffer, i32 0, i32 0, i32 0)",
    "call <4 x half> @llvm.amdgcn.image.load.1d.v4f16.i32(i32 15, i32 0, <8 x i32> %image, i32 0, i32 0)",
)

SYSTEM_COHERENT_ACCESSES = load_ir("system_coherent_accesses.ll")


class ErrataTest(KernelTest):
    def compile_and_check(self, source, cpu, wave_size=64):
        """Compiles `source`, runs the static checker on the object, and returns the assembly text."""
        options = ["-mtriple=amdgcn", f"-mcpu={cpu}", f"-mattr=+wavefrontsize{wave_size}"]
        self.compile_to_object(source, *options)
        self.run_checked(SIMULATOR, "check", "k.o", f"--wave-size={wave_size}")
        return self.compile_to_assembly(source, *options)

    def test_wave64_mask_result_is_disjoint_from_scalar_sources(self):
        for cpu in ("gfx1010", "gfx1030", "gfx1100", "gfx1201"):
            with self.subTest(cpu=cpu):
                self.assertRegex(self.compile_and_check(WAVE64_COMPARISONS, cpu), r"v_cmp\w+ s\[")

    def test_image_address_uses_even_vgpr_on_gfx90a(self):
        addresses = re.findall(r"image_\w+ v\d+, v(\d+),", self.compile_and_check(IMAGE_ACCESSES, "gfx90a"))
        self.assertEqual([int(address) % 2 for address in addresses], [0, 0])

    def test_gfx810_allocates_one_vgpr_per_d16_component(self):
        for load in D16_LOADS:
            assembly = self.compile_to_assembly(load_ir("d16_load.ll", load=load), HSA_OPTION, "-mcpu=gfx810")
            first_vgpr = int(re.search(r"(?:d16_xyzw|image_load) v\[(\d+):", assembly)[1])
            self.assertGreaterEqual(int(re.search(r"next_free_vgpr (\d+)", assembly)[1]), first_vgpr + 4)

    def test_gfx90a_sets_scc_bit_except_on_float_atomics(self):
        assembly = self.compile_and_check(SYSTEM_COHERENT_ACCESSES, "gfx90a")
        self.assertEqual(
            re.findall(r"(buffer_\w+) .* scc", assembly),
            ["buffer_load_dword", "buffer_store_dword", "buffer_atomic_add"],
        )

    def test_ordered_count_result_is_disjoint_from_source(self):
        self.assertIn("ds_ordered_count", self.compile_and_check(ORDERED_COUNT, "gfx1030"))

    def test_fp6_conversion_result_is_disjoint_from_sources(self):
        self.assertIn("2xpk16_fp6", self.compile_and_check(FP6_CONVERSION, "gfx950"))

    def test_packed_f32_broadcast_of_high_element(self):
        body = load_ir("packed_broadcast_body.ll")

        def compute_expected(lane, _):
            low, high = (value & 255 for value in INPUT_DWORDS[2 * lane:2 * lane + 2])
            return sum(high * high + (element + high) * high + high for element in (low, high))

        self.assert_kernel_output(body, compute_expected, processors=("gfx942", "gfx950", "gfx9-4-generic"))
        self.assertEqual(self.count_matches(r"v_pk_fma_f32", body, "gfx950"), 2)

    def test_dot_product_with_constant_whose_high_half_is_zero(self):
        body = """
            %a = insertelement <2 x half> <half 3.0, half poison>, half 5.0, i32 1
            %b = call <2 x half> asm "", "=v,0"(<2 x half> %a)
            %sum = call float @llvm.amdgcn.fdot2(
                <2 x half> %b, <2 x half> <half 4.0, half 0.0>, float 1.0, i1 false)
            %half = call half @llvm.amdgcn.fdot2.f16.f16(<2 x half> <half 0.5, half 0.0>, <2 x half> %b, half 0.5)
            %wide = fpext half %half to float
            %total = fadd float %sum, %wide
            %r = fptoui float %total to i32"""
        self.assert_kernel_output(body, lambda lane, x: 15, processors=("gfx1100", "gfx1201"))

    def test_pk_fmac_constants_match_llvm_mc(self):
        """Computes <1.0, 3.0> + constant * <1.0, 3.0>. Only an inline constant is broadcast to both halves."""
        for constant, expected in (("2.0", 0x48804200), ("0x40004000", 0x48804200), ("0x4000", 0x42004200)):
            pair = "i32 u0x42003c00"
            body = f'%r = call i32 asm "v_pk_fmac_f16 $0, {constant}, $2", "=v,0,v"({pair}, {pair})'
            self.assert_kernel_output(body, lambda lane, x: expected, processors=("gfx1100", "gfx1201"))
            assembly = self.compile_body(body, "gfx1201")
            self.assemble_object(assembly, "-mcpu=gfx1201", output="mc.o")
            self.assert_launch_passes("mc.o", "k.json")

    def test_mad_mix_requires_flushed_f16_denormals(self):
        body = """
            %bits = trunc i32 %x to i16
            %half = bitcast i16 %bits to half
            %wide = fpext half %half to float
            %factor = uitofp i32 %id to float
            %product = fmul float %wide, %factor
            %r = bitcast float %product to i32"""
        for attribute, expected_count in (("denormal-fp-math-f32", 0), ("denormal-fp-math", 1)):
            attributes = f'"{attribute}"="preserve-sign,preserve-sign"'
            self.assertEqual(self.count_matches("v_mad_mix", body, "gfx900", attributes), expected_count)

    def test_gfx9_generic_avoids_d16_hi_loads(self):
        """gfx9-generic includes gfx906, where a D16 load clears the other half of the VGPR under SRAM ECC."""
        body = """
            %half_ptr = getelementptr i16, ptr addrspace(1) %out, i32 %id
            %half = load i16, ptr addrspace(1) %half_ptr
            %low = trunc i32 %x to i16
            %a = insertelement <2 x i16> poison, i16 %low, i32 0
            %b = insertelement <2 x i16> %a, i16 %half, i32 1
            %r = bitcast <2 x i16> %b to i32"""
        self.assertEqual([self.count_matches("d16_hi", body, cpu) for cpu in ("gfx900", "gfx9-generic")], [1, 0])
