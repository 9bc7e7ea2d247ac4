"""Compiles saxpy.ll from Python, and runs it on the simulator with NumPy arrays."""
from pathlib import Path

import numpy as np

import riptide

code = riptide.compile((Path(__file__).parents[1] / "saxpy.ll").read_text(), cpu="gfx942")
kernel = code.functions["saxpy"]
print(f"saxpy: {kernel.vgprs} VGPRs, {kernel.occupancy} waves")

y = np.array([10, 20, 30, 40], dtype=np.float32)
x = np.array([1, 2, 3, 4], dtype=np.float32)
riptide.run(code, "saxpy", y, x, np.float32(2), np.uint32(4), global_size=64, local_size=64)
print("y =", *(f"{value:g}" for value in y))
