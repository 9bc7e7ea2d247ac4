"""Compiles random programs, runs them on the simulator, and compares the results with a run on the CPU."""
from __future__ import annotations

import argparse
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import NamedTuple

from context import FEATURES
from device import Toolchain, find_failures
from host import Host, HostFailure
from processors import PROCESSOR_GROUPS, Processor, parse_processors
from program import Program, generate_program
from shrink import FailingCase, reduce_failure, save_failure

PROGRAMS_PER_MODULE = 20  # amortises the start-up time of opt-22, lli-22 and the simulator
MAX_SUMMARY_CHARACTERS = 200  # of a failure's message, so that the summary stays readable
BIN_DIRECTORY = Path(os.environ.get("RIPTIDE_BIN", Path(__file__).resolve().parents[2] / "build" / "bin"))


class RunConfig(NamedTuple):
    processors: list[Processor]
    processors_per_program: int
    disabled_features: frozenset[str]
    toolchain: Toolchain
    host: Host
    deadline: float


class BatchResult(NamedTuple):
    program_count: int  # excludes programs whose reference run failed
    failing_cases: list[FailingCase]
    host_failure_count: int = 0
    register_limit_count: int = 0  # R600 runs skipped because they exceed the register limit


def report_host_failure(program: Program, error: HostFailure) -> None:
    print(f"error: the reference run failed for {program.kernel}: {str(error).splitlines()[0]}", file=sys.stderr)


def compute_expected_results(host: Host, programs: list[Program],
                             directory: Path) -> list[tuple[Program, list[bytes]]]:
    """Pairs each program with its reference result. Bisects a batch whose reference run fails, and omits only the
    programs that fail individually."""
    try:
        return list(zip(programs, host.run_programs(programs, directory)))
    except HostFailure as error:
        if len(programs) == 1:
            report_host_failure(programs[0], error)
            return []
    middle = len(programs) // 2
    return (compute_expected_results(host, programs[:middle], directory) +
            compute_expected_results(host, programs[middle:], directory))


def is_confirmed(host: Host, failing_case: FailingCase, directory: Path) -> bool:
    """Returns False if the failure is a mismatch or a fault, and a second reference run does not reproduce the
    expected result."""
    try:
        if failing_case.failure.stage in ("run", "result"):
            host.confirm_result(failing_case.program, failing_case.expected, directory)
    except HostFailure as error:
        report_host_failure(failing_case.program, error)
        return False
    return True


def run_batch(config: RunConfig, seeds: range) -> BatchResult:
    """Generates and tests one program for each of `seeds`. Processors with the same target profile share one
    reference run."""
    if time.time() > config.deadline:
        return BatchResult(0, [])
    random = Random(seeds.start)
    profile = random.choice(config.processors).get_profile()
    compatible_processors = [processor for processor in config.processors if processor.get_profile() == profile]
    generated_programs = [
        generate_program(seed, profile._replace(features=profile.features - config.disabled_features))
        for seed in seeds
    ]
    failing_cases = []
    with tempfile.TemporaryDirectory() as work_directory:
        reference_results = compute_expected_results(config.host, generated_programs, Path(work_directory))
        if not reference_results:
            return BatchResult(0, [], len(generated_programs))
        programs, expected = zip(*reference_results)
        for processor in random.sample(compatible_processors,
                                       min(config.processors_per_program, len(compatible_processors))):
            failures = find_failures(programs, expected, processor, config.toolchain, Path(work_directory))
            failing_cases += [
                FailingCase(program, expected_buffers, processor, config.toolchain, failure)
                for program, expected_buffers, failure in zip(programs, expected, failures) if failure
            ]
        unconfirmed = [
            failing_case for failing_case in failing_cases if not failing_case.failure.is_register_limit()
        ]
        confirmed = [
            failing_case for failing_case in unconfirmed
            if is_confirmed(config.host, failing_case, Path(work_directory))
        ]
    return BatchResult(len(programs), confirmed,
                       len(generated_programs) - len(programs) + len(unconfirmed) - len(confirmed),
                       len(failing_cases) - len(unconfirmed))


def parse_processor_list(text: str) -> list[Processor]:
    names = [name for entry in text.split(",") for name in PROCESSOR_GROUPS.get(entry, [entry])]
    return [processor for name in names for processor in parse_processors(name)]


def parse_feature_list(text: str) -> frozenset[str]:
    if not set(text.split(",")) <= FEATURES.keys():
        raise ValueError(text)
    return frozenset(text.split(","))


def parse_command(text: str) -> list[str]:
    program, *arguments = shlex.split(text)
    if not (executable := shutil.which(program)):
        raise argparse.ArgumentTypeError(f"{program} was not found")
    return [os.path.abspath(executable), *arguments]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 tools/fuzz", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="features:\n" + "\n".join(f"  {name:19}{description}" for name, description in FEATURES.items()))
    add_option = parser.add_argument
    add_option("--programs", type=int, default=1000, help="number of programs to run (1000)")
    add_option("--seconds", type=float, default=float("inf"), help="start no new batch after this many seconds")
    add_option("--seed", type=int, default=0, help="seed of the first program; seeds are consecutive (0)")
    add_option("--cpu", type=parse_processor_list, default="all",
               help="processors, such as gfx942/v4,gfx1100/64,cypress (all)")
    add_option("--each", type=int, default=1, help="number of processors to run each program on (1)")
    add_option("--without", type=parse_feature_list, default=frozenset(),
               help="comma-separated features to disable")
    add_option("--compiler", type=parse_command, default=f"{shlex.quote(str(BIN_DIRECTORY / 'riptide'))} --verify",
               help="compiler command, such as llc-22")
    add_option("--simulator", type=parse_command, default=shlex.quote(str(BIN_DIRECTORY / "riptide-sim")))
    add_option("--no-check", action="store_true", help="do not run riptide-sim check")
    add_option("--jobs", type=int, default=os.cpu_count())
    add_option("--out", type=Path, default=Path("build/failures"),
               help="output directory for failures (build/failures)")
    add_option("--shrink", type=int, default=1, metavar="N",
               help="reduce one failure for each of the N most frequent signatures (1)")
    add_option("--shrink-seconds", type=float, default=180, help="timeout for each reduction, in seconds (180)")
    return parser.parse_args()


def get_failure_directory(failing_case: FailingCase, output_directory: Path) -> Path:
    return output_directory / f"{failing_case.program.kernel}-{failing_case.processor}".replace("/", "-")


def report_failures(failing_cases: list[FailingCase], host: Host, options: argparse.Namespace) -> None:
    signature_counts = Counter(failing_case.failure.get_signature() for failing_case in failing_cases)
    for rank, (signature, count) in enumerate(signature_counts.most_common()):
        matching_cases = [
            failing_case for failing_case in failing_cases if failing_case.failure.get_signature() == signature
        ]
        smallest = min(matching_cases, key=lambda failing_case: len(failing_case.program.text))
        directory = get_failure_directory(smallest, options.out)
        summary = smallest.failure.message.splitlines()[0][:MAX_SUMMARY_CHARACTERS]
        print(f"{count:6} {smallest.failure.stage}: {summary}\n"
              f"       the smallest is {directory / 'program.ll'}", flush=True)
        if rank < options.shrink:
            reduce_failure(smallest, host, directory, options.shrink_seconds)
            print(f"       reduced to {directory / 'reduced.ll'}")


def main() -> int:
    options = parse_options()
    end_seed = options.seed + options.programs
    batches = [
        range(first_seed, min(first_seed + PROGRAMS_PER_MODULE, end_seed))
        for first_seed in range(options.seed, end_seed, PROGRAMS_PER_MODULE)
    ]
    toolchain = Toolchain(options.compiler, options.simulator[0], not options.no_check)
    program_count, failing_cases, host_failure_count, register_limit_count = 0, [], 0, 0
    with tempfile.TemporaryDirectory() as work_directory, ProcessPoolExecutor(options.jobs) as pool:
        host = Host.build_model(Path(work_directory))
        config = RunConfig(options.cpu, options.each, options.without, toolchain, host,
                           time.time() + options.seconds)
        for batch_result in pool.map(run_batch, [config] * len(batches), batches):
            program_count += batch_result.program_count
            failing_cases += batch_result.failing_cases
            host_failure_count += batch_result.host_failure_count
            register_limit_count += batch_result.register_limit_count
            for failing_case in batch_result.failing_cases:
                save_failure(failing_case, get_failure_directory(failing_case, options.out))
        print(f"{program_count} programs, {len(failing_cases)} failures", flush=True)
        if register_limit_count:
            print(f"{register_limit_count} of them need more registers than R600 has, and were not run")
        report_failures(failing_cases, host, options)
    return 1 if failing_cases else 2 if host_failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
