"""Builds one function in SSA form. Variables are numbered slots; a phi merges their values at a join block."""
from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ir import I1, PRIVATE, Divergence, Type, Value, make_pointer_type


@dataclass
class Block:
    name: str
    incoming_edges: list[tuple[str, list[Value]]] = field(default_factory=list)  # (predecessor, variables)
    phis: list[tuple[int, Value]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def format_text(self) -> str:
        phis = [f"{phi.name} = phi {phi.type} " +
                ", ".join(f"[ {variables[slot].name}, %{name} ]" for name, variables in self.incoming_edges)
                for slot, phi in self.phis]
        return "\n  ".join([f"{self.name}:", *phis, *self.lines])


class Builder:
    """Emits instructions as text. Blocks are printed in the order of the `enter_block` calls."""

    def __init__(self) -> None:
        self.name_count = 0
        self.current_block = Block("entry")
        self.blocks = [self.current_block]
        self.variables: list[Value] = []

    def format_text(self) -> str:
        return "\n".join(block.format_text() for block in self.blocks)

    def create_name(self, prefix: str) -> str:
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def append_line(self, line: str) -> None:
        self.current_block.lines.append(line)

    def emit_value(self, type: Type, text: str, *operands: Value,
                   divergence: Divergence = Divergence.GROUP_UNIFORM) -> Value:
        """Appends the instruction `text`. The divergence of its result is the maximum of `divergence` and that of
        `operands`."""
        result = Value(type, self.create_name("%v"),
                       max([divergence, *(operand.divergence for operand in operands)]))
        self.append_line(f"{result.name} = {text}")
        return result

    def allocate_in_entry(self, type: str, alignment: int) -> Value:
        result = Value(make_pointer_type(PRIVATE), self.create_name("%v"), Divergence.DIVERGENT)
        self.blocks[0].lines.insert(0, f"{result.name} = alloca {type}, align {alignment}, addrspace({PRIVATE})")
        return result

    def emit_binary(self, opcode: str, left: Value, right: Value) -> Value:
        return self.emit_value(left.type, f"{opcode} {left}, {right.name}", left, right)

    def emit_compare(self, predicate: str, left: Value, right: Value) -> Value:
        opcode = "fcmp" if left.type.is_float else "icmp"
        return self.emit_value(I1.with_length(left.type.length), f"{opcode} {predicate} {left}, {right.name}", left,
                               right)

    def emit_select(self, condition: Value, true_value: Value, false_value: Value) -> Value:
        return self.emit_value(true_value.type, f"select {condition}, {true_value}, {false_value}", condition,
                               true_value, false_value)

    def emit_cast(self, opcode: str, value: Value, type: Type) -> Value:
        return value if value.type == type else self.emit_value(type, f"{opcode} {value} to {type}", value)

    def emit_resize(self, value: Value, bits: int, extension: str = "zext") -> Value:
        return self.emit_cast(extension if bits > value.type.bits else "trunc", value, value.type.as_integer(bits))

    def emit_call(self, type: Type, callee: str, *arguments: Value,
                  divergence: Divergence = Divergence.GROUP_UNIFORM) -> Value:
        return self.emit_value(type, f"call {type} {callee}({', '.join(map(str, arguments))})", *arguments,
                               divergence=divergence)

    def emit_intrinsic(self, name: str, *arguments: Value,
                       divergence: Divergence = Divergence.GROUP_UNIFORM) -> Value:
        """Calls `llvm.<name>`, which is overloaded on the type of its first argument and returns that type."""
        type = arguments[0].type
        return self.emit_call(type, f"@llvm.{name}.{type.suffix}", *arguments, divergence=divergence)

    def create_block(self) -> Block:
        return Block(self.create_name("b"))

    def emit_terminator(self, line: str, targets: Sequence[Block]) -> None:
        self.append_line(line)
        for target in targets:
            target.incoming_edges.append((self.current_block.name, list(self.variables)))

    def emit_jump(self, target: Block) -> None:
        self.emit_terminator(f"br label %{target.name}", [target])

    def emit_branch(self, condition: Value, true_block: Block, false_block: Block) -> None:
        self.emit_terminator(f"br {condition}, label %{true_block.name}, label %{false_block.name}",
                             [true_block, false_block])

    def enter_block(self, block: Block, modified_slots: Collection[int] = ()) -> None:
        """Moves the insertion point to `block` and creates its phis. Edges that are added later may differ only in
        the variables of `modified_slots`."""
        self.current_block = block
        self.blocks.append(block)
        for slot in range(len(self.variables)):
            incoming = [variables[slot] for _, variables in block.incoming_edges]
            value = incoming[0]
            if slot in modified_slots or any(other != value for other in incoming):
                divergence = max(Divergence.UNIFORM, *(other.divergence for other in incoming))
                value = Value(value.type, self.create_name("%v"), divergence)
                block.phis.append((slot, value))
            self.variables[slot] = value
