"""Random expressions with fully defined results: no undefined behaviour, poison or unspecified rounding."""
from __future__ import annotations

from collections.abc import Callable

from context import Context
from conversions import (convert_value, emit_extract, emit_insert, emit_shuffle, flush_denormals, generate_constant,
                         replace_nan)
from ir import BFLOAT, I1, I32, Divergence, Type, Value, make_constant, make_struct_type, make_zero

MAX_OPERAND_BITS = 512  # 16 dwords; limits the code size of a vector comparison or conversion
INTEGER_PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
INTEGER_INTRINSICS = ("smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "abs", "ctlz",
                      "cttz", "ctpop", "bitreverse", "fshl", "fshr")
FLOAT_PREDICATES = ("oeq", "one", "olt", "ole", "ogt", "oge", "ord",
                    "ueq", "une", "ult", "ule", "ugt", "uge", "uno")


class ExpressionGenerator:
    """Generates one expression tree of at most `depth` levels, whose divergence is at most `divergence`. Its nodes
    are added to `context.values`."""

    def __init__(self, context: Context, divergence: Divergence, depth: int) -> None:
        self.context, self.builder, self.divergence, self.depth = context, context.builder, divergence, depth
        self.choose = context.random.choice

    def generate_value(self, type: Type) -> Value:
        if self.depth == 0 or self.context.draw_bool(0.15):
            return self.generate_leaf(type)
        self.depth -= 1
        value = self.choose(self.get_operations(type))(type)
        self.depth += 1
        self.context.values.append(value)
        return value

    def generate_operand(self, type: Type) -> Value:
        return generate_constant(self.context, type) if self.context.draw_bool(0.3) else self.generate_value(type)

    def generate_leaf(self, type: Type) -> Value:
        candidates = [
            value for value in self.context.values + self.builder.variables if value.divergence <= self.divergence
        ]
        if not candidates:
            return generate_constant(self.context, type)
        same_type_candidates = [value for value in candidates if value.type == type]
        if same_type_candidates and self.context.draw_bool(0.85):
            return self.choose(same_type_candidates)
        value = convert_value(self.context, self.choose(candidates), type)
        self.context.values.append(value)
        return value

    def get_operations(self, type: Type) -> list[Callable[[Type], Value]]:
        has_feature = self.context.has_feature
        operations: list[Callable[[Type], Value]] = [self.generate_select, self.generate_conversion]
        if type.length:
            operations += [self.generate_shuffle, self.generate_insert]
        elif has_feature("vectors"):
            operations += [self.generate_extract]
            operations += [self.generate_reduction] * (has_feature("intrinsics") and not type.is_float)
        if type.is_float:
            return operations + [self.generate_float_arithmetic] * 5 + [
                self.generate_float_unary, self.generate_float_unary, self.generate_float_binary
            ]
        operations += [self.generate_arithmetic] * 5
        if type.bits == 1:
            return operations + [self.generate_comparison] * 6
        operations += [self.generate_shift] * 2 + ([self.generate_integer_intrinsic] * 2 +
                                                   [self.generate_overflow_intrinsic]) * has_feature("intrinsics")
        allows_division = has_feature("division") and (4 <= type.bits <= 64 or self.allows_wide_division(type))
        return operations + [self.generate_division] * allows_division

    def allows_wide_division(self, type: Type) -> bool:
        return self.context.has_feature("wide-division") and type.bits > 64 and not type.length

    def generate_index(self, type: Type, limit: int) -> Value:
        """A number from 0 to `limit` - 1."""
        if self.context.draw_bool(0.4):
            return make_constant(type, self.context.random.randrange(limit))
        masked = self.builder.emit_binary("and", self.generate_value(type),
                                          make_constant(type, (1 << (limit - 1).bit_length()) - 1))
        if limit & limit - 1 == 0:
            return masked
        return self.builder.emit_intrinsic("umin", masked, make_constant(type, limit - 1))

    def generate_condition(self) -> Value:
        """Comparisons of random numbers mostly have one outcome, so half of the conditions test a few low bits."""
        if self.context.draw_bool(0.5):
            return self.generate_value(I1) if self.context.draw_bool(0.3) else self.generate_comparison(I1)
        bits = self.builder.emit_binary("and", self.generate_value(I32),
                                        make_constant(I32, self.choose((1, 2, 3, 6, 7))))
        return self.builder.emit_compare(self.choose(("eq", "ne")), bits, make_zero(I32))

    def generate_comparison(self, type: Type) -> Value:
        operand_type = self.context.choose_scalar_type().with_length(type.length)
        if operand_type.total_bits > MAX_OPERAND_BITS:
            operand_type = I32.with_length(type.length)
        if operand_type.is_float and self.context.has_feature("intrinsics") and self.context.draw_bool(0.15):
            classes = self.context.random.getrandbits(8) << 2 | self.choose((0, 3))  # both NaN classes or neither
            name = f"@llvm.is.fpclass.{operand_type.suffix}"
            return self.builder.emit_call(type, name, self.generate_value(operand_type),
                                          make_constant(I32, classes))
        predicate = self.choose(FLOAT_PREDICATES if operand_type.is_float else INTEGER_PREDICATES)
        return self.builder.emit_compare(predicate, self.generate_value(operand_type),
                                         self.generate_operand(operand_type))

    def generate_select(self, type: Type) -> Value:
        if self.context.draw_bool(0.5):
            condition = self.generate_comparison(I1.with_length(type.length))
        else:
            condition = self.generate_condition()
        return self.builder.emit_select(condition, self.generate_operand(type), self.generate_operand(type))

    def generate_conversion(self, type: Type) -> Value:
        same_length_type = self.context.choose_scalar_type().with_length(type.length)
        keeps_length = same_length_type.total_bits <= MAX_OPERAND_BITS and self.context.draw_bool(0.8)
        source = same_length_type if keeps_length else self.context.choose_type()
        return convert_value(self.context, self.generate_value(source), type)

    def generate_shuffle(self, type: Type) -> Value:
        source = type.with_length(self.context.choose_vector_length(type.scalar))
        return emit_shuffle(self.context, self.generate_value(source), self.generate_operand(source), type.length)

    def generate_insert(self, type: Type) -> Value:
        return emit_insert(self.context, self.generate_value(type), self.generate_operand(type.scalar),
                           self.generate_index(I32, type.length))

    def generate_extract(self, type: Type) -> Value:
        length = self.context.choose_vector_length(type)
        return emit_extract(self.context, self.generate_value(type.with_length(length)),
                            self.generate_index(I32, length))

    def generate_reduction(self, type: Type) -> Value:
        vector = self.generate_value(type.with_length(self.context.choose_vector_length(type)))
        opcode = self.choose(("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"))
        return self.builder.emit_call(type, f"@llvm.vector.reduce.{opcode}.{vector.type.suffix}", vector)

    def generate_arithmetic(self, type: Type) -> Value:
        opcode = self.choose(("add", "add", "sub", "mul", "and", "or", "xor", "xor"))
        left, right = self.generate_value(type), self.generate_operand(type)
        return self.builder.emit_binary(
            opcode, right, left) if self.context.draw_bool(0.1) else self.builder.emit_binary(opcode, left, right)

    def generate_shift(self, type: Type) -> Value:
        return self.builder.emit_binary(self.choose(("shl", "lshr", "ashr")), self.generate_value(type),
                                        self.generate_index(type, type.bits))

    def generate_division(self, type: Type) -> Value:
        opcode = self.choose(("udiv", "urem", "sdiv", "srem"))
        divisor = self.generate_operand(type)
        if divisor.name.startswith("%"):
            divisor = self.builder.emit_binary(self.choose(("lshr", "ashr")), divisor,
                                               self.generate_index(type, type.bits))
            is_unsafe = self.builder.emit_compare("ult",
                                                  self.builder.emit_binary("add", divisor, make_constant(type, 1)),
                                                  make_constant(type, 2))
            divisor = self.builder.emit_select(is_unsafe, make_constant(type, 3), divisor)  # neither 0 nor -1
        else:
            magnitude = self.context.random.randrange(2, 1 << self.context.random.randint(2, type.bits - 1))
            divisor = make_constant(
                type, self.choose((magnitude, magnitude, -magnitude, 1 << magnitude.bit_length() - 1)))
        return self.builder.emit_binary(opcode, self.generate_value(type), divisor)

    def generate_integer_intrinsic(self, type: Type) -> Value:
        name = self.choose(INTEGER_INTRINSICS + ("bswap",) * (type.bits % 16 == 0))
        arguments = [self.generate_value(type)]
        if name in ("abs", "ctlz", "cttz"):
            arguments.append(make_constant(I1, 0))
        elif name in ("fshl", "fshr"):
            arguments += [self.choose((arguments[0], self.generate_value(type))), self.generate_operand(type)]
        elif name not in ("ctpop", "bitreverse", "bswap"):
            arguments.append(self.generate_operand(type))
        return self.builder.emit_intrinsic(name, *arguments)

    def generate_overflow_intrinsic(self, type: Type) -> Value:
        name = self.choose(("uadd", "sadd", "usub", "ssub", *["umul", "smul"] * (type.bits <= 64)))
        flag_type = I1.with_length(type.length)
        pair = self.builder.emit_call(make_struct_type([type, flag_type]),
                                      f"@llvm.{name}.with.overflow.{type.suffix}", self.generate_value(type),
                                      self.generate_operand(type))
        carry = self.builder.emit_resize(self.builder.emit_value(flag_type, f"extractvalue {pair}, 1", pair),
                                         type.bits)
        return self.builder.emit_binary("add", self.builder.emit_value(type, f"extractvalue {pair}, 0", pair),
                                        carry)

    def generate_float_arithmetic(self, type: Type) -> Value:
        has_fma = self.context.has_feature("fma") and type.scalar != BFLOAT
        opcode = self.choose(("fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", *["fma"] * 3 * has_fma))
        left, right = self.generate_value(type), self.generate_operand(type)
        if opcode == "fma":
            return flush_denormals(self.context,
                                   self.builder.emit_intrinsic(opcode, left, right, self.generate_operand(type)))
        return flush_denormals(
            self.context,
            self.builder.emit_binary(opcode, *((right, left) if self.context.draw_bool(0.2) else (left, right))))

    def generate_float_unary(self, type: Type) -> Value:
        name = self.choose(("fneg", "fneg", "fabs", "fabs", "sqrt", "floor", "ceil", "trunc", "roundeven", "round"))
        value = self.generate_value(type)
        return self.builder.emit_value(type, f"fneg {value}",
                                       value) if name == "fneg" else self.builder.emit_intrinsic(name, value)

    def generate_float_binary(self, type: Type) -> Value:
        name = self.choose(("minnum", "maxnum", "minimum", "maximum", "copysign"))
        left, right = self.generate_value(type), self.generate_operand(type)
        if name == "copysign":
            right = replace_nan(self.context, right)
        elif name.endswith("num"):  # the results for -0 and signalling NaNs are unspecified, so canonicalise
            left, right = (self.builder.emit_binary("fadd", value, make_zero(type)) for value in (left, right))
        return self.builder.emit_intrinsic(name, left, right)


def generate_expression(context: Context, type: Type, divergence: Divergence | None = None,
                        depth: int = 2) -> Value:
    return ExpressionGenerator(context,
                               context.choose_divergence() if divergence is None else divergence,
                               depth).generate_value(type)


def generate_condition(context: Context, divergence: Divergence) -> Value:
    """Returns an i1. Half of the conditions test low bits, because comparisons of random numbers are strongly
    biased."""
    return ExpressionGenerator(context, divergence, 1).generate_condition()


def generate_index(context: Context, limit: int, divergence: Divergence | None = None) -> Value:
    """Returns a value in the range [0, `limit`)."""
    return ExpressionGenerator(context,
                               context.choose_divergence() if divergence is None else divergence,
                               1).generate_index(I32, limit)
