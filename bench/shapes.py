#!/usr/bin/env python3
"""Generates stress inputs: IR on which compilers tend to take super-linear time. Its length is linear in SIZE."""
import argparse
from collections.abc import Callable, Iterable, Iterator

Lines = Iterator[str]
GENERATORS: dict[str, Callable[[int], Lines]] = {}
GLOBAL_POINTER = "ptr addrspace(1)"
# Nesting depths stay below the compiler's documented limits; a larger size gives more nests in sequence.
IF_NEST_DEPTH = 500
LOOP_NEST_DEPTH = 100
CYCLE_BLOCK_COUNT = 100

# The size that gives about a million instructions, or that approaches a limit such as the scratch size.
MAX_SIZES = {
    "huge-block": 330_000,
    "if-chain": 160_000,
    "nested-ifs": 160_000,
    "nested-loops": 140_000,
    "huge-switch": 330_000,
    "irreducible": 200_000,
    "many-phis": 15_000,
    "live-values": 30_000,
    "live-across": 30_000,
    "many-allocas": 110_000,
    "many-invariants": 250_000,
    "many-waterfalls": 60_000,
    "wide-value": 60_000,
    "one-array": 200_000,
    "deep-calls": 8_000,
    "many-kernels": 160_000,
    "huge-initializer": 330_000,
}


def register_module_generator(generator: Callable[[int], Lines]) -> Callable[[int], Lines]:
    """Registers `generator` under its command-line name: `generate_if_chain` becomes `if-chain`."""
    GENERATORS[generator.__name__.removeprefix("generate_").replace("_", "-")] = generator
    return generator


def wrap_in_kernel(body: Iterable[str], name: str = "test") -> Lines:
    """Wraps `body` in a kernel. It may use the divergent %p and %x and the uniform %base and %n, and must define
    %result."""
    yield f"define amdgpu_kernel void @{name}({GLOBAL_POINTER} %base, i32 %n) {{"
    yield "entry:"
    yield "%id = call i32 @llvm.amdgcn.workitem.id.x()"
    yield f"%p = getelementptr i32, {GLOBAL_POINTER} %base, i32 %id"
    yield f"%x = load i32, {GLOBAL_POINTER} %p"
    yield from body
    yield f"store i32 %result, {GLOBAL_POINTER} %p"
    yield "ret void"
    yield "}"


def register_kernel_generator(generate_body: Callable[[int], Lines]) -> Callable[[int], Lines]:
    def generate_kernel(size: int) -> Lines:
        return wrap_in_kernel(generate_body(size))

    generate_kernel.__name__ = generate_body.__name__
    return register_module_generator(generate_kernel)


def generate_reduction(prefix: str, order: Iterable[int]) -> Lines:
    """Defines %result as a reduction of the values %<prefix><i>, for each i in `order`."""
    last_value = "%x"
    for i in order:
        yield f"%m{i} = mul i32 {last_value}, 31"
        yield f"%f{i} = xor i32 %m{i}, %{prefix}{i}"
        last_value = f"%f{i}"
    yield f"%result = add i32 {last_value}, 1"


@register_kernel_generator
def generate_huge_block(size: int) -> Lines:
    yield "%v0 = add i32 %x, 1"
    for i in range(size):
        yield f"%a{i} = mul i32 %v{i}, %v{max(i - 7, 0)}"
        yield f"%b{i} = lshr i32 %v{i}, {i % 31 + 1}"
        yield f"%v{i + 1} = xor i32 %a{i}, %b{i}"
    yield f"%result = add i32 %v{size}, 1"


@register_kernel_generator
def generate_if_chain(size: int) -> Lines:
    """Sequential ifs with alternately divergent and uniform conditions."""
    yield from ("br label %join0", "join0:", "%v0 = add i32 %x, 1")
    for i in range(size):
        yield f"%c{i} = icmp ugt i32 {'%n' if i % 2 else f'%v{i}'}, {i}"
        yield f"br i1 %c{i}, label %then{i}, label %join{i + 1}"
        yield f"then{i}:"
        yield f"%w{i} = mul i32 %v{i}, {2 * i + 3}"
        yield f"store volatile i32 %w{i}, {GLOBAL_POINTER} %p"
        yield f"br label %join{i + 1}"
        yield f"join{i + 1}:"
        yield f"%v{i + 1} = phi i32 [%v{i}, %join{i}], [%w{i}, %then{i}]"
    yield f"%result = add i32 %v{size}, 1"


def split_into_chunks(size: int, chunk_size: int) -> Iterator[range]:
    """Splits range(`size`) into consecutive ranges of at most `chunk_size` indices."""
    return (range(first, min(first + chunk_size, size)) for first in range(0, size, chunk_size))


@register_kernel_generator
def generate_nested_ifs(size: int) -> Lines:
    last_value = "%x"
    for nest in split_into_chunks(size, IF_NEST_DEPTH):
        yield f"br label %in{nest[0]}"
        for i in nest:
            yield f"in{i}:"
            yield f"%v{i} = load volatile i32, {GLOBAL_POINTER} %p"
            yield f"%c{i} = icmp ugt i32 %v{i}, {i}"
            yield f"br i1 %c{i}, label %{f'in{i + 1}' if i != nest[-1] else f'core{i}'}, label %out{i}"
        predecessor = f"core{nest[-1]}"
        yield f"{predecessor}:"
        for i in reversed(nest):
            yield f"br label %out{i}"
            yield f"out{i}:"
            yield f"%q{i} = phi i32 [%v{i}, %in{i}], [{last_value}, %{predecessor}]"
            yield f"%r{i} = mul i32 %q{i}, 3"
            last_value, predecessor = f"%r{i}", f"out{i}"
    yield f"%result = add i32 {last_value}, 1"


@register_kernel_generator
def generate_nested_loops(size: int) -> Lines:
    predecessor = "entry"
    for nest in split_into_chunks(size, LOOP_NEST_DEPTH):
        for i in nest:
            yield from (f"br label %head{i}", f"head{i}:",
                        f"%i{i} = phi i32 [0, %{predecessor}], [%next{i}, %latch{i}]")
            predecessor = f"head{i}"
        for i in reversed(nest):
            yield from (f"br label %latch{i}", f"latch{i}:")
            yield f"store volatile i32 %i{i}, {GLOBAL_POINTER} %p"
            yield f"%next{i} = add i32 %i{i}, 1"
            yield f"%c{i} = icmp ult i32 %next{i}, {'%n' if i % 2 else '%x'}"
            yield from (f"br i1 %c{i}, label %head{i}, label %after{i}", f"after{i}:")
            predecessor = f"after{i}"
    yield "%result = add i32 %next0, 1"


@register_kernel_generator
def generate_huge_switch(size: int) -> Lines:
    yield "switch i32 %x, label %exit ["
    yield from (f"i32 {3 * i}, label %case{i}" for i in range(size))
    yield "]"
    for i in range(size):
        yield from (f"case{i}:", f"%v{i} = mul i32 %id, {i + 5}", "br label %exit")
    yield "exit:"
    yield "%result = phi i32 [0, %entry]" + "".join(f", [%v{i}, %case{i}]" for i in range(size))


@register_kernel_generator
def generate_irreducible(size: int) -> Lines:
    """Cycles of blocks in which every block is both an entry and an exit."""
    last_value, predecessor = "%id", "entry"
    for cycle in split_into_chunks(size, CYCLE_BLOCK_COUNT):
        exit_label = f"exit{cycle[0]}"
        yield f"switch i32 %x, label %ring{cycle[0]} ["
        yield from (f"i32 {i}, label %ring{i}" for i in cycle[1:])
        yield "]"
        for previous_index, i, next_index in zip([cycle[-1], *cycle], cycle, [*cycle[1:], cycle[0]]):
            yield f"ring{i}:"
            yield f"%v{i} = phi i32 [{last_value}, %{predecessor}], [%w{previous_index}, %ring{previous_index}]"
            yield f"%w{i} = add i32 %v{i}, {i + 1}"
            yield f"%c{i} = icmp ult i32 %w{i}, %n"
            yield f"br i1 %c{i}, label %ring{next_index}, label %{exit_label}"
        yield f"{exit_label}:"
        yield f"%r{cycle[0]} = phi i32 " + ", ".join(f"[%w{i}, %ring{i}]" for i in cycle)
        last_value, predecessor = f"%r{cycle[0]}", exit_label
    yield f"%result = add i32 {last_value}, 1"


@register_kernel_generator
def generate_many_phis(size: int) -> Lines:
    """One loop whose phis rotate their values on each iteration."""
    yield from ("br label %loop", "loop:")
    yield from (f"%v{i} = phi i32 [{i}, %entry], [%v{i + 1}, %loop]" for i in range(size))
    yield f"%v{size} = add i32 %v0, %x"
    yield from (f"%c = icmp ult i32 %v{size}, %n", "br i1 %c, label %loop, label %exit", "exit:")
    yield from generate_reduction("v", range(size))


@register_kernel_generator
def generate_live_values(size: int) -> Lines:
    yield from (f"%v{i} = load volatile i32, {GLOBAL_POINTER} %p" for i in range(size))
    yield from generate_reduction("v", reversed(range(size)))


def generate_conditional_stores(count: int) -> Lines:
    for i in range(count):
        yield from (f"%c{i} = icmp eq i32 %x, {i}", f"br i1 %c{i}, label %then{i}, label %join{i}", f"then{i}:")
        yield from (f"store volatile i32 {i}, {GLOBAL_POINTER} %p", f"br label %join{i}", f"join{i}:")


@register_kernel_generator
def generate_live_across(size: int) -> Lines:
    """`size` values that are live across `size` ifs."""
    yield from (f"%v{i} = load volatile i32, {GLOBAL_POINTER} %p" for i in range(size))
    yield from generate_conditional_stores(size)
    yield from generate_reduction("v", range(size))


@register_kernel_generator
def generate_many_allocas(size: int) -> Lines:
    """Like unoptimised IR: each alloca is stored in the entry block and loaded after many branches."""
    yield from (f"%a{i} = alloca i32, addrspace(5)" for i in range(size))
    yield from (f"store i32 %id, ptr addrspace(5) %a{i}" for i in range(size))
    yield from generate_conditional_stores(size)
    yield from (f"%v{i} = load i32, ptr addrspace(5) %a{i}" for i in range(size))
    yield from generate_reduction("v", range(size))


@register_kernel_generator
def generate_many_invariants(size: int) -> Lines:
    yield from ("br label %loop", "loop:", f"%i = phi i32 [0, %entry], [%result, %join{size - 1}]")
    yield from generate_conditional_stores(size)
    yield from ("%result = add i32 %i, 1", "%more = icmp ult i32 %result, %n")
    yield from ("br i1 %more, label %loop, label %exit", "exit:")


@register_kernel_generator
def generate_many_waterfalls(size: int) -> Lines:
    yield from (f"%buffer = load <4 x i32>, {GLOBAL_POINTER} %p", "switch i32 %n, label %exit [")
    yield from (f"i32 {3 * i}, label %case{i}" for i in range(size))
    yield "]"
    for i in range(size):
        yield f"case{i}:"
        yield f"call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %buffer, i32 {4 * i}, i32 0, i32 0)"
        yield "br label %exit"
    yield from ("exit:", "%result = add i32 %x, 1")


@register_kernel_generator
def generate_wide_value(size: int) -> Lines:
    array_type = f"[{size} x i32]"
    yield f"%v0 = insertvalue {array_type} poison, i32 %x, 0"
    yield from (f"%v{i} = insertvalue {array_type} %v{i - 1}, i32 %id, {i}" for i in range(1, size))
    yield from (f"store {array_type} %v{size - 1}, {GLOBAL_POINTER} %base", "%result = add i32 %x, 1")


@register_kernel_generator
def generate_one_array(size: int) -> Lines:
    """Loads and stores at constant offsets from two pointers that may alias."""
    for i in range(size):
        yield f"%from{i} = getelementptr i32, {GLOBAL_POINTER} {'%p' if i % 4 else '%base'}, i32 {i}"
        yield f"%v{i} = load i32, {GLOBAL_POINTER} %from{i}"
        yield f"%w{i} = add i32 %v{i}, %x"
        yield f"%to{i} = getelementptr i32, {GLOBAL_POINTER} %p, i32 {size + i * 7 % size}"
        yield f"store i32 %w{i}, {GLOBAL_POINTER} %to{i}"
    yield "%result = add i32 %x, 1"


@register_module_generator
def generate_deep_calls(size: int) -> Lines:
    yield from wrap_in_kernel(["%result = call i32 @f0(i32 %x)"])
    for i in range(size):
        yield f"define internal i32 @f{i}(i32 %a) noinline {{"
        yield from (f"%b = call i32 @f{i + 1}(i32 %a)", f"%c = mul i32 %b, {i + 3}", "ret i32 %c", "}")
    yield f"define internal i32 @f{size}(i32 %a) noinline {{ ret i32 %a }}"


@register_module_generator
def generate_many_kernels(size: int) -> Lines:
    for i in range(size):
        yield from wrap_in_kernel([f"%result = mul i32 %x, {i + 3}"], f"test{i}")


@register_module_generator
def generate_huge_initializer(size: int) -> Lines:
    struct_type = f"{{i32, i16, {GLOBAL_POINTER}}}"
    yield "@anchor = addrspace(1) global i32 0"
    yield f"@table = addrspace(1) constant [{size} x {struct_type}] ["
    yield ",\n".join(f"{struct_type} {{i32 {i}, i16 7, {GLOBAL_POINTER} @anchor}}" for i in range(size))
    yield "]"
    yield from wrap_in_kernel([
        f"%q = getelementptr {struct_type}, {GLOBAL_POINTER} @table, i32 %x",
        f"%result = load i32, {GLOBAL_POINTER} %q"
    ])


def generate_module(name: str, size: int) -> str:
    header = ['target triple = "amdgcn-amd-amdhsa"', "declare i32 @llvm.amdgcn.workitem.id.x()"]
    return "\n".join([*header, *GENERATORS[name](size), ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=GENERATORS)
    parser.add_argument("size", type=int)
    options = parser.parse_args()
    if options.size < 1:
        parser.error(f"size must be at least 1, not {options.size}")
    print(generate_module(options.shape, options.size), end="")


if __name__ == "__main__":
    main()
