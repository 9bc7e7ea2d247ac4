"""`riptide-sim diff` and `pin`, on llc's objects for a module and for a mutated copy of it."""

import sys

from harness.ir import make_ir_loader
from harness.toolchain import HSA_OPTION, LLC, ROOT, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

KERNEL = load_ir("divide_kernel.ll")

FUNCTIONS = load_ir("function_outputs.ll")

# Stores only if the hash of one loaded dword equals another loaded dword.
HASH_CHECK = load_ir("hash_check.ll")


class DiffTest(ToolchainTest):
    def run_diff(self, source, mutated=None, cpu="gfx1100", options=("--trials=16",), triple="amdgcn-amd-amdhsa"):
        """Compares `source` at -O2 with `mutated` (default: `source`) at -O0. Returns the status and the output."""
        target_options = (f"-mtriple={triple}", f"-mcpu={cpu}")
        self.compile_to_object(source, *target_options, output="a.o", compiler=LLC)
        self.compile_to_object(mutated or source, *target_options, "-O0", output="b.o", compiler=LLC)
        result = self.run_command(SIMULATOR, "diff", self.write_file("input.ll", source), "a.o", "b.o", *options)
        self.assertEqual(result.stderr, b"")
        return result.returncode, result.stdout.decode()

    def assert_mutation_is_detected(self, source, old, new, cpu="gfx1100"):
        """Asserts that the default trials report a difference only after replacing `old` with `new`. Returns it."""
        status, output = self.run_diff(source, cpu=cpu, options=[])
        self.assertEqual(status, 0, output)
        self.assertIn(" 0 inconclusive", output)
        status, output = self.run_diff(source, source.replace(old, new), cpu, options=[])
        self.assertEqual(status, 1, output)
        return output

    def run_pin(self, source, *options):
        return self.run_checked(SIMULATOR, "pin", "-", *options, stdin=source).decode()

    def test_equivalent_objects_compare_equal(self):
        for cpu in ("gfx700", "gfx900", "gfx942", "gfx1100", "gfx1201"):
            with self.subTest(cpu):
                status, output = self.run_diff(KERNEL + FUNCTIONS, cpu=cpu)
                self.assertEqual(status, 0, output)
                self.assertIn("7 same, 0 different, 0 inconclusive", output)

    def test_kernel_without_descriptor_takes_inputs_from_attributes(self):
        for cpu, attributes in [("tahiti", ""), ("gfx1100", '"amdgpu-no-queue-ptr"')]:
            source = KERNEL.replace("%n) {", "%n) " + attributes + " {")
            self.assertEqual(self.run_diff(source, cpu=cpu, triple="amdgcn")[0], 0)
            self.assertEqual(self.run_diff(source, source.replace("3.0", "5.0"), cpu, triple="amdgcn")[0], 1)

    def test_stubs_make_operands_and_results_observable(self):
        source = load_ir("stubs.ll")
        self.assertIn("4 same, 0 different", self.run_diff(self.run_pin(source))[1])
        self.assertIn(
            "1 same, 3 different",
            self.run_diff(self.run_pin(source), self.run_pin(source.replace(", 5", ", 6")))[1],
        )

    def test_unrequested_workgroup_id_is_zero(self):
        source = load_ir("workgroup_id_y.ll")
        without_z_id = source.replace("%out) {", '%out) "amdgpu-no-workgroup-id-z" "amdgpu-no-cluster-id-z" {')
        self.assertEqual(self.run_diff(without_z_id, source, "gfx1201", ["--trials=128"])[0], 0)

    def test_difference_report_names_seed_address_lane_and_values(self):
        status, output = self.run_diff(KERNEL, KERNEL.replace("icmp slt", "icmp sle"))
        self.assertEqual(status, 1)
        self.assertRegex(
            output,
            r"different: k: seed \d+: address 0x\w+ \(argument 0 \+ 0x\w+\).*\n"
            r"  a.o: unchanged\n  b.o: 0x\w+, from lane \d+ of wave \d+ .*global_store_b32",
        )

    def test_every_kind_of_function_output_is_compared(self):
        for cpu in ("gfx900", "gfx1100"):
            mutated = FUNCTIONS.replace("= add ", "= sub ").replace("fadd", "fsub")
            status, output = self.run_diff(FUNCTIONS, mutated, cpu)
            self.assertEqual((status, output.splitlines()[-1]), (1, "0 same, 6 different, 0 inconclusive"), output)

    def test_clobbered_callee_saved_register_is_reported(self):
        source = 'define i32 @f(i32 %a) {\n call void asm sideeffect "s_nop 0", ""()\n ret i32 %a\n}'
        for code, message in [
            ("v_mov_b32 v40, 0", "v40 in lane"),
            ("s_mov_b32 s48, 0", "s48"),
            ("v_writelane_b32 v3, 0, 5", "v3 in lane 5"),
        ]:
            status, output = self.run_diff(source, source.replace("s_nop 0", code))
            self.assertEqual(status, 1)
            self.assertIn(f"only in b.o: the call changes {message}", output)

    def test_internal_function_may_clobber_callee_saved_registers(self):
        source = load_ir("internal_callee.ll")
        address_taken = source + "\n@pointer = addrspace(1) global ptr @f"
        for module, code, status in [
            (source, "v_mov_b32 v40, 0", 0),
            (source, "s_mov_b32 s48, 0", 0),
            (source, "s_mov_b32 s32, 0", 1),
            (address_taken, "s_mov_b32 s48, 0", 1),
        ]:
            mutated = module.replace("s_nop 0", code)
            self.assertEqual(
                self.run_diff(module, mutated, options=["--trials=4", "--function=f"])[0], status, code
            )

    def test_function_without_observable_effect_is_inconclusive(self):
        self.assertEqual(
            self.run_diff("define void @f() {\n ret void\n}"),
            (2, "inconclusive: f: nothing observable happened\n0 same, 0 different, 1 inconclusive\n"),
        )

    def test_infinite_loop_is_inconclusive_only_if_in_both_objects(self):
        terminating = "define i32 @f(i32 %a) {\n br label %loop\nloop:\n ret i32 %a\n}"
        infinite = terminating.replace("ret i32 %a", "br label %loop")
        options = ("--trials=1", "--max-steps=1000")
        self.assertEqual(self.run_diff(infinite, options=options)[0], 2)
        self.assertEqual(self.run_diff(terminating, infinite, options=options)[0], 1)
        self.assertEqual(self.run_diff(infinite, terminating, options=options)[0], 1)

    def test_global_variable_addresses_are_not_compared(self):
        source = load_ir("global_address.ll")
        self.assertEqual(self.run_diff(source, "@u = addrspace(1) global i32 0\n" + source)[0], 0)

    def test_arguments_are_drawn_from_comparison_constants(self):
        source = load_ir("compare_with_constant.ll")
        for old in ("11", "22"):
            self.assertEqual(self.run_diff(source, source.replace(old, "33"))[0], 1)

    def test_comparison_guided_substitution_satisfies_hash_check(self):
        self.assertEqual(self.run_diff(HASH_CHECK)[0], 0)
        self.assertEqual(self.run_diff(HASH_CHECK, HASH_CHECK.replace("987654321", "987654320"))[0], 1)

    def test_input_mutation_exposes_absorbed_denormal_term(self):
        source = load_ir("sum_of_squares.ll")
        mutated = source.replace("float 0.0", "float 0x36A0000000000000")
        self.assertEqual(self.run_diff(source, mutated, options=["--trials=128"])[0], 0)
        self.assert_mutation_is_detected(source, "float 0.0", "float 0x36A0000000000000")

    def test_input_mutation_finds_and_reports_comparison_boundary(self):
        source = load_ir("comparison_boundary.ll")
        output = self.assert_mutation_is_detected(source, "ult", "ule")
        self.assertRegex(output, r"f: mutation \d+ from seed 0: (.*\n)+  with exec mask .*; arguments 0 = 70001\n")

    def test_large_workgroup_ids_are_tested(self):
        source = load_ir("workgroup_id_x.ll")
        self.assert_mutation_is_detected(source, "%x, 3", "%x, 4")

    def test_generated_linked_lists_terminate_and_have_callable_pointers(self):
        source = load_ir("linked_list.ll")
        # The mutation is observable only with a list of at least two nodes.
        self.assert_mutation_is_detected(source, "mul i32 %result, 3", "add i32 %result, 2")

    def test_spin_wait_on_external_flag_terminates(self):
        source = load_ir("spin_wait.ll")
        self.assert_mutation_is_detected(source, "77", "78")

    def test_stores_before_trap_are_compared(self):
        source = load_ir("store_before_trap.ll")
        self.assert_mutation_is_detected(source, "77", "78", "gfx942")

    def test_kernel_with_cross_lane_operations_runs_full_waves(self):
        source = load_ir("cross_lane.ll")
        self.assertEqual(
            self.run_diff(source, source.replace("store i32 %lanes", "store i32 -1"), options=[])[0], 0
        )

    def test_function_with_barrier_gets_uniform_arguments(self):
        source = load_ir("barrier.ll")
        for module, status in [(source, 0), (source.replace("s.barrier", "wave.barrier"), 1)]:
            self.assertEqual(self.run_diff(module, module.replace("ret i32 %a", "ret i32 %first"))[0], status)

    def test_grid_barrier_reports_one_work_group(self):
        source = load_ir("grid_barrier.ll")
        self.assertEqual(self.run_diff(source, "define i32 @f() {\n ret i32 1\n}")[0], 0)

    def test_pin_removes_fast_math_flags(self):
        fast_math_source = KERNEL.replace("fdiv", "fdiv fast")
        self.assertEqual(self.run_diff(fast_math_source, KERNEL)[0], 1)
        self.assertEqual(self.run_diff(self.run_pin(fast_math_source), KERNEL)[0], 0)

    def test_pin_prevents_fusing_fmul_with_fptrunc(self):
        source = load_ir("fmul_fptrunc.ll")
        options = (HSA_OPTION, "-mcpu=gfx942")
        self.assertIn("v_fma_mixlo_f16", self.compile_to_assembly(source, *options, compiler=LLC))
        self.assertNotIn("v_fma_mixlo_f16", self.compile_to_assembly(self.run_pin(source), *options, compiler=LLC))

    def test_stale_scalar_load_in_one_object_is_reported(self):
        source = load_ir("scalar_load_after_store.ll")
        self.assertEqual(self.run_diff(source, cpu="gfx900")[0], 0)
        status, output = self.run_diff(source, source.replace(" glc", ""), "gfx900")
        self.assertEqual(status, 1, output)
        self.assertIn("only in b.o: the result of a scalar load may be stale", output)

    def test_mfma_with_inactive_lanes_is_inconclusive(self):
        for active_lane_count, expected in [(64, "1 different"), (12, "registers of inactive lanes")]:
            source = load_ir("conditional_mfma.ll", active_lane_count=active_lane_count)
            self.assertIn(expected, self.run_diff(source, source.replace("3.0", "5.0"), "gfx942")[1])

    def test_pin_removes_code_layout_dependent_intrinsics(self):
        pinned = self.run_pin(load_ir("return_address.ll"))
        self.assertRegex(pinned, r"store ptr null.*\n.*call void @llvm.trap")

    def test_endpgm_under_partial_exec_is_inconclusive(self):
        source = load_ir("partial_endpgm.ll")
        self.assertIn("the function ended the wave", self.run_diff(source, source.replace("i32 5", "i32 6"))[1])

    def test_lds_symbols_get_distinct_addresses(self):
        source = load_ir("lds_symbols.ll")
        self.assertEqual(
            self.run_diff(
                source, source.replace("ret float %y", "ret float %x"), "gfx1030", triple="amdgcn-mesa-mesa3d"
            )[0],
            0,
        )

    def test_pin_refines_undefined_behaviour(self):
        pinned = self.run_pin(load_ir("undefined_behaviour.ll"))
        self.assertNotRegex(pinned, r"\b(nnan|nsw|undef|poison|no-nans)\b")
        self.assertIn("call float @llvm.fma.f32", pinned)
        self.assertIn("and i32 %b, 31", pinned)

    def test_pin_keeps_allocas_contiguous_and_ignores_padding(self):
        pinned = self.run_pin(load_ir("allocas_and_padding.ll"))
        self.assertRegex(pinned, r"alloca.*\n.*alloca.*\n.*memset.*\n.*memset.*\n.*load i8")

    def test_watch_option_makes_comparisons_observable(self):
        source = "define void @f(i32 %a) {\n %b = mul i32 %a, 77\n %c = icmp eq i32 %b, 5\n ret void\n}"
        self.assertEqual(self.run_diff(self.run_pin(source))[0], 2)
        mutated = source.replace("77", "78")
        self.assertEqual(self.run_diff(self.run_pin(source, "--watch"), self.run_pin(mutated, "--watch"))[0], 1)

    def test_invalid_input_exits_with_status_2(self):
        self.compile_to_object(KERNEL, HSA_OPTION, "-mcpu=gfx1100", output="a.o", compiler=LLC)
        result = self.run_command(SIMULATOR, "diff", self.write_file("bad.ll", "define"), "a.o", "a.o")
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"error: ", result.stderr)

    def test_corpus_scripts_report_counts(self):
        self.write_file("m.ll", KERNEL + FUNCTIONS)
        self.write_file("cases.tsv", "file\ttriple\tcpu\tattrs\nm.ll\tamdgcn-amd-amdhsa\tgfx942\t\n")
        script = [
            sys.executable, "-B", ROOT / "tools/corpus/validate.py", ".", "--cache=cache",
            f"--simulator={SIMULATOR}",
        ]
        self.assertRegex(
            self.run_command(*script, "--compiler=llc-22 -O1").stdout.decode(), r"7 same.* 0 different"
        )
        failed_run = self.run_command(*script, "--compiler=false")
        self.assertEqual(failed_run.returncode, 1)
        self.assertIn(b"1 not compiled", failed_run.stdout)
        script[2] = ROOT / "tools/corpus/seed_faults.py"
        self.assertRegex(self.run_checked(*script).decode(), r"of 4 faults found: .*[1-4] found")
