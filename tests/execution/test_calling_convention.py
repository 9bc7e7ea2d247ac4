"""The calling convention: inreg and variadic arguments, clobbered registers and implicit inputs."""

import re

from harness.ir import format_function, make_ir_loader
from harness.kernels import CALLEE_FIXTURE, KernelTest, format_kernel
from harness.toolchain import HSA_OPTION, LLC, RIPTIDE, SIMULATOR

load_ir = make_ir_loader(__file__)

PROCESSORS = ("gfx803", "gfx942", "gfx1030", "gfx1201")
UNUSED_INPUTS = ["dispatch-ptr", "queue-ptr", "implicitarg-ptr", "dispatch-id", "lds-kernel-id"] + [
    f"{kind}-id-{axis}" for kind in ("workgroup", "cluster") for axis in "xyz"
]


def format_unused_inputs(names):
    return " ".join(f'"amdgpu-no-{name}"' for name in names)


class CallingConventionTest(KernelTest):
    def test_inreg_argument_registers_match_llc(self):
        parameters = ", ".join(f"i32 inreg %a{index}" for index in range(28))
        for unused_inputs in ([], UNUSED_INPUTS, UNUSED_INPUTS[:8], UNUSED_INPUTS[1:3] + UNUSED_INPUTS[4:]):
            signature_tail = f"({parameters}) {format_unused_inputs(unused_inputs)}"
            source = "".join(
                format_function(f"i32 @f{index}{signature_tail}", f"ret i32 %a{index}") for index in range(14)
            )
            for cpu in ("gfx900", "gfx942", "gfx1201"):
                with self.subTest(cpu=cpu, unused_inputs=unused_inputs):
                    expected = self.compile_to_assembly(source, HSA_OPTION, f"-mcpu={cpu}", compiler=LLC)
                    actual = self.compile_to_assembly(source, HSA_OPTION, f"-mcpu={cpu}")
                    registers = re.findall(r"v_mov_b32\S* v0, (s\d+)", actual)
                    self.assertEqual(len(registers), 14)
                    self.assertEqual(registers, re.findall(r"v_mov_b32\S* v0, (s\d+)", expected))

    def test_wide_scalar_load_in_caller_with_low_sgpr_limit(self):
        source = load_ir("wide_scalar_load.ll")
        self.assertIn("s_load_dwordx16", self.compile_to_assembly(source, HSA_OPTION, "-mcpu=gfx908"))

    def test_inreg_arguments_in_direct_and_indirect_calls(self):
        arguments = ", ".join(f"i32 inreg {index}" for index in range(1, 15))
        parameters = ", ".join(f"i32 inreg %a{index}" for index in range(1, 15))
        functions = "".join(
            load_ir(
                "inreg_product.ll", attributes=format_unused_inputs(UNUSED_INPUTS), name=name, parameters=parameters
            )
            for name in ("direct", "escaping")
        )
        body = f"""
            %pointer = load volatile ptr, ptr addrspace(1) @table
            %a = call i32 @direct({arguments})
            %b = call i32 @escaping({arguments})
            %c = call i32 %pointer({arguments})
            %sum = add i32 %a, %b
            %r = add i32 %sum, %c"""
        self.assert_kernel_output(
            body,
            lambda lane, x: 210,
            definitions="@table = internal addrspace(1) global ptr @escaping\n" + functions,
            processors=PROCESSORS,
        )

    def test_agprs_are_caller_saved_on_gfx908(self):
        body = """
            %accumulator = call i32 asm "v_accvgpr_write_b32 $0, $1", "=a,v"(i32 %x)
            call void @clobber()
            %r = call i32 asm sideeffect "v_accvgpr_read_b32 $0, $1", "=v,a"(i32 %accumulator)"""
        definitions = """
            define void @clobber() noinline {
              call void asm sideeffect "v_accvgpr_write_b32 a32, 0", "~{a32}"()
              ret void
            }"""
        self.assert_kernel_output(body, lambda lane, x: x, definitions, processors=("gfx908", "gfx90a"))
        callee = 'define void @f() {\n  call void asm sideeffect "", "~{a32}"()\n  ret void\n}'
        self.assertNotIn("a32", self.compile_to_assembly(callee, HSA_OPTION, "-mcpu=gfx908"))
        self.assertIn("a32", self.compile_to_assembly(callee, HSA_OPTION, "-mcpu=gfx90a"))

    def test_kernel_allocates_agprs_for_external_callee(self):
        for attribute, expected in (("", 64), ('"amdgpu-agpr-alloc"="0"', 0)):
            source = format_kernel("%r = call i32 @external()", f"declare i32 @external() {attribute}")
            self.assertRegex(self.compile_to_assembly(source, "-mcpu=gfx942"), rf"\.agpr_count: +{expected}\n")

    def test_fdiv_in_callee_restores_dynamic_denormal_mode(self):
        # The division's residual is denormal. The result of the following fmul shows that the mode is restored.
        numerator, denominator = 0x0C800001, 0x3F800003
        for caller_mode, product in (("preserve-sign", 0), ("ieee", 0x00400000)):
            body = f"""
                %zero = sub i32 %n, 5
                %bits = add i32 %zero, {numerator}
                %r = call i32 @divide(i32 %bits, i32 {denominator}, i32 u0x00800000)"""
            definitions = load_ir("dynamic_denormal_division.ll")
            self.assert_kernel_output(
                body,
                lambda lane, x: 0x0C7FFFFC + product,
                definitions,
                processors=PROCESSORS,
                attributes=f'"denormal-fp-math-f32"="{caller_mode},{caller_mode}"',
            )

    def test_wide_scalar_loads_before_call_at_maximum_occupancy(self):
        source = load_ir("memcpy_before_call.ll")
        for cpu in ("gfx803", "gfx900", "gfx908"):
            self.assertIn("s_load_dwordx", self.compile_to_assembly(source, HSA_OPTION, f"-mcpu={cpu}"))

    def test_only_divergent_call_in_block_gets_waterfall_loop(self):
        source = load_ir("direct_and_indirect_call.ll")
        result = self.run_command(
            RIPTIDE, HSA_OPTION, "-mcpu=gfx1100", "-O0", "--print-after=waterfalls", stdin=source
        )
        self.assertEqual(result.stderr.count(b"read_first_lane"), 2)

    def test_kernarg_preload_reserves_sgprs_for_call_inputs(self):
        parameters = ", ".join(f"ptr addrspace(1) inreg %p{index}" for index in range(6))
        unused_inputs = format_unused_inputs(["dispatch-id", "dispatch-ptr", "queue-ptr", "flat-scratch-init"])
        for callee_type, preload_length in (("(ptr addrspace(1))", 10), ("(ptr addrspace(1), ...)", 8)):
            source = load_ir(
                "preload_with_call.ll", callee_type=callee_type, parameters=parameters, attributes=unused_inputs
            )
            assembly = self.compile_to_assembly(source, HSA_OPTION, "-mcpu=gfx90a")
            self.assertIn(f"kernarg_preload_length {preload_length}\n", assembly)

    def test_aperture_is_loaded_from_queue_without_implicit_arguments(self):
        body = load_ir("is_private_body.ll")
        unused_inputs = format_unused_inputs(["implicitarg-ptr", "queue-ptr"])
        self.assert_kernel_output(
            body, lambda lane, x: 1, processors=("gfx700", "gfx803"), attributes=unused_inputs
        )
        source = format_function(
            f"i64 @add(ptr %pointer) {unused_inputs}",
            "%old = atomicrmw add ptr %pointer, i64 1 monotonic",
            "ret i64 %old",
        )
        self.assert_compile_error(source, "@add for gfx803.*aperture", HSA_OPTION, "-mcpu=gfx803")


class IndirectCallTest(KernelTest):
    def test_divergent_callee_accesses_lds(self):
        body = """
            %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
            store i32 %x, ptr addrspace(3) %slot
            %odd = trunc i32 %id to i1
            %callee = select i1 %odd, ptr @fetch, ptr @double
            %y = call i32 %callee(i32 %id)
            %r = add i32 %y, %x"""
        definitions = load_ir("lds_callees.ll")
        self.assert_kernel_output(body, lambda lane, x: x + (x if lane % 2 else 2 * lane), definitions)


class CallLoweringTest(KernelTest):
    fixture = CALLEE_FIXTURE

    def test_inreg_array_argument_matches_llc(self):
        path = self.write_file("k.ll", load_ir("inreg_array.ll"))
        for cpu in self.fixture.processors:
            with self.subTest(cpu):
                self.compile_to_object(path, HSA_OPTION, f"-mcpu={cpu}")
                self.compile_to_object(path, HSA_OPTION, f"-mcpu={cpu}", output="llc.o", compiler=LLC)
                self.run_checked(SIMULATOR, "diff", "k.ll", "llc.o", "k.o")

    def test_variadic_arguments_of_mixed_widths(self):
        body = """
            %r = call i32 (i32, ...) @sum(i32 1, i8 2, i64 4294967296, i32 %id)
            ret i32 %r"""
        definitions = load_ir("variadic_sum.ll")
        self.assert_kernel_output(body, lambda lane, x: 4 + lane, definitions)

    def test_invoke_is_lowered_to_call(self):
        body = """
              %r = invoke i32 @double(i32 %id) to label %done unwind label %thrown
            thrown:
              %caught = landingpad {ptr, i32} cleanup
              resume {ptr, i32} %caught
            done:
              ret i32 %r"""
        definitions = """
            define internal i32 @double(i32 %x) {
              %r = shl i32 %x, 1
              ret i32 %r
            }"""
        self.assert_kernel_output(body, lambda lane, x: 2 * lane, definitions, attributes="personality ptr null")
