#!/usr/bin/env python3
"""Compares the compile times of Riptide and llc on the examples, or on the given IR files and directories.

If a directory has a cases.tsv (columns file, triple, cpu, attrs), that file specifies the inputs and targets.
"""
import argparse
import csv
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import RIPTIDE, ROOT, CommandError, make_compile_command, measure_cpu_seconds


def find_cases(path: Path, default_flags: list[str]) -> Iterator[tuple[Path, list[str]]]:
    if (path / "cases.tsv").is_file():
        with open(path / "cases.tsv", encoding="utf-8-sig", newline="") as table:
            for row in csv.DictReader(table, delimiter="\t"):
                flags = [f"-mtriple={row['triple']}", f"-mcpu={row['cpu']}"]
                yield path / row["file"], flags + ([f"-mattr={row['attrs']}"] if row.get("attrs") else [])
    elif path.is_dir():
        yield from ((file, default_flags) for file in sorted(path.rglob("*")) if file.suffix in (".ll", ".bc"))
    else:
        yield path, default_flags


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="*", type=Path, default=sorted((ROOT / "examples").glob("*.ll")))
    parser.add_argument("--cpu", default="gfx942", help="default: %(default)s")
    parser.add_argument("--triple", default="amdgcn-amd-amdhsa", help="default: %(default)s")
    parser.add_argument("--filetype", choices=("obj", "asm"), default="obj", help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=3, help="runs per input; the minimum time is reported")
    parser.add_argument("--riptide", default=RIPTIDE)
    parser.add_argument("--llc", default="llc-22")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    default_flags = [f"-mtriple={options.triple}", f"-mcpu={options.cpu}"]

    def time_compilers(source: Path, flags: list[str]) -> tuple[float, float]:
        riptide_seconds, llc_seconds = (
            measure_cpu_seconds(make_compile_command(compiler, flags, source, options.filetype), options.repeats)
            for compiler in (options.riptide, options.llc))
        return riptide_seconds, llc_seconds

    def print_row(riptide_seconds: float, llc_seconds: float, label: str) -> None:
        ratio = f"{llc_seconds / riptide_seconds:.1f}" if min(riptide_seconds, llc_seconds) > 0 else "-"
        print(f"{riptide_seconds * 1000:12.2f} {llc_seconds * 1000:12.2f} {ratio:>7}  {label}", flush=True)

    cases = [case for path in options.inputs for case in find_cases(path, default_flags)]
    if not cases:
        sys.exit("no .ll or .bc file was found")
    print(f"{'riptide ms':>12} {'llc ms':>12} {'ratio':>7}  CPU time at -O2")
    times = []
    for source, flags in cases:
        try:
            times.append(time_compilers(source, flags))
            print_row(*times[-1], f"{source.name} {' '.join(flags[1:])}")
        except CommandError as error:
            print(f"{'failed':>33}  {source.name}: {error}")
    if times:
        with tempfile.NamedTemporaryFile(suffix=".ll") as empty_module:
            startup_seconds = time_compilers(Path(empty_module.name), default_flags)
        riptide_times, llc_times = zip(*times)
        print()
        print_row(statistics.geometric_mean(riptide_times), statistics.geometric_mean(llc_times), "geometric mean")
        print_row(*startup_seconds, "start-up (an empty module)")
        print_row(
            sum(riptide_times) - len(times) * startup_seconds[0],
            sum(llc_times) - len(times) * startup_seconds[1],
            f"total of {len(times)} of {len(cases)} inputs, less start-up")
    return 0 if len(times) == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
