"""Instruments a program so that its reference run fails on undefined behaviour or an unspecified result.

The generator never produces such a program, but reduction can remove the guards that prevent it.
"""
from __future__ import annotations

import re

from builder import Builder
from context import REGION_BYTES
from ir import I1, I32, OPERAND_PATTERN, TYPE_PATTERN, Type, Value, make_constant, make_zero, parse_type
from poison_checks import PoisonTracker

READ, WRITE, ATOMIC = range(3)
GRID_SCOPE, GROUP_SCOPE, LANE_SCOPE = range(3)


class FunctionInstrumenter:
    """Adds the checks to `lines`, the host IR of one function."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.array_sizes: dict[str, Value] = {}
        self.builder = Builder()
        self.builder.name_count = 1 << 30  # avoids collisions with the program's value names

    def emit_assertion(self, condition: Value) -> None:
        if condition.type.length:
            condition = self.builder.emit_call(I1, f"@llvm.vector.reduce.and.{condition.type.suffix}", condition)
        self.builder.append_line(f"call void @wave.require(i1 zeroext {condition.name})")

    def assert_not_nan(self, value: Value) -> None:
        if value.type.is_float:
            self.emit_assertion(self.builder.emit_compare("ord", value, value))

    def emit_access_check(self, address: str, type: Type, line: str, access_kind: int) -> None:
        alignment = re.findall(r"align (\d+)", line)[0]
        size = type.total_bits // 8
        self.builder.append_line(
            f"call void @wave.access(ptr {address}, i32 {size}, i32 {alignment}, i32 {access_kind})")

    def check_memory_access(self, line: str) -> None:
        if match := re.search(rf"= load (?:volatile )?{TYPE_PATTERN}, ptr ([^,]+)", line):
            self.emit_access_check(match[2], parse_type(match[1]), line, READ)
        elif match := re.search(rf"store (?:volatile )?{TYPE_PATTERN} {OPERAND_PATTERN}, ptr ([^,]+)", line):
            self.assert_not_nan(Value(parse_type(match[1]), match[2]))
            self.emit_access_check(match[3], parse_type(match[1]), line, WRITE)
        elif match := re.search(rf"= (?:atomicrmw \w+|cmpxchg) ptr ([^,]+), {TYPE_PATTERN}", line):
            self.emit_access_check(match[1], parse_type(match[2]), line, ATOMIC)

    def check_memory_ranges(self, line: str) -> None:
        builder = self.builder
        for address in re.findall(r"byval\S+ x i32\]\) align 16 ([^,)]+)", line):
            builder.append_line(f"call void @wave.access(ptr {address}, i32 {REGION_BYTES}, i32 16, i32 {READ})")
        if match := re.search(r"call void @llvm\.(memcpy|memmove|memset)\..*, (i\d+) (\S+), i1 ", line):
            length = builder.emit_resize(Value(parse_type(match[2]), match[3]), 32)
            operands = re.findall(r"ptr (?:align (\d+) )?([^,]+),", line)
            for (alignment, address), access_kind in reversed(list(zip(operands, (WRITE, READ)))):
                builder.append_line(
                    f"call void @wave.access(ptr {address}, {length}, i32 {alignment or 1}, i32 {access_kind})")
            if match[1] == "memcpy":
                builder.append_line(
                    f"call void @wave.require_disjoint(ptr {operands[0][1]}, ptr {operands[1][1]}, {length})")

    def declare_private_region(self, address: str, size: Value) -> None:
        self.builder.append_line(f"call void @wave.declare(ptr {address}, {size}, i32 {LANE_SCOPE})")

    def track_stack(self, line: str) -> None:
        """Emits the stack bookkeeping that follows `line`. An array that has a lifetime.start is dead until that
        call."""
        builder = self.builder
        if match := re.search(r"(%\S+) = alloca \[(\d+) x i32\]", line):
            self.array_sizes[match[1]] = make_constant(I32, 4 * int(match[2]))
            has_lifetime_start = any(f"@llvm.lifetime.start.p0(ptr {match[1]})" in other_line
                                     for other_line in self.lines)
            self.declare_private_region(match[1],
                                        make_zero(I32) if has_lifetime_start else self.array_sizes[match[1]])
        elif match := re.search(r"(%\S+) = alloca i32, (i\d+) ([^,]+)", line):
            word_count = builder.emit_resize(Value(parse_type(match[2]), match[3]), 32)
            self.declare_private_region(match[1], builder.emit_binary("mul", word_count, make_constant(I32, 4)))
        elif match := re.search(r"@llvm\.lifetime\.(start|end)\.p0\(ptr (%\S+)\)", line):
            self.declare_private_region(match[2],
                                        self.array_sizes[match[2]] if match[1] == "start" else make_zero(I32))
        elif match := re.search(r"call void @llvm\.stackrestore\.p0\(ptr (\S+)\)", line):
            builder.append_line(f"call void @wave.release_stack(ptr {match[1]})")

    def check_integers(self, line: str) -> None:
        builder = self.builder
        if match := re.search(
                rf"= ([us]div|[us]rem) (?:exact )?{TYPE_PATTERN} {OPERAND_PATTERN}, {OPERAND_PATTERN}", line):
            divisor = Value(parse_type(match[2]), match[4])
            self.emit_assertion(builder.emit_compare("ne", divisor, make_zero(divisor.type)))
            self.emit_assertion(builder.emit_compare("ne", divisor, make_constant(divisor.type, -1)))
        elif match := re.search(r"= (?:extract|insert)element <(\d+) x .*, (i\d+) (\S+)$", line):
            index = Value(parse_type(match[2]), match[3])
            self.emit_assertion(builder.emit_compare("ult", index, make_constant(index.type, int(match[1]))))

    def check_floats(self, line: str) -> None:
        builder = self.builder
        if match := re.search(rf"= bitcast {TYPE_PATTERN} {OPERAND_PATTERN}", line):
            self.assert_not_nan(Value(parse_type(match[1]), match[2]))
        elif match := re.search(
                rf"call .*@llvm.copysign.\w+\({TYPE_PATTERN} {OPERAND_PATTERN}, \1 {OPERAND_PATTERN}", line):
            self.assert_not_nan(Value(parse_type(match[1]), match[3]))
        elif match := re.search(rf"= (fpto[su]i) {TYPE_PATTERN} {OPERAND_PATTERN} to {TYPE_PATTERN}", line):
            value, result_type = Value(parse_type(match[2]), match[3]), parse_type(match[4])
            value = builder.emit_cast("fpext", value, parse_type("double").with_length(value.type.length))
            limit = 1 << min(result_type.bits, 64) - 1
            self.emit_assertion(builder.emit_compare("olt", value, make_constant(value.type, limit)))
            lower_limit = -limit if match[1] == "fptosi" else -1
            self.emit_assertion(builder.emit_compare("ogt", value, make_constant(value.type, lower_limit)))

    def instrument_function(self) -> list[str]:
        header, entry_label, *body = self.lines
        builder, tracker = self.builder, PoisonTracker(self.builder, body)
        if match := re.search(r"byval\S+ x i32\]\) align 16 (%\w+)", header):
            self.declare_private_region(match[1], make_constant(I32, REGION_BYTES))
            builder.append_line(f"call void @wave.access(ptr {match[1]}, i32 {REGION_BYTES}, i32 16, i32 {WRITE})")
        for line in body:
            if line.strip() == "unreachable":
                self.emit_assertion(make_constant(I1, 0))
            self.check_memory_access(line)
            self.check_memory_ranges(line)
            self.check_integers(line)
            self.check_floats(line)
            tracker.track_line(line)
            self.track_stack(line)
        return [header, entry_label, *builder.current_block.lines]


def add_checks(text: str) -> str:
    """Instruments each function of `text`. First inlines `!range` operands that a tool has printed as numbered
    metadata."""
    for name, node in re.findall(r"^(!\d+) = (.*)", text, re.M):
        text = re.sub(rf"!range {name}\b", f"!range {node}", text)
    return re.sub(r"^define .*?^}",
                  lambda match: "\n".join(FunctionInstrumenter(match[0].splitlines()).instrument_function()), text,
                  flags=re.M | re.S)


def _reads_variadic_arguments_in_order(function: str) -> bool:
    indices = re.findall(r"%variadic(\d+) = ", function)
    return not indices or ("@llvm.va_start" in function and indices == list(map(str, range(len(indices)))))


def passes_static_checks(text: str) -> bool:
    """Returns False for defects that a checked run cannot detect: poison and undef constants, barriers without
    fences, and skipped va_args."""
    body = re.sub(r"^@.*", "", text, flags=re.M)
    barrier_pattern = r"call void @llvm\.\w+\.\w+\.barrier"
    fenced_barriers = re.findall(rf"fence .* release\n *{barrier_pattern}.*\n *fence .* acquire", body)
    return (not re.search(r"\b(poison|undef)\b", body) and
            len(fenced_barriers) == len(re.findall(barrier_pattern, body)) and
            all(map(_reads_variadic_arguments_in_order, body.split("\n}"))))
