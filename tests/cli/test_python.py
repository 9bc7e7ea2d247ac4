"""The Python package, and the shared library that it wraps."""

import array
import copy
import ctypes
import importlib.util
import os
import pickle
import random
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from harness.ir import generate_metadata_chain, get_input_directory, make_ir_loader
from harness.toolchain import BIN, RIPTIDE, ROOT, ToolchainTest

os.environ["PYTHONPATH"] = str(BIN.parent / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])
import riptide  # noqa: E402

load_ir = make_ir_loader(__file__)

SAXPY = (ROOT / "examples/saxpy.ll").read_text()
GRID = {"global_size": 64, "local_size": 64}


class CompileTest(ToolchainTest):
    def test_output_matches_command_line_compiler(self):
        self.run_checked("llvm-as-22", ROOT / "examples/saxpy.ll", "-o", "k.bc")
        for options, flags in (
            ({}, ["-filetype=hsaco"]),
            ({"format": "asm", "optimize": False}, ["-O0"]),
            (
                {"format": "obj", "features": "+cumode", "triple": "amdgcn-amd-amdpal"},
                ["-filetype=obj", "-mattr=+cumode", "-mtriple=amdgcn-amd-amdpal"],
            ),
        ):
            expected = self.run_checked(RIPTIDE, "-mcpu=gfx1100", *flags, "k.bc", "-o", "-")
            for ir in (SAXPY, SAXPY.encode(), self.read_file("k.bc"), bytearray(self.read_file("k.bc"))):
                self.assertEqual(riptide.compile(ir, cpu="gfx1100", **options).data, expected)

    def test_statistics_and_report_survive_pickle_and_deepcopy(self):
        code = riptide.compile(SAXPY, cpu="gfx942", format="asm", explain=True)
        for result in (pickle.loads(pickle.dumps(code)), copy.deepcopy(code), code):
            kernel = result.functions["saxpy"]
            self.assertEqual((kernel.kind, kernel.occupancy, kernel.wave_size), ("kernel", 8, 64))
            self.assertRegex(result.text, rf"vgpr_count: +{kernel.vgprs}\n")
            self.assertRegex(result.report, "(?is)^<!doctype html.*saxpy")

    def test_exceptions_carry_diagnostic(self):
        with self.assertRaisesRegex(riptide.InputError, "^input.ll:2:1: .*expected"):
            riptide.compile("\nnonsense", cpu="gfx942", name="input.ll")
        with self.assertRaisesRegex(riptide.InputError, "did you mean 'gfx942'"):
            riptide.compile(SAXPY, cpu="gfx942x")
        with self.assertRaisesRegex(riptide.UnsupportedError, "thread-local"):
            riptide.compile("@v = thread_local global i32 0", cpu="gfx942")
        self.assertRaises(ValueError, riptide.compile, SAXPY, cpu="gfx942\0x")
        self.assertRaises(ValueError, riptide.compile, SAXPY, format="exe")
        self.assertRaises(TypeError, riptide.compile, 7)

    def test_isolate_has_no_effect(self):
        self.assertEqual(
            riptide.compile(SAXPY, cpu="gfx942", isolate=True).data, riptide.compile(SAXPY, cpu="gfx942").data
        )

    def test_concurrent_compilation_is_deterministic(self):
        sources = [path.read_text() for path in sorted((ROOT / "examples").glob("*.ll"))] + ["nonsense"]
        jobs = [(ir, cpu) for ir in sources for cpu in ("gfx803", "gfx942", "gfx1100", "gfx1201")]

        def try_compile(job):
            try:
                code = riptide.compile(job[0], cpu=job[1])
                return code.data, code.functions
            except riptide.Error as error:
                return str(error)

        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(try_compile, jobs * 9))
        self.assertEqual(results, [try_compile(job) for job in jobs] * 9)


class CorruptInputTest(ToolchainTest):
    def run_script(self, script, *arguments):
        """Runs `script` in a new interpreter, which must exit with status 0, and returns its standard output."""
        return self.run_checked(
            sys.executable, "-X", "faulthandler", "-c", "import riptide, sys\n" + script, *arguments
        ).decode()

    def test_compilation_succeeds_after_corrupt_bitcode(self):
        # corrupt.bc is the bitcode of examples/matmul.ll with one bit flipped.
        script = """
for _ in range(3):
    try:
        riptide.compile(open(sys.argv[1], "rb").read(), cpu="gfx942")
    except riptide.InputError as error:
        print(type(error).__name__)
print(*riptide.compile("define void @f() { ret void }", cpu="gfx942").functions)"""
        output = self.run_script(script, get_input_directory(__file__) / "corrupt.bc")
        self.assertEqual(output, "InputError\n" * 3 + "f\n")

    def test_long_metadata_chain_compiles(self):
        chain = generate_metadata_chain(300_000, is_distinct=True)
        self.write_file("deep.ll", chain + "\ndefine void @f() { ret void }")
        script = 'print(*riptide.compile(open("deep.ll").read(), cpu="gfx942").functions)'
        self.assertEqual(self.run_script(script), "f\n")

    def test_corrupt_bitcode_raises_input_or_unsupported_error(self):
        bitcode = self.run_checked("llvm-as-22", stdin=SAXPY)
        generator, rejected_count = random.Random(1), 0
        for _ in range(100):
            corrupt = bytearray(bitcode)
            corrupt[generator.randrange(len(bitcode))] ^= 1 << generator.randrange(8)
            try:
                riptide.compile(corrupt, cpu="gfx942")
            except (riptide.InputError, riptide.UnsupportedError):
                rejected_count += 1
        self.assertGreater(rejected_count, 20)


class SymbolIsolationTest(ToolchainTest):
    def test_libraries_export_only_api_symbols(self):
        for flags in (["--dynamic", BIN.parent / "lib/libriptide.so"], [BIN.parent / "lib/libriptide.a"]):
            names = self.run_checked("llvm-nm-22", "--extern-only", "--defined-only", "-j", *flags).decode().split()
            self.assertEqual({name for name in names if not name.startswith(("riptide_", "riptide.o"))}, set())
            self.assertIn("riptide_compile", names)

    def test_library_coexists_with_shared_llvm(self):
        script = get_input_directory(__file__) / "load_with_llvm.py"
        for library in ("libLLVM-14.so.1", "libLLVM.so.22.1"):
            for order in ("first", "last"):
                self.assertEqual(
                    self.run_checked(sys.executable, script, library, order, stdin=SAXPY),
                    riptide.compile(SAXPY, cpu="gfx942").data,
                )


class RunTest(ToolchainTest):
    def setUp(self):
        super().setUp()
        self.code = riptide.compile(SAXPY, cpu="gfx1100")

    def test_saxpy_example_prints_expected_result(self):
        self.assertIn(b"y = 12 24 36 48", self.run_checked(sys.executable, ROOT / "examples/python/saxpy.py"))

    def test_run_accepts_buffer_protocol_and_ctypes_arguments(self):
        y, x = array.array("f", [1, 2]), np.array([[3], [4]], dtype=np.float32)
        x.flags.writeable = False
        riptide.run(self.code.data, "saxpy", y, x, ctypes.c_float(10), b"\2\0\0\0", **GRID)
        self.assertEqual(list(y), [31, 42])

    def test_run_with_2d_grid_local_memory_and_null_pointer(self):
        code = riptide.compile(load_ir("workgroup_id.ll"), cpu="gfx942")
        out = np.full(3, -1, dtype=np.int32)
        riptide.run(code, "k", out, riptide.Local(4), None, global_size=(1, 3), local_size=1)
        self.assertEqual(list(out), [0, 1, 2])

    def test_failed_run_leaves_arrays_unchanged(self):
        y, x, a, element_count = (
            np.ones(4, dtype=np.float32),
            np.ones(4, dtype=np.float32),
            np.float32(1),
            np.int32(4),
        )
        for error, message, args, options in (
            (riptide.KernelFault, "", (y, x, a, np.int32(5)), GRID),
            (riptide.KernelFault, "", (y, x, a, element_count), {**GRID, "max_steps": 2}),
            (riptide.InputError, "takes 4 arguments", (y, x, a), GRID),
            (riptide.InputError, "has 8 bytes", (y, x, np.float64(1), element_count), GRID),
            (riptide.UnsupportedError, "overlaps", (y, y, a, element_count), GRID),
            (TypeError, "numpy.int32", (y, x, a, 4), GRID),
            (ValueError, "contiguous", (y[::2], x, a, element_count), GRID),
            (ValueError, "global_size", (y, x, a, element_count), {**GRID, "global_size": 1 << 32}),
        ):
            with self.subTest(message), self.assertRaisesRegex(error, message):
                riptide.run(self.code, "saxpy", *args, **options)
            self.assertEqual(list(y), [1] * 4)


@unittest.skipUnless(importlib.util.find_spec("triton"), "Triton is not installed")
class TritonTest(ToolchainTest):
    def setUp(self):
        super().setUp()
        os.environ["TRITON_CACHE_DIR"] = str(self.work_directory)

    def test_matmul_example_matches_numpy(self):
        for cpu in ("gfx90a", "gfx942", "gfx1100", "gfx1201"):
            self.assertIn(
                b"as NumPy", self.run_checked(sys.executable, ROOT / "examples/python/triton_matmul.py", cpu)
            )

    def test_cache_key_distinguishes_back_ends(self):
        script = get_input_directory(__file__) / "switch_back_end.py"
        self.assertEqual(self.run_checked(sys.executable, script).split(), [b"False", b"True", b"False"])
