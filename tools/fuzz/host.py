"""Computes reference results: rewrites programs as host IR, which lli-22 runs on the wave model (wave.c)."""
from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator, Sequence
from itertools import accumulate, count
from pathlib import Path

from context import R600_INTRINSICS
from program import Program, ScalarArgument, link_programs
from undefined import GRID_SCOPE, GROUP_SCOPE, add_checks

TIMEOUT_SECONDS_PER_PROGRAM = 10  # far above a normal run, so that only a hang reaches it
MAX_MESSAGE_CHARACTERS = 2000  # truncates a tool's IR dump or stack trace
PURE_INTRINSICS = re.compile(r"@wave\.(mbcnt|workgroup|workitem)")
CROSS_LANE_TYPES = {"i16": "i16", "i32": "i32", "i64": "i64", "f32": "float", "f64": "double"}
DECLARATIONS = """
declare void @wave.launch(ptr, i32, i32, i32, i32, i1 zeroext)
declare void @wave.set_sync_point(i32)
declare void @wave.reconverge()
declare void @wave.s.barrier()
declare void @wave.require(i1 zeroext)
declare void @wave.declare(ptr, i32, i32)
declare void @wave.access(ptr, i32, i32, i32)
declare void @wave.release_stack(ptr)
declare void @wave.require_disjoint(ptr, ptr, i32)
declare i1 @wave.is_in_bounds(ptr, ptr)
declare i64 @wave.get_arbitrary_bits()
declare i32 @wave.workgroup.id.x()
declare i32 @wave.workitem.id.x()
declare i32 @wave.mbcnt.lo(i32, i32)
declare i32 @wave.mbcnt.hi(i32, i32)
declare i32 @wave.ballot.i32(i1)
declare i64 @wave.ballot.i64(i1)
declare i32 @wave.ds.bpermute(i32, i32)
""" + "".join(f"""
declare {type} @wave.readfirstlane.{suffix}({type})
declare {type} @wave.readlane.{suffix}({type}, i32)
declare {type} @wave.writelane.{suffix}({type}, i32, {type})
declare {type} @wave.update.dpp.{suffix}({type}, {type}, i32, i32, i32, i1)
""" for suffix, type in CROSS_LANE_TYPES.items())

# Removes address spaces and kernel calling conventions, and redirects GPU intrinsics to the wave model.
HOST_REWRITES = [(re.compile(pattern, re.M), replacement) for pattern, replacement in (
    (r"^(target|source_filename|declare [^@]*@llvm).*", ""),
    (r", addrspace\(\d\)", ""),
    (r" (addrspace\(\d\)|(amdgpu_kernel|noalias|inreg|tail|musttail)(?= ))", ""),
    (r"\.p[1-5]\b", ".p0"),
    (r"addrspacecast", "bitcast"),
    (r"@llvm\.amdgcn\.", "@wave."),
    *((re.escape(f"@llvm.r600.{r600_name}"), f"@wave.{name}") for name, r600_name in R600_INTRINSICS.items()),
)]
# These are removed, so that the host compiler cannot miscompile based on them.
OPTIMIZATION_HINTS = re.compile(r" (?:nuw|nsw|exact|disjoint|nneg|samesign|inbounds|range\(.*?\))(?= )|, !range .*")
LIFETIME_MARKER = re.compile(r"call void @llvm\.lifetime.*")


class HostFailure(Exception):
    """The reference run on the CPU produced no result."""


def _insert_sync_points(text: str) -> Iterator[str]:
    """Numbers the synchronisation points at which lanes reconverge; see wave.c. A loop's back edge is one if the
    loop contains any."""
    sync_point_ids, last_sync_point = count(1), 0
    sync_point_at_label: dict[str, int] = {}
    synchronizing_functions: set[str] = set()
    function = ""
    for line in text.splitlines():
        if line.startswith("  ") and "label %" not in line and "call " not in line:
            yield line
            continue
        reconverges = False
        if line.startswith("define"):
            function, sync_point_at_label = re.findall(r"@[\w.]+", line)[0], {}
        elif label := re.match(r"([\w.]+):", line):
            sync_point_at_label[label[1]] = last_sync_point
        elif "label %" in line:
            targets = re.findall(r"label %([\w.]+)", line)
            reconverges = any(
                sync_point_at_label.get(target, last_sync_point) < last_sync_point for target in targets)
        elif callee := re.search(r"call [^@]*(@[\w.]+)\(", line):
            reconverges = callee[1] in synchronizing_functions
        if reconverges or ("@wave." in line and not PURE_INTRINSICS.search(line)):
            last_sync_point = next(sync_point_ids)
            synchronizing_functions.add(function)
            yield f"call void @wave.set_sync_point(i32 {last_sync_point})"
            if reconverges:
                yield "call void @wave.reconverge()"
        yield line


def _format_argument(scalar: ScalarArgument) -> str:
    bits = f"i{8 * len(scalar.data)} {int.from_bytes(scalar.data, 'little', signed=True)}"
    return f"{scalar.type} bitcast ({bits} to {scalar.type})"


def _build_entry_function(program: Program, text: str, checked: bool) -> str:
    """Returns a wrapper of the kernel whose only parameter is the allocation that contains all the buffers."""
    lines, arguments = [], []
    for index, offset in enumerate(accumulate(map(len, program.buffers[:-1]), initial=0)):
        lines.append(f"%b{index} = getelementptr i8, ptr %memory, i32 {offset}")
        if checked:
            lines.append(
                f"call void @wave.declare(ptr %b{index}, i32 {len(program.buffers[index])}, i32 {GRID_SCOPE})")
        arguments.append(f"ptr %b{index}")
    for name, size in re.findall(r"^(@\S+) = .* global \[(\d+) x i8\]", text, re.M) if checked else []:
        lines.append(f"call void @wave.declare(ptr {name}, i32 {size}, i32 {GROUP_SCOPE})")
    lines.append(
        f"call void @{program.kernel}({', '.join(arguments + list(map(_format_argument, program.scalars)))})")
    return f"define void @{program.kernel}.entry(ptr %memory) {{\n" + "\n".join(lines) + "\nret void\n}\n"


def _build_module(programs: Sequence[Program], checked: bool, reverse_lanes: bool) -> str:
    parts, launches = [DECLARATIONS], []
    for program in programs:
        text = program.text
        for pattern, replacement in HOST_REWRITES:
            text = pattern.sub(replacement, text)
        text = "\n".join(_insert_sync_points(text))
        body = add_checks(text) if checked else text
        parts += [
            LIFETIME_MARKER.sub("", OPTIMIZATION_HINTS.sub("", body)),
            _build_entry_function(program, text, checked)
        ]
        launches.append(
            f"call void @wave.launch(ptr @{program.kernel}.entry, i32 {program.wave_size}, "
            f"i32 {program.group_count}, i32 {program.group_size}, i32 {sum(map(len, program.buffers))}, "
            f"i1 zeroext {int(reverse_lanes)})")
    return link_programs([*parts, "define i32 @main() {", *launches, "ret i32 0", "}", ""])


class Host:
    def __init__(self, model_library: Path) -> None:
        self.model_library = model_library

    @staticmethod
    def build_model(directory: Path) -> Host:
        model_library = directory / "wave.so"
        source = Path(__file__).with_name("wave.c")
        subprocess.run(["clang-22", "-O1", "-shared", "-fPIC", "-o", model_library, source], check=True)
        return Host(model_library)

    def run_programs(self, programs: Sequence[Program], directory: Path, checked: bool = False,
                     reverse_lanes: bool = False, optimization_level: int = 0) -> list[list[bytes]]:
        """Returns the final contents of each program's buffers. `checked` adds the checks for undefined behaviour,
        and `reverse_lanes` reverses the order in which lanes are scheduled."""
        module_path = directory / "host.bc"
        # Scalarise first, because LLVM's x86 back end miscompiles some vectors of odd length.
        scalarizer = subprocess.run(["opt-22", "-passes=scalarizer", "-o", module_path], capture_output=True,
                                    input=_build_module(programs, checked, reverse_lanes), text=True)
        if scalarizer.returncode != 0:
            raise HostFailure(scalarizer.stderr[:MAX_MESSAGE_CHARACTERS] or
                              f"opt-22 exited with status {scalarizer.returncode}")
        # -mcpu=generic converts bfloat in software; some real CPUs flush denormal bfloats. The default JIT would
        # enable the features of the host CPU.
        command: list[str | Path] = ["lli-22", f"-O{optimization_level}", "--jit-kind=mcjit", "-mcpu=generic",
                                     f"--dlopen={self.model_library}", module_path]
        memory = b"".join(buffer for program in programs for buffer in program.buffers)
        try:
            process = subprocess.run(command, input=memory, capture_output=True,
                                     timeout=TIMEOUT_SECONDS_PER_PROGRAM * len(programs))
        except subprocess.TimeoutExpired as error:
            raise HostFailure(f"lli-22 timed out after {error.timeout:.0f} s") from error
        if process.returncode != 0:
            raise HostFailure(
                process.stderr.decode(errors="replace")[:MAX_MESSAGE_CHARACTERS] or
                f"lli-22 exited with status {process.returncode}")
        results, offset = [], 0
        for program in programs:
            boundaries = list(accumulate(map(len, program.buffers), initial=offset))
            results.append([process.stdout[begin:end] for begin, end in zip(boundaries, boundaries[1:])])
            offset = boundaries[-1]
        return results

    def confirm_result(self, program: Program, expected: list[bytes], directory: Path) -> None:
        """Raises HostFailure unless `program` is free of undefined behaviour, and reproduces `expected` with a
        different instruction selector and the reverse lane order."""
        if self.run_programs([program], directory, checked=True, reverse_lanes=True,
                             optimization_level=1) != [expected]:
            raise HostFailure("two reference runs give different results")
