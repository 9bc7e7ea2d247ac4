"""The shared harness of the Python tests. To run one file: `python3 -m unittest execution.test_calls` in tests/.

toolchain: runs the compiler, the simulator and LLVM's tools in a temporary directory.
kernels:   compiles a kernel body, runs it on the simulator and compares the result of each lane.
ir:        loads IR templates from the inputs/ directories, and formats short definitions.
launch:    builds the simulator's launch files.
checker:   runs `riptide-sim check` on assembly programs.
elf:       parses relocatable and linked code objects.
"""
