"""Kernel argument preloading, DPP8, LDS-direct loads, typed stores and whole-wave mode in kernels."""

from harness.ir import make_ir_loader
from harness.kernels import PRELOAD_DWORDS, PRELOAD_FIXTURE, KernelTest

load_ir = make_ir_loader(__file__)

RDNA = ("gfx1010", "gfx1030", "gfx1100", "gfx1201")


def swap_bytes(value):
    return int.from_bytes(value.to_bytes(4, "big"), "little")


class GraphicsIntrinsicTest(KernelTest):
    fixture = PRELOAD_FIXTURE

    def test_preloaded_kernel_arguments(self):
        self.assert_kernel_output("store i32 %x, ptr addrspace(1) %destination", lambda lane, x: x)

    def test_dpp8_permutes_every_dword_of_vector(self):
        body = """
            %low = zext i32 %x to i48
            %wide = mul i48 %low, 65537
            %halves = bitcast i48 %wide to <3 x i16>
            %permuted = call <3 x i16> @llvm.amdgcn.mov.dpp8.v3i16(<3 x i16> %halves, i32 342391)
            %restored = bitcast <3 x i16> %permuted to i48
            %top = lshr i48 %restored, 16
            %r = trunc i48 %top to i32
            store i32 %r, ptr addrspace(1) %destination"""
        self.assert_kernel_output(body, lambda lane, x: PRELOAD_DWORDS[lane ^ 7] * 65537 >> 16, processors=RDNA)

    def test_lds_direct_load_observes_preceding_store(self):
        body = load_ir("lds_direct_body.ll")
        definitions = "@shared = internal addrspace(3) global [64 x i32] poison"
        self.assert_kernel_output(
            body,
            lambda lane, x: PRELOAD_DWORDS[5] if lane % 2 else x,
            definitions,
            processors=("gfx1100", "gfx1201"),
        )

    def test_typed_store_with_divergent_descriptor(self):
        for cpu, rgba8_uint_format, descriptor_dword3 in (
            ("gfx700", 74, 0xF000),
            ("gfx803", 74, 0xF000),
            ("gfx900", 74, 0xF000),
            ("gfx1030", 60, 0x31016000),
            ("gfx1100", 46, 0x30016000),
            ("gfx1201", 46, 0x30016000),
        ):
            body = load_ir(
                "typed_store_body.ll", descriptor_dword3=descriptor_dword3, rgba8_uint_format=rgba8_uint_format
            )
            self.assert_kernel_output(body, lambda lane, x: swap_bytes(x), processors=[cpu])

    def test_whole_wave_mode_preserves_inactive_lanes(self):
        body = load_ir("whole_wave_body.ll")
        self.assert_kernel_output(
            body, lambda lane, x: x + 107 * (lane % 2), processors=("gfx803", "gfx942", *RDNA)
        )
