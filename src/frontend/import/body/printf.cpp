// Imports a call of OpenCL's printf: allocates a record in the runtime's buffer, and stores the arguments in it.
#include "frontend/import/printf.h"

#include "frontend/import/body/body_importer.h"

namespace riptide::import {

/// Returns the parts to store for `field`. They are dwords if the field is a literal or widens its elements.
Values BodyImporter::convertPrintfField(const PrintfRecord::Field& field) {
  Values dwords;
  if (field.literal) {
    for (size_t offset = 0; offset < field.byteCount; offset += 4) {
      uint32_t dword = 0;
      for (const char character : llvm::reverse(field.literal->substr(offset, 4)))
        dword = dword << 8 | uint8_t(character);
      dwords.push_back(builder_.getInt32(dword));
    }
    return dwords;
  }
  const ValueParts parts = getParts(field.argument);
  if (!field.widensElements) return Values(parts);
  const TypeLayout layout = getTypeLayout(field.argument->type);
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    if (layout.kind == TypeLayout::Kind::Integer)
      appendInteger(integerOps_.extendOrTruncate(getIntegerElement(parts, layout, i), 32, field.isSigned), dwords);
    else
      dwords.push_back(lower::FloatExpander(builder_, Type::B32)
                           .convertFromType(getFloatElement(parts, layout, i), layout.getFloatType()));
  }
  return dwords;
}

void BodyImporter::importPrintf(const source::Operation& call, Values& out) {
  const PrintfRecord record = layOutPrintfRecord(call);
  llvm::SmallVector<Values, 4> fieldParts;
  for (const PrintfRecord::Field& field : record.fields) fieldParts.push_back(convertPrintfField(field));

  const source::Function& allocator = *symbols_.getPrintfFunctions().allocator;
  const source::Number byteCount{
      {.opcode = Opcode::Number, .isConstant = true, .type = allocator.valueType->getParameterTypes()[0]},
      int32_t(record.byteCount)};
  const source::Value* operands[] = {&byteCount, &allocator};
  source::Operation allocation{{.opcode = Opcode::Call,
                                .operandCount = 2,
                                .type = allocator.valueType->getReturnType(),
                                .operands = operands}};
  allocation.elementType = allocator.valueType;
  Values address;
  importCall(allocation, address);
  const Value isFull = builder_.createICmp(ir::kEq, address[0], 0);
  out.push_back(builder_.createSelect(isFull, builder_.getInt32(~0U), builder_.getInt32(0)));

  const auto storeField = [&](uint64_t offset, ValueParts parts, const source::Type* type) {
    const Pointer slot{builder_.createAdd(address[0], offset), {.space = ir::AddressSpace::Global}};
    const ir::MemoryOperand access = makeMemoryOperand(slot, kPrintfSlotBytes);
    if (type != nullptr)
      storeValue(slot.address, access, type, parts);
    else
      storeBytes(builder_.getAddressOperands(slot.address), access, parts, 4 * parts.size());
  };
  builder_.createIfThen(builder_.createNot(isFull), {}, [&](Values&) {
    storeField(0, builder_.getInt32(symbols_.getPrintfId(source_, call)), nullptr);
    for (auto [field, parts] : llvm::zip(record.fields, fieldParts))
      storeField(field.offset, parts, field.literal || field.widensElements ? nullptr : field.argument->type);
  });
}

}  // namespace riptide::import
