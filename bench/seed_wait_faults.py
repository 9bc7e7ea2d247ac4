#!/usr/bin/env python3
"""Measures the mutation score of `riptide-sim check`, by deleting one wait or no-op at a time from llc's assembly.

A wait for memory ordering protects no register, so the checker cannot infer that it is required. Such waits are
classified by the adjacent instructions, independently of the checker, and are counted separately.
"""
import argparse
import collections
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PATTERN_BY_KIND = {
    "counter wait": re.compile(r"s_waitcnt\s|s_waitcnt_vscnt|s_wait_\w*cnt"),
    "dependency wait": re.compile(r"s_waitcnt_depctr|s_wait_alu"),
    "no-op": re.compile(r"s_nop|v_nop"),
}
STORE_WAIT = re.compile(r"s_waitcnt_vscnt|s_wait_storecnt\s")
FENCE = re.compile(r"s_barrier|buffer_(wb|inv|gl\d_inv)|global_(wb|inv)|s_dcache")
COHERENT_ACCESS = re.compile(r"_atomic_|ds_\w+_rtn|\b(glc|dlc|sc0|sc1|scope:\w+)\b")
ORDERING_KIND = "memory ordering"


@dataclass
class AssemblyFile:
    path: Path
    lines: list[str]
    assembler_command: list[str]


def read_assembly(path: Path, triple: str, processor: str) -> AssemblyFile:
    text = path.read_text()
    if target := re.search(r'\.amdgcn_target "(\w+-\w+-\w+)--([\w-]+)', text):
        triple, processor = target[1], target[2]
    attributes = "+wavefrontsize64" if re.search(r"\.amdhsa_wavefront_size32 0", text) else ""
    assembler_command = [
        "llvm-mc-22", f"-triple={triple}", f"-mcpu={processor}", f"-mattr={attributes}", "-filetype=obj"
    ]
    return AssemblyFile(path, text.splitlines(), assembler_command)


def classify_instruction(line: str) -> str | None:
    return next((kind for kind, pattern in PATTERN_BY_KIND.items() if pattern.match(line.lstrip())), None)


def find_adjacent_instruction(lines: list[str], index: int, direction: int) -> str:
    """Returns the nearest instruction after `index` (before it if `direction` is negative) that is not a wait or a
    no-op."""
    for line in lines[index + 1:] if direction > 0 else reversed(lines[:index]):
        if re.match(r"\t[a-z]", line) and not classify_instruction(line) and "s_delay_alu" not in line:
            return line
    return ""


def is_ordering_wait(lines: list[str], index: int) -> bool:
    adjacent_text = find_adjacent_instruction(lines, index, -1) + find_adjacent_instruction(lines, index, 1)
    return bool(
        STORE_WAIT.search(lines[index]) or FENCE.search(adjacent_text) or COHERENT_ACCESS.search(adjacent_text))


def find_mutation_candidates(lines: list[str]) -> list[int]:
    """Returns the line indices of the waits and no-ops that llc inserted, excluding inline assembly."""
    indices, is_inline = [], False
    for index, line in enumerate(lines):
        is_inline = "#ASMSTART" in line or (is_inline and "#ASMEND" not in line)
        if not is_inline and classify_instruction(line):
            indices.append(index)
    return indices


def fails_check(assembly: AssemblyFile, deleted_index: int | None, simulator: Path, object_path: Path) -> bool:
    source = "\n".join(line for index, line in enumerate(assembly.lines) if index != deleted_index) + "\n"
    subprocess.run([*assembly.assembler_command, "-o", str(object_path)], input=source, text=True, check=True)
    result = subprocess.run([str(simulator), "check", str(object_path)], capture_output=True, text=True)
    if result.stderr:
        sys.exit(f"{assembly.path}: {result.stderr}")
    return result.returncode != 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assembly_paths", nargs="+", type=Path, metavar="FILE.s",
                        help="assembly output of `llc-22 -O2`")
    parser.add_argument("--simulator", type=Path, default=Path("build/bin/riptide-sim"))
    parser.add_argument("--faults", type=int, default=5, help="maximum number of mutations per file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--triple", default="amdgcn-mesa-mesa3d", help="for files without .amdgcn_target")
    parser.add_argument("--cpu", default="tahiti", help="for files without .amdgcn_target")
    parser.add_argument("--verbose", action="store_true", help="list the undetected mutations")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    generator = random.Random(options.seed)
    mutant_counts: collections.Counter[str] = collections.Counter()
    detected_counts: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as directory:
        object_path = Path(directory) / "seeded.o"
        for path in options.assembly_paths:
            assembly = read_assembly(path, options.triple, options.cpu)
            if fails_check(assembly, None, options.simulator, object_path):
                print(f"{path}: skipped, because the unmodified file fails the check")
                continue
            candidate_indices = find_mutation_candidates(assembly.lines)
            for index in generator.sample(candidate_indices, min(options.faults, len(candidate_indices))):
                kind = classify_instruction(assembly.lines[index]) or ""
                if kind == "counter wait" and is_ordering_wait(assembly.lines, index):
                    kind = ORDERING_KIND
                is_detected = fails_check(assembly, index, options.simulator, object_path)
                mutant_counts[kind] += 1
                detected_counts[kind] += is_detected
                if options.verbose and not is_detected and kind != ORDERING_KIND:
                    print(f"{path}:{index + 1}: missed {assembly.lines[index].strip()}")
    for kind in [*PATTERN_BY_KIND, ORDERING_KIND]:
        print(f"{kind}: {detected_counts[kind]} of {mutant_counts[kind]}")
    total = sum(mutant_counts[kind] for kind in PATTERN_BY_KIND)
    percent = 100 * sum(detected_counts[kind] for kind in PATTERN_BY_KIND) / max(total, 1)
    print(f"found {percent:.1f}% of {total} faults, leaving out {ORDERING_KIND}")
    return 0 if percent >= 95 else 1


if __name__ == "__main__":
    sys.exit(main())
