"""Errors for calls that violate the signature or another rule of an intrinsic."""

import re

from harness.ir import format_function
from harness.toolchain import HSA_OPTION, ToolchainTest

PARAMETERS = "i32 %x, float %f, ptr %p, <4 x i32> %v"

# The call, and a part of the expected message.
INVALID_CALLS = (
    ("i64 @llvm.amdgcn.workitem.id.x()", "expected i32()"),
    ("float @llvm.fabs.f32(float %f, float %f)", "expected F(F)"),
    ("<2 x i32> @llvm.lround(float %f)", "expected I@F(F)"),
    ("float @llvm.amdgcn.image.load.2d(i32 1, i32 0, <4 x i32> %v, i32 0, i32 0)",
     "expected T(#i32, N:i16|i32, N,"),
    ("void @llvm.amdgcn.s.sleep(i32 %x)", "argument 1 of the intrinsic @llvm.amdgcn.s.sleep is not a constant"),
    ("i8 @llvm.bswap.i8(i8 1)", "an even number of bytes"),
    ("i32 @llvm.smul.fix.i32(i32 %x, i32 %x, i32 32)", "a scale that is less than the bit width"),
    ("i1 @llvm.is.fpclass.f32(float %f, i32 1024)", "a test mask of 10 bits"),
    ("ptr @llvm.ptrmask.p0.i32(ptr %p, i32 %x)", "a mask with the width of its offset"),
    ("void @llvm.lifetime.start.p0(ptr %p)", "an alloca or poison"),
    ("void @llvm.va_start.p0(ptr %p)", "a variadic caller"),
    ("<2 x i32> @llvm.vector.extract(<4 x i32> %v, i64 4)", "an index that is in bounds"),
    ("i32 @llvm.vector.reduce.fmax.v4i32(<4 x i32> %v)", "a vector of floating-point numbers"),
    ('half @llvm.fptrunc.round(float %f, metadata !"round.dynamic")', "has a dynamic rounding mode"),
    ('float @llvm.experimental.constrained.sqrt(float %f, metadata !{}, metadata !"fpexcept.strict")',
     "has the invalid rounding mode"),
    ("<4 x i32> @llvm.amdgcn.av.load.b128(ptr %p, metadata !{})", "a tuple of one string"),
    ('float @llvm.convert.from.arbitrary.fp(i32 %x, metadata !"Float8E5M2")', "an integer of 32 bits"),
    # Old forms
    ("void @llvm.memset.p0.i32(ptr %p, i8 0, i32 4, i32 %x, i1 false)", "must be an i32 constant"),
    ("void @llvm.memset.p0.i32(ptr %p, i8 0, i32 4, i32 3, i1 false)", "the alignment 3 is not a power of two"),
    ("i32 @llvm.amdgcn.atomic.inc.i32(i32 %x)", "unknown intrinsic llvm.amdgcn.atomic.inc.i32"),
)


class InvalidIntrinsicCallTest(ToolchainTest):
    def test_invalid_call_is_an_error(self):
        for call, message in INVALID_CALLS:
            with self.subTest(call=call):
                source = format_function(f"void @f({PARAMETERS})", f"call {call}", "ret void")
                self.assert_compile_error(source, re.escape(message), HSA_OPTION, "-mcpu=gfx900")

    def test_declaration_that_is_never_called_may_have_any_type(self):
        source = "declare void @llvm.fabs.f32(i32)\n" + format_function("void @f()", "ret void")
        self.assertIn("s_setpc_b64", self.compile_to_assembly(source, HSA_OPTION, "-mcpu=gfx900"))
