// Validates the immediate arguments of intrinsics, which are encoded as instruction fields.
#include "frontend/import/body/body_importer.h"

namespace riptide::import {

void rejectImmediate(const source::Operation& call, unsigned index, const std::string& reason) {
  std::string message = "argument " + std::to_string(index + 1) + " of the intrinsic " + getCalleeName(call);
  if (const auto* constant = llvm::dyn_cast<source::Number>(call.getOperand(index)))
    message +=
        " is " + std::to_string(constant->type->bitWidth == 1 ? int64_t(constant->getUnsigned()) : constant->low);
  throw Unsupported(message + ", which " + reason);
}

uint32_t BodyImporter::getImmediateField(const source::Operation& call, unsigned index, unsigned bitCount) {
  const uint64_t value = getImmediate(call, index);
  const uint64_t allOnes = makeLowMask(call.getOperand(index)->type->bitWidth);
  if (value >> bitCount != 0 && value >> bitCount != allOnes >> bitCount)
    rejectImmediate(call, index, "does not fit in a field of " + std::to_string(bitCount) + " bits");
  return uint32_t(value & makeLowMask(bitCount));
}

}  // namespace riptide::import
