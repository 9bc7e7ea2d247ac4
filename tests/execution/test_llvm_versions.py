"""Intrinsics and instructions that LLVM has added since version 22, or changed before it."""

from harness.kernels import CALLEE_FIXTURE, INPUT_DWORDS, LANE_COUNT, KernelTest, format_kernel
from harness.launch import get_float_bits, sign_extend

PROCESSORS = ("gfx900", "gfx942", "gfx1201")
LDS_ARRAY = "@lds = internal addrspace(3) global [192 x i32] poison, align 16"


def list_set_bits(mask):
    return [position for position in range(mask.bit_length()) if mask >> position & 1]


def extract_bits(value, mask):
    return sum((value >> position & 1) << index for index, position in enumerate(list_set_bits(mask)))


def deposit_bits(value, mask):
    return sum((value >> index & 1) << position for index, position in enumerate(list_set_bits(mask)))


class NewIntrinsicTest(KernelTest):
    def test_bit_extraction_and_deposit(self):
        value_factor, mask_factor, modulus = 0x9E3779B97F4A7C15F39CC0605, 0xC2B2AE3D27D4EB4F165667B19, 2**31 - 1
        for name, compute_bits in (("pext", extract_bits), ("pdep", deposit_bits)):
            for width in (7, 32, 64, 100):
                body = f"""
                    %wide = zext i32 %x to i128
                    %wide_value = mul i128 %wide, {value_factor}
                    %wide_mask = mul i128 %wide, {mask_factor}
                    %value = trunc i128 %wide_value to i{width}
                    %mask = trunc i128 %wide_mask to i{width}
                    %bits = call i{width} @llvm.{name}(i{width} %value, i{width} %mask)
                    %wide_bits = zext i{width} %bits to i128
                    %checksum = urem i128 %wide_bits, {modulus}
                    %r = trunc i128 %checksum to i32"""
                self.assert_kernel_output(
                    body,
                    lambda lane, x: compute_bits(x * value_factor % 2**width, x * mask_factor % 2**width) % modulus,
                    processors=("gfx942",),
                )

    def test_masked_division_ignores_a_disabled_zero_divisor(self):
        operations = {
            "udiv": lambda x: x // 5,
            "urem": lambda x: x % 5,
            "sdiv": lambda x: int(sign_extend(x, 32) / 5),
            "srem": lambda x: sign_extend(x, 32) - 5 * int(sign_extend(x, 32) / 5),
        }
        for name, compute_result in operations.items():
            body = f"""
                %dividends = insertelement <2 x i32> splat (i32 1), i32 %x, i32 1
                %divisors = insertelement <2 x i32> zeroinitializer, i32 %n, i32 1
                %results = call <2 x i32> @llvm.masked.{name}(<2 x i32> %dividends, <2 x i32> %divisors,
                                                              <2 x i1> <i1 false, i1 true>)
                %r = extractelement <2 x i32> %results, i32 1"""
            self.assert_kernel_output(body, lambda lane, x: compute_result(x), processors=("gfx942",))

    def test_reduction_to_a_number_ignores_nans(self):
        for name, choose in (("fminimumnum", min), ("fmaximumnum", max)):
            body = f"""
                %lane = uitofp i32 %id to float
                %elements = insertelement <3 x float> <float 0x7FF4000000000000, float 0.0, float 9.0>,
                                          float %lane, i32 1
                %result = call float @llvm.vector.reduce.{name}(<3 x float> %elements)
                %r = bitcast float %result to i32"""
            self.assert_kernel_output(body, lambda lane, x: get_float_bits(choose(lane, 9)), processors=PROCESSORS)

    def test_asynchronous_loads_to_lds(self):
        statements = []
        for stage in range(3):
            statements.append(
                f"call void @llvm.amdgcn.global.load.async.lds(ptr addrspace(1) %source, ptr addrspace(3) @lds, "
                f"i32 4, i32 {256 * stage}, i32 0)\n call void @llvm.amdgcn.asyncmark()"
            )
        for stage in range(3):
            statements.append(f"""
                call void @llvm.amdgcn.wait.asyncmark(i16 {2 - stage})
                %address{stage} = getelementptr [64 x i32], ptr addrspace(3) @lds, i32 {stage}, i32 %id
                %value{stage} = load i32, ptr addrspace(3) %address{stage}""")
        body = "\n".join([*statements, "%sum = add i32 %value0, %value1", "%r = add i32 %sum, %value2"])
        self.assert_kernel_output(
            body, lambda lane, x: sum(INPUT_DWORDS[lane:3 * LANE_COUNT:LANE_COUNT]), LDS_ARRAY,
            processors=("gfx900", "gfx942", "gfx950"),
        )
        assembly = self.compile_to_assembly(format_kernel(body, LDS_ARRAY), "-mcpu=gfx942")
        self.assertRegex(assembly, r"(?s)vmcnt\(2\).*ds_read_b32.*vmcnt\(1\).*ds_read_b32.*vmcnt\(0\).*ds_read_b32")

    def test_oldest_tracked_mark_stands_for_older_marks(self):
        marked_load = """
            call void @llvm.amdgcn.load.async.to.lds(ptr addrspace(1) %source, ptr addrspace(3) null,
                                                     i32 4, i32 0, i32 0)
            call void @llvm.amdgcn.asyncmark()"""
        body = 20 * marked_load + """
            call void @llvm.amdgcn.wait.asyncmark(i16 18)
            %r = load i32, ptr addrspace(3) null"""
        self.assert_assembly_matches(body, r"(?s)vmcnt\(15\).*ds_read_b32", cpu="gfx942")

    def test_available_store_and_visible_load(self):
        body = """
            %address = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
            %old = call <4 x i32> @llvm.amdgcn.av.load.b128(ptr addrspace(1) %address, metadata !{!"agent"})
            %new = add <4 x i32> %old, splat (i32 3)
            %flat = addrspacecast ptr addrspace(1) %address to ptr
            call void @llvm.amdgcn.av.store.b128(ptr %flat, <4 x i32> %new, metadata !{!""})
            %reloaded = call <4 x i32> @llvm.amdgcn.av.load.b128(ptr %flat, metadata !{!"workgroup"})
            %r = extractelement <4 x i32> %reloaded, i32 2"""
        self.assert_kernel_output(body, lambda lane, x: INPUT_DWORDS[4 * lane + 2] + 3, processors=PROCESSORS)
        self.assert_assembly_matches(
            body,
            r"(?s)global_load_dwordx4 [^\n]* sc1\n.*_store_dwordx4 [^\n]* sc0 sc1\n.*_load_dwordx4 [^\n]* sc0\n",
            forbidden="buffer_inv|buffer_wbl2", cpu="gfx942",
        )

    def test_elementwise_atomic_does_not_carry_between_elements(self):
        for element_type, count, last_element_shift in (("i32", 4, 0), ("i16", 8, 16), ("i8", 16, 24)):
            vector = f"<{count} x {element_type}>"
            body = f"""
                %address = getelementptr {vector}, ptr addrspace(1) %in, i32 %id
                %old = atomicrmw elementwise add ptr addrspace(1) %address,
                    {vector} splat ({element_type} -1) monotonic
                %new = load volatile {vector}, ptr addrspace(1) %address
                %sums = add {vector} %old, %new
                %dwords = bitcast {vector} %sums to <4 x i32>
                %last = extractelement <4 x i32> %dwords, i32 3
                %r = lshr i32 %last, {last_element_shift}"""
            self.assert_kernel_output(
                body,
                lambda lane, x: (2 * (INPUT_DWORDS[4 * lane + 3] >> last_element_shift) - 1)
                % 2 ** (32 - last_element_shift),
                processors=PROCESSORS,
            )

    def test_atomic_maximum_number_ignores_a_nan(self):
        body = """
            %lane = uitofp i32 %id to float
            store float 0x7FF4000000000000, ptr addrspace(1) %source
            %nan = atomicrmw fmaximumnum ptr addrspace(1) %source, float %lane monotonic
            %old = atomicrmw fminimumnum ptr addrspace(1) %source, float 9.0 monotonic
            %r = load atomic i32, ptr addrspace(1) %source monotonic, align 4"""
        self.assert_kernel_output(body, lambda lane, x: get_float_bits(min(lane, 9)), processors=PROCESSORS)

    def test_byte_type_holds_a_pointer(self):
        body = """
            %bytes = bitcast ptr addrspace(1) %source to b64
            %pointer = bitcast b64 %bytes to ptr addrspace(1)
            %loaded = load b32, ptr addrspace(1) %pointer
            %r = bitcast b32 %loaded to i32"""
        self.assert_kernel_output(body, lambda lane, x: x, processors=("gfx942",))

    def test_return_address_in_the_constant_address_space(self):
        body = """
            %constant = call ptr addrspace(4) @llvm.returnaddress.p4(i32 0)
            %flat = call ptr @llvm.returnaddress.p0(i32 0)
            %address = ptrtoint ptr addrspace(4) %constant to i64
            %flat_address = ptrtoint ptr %flat to i64
            %is_equal = icmp eq i64 %address, %flat_address
            %is_set = icmp ne i64 %address, 0
            %is_valid = and i1 %is_equal, %is_set
            %r = zext i1 %is_valid to i32
            ret i32 %r"""
        self.assert_kernel_output(body, lambda lane, x: 1, processors=("gfx942",), fixture=CALLEE_FIXTURE)

    def test_wait_for_an_event(self):
        body = """
            call void @llvm.amdgcn.s.wait.event(i16 1)
            call void @llvm.amdgcn.s.wait.event.export.ready()
            %r = add i32 %x, 1"""
        self.assert_assembly_matches(body, r"(?s)s_wait_event 0x1\n.*s_wait_event 0x2\n")

    def test_buffer_resource_with_a_narrow_record_count(self):
        for count_type in ("i8", "i32", "i64"):
            body = f"""
                %count = trunc i128 258 to {count_type}
                %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0,
                                                                                {count_type} %count, i32 0)
                %dwords = ptrtoint ptr addrspace(8) %resource to i128
                %shifted = lshr i128 %dwords, 64
                %r = trunc i128 %shifted to i32"""
            self.assert_kernel_output(body, lambda lane, x: 2 if count_type == "i8" else 258,
                                      processors=("gfx942",))


class OldIntrinsicTest(KernelTest):
    def test_splice_selects_its_direction_by_the_sign_of_the_offset(self):
        body = """
            %first = insertelement <4 x i32> <i32 0, i32 10, i32 20, i32 0>, i32 %x, i32 3
            %left = call <4 x i32> @llvm.experimental.vector.splice(<4 x i32> %first, <4 x i32> poison, i32 1)
            %right = call <4 x i32> @llvm.experimental.vector.splice(<4 x i32> %first, <4 x i32> poison, i32 -1)
            %sums = add <4 x i32> %left, %right
            %r = extractelement <4 x i32> %sums, i32 0"""
        self.assert_kernel_output(body, lambda lane, x: x + 10, processors=("gfx942",))

    def test_memory_intrinsics_with_alignment_and_size_arguments(self):
        body = """
            %slot = alloca <2 x i32>, addrspace(5)
            %flat = addrspacecast ptr addrspace(5) %slot to ptr
            call void @llvm.lifetime.start.p0(i64 8, ptr %flat)
            call void @llvm.memset.p5.i32(ptr addrspace(5) %slot, i8 1, i32 8, i32 0, i1 false)
            call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) %slot, ptr addrspace(1) %source,
                                             i32 4, i32 4, i1 false)
            %pair = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %slot, i32 4,
                                                              <2 x i1> splat (i1 true),
                                                              <2 x i32> poison)
            call void @llvm.lifetime.end.p0(i64 8, ptr %flat)
            %r = call i32 @llvm.experimental.vector.reduce.add.v2i32(<2 x i32> %pair)"""
        self.assert_kernel_output(body, lambda lane, x: x + 0x01010101, processors=("gfx942",))

    def test_count_of_leading_zeros_without_the_flag_is_defined_for_zero(self):
        body = "%r = call i32 @llvm.ctlz.i32(i32 %id)"
        self.assert_kernel_output(body, lambda lane, x: 32 - lane.bit_length(), processors=("gfx942",))
