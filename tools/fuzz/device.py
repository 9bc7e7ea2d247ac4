"""Compiles programs for a GPU, checks the code, runs it on the simulator, and compares the results."""
from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from processors import Processor
from program import Program, link_programs

TIMEOUT_SECONDS_PER_PROGRAM = 20  # far above a normal run, so that only a hang reaches it
STACK_LIMIT_BYTES = 16384  # per lane; bounds recursion and dynamic allocas
MAX_MESSAGE_CHARACTERS = 2000  # truncates a tool's IR dump or stack trace
MAX_SIGNATURE_WORDS = 12  # enough to distinguish diagnostics, without the operands at their end


class Failure(NamedTuple):
    stage: str
    message: str

    def get_signature(self) -> str:
        """Returns the stage and the leading words of the diagnostic. Reduction must preserve this signature."""
        words = re.findall(r"(?<![\w%@./-])[a-z]{3,}\b", self.message.partition("\n")[0])
        return " ".join([self.stage, *(words[:MAX_SIGNATURE_WORDS] if self.stage != "result" else [])])

    def is_register_limit(self) -> bool:
        """Returns True for R600's register-limit error, which is expected because R600 cannot spill."""
        return self.stage == "compile" and "more than the 124 registers" in self.message


class Toolchain(NamedTuple):
    compiler: list[str]
    simulator: str
    runs_checker: bool  # whether to run `riptide-sim check`


class StageError(Exception):
    def __init__(self, stage: str, message: str) -> None:
        self.failure = Failure(stage, message.strip()[:MAX_MESSAGE_CHARACTERS])


def format_launch_file(programs: Sequence[Program], expected: Sequence[list[bytes]] = ()) -> str:
    cases = []
    for index, program in enumerate(programs):
        arguments: list[dict[str, object]] = [{"kind": "buffer", "size": len(data), "hex": data.hex()}
                                              for data in program.buffers]
        for argument, data in zip(arguments, expected[index] if expected else ()):
            argument["expect"] = {"type": "u32", "hex": data.hex()}
        arguments += [{"kind": "value", "hex": scalar.get_padded_data().hex()} for scalar in program.scalars]
        cases.append({"name": program.kernel, "kernel": program.kernel, "args": arguments,
                      "global_size": [program.group_count * program.group_size, 1, 1],
                      "local_size": [program.group_size, 1, 1], "stack_limit": STACK_LIMIT_BYTES})
    return json.dumps({"cases": cases})


def _run_stage(stage: str, command: Sequence[str | Path], program_count: int) -> None:
    try:
        process = subprocess.run(command, capture_output=True, text=True, errors="replace",
                                 timeout=TIMEOUT_SECONDS_PER_PROGRAM * program_count)
    except subprocess.TimeoutExpired as error:
        raise StageError(stage, f"timed out after {error.timeout:.0f} s") from error
    if process.returncode != 0:
        raise StageError(stage, process.stderr + process.stdout or f"exited with status {process.returncode}")


def _find_mismatch(expected: list[bytes], actual: list[bytes]) -> Failure | None:
    for buffer_index, (expected_data, actual_data) in enumerate(zip(expected, actual)):
        if expected_data != actual_data:
            offset = next(offset for offset in range(0, len(expected_data), 4)
                          if expected_data[offset:offset + 4] != actual_data[offset:offset + 4])
            return Failure(
                "result",
                f"buffer {buffer_index}, word {offset // 4}: 0x{actual_data[offset:offset + 4][::-1].hex()} "
                f"should be 0x{expected_data[offset:offset + 4][::-1].hex()}")
    return None


def _compile_and_simulate(programs: Sequence[Program], processor: Processor, toolchain: Toolchain,
                          directory: Path) -> list[list[bytes]]:
    module_path, object_path = directory / "gpu.ll", directory / "gpu.o"
    launch_path, dump_path = directory / "launch.json", directory / "dump.json"
    module_path.write_text(link_programs(program.text for program in programs))
    launch_path.write_text(format_launch_file(programs))
    _run_stage(
        "compile",
        [*toolchain.compiler, *processor.get_compiler_options(), "-filetype=obj", module_path, "-o", object_path],
        len(programs))
    if toolchain.runs_checker and not processor.is_r600:
        _run_stage("check", [toolchain.simulator, "check", object_path], len(programs))
    _run_stage("run", [toolchain.simulator, "run", object_path, launch_path, "--dump", dump_path], len(programs))
    return [[bytes.fromhex(argument["hex"]) for argument in case["args"] if argument]
            for case in json.loads(dump_path.read_text())["cases"]]


def find_failures(programs: Sequence[Program], expected: Sequence[list[bytes]], processor: Processor,
                  toolchain: Toolchain, directory: Path) -> list[Failure | None]:
    """Returns a Failure or None for each program. `programs` are linked into one module, which is bisected if a
    tool fails on it."""
    try:
        actual = _compile_and_simulate(programs, processor, toolchain, directory)
        return [
            _find_mismatch(expected_buffers, actual_buffers)
            for expected_buffers, actual_buffers in zip(expected, actual, strict=True)
        ]
    except StageError as error:
        if len(programs) == 1:
            return [error.failure]
        middle = len(programs) // 2
        failures = (find_failures(programs[:middle], expected[:middle], processor, toolchain, directory) +
                    find_failures(programs[middle:], expected[middle:], processor, toolchain, directory))
        return failures if any(failures) else [error.failure._replace(stage="module"), *failures[1:]]
