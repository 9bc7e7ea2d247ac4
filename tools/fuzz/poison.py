"""The conditions under which an instruction's result is not poison. The generator uses them as guards, and a
checked reference run asserts them."""
from __future__ import annotations

from collections.abc import Collection, Sequence

from builder import Builder
from ir import I1, Value, make_constant, make_zero

SHIFTS = ("shl", "lshr", "ashr")
EXTENSION_BY_FLAG = {"nuw": "zext", "nsw": "sext"}


def build_conjunction(builder: Builder, conditions: Sequence[Value]) -> Value:
    """Returns an i1 that is true if all elements of all `conditions` are. It short-circuits: a false condition
    masks poison in later ones."""
    result: Value | None = None
    for condition in conditions:
        if condition.type.length:
            condition = builder.emit_call(I1, f"@llvm.vector.reduce.and.{condition.type.suffix}", condition)
        result = builder.emit_select(result, condition, make_constant(I1, 0)) if result else condition
    return result or make_constant(I1, 1)


def build_truncation_checks(builder: Builder, flags: Collection[str], value: Value, bits: int) -> list[Value]:
    return [
        builder.emit_compare("eq", builder.emit_resize(builder.emit_resize(value, bits), value.type.bits,
                                                       extension), value)
        for flag, extension in EXTENSION_BY_FLAG.items() if flag in flags
    ]


def build_binary_checks(builder: Builder, opcode: str, flags: Collection[str], left: Value,
                        right: Value) -> list[Value]:
    """Returns the conditions under which `opcode` with `flags` is not poison. They do not repeat the instruction
    itself, because value numbering would then drop its flags."""
    type, checks = left.type, []
    if opcode in SHIFTS:
        checks.append(builder.emit_compare("ult", right, make_constant(type, type.bits)))
    for flag, extension in EXTENSION_BY_FLAG.items():
        if flag in flags:
            wide_left, wide_right = (builder.emit_resize(operand, 2 * type.bits, extension)
                                     for operand in (left, right))
            checks += build_truncation_checks(builder, [flag], builder.emit_binary(opcode, wide_left, wide_right),
                                              type.bits)
    if "disjoint" in flags:
        checks.append(builder.emit_compare("eq", builder.emit_binary("and", left, right), make_zero(type)))
    if "samesign" in flags:
        checks.append(builder.emit_compare("sge", builder.emit_binary("xor", left, right), make_zero(type)))
    if "exact" in flags and opcode in SHIFTS:
        kept_bits = builder.emit_binary("and", left, builder.emit_binary("shl", make_constant(type, -1), right))
        checks.append(builder.emit_compare("eq", kept_bits, left))
    elif "exact" in flags:
        checks.append(
            builder.emit_compare("eq", builder.emit_binary(opcode.replace("div", "rem"), left, right),
                                 make_zero(type)))
    return checks


def build_cast_checks(builder: Builder, flags: Collection[str], value: Value, result_bits: int) -> list[Value]:
    if "nneg" in flags:
        return [builder.emit_compare("sge", value, make_zero(value.type))]
    return build_truncation_checks(builder, flags, value, result_bits)


def build_intrinsic_check(builder: Builder, name: str, value: Value) -> Value:
    """Returns the condition under which `abs`, `ctlz` or `cttz` of `value` is not poison, given a true second
    argument."""
    return builder.emit_compare("ne", value,
                                make_constant(value.type, 1 << value.type.bits - 1 if name == "abs" else 0))


def build_range_check(builder: Builder, value: Value, lower: int, upper: int) -> Value:
    """Returns whether `value` is in the range [`lower`, `upper`), which may wrap."""
    offset = builder.emit_binary("sub", value, make_constant(value.type, lower))
    return builder.emit_compare("ult", offset, make_constant(value.type, upper - lower))
