#!/usr/bin/env python3
"""Measures the mutation score of `riptide-sim diff`.

For a function of llc's object, it mutates one instruction that the comparison executes, and compares the mutant
with the original. Some mutants are equivalent, so a score of 100% is not attainable.
"""
import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
from cases import Case, CommandError

# These instructions affect only timing and caches, which `riptide-sim check` covers.
TIMING_ONLY_PATTERN = re.compile(r"s_(wait|nop|delay_alu|clause|sleep|setprio|sendmsg|set_inst|inst_pref)|v_nop"
                                 r"|\w*_(inv|wb)")
OPCODE_SUBSTITUTIONS = [("add", "sub"), ("and", "or"), ("xor", "or"), ("min", "max"), ("mul", "add"),
                        ("lshl", "lshr"), ("lshlrev", "lshrrev"), ("ashr", "lshr"), ("ashrrev", "lshrrev"),
                        ("eq", "ne"), ("eq", "lg"), ("lt", "ge"), ("gt", "le"), ("scc0", "scc1"), ("vccz", "vccnz"),
                        ("execz", "execnz"), ("mov", "not"), ("lo", "hi")]
MAX_ATTEMPTS = 20  # per mutation; many mutants do not assemble, or change the instruction's size
# (verdict, description of the mutation)
MutationResult = tuple[str, str]


def mutate_opcode(text: str) -> list[str]:
    mnemonic, space, operands = text.partition(" ")
    fields = mnemonic.split("_")
    return ["_".join(new if field == old else field for field in fields) + space + operands
            for pair in OPCODE_SUBSTITUTIONS for old, new in (pair, pair[::-1]) if old in fields]


def mutate_registers(text: str) -> list[str]:
    """Returns one mutant for each register operand, which is replaced by an adjacent register of the same
    alignment."""
    mutants = []
    for match in re.finditer(r"\b([sva])(?:(\d+)\b|\[(\d+):(\d+)\])", text):
        first_register = int(match[2] or match[3])
        count = int(match[4]) - first_register + 1 if match[4] else 1
        step = min(count + count % 2, 4) if count > 1 else 1
        first_register += -step if first_register >= step else step
        register = match[1] + (f"[{first_register}:{first_register + count - 1}]" if count > 1 else
                               str(first_register))
        mutants.append(text[:match.start()] + register + text[match.end():])
    return mutants


def mutate_immediates(text: str) -> list[str]:
    step = 4 if re.search("load|store|read|write|atomic", text) else 1
    return [text[:match.start()] + str(int(match[0], 0) + step) + text[match.end():]
            for match in re.finditer(r"(?:(?<=, )|(?<=offset:))(0x[0-9a-f]+|-?\d+)\b(?!\.)", text)]


def assemble_instruction(case: Case, text: str, directory: Path) -> bytes | None:
    (directory / "one.s").write_text(text + "\n")
    result = cases.run_command("llvm-mc-22", f"-triple={case.triple}", *case.flags[1:], "-show-encoding",
                               directory / "one.s", allowed_statuses=(0, 1))
    encoding = re.search(r"encoding: \[(.*)\]", result.stdout)
    return bytes(int(byte, 16) for byte in encoding[1].split(",")) if encoding else None


def find_function_offsets(object_path: Path) -> dict[str, int]:
    """Returns the file offset of each function in the relocatable object at `object_path`."""
    readelf_output = cases.run_command("llvm-readelf-22", "--sections", "--symbols", "--wide", object_path).stdout
    sections = {section_index: int(offset, 16)
                for section_index, offset in re.findall(r"\[ *(\d+)\] \S+ +PROGBITS +\w+ (\w+)", readelf_output)}
    symbols = re.findall(r"(\w{16}) +\d+ (?:FUNC|AMDGPU_HSA_KERNEL) +\w+ +\w+ +(\d+) (.*)", readelf_output)
    return {name: sections[section] + int(value, 16) for value, section, name in symbols}


def inject_mutation(case: Case, object_path: Path, executed_instructions: list[str], generator: random.Random,
                    directory: Path) -> str | None:
    """Writes a mutant of `object_path` to `directory`/faulty.o. Returns a description of the mutation, or None if
    no attempt succeeds."""
    offsets = find_function_offsets(object_path)
    matches = (re.fullmatch(r"(.*)\+(0x\w+): (.*)", line) for line in executed_instructions)
    candidates = [match for match in matches if match and not TIMING_ONLY_PATTERN.match(match[3])]
    for _ in range(MAX_ATTEMPTS if candidates else 0):
        match = generator.choice(candidates)
        mutants = generator.choice([mutate_opcode, mutate_registers, mutate_immediates])(match[3])
        if not mutants:
            continue
        mutant = generator.choice(mutants)
        old_encoding = assemble_instruction(case, match[3], directory)
        new_encoding = assemble_instruction(case, mutant, directory)
        contents = bytearray(object_path.read_bytes())
        start = offsets[match[1]] + int(match[2], 16)
        if not old_encoding or not new_encoding or old_encoding == new_encoding:
            continue
        if len(old_encoding) == len(new_encoding) and contents.startswith(old_encoding, start):
            contents[start:start + len(new_encoding)] = new_encoding
            (directory / "faulty.o").write_bytes(contents)
            return f"{match[0]}  ->  {mutant}"
    return None


def build_reference_object(case: Case, options: argparse.Namespace, pinned_path: Path, watch: bool = False) -> Path:
    """Writes the determinised module to `pinned_path`, and returns the path of llc's object for it."""
    cases.run_command(options.simulator, "pin", case.flags[0], *(["--watch"] if watch else []), case.path, "-o",
                      pinned_path)
    return cases.compile_with_llc(case, pinned_path, "obj", options.cache)


def test_mutation(case: Case, options: argparse.Namespace, name: str, generator: random.Random,
                  directory: Path) -> list[MutationResult]:
    """Tests one mutant of the function `name`. Like validate.py, it retries with `pin --watch` if the function has
    no observable side effect."""
    pinned_path = directory / "pinned.ll"
    coverage_path = directory / "reached.txt"
    function_option = f"--function={name}"
    for watch in (False, True):
        object_path = build_reference_object(case, options, pinned_path, watch)
        baseline = cases.run_diff(options.simulator, case, pinned_path, object_path, object_path, function_option,
                                  f"--reached={coverage_path}")[0]
        if not baseline.text.endswith(cases.NO_SIDE_EFFECTS_MESSAGE):
            break
    mutation = inject_mutation(case, object_path, coverage_path.read_text().splitlines(), generator, directory)
    if not mutation:
        return []
    verdict = cases.run_diff(options.simulator, case, pinned_path, object_path, directory / "faulty.o",
                             function_option)[0].verdict
    missed_verdict = "missed" if baseline.verdict == "same" else "missed in an inconclusive function"
    return [("found" if verdict == "different" else missed_verdict, mutation)]


def measure_case(case: Case, options: argparse.Namespace, directory: Path) -> list[MutationResult]:
    generator = random.Random(f"{options.seed} {case.path.parent.name}/{case.path.name} {case.cpu}")
    names = generator.choices(
        sorted(find_function_offsets(build_reference_object(case, options, directory / "pinned.ll"))),
        k=options.faults)
    return [result for name in names for result in test_mutation(case, options, name, generator, directory)]


def measure_in_temporary_directory(case: Case, options: argparse.Namespace) -> list[MutationResult]:
    with tempfile.TemporaryDirectory() as directory_name:
        try:
            return measure_case(case, options, Path(directory_name))
        except CommandError as error:
            print(f"{case}: skipped: {error}", file=sys.stderr)
            return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_options(parser)
    parser.add_argument("--faults", type=int, default=4, help="number of mutations per case")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the undetected mutations")
    options = parser.parse_args()

    selected_cases = cases.load_cases(options)
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for case, results in zip(
                selected_cases, pool.map(lambda case: measure_in_temporary_directory(case, options),
                                         selected_cases)):
            for verdict, mutation in results:
                counts[verdict] += 1
                if options.verbose and verdict != "found":
                    print(f"{case.path.name}: {verdict}: {mutation}", flush=True)
    if not counts:
        sys.exit("error: no selected case has an instruction that can be mutated")
    print(f"{counts['found'] / counts.total():.1%} of {counts.total()} faults found:",
          ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
