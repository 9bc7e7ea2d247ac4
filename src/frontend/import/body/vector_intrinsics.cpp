// Imports LLVM's vector shuffle intrinsics and masked memory intrinsics.
#include "frontend/import/body/body_importer.h"

namespace riptide::import {

/// Scalarises a masked load, store, gather or scatter, with one conditional branch per element.
void BodyImporter::importMaskedAccess(const source::Operation& call, Values& out) {
  const id::Id intrinsicId = getIntrinsic(call);
  const bool isStore = call.type->isVoid();
  const bool isScattered = intrinsicId == id::masked_gather || intrinsicId == id::masked_scatter;
  const bool isCompressed = intrinsicId == id::masked_expandload || intrinsicId == id::masked_compressstore;
  const unsigned addressIndex = isStore ? 1 : 0;
  const source::Value* addressOperand = call.getOperand(addressIndex);
  const ValueParts mask = getParts(call.getOperand(addressIndex + 1));
  const source::Value* vector = call.getOperand(isStore ? 0 : 2);
  const ValueParts data = getParts(vector);
  const TypeLayout layout = getTypeLayout(vector->type);
  const source::Type* type = vector->type->getScalarType();
  if (layout.elementBits % 8 != 0 && !isScattered)
    throw Unsupported("a masked access to elements that are not whole bytes");

  const unsigned bytes = layout.elementBits / 8;
  const uint64_t align = call.attributes->getParameter(addressIndex).getAlignment().valueOrOne().value();
  const source::Value* firstAddress = addressOperand;
  if (isScattered)
    firstAddress = new (arena_)
        source::Value{.opcode = Opcode::Poison, .isConstant = true, .type = addressOperand->type->getScalarType()};
  Pointer pointer = getPointer(firstAddress);
  if (isScattered && builder_.getType(pointer.address) != getTypeLayout(addressOperand->type).getPartType())
    throw Unsupported("a gather or scatter through 32-bit constant pointers or buffer fat pointers");
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    if (isScattered) pointer.address = getParts(addressOperand)[i];
    const ir::MemoryOperand access =
        makeMemoryOperand(pointer, isScattered ? align : llvm::MinAlign(align, isCompressed ? bytes : i * bytes));
    const ValueParts elementParts =
        data.slice(size_t{i} * layout.getPartsPerElement(), layout.getPartsPerElement());
    out.append(builder_.createIfThen(mask[i], isStore ? Values() : Values(elementParts), [&](Values& state) {
      state.clear();
      if (isStore)
        storeValue(pointer.address, access, type, elementParts);
      else
        loadValue(pointer.address, access, type, state);
    }));
    if (isScattered) continue;
    Value step = builder_.getConstantLike(builder_.getOffsetField(pointer.address), bytes);
    if (isCompressed) step = builder_.createSelect(mask[i], step, builder_.getConstantLike(step, 0));
    pointer.address = builder_.createPointerAdd(pointer.address, step, pointer.pointee.space);
  }
}

bool BodyImporter::tryImportVectorIntrinsic(const source::Operation& call, Values& out) {
  const auto getArgument = [&](unsigned index) { return getParts(call.getOperand(index)); };
  const auto getArgumentLayout = [&](unsigned index) { return getTypeLayout(call.getOperand(index)->type); };
  // Appends `count` elements, which `getSourceIndex` selects from the concatenation of the vector arguments.
  const auto emitShuffle = [&](unsigned count, llvm::function_ref<uint64_t(unsigned)> getSourceIndex) {
    Values concatenated;
    for (const source::Value* vector : call.getArguments())
      if (vector->type->isVector()) llvm::append_range(concatenated, getParts(vector));
    const unsigned width = getArgumentLayout(0).getPartsPerElement();
    for (unsigned i = 0; i < count * width; ++i)
      out.push_back(concatenated[(getSourceIndex(i / width) * width + i % width) % concatenated.size()]);
    return true;
  };
  const auto getResultElementCount = [&] { return getTypeLayout(call.type).elementCount; };
  const id::Id intrinsicId = getIntrinsic(call);
  if (intrinsicId >= id::vector_interleave2 && intrinsicId <= id::vector_interleave8)
    return emitShuffle(getResultElementCount(), [&](unsigned i) {
      return i % call.getArgumentCount() * getArgumentLayout(0).elementCount + i / call.getArgumentCount();
    });
  if (intrinsicId >= id::vector_deinterleave2 && intrinsicId <= id::vector_deinterleave8) {
    const unsigned factor = call.type->memberCount, subvectorLength = getArgumentLayout(0).elementCount / factor;
    return emitShuffle(getArgumentLayout(0).elementCount,
                       [&](unsigned i) { return i % subvectorLength * factor + i / subvectorLength; });
  }
  switch (intrinsicId) {
    case id::masked_load:
    case id::masked_store:
    case id::masked_gather:
    case id::masked_scatter:
    case id::masked_expandload:
    case id::masked_compressstore: importMaskedAccess(call, out); return true;
    case id::vector_reverse:
      return emitShuffle(getResultElementCount(), [&](unsigned i) { return getResultElementCount() - 1 - i; });
    case id::vector_extract:
      return emitShuffle(getResultElementCount(), [&](unsigned i) { return getImmediate(call, 1) + i; });
    case id::vector_insert:
      return emitShuffle(getResultElementCount(), [&](unsigned i) {
        const uint64_t subvectorIndex = i - getImmediate(call, 2);
        return subvectorIndex < getArgumentLayout(1).elementCount ? getResultElementCount() + subvectorIndex : i;
      });
    case id::vector_splice_left:
    case id::vector_splice_right:
      return llvm::isa<source::Number>(call.getOperand(2)) && emitShuffle(getResultElementCount(), [&](unsigned i) {
               return i + (intrinsicId == id::vector_splice_left ? getImmediate(call, 2)
                                                                 : getResultElementCount() - getImmediate(call, 2));
             });
    case id::stepvector:
      for (unsigned i = 0; i < getResultElementCount(); ++i)
        appendInteger(integerOps_.getConstant(getTypeLayout(call.type).elementBits, i), out);
      return true;
    case id::get_active_lane_mask: {
      const WideInteger start = getInteger(call.getOperand(0));
      const WideInteger remaining =
          integerOps_.createSaturatingOp(Op::Sub, getInteger(call.getOperand(1)), start, false);
      const WideInteger wide = integerOps_.extendOrTruncate(remaining, std::max(remaining.bitWidth, 32U), false);
      for (unsigned i = 0; i < getResultElementCount(); ++i)
        out.push_back(integerOps_.createICmp(ir::kUgt, wide, integerOps_.getConstant(wide.bitWidth, i)));
      return true;
    }
    case id::experimental_cttz_elts: {
      const TypeLayout layout = getArgumentLayout(0);
      Value first = builder_.getInt32(layout.elementCount);
      for (unsigned i = layout.elementCount; i-- > 0;)
        first = builder_.createSelect(integerOps_.createICmp(ir::kNe, getIntegerElement(getArgument(0), layout, i),
                                                             integerOps_.getConstant(layout.elementBits, 0)),
                                      builder_.getInt32(i), first);
      appendInteger(integerOps_.extendOrTruncate({{first}, 32}, getTypeLayout(call.type).elementBits, false), out);
      return true;
    }
    case id::experimental_vector_extract_last_active: {
      const ValueParts data = getArgument(0), mask = getArgument(1);
      llvm::append_range(out, getArgument(2));
      for (size_t i = 0; i < data.size(); ++i)
        out[i % out.size()] = builder_.createSelect(mask[i / out.size()], data[i], out[i % out.size()]);
      return true;
    }
    case id::vector_partial_reduce_add:
      for (unsigned i = 0; i < getResultElementCount(); ++i) {
        WideInteger sum = getIntegerElement(getArgument(0), getArgumentLayout(0), i);
        for (unsigned j = i; j < getArgumentLayout(1).elementCount; j += getResultElementCount())
          sum =
              integerOps_.createBinaryOp(Op::Add, sum, getIntegerElement(getArgument(1), getArgumentLayout(1), j));
        appendInteger(sum, out);
      }
      return true;
    default: return false;
  }
}

}  // namespace riptide::import
