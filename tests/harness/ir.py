"""Loads IR templates from the inputs/ directories, and formats short definitions."""

import string
from pathlib import Path


class IrTemplate(string.Template):
    """Only `${name}` is a placeholder, so inline assembly operands such as `$0` and `${2:n}` need no escaping."""

    pattern = r"\$\{(?P<braced>[a-z_]\w*)\} | (?P<named>(?!)) | (?P<escaped>(?!)) | (?P<invalid>(?!))"


def get_input_directory(module_path):
    """Returns inputs/NAME/ in the directory of the module test_NAME.py or NAME.py."""
    path = Path(module_path).resolve()
    return path.parent / "inputs" / path.stem.removeprefix("test_")


def make_ir_loader(module_path):
    """Returns `load_ir(file_name, **parameters)`, which instantiates a template of the module's input directory.

    A missing or unused parameter raises ValueError. A file named *_body.ll holds a function body, not a module.
    """
    input_directory = get_input_directory(module_path)

    def load_ir(file_name, /, **parameters):
        template = IrTemplate((input_directory / file_name).read_text(encoding="utf-8"))
        placeholders = sorted(template.get_identifiers())
        if placeholders != sorted(parameters):
            raise ValueError(f"{file_name} has the placeholders {placeholders}, but got {sorted(parameters)}")
        return template.substitute(parameters)

    return load_ir


def format_function(signature, *statements):
    """Returns a function definition. `signature` is the text between `define` and the opening brace."""
    return "\n".join(["define " + signature + " {", *statements, "}\n"])


def format_module_flag(name, value):
    return IrTemplate('!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"${name}", i32 ${value}}\n').substitute(
        name=name, value=value
    )


def generate_metadata_chain(length, is_distinct):
    """Returns a module with a chain of `length` metadata nodes, which overflows a recursive reader's stack."""
    opening = "distinct !{" if is_distinct else "!{"
    nodes = [f"!{index} = {opening}!{index + 1}" + "}" for index in range(length)]
    return "\n".join(["!chain = !{!0}", *nodes, f"!{length} = " + "!{}"])
