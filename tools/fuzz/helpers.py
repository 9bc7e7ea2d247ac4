"""The signatures, attributes and bodies of the functions that a kernel calls."""
from __future__ import annotations

import memory
from calls import call_helper, choose_callee, emit_tail_call, format_arguments, get_result_type, is_callable
from context import HASH_SLOT, MAX_GROUP_SIZE, Context, Helper, Region
from conversions import hash_value
from expressions import generate_expression
from ir import (DOUBLE, FLAT, GLOBAL, I32, I64, LDS, PRIVATE, Divergence, Type, Value, make_constant,
                make_pointer_type, make_zero)
from stack import initialize_region
from statements import StatementGenerator, declare_variables, generate_body, hash_variables

REGISTER_BUDGETS = {
    "amdgpu-waves-per-eu": ("4", "5,5", "6", "8", "8,8", "10,10", "16,16"),
    "amdgpu-num-vgpr": ("16", "24", "32", "41", "48", "64"),
    "amdgpu-num-sgpr": ("24", "32", "40", "48", "64"),
}


def generate_register_budget(context: Context) -> str:
    """Returns random register-limit function attributes, each followed by a space."""
    return "".join(f'"{name}"="{context.random.choice(values)}" ' for name, values in REGISTER_BUDGETS.items()
                   if context.has_feature("register-budgets") and context.draw_bool(0.4))


def _generate_parameter_attribute(context: Context, type: Type, inreg_probability: float) -> str:
    if context.draw_bool(inreg_probability):
        return "inreg"
    is_extensible = type.bits < 32 and not type.is_float and not type.length
    return context.random.choice(("", "zeroext", "signext")) if is_extensible else ""


def _generate_signature(context: Context, name: str) -> Helper:
    parameter_count = context.random.choice((1, 2, 3, 5, 5, 36))
    parameters = [I32] + [
        context.choose_type() if parameter_count < 10 or context.draw_bool(0.2) else I32
        for _ in range(parameter_count - 1)
    ]
    inreg_probability = context.random.choice((0, 0.4, 0.9)) * context.has_feature("inreg")
    attributes = [""] + [_generate_parameter_attribute(context, type, inreg_probability) for type in parameters[1:]]
    results = [I32] + [context.choose_type() for _ in range(context.random.choice((0, 0, 1, 3)))]
    if context.helpers and context.has_feature("tail-calls") and context.draw_bool(0.8):
        results = context.helpers[-1].results
    address_spaces = ([None, GLOBAL] + [FLAT] * context.has_feature("flat") + [LDS] * context.has_feature("lds") +
                      [PRIVATE] * context.has_feature("private"))
    is_byval = context.has_feature("byval") and context.draw_bool(0.4)
    is_recursive = context.has_feature("recursion") and context.draw_bool(0.5)
    is_convergent = context.has_feature("lanes") and not is_recursive and context.draw_bool(0.4)
    variadic_count = context.random.randint(1,
                                            6) if context.has_feature("varargs") and context.draw_bool(0.4) else 0
    return Helper(name, parameters, attributes, results,
                  PRIVATE if is_byval else context.random.choice(address_spaces), is_byval,
                  context.random.choices((I32, I32, I64, DOUBLE), k=variadic_count), is_convergent, is_recursive)


def _read_variadic_arguments(context: Context, types: list[Type]) -> list[Value]:
    """Emits a va_arg for each of `types`. The va_list has the size that the host ABI requires, and undefined.py
    matches the names of the results."""
    builder = context.builder
    va_list = builder.emit_cast("addrspacecast", builder.allocate_in_entry("[6 x i32]", 8), make_pointer_type(FLAT))
    builder.append_line(f"call void @llvm.va_start.p0({va_list})")
    values = [Value(type, f"%variadic{index}", Divergence.DIVERGENT) for index, type in enumerate(types)]
    for value in values:
        builder.append_line(f"{value.name} = va_arg {va_list}, {value.type}")
    builder.append_line(f"call void @llvm.va_end.p0({va_list})")
    return values


def _add_lds_region(context: Context, kernel: str) -> None:
    """Adds a per-lane LDS region. An indirect call may reach any address-taken function of the module, so such
    functions use only variables that all programs share; otherwise the module would exceed the LDS limit."""
    name = context.random.choice(("@lds.0", "@lds.1" if context.has_feature("indirect") else f"@{kernel}.callees"))
    local_id = context.builder.emit_call(I32, context.profile.get_intrinsic("workitem.id.x"),
                                         divergence=Divergence.DIVERGENT)
    base = memory.index_region_array(context, memory.define_lds_array(context, name, MAX_GROUP_SIZE), local_id)
    initialize_region(context, base)
    context.regions.append(Region(base, LDS, is_writable=True))


def _generate_recursive_call(context: Context, helper: Helper, depth: Value) -> None:
    builder = context.builder
    recursive_block, join_block = builder.create_block(), builder.create_block()
    builder.emit_branch(builder.emit_compare("ne", depth, make_zero(I32)), recursive_block, join_block)
    builder.enter_block(recursive_block)
    with context.enter_scope():
        next_depth = builder.emit_binary("sub", depth, make_constant(I32, 1))
        allows_tail_call = context.has_feature("tail-calls") and is_callable(context, helper, is_tail_call=True)
        if allows_tail_call and context.draw_bool(0.6):
            emit_tail_call(context, helper, helper, helper.name, next_depth)
        else:
            call_helper(context, helper, helper.name, next_depth)
            builder.emit_jump(join_block)
    builder.enter_block(join_block)


def _return_results(context: Context, helper: Helper) -> None:
    callees = [callee for callee in context.helpers
               if callee.results == helper.results and is_callable(context, callee, is_tail_call=True)]
    if callees and context.has_feature("tail-calls") and context.draw_bool(0.8):
        return emit_tail_call(context, helper, callees[0], choose_callee(context, callees[0]))
    members = [context.builder.variables[HASH_SLOT]]
    members += [generate_expression(context, type, depth=1) for type in helper.results[1:]]
    result = make_zero(get_result_type(helper)) if len(members) > 1 else members.pop()
    for index, member in enumerate(members):
        result = context.builder.emit_value(result.type, f"insertvalue {result}, {member}, {index}")
    context.builder.append_line(f"ret {result}")


def _define_helper(caller: Context, helper: Helper, kernel: str) -> str:
    features = caller.features - {"pressure"} if helper.is_recursive else caller.features
    callees = [] if helper.is_recursive else caller.helpers[-1:]
    context = Context(caller.random, features, caller.profile, callees, caller.helpers, caller.globals,
                      wave_converged=helper.is_convergent)
    parameters = [
        Value(type, f"%a{index}", Divergence.GROUP_UNIFORM if attribute == "inreg" else Divergence.DIVERGENT)
        for index, (type, attribute) in enumerate(zip(helper.parameters, helper.attributes))
    ]
    variadic_values = _read_variadic_arguments(context, helper.variadic_types) if helper.variadic_types else []
    hashed_values = parameters[1:][-6:] + variadic_values
    context.values += parameters + variadic_values
    if helper.address_space is not None:
        parameters.append(Value(make_pointer_type(helper.address_space), "%region", Divergence.DIVERGENT))
        context.regions.append(Region(parameters[-1], helper.address_space, is_writable=True))
        context.caller_region = None if helper.is_byval else context.regions[-1]
        if context.has_feature("private") and context.draw_bool(0.5):
            memory.create_private_array(context)
    if context.has_feature("callee-lds") and context.draw_bool(0.7):
        _add_lds_region(context, kernel)
    declare_variables(context, parameters[0])
    generate_body(context, StatementGenerator(context, lambda: _return_results(context, helper), [], parameters[0]),
                  context.random.randint(1, 3))
    if helper.is_recursive:
        _generate_recursive_call(context, helper, parameters[0])
    for value in hashed_values:
        hash_value(context, value)
    if context.regions and context.draw_bool(0.5):
        memory.hash_region(context, context.random.choice(context.regions))
    hash_variables(context, len(context.builder.variables))
    _return_results(context, helper)
    linkage = context.random.choice(("internal", "hidden"))
    convergent_attribute = "convergent " * helper.is_convergent
    if context.has_feature("callee-lds"):  # an exported function that no kernel calls has no LDS layout
        linkage = "internal"
    inlining = "alwaysinline" if context.has_feature("inlining") and context.draw_bool(0.7) else "noinline"
    signature = ", ".join(format_arguments(helper, parameters) + ["..."] * bool(helper.variadic_types))
    return (f"define {linkage} {get_result_type(helper)} {helper.name}({signature}) "
            f"{convergent_attribute}{inlining} nounwind {generate_register_budget(context)}"
            f"{{\n{context.builder.format_text()}\n}}\n")


def define_helpers(context: Context, kernel: str) -> list[str]:
    """Returns the definitions of the helper functions. Callees precede their callers, as the wave model
    requires."""
    definitions = []
    for index in range(context.random.randint(1, 3) if context.has_feature("calls") else 0):
        name = f"@{kernel}.f{index}"
        reuse_probability = 0.6 if context.has_feature("indirect") else 0.4 * context.has_feature("tail-calls")
        reuses_signature = index > 0 and context.draw_bool(reuse_probability)
        helper = context.helpers[-1]._replace(name=name) if reuses_signature else _generate_signature(context, name)
        definitions.append(_define_helper(context, helper, kernel))
        context.helpers.append(helper)
    return definitions
