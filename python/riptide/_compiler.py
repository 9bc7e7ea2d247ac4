"""Compiles LLVM IR to a code object or to assembly text."""
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Optional, Union

from . import _native
from ._result import Result

Format = Literal["hsaco", "obj", "asm"]


@dataclass(frozen=True)
class Function:
    """The resource usage of one function. A kernel's statistics include its callees."""

    name: str
    kind: Literal["kernel", "shader", "function"]
    limited_by: Literal["vgprs", "sgprs", "lds", ""]
    occupancy: int
    wave_size: int
    sgprs: int
    vgprs: int
    agprs: int
    sgpr_spills: int
    vgpr_spills: int
    lds_bytes: int
    scratch_bytes: int
    dynamic_stack: bool
    code_bytes: int


class Code:
    """The result of `compile`. `data` is the code object or the assembly text."""

    def __init__(self, result: Result) -> None:
        self._result: Optional[Result] = result
        self.data = result.read_data()
        self.report: str = result.fields.report.decode()
        """The HTML page of the optimisation report; empty unless `explain=True`."""

    @property
    def text(self) -> str:
        """The assembly text, as a string."""
        return self.data.decode()

    @cached_property
    def functions(self) -> dict[str, Function]:
        """The statistics of each function, by name."""
        assert self._result
        result = Result(_native.library.riptide_statistics(self._result.address, _native.JSON))
        rows = json.loads(result.read_data())
        return {row["name"]: Function(**row) for row in rows["functions"]}

    def __getstate__(self) -> dict[str, Any]:
        """Omits the native result, so that a copy or a pickle does not share the library's memory."""
        return {**vars(self), "functions": self.functions, "_result": None}


def compile(ir: Union[str, bytes], *, cpu: str = "", features: str = "", triple: str = "", format: Format = "hsaco",
            name: str = "<input>", optimize: bool = True, verify: bool = False, explain: bool = False,
            isolate: bool = False, threads: int = 0) -> Code:
    """Compiles `ir`, which is LLVM IR as text or bitcode. Releases the GIL.

    `cpu`, `features` and `triple` correspond to -mcpu, -mattr and -mtriple, and default to the module's values.
    `name` identifies the input in diagnostics. `isolate` has no effect: corrupt input always raises an error.
    """
    if format not in _native.FORMATS:
        raise ValueError(f"format must be one of {', '.join(_native.FORMATS)}, not {format!r}")
    if threads < 0:
        raise ValueError(f"threads must not be negative, but is {threads}")
    source = ir.encode() if isinstance(ir, str) else bytes(memoryview(ir))
    flags = ((0 if optimize else _native.NO_OPTIMIZE) | (_native.VERIFY if verify else 0)
             | (_native.EXPLAIN if explain else 0))
    encode = _native.encode_c_string
    options = _native.Options(encode(cpu), encode(features), encode(triple), encode(name), _native.FORMATS[format],
                              flags, threads)
    return Code(Result(_native.library.riptide_compile(source, len(source), options)))
