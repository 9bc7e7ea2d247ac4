"""Lowering of wave, fixed-point, floating-point and memory intrinsics."""

from harness.ir import make_ir_loader
from harness.kernels import CALLEE_DWORDS, CALLEE_FIXTURE, KernelTest
from harness.launch import get_float_bits

load_ir = make_ir_loader(__file__)


class IntrinsicTest(KernelTest):
    fixture = CALLEE_FIXTURE

    def test_wave_reductions_use_only_active_lanes(self):
        body = load_ir("wave_reductions_body.ll")
        self.assert_kernel_output(body, lambda lane, x: (144 - 23) * (lane % 2))

    def test_wave_shuffle_reads_selected_lane(self):
        body = """
            %square = mul i32 %id, %id
            %source = xor i32 %id, 5
            %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %square, i32 %source)
            ret i32 %r"""
        self.assert_kernel_output(body, lambda lane, x: (lane ^ 5) ** 2)

    def test_powi_with_variable_and_constant_exponents(self):
        body = """
            %exponent = sub i32 %id, 12
            %x = call float @llvm.powi.f32.i32(float -2.0, i32 %exponent)
            %y = call float @llvm.powi.f32.i32(float %x, i32 -3)
            %r = bitcast float %y to i32
            ret i32 %r"""
        self.assert_kernel_output(body, lambda lane, x: get_float_bits((-2.0) ** (-3 * (lane - 12))))

    def test_fixed_point_division_and_saturating_multiplication(self):
        body = """
            %small = trunc i32 %id to i8
            %x = sub i8 %small, 12
            %quotient = call i8 @llvm.sdiv.fix.i8(i8 %x, i8 3, i32 2)
            %product = call i8 @llvm.smul.fix.sat.i8(i8 %quotient, i8 41, i32 2)
            %r = sext i8 %product to i32
            ret i32 %r"""
        self.assert_kernel_output(body, lambda lane, x: max(-128, min(127, (lane - 12) * 4 // 3 * 41 // 4)))

    def test_fptrunc_with_directed_rounding(self):
        modes = {
            "upward": lambda lane, x: 0x6800 + (lane + 1) // 2,
            "towardzero": lambda lane, x: 0x6800 + lane // 2,
        }
        for mode, compute_expected in modes.items():
            body = f"""
                %n = add i32 %id, 2048
                %x = uitofp i32 %n to float
                %y = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.{mode}")
                %h = bitcast half %y to i16
                %r = zext i16 %h to i32
                ret i32 %r"""
            self.assert_kernel_output(body, compute_expected)

    def test_constrained_arithmetic(self):
        body = """
            %x = call float @llvm.experimental.constrained.uitofp.f32.i32(i32 %id,
                metadata !"round.dynamic", metadata !"fpexcept.strict")
            %y = call float @llvm.experimental.constrained.fma.f32(float %x, float %x, float 1.0,
                metadata !"round.dynamic", metadata !"fpexcept.strict")
            %z = call float @llvm.experimental.constrained.fsub.f32(float %y, float %x,
                metadata !"round.dynamic", metadata !"fpexcept.strict")
            %r = bitcast float %z to i32
            ret i32 %r"""
        self.assert_kernel_output(
            body, lambda lane, x: get_float_bits(lane * lane + 1 - lane), attributes="strictfp"
        )

    def test_get_rounding_returns_mode_of_set_rounding(self):
        body = """
            %before = call i32 @llvm.get.rounding()
            call void @llvm.set.rounding(i32 3)
            %after = call i32 @llvm.get.rounding()
            call void @llvm.set.rounding(i32 %before)
            %tens = mul i32 %before, 10
            %r = add i32 %tens, %after
            ret i32 %r"""
        self.assert_kernel_output(body, lambda lane, x: 13)

    def test_masked_load_stepvector_and_reverse(self):
        body = load_ir("masked_load_body.ll")
        self.assert_kernel_output(
            body,
            lambda lane, x: sum(
                CALLEE_DWORDS[64 + element] * (3 - element) for element in range(4) if lane >> element & 1
            ),
        )

    def test_div_scale_fmas_and_fixup(self):
        body = load_ir("division_steps_body.ll")
        self.assert_kernel_output(body, lambda lane, x: get_float_bits(6 + lane if lane else 0))

    def test_load_to_lds_applies_offset(self):
        body = """
            %source = getelementptr [4 x i32], ptr addrspace(1) %data, i32 8, i32 %id
            call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %source, ptr addrspace(3) @shared,
                i32 4, i32 8, i32 0)
            %lane_ptr = getelementptr i32, ptr addrspace(3) @shared, i32 %id
            %offset_ptr = getelementptr i8, ptr addrspace(3) %lane_ptr, i32 8
            %r = load i32, ptr addrspace(3) %offset_ptr
            ret i32 %r"""
        self.assert_kernel_output(
            body,
            lambda lane, x: CALLEE_DWORDS[34 + lane],
            definitions="@shared = addrspace(3) global [80 x i32] poison",
            processors=["gfx900", "gfx942", "gfx1030"],
        )
