"""The state of the program generator at the current insertion point."""
from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from builder import Block, Builder
from ir import BFLOAT, DOUBLE, FLOAT, HALF, I1, I16, I32, I64, I8, Divergence, Type, Value, make_integer_type

# Each program enables a random subset of these (swarm testing), which makes rare combinations more likely.
FEATURES = {
    "narrow": "i1, i8 and i16 arithmetic",
    "wide": "i128",
    "odd": "integers of odd widths",
    "float": "float",
    "double": "double",
    "fma": "fused multiply-add",
    "half": "half",
    "bfloat": "bfloat",
    "vectors": "vectors of 2 to 16 elements",
    "division": "integer division and remainder",
    "wide-division": "division of more than 64 bits",
    "intrinsics": "generic integer intrinsics and reductions",
    "loops": "loops, breaks and continues",
    "switches": "switches",
    "returns": "early returns",
    "irreducible": "irreducible loops",
    "lanes": "ballot, readlane, readfirstlane, writelane and mbcnt",
    "permutes": "bpermute and DPP",
    "lds": "LDS",
    "barriers": "shared memory, synchronised by barriers",
    "private": "private arrays",
    "flat": "flat pointers",
    "unaligned": "accesses below their natural alignment",
    "atomics": "atomics",
    "calls": "direct calls",
    "indirect": "indirect calls",
    "recursion": "recursive calls",
    "pressure": "high register pressure",
    "poison": "poison-generating flags, ranges and freeze",
    "lifetimes": "private arrays between lifetime markers",
    "dynamic-allocas": "allocas of variable size, stacksave and stackrestore",
    "memory-intrinsics": "memcpy, memmove and memset",
    "byval": "byval arguments",
    "varargs": "variadic functions",
    "inreg": "inreg arguments",
    "tail-calls": "tail and musttail calls",
    "callee-lds": "LDS variables that called functions use",
    "inlining": "alwaysinline functions",
    "register-budgets": "attributes that limit a function's registers",
}
R600_INTRINSICS = {"workitem.id.x": "read.tidig.x", "workgroup.id.x": "read.tgid.x", "s.barrier": "group.barrier"}
HASH_SLOT = 0  # slot of the variable that accumulates the hash of all checked values
REGION_BYTES = 64  # fits the widest access, <16 x i32>
MAX_GROUP_SIZE = 128  # work-items; equals kMaxLanes in wave.c
MAX_VECTOR_BITS = 256  # limits the code size of a vector operation to eight dwords


class TargetProfile(NamedTuple):
    """The wave size and the features that a program may assume of its target processors."""
    wave_size: int
    features: frozenset[str]
    is_r600: bool = False

    def get_intrinsic(self, amdgcn_name: str) -> str:
        return f"@llvm.r600.{R600_INTRINSICS[amdgcn_name]}" if self.is_r600 else f"@llvm.amdgcn.{amdgcn_name}"


class Region(NamedTuple):
    """REGION_BYTES of initialised memory, aligned to 16 bytes. A writable region is accessed by only one lane."""
    base: Value
    address_space: int
    is_writable: bool
    is_mutable: bool = True
    is_word_array: bool = False  # accessed as [16 x i32], so that it can be promoted to registers


class Helper(NamedTuple):
    """The signature and attributes of a generated non-kernel function."""
    name: str
    parameters: list[Type]
    attributes: list[str]  # one for each parameter, or an empty string
    results: list[Type]  # the first is the hash; multiple results are returned as a struct
    address_space: int | None  # of the writable region argument; None if there is none
    is_byval: bool  # the region argument is passed by value
    variadic_types: list[Type]
    is_convergent: bool
    is_recursive: bool  # if true, the first parameter is the remaining recursion depth


class Loop(NamedTuple):
    latch: Block
    exit: Block
    group_converged: bool


@dataclass
class Context:
    random: Random
    features: frozenset[str]
    profile: TargetProfile
    helpers: list[Helper]  # the functions that this function may call
    defined_helpers: list[Helper]
    globals: dict[str, str]  # maps each global variable's name to its definition
    builder: Builder = field(default_factory=Builder)
    values: list[Value] = field(default_factory=list)  # the values that dominate the insertion point
    regions: list[Region] = field(default_factory=list)
    assignable_slots: list[int] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    dead_arrays: list[tuple[Value, int]] = field(default_factory=list)  # (alloca, bytes) after lifetime.end
    caller_region: Region | None = None  # the region argument, if it is outside this function's frame
    statement_budget: int = 0  # number of statements left to generate
    nesting_depth: int = 0
    wave_converged: bool = False  # the set of active lanes is well defined
    group_converged: bool = False  # all lanes of the work-group are active
    has_full_waves: bool = False  # the work-group size is a multiple of the wave size

    @property
    def wave_size(self) -> int:
        return self.profile.wave_size

    def has_feature(self, feature: str) -> bool:
        return feature in self.features

    def draw_bool(self, probability: float) -> bool:
        """Returns True with the given probability."""
        return self.random.random() < probability

    def choose_divergence(self) -> Divergence:
        return self.random.choice(
            (Divergence.GROUP_UNIFORM, Divergence.UNIFORM, Divergence.DIVERGENT, Divergence.DIVERGENT))

    def choose_integer_type(self) -> Type:
        types = [I32, I32, I32, I64] + [I1, I8, I16, I16] * self.has_feature("narrow")
        types += [make_integer_type(128)] * self.has_feature("wide")
        if self.has_feature("odd") and self.draw_bool(0.25):
            return make_integer_type(
                self.random.choice((2, 3, 7, 9, 15, 17, 24, 24, 31, 33, 48, 48, 63, 65, 96, 127)))
        return self.random.choice(types)

    def get_float_types(self) -> list[Type]:
        has_feature = self.has_feature
        return ([FLOAT, FLOAT] * has_feature("float") + [DOUBLE] * has_feature("double") +
                [HALF] * has_feature("half") + [BFLOAT] * has_feature("bfloat"))

    def choose_scalar_type(self) -> Type:
        float_types = self.get_float_types()
        return self.random.choice(
            float_types) if float_types and self.draw_bool(0.4) else self.choose_integer_type()

    def choose_vector_length(self, element: Type) -> int:
        lengths = (2, 2, 2, 2, 3, 4, 4, 5, 8, 16)
        return self.random.choice(
            [length for length in lengths if length * max(element.bits, 16) <= MAX_VECTOR_BITS])

    def choose_type(self) -> Type:
        type = self.choose_scalar_type()
        return type.with_length(
            self.choose_vector_length(type)) if self.has_feature("vectors") and self.draw_bool(0.3) else type

    @contextmanager
    def enter_scope(self, group_converged: bool = True, wave_converged: bool = True) -> Iterator[None]:
        """Opens a scope whose values and regions do not dominate the code after it. A false argument clears that
        convergence guarantee within the scope."""
        value_count, region_count = len(self.values), len(self.regions)
        was_wave_converged, was_group_converged = self.wave_converged, self.group_converged
        self.group_converged &= group_converged
        self.wave_converged &= wave_converged
        self.nesting_depth += 1
        yield
        self.nesting_depth -= 1
        del self.values[value_count:], self.regions[region_count:]
        self.wave_converged, self.group_converged = was_wave_converged, was_group_converged
