"""Instructions that may produce poison, which a select, a branch or a freeze then discards.

The same operations also run without flags on the same operands, and those results are always hashed. This detects a
compiler that applies a flag to any value other than the flagged instruction's result.
"""
from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import poison
from context import Context
from conversions import generate_constant, hash_value
from expressions import INTEGER_PREDICATES, generate_expression, generate_index
from ir import FLOAT, I1, I16, I32, I64, I8, Divergence, Type, Value, make_constant, make_zero, wrap_signed
from memory import Address, emit_load, generate_address

Operation = Callable[[Value], Value]
WRAP_FLAGS = ("nuw", "nsw", "nuw nsw")
FLAGS_BY_OPCODE = {"add": WRAP_FLAGS, "sub": WRAP_FLAGS, "mul": WRAP_FLAGS, "shl": (*WRAP_FLAGS, ""),
                   "or": ("disjoint",), "lshr": ("exact", ""), "ashr": ("exact", ""), "udiv": ("exact",),
                   "sdiv": ("exact",)}
CONSUMER_STEPS = ("product",) * 5 + ("sum", "sum", "mask", "mask", "shift", "clamp", "extension")


class Speculation(NamedTuple):
    """Callbacks that emit an instruction with poison-generating flags, its guards and related instructions."""
    build_checks: Callable[[], list[Value]]  # all true if the flagged result is not poison
    build_flagged: Callable[[], Value]
    related_builders: list[Callable[[], Value]]  # similar values of the same type, never poison
    is_noundef: bool = False  # poison is undefined behaviour, so only a branch can guard the instruction


def _choose_operand_type(context: Context) -> Type:
    type = context.random.choice([I32] * 6 + [I64] * 2 + [I8, I16] * context.has_feature("narrow"))
    return type.with_length(2) if context.has_feature("vectors") and context.draw_bool(0.1) else type


def _generate_operand(context: Context, type: Type) -> Value:
    """Returns a value that is often near 0 or the signed minimum, so that a flag holds in only some of the
    lanes."""
    value = generate_expression(context, type, depth=context.random.randrange(2))
    if context.draw_bool(0.5):
        return value
    low_bits = context.builder.emit_binary("and", value, make_constant(type, 31))
    return context.builder.emit_binary("add", low_bits,
                                       make_constant(type,
                                                     context.random.choice((0, 1 << type.bits - 1)) - 16))


def _speculate_binary(context: Context) -> Speculation:
    builder, type = context.builder, _choose_operand_type(context)
    opcode = context.random.choice([*FLAGS_BY_OPCODE, *["add"] * 3, *["or"] * 5])
    flags, left = context.random.choice(FLAGS_BY_OPCODE[opcode]), _generate_operand(context, type)
    if not flags:  # a shift count that may be too large
        right = builder.emit_binary("and", generate_expression(context, type, depth=0),
                                    make_constant(type, 2 * type.bits - 1))
    elif opcode in poison.SHIFTS or opcode.endswith("div"):
        right = make_constant(type, context.random.randint(1, 7))
    elif context.draw_bool(0.7):
        right = make_constant(type, context.random.choice((1, 1, 2, 3, 4, 8, 16, *(-1, -4) * (opcode != "or"))))
    else:
        right = _generate_operand(context, type)
    related_builders: list[Callable[[], Value]] = [lambda: left]
    if flags:
        related_builders.append(
            partial(builder.emit_binary, "add", left, make_constant(type, context.random.randint(1, 4))))
        related_builders.append(partial(builder.emit_binary, context.random.choice((opcode, "add")), left, right))
    else:
        related_builders.append(lambda: builder.emit_binary(
            opcode, left, builder.emit_binary("and", right, make_constant(type, type.bits - 1))))
    return Speculation(partial(poison.build_binary_checks, builder, opcode, flags.split(), left, right),
                       partial(builder.emit_binary, f"{opcode} {flags}".strip(), left, right), related_builders)


def _speculate_cast(context: Context) -> Speculation:
    builder = context.builder
    narrow_type, wide_type = context.random.choice(((I32, I64), (I32, I64), (I16, I32), (I8, I32), (I1, I32)))
    if narrow_type == I1 or context.draw_bool(0.5):
        opcode = "trunc"
        flags = context.random.choice(WRAP_FLAGS)
        value = _generate_operand(context, wide_type)
        type = narrow_type
        related_opcodes = ["trunc"]
    else:
        opcode, flags, value, type = "zext", "nneg", _generate_operand(context, narrow_type), wide_type
        related_opcodes = ["zext", "sext"]
        if context.has_feature("float") and context.draw_bool(0.3):
            opcode, type, related_opcodes = "uitofp", FLOAT, ["uitofp", "sitofp"]

    def build_cast(cast_opcode: str) -> Value:
        result = builder.emit_cast(cast_opcode, value, type)
        if type.is_float:
            return builder.emit_cast("bitcast", result, I32)
        return builder.emit_resize(result, wide_type.bits)

    related_builders: list[Callable[[], Value]] = [partial(build_cast, other) for other in related_opcodes]
    if opcode == "trunc":
        related_builders.append(lambda: value)
    return Speculation(partial(poison.build_cast_checks, builder, flags.split(), value, type.bits),
                       partial(build_cast, f"{opcode} {flags}"), related_builders)


def _speculate_comparison(context: Context) -> Speculation:
    builder, type = context.builder, _choose_operand_type(context)
    left, right = _generate_operand(context, type), _generate_operand(context, type)
    predicate = context.random.choice(INTEGER_PREDICATES[2:])

    def build_selection(full_predicate: str) -> Value:
        return builder.emit_select(builder.emit_compare(full_predicate, left, right), left, right)

    return Speculation(partial(poison.build_binary_checks, builder, "icmp", ["samesign"], left, right),
                       partial(build_selection, f"samesign {predicate}"),
                       [partial(build_selection, sign + predicate[1:]) for sign in "us"])


def _speculate_intrinsic(context: Context) -> Speculation:
    builder = context.builder
    name = context.random.choice(("abs", "ctlz", "cttz"))
    value = _generate_operand(context, _choose_operand_type(context))
    return Speculation(lambda: [poison.build_intrinsic_check(builder, name, value)],
                       partial(builder.emit_intrinsic, name, value, make_constant(I1, 1)),
                       [partial(builder.emit_intrinsic, name, value, make_constant(I1, 0))])


def _speculate_range(context: Context) -> Speculation:
    """Generates `!range` on a load, or `range` on the result of a call. LLVM declares the work-item ID as
    noundef."""
    builder, type = context.builder, context.random.choice((I32, I32, I8, I16, I64))
    regions = [region for region in context.regions if not region.is_word_array]
    if regions and context.draw_bool(0.5):
        address = generate_address(context, context.random.choice(regions), type, naturally_aligned=True)
        template = f"load {type}, {address}"
    elif context.draw_bool(0.5):
        type, template = I32, f"call i32 {context.profile.get_intrinsic('workitem.id.x')}()"
    else:
        name = context.random.choice(("umin", "smax", "uadd.sat"))
        left, right = _generate_operand(context, type), _generate_operand(context, type)
        template = f"call {type} @llvm.{name}.{type}({left}, {right})"
    size = context.random.choice((2, 16, 32, 100, 1 << type.bits - 1, 1 << context.random.randrange(type.bits)))
    lower = context.random.choice((0, 0, 0, 1, -size // 2))
    upper = wrap_signed(type.bits, lower + size)
    flagged = (f"{template}, !range !{{{type} {lower}, {type} {upper}}}" if template.startswith("load") else
               template.replace("call", f"call range({type} {lower}, {upper})"))
    build_unflagged = partial(builder.emit_value, type, template, divergence=Divergence.DIVERGENT)
    return Speculation(lambda: [poison.build_range_check(builder, build_unflagged(), lower, upper)],
                       partial(builder.emit_value, type, flagged, divergence=Divergence.DIVERGENT),
                       [build_unflagged], is_noundef=template.endswith("()"))


def _generate_consumer(context: Context, type: Type) -> Operation:
    """Returns a chain of operations that a compiler may simplify by known bits or by value numbering."""
    builder, choose = context.builder, context.random.choice

    def bind_operand(opcode: str, operand: Value) -> Operation:
        return lambda value: builder.emit_binary(opcode, value, operand)

    def generate_step(kind: str) -> Operation:
        shift_count = context.random.randrange(1, type.bits)
        if kind == "product":
            uniform = generate_expression(context, type, Divergence.GROUP_UNIFORM,
                                          0)  # often 0, like the work-group ID
            return bind_operand("mul", builder.emit_binary("xor", uniform, generate_constant(context, type)))
        if kind == "sum":
            opcode = choose(("add", "add", "sub", "or"))
            if context.draw_bool(0.6):
                return bind_operand(opcode, generate_expression(context, type, depth=0))
            return bind_operand(opcode, generate_constant(context, type))
        if kind == "mask":
            mask = (1 << choose((shift_count, 1, 4, 5, type.bits - 1))) - 1
            return bind_operand(choose(("and", "and", "udiv", "urem", "sdiv")), make_constant(type, mask))
        if kind == "shift":
            return bind_operand(choose(poison.SHIFTS), make_constant(type, shift_count))
        if kind == "clamp":
            name, limit = choose(("umin", "smin", "smax")), make_constant(type, choose((0, 15, 31, 100)))
            return lambda value: builder.emit_intrinsic(name, value, limit)
        extension = choose(("zext", "sext"))
        return lambda value: builder.emit_resize(
            builder.emit_binary("lshr", builder.emit_resize(value, 2 * type.bits, extension),
                                make_constant(type.as_integer(2 * type.bits), shift_count)), type.bits)

    steps = [generate_step(kind) for kind in context.random.choices(CONSUMER_STEPS, k=choose((1, 1, 2, 3)))]
    return lambda value: reduce(lambda result, step: step(result), steps, value)


def _hash_if_defined(context: Context, is_defined: Value, build_value: Callable[[], Value]) -> None:
    builder = context.builder
    guarded_block, join_block = builder.create_block(), builder.create_block()
    builder.emit_branch(is_defined, guarded_block, join_block)
    builder.enter_block(guarded_block)
    with context.enter_scope(group_converged=False):
        hash_value(context, build_value())
    builder.emit_jump(join_block)
    builder.enter_block(join_block)


def _hash_frozen_value(context: Context, value: Value, apply_consumer: Operation) -> None:
    """Freezes `value`, and hashes the difference between a use of it and a use of an opaque copy, which must be
    0."""
    builder = context.builder
    frozen = builder.emit_value(value.type, f"freeze {value}", value)
    left, right = (generate_expression(context, value.type, depth=0) for _ in range(2))
    opaque_zero = builder.emit_binary(
        "sub", builder.emit_binary("add", left, right),
        builder.emit_binary("add", builder.emit_binary("or", left, right), builder.emit_binary("and", left, right)))
    hash_value(
        context,
        builder.emit_binary("sub", apply_consumer(frozen),
                            apply_consumer(builder.emit_binary("xor", frozen, opaque_zero))))


def speculate_arithmetic(context: Context) -> None:
    builder = context.builder
    speculation = context.random.choice([_speculate_binary] * 6 + [_speculate_range] * 2 +
                                        [_speculate_cast, _speculate_comparison, _speculate_intrinsic])(context)
    consumers: dict[Type, Operation] = {}

    def apply_consumer(value: Value) -> Value:
        if value.type not in consumers:
            consumers[value.type] = _generate_consumer(context, value.type)
        return consumers[value.type](value)

    def build_guard() -> Value:
        return poison.build_conjunction(builder, speculation.build_checks())

    if context.draw_bool(0.25):
        hash_value(context, apply_consumer(context.random.choice(speculation.related_builders)()))
    guard_kind = context.random.choice(("select", "select", "select", "branch", "branch", "freeze", "freeze"))
    if speculation.is_noundef or (guard_kind == "branch" and
                                  context.draw_bool(0.5)):  # the compiler may speculate it
        # The consumer's operands must dominate the uses after the branch.
        apply_consumer(speculation.related_builders[0]())
        _hash_if_defined(context, build_guard(), lambda: apply_consumer(speculation.build_flagged()))
    elif guard_kind == "freeze":
        _hash_frozen_value(context, speculation.build_flagged(), apply_consumer)
    else:
        result = apply_consumer(speculation.build_flagged())
        if guard_kind == "branch":
            _hash_if_defined(context, build_guard(), lambda: result)
        else:
            context.values.append(builder.emit_select(build_guard(), result, make_zero(result.type)))
            hash_value(context, context.values[-1])
    for build_related in context.random.sample(speculation.related_builders,
                                               min(2, len(speculation.related_builders))):
        context.values.append(apply_consumer(build_related()))
        hash_value(context, context.values[-1])


def speculate_address(context: Context) -> None:
    """Generates two loads of word `variable` + `displacement`, with and without flags. The flagged load is skipped
    if the sum wraps."""
    builder, region = context.builder, context.random.choice(context.regions)
    base, displacement = region.base, make_constant(I32, context.random.randint(1, 7))
    flags = context.random.choice(("nuw", "nsw", "disjoint", "inbounds", "inbounds nuw"))
    extension = "zext" if flags == "nuw" else context.random.choice(("", "sext"))

    def index_words(base_pointer: Value, index: Value, gep_flags: str = "") -> Value:
        index = builder.emit_resize(index, 64, extension) if extension else index
        return builder.emit_value(base_pointer.type, f"getelementptr {gep_flags}i32, {base_pointer}, {index}",
                                  base_pointer, index)

    if flags == "disjoint":
        opcode, variable = "or", generate_index(context, 8)
    else:
        bias = -1 << 31 if flags == "nsw" else 0
        opcode = "add"
        variable = builder.emit_binary("add", generate_index(context, 16),
                                       make_constant(I32, bias - int(displacement.name)))
        if bias:
            base = builder.emit_value(base.type, f"getelementptr i32, {base}, i64 {-bias}", base)

    def build_address(is_flagged: bool) -> Address:
        if flags.startswith("inbounds"):
            gep_flags = f"{flags} " * is_flagged
            return Address(index_words(index_words(base, variable, gep_flags), displacement, gep_flags), 4)
        return Address(
            index_words(base, builder.emit_binary(opcode + f" {flags}" * is_flagged, variable, displacement)), 4)

    is_defined = poison.build_conjunction(
        builder, [builder.emit_compare("sge", variable, make_zero(I32))] if flags.startswith("inbounds") else
        poison.build_binary_checks(builder, opcode, [flags], variable, displacement))
    if context.draw_bool(0.5):
        selected = builder.emit_select(is_defined, build_address(True).value, region.base)
        hash_value(context, emit_load(context, region, I32, Address(selected, 4)))
    else:
        speculated = build_address(True) if context.draw_bool(0.6) else None
        _hash_if_defined(context, is_defined,
                         lambda: emit_load(context, region, I32, speculated or build_address(True)))
    if flags == "disjoint" and context.draw_bool(0.5):
        opcode = "add"
    hash_value(context, emit_load(context, region, I32, build_address(False)))
