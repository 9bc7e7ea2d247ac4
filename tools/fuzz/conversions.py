"""Constants, fully defined conversions between any two types, and the hash that makes values affect the output."""
from __future__ import annotations

import math
import struct

from context import HASH_SLOT, Context
from ir import BFLOAT, FLOAT, HALF, I32, Type, Value, make_constant, make_splat, make_zero, wrap_signed

HASH_FACTOR = 1021  # odd, so that the multiplication loses no bits
FLUSH_THRESHOLD = "0x3870000000000000"  # 2^-120, a margin above the smallest normal float, 2^-126
COMMON_FLOATS = (0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 0.25, 1.5, 3.0, 10.0, -7.0, 255.0, math.inf)


def _generate_float_literal(context: Context, type: Type) -> str:
    number = context.random.choice(COMMON_FLOATS) if context.draw_bool(0.6) else context.random.uniform(-100, 100)
    if type == HALF:
        return "0xH" + struct.pack(">e", number).hex()
    if type == BFLOAT:
        return "0xR" + struct.pack(">f", number)[:2].hex()
    if type == FLOAT:
        number = struct.unpack("f", struct.pack("f", number))[0]
    return "0x" + struct.pack(">d", number).hex()


def _generate_integer_literal(context: Context, bits: int) -> str:
    power = 1 << context.random.randrange(bits)
    boundary_values = (0, 1, -1, power, power - 1, -power, 1 << bits - 1, (1 << bits - 1) - 1)
    number = context.random.choice(
        (context.random.choice(boundary_values), context.random.randint(-20, 70), context.random.getrandbits(bits)))
    return str(wrap_signed(bits, number))


def generate_constant(context: Context, type: Type) -> Value:
    if type.length and context.draw_bool(0.5):
        return Value(
            type, "<" + ", ".join(str(generate_constant(context, type.scalar)) for _ in range(type.length)) + ">")
    if type.is_float:
        return make_splat(type, _generate_float_literal(context, type.scalar))
    return make_splat(type, _generate_integer_literal(context, type.bits))


def replace_nan(context: Context, value: Value) -> Value:
    """Replaces each NaN in `value` with 3. The sign and payload of a NaN are unspecified, so its bits must not
    reach the output."""
    if not value.type.is_float:
        return value
    return context.builder.emit_select(context.builder.emit_compare("uno", value, value),
                                       make_constant(value.type, 3), value)


def flush_denormals(context: Context, value: Value) -> Value:
    """On R600, replaces float and bfloat magnitudes below FLUSH_THRESHOLD with 0, because R600 flushes
    single-precision denormals and the CPU does not."""
    if not context.profile.is_r600 or value.type.scalar not in (FLOAT, BFLOAT):
        return value
    is_below_threshold = context.builder.emit_compare("olt", context.builder.emit_intrinsic("fabs", value),
                                                      make_splat(value.type, FLUSH_THRESHOLD))
    return context.builder.emit_select(is_below_threshold, make_zero(value.type), value)


def emit_bitcast(context: Context, value: Value, type: Type) -> Value:
    if value.type == type:
        return value
    return flush_denormals(context, context.builder.emit_cast("bitcast", replace_nan(context, value), type))


def _convert_float_to_float(context: Context, value: Value, type: Type) -> Value:
    if value.type.bits == type.bits and value.type != type:
        value = context.builder.emit_cast("fpext", value, FLOAT.with_length(type.length))
    return context.builder.emit_cast("fpext" if type.bits > value.type.bits else "fptrunc", value, type)


def _convert_float_to_integer(context: Context, value: Value, type: Type) -> Value:
    """Avoids conversion to i1 and saturation to more than 64 bits. llc supports neither, and must remain usable as
    a reference compiler."""
    if type.bits == 1:
        return context.builder.emit_compare("ogt", value, make_zero(value.type))
    opcode = context.random.choice(("fptosi", "fptoui"))
    if context.has_feature("intrinsics") and context.draw_bool(0.3) and type.bits <= 64:
        return context.builder.emit_call(type, f"@llvm.{opcode}.sat.{type.suffix}.{value.type.suffix}", value)
    bits = min(type.bits, 64)
    limit = make_constant(value.type, 1 << min(bits - 1, 15 if value.type.scalar == HALF else 63))
    magnitude = context.builder.emit_intrinsic("fabs", value)
    in_range = context.builder.emit_select(context.builder.emit_compare("olt", magnitude, limit),
                                           value if opcode == "fptosi" else magnitude, make_zero(value.type))
    return context.builder.emit_cast(opcode, in_range, type)


def _convert_integer_to_float(context: Context, value: Value, type: Type) -> Value:
    if context.draw_bool(0.4):  # small magnitudes make overflow to infinity less likely
        low_byte = make_constant(value.type, 255)
        value = context.builder.emit_resize(
            value, 8) if context.has_feature("narrow") else context.builder.emit_binary("and", value, low_byte)
    if type.scalar == BFLOAT and value.type.bits > 24:  # the CPU would round twice
        value = context.builder.emit_resize(value, 16)
    return context.builder.emit_cast(context.random.choice(("sitofp", "uitofp")), value, type)


def convert_elements(context: Context, value: Value, type: Type) -> Value:
    """Converts `value` element by element to `type`, which has the same vector length."""
    if value.type.bits == type.bits and context.draw_bool(0.3):
        return emit_bitcast(context, value, type)
    if value.type.is_float:
        convert = _convert_float_to_float if type.is_float else _convert_float_to_integer
        return convert(context, value, type)
    if type.is_float:
        return _convert_integer_to_float(context, value, type)
    return context.builder.emit_resize(value, type.bits, context.random.choice(("zext", "sext")))


def emit_shuffle(context: Context, left: Value, right: Value, length: int) -> Value:
    mask = ", ".join(f"i32 {context.random.randrange(2 * left.type.length)}" for _ in range(length))
    return context.builder.emit_value(left.type.with_length(length),
                                      f"shufflevector {left}, {right}, {I32.with_length(length)} <{mask}>", left,
                                      right)


def emit_extract(context: Context, vector: Value, index: Value) -> Value:
    return context.builder.emit_value(vector.type.scalar, f"extractelement {vector}, {index}", vector, index)


def emit_insert(context: Context, vector: Value, element: Value, index: Value) -> Value:
    return context.builder.emit_value(vector.type, f"insertelement {vector}, {element}, {index}", vector, element,
                                      index)


def _host_can_cast(source: Type, target: Type) -> bool:
    """Returns False for the bitcasts that LLVM miscompiles in the reference run: bfloat to elements of fewer than 8
    bits, and constant vectors whose element boundaries do not align with those of `target`."""
    narrow_bits, wide_bits = sorted((source.bits, target.bits))
    is_misaligned = source.length and target.length and wide_bits % narrow_bits
    return not is_misaligned and not (source.scalar == BFLOAT and target.bits < 8)


def convert_value(context: Context, value: Value, type: Type) -> Value:
    if value.type.total_bits == type.total_bits and context.draw_bool(0.5) and _host_can_cast(value.type, type):
        return emit_bitcast(context, value, type)
    if value.type.length and not type.length:
        value = emit_extract(context, value, make_constant(I32, context.random.randrange(value.type.length)))
    elif type.length and not value.type.length:
        element = convert_elements(context, value, type.scalar)
        vector = emit_insert(context, generate_constant(context, type), element,
                             make_constant(I32, context.random.randrange(type.length)))
        return emit_shuffle(context, vector, vector, type.length) if context.draw_bool(0.5) else vector
    elif value.type.length != type.length:
        value = emit_shuffle(context, value, value, type.length)
    return convert_elements(context, value, type)


def compute_digest(context: Context, value: Value) -> Value:
    """Returns an i32 that depends on every bit of `value`."""
    builder, length = context.builder, value.type.length
    value = emit_bitcast(context, value, value.type.as_integer())
    words = builder.emit_resize(value, 32)
    for shift in range(32, value.type.bits, 32):
        words = builder.emit_binary(
            "add", words,
            builder.emit_resize(builder.emit_binary("lshr", value, make_constant(value.type, shift)), 32))
    if not length:
        return words
    weights = Value(words.type, "<" + ", ".join(f"i32 {2 * i + 1}" for i in range(length)) + ">")
    return builder.emit_call(I32, f"@llvm.vector.reduce.add.{words.type.suffix}",
                             builder.emit_binary("mul", words, weights))


def hash_value(context: Context, value: Value) -> None:
    """Mixes `value` into the hash variable, which the kernel stores as its result."""
    opcode, word = context.random.choice(("add", "xor")), compute_digest(context, value)
    mixed = context.builder.emit_binary("mul", context.builder.variables[HASH_SLOT],
                                        make_constant(I32, HASH_FACTOR))
    context.builder.variables[HASH_SLOT] = context.builder.emit_binary(opcode, mixed, word)
