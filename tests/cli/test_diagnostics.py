"""The contents of diagnostics for unsupported IR and invalid metadata."""

from harness.ir import format_function, make_ir_loader
from harness.toolchain import HSA_OPTION, ToolchainTest

load_ir = make_ir_loader(__file__)

BUFFER_ADDRESS = "<4 x i32> zeroinitializer, i32 0, i32 0, i32 0"
IMAGE_ADDRESS = "i32 0, <8 x i32> zeroinitializer, i32 0, i32 0"
SHORT_IMAGE_ADDRESS = "i32 0, <4 x i32> zeroinitializer, i32 0, i32 0"


def format_intrinsic_call(result_type, name, arguments):
    """Returns a function that returns the result of a call to llvm.amdgcn.`name`."""
    call = f"call {result_type} @llvm.amdgcn.{name}({arguments})"
    if result_type == "void":
        return format_function("void @f()", call, "ret void")
    return format_function(f"{result_type} @f()", f"%result = {call}", f"ret {result_type} %result")


class DiagnosticTest(ToolchainTest):
    def test_unsupported_intrinsic_error_names_processors_and_source_location(self):
        pattern = r"prng\.b32.*it is on gfx950 \(at noise\.hip:12:3\)"
        self.assert_compile_error(load_ir("unsupported_intrinsic.ll"), pattern, HSA_OPTION, "-mcpu=gfx900")

    def test_msgpack_metadata_with_map_keys_is_rejected(self):
        self.assert_compile_error(
            load_ir("map_keys.ll"), "not MessagePack", "-mtriple=amdgcn-amd-amdpal", "-mcpu=gfx1030"
        )

    def test_intrinsic_overloads_without_an_instruction_are_rejected(self):
        for result_type, name, arguments in [
            ("<2 x half>", "raw.buffer.atomic.fmin", f"<2 x half> poison, {BUFFER_ADDRESS}"),
            ("<2 x i32>", "raw.buffer.atomic.add", f"<2 x i32> poison, {BUFFER_ADDRESS}"),
            ("i64", "raw.buffer.atomic.cond.sub.u32", f"i64 1, {BUFFER_ADDRESS}"),
            ("{float, i32}", "raw.tbuffer.load", f"{BUFFER_ADDRESS}, i32 0"),
            ("i128", "image.atomic.swap.1d", f"i128 1, {IMAGE_ADDRESS}"),
            ("<2 x i64>", "image.load.1d", f"i32 15, {IMAGE_ADDRESS}"),
            ("{}", "image.load.1d", f"i32 1, {IMAGE_ADDRESS}"),
            ("half", "image.getresinfo.1d", f"i32 1, {IMAGE_ADDRESS}"),
            ("void", "exp", "i32 0, i32 15, i64 0, i64 0, i64 0, i64 0, i1 true, i1 false"),
            ("bfloat", "div.fixup", "bfloat 1.0, bfloat 1.0, bfloat 1.0"),
            ("float", "flat.atomic.fmax.num", "ptr addrspace(5) null, float 1.0"),
        ]:
            with self.subTest(name):
                source = format_intrinsic_call(result_type, name, arguments)
                pattern = f"not supported: the intrinsic llvm.amdgcn.{name}"
                self.assert_compile_error(source, pattern, HSA_OPTION, "-mcpu=gfx1200")

    def test_intrinsic_overloads_that_the_processor_lacks_are_rejected(self):
        for processor, pattern, *call in [
            ("gfx600", "class.*it is on gfx801", "i1", "class", "half 1.0, i32 3"),
            ("gfx90a", "load with tfe", "{float, i32}", "raw.buffer.load", BUFFER_ADDRESS),
            ("gfx900", "128-bit image descriptor", "float", "image.load.1d", f"i32 1, {SHORT_IMAGE_ADDRESS}"),
        ]:
            with self.subTest(processor):
                self.assert_compile_error(format_intrinsic_call(*call), pattern, HSA_OPTION, f"-mcpu={processor}")

    def test_address_of_a_symbol_that_is_not_emitted_is_rejected(self):
        pointer = "@pointer = addrspace(1) global ptr @target\n"
        function = format_function("internal void @target()", "ret void")
        self.assert_compile_error(pointer + function, "address of @target", "-mtriple=r600", "-mcpu=cypress")
        metadata = '@target = internal global i32 0, section "llvm.metadata"\n'
        self.assert_compile_error(pointer + metadata, "address of 'target'", HSA_OPTION, "-mcpu=gfx900")
        alias = "@alias = alias i32, ptr @target\n"
        self.assert_compile_error(alias + metadata, "an alias of 'target'", HSA_OPTION, "-mcpu=gfx900")
