"""Runs kernels on the simulator. Arguments use the buffer protocol, so this module does not depend on NumPy."""
import ctypes
import operator
from dataclasses import dataclass
from typing import Any, Iterable, Sequence, Union

from . import _native
from ._compiler import Code
from ._result import Result

Size = Union[int, Sequence[int]]


@dataclass(frozen=True)
class Local:
    """A kernel argument that points to `size` bytes of LDS."""

    size: int


def _check_range(value: int, name: str, minimum: int = 0, bits: int = 32) -> int:
    if not minimum <= operator.index(value) < 1 << bits:
        raise ValueError(f"{name} must be between {minimum} and {(1 << bits) - 1}, not {value}")
    return value


def _parse_dimensions(size: Size, name: str) -> tuple[int, ...]:
    dimensions = tuple(size) if isinstance(size, Iterable) else (size,)
    if not 1 <= len(dimensions) <= 3:
        raise ValueError(f"{name} must have 1 to 3 dimensions, not {len(dimensions)}")
    return tuple(_check_range(extent, name, minimum=1) for extent in dimensions)


def _convert_argument(index: int, value: Any, keep_alive: list[object]) -> _native.Argument:
    """Converts the kernel argument `value`, and appends its backing memory to `keep_alive`."""
    if value is None:
        return _native.Argument(_native.BUFFER, None, 0)
    if isinstance(value, Local):
        return _native.Argument(_native.LOCAL, None, _check_range(value.size, "Local.size"))
    try:
        view = memoryview(value)
    except TypeError:
        raise TypeError(f"argument {index} is of type {type(value).__name__}, which has no size; pass an array or "
                        "a scalar such as numpy.int32(1) or numpy.float32(1)") from None
    if not view.c_contiguous:
        raise ValueError(f"argument {index} is not contiguous in C order")
    array_type = ctypes.c_char * view.nbytes
    memory = array_type.from_buffer_copy(view) if view.readonly else array_type.from_buffer(view)
    keep_alive.append(memory)
    kind = _native.VALUE if view.ndim == 0 or isinstance(value, bytes) else _native.BUFFER
    return _native.Argument(kind, ctypes.addressof(memory), view.nbytes)


def run(code: Union[Code, bytes], kernel: str, *args: Any, global_size: Size, local_size: Size,
        dynamic_lds: int = 0, max_steps: int = 0) -> None:
    """Runs `kernel` on the simulator. `global_size` and `local_size` are in work-items.

    An array is passed as a pointer, and receives the kernel's writes unless it is read-only. A NumPy or ctypes
    scalar, or `bytes`, is passed by value. None is a null pointer, and a `Local` points to LDS.
    """
    data = code.data if isinstance(code, Code) else code
    keep_alive: list[object] = []
    arguments = (_native.Argument * len(args))(*(_convert_argument(index, value, keep_alive)
                                                 for index, value in enumerate(args)))
    launch = _native.Launch(_native.encode_c_string(kernel), _parse_dimensions(global_size, "global_size"),
                            _parse_dimensions(local_size, "local_size"), _check_range(dynamic_lds, "dynamic_lds"),
                            arguments, len(args), _check_range(max_steps, "max_steps", bits=64))
    Result(_native.library.riptide_run(data, len(data), launch))
