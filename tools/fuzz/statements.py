"""Random statements and control flow that always terminates.

Blocks are printed in an order in which only loop back edges go backwards, and no cross-lane operation is on a path
that exits its loop. The wave model (wave.c) relies on both properties to find the lanes that converge.
"""
from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import memory
from builder import Block
from calls import find_callable_helpers, generate_call
from context import HASH_SLOT, Context, Loop, Region
from conversions import hash_value
from expressions import generate_condition, generate_expression, generate_index
from ir import I32, Divergence, Value, make_constant, make_zero
from lanes import generate_lane_operation
from memory_intrinsics import generate_memory_intrinsic
from speculation import speculate_address, speculate_arithmetic
from stack import generate_dynamic_alloca, generate_lifetime_scope

MAX_NESTING_DEPTH = 4  # nested scopes; bounds the size of a program
MAX_LOOP_DEPTH = 3  # nested loops; the run time grows exponentially with the depth
MAX_DYNAMIC_ALLOCAS = 3  # per function; code object version 4 assumes 4,096 bytes for all dynamic allocas


class StatementGenerator:
    """Generates the statements of one function. `emit_return` terminates the current block with a return, and
    `shared_regions` are shared by the work-group."""

    def __init__(self, context: Context, emit_return: Callable[[], None], shared_regions: list[Region],
                 local_id: Value) -> None:
        self.context = context
        self.builder = context.builder
        self.emit_return = emit_return
        self.shared_regions = shared_regions
        self.local_id = local_id
        self.has_divergent_return = False
        self.allows_early_exit = True
        self.dynamic_alloca_count = 0

    def generate_statements(self, max_count: int = 3) -> None:
        for _ in range(self.context.random.randint(1, max_count)):
            self.generate_statement()

    def generate_statement(self) -> None:
        context = self.context
        context.statement_budget -= 1
        context.group_converged &= not self.has_divergent_return
        generators = self.get_simple_generators()
        if context.statement_budget > 0 and context.nesting_depth < MAX_NESTING_DEPTH:
            generators += self.get_compound_generators()
        context.random.choice(generators)()

    def get_simple_generators(self) -> list[Callable[[], None]]:
        context, has_feature = self.context, self.context.has_feature
        weights: list[tuple[Callable[[Context], None], int]] = [
            (memory.generate_load, 2 * bool(context.regions)),
            (memory.generate_store, 2 * any(region.is_writable for region in context.regions)),
            (memory.generate_pointer_select, any(not region.is_word_array for region in context.regions)),
            (memory.generate_uncontended_atomic, has_feature("atomics") and
             bool(memory.find_atomic_regions(context))),
            (generate_lane_operation, 3 * (has_feature("lanes") and context.wave_converged)),
            (speculate_arithmetic, 5 * has_feature("poison")),
            (speculate_address, has_feature("poison") and bool(context.regions)),
            (generate_memory_intrinsic, 2 * (has_feature("memory-intrinsics") and len(context.loops) < 2 and
                                             any(region.is_writable and not region.is_word_array
                                                 for region in context.regions))),
            (generate_call, 3 * (len(context.loops) < 2 and bool(find_callable_helpers(context)))),
        ]
        choices = [statement for statement, weight in weights for _ in range(weight)]
        return ([self.generate_computation] * 3 + [self.generate_assignment] * 3 +
                [lambda: context.random.choice(choices)(context)] * len(choices))

    def get_compound_generators(self) -> list[Callable[[], None]]:
        context, has_feature = self.context, self.context.has_feature
        allows_loop = len(context.loops) < MAX_LOOP_DEPTH and self.allows_early_exit
        allows_alloca = self.allows_early_exit and self.dynamic_alloca_count < MAX_DYNAMIC_ALLOCAS
        allows_pressure = not context.loops and any(not region.is_word_array for region in context.regions)
        weights: list[tuple[Callable[[], None], int]] = [
            (self.generate_if, 4),
            (self.generate_switch, has_feature("switches")),
            (self.generate_loop, 3 * (has_feature("loops") and allows_loop)),
            (self.generate_irreducible_loop, has_feature("irreducible") and allows_loop),
            (self.generate_early_exit, (4 * bool(context.loops) + has_feature("returns")) * self.allows_early_exit),
            (self.update_shared_region, 2 * (context.group_converged and bool(self.shared_regions))),
            (self.generate_lifetime_scope, 2 * has_feature("lifetimes")),
            (self.generate_dynamic_alloca, 2 * (has_feature("dynamic-allocas") and allows_alloca)),
            (self.generate_register_pressure, has_feature("pressure") and allows_pressure),
        ]
        return [generator for generator, weight in weights for _ in range(weight)]

    def generate_computation(self) -> None:
        hash_value(
            self.context,
            generate_expression(self.context, self.context.choose_type(), depth=self.context.random.randint(1, 3)))

    def generate_assignment(self) -> None:
        slots = [slot for slot in self.context.assignable_slots if slot != HASH_SLOT]
        if not slots:
            return self.generate_computation()
        slot = self.context.random.choice(slots)
        old_value = self.builder.variables[slot]
        stays_uniform = old_value.divergence < Divergence.DIVERGENT and self.context.draw_bool(0.8)
        new_value = generate_expression(self.context, old_value.type, Divergence.UNIFORM if stays_uniform else None,
                                        self.context.random.randrange(3))
        self.builder.variables[slot] = new_value

    def update_shared_region(self) -> None:
        memory.update_shared_region(self.context, self.context.random.choice(self.shared_regions), self.local_id)

    def generate_lifetime_scope(self) -> None:
        generate_lifetime_scope(self.context, self.generate_statements)

    def generate_dynamic_alloca(self) -> None:
        """Disables early exits inside a loop, because skipping the stackrestore would grow the stack without
        bound."""
        self.dynamic_alloca_count += 1
        self.allows_early_exit = not self.context.loops
        generate_dynamic_alloca(self.context, self.generate_call_or_statements)
        self.allows_early_exit = True

    def generate_call_or_statements(self) -> None:
        if find_callable_helpers(self.context) and len(self.context.loops) < 2 and self.context.draw_bool(0.5):
            return generate_call(self.context)
        self.generate_statements(2)

    def generate_branch_body(self, block: Block, successor: Block, branch_condition: Value) -> None:
        self.builder.enter_block(block)
        with self.context.enter_scope(group_converged=branch_condition.divergence == Divergence.GROUP_UNIFORM):
            self.generate_statements()
        self.builder.emit_jump(successor)

    def generate_if(self) -> None:
        builder, condition = self.builder, generate_condition(self.context, self.context.choose_divergence())
        branch_blocks = [builder.create_block() for _ in range(self.context.random.randint(1, 2))]
        join_block = builder.create_block()
        targets = [*branch_blocks, join_block][:2]
        self.context.random.shuffle(targets)
        builder.emit_branch(condition, *targets)
        for block in branch_blocks:
            self.generate_branch_body(block, join_block, condition)
        builder.enter_block(join_block)

    def generate_switch(self) -> None:
        """Generates a switch with shared targets, sparse cases and fall-through."""
        context, builder = self.context, self.builder
        scale = context.random.choice((1, 1, 3, 1000))
        selector = builder.emit_binary("mul", generate_index(context, 8), make_constant(I32, scale))
        selector = builder.emit_resize(
            selector, context.random.choice((32, 32, 64, 16 if context.has_feature("narrow") else 32)))
        branch_blocks = [builder.create_block() for _ in range(context.random.randint(2, 4))]
        join_block = builder.create_block()
        targets = branch_blocks + [
            context.random.choice([*branch_blocks, join_block]) for _ in range(context.random.randrange(3))
        ]
        context.random.shuffle(targets)
        cases = " ".join(f"{make_constant(selector.type, scale * number)}, label %{target.name}"
                         for number, target in zip(context.random.sample(range(8), 7), targets[1:]))
        builder.emit_terminator(f"switch {selector}, label %{targets[0].name} [ {cases} ]", targets)
        for block, next_block in zip(branch_blocks, [*branch_blocks[1:], join_block]):
            self.generate_branch_body(block, next_block if context.draw_bool(0.25) else join_block, selector)
        builder.enter_block(join_block)

    @contextmanager
    def enter_counter_scope(self) -> Iterator[tuple[int, list[int]]]:
        """Yields the slot of a new loop counter, and the slots that the loop may modify."""
        context, outer_slots = self.context, self.context.assignable_slots
        context.assignable_slots = [slot for slot in outer_slots if slot == HASH_SLOT or context.draw_bool(0.6)]
        counter_slot = len(self.builder.variables)
        self.builder.variables.append(make_zero(I32))
        yield counter_slot, [*context.assignable_slots, counter_slot]
        self.builder.variables.pop()
        context.assignable_slots = outer_slots

    def increment_counter(self, counter_slot: int, trip_count: Value) -> Value:
        """Increments the counter, and returns the condition for another iteration."""
        variables = self.builder.variables
        variables[counter_slot] = self.builder.emit_binary("add", variables[counter_slot], make_constant(I32, 1))
        return self.builder.emit_compare("ule", self.builder.variables[counter_slot], trip_count)

    def generate_loop(self) -> None:
        """Generates a counted loop, and a value from its header that is live after it, which tests temporal
        divergence."""
        context, builder = self.context, self.builder
        group_converged = context.group_converged and context.draw_bool(0.4)
        trip_count = generate_index(context, 4, Divergence.GROUP_UNIFORM if group_converged else None)
        header, loop = builder.create_block(), Loop(builder.create_block(), builder.create_block(), group_converged)
        was_group_converged = context.group_converged
        context.group_converged = group_converged
        with self.enter_counter_scope() as (counter_slot, modified_slots):
            builder.emit_jump(header)
            builder.enter_block(header, modified_slots)
            divergence = Divergence.GROUP_UNIFORM if group_converged else Divergence.UNIFORM
            context.values.append(builder.variables[counter_slot]._replace(divergence=divergence))
            live_out = builder.emit_binary("add", context.values[-1],
                                           generate_expression(context, I32, Divergence.UNIFORM, 1))
            context.random.choice(self.get_simple_generators())()
            context.loops.append(loop)
            with context.enter_scope():
                self.generate_statements(4)
            context.loops.pop()
            builder.emit_jump(loop.latch)
            builder.enter_block(loop.latch)
            builder.emit_branch(self.increment_counter(counter_slot, trip_count), header, loop.exit)
        builder.enter_block(loop.exit)
        context.group_converged = was_group_converged
        hash_value(context, live_out)

    def generate_early_exit(self) -> None:
        """Generates a conditional break, continue or return. The condition is uniform if it exits a loop in which
        the work-group is converged."""
        context, builder = self.context, self.builder
        is_return = context.has_feature("returns") and (not context.loops or context.draw_bool(0.2))
        target_loop_index = 0 if is_return else context.random.choice(
            (-1, -1, context.random.randrange(len(context.loops))))
        needs_uniform_condition = any(loop.group_converged for loop in context.loops[target_loop_index:])
        if needs_uniform_condition and not context.group_converged:
            return self.generate_computation()
        condition = generate_condition(
            context, Divergence.GROUP_UNIFORM if needs_uniform_condition else context.choose_divergence())
        if is_return:
            condition = builder.emit_binary("and", condition, generate_condition(context, condition.divergence))
            self.has_divergent_return |= not (context.group_converged and
                                              condition.divergence == Divergence.GROUP_UNIFORM)
        exit_block, continue_block = builder.create_block(), builder.create_block()
        builder.emit_branch(condition, exit_block, continue_block)
        builder.enter_block(exit_block)
        with context.enter_scope(group_converged=False, wave_converged=False):
            if context.draw_bool(0.5):
                context.random.choice(self.get_simple_generators())()
            if is_return:
                self.emit_return()
            else:
                target_loop = context.loops[target_loop_index]
                builder.emit_jump(target_loop.exit if context.draw_bool(0.7) else target_loop.latch)
        builder.enter_block(continue_block)

    def generate_irreducible_loop(self) -> None:
        """Generates a cycle of blocks with two entries and random extra edges, which exits when a counter reaches
        its limit."""
        context, builder = self.context, self.builder
        trip_count = generate_index(context, 8)
        entry_condition = generate_condition(context, context.choose_divergence())
        cycle_blocks = [builder.create_block() for _ in range(context.random.randint(2, 4))]
        exit_block = builder.create_block()
        self.allows_early_exit = False
        with self.enter_counter_scope() as (counter_slot, modified_slots):
            builder.emit_branch(entry_condition, cycle_blocks[0], context.random.choice(cycle_blocks[1:]))
            for block, next_block in zip(cycle_blocks, cycle_blocks[1:] + cycle_blocks[:1]):
                builder.enter_block(block, modified_slots)
                with context.enter_scope(group_converged=False, wave_converged=False):
                    self.generate_statements(2)
                    continue_block = builder.create_block()
                    builder.emit_branch(self.increment_counter(counter_slot, trip_count), continue_block,
                                        exit_block)
                    builder.enter_block(continue_block)
                    builder.emit_branch(generate_condition(context, context.choose_divergence()), next_block,
                                        context.random.choice(cycle_blocks))
        self.allows_early_exit = True
        builder.enter_block(exit_block)

    def generate_register_pressure(self) -> None:
        """Keeps up to 320 SGPRs or VGPRs live across other statements."""
        context, builder = self.context, self.builder
        region = context.random.choice([region for region in context.regions if not region.is_word_array])
        type = I32.with_length(context.random.choice((4, 8, 16)))
        live_values = [memory.emit_load(context, region, type, memory.Address(region.base, 16))]
        for step in range(context.random.randint(3, 19)):
            live_values.append(
                builder.emit_binary(("mul", "xor", "add")[step % 3], live_values[-1],
                                    make_constant(type, 2 * step + 3)))
        context.statement_budget -= 3
        self.generate_statements()
        total = live_values.pop()
        while live_values:
            total = builder.emit_binary(context.random.choice(("sub", "xor")), total, live_values.pop())
        hash_value(context, total)


def declare_variables(context: Context, initial_hash: Value) -> None:
    context.builder.variables.append(initial_hash)
    for _ in range(context.random.randint(1, 5)):
        context.builder.variables.append(generate_expression(context, context.choose_type(), depth=0))
    context.assignable_slots = list(range(len(context.builder.variables)))


def hash_variables(context: Context, variable_count: int) -> None:
    for variable in context.builder.variables[HASH_SLOT + 1:variable_count]:
        hash_value(context, variable)


def generate_body(context: Context, statements: StatementGenerator, statement_budget: int) -> None:
    context.statement_budget = statement_budget
    while context.statement_budget > 0:
        statements.generate_statement()
