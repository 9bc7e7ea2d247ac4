"""Runs a compiler, and measures its CPU time and its peak memory."""
import os
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RIPTIDE = str(ROOT / "build/bin/riptide")
TIMEOUT_SECONDS = 600  # per command; ends a run whose time grows super-linearly
MAX_REPEATED_SECONDS = 1  # noise is negligible in a longer run


class CommandError(Exception):
    """A command failed. The message is the first line of its output."""


def run_command(command: Sequence[str]) -> tuple[float, str]:
    """Runs `command`, and returns its CPU time in seconds and its combined stdout and stderr."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise SystemExit(f"cannot run {command[0]}: {error.strerror}") from error
        timer = threading.Timer(TIMEOUT_SECONDS, child.kill)
        timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        timer.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if child.returncode != 0:
        raise CommandError(output.partition("\n")[0] or f"{command[0]} exited with status {child.returncode}")
    return usage.ru_utime + usage.ru_stime, output


def make_compile_command(compiler: str, flags: Sequence[str], source: Path, filetype: str = "obj") -> list[str]:
    return [compiler, *flags, f"-filetype={filetype}", str(source), "-o", os.devnull]


def measure_cpu_seconds(command: Sequence[str], repeat_count: int) -> float:
    """Returns the minimum CPU time of `repeat_count` runs, or of one if it takes MAX_REPEATED_SECONDS or more."""
    min_seconds, _ = run_command(command)
    for _ in range(repeat_count - 1 if min_seconds < MAX_REPEATED_SECONDS else 0):
        min_seconds = min(min_seconds, run_command(command)[0])
    return min_seconds


def measure_peak_mebibytes(command: Sequence[str]) -> float:
    """Returns the peak RSS of `command`. Uses GNU time, because a direct child would inherit this interpreter's
    peak."""
    _, output = run_command(["time", "--format=%M", *command])
    return int(output.split()[-1]) / 1024
