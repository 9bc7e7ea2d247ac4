"""The examples produce their expected results on the simulator, and the benchmark inputs compile."""

import sys

from harness.toolchain import RIPTIDE, ROOT, ToolchainTest

sys.path.insert(0, str(ROOT / "bench"))
import shapes  # noqa: E402

PROCESSORS = ("gfx942", "gfx1100")


class ExampleTest(ToolchainTest):
    def test_examples_produce_expected_results(self):
        launch_files = sorted((ROOT / "examples").glob("*.json"))
        self.assertTrue(launch_files)
        for launch_file in launch_files:
            for cpu in PROCESSORS:
                with self.subTest(example=launch_file.stem, cpu=cpu):
                    self.compile_to_object(launch_file.with_suffix(".ll"), f"-mcpu={cpu}")
                    self.assert_launch_passes("k.o", launch_file)


class BenchmarkTest(ToolchainTest):
    def test_every_stress_input_compiles(self):
        for name in shapes.GENERATORS:
            for cpu in PROCESSORS:
                with self.subTest(shape=name, cpu=cpu):
                    self.assertIn(
                        "s_endpgm", self.compile_to_assembly(shapes.generate_module(name, 40), f"-mcpu={cpu}")
                    )

    def test_compare_script_measures_every_input(self):
        report = self.run_checked(
            sys.executable, ROOT / "bench/compare.py", "--riptide", RIPTIDE, "--repeats=1",
            ROOT / "examples/saxpy.ll",
        )
        self.assertIn(b"total of 1 of 1 inputs", report)
