"""Range checks and encodings of immediate intrinsic arguments, and inline assembly constraints."""

from harness.ir import format_function
from harness.toolchain import RIPTIDE, ToolchainTest

PARAMETERS = "i32 %x, float %f, <4 x float> %c, <4 x i32> inreg %buffer, <8 x i32> inreg %image, i32 inreg %s"

DPP = "i32 @llvm.amdgcn.update.dpp(i32 %x, i32 %x, i32 {}, i32 15, i32 15, i1 0)"
DPP_MASK = "i32 @llvm.amdgcn.update.dpp(i32 %x, i32 %x, i32 1, i32 {}, i32 1, i1 0)"
WAIT = "void @llvm.amdgcn.s.waitcnt(i32 {})"
EXPORT = "void @llvm.amdgcn.exp(i32 {}, i32 15, float %f, float %f, float %f, float %f, i1 1, i1 0)"
LOAD = "float @llvm.amdgcn.raw.buffer.load(<4 x i32> %buffer, i32 %x, i32 0, i32 {})"
ATOMIC = "i32 @llvm.amdgcn.raw.buffer.atomic.add(i32 %x, <4 x i32> %buffer, i32 %x, i32 0, i32 {})"
MFMA = "<4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %f, float %f, <4 x float> %c, i32 {}, i32 0, i32 0)"
WMMA = "<8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(" + "<8 x half> zeroinitializer, " * 3 + "i1 {})"

# Each row has a call, a processor, the expected assembly text for each valid value, and the invalid values.
INTRINSIC_CASES = (
    (DPP, "gfx900", {0x142: "row_bcast:15", 0x130: "wave_shl:1"}, (0x100, 0x131, 0x150, 0x160, 0x200, -1)),
    (DPP, "gfx90a", {0x151: "row_newbcast:1"}, (0x160,)),
    (DPP, "gfx1030", {0x151: "row_share:1", 0x16F: "row_xmask:15"}, (0x130, 0x142, 0x170)),
    (DPP_MASK, "gfx900", {10: "row_mask:0xa bank_mask:0x1", -1: "row_mask:0xf bank_mask:0x1"}, (16,)),
    (WAIT, "gfx950", {-49168: "s_waitcnt vmcnt(0)", 0x3FF0: "s_waitcnt vmcnt(0)"}, ()),
    (WAIT, "gfx1100", {0x103FF: "s_waitcnt vmcnt(0)"}, ()),
    ("void @llvm.amdgcn.s.sleep(i32 {})", "gfx900", {127: "s_sleep 127"}, (65536,)),
    ("i32 @llvm.amdgcn.s.getreg(i32 {})", "gfx900", {-2047: "hwreg(HW_REG_MODE)"}, (1 << 20,)),
    ("i32 @llvm.amdgcn.s.sendmsg.rtn(i32 {})", "gfx1100", {131: "MSG_RTN_GET_REALTIME"}, (256,)),
    ("i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 {})", "gfx900", {-1: "offset:65535"}, (65536,)),
    ("float @llvm.amdgcn.interp.mov(i32 {}, i32 0, i32 0, i32 %s)", "gfx900", {2: "p0, attr0.x"}, (3, 4)),
    (EXPORT, "gfx900", {9: "exp null", 63: "exp param31"}, (10, 16, 20, 64)),
    (EXPORT, "gfx1100", {16: "exp pos4", 20: "exp prim"}, (9, 32)),
    (LOAD, "gfx1201", {6: "th:TH_LOAD_NT_HT"}, (7,)),
    (ATOMIC, "gfx1201", {2: "th:TH_ATOMIC_NT_RETURN"}, (4, 6)),
    (ATOMIC, "gfx1030", {6: "offen glc slc\n"}, ()),
    ("void @llvm.amdgcn.s.barrier.signal(i32 {})", "gfx1201", {-1: "s_barrier_signal -1"}, (65, -17)),
    ("float @llvm.amdgcn.interp.p1(float %f, i32 0, i32 {}, i32 %s)", "gfx900", {32: "attr32.x"}, (33,)),
    (WMMA, "gfx1201", {0: "v_wmma_f16_16x16x16_f16"}, (1,)),
    (MFMA, "gfx908", {4: "cbsz:4"}, (8, 16)),
)

# Each row has a processor, the constraints, the operands, and the expected diagnostic or None.
CONSTRAINT_CASES = (
    ("gfx942", "{s[20:21]}", "i64 1", None),
    ("gfx942", "{s[21:22]}", "i64 1", "must be aligned to 2 registers"),
    ("gfx942", "{s[6:9]}", "<4 x i32> %buffer", "must be aligned to 4 registers"),
    ("gfx900", "{v[1:2]}", "i64 1", None),
    ("gfx90a", "{v[1:2]}", "i64 1", "must be aligned to 2 registers"),
    ("gfx900", "{s103}", "i32 1", "names a register that this processor lacks"),
    ("gfx900", "{v255}", "i64 1", "names a register that this processor lacks"),
    ("gfx900", "{v1},{v1}", "i32 %x, i32 %x", None),
    ("gfx900", "{v1},{v[0:1]}", "i32 %x, i64 1", "give one register to two operands"),
    ("gfx900", "v,~{s105}", "i32 %x", None),
    ("gfx900", "I", "i32 64", None),
    ("gfx900", "I", "i32 65", "the constant 65 for the inline assembly constraint I"),
    ("gfx900", "Iv", "i32 65", None),
    ("gfx900", "J", "i32 32768", "constraint J"),
    ("gfx900", "A", "float 1.0", None),
    ("gfx900", "A", "float 3.0", "constraint A"),
    ("gfx900", "B", "i64 2147483648", "constraint B"),
    ("gfx900", "C", "i64 2147483648", None),
)


class ImmediateOperandTest(ToolchainTest):
    def compile_call(self, cpu, call):
        result_type = call.partition(" @")[0]
        body = (
            f"call {call}"
            if call.startswith("void")
            else f"%r = call {call}\nstore {result_type} %r, ptr addrspace(3) null"
        )
        source = format_function(f"amdgpu_ps void @f({PARAMETERS})", body, "ret void")
        return self.run_command(RIPTIDE, "-mtriple=amdgcn--amdpal", f"-mcpu={cpu}", stdin=source)

    def assert_user_error(self, result, cpu, text):
        self.assertEqual((result.returncode, result.stdout), (1, b""))
        self.assertIn(f"in function @f for {cpu}: not supported: ", result.stderr.decode())
        self.assertIn(text, result.stderr.decode())

    def test_intrinsic_immediates_are_encoded_or_rejected(self):
        for call, cpu, valid_values, invalid_values in INTRINSIC_CASES:
            for value, text in valid_values.items():
                with self.subTest(call=call.format(value), cpu=cpu):
                    result = self.compile_call(cpu, call.format(value))
                    self.assertIn(text, result.stdout.decode(), result.stderr)
                    self.run_checked("llvm-mc-22", "-triple=amdgcn--amdpal", f"-mcpu={cpu}", stdin=result.stdout)
            for value in invalid_values:
                with self.subTest(call=call.format(value), cpu=cpu):
                    result = self.compile_call(cpu, call.format(value))
                    self.assert_user_error(result, cpu, call.partition("@")[2].partition("(")[0])
                    self.assertIn(f" is {value}, which ", result.stderr.decode())

    def test_inline_assembly_constraints_are_validated(self):
        for cpu, constraints, operands, error in CONSTRAINT_CASES:
            with self.subTest(cpu=cpu, constraints=constraints, operands=operands):
                result = self.compile_call(cpu, f'void asm sideeffect "; $0", "{constraints}"({operands})')
                if error is None:
                    self.assertEqual((result.returncode, result.stderr), (0, b""))
                else:
                    self.assert_user_error(result, cpu, error)
