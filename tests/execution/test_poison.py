"""Poison-generating flags and ranges apply only to the users of their own value, and not after `freeze`."""

from harness.ir import make_ir_loader
from harness.kernels import INPUT_DWORDS, KernelTest

load_ir = make_ir_loader(__file__)

PROCESSORS = ("gfx900", "gfx1100")


class PoisonTest(KernelTest):
    def test_poison_product_is_not_used_as_strength_reduction_basis(self):
        body = """
            %bit = and i32 %id, 1
            %is_even = icmp eq i32 %bit, 0
            %odd = or disjoint i32 %id, 1
            %speculated = mul i32 %odd, %n
            %guarded = select i1 %is_even, i32 %speculated, i32 0
            %plain = mul i32 %id, %n
            %high = shl i32 %guarded, 16
            %r = or i32 %high, %plain"""
        self.assert_kernel_output(
            body, lambda lane, x: (0 if lane % 2 else (lane + 1) * 5 << 16) | lane * 5, processors=PROCESSORS
        )

    def test_all_users_of_frozen_value_see_same_bits(self):
        # The stack slot hides the flagged instruction from the importer.
        body = load_ir("frozen_users_body.ll")
        self.assert_kernel_output(body, lambda lane, x: lane * 5, processors=PROCESSORS)

    def test_frozen_index_may_wrap(self):
        body = load_ir("frozen_index_body.ll")
        self.assert_kernel_output(body, lambda lane, x: INPUT_DWORDS[2], processors=PROCESSORS)

    def test_frozen_undef_comparison_differs_from_its_inverse(self):
        body = """
            %slot = alloca i32, addrspace(5)
            %undefined = load i32, ptr addrspace(5) %slot
            %comparison = icmp eq i32 %undefined, %x
            %frozen = freeze i1 %comparison
            %inverse = xor i1 %frozen, true
            %a = select i1 %frozen, i32 3, i32 0
            %b = select i1 %inverse, i32 3, i32 0
            %r = add i32 %a, %b"""
        self.assert_kernel_output(body, lambda lane, x: 3, processors=PROCESSORS)

    def test_mask_of_frozen_out_of_range_load_is_not_removed(self):
        body = """
            %constant = addrspacecast ptr addrspace(1) %source to ptr addrspace(4)
            %value = load i32, ptr addrspace(4) %constant, !range !{i32 0, i32 16}
            %frozen = freeze i32 %value
            %masked = and i32 %frozen, 15
            %r = lshr i32 %masked, 4"""
        self.assert_kernel_output(body, lambda lane, x: 0, processors=PROCESSORS)

    def test_range_of_speculated_call_applies_only_to_its_users(self):
        body = """
            %speculated = call range(i32 0, 4) i32 @llvm.amdgcn.workitem.id.x()
            %is_small = icmp ult i32 %id, 4
            %r = select i1 %is_small, i32 %speculated, i32 99"""
        self.assert_kernel_output(body, lambda lane, x: lane if lane < 4 else 99, processors=PROCESSORS)

    def test_range_of_conditional_call_applies_only_in_its_block(self):
        for value, call in (("%id", "@llvm.amdgcn.workitem.id.x()"), ("%x", "@llvm.ssa.copy.i32(i32 %x)")):
            body = f"""
                  %is_small = icmp ult i32 {value}, 4
                  br i1 %is_small, label %small, label %join
                small:
                  %same = call noundef range(i32 0, 4) i32 {call}
                  store volatile i32 %same, ptr addrspace(1) %source
                  br label %join
                join:
                  %r = lshr i32 {value}, 2"""
            self.assert_kernel_output(
                body, lambda lane, x: (lane if value == "%id" else x) >> 2, processors=PROCESSORS
            )
