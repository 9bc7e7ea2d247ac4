"""A complete random program: a kernel, its helper functions, and its dispatch parameters."""
from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import memory
from context import FEATURES, HASH_SLOT, REGION_BYTES, Context, Helper, Region, TargetProfile
from conversions import compute_digest, flush_denormals, hash_value
from expressions import generate_index
from helpers import define_helpers, generate_register_budget
from ir import (CONSTANT, GLOBAL, I32, LDS, PRIVATE, Divergence, Type, Value, make_constant, make_pointer_type,
                make_zero)
from statements import StatementGenerator, declare_variables, generate_body, hash_variables

INPUT_REGION_COUNT = 8  # a power of two, so that a mask bounds the index
MAX_BOUNDARY_WORDS = 48  # per buffer; bounds the generation time for large buffers
GLOBAL_DEFINITION = re.compile(r"^@.*\n", re.M)


class ScalarArgument(NamedTuple):
    type: Type
    data: bytes

    def get_padded_data(self) -> bytes:
        """Returns `data` padded to a power of two: as a kernel argument, a three-element vector has the size of
        four elements."""
        return self.data.ljust(1 << (len(self.data) - 1).bit_length(), b"\0")


@dataclass
class Program:
    """The kernel's parameters are `buffers` followed by `scalars`."""
    kernel: str
    text: str
    wave_size: int
    group_count: int
    group_size: int
    buffers: list[bytes]
    scalars: list[ScalarArgument]


def link_programs(texts: Iterable[str]) -> str:
    """Concatenates `texts` into one module, and removes duplicate definitions of global variables."""
    text = "\n".join(texts)
    return "".join(dict.fromkeys(GLOBAL_DEFINITION.findall(text))) + GLOBAL_DEFINITION.sub("", text)


def _generate_data(random: Random, size: int) -> bytes:
    """Returns `size` random bytes, with some words replaced by boundary values."""
    boundary_words = [random.randbytes(4), bytes(4), b"\xff" * 4, b"\x01\0\0\0", b"\0\0\0\x80", b"\0\0\x80\x3f"]
    data = bytearray(random.randbytes(size))
    for offset in random.sample(range(0, size, 4), min(size // 16, MAX_BOUNDARY_WORDS)):
        data[offset:offset + 4] = random.choice(boundary_words)
    return bytes(data)


class _KernelGenerator:
    """Generates the kernel. Its four buffers hold a hash per lane, the input, a region per lane, and a region per
    work-group."""

    def __init__(self, context: Context, name: str) -> None:
        self.context, self.name = context, name
        self.group_count = context.random.choice((1, 1, 2))
        self.group_size = context.random.choice((64, 64, 64, 64, 128, 96,
                                                 40) if self.group_count == 1 else (64, 64, 32, 24))
        self.input_address_space = context.random.choice((GLOBAL, GLOBAL, CONSTANT))
        self.buffers = [
            Value(make_pointer_type(self.input_address_space if name == "input" else GLOBAL), f"%{name}")
            for name in ("hashes", "input", "own", "shared")
        ]
        types = [I32] + [context.choose_type() for _ in range(context.random.randint(1, 5))]
        self.scalars = [Value(type, f"%a{index}") for index, type in enumerate(types)
                        if type.bits in (8, 16, 32, 64) and type.length != 5]
        self.shared_regions: list[Region] = []

    def set_up_memory(self, group_id: Value, local_id: Value, global_id: Value) -> None:
        context, (_, input_buffer, lane_buffer, shared_buffer) = self.context, self.buffers
        for divergence in (Divergence.GROUP_UNIFORM, Divergence.DIVERGENT):
            base = memory.index_region_array(context, input_buffer,
                                             generate_index(context, INPUT_REGION_COUNT, divergence))
            context.regions.append(Region(base, self.input_address_space, is_writable=False, is_mutable=False))
        lane_base = memory.index_region_array(context, lane_buffer, global_id)
        context.regions += [Region(lane_base, GLOBAL, is_writable=True)] * 2
        if context.has_feature("private") or (context.has_feature("byval") and context.helpers):
            memory.create_private_array(context)
        if context.has_feature("lds"):
            array = memory.define_lds_array(context, f"@{self.name}.own", self.group_size)
            base = memory.index_region_array(context, array, local_id)
            memory.copy_region(context, base, context.regions[2], I32.with_length(16))
            context.regions.append(Region(base, LDS, is_writable=True))
        if context.has_feature("barriers"):
            self.shared_regions.append(
                Region(memory.index_region_array(context, shared_buffer, group_id), GLOBAL, is_writable=False))
        if context.has_feature("barriers") and context.has_feature("lds"):
            self.shared_regions.append(
                Region(memory.define_lds_array(context, f"@{self.name}.shared", 1), LDS, is_writable=False))
            self.initialize_shared_region(self.shared_regions[-1].base, local_id)
        context.regions += self.shared_regions

    def initialize_shared_region(self, base: Value, local_id: Value) -> None:
        context, builder = self.context, self.context.builder
        first_lane_block, join_block = builder.create_block(), builder.create_block()
        builder.emit_branch(builder.emit_compare("eq", local_id, make_zero(I32)), first_lane_block, join_block)
        builder.enter_block(first_lane_block)
        memory.copy_region(context, base, context.regions[0], I32.with_length(16))
        builder.emit_jump(join_block)
        builder.enter_block(join_block)
        memory.emit_barrier(context)

    def define_kernel(self) -> str:
        context, builder = self.context, self.context.builder
        context.wave_converged = True
        context.group_converged = True
        context.has_full_waves = self.group_size % context.wave_size == 0
        group_id = builder.emit_call(I32, context.profile.get_intrinsic("workgroup.id.x"))
        local_id = builder.emit_call(I32, context.profile.get_intrinsic("workitem.id.x"),
                                     divergence=Divergence.DIVERGENT)
        global_id = builder.emit_binary("add",
                                        builder.emit_binary("mul", group_id, make_constant(I32, self.group_size)),
                                        local_id)
        scrambled = builder.emit_binary("mul", global_id,
                                        builder.emit_binary("or", self.scalars[0], make_constant(I32, 1)))
        scrambled = builder.emit_binary("xor", scrambled,
                                        builder.emit_binary("lshr", scrambled, make_constant(I32, 13)))
        context.values += [
            *(flush_denormals(context, scalar) for scalar in self.scalars), group_id, local_id, scrambled
        ]
        self.set_up_memory(group_id, local_id, global_id)
        declare_variables(context, compute_digest(context, context.random.choice(self.scalars)))
        variable_count = len(builder.variables)

        def emit_return() -> None:
            address = memory.Address(memory.offset_pointer(context, self.buffers[0], global_id, I32), 4)
            builder.append_line(f"store {builder.variables[HASH_SLOT]}, {address}")
            builder.append_line("ret void")

        generate_body(context, StatementGenerator(context, emit_return, self.shared_regions, local_id),
                      context.random.choice((4, 8, 12, 16, 24)))
        hash_variables(context, variable_count)
        for region in context.regions:
            if region.is_writable and region.address_space in (LDS, PRIVATE) and context.draw_bool(0.5):
                hash_value(context,
                           memory.emit_load(context, region, I32.with_length(16), memory.Address(region.base, 16)))
        emit_return()
        parameters = [
            f"{buffer.type} {context.random.choice(('', 'noalias '))}{buffer.name}" for buffer in self.buffers
        ]
        max_group_size = context.random.choice((self.group_size, 256, 1024))
        return (f"define amdgpu_kernel void @{self.name}({', '.join(parameters + list(map(str, self.scalars)))}) "
                f"convergent nounwind {generate_register_budget(context)}"
                f'"amdgpu-flat-work-group-size"="1,{max_group_size}" {{\n{builder.format_text()}\n}}\n')


def generate_program(seed: int, profile: TargetProfile) -> Program:
    random = Random(seed)
    feature_probability = random.choice((0.25, 0.5, 0.5, 0.8))
    features = frozenset(feature
                         for feature in FEATURES if random.random() < feature_probability) & profile.features
    signatures: list[Helper] = []
    context, name = Context(random, features, profile, signatures, signatures, {}), f"p{seed}"
    helpers = define_helpers(context, name)
    kernel = _KernelGenerator(context, name)
    body = kernel.define_kernel()
    lane_count = kernel.group_count * kernel.group_size
    buffers = [
        bytes(4 * lane_count), *(_generate_data(random, region_count * REGION_BYTES)
                                 for region_count in (INPUT_REGION_COUNT, lane_count, kernel.group_count))
    ]
    scalars = [
        ScalarArgument(scalar.type, random.randbytes(scalar.type.total_bits // 8)) for scalar in kernel.scalars
    ]
    return Program(name, "\n".join([*context.globals.values(), *helpers, body]), profile.wave_size,
                   kernel.group_count, kernel.group_size, buffers, scalars)
