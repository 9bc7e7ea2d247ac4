#!/usr/bin/env python3
"""Runs llc's code and Riptide's under the simulator's timing model, and reports the ratio of Riptide to llc.

An input's launch file is NAME.json or cases.json in the same directory. The results come from a model, not from a
GPU.
"""
import argparse
import random
import re
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from compare import find_cases
from measure import RIPTIDE, ROOT, CommandError, run_command

METRICS = ("instructions", "latency", "cycles")


def find_launch_file(source: Path) -> Path | None:
    paths = source.with_suffix(".json"), source.parent / "cases.json"
    return next((path for path in paths if path.is_file()), None)


def measure_metrics(compiler: str, simulator: str, flags: list[str], source: Path) -> Counter[str]:
    """Returns the total of each metric over the cases of the launch file. Raises CommandError if a result is
    wrong."""
    with tempfile.TemporaryDirectory() as directory:
        run_command([compiler, *flags, "-filetype=obj", str(source), "-o", f"{directory}/code.o"])
        _, report = run_command([
            simulator, "run", f"{directory}/code.o",
            str(find_launch_file(source)), "--model", "--dump", f"{directory}/buffers.json"
        ])
    totals: Counter[str] = Counter()
    for line in re.findall(r"^model of .*: (waves=.*)", report, re.M):
        totals.update({name: int(number) for name, number in re.findall(r"(\w+)=(\d+)", line)})
    if not totals["instructions"]:
        raise CommandError(f"the launch file of {source} executes no instruction")
    return totals


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="*", type=Path, default=[ROOT / "examples"])
    parser.add_argument("--cpu", default="gfx942", help="default: %(default)s")
    parser.add_argument("--triple", default="amdgcn-amd-amdhsa", help="default: %(default)s")
    parser.add_argument("--sample", type=int, help="select a fixed sample of this many inputs")
    parser.add_argument("--riptide", default=RIPTIDE)
    parser.add_argument("--simulator", default=RIPTIDE + "-sim")
    parser.add_argument("--llc", default="llc-22")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    default_flags = [f"-mtriple={options.triple}", f"-mcpu={options.cpu}"]
    cases = [(source, flags) for path in options.inputs for source, flags in find_cases(path, default_flags)
             if find_launch_file(source) and not flags[0].startswith("-mtriple=r600")]
    if options.sample is not None and 0 <= options.sample < len(cases):
        cases = sorted(random.Random(0).sample(cases, options.sample))
    if not cases:
        sys.exit("no input for gfx6 to gfx12 with a launch file was found")

    print("".join(f"{metric:>28}" for metric in METRICS))
    print(f"{'riptide':>11}{'llc':>11}{'ratio':>6}" * len(METRICS))
    ratios = []
    for source, flags in cases:
        name = f"{source.parent.name}/{source.name} {' '.join(flags[1:])}"
        totals = []
        try:
            for compiler in (options.riptide, options.llc):
                totals.append(measure_metrics(compiler, options.simulator, flags, source))
        except CommandError as error:
            print(f"{name} failed with {Path(compiler).name}: {error}")
            continue
        pairs = [(totals[0][metric], totals[1][metric]) for metric in METRICS]
        ratios.append([riptide_value / llc_value for riptide_value, llc_value in pairs])
        print(
            "".join(f"{riptide_value:11}{llc_value:11}{riptide_value / llc_value:6.2f}"
                    for riptide_value, llc_value in pairs), "", name, flush=True)
    print("".join(f"{statistics.geometric_mean(column):28.2f}" for column in zip(*ratios)), "",
          f"geometric mean of {len(ratios)} of {len(cases)} inputs")
    return 0 if len(ratios) == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
