#!/usr/bin/env python3
"""Compiles llvm-stress-22 modules with --verify. Any result but an object or a "not supported" error fails."""
import argparse
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

TIMEOUT_SECONDS = 120  # per module; allows for a build with sanitizers
MAX_MESSAGE_CHARACTERS = 400  # truncates a sanitizer's stack trace
PROCESSORS = ["gfx700", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1200"]


def compile_random_module(compiler: str, seed: int) -> str:
    """Compiles the module for `seed`. Returns "compiled", "rejected: REASON" or "failed"."""
    generate_command = ["llvm-stress-22", f"-seed={seed}", "-size=100"]
    compile_command = [
        compiler, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={PROCESSORS[seed % len(PROCESSORS)]}", "--verify",
        "-filetype=obj", "-o", "/dev/null", "-"
    ]
    module = subprocess.run(generate_command, capture_output=True, check=True).stdout
    try:
        result = subprocess.run(compile_command, input=module, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        message = f"timed out after {TIMEOUT_SECONDS} s"
    else:
        if result.returncode == 0:
            return "compiled"
        message = result.stderr.decode(errors="replace").strip()
        if result.returncode == 1 and (reason := re.search(r"not supported: (.*)", message)):
            return f"rejected: {reason[1]}"
    print(f"{' '.join(generate_command)} | {' '.join(compile_command)}\n  {message[:MAX_MESSAGE_CHARACTERS]}",
          flush=True)
    return "failed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="build/bin/riptide")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        seeds = range(options.first, options.first + options.count)
        outcomes = Counter(pool.map(lambda seed: compile_random_module(options.compiler, seed), seeds))
    for outcome, count in outcomes.most_common():
        print(count, outcome)
    return int(outcomes["failed"] != 0)


if __name__ == "__main__":
    sys.exit(main())
