"""Saves a failure, and reduces it with llvm-reduce-22. Run as a script, this is llvm-reduce's interestingness test.

A candidate is interesting only if it fails with the same signature, and a checked reference run finds no undefined
behaviour.
"""
from __future__ import annotations

import pickle
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from conversions import HASH_FACTOR
from device import Failure, Toolchain, find_failures, format_launch_file
from host import Host, HostFailure
from processors import Processor
from program import Program
from undefined import passes_static_checks

# llvm-reduce's other passes would change the kernel's signature or attributes, or add poison-generating flags.
REDUCTION_PASSES = (
    "simplify-conditionals-true,simplify-conditionals-false,unreachable-basic-blocks,ir-passes,instructions,"
    "operands-skip,ir-passes,operands-zero,ir-passes")
STORE_PATTERN = re.compile(r"  store .*\n")
DEAD_CODE_PASSES = "function(adce),globaldce"
HASH_UPDATE_PATTERN = re.compile(
    rf"  (%v\d+) = mul i32 (\S+), {HASH_FACTOR}\n  (%v\d+) = (?:add|xor) i32 \1, \S+\n")


class FailingCase(NamedTuple):
    program: Program
    expected: list[bytes]
    processor: Processor
    toolchain: Toolchain
    failure: Failure


def save_failure(failing_case: FailingCase, directory: Path, name: str = "program") -> None:
    """Writes `name`.ll, with the commands that reproduce the failure in its header, and the launch file
    `name`.json."""
    directory.mkdir(parents=True, exist_ok=True)
    compiler, simulator, _ = failing_case.toolchain
    commands = [[
        *compiler, *failing_case.processor.get_compiler_options(), "-filetype=obj", f"{name}.ll", "-o", f"{name}.o"
    ], [simulator, "check", f"{name}.o"], [simulator, "run", f"{name}.o", f"{name}.json"]]
    if failing_case.processor.is_r600:
        del commands[1]
    comments = ": ".join(failing_case.failure).splitlines()[:10] + [shlex.join(command) for command in commands]
    (directory / f"{name}.ll").write_text("".join(f"; {line}\n" for line in comments) + failing_case.program.text)
    (directory / f"{name}.json").write_text(format_launch_file([failing_case.program], [failing_case.expected]))


def _reproduce_failure(failing_case: FailingCase, host: Host, text: str) -> FailingCase | None:
    """Returns the case for the candidate `text` if it fails with the same signature, else None. Only failures at
    run time require the candidate to be free of undefined behaviour."""
    program = replace(failing_case.program, text=re.sub(r"^(;|source_filename).*\n", "", text, flags=re.M))
    needs_result = failing_case.failure.stage in ("run", "result")
    if needs_result and not passes_static_checks(program.text):
        return None
    with tempfile.TemporaryDirectory() as directory_name:
        work_directory = Path(directory_name)
        try:
            expected = host.run_programs([program], work_directory,
                                         checked=True)[0] if needs_result else failing_case.expected
            [failure] = find_failures([program], [expected], failing_case.processor, failing_case.toolchain,
                                      work_directory)
            if failure is None or failure.get_signature() != failing_case.failure.get_signature():
                return None
            if needs_result and host.run_programs([program], work_directory, checked=True,
                                                  reverse_lanes=True) != [expected]:
                return None  # the result depends on the order of the lanes
        except HostFailure:
            return None
    return failing_case._replace(program=program, expected=expected, failure=failure)


def _remove_side_effects(text: str, effect_pattern: re.Pattern[str], kept_indices: Collection[int]) -> str:
    """Removes the matches of `effect_pattern` that are not in `kept_indices`, then eliminates dead code."""
    indices, functions = count(), []
    for function in re.split(r"(?=^define)", text, flags=re.M):
        removed = [match for match in effect_pattern.finditer(function) if next(indices) not in kept_indices]
        for match in removed:
            function = function.replace(match[0], "")
        for match in reversed(removed) if effect_pattern is HASH_UPDATE_PATTERN else ():
            function = re.sub(rf"{match[3]}\b", match[2], function)
        functions.append(function)
    return subprocess.run(["opt-22", "-S", f"-passes={DEAD_CODE_PASSES}"], input="".join(functions),
                          capture_output=True, text=True, check=True).stdout


def _minimize_side_effects(failing_case: FailingCase, effect_pattern: re.Pattern[str], host: Host,
                           deadline: float) -> FailingCase:
    """Removes matches of `effect_pattern` by delta debugging. Most of a program computes correct results, so this
    saves most of llvm-reduce's runs."""
    text = failing_case.program.text
    kept_indices = list(range(len(effect_pattern.findall(text))))
    chunk_size = len(kept_indices)
    while chunk_size > 0 and time.time() < deadline:
        for chunk in [kept_indices[start:start + chunk_size] for start in range(0, len(kept_indices), chunk_size)]:
            remaining_indices = [index for index in kept_indices if index not in chunk]
            if reduced_case := _reproduce_failure(failing_case, host,
                                                  _remove_side_effects(text, effect_pattern, remaining_indices)):
                failing_case, kept_indices = reduced_case, remaining_indices
        chunk_size = min((chunk_size + 1) // 2, len(kept_indices)) if chunk_size > 1 else 0
    return failing_case


def reduce_failure(failing_case: FailingCase, host: Host, directory: Path, timeout_seconds: float) -> None:
    """Saves the smallest failing program found within about `timeout_seconds` as `directory`/reduced.ll."""
    deadline = time.time() + timeout_seconds
    for effect_pattern in (HASH_UPDATE_PATTERN, STORE_PATTERN):
        failing_case = _minimize_side_effects(failing_case, effect_pattern, host, deadline)
    with tempfile.TemporaryDirectory() as directory_name:
        state_path, original_path, reduced_path = (Path(directory_name) / file_name
                                                   for file_name in ("state", "original.ll", "reduced.ll"))
        state_path.write_bytes(pickle.dumps((failing_case, host)))
        original_path.write_text(failing_case.program.text)
        test_options = [
            f"--test={sys.executable}", f"--test-arg={Path(__file__).resolve()}", f"--test-arg={state_path}"
        ]
        command = [
            "llvm-reduce-22", *test_options, f"--delta-passes={REDUCTION_PASSES}",
            f"--ir-passes={DEAD_CODE_PASSES}", f"-o={reduced_path}"
        ]
        with suppress(subprocess.TimeoutExpired):  # llvm-reduce saves each intermediate result
            subprocess.run([*command, str(original_path)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                           timeout=deadline - time.time())
        if reduced_path.exists():
            failing_case = _reproduce_failure(failing_case, host, reduced_path.read_text()) or failing_case
    save_failure(failing_case, directory, "reduced")


if __name__ == "__main__":
    original_case, original_host = pickle.loads(Path(sys.argv[1]).read_bytes())
    sys.exit(_reproduce_failure(original_case, original_host, Path(sys.argv[2]).read_text()) is None)
