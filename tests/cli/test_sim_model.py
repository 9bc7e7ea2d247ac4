"""`riptide-sim run --model` on assembly kernels whose cycle counts follow from the tables in docs/simulator.md."""

import re
import sys

from harness.ir import make_ir_loader
from harness.launch import format_launch, make_buffer_argument, make_case
from harness.toolchain import HSA_OPTION, LLC, RIPTIDE, ROOT, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

LOAD = "global_load_dword v{}, v1, s[20:21]"
ADDS = ["v_add_f32 v2, v2, v2"] * 10


class ModelTest(ToolchainTest):
    def run_model(self, lines, cpu="gfx900", last_vgpr=9, lds_bytes=4, group_size=64, group_count=1):
        """Returns the model's statistics for the assembly `lines`, which have a buffer's address in s[20:21]."""
        text = "\\0A".join(["v_mov_b32 v1, 0", *lines])
        source = load_ir("assembly_kernel.ll", text=text, last_vgpr=last_vgpr, lds_bytes=lds_bytes)
        self.compile_to_object(source, HSA_OPTION, f"-mcpu={cpu}", compiler=LLC)
        self.write_file(
            "k.json", format_launch(make_case([make_buffer_argument(bytes(64))], group_size, group_count))
        )
        report = self.run_checked(SIMULATOR, "run", "k.o", "k.json", "--model").decode()
        return {name: int(number) for name, number in re.findall(r"(\w+)=(\d+)", report)}

    def measure_increase(self, lines, prefix=(), **options):
        """Returns the increase of each statistic when `lines` are appended to `prefix`."""
        base, extended = self.run_model(prefix, **options), self.run_model([*prefix, *lines], **options)
        return {name: extended[name] - base[name] for name in base}

    def test_counters_reflect_executed_instructions(self):
        loop = [
            "s_mov_b32 s30, 5", "loop:", "v_add_f32 v2, v2, v2", "s_nop 0", "s_sub_u32 s30, s30, 1",
            "s_cmp_lg_u32 s30, 0", "s_cbranch_scc1 loop",
        ]
        increase = self.measure_increase(loop, group_count=3)
        self.assertEqual(
            [increase[name] for name in ["instructions", "vector", "scalar", "waits"]], [78, 15, 48, 15]
        )
        self.assertEqual(increase["latency"], 26 * 4 + 4 * 16)

    def test_issue_cycles_per_instruction_class(self):
        for cpu, lines, cycles in [
            ("gfx900", ADDS, 40),
            ("gfx900", ["v_rcp_f32 v2, v3"] * 10, 160),
            ("gfx900", ["s_nop 7"], 32),
            ("gfx1030", [f"v_add_f32 v{i}, v9, v9" for i in range(2, 9)], 7),
            ("gfx1030", ADDS, 1 + 9 * 5),
        ]:
            with self.subTest(cpu=cpu, line=lines[0]):
                self.assertEqual(self.measure_increase(lines, cpu=cpu)["latency"], cycles)

    def test_alu_instructions_hide_load_latency(self):
        wait = "s_waitcnt vmcnt(0)"
        self.assertEqual(self.measure_increase([LOAD.format(3), wait, *ADDS])["latency"], 416 + 4 + 40)
        self.assertEqual(self.measure_increase([LOAD.format(3), *ADDS, wait])["latency"], 416 + 4)

    def test_partial_wait_leaves_later_loads_outstanding(self):
        loads = [LOAD.format(3), *ADDS, LOAD.format(4)]
        partial_wait, full_wait = (
            self.measure_increase([*loads, f"s_waitcnt vmcnt({count})"])["latency"] for count in (1, 0)
        )
        self.assertEqual((partial_wait, full_wait), (420, 420 + 44))

    def test_stores_use_separate_counter_on_gfx10(self):
        store = ["s_nop 7", "global_store_dword v1, v1, s[20:21]"]
        self.assertEqual(self.measure_increase(["s_waitcnt vmcnt(0)"], store, cpu="gfx1030")["latency"], 1)
        self.assertEqual(self.measure_increase(["s_waitcnt_vscnt null, 0"], store, cpu="gfx1030")["latency"], 404)

    def test_occupancy_hides_stalls_but_not_issue_cycles(self):
        stalls = [LOAD.format(3), "s_waitcnt vmcnt(0)"] * 10
        for options, occupancy in [({}, 10), ({"last_vgpr": 127}, 2), ({"lds_bytes": 32768, "group_size": 256}, 2)]:
            with self.subTest(options):
                statistics = self.run_model(stalls, **options)
                self.assertEqual(statistics["occupancy"], occupancy)
                self.assertEqual(statistics["cycles"], statistics["waves"] * -(-statistics["latency"] // occupancy))
        self.assertEqual(self.measure_increase(ADDS, ADDS)["cycles"], 40)

    def test_barrier_waits_for_slowest_wave(self):
        def generate_wave_delay(wave, label):
            return [
                "v_readfirstlane_b32 s30, v0", f"s_cmp_eq_u32 s30, {64 * wave}", f"s_cbranch_scc0 {label}",
                *["s_nop 7"] * 10, f"{label}:",
            ]

        overlapped, serialised = (
            self.run_model(
                [*generate_wave_delay(0, "one"), separator, *generate_wave_delay(1, "two")], group_size=128
            )
            for separator in ["s_nop 0", "s_barrier"]
        )
        self.assertEqual(serialised["latency"] - overlapped["latency"], 10 * 32 - 16)

    def test_model_script_compares_examples(self):
        report = self.run_checked(
            sys.executable, ROOT / "bench/model.py", "--riptide", RIPTIDE, "--simulator", SIMULATOR, "--sample=2"
        )
        self.assertRegex(report.decode(), r"(\d\.\d\d +){3}geometric mean of 2 of 2 inputs")
