"""Race-free loads, stores, atomics and barriers.

A lane writes only its own regions, at computed offsets that may alias. Memory that a work-group shares is read
anywhere, and written only between a pair of barriers.
"""
from __future__ import annotations

from typing import NamedTuple

from context import REGION_BYTES, Context, Region
from conversions import flush_denormals, hash_value, replace_nan
from expressions import generate_condition, generate_expression, generate_index
from ir import (FLAT, GLOBAL, I32, I64, I8, LDS, PRIVATE, Divergence, Type, Value, make_constant, make_pointer_type,
                make_struct_type)

COMMUTATIVE_ATOMICS = ("add", "sub", "and", "or", "xor", "min", "max", "umin", "umax")


class Address(NamedTuple):
    value: Value
    alignment: int

    def __str__(self) -> str:
        return f"{self.value}, align {self.alignment}"


def offset_pointer(context: Context, base: Value, index: Value, stride: Type = I8) -> Value:
    if context.draw_bool(0.4):
        index = context.builder.emit_resize(index, 64, context.random.choice(("zext", "sext")))
    flags = context.random.choice(("", "inbounds ", "inbounds ", "inbounds nuw "))
    return context.builder.emit_value(base.type, f"getelementptr {flags}{stride}, {base}, {index}", base, index)


def index_region_array(context: Context, base: Value, index: Value) -> Value:
    return offset_pointer(context, base, index, Type(f"[{REGION_BYTES} x i8]"))


def define_lds_array(context: Context, name: str, region_count: int) -> Value:
    size = region_count * REGION_BYTES
    context.globals[name] = f"{name} = internal addrspace({LDS}) global [{size} x i8] poison, align 16"
    return Value(make_pointer_type(LDS), name)


def cast_to_flat(context: Context, region: Region) -> Region:
    return region._replace(base=context.builder.emit_cast("addrspacecast", region.base, make_pointer_type(FLAT)),
                           address_space=FLAT)


def _choose_access_type(context: Context, region: Region) -> Type:
    """Returns a random type without padding bits, because a type with padding can be loaded only as the type that
    was stored."""
    while not region.is_word_array:
        type = context.choose_type()
        if type.bits % 8 == 0 and not (type.length and type.bits & type.bits - 1):
            return type
    return I32


def generate_address(context: Context, region: Region, type: Type, naturally_aligned: bool = False) -> Address:
    if region.is_word_array:
        return Address(offset_pointer(context, region.base, generate_index(context, REGION_BYTES // 4), I32), 4)
    size = type.total_bits // 8
    alignment = min(1 << (size - 1).bit_length(), 16)
    if not naturally_aligned and context.draw_bool(0.4):
        alignment = min(alignment,
                        context.random.choice((1, 2, 4, 8) if context.has_feature("unaligned") else (4, 8)))
    max_index = (REGION_BYTES - size) // alignment
    constant_index = context.random.randint(0, max_index)
    index = generate_index(context, 1 << (max_index - constant_index + 1).bit_length() - 1)
    address = offset_pointer(context, region.base, index, Type(f"[{alignment} x i8]"))
    return Address(
        offset_pointer(context, address, make_constant(I32, constant_index *
                                                       alignment)) if constant_index else address, alignment)


def emit_load(context: Context, region: Region, type: Type, address: Address) -> Value:
    volatile = "volatile " if region.is_writable and context.draw_bool(0.05) else ""
    divergence = Divergence.UNIFORM if region.is_mutable else Divergence.GROUP_UNIFORM
    return flush_denormals(
        context,
        context.builder.emit_value(type, f"load {volatile}{type}, {address}", address.value, divergence=divergence))


def hash_region(context: Context, region: Region) -> None:
    """Hashes a random part of `region`. Hashing all 16 words would take more code than most statements."""
    type = I32 if region.is_word_array else I32.with_length(4)
    hash_value(context, emit_load(context, region, type, generate_address(context, region, type)))


def generate_load(context: Context) -> None:
    """Generates one to four adjacent loads, which the compiler may merge."""
    region = context.random.choice(context.regions)
    type = _choose_access_type(context, region)
    is_small = type.total_bits in (8, 16, 32, 64) and not region.is_word_array
    load_count = context.random.choice((1, 1, 2, 3, 4)) if is_small else 1
    first_address = generate_address(context, region, I8.with_length(load_count * type.total_bits // 8))
    for index in range(load_count):
        address = first_address
        if index:
            address = Address(offset_pointer(context, first_address.value, make_constant(I32, index), type),
                              min(first_address.alignment, type.total_bits // 8))
        context.values.append(emit_load(context, region, type, address))
        if context.draw_bool(0.6):
            hash_value(context, context.values[-1])


def generate_store(context: Context) -> None:
    region = context.random.choice([region for region in context.regions if region.is_writable])
    type = _choose_access_type(context, region)
    value = replace_nan(context, generate_expression(context, type))
    context.builder.append_line(
        f"store {'volatile ' if context.draw_bool(0.05) else ''}{value}, {generate_address(context, region, type)}")


def generate_pointer_select(context: Context) -> None:
    """Adds a region that is a select between two others. Its pointer is flat if their address spaces differ."""
    regions = [region for region in context.regions if not region.is_word_array]
    left, right = context.random.choice(regions), context.random.choice(regions)
    if context.has_feature("flat") and (left.address_space != right.address_space or context.draw_bool(0.5)):
        left, right = cast_to_flat(context, left), cast_to_flat(context, right)
    if left.address_space == right.address_space:
        base = context.builder.emit_select(generate_condition(context, context.choose_divergence()), left.base,
                                           right.base)
        context.regions.append(
            Region(base, left.address_space, left.is_writable and right.is_writable, left.is_mutable or
                   right.is_mutable))


def _choose_ordering(context: Context) -> str:
    scope = context.random.choice(("", 'syncscope("agent") ', 'syncscope("agent") ', 'syncscope("workgroup") '))
    return scope + context.random.choice(("monotonic", "monotonic", "acquire", "release", "acq_rel", "seq_cst"))


def _emit_atomic_rmw(context: Context, opcode: str, address: Address, value: Value) -> Value:
    text = f"atomicrmw {opcode} {address.value}, {value} {_choose_ordering(context)}, align {address.alignment}"
    return context.builder.emit_value(value.type, text, divergence=Divergence.DIVERGENT)


def _choose_atomic_type(context: Context) -> Type:
    return I32 if context.profile.is_r600 else context.random.choice((I32, I32, I64))


def _has_atomic_results(context: Context, region: Region) -> bool:
    return region.address_space == LDS or (region.address_space == GLOBAL and not context.profile.is_r600)


def find_atomic_regions(context: Context) -> list[Region]:
    return [region for region in context.regions if region.is_writable and _has_atomic_results(context, region)]


def generate_uncontended_atomic(context: Context) -> None:
    """Generates an atomic on a region of this lane only, so that its result is deterministic."""
    region, type = context.random.choice(find_atomic_regions(context)), _choose_atomic_type(context)
    if context.has_feature("flat") and context.draw_bool(0.2):
        region = cast_to_flat(context, region)
    address = generate_address(context, region, type, naturally_aligned=True)
    value = generate_expression(context, type, depth=1)
    opcode = context.random.choice((*COMMUTATIVE_ATOMICS, "xchg", "nand", "cmpxchg", "cmpxchg"))
    if opcode != "cmpxchg":
        return hash_value(context, _emit_atomic_rmw(context, opcode, address, value))
    expected = context.builder.emit_select(generate_condition(context, context.choose_divergence()),
                                           emit_load(context, region, type, address), value)
    ordering = _choose_ordering(context)
    text = f"cmpxchg {address.value}, {expected}, {value} {ordering} monotonic, align {address.alignment}"
    pair = context.builder.emit_value(make_struct_type([type, Type("i1", 1)]), text,
                                      divergence=Divergence.DIVERGENT)
    member = context.random.randrange(2)
    hash_value(
        context,
        context.builder.emit_value(type.as_integer(1) if member else type, f"extractvalue {pair}, {member}", pair))


def emit_barrier(context: Context) -> None:
    context.builder.append_line('fence syncscope("workgroup") release')
    context.builder.append_line(f"call void {context.profile.get_intrinsic('s.barrier')}()")
    context.builder.append_line('fence syncscope("workgroup") acquire')


def _generate_contended_atomics(context: Context, region: Region) -> None:
    """Generates one commutative atomic that lanes may execute in any order. For `add`, the returned values are
    checked too: the sum of (old + x)² - old² is independent of the order."""
    type, opcode = _choose_atomic_type(context), context.random.choice((*COMMUTATIVE_ATOMICS, "add", "add", "add"))
    size, builder = type.bits // 8, context.builder
    element_pointer = offset_pointer(context, region.base, generate_index(context, REGION_BYTES // size - 1), type)
    value = generate_expression(context, type, depth=1)
    old_value = _emit_atomic_rmw(context, opcode, Address(element_pointer, size), value)
    if opcode == "add" and _has_atomic_results(context, region):
        new_value = builder.emit_binary("add", old_value, value)
        square_difference = builder.emit_binary("sub", builder.emit_binary("mul", new_value, new_value),
                                                builder.emit_binary("mul", old_value, old_value))
        _emit_atomic_rmw(
            context, "add",
            Address(offset_pointer(context, region.base, make_constant(I32, REGION_BYTES - size)), size),
            square_difference)


def update_shared_region(context: Context, region: Region, local_id: Value) -> None:
    """Generates writes to `region` by a subset of the lanes, between two barriers."""
    builder, uses_atomics = context.builder, context.has_feature("atomics") and context.draw_bool(0.5)
    type = context.random.choice((I8, I32, I32, I64))
    element_index = builder.emit_binary("xor", local_id, make_constant(I32, context.random.randrange(64)))
    value = generate_expression(context, type)
    if uses_atomics:
        is_participating = generate_condition(context, context.choose_divergence())
    else:
        element_count = make_constant(I32, 8 * REGION_BYTES // type.bits)
        is_participating = builder.emit_compare("ult", element_index, element_count)
    emit_barrier(context)
    write_block, join_block = builder.create_block(), builder.create_block()
    builder.emit_branch(is_participating, write_block, join_block)
    builder.enter_block(write_block)
    with context.enter_scope(group_converged=False):
        if uses_atomics:
            _generate_contended_atomics(context, region)
        else:
            address = Address(offset_pointer(context, region.base, element_index, type), type.bits // 8)
            builder.append_line(f"store {value}, {address}")
    builder.emit_jump(join_block)
    builder.enter_block(join_block)
    emit_barrier(context)
    hash_value(context, emit_load(context, region, I32, generate_address(context, region, I32)))


def copy_region(context: Context, base: Value, source: Region, chunk_type: Type) -> None:
    """Copies `source` to the region at `base`, with loads and stores of `chunk_type`."""
    size = chunk_type.total_bits // 8
    for index in range(REGION_BYTES // size):
        chunk_index = make_constant(I32, index)
        value = emit_load(context, source, chunk_type,
                          Address(offset_pointer(context, source.base, chunk_index, chunk_type), min(size, 16)))
        context.builder.append_line(
            f"store {value}, {Address(offset_pointer(context, base, chunk_index, chunk_type), min(size, 16))}")


def create_private_array(context: Context) -> None:
    base = context.builder.allocate_in_entry(f"[{REGION_BYTES // 4} x i32]", 16)
    copy_region(context, base,
                context.random.choice([region for region in context.regions if not region.is_word_array]),
                I32.with_length(16))
    context.regions.append(
        Region(base, PRIVATE, is_writable=True, is_word_array=not context.has_feature("byval") and
               context.draw_bool(0.4)))
