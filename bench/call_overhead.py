#!/usr/bin/env python3
"""Measures the overhead of warm C API and Python calls over the compiler's own time, from IR to a code object."""
import argparse
import ctypes
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CALLS_PER_SAMPLE = 10  # the process has two copies of the compiler, and each must warm the caches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, nargs="?", default=ROOT / "examples/matmul.ll")
    parser.add_argument("--cpu", default="gfx942")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()

    subprocess.run(["cmake", "--build", ROOT / "build", "--target", "call-overhead"], check=True, stdout=sys.stderr)
    sys.path.insert(0, str(ROOT / "build/python"))
    import riptide
    native = ctypes.CDLL(str(ROOT / "build/lib/libcall-overhead.so"))
    for function in (native.time_compiler, native.time_c_api):
        function.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p]
        function.restype = ctypes.c_double
    ir = options.input.read_bytes()

    def time_python() -> float:
        start = time.perf_counter()
        riptide.compile(ir, cpu=options.cpu)
        return time.perf_counter() - start

    time_python()  # raises on invalid input, which the native timers do not report
    timers: dict[str, Callable[[], float]] = {
        "compiler": partial(native.time_compiler, ir, len(ir), options.cpu.encode()),
        "C API": partial(native.time_c_api, ir, len(ir), options.cpu.encode()),
        "Python": time_python,
    }
    times: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(options.rounds):
        for name, timer in timers.items():
            times[name].append(statistics.median(timer() for _ in range(CALLS_PER_SAMPLE)))
    for name, samples in times.items():
        ratio = statistics.median(api_seconds / compiler_seconds
                                  for api_seconds, compiler_seconds in zip(samples, times["compiler"]))
        print(f"{name:18}{statistics.median(samples) * 1e6:8.0f} µs {ratio - 1:+8.1%}")


if __name__ == "__main__":
    main()
