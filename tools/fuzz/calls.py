"""Calls of helper functions: direct, indirect, recursive, variadic and in tail position."""
from __future__ import annotations

from context import HASH_SLOT, REGION_BYTES, Context, Helper, Region
from conversions import convert_value, hash_value
from expressions import generate_condition, generate_expression, generate_index
from ir import FLAT, PRIVATE, Divergence, Type, Value, make_pointer_type, make_struct_type
from memory import cast_to_flat

BYVAL_ATTRIBUTE = f"byval([{REGION_BYTES // 4} x i32]) align 16"


def get_result_type(helper: Helper) -> Type:
    return make_struct_type(helper.results) if len(helper.results) > 1 else helper.results[0]


def format_arguments(helper: Helper, values: list[Value]) -> list[str]:
    """Formats `values` with their attributes. The order is: fixed parameters, region pointer, variadic
    arguments."""
    attributes = [*helper.attributes, BYVAL_ATTRIBUTE * helper.is_byval] + [""] * len(helper.variadic_types)
    return [" ".join(filter(None, (str(value.type), attribute, value.name)))
            for value, attribute in zip(values, attributes)]


def _find_argument_regions(context: Context, helper: Helper, is_tail_call: bool = False) -> list[Region]:
    """Returns the regions that can be passed to `helper`. The callee of a tail call must not access its caller's
    frame, except through a byval copy."""
    regions = [
        region for region in context.regions
        if region.is_writable and not region.is_word_array and helper.address_space in (region.address_space, FLAT)
    ]
    if not is_tail_call or helper.is_byval:
        return regions
    return [
        region for region in regions
        if region.address_space not in (PRIVATE, FLAT) or region == context.caller_region
    ]


def is_callable(context: Context, helper: Helper, is_tail_call: bool = False) -> bool:
    has_region = helper.address_space is None or bool(_find_argument_regions(context, helper, is_tail_call))
    return has_region and (context.wave_converged or not helper.is_convergent)


def find_callable_helpers(context: Context) -> list[Helper]:
    return [helper for helper in context.helpers if is_callable(context, helper)]


def _emit_call(context: Context, helper: Helper, callee: str, depth: Value | None, tail_marker: str = "") -> Value:
    """Calls `callee` with random arguments, of which the inreg ones are uniform. A tail call passes the hash as an
    argument, because no instruction follows it."""
    arguments = [
        generate_expression(context, type, Divergence.GROUP_UNIFORM if attribute == "inreg" else None,
                            context.random.randrange(2))
        for type, attribute in zip(helper.parameters, helper.attributes)
    ]
    hash_index = int(helper.is_recursive)
    if tail_marker and hash_index < len(arguments) and helper.attributes[hash_index] != "inreg":
        arguments[hash_index] = convert_value(context, context.builder.variables[HASH_SLOT],
                                              helper.parameters[hash_index])
    if helper.is_recursive:
        arguments[0] = depth or generate_index(context, 4)
    if helper.address_space is not None:
        region = context.random.choice(_find_argument_regions(context, helper, bool(tail_marker)))
        arguments.append((cast_to_flat(context, region) if helper.address_space == FLAT else region).base)
    type = str(get_result_type(helper))
    if helper.variadic_types:
        type += f" ({', '.join(str(argument.type) for argument in arguments)}, ...)"
        arguments += [
            generate_expression(context, variadic_type, depth=0) for variadic_type in helper.variadic_types
        ]
    text = f"{tail_marker} call {type} {callee}({', '.join(format_arguments(helper, arguments))})"
    return context.builder.emit_value(get_result_type(helper), text.lstrip(), divergence=Divergence.DIVERGENT)


def call_helper(context: Context, helper: Helper, callee: str, depth: Value | None = None) -> None:
    result = _emit_call(context, helper, callee, depth)
    for index, type in enumerate(helper.results):
        member = context.builder.emit_value(type, f"extractvalue {result}, {index}",
                                            result) if result.type != type else result
        context.values.append(member)
        hash_value(context, member)


def choose_callee(context: Context, helper: Helper) -> str:
    """Returns the name of `helper`, or of a function pointer that selects between two functions with its
    signature."""
    alternatives = [other for other in context.defined_helpers if other[1:] == helper[1:] and other != helper]
    callee = Value(make_pointer_type(FLAT), helper.name)
    if alternatives and context.has_feature("indirect") and not helper.is_convergent and context.draw_bool(0.7):
        callee = context.builder.emit_select(generate_condition(context, context.choose_divergence()), callee,
                                             callee._replace(name=context.random.choice(alternatives).name))
    return callee.name


def generate_call(context: Context) -> None:
    helper = context.random.choice(find_callable_helpers(context))
    call_helper(context, helper, choose_callee(context, helper))


def emit_tail_call(context: Context, caller: Helper, helper: Helper, callee: str,
                   depth: Value | None = None) -> None:
    """Emits a tail call and returns its result from `caller`. Uses `musttail` only if the signatures are equal."""
    is_musttail = caller[1:] == helper[1:] and not helper.variadic_types and context.draw_bool(0.5)
    context.builder.append_line(
        f"ret {_emit_call(context, helper, callee, depth, 'musttail' if is_musttail else 'tail')}")
