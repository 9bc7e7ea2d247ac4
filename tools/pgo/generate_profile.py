#!/usr/bin/env python3
"""Builds an instrumented compiler in DIRECTORY/instrumented, and trains it to produce DIRECTORY/riptide.profdata.

Both `scripts/build --pgo` and setup.py run this script.
"""
import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from train import ROOT, find_training_sources, run_training

CXX = "clang++-22"
REQUIRED_PROGRAMS = (CXX, "ld.lld-22", "llvm-profdata-22", "opt-22")


def find_missing_tools() -> list[str]:
    missing_tools = [program for program in REQUIRED_PROGRAMS if not shutil.which(program)]
    if missing_tools:
        return missing_tools
    link_test = subprocess.run([CXX, "-fuse-ld=lld-22", "-fprofile-generate", "-xc++", "-", "-o", os.devnull],
                               input=b"int main() {}", capture_output=True)
    return ["Clang's profile runtime (libclang-rt-22-dev)"] if link_test.returncode else []


def build_instrumented_compiler(build_directory: Path) -> Path:
    subprocess.run(["cmake", "-S", ROOT, "-B", build_directory, "-DRIPTIDE_PROFILE=generate",
                    "-DRIPTIDE_BUILD_TESTS=OFF"], env={**os.environ, "CXX": CXX, "LDFLAGS": "-fuse-ld=lld-22"},
                   check=True)
    subprocess.run(["cmake", "--build", build_directory, "--target", "riptide", f"-j{os.cpu_count()}"], check=True)
    return build_directory / "bin/riptide"


def is_up_to_date(profile: Path, compiler: Path) -> bool:
    dependencies = [compiler, *find_training_sources()]
    return profile.exists() and all(path.stat().st_mtime <= profile.stat().st_mtime for path in dependencies)


def write_profile(profile: Path, compiler: Path) -> None:
    with tempfile.TemporaryDirectory() as raw_directory:
        run_training(compiler, {**os.environ, "LLVM_PROFILE_FILE": f"{raw_directory}/%m.profraw"})
        # --sparse omits the functions that never ran, which Clang would otherwise optimise for size.
        partial_profile = profile.with_suffix(".partial")
        subprocess.run(["llvm-profdata-22", "merge", "--sparse", raw_directory, "-o", partial_profile], check=True)
        partial_profile.replace(profile)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("--check-tools", action="store_true", help="only check that the required tools exist")
    options = parser.parse_args()
    if missing_tools := find_missing_tools():
        sys.exit(f"profile-guided optimisation requires {', '.join(missing_tools)}")
    if options.check_tools:
        return
    profile = options.directory / "riptide.profdata"
    try:
        compiler = build_instrumented_compiler(options.directory / "instrumented")
        if is_up_to_date(profile, compiler):
            print(f"{profile} is up to date")
        else:
            write_profile(profile, compiler)
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {error.cmd[0]} exited with status {error.returncode}")


if __name__ == "__main__":
    main()
