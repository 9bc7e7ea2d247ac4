// The builder's operations on pointers, including buffer fat pointers.
#include "ir/builder.h"

namespace riptide::ir {

Value Builder::createPointerAdd(Value pointer, Value offset, AddressSpace space, InstFlags flags) {
  const Value base = getOffsetField(pointer);
  return replaceOffsetField(
      pointer, createInst(Op::PointerAdd, getIntegerType(base), {base, offset}, uint64_t(space), flags));
}

Value Builder::createAddressSpaceCast(Value pointer, AddressSpaceCast cast, Value apertureBase) {
  const Type type = isOneOf<AddressSpace::Flat, AddressSpace::Global>(cast.to) ? Type::B64 : Type::B32;
  const std::array operands{pointer, apertureBase};
  return createInst(Op::AddressSpaceCast, type, std::span(operands).first(apertureBase ? 2 : 1),
                    cast.toImmediate());
}

Value Builder::replaceOffsetField(Value pointer, Value offset) {
  if (!isFatPointer(pointer)) return offset;
  Values dwords;
  appendDwords(pointer, dwords);
  dwords[0] = offset;
  return createConcat(dwords);
}

Values Builder::getAddressOperands(Value pointer) {
  if (!isFatPointer(pointer)) return {pointer, getInt32(0)};
  return {createExtract(pointer, 1, 4), extractLow(pointer), getInt32(0), getInt32(0)};
}

}  // namespace riptide::ir
