#!/usr/bin/env python3
"""Compiles bitcode files with single bits inverted, and reports crashes, leaks, internal errors and timeouts.

One worker process compiles many mutants, and is restarted after a failure. The worker is fuzz-bitcode if --fuzzer
is given, and otherwise uses the Python package `riptide`, which must be on PYTHONPATH.
"""
import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

MUTANTS_PER_BATCH = 500  # trades the start-up time of the workers for temporary disk space
WORKER_OPTION = "--compile-in-process"
START_MESSAGE = re.compile(r"^Running: (.*)$", re.MULTILINE)  # libFuzzer prints this before each input
FAILURE_MESSAGE = re.compile(r"^.*(?:ERROR: |runtime error: |InternalError|what\(\)).*$", re.MULTILINE)


class Mutant(NamedTuple):
    source: Path
    bit_index: int

    def write_file(self, directory: Path) -> Path:
        data = bytearray(self.source.read_bytes())
        data[self.bit_index // 8] ^= 1 << self.bit_index % 8
        path = directory / f"{self.source.stem}.bit{self.bit_index}.bc"
        directory.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path


class WorkerError(Exception):
    """The worker failed before its first input."""


def compile_in_process(cpu: str, timeout_seconds: int, paths: list[str]) -> None:
    """Implements the Python worker. An internal error propagates, and a timeout raises SIGALRM."""
    import riptide

    for path in paths:
        print(f"Running: {path}", file=sys.stderr, flush=True)
        signal.alarm(timeout_seconds)
        try:
            riptide.compile(Path(path).read_bytes(), cpu=cpu, format="obj", verify=True, threads=1)
        except (riptide.InputError, riptide.UnsupportedError):
            pass


def describe_failure(status: int, log: str) -> str:
    if status == -signal.SIGALRM or "libFuzzer: timeout" in log:
        return "timeout"
    if "ResourceError" in log or "libFuzzer: out-of-memory" in log:
        return "out of memory"
    kind = "internal error" if "InternalError" in log else "leak" if "LeakSanitizer" in log else "crash"
    message = FAILURE_MESSAGE.search(log)
    return f"{kind}: {message[0].strip() if message else f'exit status {status}'}"


def run_batch(mutants: list[Mutant], options: argparse.Namespace) -> int:
    """Prints and saves each of `mutants` that fails, and returns their number."""
    if options.fuzzer:
        command = [options.fuzzer, f"-timeout={options.timeout}"]
    else:
        command = [sys.executable, __file__, WORKER_OPTION, options.cpu, str(options.timeout)]
    environment = {**os.environ, "RIPTIDE_FUZZ_CPU": options.cpu}
    failure_count = 0
    with tempfile.TemporaryDirectory() as directory:
        paths = [mutant.write_file(Path(directory) / str(index)) for index, mutant in enumerate(mutants)]
        next_index = 0
        while next_index < len(paths):
            worker = subprocess.run(
                command + paths[next_index:], env=environment, capture_output=True, text=True, errors="replace"
            )
            if worker.returncode == 0:
                break
            starts = list(START_MESSAGE.finditer(worker.stderr))
            if not starts:
                raise WorkerError(worker.stderr)
            index = paths.index(Path(starts[-1][1]))
            description = describe_failure(worker.returncode, worker.stderr[starts[-1].end():])
            print(f"{mutants[index].write_file(options.output_directory)}: {description}", flush=True)
            failure_count += 1
            next_index = index + 1
    return failure_count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path, nargs="+", help="bitcode files")
    parser.add_argument("--count", type=int, default=100_000, help="the number of mutants")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cpu", default="gfx942")
    parser.add_argument("--fuzzer", type=Path, help="the path of fuzz-bitcode")
    parser.add_argument("--timeout", type=int, default=10, help="in seconds, for each mutant")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--output-directory", type=Path, default="build/flip-bits", help="for the failing mutants")
    options = parser.parse_args()
    for path in options.inputs:
        if not path.is_file() or path.stat().st_size == 0:
            parser.error(f"{path} is empty or is not a file")

    generator = random.Random(options.seed)
    sources = generator.choices(options.inputs, k=options.count)
    mutants = [Mutant(path, generator.randrange(path.stat().st_size * 8)) for path in sources]
    batches = [mutants[start:start + MUTANTS_PER_BATCH] for start in range(0, len(mutants), MUTANTS_PER_BATCH)]
    try:
        with ThreadPoolExecutor(options.jobs) as pool:
            failure_count = sum(pool.map(lambda batch: run_batch(batch, options), batches))
    except (WorkerError, OSError) as error:
        sys.exit(f"cannot run the worker: {error}")
    print(f"{failure_count} of {len(mutants)} mutants failed")
    return 1 if failure_count else 0


if __name__ == "__main__":
    if sys.argv[1:2] == [WORKER_OPTION]:
        compile_in_process(sys.argv[2], int(sys.argv[3]), sys.argv[4:])
    else:
        sys.exit(main())
