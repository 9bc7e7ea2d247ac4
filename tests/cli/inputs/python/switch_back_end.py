"""Compiles one kernel with Riptide disabled, enabled and disabled, and prints whether Riptide produced the code."""

import riptide.triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def store_constant(out):
    tl.store(out, 7)


for switch in (riptide.triton.disable, riptide.triton.enable, riptide.triton.disable):
    switch()
    source = triton.compiler.ASTSource(store_constant, {"out": "*i32"})
    kernel = triton.compile(source, target=GPUTarget("hip", "gfx942", 64))
    print(kernel.asm["hsaco"] == riptide.compile(kernel.asm["llir"], cpu="gfx942").data)
