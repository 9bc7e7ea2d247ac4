"""Shared code of the corpus scripts: loading cases.tsv, common options, and running the tools."""
import argparse
import csv
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BIN_DIRECTORY = Path(os.environ.get("RIPTIDE_BIN", Path(__file__).resolve().parents[2] / "build/bin"))
TIMEOUT_SECONDS = 900  # per command; only a hang should reach it
NO_SIDE_EFFECTS_MESSAGE = "nothing observable happened"
# llc's atomic optimiser would reorder floating-point additions by reducing them within the wave. Its strength
# reduction assumes that a 32-bit index cannot wrap, even without `nsw`.
LLC_COMMAND = ("llc-22", "-amdgpu-atomic-optimizer-strategy=None", "-amdgpu-scalar-ir-passes=0")


class CommandError(Exception):
    """A command failed. The message is the first line of its standard error."""


@dataclass(frozen=True)
class Case:
    path: Path
    triple: str
    cpu: str
    attrs: str

    @property
    def flags(self) -> list[str]:
        return [f"-mtriple={self.triple}", f"-mcpu={self.cpu}", *([f"-mattr={self.attrs}"] if self.attrs else [])]

    @property
    def diff_flags(self) -> list[str]:
        return [f"--wave-size={size}" for size in (32, 64) if f"+wavefrontsize{size}" in self.attrs]

    def __str__(self) -> str:
        return " ".join([os.path.relpath(self.path), *self.flags])


@dataclass(frozen=True)
class FunctionVerdict:
    """The verdict on one function in the output of `riptide-sim diff`."""
    verdict: str
    name: str
    text: str


def parse_regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directories", nargs="+", type=Path, metavar="DIRECTORY",
                        help="a directory with a cases.tsv")
    parser.add_argument("--cpu", default=".*", type=parse_regex, help="select processors that match this regex")
    parser.add_argument("--match", default="", type=parse_regex, help="select files whose path contains this regex")
    parser.add_argument("--sample", type=int, metavar="N", help="select a fixed sample of N cases per directory")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_selection_options(parser)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="number of cases to run in parallel")
    parser.add_argument("--cache", type=Path, default=BIN_DIRECTORY.parent / "llc-cache",
                        help="cache directory for llc's output")
    parser.add_argument("--simulator", default=str(BIN_DIRECTORY / "riptide-sim"))


def load_cases(options: argparse.Namespace) -> list[Case]:
    def compute_sort_key(case: Case) -> bytes:
        return hashlib.sha256(f"{case.path.parent.name}/{case.path.name} {case.cpu}".encode()).digest()

    selected_cases: list[Case] = []
    for directory in options.directories:
        try:
            with open(directory / "cases.tsv", encoding="utf-8-sig", newline="") as table:
                cases = [Case(directory / row["file"], row["triple"], row["cpu"], row.get("attrs") or "")
                         for row in csv.DictReader(table, delimiter="\t")]
        except OSError as error:
            sys.exit(f"error: cannot read {error.filename}: {error.strerror}")
        except KeyError as error:
            sys.exit(f"error: {directory / 'cases.tsv'} has no column {error}")
        cases = [case for case in cases if options.cpu.fullmatch(case.cpu) and options.match.search(str(case.path))]
        selected_cases += sorted(cases, key=compute_sort_key)[:options.sample] if options.sample else cases
    if not selected_cases:
        sys.exit("error: no case is selected")
    return selected_cases


def run_command(*command: str | Path, allowed_statuses: Sequence[int] = (0,)) -> subprocess.CompletedProcess[str]:
    name = Path(command[0]).name
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
                                timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise CommandError(f"{name} timed out after {TIMEOUT_SECONDS} s") from error
    except OSError as error:
        raise CommandError(f"cannot run {command[0]}: {error.strerror}") from error
    if result.returncode not in allowed_statuses:
        raise CommandError(result.stderr.partition("\n")[0] or f"{name} exited with status {result.returncode}")
    return result


def compile_with_llc(case: Case, source: Path, filetype: str, cache_directory: Path) -> Path:
    """Compiles `source` unless the result is cached, and returns its path in `cache_directory`."""
    flags = [*case.flags, f"-filetype={filetype}"]
    # The first line holds only the input's path, so it is excluded from the cache key.
    text = source.read_bytes().partition(b"\n")[2]
    cache_key = hashlib.sha256(repr((LLC_COMMAND, flags)).encode() + text).hexdigest()[:32]
    output = cache_directory / f"{cache_key}.{filetype}"
    if not output.exists():
        cache_directory.mkdir(parents=True, exist_ok=True)
        temporary_path = output.with_suffix(f".{source.parent.name}")
        try:
            run_command(*LLC_COMMAND, *flags, source, "-o", temporary_path)
        except CommandError:  # GlobalISel supports a few constructs that SelectionDAG rejects
            run_command(*LLC_COMMAND, "-global-isel", *flags, source, "-o", temporary_path)
        temporary_path.replace(output)
    return output


def run_diff(simulator: str, case: Case, *arguments: str | Path) -> list[FunctionVerdict]:
    result = run_command(simulator, "diff", *arguments, *case.diff_flags, allowed_statuses=(0, 1, 2))
    if result.stderr:
        raise CommandError(result.stderr.partition("\n")[0])
    entries = re.finditer(r"^(same|different|inconclusive): (.*?): .*(\n .*)*", result.stdout, re.MULTILINE)
    return [FunctionVerdict(entry[1], entry[2], entry[0]) for entry in entries]
