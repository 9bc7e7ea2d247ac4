#!/usr/bin/env python3
"""Validates Riptide against llc-22 on directories of IR.

Each case is determinised with `riptide-sim pin` and compiled with --verify. `riptide-sim check` analyses the
object, and `riptide-sim diff` compares it with llc's. A function without observable side effects is retried after
`pin --watch`. The exit status is 1 if a function differs, or if the compiler or the checker fails.
"""
import argparse
import shlex
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
from cases import Case, CommandError

FAILING_VERDICTS = ("different", "not compiled", "failed the check", "not compared")
# (verdict, explanation)
Result = tuple[str, str]


def determinize_module(case: Case, options: argparse.Namespace, directory: Path, *flags: str) -> bytes:
    cases.run_command(options.simulator, "pin", case.flags[0], *flags, case.path, "-o", directory / "pinned.ll")
    return (directory / "pinned.ll").read_bytes()


def compare_with_llc(case: Case, options: argparse.Namespace, directory: Path, *diff_flags: str) -> list[Result]:
    pinned_path, riptide_object = directory / "pinned.ll", directory / "riptide.o"
    try:
        cases.run_command(*shlex.split(options.compiler), *case.flags, "-filetype=obj", pinned_path, "-o",
                          riptide_object)
    except CommandError as error:
        return [("not compiled", str(error))]

    results: list[Result] = []
    try:
        # R600 has no waits or hazards to check.
        if not case.triple.startswith("r600"):
            check_result = cases.run_command(options.simulator, "check", riptide_object, *case.diff_flags,
                                             allowed_statuses=(0, 1))
            if check_result.returncode:
                output_lines = (check_result.stdout + check_result.stderr).splitlines()
                results.append(("failed the check", "\n".join(output_lines[:4])))
    except CommandError as error:
        results.append(("failed the check", str(error)))

    try:
        reference_object = cases.compile_with_llc(case, pinned_path, "obj", options.cache)
    except CommandError as error:
        return [*results, ("rejected by llc", str(error))]
    (directory / "llc.o").write_bytes(reference_object.read_bytes())
    try:
        functions = cases.run_diff(options.simulator, case, pinned_path, directory / "llc.o", riptide_object,
                                   *diff_flags, f"--trials={options.trials}")
    except CommandError as error:
        return [*results, ("not compared", str(error))]
    return results + [(function.verdict, function.text.replace(f"{directory}/", "")) for function in functions]


def merge_watch_results(results: list[Result], watch_results: list[Result]) -> list[Result]:
    """Replaces each inconclusive verdict that `watch_results` resolves, and appends the failures in
    `watch_results`."""
    conclusive_functions = {text.split(": ")[1] for verdict, text in watch_results if verdict == "same"}
    updated = [("watched", text) if verdict == "inconclusive" and text.split(": ")[1] in conclusive_functions else
               (verdict, text) for verdict, text in results]
    return updated + [(verdict, f"{text} (after pin --watch)")
                      for verdict, text in watch_results if verdict in FAILING_VERDICTS]


def validate_case(case: Case, options: argparse.Namespace) -> list[Result]:
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        try:
            unwatched_module = determinize_module(case, options, directory)
        except CommandError as error:
            return [("not compiled", str(error))]
        results = compare_with_llc(case, options, directory)
        effect_free_functions = [
            text.split(": ")[1] for _, text in results if text.endswith(cases.NO_SIDE_EFFECTS_MESSAGE)
        ]
        has_passed = not any(verdict in FAILING_VERDICTS for verdict, _ in results)
        needs_retry = effect_free_functions and has_passed
        if needs_retry and determinize_module(case, options, directory, "--watch") != unwatched_module:
            watch_results = compare_with_llc(case, options, directory,
                                             *(f"--function={name}" for name in effect_free_functions))
            results = merge_watch_results(results, watch_results)
        if options.keep and any(verdict in FAILING_VERDICTS for verdict, _ in results):
            output_directory = options.keep / f"{case.path.parent.name}-{case.path.stem}-{case.cpu}{case.attrs}"
            output_directory.mkdir(parents=True, exist_ok=True)
            for file in directory.iterdir():
                (output_directory / file.name).write_bytes(file.read_bytes())
        return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_options(parser)
    parser.add_argument("--compiler", default=f"{shlex.quote(str(cases.BIN_DIRECTORY / 'riptide'))} --verify",
                        help="the command to test, with its options")
    parser.add_argument("--trials", type=int, default=0, metavar="N",
                        help="test runs per function (default: depends on the function's cost)")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY",
                        help="save the IR and objects of failed cases here")
    parser.add_argument("--verbose", action="store_true", help="also print why functions are inconclusive")
    options = parser.parse_args()

    selected_cases = cases.load_cases(options)
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        results_by_case = pool.map(lambda case: validate_case(case, options), selected_cases)
        for case, results in zip(selected_cases, results_by_case):
            counts.update(verdict for verdict, _ in results)
            messages = [
                text if text.startswith(verdict) else f"{verdict}: {text}" for verdict, text in results
                if verdict in FAILING_VERDICTS or (options.verbose and verdict not in ("same", "watched"))
            ]
            if messages:
                print(case, *(line for text in messages for line in text.splitlines()), sep="\n  ", flush=True)

    print(f"{len(selected_cases)} cases:",
          ", ".join(f"{counts[verdict]} {verdict}" for verdict in (*FAILING_VERDICTS[1:], "rejected by llc")))
    same_count = counts["same"] + counts["watched"]
    print(f"functions: {same_count} same ({counts['watched']} of them only after pin --watch),",
          f"{counts['different']} different, {counts['inconclusive']} inconclusive")
    return int(any(counts[verdict] for verdict in FAILING_VERDICTS))


if __name__ == "__main__":
    sys.exit(main())
