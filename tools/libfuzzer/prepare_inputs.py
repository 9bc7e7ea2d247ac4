#!/usr/bin/env python3
"""Writes the seeds of fuzz-text and fuzz-bitcode, and the dictionary text.dict, to an output directory.

The seeds are made from the repository's .ll files, and from the .ll and .bc files in any further directories.
"""
import argparse
import hashlib
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAX_SEED_BYTES = 32 * 1024  # trades the variety of the seeds for executions per second
SELECTORS = b"\x00\x0a\x40\x03\x1c\x0e"  # see compile_ir.h; the fuzzer finds the other options
COMMENT_LINE = re.compile(rb"^[ \t]*;.*\n", re.MULTILINE)
WORD_LITERAL = re.compile(r'"([A-Za-z_][\w.\-]+)"')
PUNCTUATION = ["...", "<{", "}>", "!{", "!0", "#0", "%0", "@0", " x ", "0x", "f0x", "0xH", "0xR", "#dbg_value("]


def collect_keywords() -> list[str]:
    """Returns the words that the front end's tables and the text decoder quote, and the names of the intrinsics."""
    frontend = ROOT / "src/frontend"
    keywords = set(PUNCTUATION)
    for path in [*frontend.glob("source/*.def"), *frontend.glob("source/*.cpp"), *frontend.glob("text/*")]:
        text = re.sub(r"^#include.*", "", path.read_text(), flags=re.MULTILINE)
        prefix = "@llvm." if path.name == "intrinsics.def" else ""
        keywords.update(prefix + word for word in WORD_LITERAL.findall(text))
    return sorted(keywords)


def write_seed(directory: Path, data: bytes) -> None:
    if 0 < len(data) <= MAX_SEED_BYTES:
        (directory / hashlib.sha1(data).hexdigest()).write_bytes(data)


def write_seeds(path: Path, output_directory: Path) -> None:
    if path.suffix == ".bc":
        write_seed(output_directory / "bitcode", path.read_bytes())
        return
    text = COMMENT_LINE.sub(b"", path.read_bytes())
    if len(text) > MAX_SEED_BYTES:
        return
    selector = SELECTORS[len(text) % len(SELECTORS)]
    write_seed(output_directory / "text", text + b"\n;" + bytes([selector]))
    assembled = subprocess.run(["llvm-as-22"], input=text, capture_output=True)
    if assembled.returncode == 0:
        write_seed(output_directory / "bitcode", assembled.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("seed_directories", type=Path, nargs="*")
    options = parser.parse_args()
    for directory in options.seed_directories:
        if not directory.is_dir():
            parser.error(f"{directory} is not a directory")

    for name in ("text", "bitcode"):
        (options.output_directory / name).mkdir(parents=True, exist_ok=True)
    (options.output_directory / "text.dict").write_text("".join(f'"{word}"\n' for word in collect_keywords()))
    for directory in [ROOT / "examples", ROOT / "tests", *options.seed_directories]:
        for path in sorted([*directory.rglob("*.ll"), *directory.rglob("*.bc")]):
            write_seeds(path, options.output_directory)


if __name__ == "__main__":
    main()
