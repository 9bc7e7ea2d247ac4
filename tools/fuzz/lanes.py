"""Cross-lane operations. None of them reads a lane that may be inactive."""
from __future__ import annotations

from collections.abc import Callable

from context import Context
from conversions import hash_value, replace_nan
from expressions import generate_condition, generate_expression, generate_index
from ir import DOUBLE, FLOAT, I1, I16, I32, I64, Divergence, Type, Value, make_constant, make_integer_type

# quad_perm, row_shl, row_shr, row_ror, row_mirror and row_half_mirror, which all generations with DPP support.
DPP_CONTROLS = (range(0x100), range(0x101, 0x110), range(0x111, 0x120), range(0x121, 0x130), range(0x140, 0x142))


def _choose_operand_type(context: Context) -> Type:
    return context.random.choice([I32, I32, I32, I64] + [I16] * context.has_feature("narrow") +
                                 [FLOAT] * context.has_feature("float") + [DOUBLE] * context.has_feature("double"))


def _generate_ballot(context: Context, predicate: Value | None = None) -> Value:
    mask_type = make_integer_type(context.wave_size)
    return context.builder.emit_call(mask_type, f"@llvm.amdgcn.ballot.{mask_type}", predicate or
                                     generate_condition(context, context.choose_divergence()),
                                     divergence=Divergence.UNIFORM)


def _emit_mbcnt(context: Context, mask: Value) -> Value:
    builder = context.builder
    count = builder.emit_call(I32, "@llvm.amdgcn.mbcnt.lo", builder.emit_resize(mask, 32), make_constant(I32, 0),
                              divergence=Divergence.DIVERGENT)
    if context.wave_size == 32:
        return count
    high_mask = builder.emit_resize(builder.emit_binary("lshr", mask, make_constant(I64, 32)), 32)
    return builder.emit_call(I32, "@llvm.amdgcn.mbcnt.hi", high_mask, count)


def _generate_lane_rank(context: Context) -> Value:
    return _emit_mbcnt(context, _generate_ballot(context))


def _emit_uniform_intrinsic(context: Context, name: str, *arguments: Value) -> Value:
    return context.builder.emit_intrinsic(f"amdgcn.{name}", *arguments)._replace(divergence=Divergence.UNIFORM)


def _generate_read_first_lane(context: Context) -> Value:
    return _emit_uniform_intrinsic(context, "readfirstlane",
                                   generate_expression(context, _choose_operand_type(context), depth=1))


def _generate_read_last_lane(context: Context) -> Value:
    value = generate_expression(context, _choose_operand_type(context), depth=1)
    leading_zeros = context.builder.emit_resize(
        context.builder.emit_intrinsic("ctlz", _generate_ballot(context, make_constant(I1, 1)),
                                       make_constant(I1, 0)), 32)
    return _emit_uniform_intrinsic(
        context, "readlane", value,
        context.builder.emit_binary("sub", make_constant(I32, context.wave_size - 1), leading_zeros))


def _generate_read_lane(context: Context) -> Value:
    value = generate_expression(context, _choose_operand_type(context), depth=1)
    return _emit_uniform_intrinsic(context, "readlane", value,
                                   generate_index(context, context.wave_size, Divergence.GROUP_UNIFORM))


def _generate_write_lane(context: Context) -> Value:
    type = _choose_operand_type(context)
    value = generate_expression(context, type, Divergence.GROUP_UNIFORM, 1)
    lane = generate_index(context, context.wave_size, Divergence.GROUP_UNIFORM)
    return context.builder.emit_intrinsic("amdgcn.writelane", value, lane,
                                          generate_expression(context, type, depth=1),
                                          divergence=Divergence.DIVERGENT)


def _generate_bpermute(context: Context) -> Value:
    """Permutes within each group of 32 lanes, which is the range of ds_bpermute on RDNA."""
    builder = context.builder
    half_wave_base = builder.emit_binary(
        "and", _emit_mbcnt(context, make_constant(make_integer_type(context.wave_size), -1)),
        make_constant(I32, 32))
    address = builder.emit_binary("shl", builder.emit_binary("or", half_wave_base, generate_index(context, 32)),
                                  make_constant(I32, 2))
    return builder.emit_call(I32, "@llvm.amdgcn.ds.bpermute", address, generate_expression(context, I32, depth=1))


def _generate_dpp(context: Context) -> Value:
    type = context.random.choice([I32, I32, I64] + [FLOAT] * context.has_feature("float"))
    choose = context.random.choice
    old_value = make_constant(type, 0) if context.draw_bool(0.4) else generate_expression(context, type, depth=1)
    masks = (choose((15, 15, context.random.randrange(16))) for _ in range(2))
    fields = [make_constant(I32, field) for field in (choose(choose(DPP_CONTROLS)), *masks)]
    source = replace_nan(context, generate_expression(context, type, Divergence.DIVERGENT, 1))
    permuted = context.builder.emit_intrinsic("amdgcn.update.dpp", old_value, source, *fields,
                                              make_constant(I1, choose((0, 1))), divergence=Divergence.DIVERGENT)
    return context.builder.emit_binary("fadd" if type.is_float else choose(("add", "xor", "sub")), permuted, source)


def generate_lane_operation(context: Context) -> None:
    operations: list[Callable[[Context], Value]] = [
        _generate_ballot, _generate_lane_rank, _generate_read_first_lane, _generate_read_last_lane
    ]
    if context.group_converged and context.has_full_waves:
        operations += [_generate_read_lane, _generate_write_lane]
        operations += [_generate_bpermute, _generate_dpp, _generate_dpp] * context.has_feature("permutes")
    context.values.append(context.random.choice(operations)(context))
    hash_value(context, context.values[-1])
