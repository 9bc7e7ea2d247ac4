"""Combines and selection patterns: each gives correct results and the expected instructions."""

from harness.ir import make_ir_loader
from harness.kernels import ALL_GENERATIONS, INPUT_DWORDS, KernelTest
from harness.launch import get_float_bits, sign_extend

load_ir = make_ir_loader(__file__)


class InstructionSelectionTest(KernelTest):
    def test_extended_i1_is_added_as_carry(self):
        body = """
            %c = icmp ugt i32 %id, %n
            %one = zext i1 %c to i32
            %d = icmp ult i32 %id, 40
            %minus_one = sext i1 %d to i32
            %sum = add i32 %x, %one
            %r = add i32 %sum, %minus_one"""
        self.assert_kernel_output(body, lambda lane, x: x + (lane > 5) - (lane < 40))
        self.assert_assembly_matches(body, "v_add_co_ci", forbidden="cndmask")

    def test_shift_that_folds_to_zero_amount_is_not_fused(self):
        body = load_ir("zero_shift_body.ll")
        self.assert_kernel_output(body, lambda lane, x: x ^ 5)

    def test_byte_masks_and_shifts_combine_into_v_perm(self):
        body = """
            %a = and i32 %x, 255
            %square = mul i32 %x, %x
            %b = and i32 %square, 255
            %c = shl i32 %b, 16
            %r = or i32 %a, %c"""
        self.assert_kernel_output(body, lambda lane, x: x & 255 | (x * x & 255) << 16)
        self.assert_assembly_matches(body, "v_perm_b32", forbidden="v_and")

    def test_fmul_with_several_users_is_contracted_into_each(self):
        body = load_ir("shared_fmul_body.ll")
        self.assert_kernel_output(body, lambda lane, x: get_float_bits(0.5 - 2 * lane))
        self.assert_assembly_matches(body, "v_fma", forbidden="v_sub_f32|dual_sub")

    def test_conditional_subtraction_combines_into_v_min(self):
        body = """
            %below = icmp ult i32 %id, %n
            %step = select i1 %below, i32 0, i32 %n
            %r = sub i32 %id, %step"""
        self.assert_kernel_output(body, lambda lane, x: lane if lane < 5 else lane - 5)
        self.assert_assembly_matches(body, "v_min_u32", forbidden="cndmask")

    def test_scalar_shift_is_fused_into_vector_add(self):
        body = "%s = shl i32 %n, 7\n%r = add i32 %s, %x"
        self.assert_kernel_output(body, lambda lane, x: x + 640)
        self.assert_assembly_matches(body, "v_lshl_add", forbidden="s_lshl")

    def test_high_half_of_product_selects_v_mul_hi(self):
        for extend, extend_value in (("zext", lambda x: x % 2**32), ("sext", lambda x: sign_extend(x, 32))):
            body = f"""
                %y = mul i32 %x, 77777
                %a = {extend} i32 %y to i64
                %b = {extend} i32 %x to i64
                %p = mul i64 %a, %b
                %high = lshr i64 %p, 32
                %r = trunc i64 %high to i32"""
            self.assert_kernel_output(body, lambda lane, x: extend_value(x * 77777) * extend_value(x) >> 32)
            self.assert_assembly_matches(body, "v_mul_hi", forbidden="v_mad_[iu]64")

    def test_dpp_move_is_folded_into_add(self):
        body = """
            %y = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 5, i1 false)
            %r = add i32 %x, %y"""
        self.assert_kernel_output(
            body,
            lambda lane, x: x + (INPUT_DWORDS[lane - 1] if lane % 16 and lane // 4 % 2 == 0 else 0),
            processors=ALL_GENERATIONS[1:],
        )
        self.assert_assembly_matches(body, r"v_add\w*_dpp", forbidden="v_mov_b32_dpp")

    def test_scaled_index_selects_v_mad_i64(self):
        body = """
            %index = sub i32 %n, %id
            %middle = getelementptr i32, ptr addrspace(1) %in, i32 100
            %p = getelementptr i32, ptr addrspace(1) %middle, i32 %index
            %r = load i32, ptr addrspace(1) %p"""
        self.assert_kernel_output(body, lambda lane, x: INPUT_DWORDS[105 - lane])
        self.assert_assembly_matches(body, "v_mad_i64_i32", forbidden="v_lshlrev_b64")

    def test_uniform_i64_comparisons_use_scalar_unit(self):
        operand = -5 * (2**32 + 1)
        cases = [
            (predicate, bound)
            for predicate in ("ult", "uge", "slt", "sle", "sgt")
            for bound in (operand, -(2**34), 7)
        ]

        def generate_comparisons():
            """Returns a body that toggles bit 8 + index of %id for each comparison that is true."""
            lines, previous = ["%wide = zext i32 %n to i64", "%operand = mul i64 %wide, -4294967297"], "%id"
            for index, (predicate, bound) in enumerate(cases):
                lines += [
                    f"%c{index} = icmp {predicate} i64 %operand, {bound}",
                    f"%bit{index} = select i1 %c{index}, i32 {256 << index}, i32 0",
                    f"%mask{index} = xor i32 {previous}, %bit{index}",
                ]
                previous = f"%mask{index}"
            return "\n".join([*lines, f"%r = add i32 {previous}, 1"])

        def evaluate_comparison(predicate, bound):
            left, right = (number % 2**64 if predicate[0] == "u" else number for number in (operand, bound))
            return {"lt": left < right, "ge": left >= right, "le": left <= right, "gt": left > right}[predicate[1:]]

        expected_mask = sum(256 << index for index, case in enumerate(cases) if evaluate_comparison(*case))
        body = generate_comparisons()
        self.assert_kernel_output(body, lambda lane, x: (lane ^ expected_mask) + 1)
        self.assert_assembly_matches(body, "s_subb", forbidden="v_cmp")

    def test_scalar_and_sets_scc_without_compare(self):
        body = """
            %bits = and i32 %n, 10
            %is_zero = icmp eq i32 %bits, 0
            %a = select i1 %is_zero, i32 1000, i32 2000
            %b = select i1 %is_zero, i32 30000, i32 40000
            %c = mul i32 %a, %b
            %r = add i32 %c, %x"""
        self.assert_kernel_output(body, lambda lane, x: x + 30000000)
        self.assert_assembly_matches(body, "s_cselect", forbidden="s_cmp")

    def test_comparisons_with_literals_use_vopc_encoding(self):
        body = """
            %a = icmp ugt i32 %x, 1000000
            %b = icmp ult i32 %x, 30000000
            %c = and i1 %a, %b
            %r = select i1 %c, i32 %id, i32 %x"""
        self.assert_kernel_output(body, lambda lane, x: lane if 1000000 < x < 30000000 else x)
        self.assert_assembly_matches(body, r"v_cmp\w+_e32 vcc, 0x", cpu="gfx900")

    def test_saturating_subtraction_uses_clamp(self):
        for width in (8, 16, 32):
            narrow, widen = ("bitcast", "bitcast") if width == 32 else ("trunc", "sext")
            body = f"""
                %square = mul i32 %x, %x
                %a = {narrow} i32 %square to i{width}
                %cube = mul i32 %square, %x
                %b = {narrow} i32 %cube to i{width}
                %s = call i{width} @llvm.ssub.sat.i{width}(i{width} %a, i{width} %b)
                %r = {widen} i{width} %s to i32"""
            max_value = 2 ** (width - 1) - 1
            self.assert_kernel_output(
                body,
                lambda lane, x: max(
                    ~max_value, min(max_value, sign_extend(x**2, width) - sign_extend(x**3, width))
                ),
            )
            self.assert_assembly_matches(body, "clamp|v_med3", forbidden="v_cmp")
