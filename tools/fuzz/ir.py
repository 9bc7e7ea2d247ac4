"""The types and values of LLVM IR that random programs use, as text."""
from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
FLOAT_SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
FLAT, GLOBAL, LDS, CONSTANT, PRIVATE = 0, 1, 3, 4, 5
# Each regular expression has one capture group.
TYPE_PATTERN = r"(<\d+ x \w+>|i\d+|half|bfloat|float|double)"
OPERAND_PATTERN = r"(<[^>]*>|splat \([^)]*\)|[^ ,)]+)"


class Type(NamedTuple):
    """A scalar (`length` is 0) or a vector. Pointers and structs are scalars whose `bits` is 0."""
    element: str
    bits: int = 0
    length: int = 0

    def __str__(self) -> str:
        return f"<{self.length} x {self.element}>" if self.length else self.element

    @property
    def is_float(self) -> bool:
        return self.element in FLOAT_BITS

    @property
    def scalar(self) -> Type:
        return Type(self.element, self.bits)

    @property
    def total_bits(self) -> int:
        return self.bits * max(self.length, 1)

    @property
    def suffix(self) -> str:
        """The mangled form of this type in the name of an overloaded intrinsic."""
        return (f"v{self.length}" if self.length else "") + FLOAT_SUFFIXES.get(self.element, self.element)

    def with_length(self, length: int) -> Type:
        return Type(self.element, self.bits, length)

    def as_integer(self, bits: int = 0) -> Type:
        """Returns the integer type of the same vector length, with elements of `bits` bits (default: this type's
        width)."""
        return make_integer_type(bits or self.bits).with_length(self.length)


def make_integer_type(bits: int) -> Type:
    return Type(f"i{bits}", bits)


def make_float_type(name: str) -> Type:
    return Type(name, FLOAT_BITS[name])


def make_pointer_type(address_space: int) -> Type:
    return Type(f"ptr addrspace({address_space})" if address_space else "ptr")


def get_pointer_suffix(type: Type) -> str:
    """Returns the mangled form of the pointer `type` in the name of an overloaded intrinsic."""
    return "p" + (re.sub(r"\D", "", type.element) or "0")


def make_struct_type(members: list[Type]) -> Type:
    return Type("{ " + ", ".join(map(str, members)) + " }")


def parse_type(text: str) -> Type:
    """Parses a scalar or vector type with integer or floating-point elements."""
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", text):
        return parse_type(vector[2]).with_length(int(vector[1]))
    return make_float_type(text) if text in FLOAT_BITS else make_integer_type(int(text[1:]))


I1, I8, I16, I32, I64 = map(make_integer_type, (1, 8, 16, 32, 64))
HALF, BFLOAT, FLOAT, DOUBLE = map(make_float_type, FLOAT_BITS)


class Divergence(IntEnum):
    """The degree to which a value differs between lanes."""
    GROUP_UNIFORM = 0  # guaranteed equal in the whole work-group, so a barrier may depend on it
    UNIFORM = 1  # likely equal within a wave; only a hint for choosing operands
    DIVERGENT = 2


class Value(NamedTuple):
    type: Type
    name: str
    divergence: Divergence = Divergence.GROUP_UNIFORM

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def make_splat(type: Type, literal: str) -> Value:
    return Value(type, f"splat ({type.element} {literal})" if type.length else literal)


def wrap_signed(bits: int, number: int) -> int:
    """Wraps `number` to a two's-complement integer of `bits` bits."""
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def make_constant(type: Type, number: int) -> Value:
    """Returns the constant of `type` whose elements all equal the integer `number`."""
    return make_splat(type, f"{number}.0" if type.is_float else str(wrap_signed(type.bits, number)))


def make_zero(type: Type) -> Value:
    return Value(type, "zeroinitializer")
