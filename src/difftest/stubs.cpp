// Each stub operand and result has a distinct constant address. `riptide-sim diff` maps every address on demand, so
// no global variable is required.
#include "difftest/stubs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace riptide::difftest {
namespace {

namespace space = llvm::AMDGPUAS;

constexpr uint64_t kFirstAddress = 0x4000'0000'0000, kAlignmentBytes = 256;

bool hasNoInstruction(const llvm::InlineAsm& assembly) {
  return llvm::all_of(llvm::split(assembly.getAsmString(), '\n'), [](llvm::StringRef line) {
    line = line.trim();
    return line.empty() || line.starts_with(";") || line.starts_with("//");
  });
}

/// Returns whether `value` is independent of the compiler's memory layout, which other pointers may depend on.
bool isComparable(const llvm::Value& value) {
  if (!value.getType()->isPointerTy()) return value.getType()->isSized();
  return value.getType()->getPointerAddressSpace() == space::GLOBAL_ADDRESS &&
         !llvm::isa<llvm::GlobalValue>(value.stripInBoundsOffsets());
}

class StubBuilder {
 public:
  explicit StubBuilder(llvm::Module& module) : layout_(module.getDataLayout()), builder_(module.getContext()) {}

  void defineFunction(llvm::Function& function) {
    function.clearMetadata();
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(function.getContext(), "", &function));
    builder_.SetCurrentDebugLocation({});
    const bool mayStore = llvm::isModSet(function.getMemoryEffects().getModRef(llvm::IRMemLocation::Other));
    for (llvm::Argument& argument : function.args())
      if (mayStore) emitStore(argument);
    llvm::Type* type = function.getReturnType();
    if (type->isVoidTy())
      builder_.CreateRetVoid();
    else
      builder_.CreateRet(emitLoad(type));
  }

  void stubInlineAsm(llvm::CallInst& call, const llvm::InlineAsm& assembly) {
    builder_.SetInsertPoint(&call);
    for (llvm::Value* operand : call.args())
      if (assembly.hasSideEffects() && !llvm::isa<llvm::Constant>(operand)) emitStore(*operand);
    // A tied output retains the value of its input.
    const auto isTied = [](const llvm::InlineAsm::ConstraintInfo& output) { return output.hasMatchingInput(); };
    if (!call.use_empty() && llvm::none_of(assembly.ParseConstraints(), isTied))
      call.replaceAllUsesWith(emitLoad(call.getType()));
  }

  /// Replaces an undef pointer operand with a unique address. With null, one store would overwrite another.
  void assignAccessAddress(llvm::Instruction& access, unsigned pointerIndex) {
    const auto* undefined = llvm::dyn_cast<llvm::UndefValue>(access.getOperand(pointerIndex));
    if (!undefined || layout_.getPointerTypeSizeInBits(undefined->getType()) != 64) return;
    access.setOperand(pointerIndex,
                      allocateAddress(getLoadStoreType(&access), undefined->getType()->getPointerAddressSpace()));
  }

 private:
  llvm::Constant* allocateAddress(llvm::Type* type, unsigned addressSpace) {
    const uint64_t address =
        std::exchange(nextAddress_, nextAddress_ + llvm::alignTo(layout_.getTypeAllocSize(type), kAlignmentBytes));
    return llvm::ConstantExpr::getIntToPtr(builder_.getInt64(address), builder_.getPtrTy(addressSpace));
  }

  void emitStore(llvm::Value& value) {
    if (isComparable(value)) builder_.CreateStore(&value, allocateAddress(value.getType(), space::GLOBAL_ADDRESS));
  }
  llvm::Value* emitLoad(llvm::Type* type) {
    return builder_.CreateLoad(type, allocateAddress(type, space::CONSTANT_ADDRESS));
  }

  const llvm::DataLayout& layout_;
  llvm::IRBuilder<> builder_;
  uint64_t nextAddress_ = kFirstAddress;
};

bool needsStub(const llvm::Function& function) {
  return function.isDeclaration() && !function.isIntrinsic() && !function.use_empty() &&
         function.hasExternalLinkage() && !function.doesNotReturn() &&
         llvm::isCallableCC(function.getCallingConv());
}

}  // namespace

void addStubs(llvm::Module& module) {
  StubBuilder stubBuilder(module);
  for (llvm::Function& function : module) {
    if (needsStub(function)) stubBuilder.defineFunction(function);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
        stubBuilder.assignAccessAddress(instruction, llvm::isa<llvm::StoreInst>(instruction) ? 1 : 0);
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const auto* assembly = call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
      if (assembly && hasNoInstruction(*assembly)) stubBuilder.stubInlineAsm(*call, *assembly);
    }
  }
}

}  // namespace riptide::difftest
