// Applies the upgrades to the globals of a module, and to the instructions of a body.
#include "frontend/upgrade/upgrade.h"

#include "frontend/upgrade/attribute_upgrader.h"
#include "frontend/upgrade/old_intrinsics.h"
#include "target/subarchitecture.h"

namespace riptide::source {
namespace {

bool isImplicitlyDsoLocal(const Global& global) {
  return global.hasLocalLinkage() ||
         (global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak);
}

void upgradeAtomicRmw(Operation& atomic, BodyBuilder& builder) {
  Body& body = builder.body;
  for (Attachment& attachment :
       llvm::MutableArrayRef(body.attachments).slice(atomic.firstAttachment, atomic.attachmentCount))
    if (attachment.kind == "amdgpu.ignore.denormal.mode") attachment.kind = kIgnoreDenormalMode;
  const bool isFloatOperation =
      atomic.rmwOperation != RmwOperation::Xchg && atomic.type->getScalarType()->isFloatingPoint();
  if (body.function.hasUnsafeFpAtomics && isFloatOperation && !body.findAttachment(atomic, kIgnoreDenormalMode))
    builder.addAttachment(atomic, {kIgnoreDenormalMode, kEmptyTuple});
}

}  // namespace

void upgradeModule(SourceModule& module) {
  module.subarchitecture = extractSubarchitecture(module.triple);
  for (Global* global : module.globals) global->isDsoLocal |= isImplicitlyDsoLocal(*global);
  AttributeUpgrader attributeUpgrader(module.pool);
  for (Function* function : module.functions) {
    if (function->hasIntrinsicName() && !function->isDefinition) {
      upgradeIntrinsicDeclaration(*function, module.pool);
      continue;
    }
    function->hasUnsafeFpAtomics = function->attributes->function.getString("amdgpu-unsafe-fp-atomics") == "true";
    function->attributes = attributeUpgrader.upgradeFunctionAttributes(function->attributes);
  }
}

void upgradeBody(BodyBuilder& builder) {
  Body& body = builder.body;
  AttributeUpgrader attributeUpgrader(builder.pool);
  const bool isStrictFp = body.function.attributes->function.contains(AttributeKind::StrictFp);

  const llvm::SmallVector<Operation*, 0> decoded = std::exchange(body.instructions, {});
  body.instructions.reserve(decoded.size());
  for (Operation* instruction : decoded) {
    if (isCall(instruction->opcode)) {
      const auto* callee = llvm::dyn_cast<Function>(instruction->getCallee());
      if (callee != nullptr && callee->callUpgrade != 0 && !upgradeIntrinsicCall(*instruction, *callee, builder))
        continue;
      if (!instruction->attributes->function.empty()) {
        const bool isConstrained =
            callee != nullptr && callee->intrinsicName.starts_with("llvm.experimental.constrained.");
        instruction->attributes =
            attributeUpgrader.upgradeCallAttributes(instruction->attributes, isStrictFp || isConstrained);
      }
    } else if (instruction->opcode == Opcode::AtomicRmw) {
      upgradeAtomicRmw(*instruction, builder);
    }
    body.instructions.push_back(instruction);
  }
}

}  // namespace riptide::source
