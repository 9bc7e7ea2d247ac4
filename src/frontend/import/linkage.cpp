#include "frontend/import/linkage.h"

#include "frontend/import/attributes.h"
#include "ir/call_abi.h"

namespace riptide::import {
namespace {

using namespace source;

bool mustReserveHiddenInputs(const Function& function, const ModuleScan& scan) {
  return scan.isAddressTaken(function) && !isEntryPoint(function) && !isShaderFunction(function) &&
         llvm::any_of(function.attributes->parameters,
                      [](const AttributeSet& parameter) { return parameter.contains(AttributeKind::InReg); });
}

/// Returns `attributes` without those that make the SGPRs of hidden inputs available for arguments.
const AttributeList* removeHiddenInputAttributes(const AttributeList& attributes, Arena& arena) {
  llvm::SmallVector<Attribute, 32> remaining(attributes.function.getAll());
  for (const abi::HiddenInput& hidden : abi::kHiddenInputs) {
    const char* key = hidden.extraFreeAttribute != nullptr ? hidden.extraFreeAttribute : hidden.unusedAttributes[0];
    if (!hidden.reg.isVgpr()) llvm::erase_if(remaining, [&](const Attribute& other) { return other.key == key; });
  }
  return new (arena) AttributeList{{remaining, arena}, attributes.result, attributes.parameters};
}

}  // namespace

void exportEnqueuedKernels(SourceModule& module, const ModuleScan& scan) {
  for (Global* handle : module.variables) {
    if (!isRuntimeHandle(*handle)) continue;
    handle->linkage = Linkage::External;
    handle->isDsoLocal = false;
  }
  for (Function* kernel : module.functions) {
    if (!isKernel(*kernel) || !scan.getSummary(*kernel).hasRuntimeHandle) continue;
    kernel->linkage = Linkage::External;
    kernel->visibility = Visibility::Protected;
    kernel->isDsoLocal = true;
  }
}

void reserveHiddenInputsOfIndirectCallees(SourceModule& module, const ModuleScan& scan) {
  for (Function* function : module.functions)
    if (mustReserveHiddenInputs(*function, scan))
      function->attributes = removeHiddenInputAttributes(*function->attributes, module.pool.arena);
}

void reserveHiddenInputsAtCalls(Body& body, const ModuleScan& scan) {
  const auto needsChange = [&](const References::DirectCall& call) {
    return mustReserveHiddenInputs(*call.callee, scan);
  };
  if (llvm::none_of(scan.getSummary(body.function).references.directCalls, needsChange)) return;
  for (Operation* call : body.instructions) {
    const auto* callee = isCall(call->opcode) ? llvm::dyn_cast<Function>(call->getCallee()) : nullptr;
    if (callee != nullptr && mustReserveHiddenInputs(*callee, scan))
      call->attributes = removeHiddenInputAttributes(*call->attributes, body.pool.arena);
  }
}

}  // namespace riptide::import
