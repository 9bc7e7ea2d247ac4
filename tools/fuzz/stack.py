"""Private arrays with a limited lifetime: allocas between lifetime markers, and dynamic allocas."""
from __future__ import annotations

from collections.abc import Callable

from context import REGION_BYTES, Context, Region
from conversions import generate_constant, hash_value
from expressions import generate_condition, generate_expression, generate_index
from ir import I32, I8, PRIVATE, Divergence, Value, make_constant, make_pointer_type
from memory import Address, copy_region, emit_load, hash_region, index_region_array, offset_pointer
from memory_intrinsics import call_memory_intrinsic, generate_length, generate_offset_address

WORD_COUNT = REGION_BYTES // 4


def initialize_region(context: Context, base: Value) -> None:
    sources = [region for region in context.regions if not region.is_word_array]
    if not sources:
        type = I32.with_length(WORD_COUNT)
        words = context.builder.emit_binary("xor", generate_expression(context, type, depth=0),
                                            generate_constant(context, type))
        context.builder.append_line(f"store {words}, {Address(base, 16)}")
    elif context.has_feature("memory-intrinsics") and context.draw_bool(0.5):
        call_memory_intrinsic(context, "memmove", Address(base, 16),
                              Address(context.random.choice(sources).base, 16), make_constant(I32, REGION_BYTES))
    else:
        copy_region(context, base, context.random.choice(sources), I32.with_length(WORD_COUNT))


def _initialize_large_array(context: Context, array: Value, size: int) -> Value:
    """Initialises the `size` bytes of `array` with a memset and a memmove. Returns a pointer to a random region in
    it."""
    call_memory_intrinsic(context, "memset", Address(array, 16), generate_expression(context, I8, depth=0),
                          make_constant(I32, size))
    initialize_region(context, index_region_array(context, array, generate_index(context, size // REGION_BYTES)))
    max_offset = context.random.randint(1, REGION_BYTES)
    destination, source = (generate_offset_address(context, array, 0, max_offset) for _ in range(2))
    call_memory_intrinsic(context, "memmove", destination, source, generate_length(context, size - max_offset))
    return index_region_array(context, array, generate_index(context, size // REGION_BYTES))


def generate_lifetime_scope(context: Context, generate_body: Callable[[], None]) -> None:
    """Calls `generate_body` between the lifetime markers of a new or reused alloca. A break or a return skips the
    end marker."""
    builder = context.builder
    if context.dead_arrays and context.draw_bool(0.3):
        array, size = context.dead_arrays.pop()
    else:
        is_large = context.has_feature(
            "memory-intrinsics") and not context.profile.is_r600 and not context.loops and context.draw_bool(0.3)
        size = REGION_BYTES * (context.random.randint(2, 6) if is_large else 1)
        array = builder.allocate_in_entry(f"[{size // 4} x i32]", context.random.choice((16, 16, 32)))
    builder.append_line(f"call void @llvm.lifetime.start.p{PRIVATE}({array})")
    with context.enter_scope():
        base = array
        if size > REGION_BYTES:
            base = _initialize_large_array(context, array, size)
        else:
            initialize_region(context, array)
        region = Region(base, PRIVATE, is_writable=True, is_word_array=context.draw_bool(0.3))
        context.regions.append(region)
        generate_body()
        hash_region(context, region)
    builder.append_line(f"call void @llvm.lifetime.end.p{PRIVATE}({array})")
    context.dead_arrays.append((array, size))


def generate_dynamic_alloca(context: Context, generate_body: Callable[[], None]) -> None:
    """Calls `generate_body` in the scope of a dynamic alloca. The last word is a canary that detects overlapping
    allocations."""
    builder = context.builder
    saved_stack_pointer = builder.emit_call(make_pointer_type(PRIVATE), f"@llvm.stacksave.p{PRIVATE}",
                                            divergence=Divergence.DIVERGENT)
    with context.enter_scope():
        last_index = builder.emit_binary("add", generate_index(context, 16), make_constant(I32, WORD_COUNT))
        word_count = builder.emit_resize(builder.emit_binary("add", last_index, make_constant(I32, 1)),
                                         context.random.choice((32, 64)))
        text = f"alloca i32, {word_count}, align {context.random.choice((16, 16, 64))}, addrspace({PRIVATE})"
        region = Region(builder.emit_value(make_pointer_type(PRIVATE), text, divergence=Divergence.DIVERGENT),
                        PRIVATE, is_writable=True)
        last_word = Address(offset_pointer(context, region.base, last_index, I32), 4)
        builder.append_line(f"store {generate_expression(context, I32, depth=0)}, {last_word}")
        initialize_region(context, region.base)
        context.regions.append(region)

        def finish_scope(restores_stack: bool) -> None:
            with context.enter_scope():
                generate_body()
            hash_region(context, region)
            hash_value(context, emit_load(context, region, I32, last_word))
            if restores_stack:
                builder.append_line(f"call void @llvm.stackrestore.p{PRIVATE}({saved_stack_pointer})")

        if context.draw_bool(0.6):
            return finish_scope(bool(context.loops) or context.draw_bool(0.8))
        # The lanes in one branch release the array while those in the other branch still use it.
        branch_blocks, join_block = [builder.create_block(), builder.create_block()], builder.create_block()
        builder.emit_branch(generate_condition(context, context.choose_divergence()), *branch_blocks)
        for branch_block in branch_blocks:
            builder.enter_block(branch_block)
            with context.enter_scope(group_converged=False):
                finish_scope(bool(context.loops) or context.draw_bool(0.8))
            builder.emit_jump(join_block)
        builder.enter_block(join_block)
