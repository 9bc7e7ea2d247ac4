"""Compiles a Triton kernel with Riptide and runs it on the simulator; no GPU is needed. Usage: FILE [PROCESSOR]"""
# mypy: ignore-errors
# Triton reads a kernel's annotations, and its language has no types that mypy could check.
import sys

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import riptide.triton

N = 64


@triton.jit
def matmul(a, b, c, N: tl.constexpr):
    offsets = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    tl.store(c + offsets, tl.dot(tl.load(a + offsets), tl.load(b + offsets)))


riptide.triton.enable()
cpu = sys.argv[1] if len(sys.argv) > 1 else "gfx942"
target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
signature = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "N": "constexpr"}
kernel = triton.compile(triton.compiler.ASTSource(matmul, signature, {"N": N}), target=target)

a, b = np.random.default_rng(1).integers(-4, 5, (2, N, N)).astype(np.float16)
c = np.zeros((N, N), dtype=np.float32)
work_item_count = kernel.metadata.num_warps * target.warp_size
# Triton adds two pointers to scratch memory, which this kernel does not use.
riptide.run(kernel.asm["hsaco"], kernel.name, a, b, c, None, None, global_size=work_item_count,
            local_size=work_item_count, dynamic_lds=kernel.metadata.shared)
np.testing.assert_array_equal(c, a.astype(np.float32) @ b.astype(np.float32))
print("c = a @ b, equal to NumPy's result")
