"""Calls of memcpy, memmove and memset, of constant and variable length, between any two address spaces."""
from __future__ import annotations

from context import REGION_BYTES, Context
from expressions import generate_expression, generate_index
from ir import I32, I64, I8, Type, Value, get_pointer_suffix, make_constant
from memory import Address, offset_pointer


def call_memory_intrinsic(context: Context, name: str, destination: Address, source: Address | Value,
                          length: Value) -> None:
    """Calls `llvm.<name>`. For memset, `source` is the fill byte."""
    length_type = context.random.choice((I32, I64))
    if length.name.startswith("%"):
        length = context.builder.emit_resize(length, length_type.bits)
    else:
        length = length._replace(type=length_type)
        name += ".inline" * (name != "memmove" and context.draw_bool(0.1))
    addresses = [operand for operand in (destination, source) if isinstance(operand, Address)]
    suffixes = [get_pointer_suffix(address.value.type) for address in addresses]
    arguments = [f"{address.value.type} align {address.alignment} {address.value.name}" for address in addresses]
    arguments += [str(source)] * isinstance(source, Value) + [str(length), f"i1 {int(context.draw_bool(0.05))}"]
    context.builder.append_line(
        f"call void @llvm.{name}.{'.'.join(suffixes)}.{length.type}({', '.join(arguments)})")


def generate_length(context: Context, max_length: int) -> Value:
    """Returns a byte count in the range [0, `max_length`]."""
    unit = context.random.choice([unit for unit in (1, 1, 4, 16) if unit <= max_length])
    if context.draw_bool(0.5):
        return make_constant(
            I32, context.random.choice((max_length, context.random.randint(0, max_length // unit) * unit)))
    count = generate_index(context, max_length // unit + 1)
    return context.builder.emit_binary("mul", count, make_constant(I32, unit)) if unit > 1 else count


def generate_offset_address(context: Context, base: Value, start_offset: int, max_offset: int) -> Address:
    """Returns `base` + `start_offset`, which is aligned to 16 bytes, plus a random offset of at most `max_offset`
    bytes."""
    alignment = context.random.choice((1, 2, 4, 4, 8, 16))
    if start_offset:
        base = offset_pointer(context, base, make_constant(I32, start_offset))
    index = generate_index(context, max_offset // alignment + 1)
    return Address(offset_pointer(context, base, index, Type(f"[{alignment} x i8]")), alignment)


def generate_memory_intrinsic(context: Context) -> None:
    """Generates a memcpy, memmove or memset. Two regions are either identical or disjoint, so a memcpy whose
    regions may alias copies between opposite halves."""
    destination = context.random.choice(
        [region for region in context.regions if region.is_writable and not region.is_word_array])
    source = context.random.choice([region for region in context.regions if not region.is_word_array])
    name = context.random.choice(("memcpy", "memcpy", "memmove", "memmove", "memset"))
    if name == "memmove" and context.draw_bool(0.5):
        source = destination
    size, start_offsets = REGION_BYTES, [0, 0]
    if name == "memcpy" and source.is_mutable:
        size, start_offsets = REGION_BYTES // 2, context.random.sample((0, REGION_BYTES // 2), 2)
    max_length = context.random.choice((size, size // 2, context.random.randint(1, size)))
    operand: Address | Value
    if name == "memset":
        operand = generate_expression(context, I8, depth=1)
    else:
        operand = generate_offset_address(context, source.base, start_offsets[0], size - max_length)
    call_memory_intrinsic(context, name,
                          generate_offset_address(context, destination.base, start_offsets[1], size - max_length),
                          operand, generate_length(context, max_length))
