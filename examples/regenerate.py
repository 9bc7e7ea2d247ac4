#!/usr/bin/env python3
"""Regenerates each example's IR from its OpenCL source, and its launch file from a Python reference model."""
import json
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

EXAMPLES_DIRECTORY = Path(__file__).resolve().parent
STRUCT_FORMATS = {"f32": "f", "u32": "I", "u8": "B"}
Json = dict[str, object]


def pack_hex(element_type: str, values: Sequence[float]) -> str:
    return struct.pack(f"<{len(values)}{STRUCT_FORMATS[element_type]}", *values).hex()


def make_value_argument(element_type: str, number: float) -> Json:
    return {"kind": "value", "hex": pack_hex(element_type, [number])}


def make_buffer_argument(element_type: str, initial: Sequence[float] = (), expected: Sequence[float] = ()) -> Json:
    result: Json = {
        "kind": "buffer", "type": element_type, "size": len(pack_hex(element_type, initial or expected)) // 2
    }
    if initial:
        result["hex"] = pack_hex(element_type, initial)
    if expected:
        result["expect"] = {"type": element_type, "hex": pack_hex(element_type, expected)}
    return result


def make_dispatch(global_size: list[int], local_size: list[int], *arguments: Json) -> Json:
    return {"global_size": global_size, "local_size": local_size, "args": arguments}


def make_saxpy_case() -> Json:
    x, y = range(100), [1000] * 100
    result = make_buffer_argument("f32", y, [2.5 * a + b for a, b in zip(x, y)])
    return make_dispatch([128, 1, 1], [64, 1, 1], result, make_buffer_argument("f32", x),
                         make_value_argument("f32", 2.5), make_value_argument("u32", 100))


def make_collatz_case() -> Json:
    def count_steps(n: int) -> int:
        return 0 if n == 1 else 1 + count_steps(3 * n + 1 if n % 2 else n // 2)

    return make_dispatch([128, 1, 1], [64, 1, 1],
                         make_buffer_argument("u32", expected=[count_steps(n + 1) for n in range(128)]))


def make_histogram_case() -> Json:
    data = [i * i % 251 for i in range(600)]
    bins = make_buffer_argument("u32",
                                expected=[sum(byte // 16 == bin_index for byte in data) for bin_index in range(16)])
    return make_dispatch([256, 1, 1], [128, 1, 1], bins, make_buffer_argument("u8", data),
                         make_value_argument("u32", len(data)), make_value_argument("u32", 256))


def make_matmul_case() -> Json:
    indices = range(16)
    a = [(row + column) % 7 for row in indices for column in indices]
    b = [row * column % 5 for row in indices for column in indices]
    c = [sum(a[row * 16 + k] * b[k * 16 + column] for k in indices) for row in indices for column in indices]
    matrices = (make_buffer_argument("f32", expected=c), make_buffer_argument("f32", a),
                make_buffer_argument("f32", b))
    return make_dispatch([16, 16, 1], [8, 8, 1], *matrices, make_value_argument("u32", 16))


def main() -> None:
    for make_case in (make_saxpy_case, make_collatz_case, make_histogram_case, make_matmul_case):
        name = make_case.__name__.removeprefix("make_").removesuffix("_case")
        # Without -mcpu, the IR is valid for every processor.
        subprocess.run(["clang-22", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-std=CL2.0", "-O2", "-fno-ident",
                        "-fno-discard-value-names", "-S", "-emit-llvm", f"{name}.cl", "-o", f"{name}.ll"],
                       cwd=EXAMPLES_DIRECTORY, check=True)
        case: Json = {"name": name, "kernel": name, **make_case()}
        (EXAMPLES_DIRECTORY / f"{name}.json").write_text(json.dumps({"cases": [case]}, indent=1) + "\n")


if __name__ == "__main__":
    main()
