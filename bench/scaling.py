#!/usr/bin/env python3
"""Measures how time and memory, excluding start-up, scale with a tenfold stress input. A linear ratio is 10."""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import RIPTIDE, ROOT, CommandError, make_compile_command, measure_cpu_seconds, measure_peak_mebibytes
from shapes import GENERATORS, MAX_SIZES, generate_module

# Lower bounds for the denominator of a scaling ratio. Smaller measurements are dominated by noise.
MIN_BASELINE_SECONDS = 0.001
MIN_BASELINE_MEBIBYTES = 2.0
REPEAT_COUNT = 3  # the same for both sizes, so that noise does not bias the ratio


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help="default: all of " + ", ".join(GENERATORS))
    parser.add_argument("--size", type=int, help="the base size (default: a tenth of the generator's maximum)")
    parser.add_argument("--limit", type=float, default=13, help="maximum scaling ratio (default: %(default)s)")
    parser.add_argument("--cpu", default="gfx942", help="default: %(default)s")
    parser.add_argument("--compiler", default=RIPTIDE)
    options = parser.parse_args()
    for name in set(options.shapes) - set(GENERATORS):
        parser.error(f"unknown stress-input generator '{name}'")
    return options


def main() -> int:
    options = parse_options()
    subprocess.run([ROOT / "scripts/install-packages", "time"], check=True)

    def measure_module(text: str) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as directory:
            source = Path(directory) / "input.ll"
            source.write_text(text)
            command = make_compile_command(options.compiler, ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={options.cpu}"],
                                           source)
            return min(measure_cpu_seconds(command, repeat_count=1)
                       for _ in range(REPEAT_COUNT)), measure_peak_mebibytes(command)

    startup_seconds, startup_mebibytes = measure_module("")
    print(f"{'':18}{'ms':>10}{'at 10x':>10}{'ratio':>8}{'MiB':>10}{'at 10x':>10}{'ratio':>8}")
    all_passed = True
    for name in options.shapes or GENERATORS:
        base_size = options.size or MAX_SIZES[name] // 10
        try:
            (seconds, mebibytes), (scaled_seconds, scaled_mebibytes) = (
                measure_module(generate_module(name, size)) for size in (base_size, 10 * base_size))
        except CommandError as error:
            print(f"{name:18}failed: {error}", flush=True)
            all_passed = False
            continue
        time_ratio = (scaled_seconds - startup_seconds) / max(seconds - startup_seconds, MIN_BASELINE_SECONDS)
        baseline_mebibytes = max(mebibytes - startup_mebibytes, MIN_BASELINE_MEBIBYTES)
        memory_ratio = (scaled_mebibytes - startup_mebibytes) / baseline_mebibytes
        is_within_limit = max(time_ratio, memory_ratio) <= options.limit
        all_passed &= is_within_limit
        print(
            f"{name:18}{seconds * 1000:10.1f}{scaled_seconds * 1000:10.1f}{time_ratio:8.1f}"
            f"{mebibytes:10.1f}{scaled_mebibytes:10.1f}{memory_ratio:8.1f}" +
            ("" if is_within_limit else "  over the limit"), flush=True)
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
