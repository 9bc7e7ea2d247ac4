"""Builds the simulator's launch files (see docs/simulator.md) and the contents of their buffers."""

import json
import struct

STRUCT_FORMATS = {"i8": "B", "i16": "H", "i32": "I", "i64": "Q", "float": "f"}


def pack_elements(element_type, values):
    """Packs `values` as little-endian elements of the IR type `element_type`. Integers wrap to its width."""
    code = STRUCT_FORMATS[element_type]
    if element_type != "float":
        values = [value % 2 ** (8 * struct.calcsize(code)) for value in values]
    return struct.pack(f"<{len(values)}{code}", *values)


def pack_dwords(values):
    return pack_elements("i32", values)


def get_float_bits(value):
    """Returns the IEEE single-precision encoding of `value`."""
    return struct.unpack("<I", struct.pack("<f", value))[0]


def sign_extend(value, width):
    """Interprets the low `width` bits of `value` as a two's complement integer."""
    return (value + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def make_buffer_argument(contents=b"", size=0, expected=None):
    """Describes a buffer of at least `size` bytes. `expected` is a prefix of its contents after the launch."""
    argument = {"kind": "buffer", "size": max(size, len(contents))}
    if contents:
        argument["hex"] = contents.hex()
    if expected is not None:
        argument["expect"] = {"type": "u32", "hex": expected.hex()}
    return argument


def make_dword_argument(value):
    return {"kind": "value", "hex": pack_dwords([value]).hex()}


def make_case(arguments, group_size=1, group_count=1, **overrides):
    """Describes a one-dimensional dispatch of the kernel @k. `overrides` adds or replaces JSON keys."""
    return {
        "kernel": "k",
        "global_size": [group_size * group_count],
        "local_size": [group_size],
        "args": arguments,
        **overrides,
    }


def format_launch(*cases):
    return json.dumps({"cases": cases})


def parse_output_buffers(dump):
    """Returns the first argument's bytes for each case in the output of `riptide-sim run --dump`."""
    return [bytes.fromhex(case["args"][0]["hex"]) for case in json.loads(dump)["cases"]]
