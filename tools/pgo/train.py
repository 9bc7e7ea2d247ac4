#!/usr/bin/env python3
"""Runs COMPILER on the training workload for profile-guided optimisation.

The workload consists of the project's examples and of generated programs, and is the same on every run.
"""
from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import NamedTuple

from training_kernels import generate_matrix_kernel, generate_pixel_shader, generate_vertex_shader

ROOT = Path(__file__).resolve().parents[2]
sys.path[1:1] = [str(ROOT / "tools/fuzz"), str(ROOT / "bench")]
from processors import PROCESSOR_GROUPS, parse_processors  # noqa: E402
from program import generate_program, link_programs  # noqa: E402
from shapes import generate_module  # noqa: E402

HSA_TRIPLE = "amdgcn-amd-amdhsa"
GRAPHICS_TRIPLE = "amdgcn-mesa-mesa3d"
EXAMPLE_PROCESSORS = ("gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201")
MATRIX_PROCESSORS = ("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201")
SHADER_PROCESSORS = ("gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1201")
# Random programs use these features far more often than real code does, so most modules disable them.
RARE_FEATURES = frozenset(("wide", "odd", "wide-division", "irreducible", "varargs", "dynamic-allocas", "recursion",
                           "indirect", "register-budgets", "pressure", "unaligned", "bfloat"))

# These counts give random programs, matrix kernels and shaders comparable shares of the compile time.
RANDOM_MODULES_PER_PROCESSOR = 4
RANDOM_PROGRAMS_PER_MODULE = 3
MATRIX_KERNELS_PER_PROCESSOR = 12
SHADERS_PER_PROCESSOR = 24
# Sizes of a few thousand instructions: they exercise the paths for large functions without dominating the profile.
STRESS_INPUT_SIZES = {"huge-block": 1500, "if-chain": 400, "nested-loops": 100, "huge-switch": 300,
                      "live-values": 600, "many-allocas": 300, "one-array": 500, "many-kernels": 100}
# One input in N uses each less common mode. The periods are coprime, so that the modes occur in all combinations.
TEXT_INPUT_PERIOD = 4
ASSEMBLY_OUTPUT_PERIOD = 5
UNOPTIMIZED_PERIOD = 11
# Some random programs exceed a limit of their processor. A higher fraction of rejected inputs indicates a bug.
MAX_REJECTED_FRACTION = 0.05
TIMEOUT_SECONDS = 120  # per command; only a hang should reach it


class TrainingInput(NamedTuple):
    name: str
    text: str
    flags: list[str]
    runs_opt: bool = False  # optimise with `opt-22 -O2` first, as a front end would


def make_target_flags(triple: str, processor: str) -> list[str]:
    return [f"-mtriple={triple}", f"-mcpu={processor}"]


def find_training_sources() -> list[Path]:
    """Returns the files that determine the workload."""
    patterns = ("tools/pgo/*.py", "tools/fuzz/*.py", "bench/shapes.py", "examples/**/*.ll")
    return [path for pattern in patterns for path in ROOT.glob(pattern)]


def load_examples() -> Iterator[TrainingInput]:
    for path in sorted(ROOT.glob("examples/*.ll")):
        for processor in EXAMPLE_PROCESSORS:
            yield TrainingInput(path.name, path.read_text(), make_target_flags(HSA_TRIPLE, processor))
    for path in sorted(ROOT.glob("examples/graphics/*.ll")):
        yield TrainingInput(path.name, path.read_text(), make_target_flags(GRAPHICS_TRIPLE, "gfx1100"))


def generate_random_modules() -> Iterator[TrainingInput]:
    """For each processor, the first module has all features and skips opt-22; the others resemble real input."""
    seed = 0
    for processor in (processor for name in PROCESSOR_GROUPS["all"] for processor in parse_processors(name)):
        profile = processor.get_profile()
        common_profile = profile._replace(features=profile.features - RARE_FEATURES)
        for index in range(RANDOM_MODULES_PER_PROCESSOR):
            seeds = range(seed, seed + RANDOM_PROGRAMS_PER_MODULE)
            text = link_programs(generate_program(program_seed, common_profile if index else profile).text
                                 for program_seed in seeds)
            yield TrainingInput(f"random-{seed}", text, processor.get_compiler_options(), runs_opt=index > 0)
            seed = seeds.stop


def generate_matrix_kernels() -> Iterator[TrainingInput]:
    random = Random(0)
    for processor in MATRIX_PROCESSORS:
        for index in range(MATRIX_KERNELS_PER_PROCESSOR):
            yield TrainingInput(f"matrix-{index}", generate_matrix_kernel(random, processor),
                                make_target_flags(HSA_TRIPLE, processor), runs_opt=True)


def generate_shaders() -> Iterator[TrainingInput]:
    random = Random(0)
    for processor in SHADER_PROCESSORS:
        for index in range(SHADERS_PER_PROCESSOR):
            generate_shader = generate_pixel_shader if index % 3 else generate_vertex_shader
            yield TrainingInput(f"shader-{index}", generate_shader(random, processor),
                                make_target_flags(GRAPHICS_TRIPLE, processor), runs_opt=index % 2 == 0)


def generate_stress_inputs() -> Iterator[TrainingInput]:
    for name, size in STRESS_INPUT_SIZES.items():
        yield TrainingInput(name, generate_module(name, size), make_target_flags(HSA_TRIPLE, "gfx942"))


def compile_input(compiler: Path, training_input: TrainingInput, index: int, directory: Path,
                  environment: Mapping[str, str]) -> bool:
    """Compiles `training_input` in the mode that `index` selects. Returns False if `compiler` rejects it, and
    raises CalledProcessError if it crashes."""
    is_text = index % TEXT_INPUT_PERIOD == 0
    input_path = directory / f"{index}.{'ll' if is_text else 'bc'}"
    opt_flags = [flag for flag in training_input.flags if flag.startswith("-m")]
    opt_flags += ["-O2"] * training_input.runs_opt + ["-S"] * is_text
    subprocess.run(["opt-22", *opt_flags, "-o", input_path], input=training_input.text, text=True, check=True,
                   timeout=TIMEOUT_SECONDS)
    # -j1, because the instrumentation's counters are not atomic.
    flags = [*training_input.flags, "-j1", "-O2" if index % UNOPTIMIZED_PERIOD else "-O0",
             "-filetype=obj" if index % ASSEMBLY_OUTPUT_PERIOD else "-filetype=asm"]
    process = subprocess.run([compiler, *flags, input_path, "-o", input_path.with_suffix(".out")], env=environment,
                             capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS)
    if process.returncode != 0:
        print(f"warning: {training_input.name} {' '.join(flags)}: {process.stderr.strip()}", file=sys.stderr)
    if process.returncode not in (0, 1):
        process.check_returncode()
    return process.returncode == 0


def run_training(compiler: Path, environment: Mapping[str, str]) -> None:
    start_time = time.monotonic()
    training_inputs = [*load_examples(), *generate_random_modules(), *generate_matrix_kernels(),
                       *generate_shaders(), *generate_stress_inputs()]
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(os.cpu_count()) as pool:
        futures = [pool.submit(compile_input, compiler, training_input, index, Path(directory), environment)
                   for index, training_input in enumerate(training_inputs)]
        rejected_count = sum(not future.result() for future in futures)
    if rejected_count > MAX_REJECTED_FRACTION * len(training_inputs):
        sys.exit(f"error: {compiler} rejected {rejected_count} of {len(training_inputs)} training inputs")
    print(f"Trained on {len(training_inputs) - rejected_count} modules in {time.monotonic() - start_time:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path, metavar="COMPILER", help="the path of a riptide executable")
    run_training(parser.parse_args().compiler.absolute(), os.environ)


if __name__ == "__main__":
    main()
