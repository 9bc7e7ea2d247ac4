"""Makes Riptide the code generator of Triton's AMD back end."""
from importlib import import_module
from typing import Any, Callable

from . import __version__, _native
from ._compiler import compile

Metadata = dict[str, Any]
Stage = Callable[[Any, Metadata], Any]

_original_methods: dict[str, Any] = {}


def _get_backend() -> Any:
    return import_module("triton.backends.amd.compiler").HIPBackend


def _replace_stages(stages: dict[str, Stage], cpu: str) -> None:
    """Replaces the IR-to-assembly and assembly-to-object entries of `stages`. Both now compile from the IR."""
    assemble = stages["hsaco"]
    features = "-real-true16" if cpu.startswith("gfx11") else ""  # Triton's assembler expects it
    ir_by_assembly: dict[str, str] = {}

    def make_amdgcn(ir: str, metadata: Metadata) -> str:
        assembly = compile(ir, cpu=cpu, features=features, format="asm", name="Triton's LLVM IR")
        (metadata["name"],) = (name for name, function in assembly.functions.items() if function.kind == "kernel")
        if import_module("triton.knobs").amd.dump_amdgcn:
            print(assembly.text)
        ir_by_assembly[assembly.text] = ir
        return assembly.text

    def make_hsaco(assembly: str, metadata: Metadata) -> Any:
        if assembly not in ir_by_assembly:  # user-supplied assembly from a kernel override
            return assemble(assembly, metadata)
        return compile(ir_by_assembly[assembly], cpu=cpu, features=features).data

    stages.update(amdgcn=make_amdgcn, hsaco=make_hsaco)


def enable() -> None:
    """Makes Triton compile for AMD GPUs with Riptide. Kernels that this process has already compiled are
    unaffected."""
    if _original_methods:
        return
    backend = _get_backend()
    add_stages, backend_hash = backend.add_stages, backend.hash
    build_id = f"riptide-{__version__}-{_native.LIBRARY_PATH.stat().st_mtime_ns}"

    def add_riptide_stages(self: Any, stages: dict[str, Stage], options: Any, *args: Any) -> None:
        add_stages(self, stages, options, *args)
        _replace_stages(stages, options.arch)

    _original_methods.update(add_stages=add_stages, hash=backend_hash)
    backend.add_stages = add_riptide_stages
    # Triton's disk cache needs different keys for the two compilers.
    backend.hash = lambda self: f"{backend_hash(self)}-{build_id}"


def disable() -> None:
    """Restores Triton's LLVM code generator."""
    while _original_methods:
        setattr(_get_backend(), *_original_methods.popitem())
