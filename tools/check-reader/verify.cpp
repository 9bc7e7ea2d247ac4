#include "verify.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "frontend/source/intrinsics.h"

namespace riptide::check_reader {
namespace {

/// The address space of an alloca is the verifier's only rule that depends on an AMDGPU triple.
void removeTriple(llvm::Module& module) { module.setTargetTriple(llvm::Triple()); }

void removeMetadata(llvm::Module& module) {
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata())) node.eraseFromParent();
  for (llvm::GlobalObject& global : module.global_objects()) global.clearMetadata();
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      instruction.dropDbgRecords();
      llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments;
      instruction.getAllMetadata(attachments);
      for (const unsigned kind : llvm::make_first_range(attachments)) instruction.setMetadata(kind, nullptr);
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::experimental_noalias_scope_decl)
        instruction.eraseFromParent();
    }
  }
}

/// Keeps the attributes that determine how a value is passed, or that describe a value to the optimiser.
llvm::AttributeList filterAttributes(llvm::AttributeList list, llvm::LLVMContext& context) {
  using llvm::Attribute;
  constexpr Attribute::AttrKind kKeptKinds[] = {Attribute::Alignment,   Attribute::ByRef, Attribute::ByVal,
                                                Attribute::ElementType, Attribute::InReg, Attribute::NoAlias,
                                                Attribute::NonNull,     Attribute::Range, Attribute::SExt,
                                                Attribute::StructRet,   Attribute::ZExt};
  llvm::AttributeList filtered;
  for (const unsigned index : list.indexes())
    for (const Attribute attribute : list.getAttributes(index))
      if (index != llvm::AttributeList::FunctionIndex && !attribute.isStringAttribute() &&
          llvm::is_contained(kKeptKinds, attribute.getKindAsEnum()))
        filtered = filtered.addAttributeAtIndex(context, index, attribute);
  return filtered;
}

void removeUnusedAttributes(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  for (llvm::Function& function : module) {
    // The declaration of an intrinsic tells the verifier which arguments must be constants.
    if (function.getIntrinsicID() == llvm::Intrinsic::not_intrinsic)
      function.setAttributes(filterAttributes(function.getAttributes(), context));
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        call->setAttributes(filterAttributes(call->getAttributes(), context));
  }
}

void removeLinkerProperties(llvm::Module& module) {
  for (llvm::GlobalObject& global : module.global_objects()) global.setComdat(nullptr);
  module.getComdatSymbolTable().clear();
  for (llvm::GlobalValue& global : module.global_values())
    global.setDLLStorageClass(llvm::GlobalValue::DefaultStorageClass);
}

void removeUnknownIntrinsics(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.isIntrinsic() ||
        source::intrinsic::findByName(function.getName()).id != source::intrinsic::not_intrinsic)
      continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call == nullptr || call->getCalledOperand() != &function) return;
      if (!call->getType()->isVoidTy()) call->replaceAllUsesWith(llvm::PoisonValue::get(call->getType()));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

struct Repair {
  void (*apply)(llvm::Module&);
  const char* description;
};

constexpr Repair kRepairs[] = {
    {removeTriple, "a flat alloca, which the importer moves to the private address space"},
    {removeMetadata, "metadata, whose shape the importer checks where it reads it"},
    {removeUnusedAttributes, "an attribute that the importer ignores, or parses itself"},
    {removeLinkerProperties, "a comdat or DLL storage class, which a code object does not have"},
    {removeUnknownIntrinsics, "an intrinsic that the importer rejects"}};

}  // namespace

std::string findVerifierErrors(const llvm::Module& module) {
  std::string report;
  llvm::raw_string_ostream stream(report);
  bool isDebugInfoBroken = false;
  return llvm::verifyModule(module, &stream, &isDebugInfoBroken) ? report : "";
}

const char* repairModule(llvm::Module& module) {
  for (const Repair& repair : kRepairs) {
    repair.apply(module);
    if (findVerifierErrors(module).empty()) return repair.description;
  }
  return nullptr;
}

}  // namespace riptide::check_reader
