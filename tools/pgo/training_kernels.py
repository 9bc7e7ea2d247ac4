"""Generates IR that resembles tiled matrix kernels and graphics shaders, which the fuzzer does not produce.

The programs are only compiled, never run, so their results are arbitrary.
"""
from __future__ import annotations

from random import Random

GLOBAL_POINTER = "ptr addrspace(1)"
LDS_POINTER = "ptr addrspace(3)"
CONSTANT_POINTER = "ptr addrspace(4)"
OPERAND_WINDOW = 12  # values; a shader's operands are recent results, which keeps its register pressure typical


class FunctionBody:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.lines = ["entry:"]

    def emit(self, instruction: str) -> str:
        """Appends `instruction`, and returns the name of its result."""
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def extract_floats(self, vector: str, length: int) -> list[str]:
        return [self.emit(f"extractelement <{length} x float> {vector}, i32 {index}") for index in range(length)]

    def format_definition(self, signature: str) -> str:
        return "\n".join([f"define {signature} {{", *self.lines, "}", ""])


def get_generation(processor: str) -> int:
    return int(processor[3:-2])


def choose_matrix_intrinsic(random: Random, processor: str) -> tuple[str, int, int]:
    """Returns an MFMA or WMMA intrinsic of `processor`, with the vector lengths of its operands and its result."""
    if get_generation(processor) >= 11:
        operand_length = 16 if get_generation(processor) == 11 else 8
        return f"wmma.f32.16x16x16.f16.v8f32.v{operand_length}f16", operand_length, 8
    return random.choice((("mfma.f32.16x16x16f16", 4, 4), ("mfma.f32.32x32x8f16", 4, 16)))


def emit_tile_copy(body: FunctionBody, source: str, chunk_count: int) -> None:
    """Copies `chunk_count` vectors from `source` to swizzled LDS addresses, with bounds checks."""
    for chunk in range(chunk_count):
        row = body.emit(f"add nsw i32 %lane, {chunk * 64}")
        offset = body.emit(f"add nsw i32 {body.emit(f'mul nsw i32 {row}, %stride')}, %k")
        offset = body.emit(f"select i1 {body.emit(f'icmp slt i32 {row}, %size')}, i32 {offset}, i32 0")
        address = body.emit(f"getelementptr inbounds half, {GLOBAL_POINTER} {source}, i32 {offset}")
        data = body.emit(f"load <8 x half>, {GLOBAL_POINTER} {address}, align 16")
        index = body.emit(f"xor i32 {row}, {body.random.randrange(1024)}")
        destination = body.emit(f"getelementptr inbounds <8 x half>, {LDS_POINTER} @tile, i32 {index}")
        body.lines.append(f"store <8 x half> {data}, {LDS_POINTER} {destination}, align 16")


def emit_barrier(body: FunctionBody) -> None:
    body.lines += ['fence syncscope("workgroup") release', "call void @llvm.amdgcn.s.barrier()",
                   'fence syncscope("workgroup") acquire']


def emit_softmax(body: FunctionBody, values: list[str]) -> list[str]:
    maximum = values[0]
    for value in values[1:]:
        maximum = body.emit(f"call float @llvm.maxnum.f32(float {maximum}, float {value})")
    bits = body.emit(f"bitcast float {maximum} to i32")
    permuted = body.emit(f"call i32 @llvm.amdgcn.ds.bpermute(i32 {body.emit('xor i32 %lane, 64')}, i32 {bits})")
    maximum = body.emit(f"bitcast i32 {permuted} to float")
    differences = [body.emit(f"fsub contract float {value}, {maximum}") for value in values]
    return [body.emit(f"call float @llvm.exp2.f32(float {difference})") for difference in differences]


def emit_result_stores(body: FunctionBody, values: list[str], row: int) -> None:
    """Scales `values` and stores them as halves, under a bounds check."""
    index = body.emit(f"add nsw i32 %lane, {row * 16}")
    is_in_bounds = body.emit(f"icmp slt i32 {index}, %size")
    body.lines += [f"br i1 {is_in_bounds}, label %store{row}, label %stored{row}", f"store{row}:"]
    offset = body.emit(f"mul nsw i32 {index}, %stride")
    base = body.emit(f"getelementptr inbounds half, {GLOBAL_POINTER} %c, i32 {offset}")
    for column, value in enumerate(values):
        result = body.emit(f"fptrunc float {body.emit(f'fmul contract float {value}, %scale')} to half")
        address = body.emit(f"getelementptr inbounds half, {GLOBAL_POINTER} {base}, i32 {column}")
        body.lines.append(f"store half {result}, {GLOBAL_POINTER} {address}, align {2 if column % 4 else 8}")
    body.lines += [f"br label %stored{row}", f"stored{row}:"]


def generate_matrix_kernel(random: Random, processor: str) -> str:
    """Returns a matrix multiplication with LDS tiles and an unrolled inner loop, and sometimes a softmax."""
    intrinsic, operand_length, result_length = choose_matrix_intrinsic(random, processor)
    operand_type, result_type = f"<{operand_length} x half>", f"<{result_length} x float>"
    modifiers = ", i32 0" * 3 if intrinsic.startswith("mfma") else ""
    row_count, column_count = random.choice(((1, 2), (2, 2), (2, 4), (4, 4)))
    body = FunctionBody(random)

    def load_fragment() -> str:
        index = body.emit(f"add nuw nsw i32 %lane, {random.randrange(512)}")
        address = body.emit(f"getelementptr inbounds {operand_type}, {LDS_POINTER} @tile, i32 {index}")
        return body.emit(f"load {operand_type}, {LDS_POINTER} {address}")

    body.lines += ["%lane = call i32 @llvm.amdgcn.workitem.id.x()", "br label %loop", "loop:",
                   "%k = phi i32 [0, %entry], [%next, %loop]"]
    phi_position = len(body.lines)
    phis = [f"%accumulator{index}" for index in range(row_count * column_count)]
    accumulators = list(phis)
    for source in ("%a", "%b"):
        emit_tile_copy(body, source, random.choice((2, 4, 8)))
    emit_barrier(body)
    for _ in range(random.choice((2, 4, 8))):
        rows = [load_fragment() for _ in range(row_count)]
        columns = [load_fragment() for _ in range(column_count)]
        for index, accumulator in enumerate(accumulators):
            operands = f"{operand_type} {rows[index % row_count]}, {operand_type} {columns[index // row_count]}"
            accumulators[index] = body.emit(f"call {result_type} @llvm.amdgcn.{intrinsic}({operands}, "
                                            f"{result_type} {accumulator}{modifiers})")
    emit_barrier(body)
    body.lines += ["%next = add nuw nsw i32 %k, 32", "%continues = icmp slt i32 %next, %size",
                   "br i1 %continues, label %loop, label %exit", "exit:"]
    for phi, value in zip(phis, accumulators):
        body.lines.insert(phi_position, f"{phi} = phi {result_type} [zeroinitializer, %entry], [{value}, %loop]")
    has_softmax = random.random() < 0.4
    for row, accumulator in enumerate(accumulators):
        values = body.extract_floats(accumulator, result_length)
        emit_result_stores(body, emit_softmax(body, values) if has_softmax else values, row)
    body.lines.append("ret void")
    pointers = ", ".join(f"{GLOBAL_POINTER} noalias %{name}" for name in "abc")
    return "@tile = internal addrspace(3) global [16384 x half] poison, align 16\n" + body.format_definition(
        f"amdgpu_kernel void @matmul({pointers}, i32 %size, i32 %stride, float %scale) "
        '"amdgpu-flat-work-group-size"="1,256"')


def load_descriptor(body: FunctionBody, type: str) -> str:
    address = body.emit(f"getelementptr {type}, {CONSTANT_POINTER} %descriptors, i32 {body.random.randrange(8)}")
    return body.emit(f"load {type}, {CONSTANT_POINTER} {address}, align 16, !invariant.load !{{}}")


def emit_shader_arithmetic(body: FunctionBody, values: list[str], constant_buffer: str) -> None:
    """Appends to `values` a sequence of floating-point operations on earlier values and on uniforms."""
    random = body.random
    for _ in range(random.randint(8, 40)):
        left, right = values[-1], random.choice(values[-OPERAND_WINDOW:])
        if random.random() < 0.3:
            right = body.emit(f"call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> {constant_buffer}, "
                              f"i32 {4 * random.randrange(64)}, i32 0)")
        addend = random.choice([*values, "1.0", "0.5", "2.25"])
        values.append(body.emit(random.choice([
            *[f"{opcode} nsz contract float {left}, {right}" for opcode in ("fmul", "fadd") * 2 + ("fsub",)],
            *[f"call nsz float @llvm.fma.f32(float {left}, float {right}, float {addend})"] * 3,
            f"call nsz float @llvm.{random.choice(('minnum', 'maxnum'))}.f32(float {left}, float {addend})",
            f"call afn float @llvm.{random.choice(('fabs', 'floor', 'sqrt', 'exp2', 'log2'))}.f32(float {left})",
            f"call float @llvm.amdgcn.{random.choice(('rcp', 'rsq', 'fract'))}.f32(float {left})",
        ])))


def emit_texture_sample(body: FunctionBody, values: list[str]) -> None:
    image, sampler = load_descriptor(body, "<8 x i32>"), load_descriptor(body, "<4 x i32>")
    texel = body.emit(f"call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float {values[-1]}, "
                      f"float {values[-2]}, <8 x i32> {image}, <4 x i32> {sampler}, i1 false, i32 0, i32 0)")
    values += [body.emit(f"fmul nsz contract float {channel}, {body.random.choice(values)}")
               for channel in body.extract_floats(texel, 4)]


def emit_shader_body(body: FunctionBody, values: list[str], samples_textures: bool) -> None:
    """Appends to `values` the results of several stages of arithmetic, of which some are conditional."""
    constant_buffer = load_descriptor(body, "<4 x i32>")
    block = "entry"
    for stage in range(body.random.choice((1, 2, 3, 5, 8, 12))):
        if samples_textures and body.random.random() < 0.6:
            emit_texture_sample(body, values)
        emit_shader_arithmetic(body, values, constant_buffer)
        if body.random.random() < 0.4:
            condition = body.emit(f"fcmp olt float {values[-1]}, {body.random.choice(values[:-1])}")
            body.lines += [f"br i1 {condition}, label %then{stage}, label %join{stage}", f"then{stage}:"]
            branch_values = list(values)
            emit_shader_arithmetic(body, branch_values, constant_buffer)
            body.lines += [f"br label %join{stage}", f"join{stage}:"]
            values += [body.emit(f"phi float [{old_value}, %{block}], [{new_value}, %then{stage}]")
                       for old_value, new_value in zip(values[-3:], branch_values[-3:])]
            block = f"join{stage}"


def emit_export(body: FunctionBody, target: int, values: list[str]) -> None:
    channels = ", ".join(f"float {value}" for value in values[-4:])
    body.lines.append(f"call void @llvm.amdgcn.exp.f32(i32 {target}, i32 15, {channels}, i1 true, i1 true)")
    body.lines.append("ret void")


def emit_interpolation(body: FunctionBody, processor: str, attribute: int, channel: int) -> str:
    location = f"i32 {channel}, i32 {attribute}, i32 %primitive"
    if get_generation(processor) < 11:
        partial = body.emit(f"call float @llvm.amdgcn.interp.p1(float %i, {location})")
        return body.emit(f"call float @llvm.amdgcn.interp.p2(float {partial}, float %j, {location})")
    parameter = body.emit(f"call float @llvm.amdgcn.lds.param.load({location})")
    partial = body.emit(f"call float @llvm.amdgcn.interp.inreg.p10(float {parameter}, float %i, float {parameter})")
    return body.emit(f"call float @llvm.amdgcn.interp.inreg.p2(float {parameter}, float %j, float {partial})")


def generate_pixel_shader(random: Random, processor: str) -> str:
    body = FunctionBody(random)
    values = [emit_interpolation(body, processor, attribute, channel)
              for attribute in range(random.randint(1, 4)) for channel in range(4)]
    emit_shader_body(body, values, samples_textures=True)
    emit_export(body, 0, values)  # MRT0
    return body.format_definition(f"amdgpu_ps void @main({CONSTANT_POINTER} inreg %descriptors, "
                                  "i32 inreg %primitive, float %i, float %j)")


def generate_vertex_shader(random: Random, processor: str) -> str:
    body = FunctionBody(random)
    values = []
    for _ in range(random.randint(1, 4)):
        attribute = body.emit("call <4 x float> @llvm.amdgcn.struct.buffer.load.format.v4f32(<4 x i32> "
                              f"{load_descriptor(body, '<4 x i32>')}, i32 %vertex, i32 0, i32 0, i32 0)")
        values += body.extract_floats(attribute, 4)
    emit_shader_body(body, values, samples_textures=False)
    emit_export(body, 12, values)  # POS0
    calling_convention = "amdgpu_gs" if get_generation(processor) >= 11 else "amdgpu_vs"  # gfx11 has only NGG
    return body.format_definition(f"{calling_convention} void @main({CONSTANT_POINTER} inreg %descriptors, "
                                  "i32 %vertex)")
