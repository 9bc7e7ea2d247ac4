"""Tracks poison through a function in a checked reference run.

Each value that may be poison gets a shadow i1, which is true if none of its elements is poison. An instruction with
side effects asserts the shadows of its operands. Freezing poison gives bits that differ between runs.
"""
from __future__ import annotations

import re

import poison
from builder import Builder
from ir import FLAT, I1, I64, OPERAND_PATTERN, TYPE_PATTERN, Value, make_constant, make_pointer_type, parse_type

NAME_PATTERN = re.compile(r"%[\w.]+")
DEFINITION_PATTERN = re.compile(r"\s*(%[\w.]+) = (\w+)")
FLAGS_PATTERN = r"((?:(?:nuw|nsw|exact|disjoint|nneg|samesign) )*)"
SIDE_EFFECT_PATTERN = re.compile(r"^\s*(store|br|switch|ret|call) |= (load|atomicrmw|cmpxchg|alloca|va_arg) "
                                 r"|call (?![^@]*@llvm\.)")
DEFINED = make_constant(I1, 1)


def _build_operand_checks(builder: Builder, line: str) -> list[Value]:
    if match := re.search(rf"= (add|sub|mul|or|shl|lshr|ashr|[us]div|icmp) {FLAGS_PATTERN}(?:\w+ )?"
                          rf"{TYPE_PATTERN} {OPERAND_PATTERN}, {OPERAND_PATTERN}", line):
        type = parse_type(match[3])
        return poison.build_binary_checks(builder, match[1], match[2].split(), Value(type, match[4]),
                                          Value(type, match[5]))
    if match := re.search(
            rf"= (?:trunc|zext|uitofp) {FLAGS_PATTERN}{TYPE_PATTERN} {OPERAND_PATTERN} to {TYPE_PATTERN}", line):
        return poison.build_cast_checks(builder, match[1].split(), Value(parse_type(match[2]), match[3]),
                                        parse_type(match[4]).bits)
    if match := re.search(rf"@llvm\.(abs|ctlz|cttz)\.\w+\({TYPE_PATTERN} {OPERAND_PATTERN}, i1 (?:true|-1)\)",
                          line):
        return [poison.build_intrinsic_check(builder, match[1], Value(parse_type(match[2]), match[3]))]
    return []


def _build_result_checks(builder: Builder, line: str, name: str) -> list[Value]:
    if match := re.search(r"range(?:\(| !\{)(i\d+) (-?\d+), (?:i\d+ )?(-?\d+)", line):
        return [poison.build_range_check(builder, Value(parse_type(match[1]), name), int(match[2]), int(match[3]))]
    if match := re.search(r"= getelementptr inbounds (nuw )?[^,]+, ptr ([%@][\w.]+),", line):
        base, result = Value(make_pointer_type(FLAT), match[2]), Value(make_pointer_type(FLAT), name)
        is_in_bounds = builder.emit_call(I1, "@wave.is_in_bounds", base, result)
        return [is_in_bounds, builder.emit_compare("uge", result, base)] if match[1] else [is_in_bounds]
    return []


class PoisonTracker:
    """Instruments one function. Every phi and every phi operand gets a shadow, because the operands may be defined
    later in the text."""

    def __init__(self, builder: Builder, lines: list[str]) -> None:
        self.builder = builder
        self.shadows: dict[str, Value] = {}
        defined_names = {match[1] for line in lines if (match := DEFINITION_PATTERN.match(line))}
        self.phi_operands = {name for line in lines if " = phi " in line
                             for name in NAME_PATTERN.findall(line)} & defined_names

    def get_shadow(self, name: str) -> Value:
        return self.shadows.get(name, DEFINED)

    def emit_assertion(self, condition: Value) -> None:
        self.builder.append_line(f"call void @wave.require(i1 zeroext {condition.name})")

    def track_phi(self, line: str, name: str) -> None:
        incoming = [f"[ {f'{value}.defined' if value in self.phi_operands else 'true'}, {block} ]"
                    for value, block in re.findall(rf"\[ {OPERAND_PATTERN}, (%[\w.]+) \]", line)]
        self.shadows[name] = Value(I1, f"{name}.defined")
        self.builder.append_line(line)
        self.builder.append_line(f"{name}.defined = phi i1 {', '.join(incoming)}")

    def track_freeze(self, name: str, value: Value) -> None:
        builder = self.builder
        bits = builder.emit_resize(builder.emit_call(I64, "@wave.get_arbitrary_bits"), value.type.total_bits)
        arbitrary = builder.emit_cast("bitcast", bits, value.type)
        builder.append_line(f"{name} = select {self.get_shadow(value.name)}, {value}, {arbitrary}")

    def track_line(self, line: str) -> None:
        """Emits `line` with the instructions that compute and assert its shadows."""
        builder, definition = self.builder, DEFINITION_PATTERN.match(line)
        name, opcode = definition.groups() if definition else ("", "")
        if opcode == "phi":
            return self.track_phi(line, name)
        conditions = [self.shadows[operand] for operand in NAME_PATTERN.findall(line) if operand in self.shadows]
        if conditions and SIDE_EFFECT_PATTERN.search(line):
            self.emit_assertion(poison.build_conjunction(builder, conditions))
            conditions = []
        elif opcode in ("udiv", "sdiv", "urem", "srem"):
            self.emit_assertion(self.get_shadow(line.split()[-1]))
        if match := re.search(rf"= freeze {TYPE_PATTERN} {OPERAND_PATTERN}", line):
            self.track_freeze(name, Value(parse_type(match[1]), match[2]))
            conditions = []
        else:
            builder.append_line(line)
        if conditions and (match := re.search(rf"= select i1 (\S+), (?:{TYPE_PATTERN}|ptr) {OPERAND_PATTERN}, "
                                              rf"(?:{TYPE_PATTERN}|ptr) {OPERAND_PATTERN}", line)):
            selected_shadow = builder.emit_select(Value(I1, match[1]), self.get_shadow(match[3]),
                                                  self.get_shadow(match[5]))
            conditions = [self.get_shadow(match[1]), selected_shadow]
        if name:
            conditions += _build_operand_checks(builder, line) + _build_result_checks(builder, line, name)
        if conditions and "@wave.workitem.id" in line:  # its result is noundef
            self.emit_assertion(poison.build_conjunction(builder, conditions))
        if name and (conditions or name in self.phi_operands):
            builder.append_line(f"{name}.defined = and {poison.build_conjunction(builder, conditions)}, true")
            self.shadows[name] = Value(I1, f"{name}.defined")
