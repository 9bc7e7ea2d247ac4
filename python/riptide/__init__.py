"""Riptide compiles LLVM IR for AMD GPUs, and runs the code on a simulator."""
from . import _native
from ._compiler import Code, Function, compile
from ._result import Error, InputError, InternalError, KernelFault, ResourceError, UnsupportedError
from ._simulator import Local, run

__all__ = ["Code", "Error", "Function", "InputError", "InternalError", "KernelFault", "Local", "ResourceError",
           "UnsupportedError", "compile", "run"]
__version__: str = _native.library.riptide_version().decode()
