"""Compiles standard input in a process that loads the LLVM library argv[1] "first" or "last" (argv[2])."""

import ctypes
import sys

if sys.argv[2] == "last":
    import riptide
llvm = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
import riptide  # noqa: E402, F811

llvm.LLVMModuleCreateWithName.restype = ctypes.c_void_p
llvm.LLVMPrintModuleToString.restype = ctypes.c_char_p
module = ctypes.c_void_p(llvm.LLVMModuleCreateWithName(b"host_module"))
code = riptide.compile(sys.stdin.read(), cpu="gfx942")
assert b"host_module" in llvm.LLVMPrintModuleToString(module)
sys.stdout.buffer.write(code.data)
