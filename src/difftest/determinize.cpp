// Assigns a fixed result to each operation whose result is undefined or implementation-defined, and drops the
// poison-generating flags, attributes and metadata that random inputs would violate. Changes are minimal, because
// the transformed module is the one under test.
#include "difftest/determinize.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

#include <cmath>
#include <numbers>

#include "difftest/llvm_reader.h"
#include "difftest/stubs.h"

namespace riptide::difftest {
namespace {

using llvm::Attribute;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

constexpr unsigned kGlobalAddressSpace = 1;

constexpr const char* kFloatAttributes[] = {
    "unsafe-fp-math",      "no-nans-fp-math",    "no-infs-fp-math",  "no-signed-zeros-fp-math",
    "approx-func-fp-math", "less-precise-fpmad", "denormal-fp-math", "denormal-fp-math-f32",
};

constexpr unsigned kAssumptionMetadata[] = {
    llvm::LLVMContext::MD_fpmath, llvm::LLVMContext::MD_range,   llvm::LLVMContext::MD_nonnull,
    llvm::LLVMContext::MD_align,  llvm::LLVMContext::MD_noundef,
};

/// Expansion of an intrinsic with implementation-defined accuracy: `outputScale * hardware(inputScale * x)`.
struct Approximation {
  Intrinsic::ID generic, hardware;
  double inputScale, outputScale;
};

constexpr Approximation kApproximations[] = {
    {Intrinsic::exp2, Intrinsic::amdgcn_exp2, 1, 1},
    {Intrinsic::exp, Intrinsic::amdgcn_exp2, std::numbers::log2e, 1},
    {Intrinsic::exp10, Intrinsic::amdgcn_exp2, std::numbers::ln10 / std::numbers::ln2, 1},
    {Intrinsic::log2, Intrinsic::amdgcn_log, 1, 1},
    {Intrinsic::log, Intrinsic::amdgcn_log, 1, std::numbers::ln2},
    {Intrinsic::log10, Intrinsic::amdgcn_log, 1, std::numbers::ln2 / std::numbers::ln10},
    {Intrinsic::sin, Intrinsic::amdgcn_sin, std::numbers::inv_pi / 2, 1},
    {Intrinsic::cos, Intrinsic::amdgcn_cos, std::numbers::inv_pi / 2, 1},
};

/// Removes the value-range and floating-point attributes from `callable`, a function or a call.
template <typename Callable>
void dropValueAttributes(Callable& callable) {
  llvm::AttributeMask assumptions;
  for (const auto kind : {Attribute::Range, Attribute::NoFPClass, Attribute::NoUndef, Attribute::NonNull})
    assumptions.addAttribute(kind);
  callable.removeRetAttrs(assumptions);
  for (unsigned i = 0; i < callable.arg_size(); ++i) callable.removeParamAttrs(i, assumptions);
  for (const char* name : kFloatAttributes) callable.removeFnAttr(name);
}

llvm::Constant* replaceUndefWithZero(llvm::Constant* constant) {
  llvm::Type* type = constant->getType();
  if (llvm::isa<llvm::UndefValue>(constant) && type->isSized() && !type->isTargetExtTy())
    return llvm::Constant::getNullValue(type);
  if (!llvm::isa<llvm::ConstantAggregate>(constant)) return constant;
  llvm::SmallVector<llvm::Constant*> elements;
  for (Value* element : constant->operands())
    elements.push_back(replaceUndefWithZero(llvm::cast<llvm::Constant>(element)));
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type))
    return llvm::ConstantStruct::get(structure, elements);
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) return llvm::ConstantArray::get(array, elements);
  return llvm::ConstantVector::get(elements);
}

class Determinizer : public llvm::InstVisitor<Determinizer> {
 public:
  Determinizer(llvm::LLVMContext& context, bool isGcn) : builder_(context), isGcn_(isGcn) {}

  void determinizeInstruction(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    // GEPs keep `inbounds`: every address is mapped in the simulator, and the flag controls offset folding.
    if (!llvm::isa<llvm::GetElementPtrInst>(instruction)) instruction.dropPoisonGeneratingFlags();
    if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.copyFastMathFlags(llvm::FastMathFlags());
    for (const unsigned kind : kAssumptionMetadata) instruction.setMetadata(kind, nullptr);
    for (llvm::Use& operand : instruction.operands())
      if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand)) operand = replaceUndefWithZero(constant);
    visit(instruction);
  }

  void visitBinaryOperator(llvm::BinaryOperator& operation) {
    if (operation.isShift()) wrapOperand(operation, 1, operation.getType()->getScalarSizeInBits());
    if (!isGcn_ && operation.getOpcode() == llvm::Instruction::FDiv) operation.setHasApproxFunc(true);
    if (!operation.isIntDivRem()) return;
    Value* divisor = operation.getOperand(1);
    Value* one = llvm::ConstantInt::get(divisor->getType(), 1);
    operation.setOperand(1, builder_.CreateSelect(builder_.CreateIsNull(divisor), one, divisor));
  }

  void visitExtractElementInst(llvm::ExtractElementInst& extract) {
    wrapOperand(extract, 1, getVectorLength(extract));
  }
  void visitInsertElementInst(llvm::InsertElementInst& insert) { wrapOperand(insert, 2, getVectorLength(insert)); }

  /// Wraps dynamic indices into stack arrays, because an out-of-bounds access would expose the frame layout.
  void visitGetElementPtrInst(llvm::GetElementPtrInst& address) {
    if (!llvm::isa<llvm::AllocaInst>(address.getPointerOperand())) return;
    auto* array = llvm::dyn_cast<llvm::ArrayType>(address.getSourceElementType());
    for (unsigned i = 2; array && array->getNumElements() != 0 && i < address.getNumOperands(); ++i) {
      if (!llvm::isa<llvm::Constant>(address.getOperand(i))) wrapOperand(address, i, array->getNumElements());
      array = llvm::dyn_cast<llvm::ArrayType>(array->getElementType());
    }
  }

  /// Widens a load that is not a whole number of bytes. Only a store of the same type is guaranteed to have zeroed
  /// the padding bits.
  void visitLoadInst(llvm::LoadInst& load) {
    llvm::Type* type = load.getType();
    const unsigned bits = type->getPrimitiveSizeInBits().getKnownMinValue();
    if (bits % 8 == 0 || type->isScalableTy()) return;
    llvm::Instruction* widenedLoad = builder_.Insert(load.clone());
    widenedLoad->mutateType(builder_.getIntNTy(llvm::alignTo(bits, 8)));
    load.replaceAllUsesWith(
        builder_.CreateBitCast(builder_.CreateTrunc(widenedLoad, builder_.getIntNTy(bits)), type));
    load.eraseFromParent();
  }

  void visitShuffleVectorInst(llvm::ShuffleVectorInst& shuffle) {
    llvm::SmallVector<int> mask(shuffle.getShuffleMask());
    for (int& index : mask) index = std::max(index, 0);
    shuffle.setShuffleMask(mask);
  }

  /// Inserts a fence, because llc would fuse fmul and fptrunc into v_fma_mixlo_f16, with one rounding, even without
  /// `contract`.
  void visitFPTruncInst(llvm::FPTruncInst& truncation) {
    Value* source = truncation.getOperand(0);
    if (isGcn_ && source->getType()->getScalarType()->isFloatTy() &&
        truncation.getType()->getScalarType()->isHalfTy())
      truncation.setOperand(0, builder_.CreateArithmeticFence(source, source->getType()));
  }

  void visitFPToSIInst(llvm::FPToSIInst& conversion) { zeroOutOfRangeOperand(conversion, true); }
  void visitFPToUIInst(llvm::FPToUIInst& conversion) { zeroOutOfRangeOperand(conversion, false); }

  /// Makes floating-point atomics volatile, which preserves the order that their result depends on.
  void visitAtomicRMWInst(llvm::AtomicRMWInst& atomic) {
    if (atomic.isFloatingPointOperation()) atomic.setVolatile(true);
  }

  void visitUnreachableInst(llvm::UnreachableInst& unreachable) {
    const auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(unreachable.getPrevNode());
    if (isGcn_ && !(call && call->doesNotReturn())) builder_.CreateIntrinsic(Intrinsic::trap, {});
  }

  void visitAllocaInst(llvm::AllocaInst& allocation) {
    const std::optional<llvm::TypeSize> size = allocation.getAllocationSize(allocation.getDataLayout());
    if (!size) return;
    llvm::SmallVector<llvm::Instruction*> lifetimeStarts;
    for (llvm::User* user : allocation.users())
      if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
          call && call->getIntrinsicID() == Intrinsic::lifetime_start)
        lifetimeStarts.push_back(call);
    if (lifetimeStarts.empty()) lifetimeStarts.push_back(&allocation);
    for (llvm::Instruction* lifetimeStart : lifetimeStarts) {
      // llc expands a long memset to a loop, and would treat the allocas after that loop as dynamic.
      llvm::Instruction* next = lifetimeStart->getNextNode();
      while (llvm::isa<llvm::AllocaInst>(next)) next = next->getNextNode();
      builder_.SetInsertPoint(next);
      builder_.CreateMemSet(&allocation, builder_.getInt8(0), builder_.getInt32(*size), allocation.getAlign());
    }
  }

  void visitCallInst(llvm::CallInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    // Attributes of target intrinsics, such as the range of a work-item ID, hold for all inputs.
    if (!id || !Intrinsic::isTargetIntrinsic(id)) dropValueAttributes(call);
    switch (id) {
      case Intrinsic::assume: call.eraseFromParent(); break;
      case Intrinsic::amdgcn_endpgm:
        // s_endpgm also terminates lanes on divergent paths, whose progress depends on the block order.
        call.setCalledFunction(Intrinsic::getOrInsertDeclaration(call.getModule(), Intrinsic::trap));
        break;
      case Intrinsic::returnaddress:
        call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
        call.eraseFromParent();
        break;
      case Intrinsic::ctlz:
      case Intrinsic::cttz:
      case Intrinsic::abs: call.setArgOperand(1, builder_.getFalse()); break;
      case Intrinsic::sqrt: call.setHasApproxFunc(!isGcn_); break;
      case Intrinsic::fmuladd:
        if (isGcn_)
          call.setCalledFunction(
              Intrinsic::getOrInsertDeclaration(call.getModule(), Intrinsic::fma, call.getType()));
        break;
      default:
        for (const Approximation& approximation : kApproximations)
          if (id == approximation.generic && isGcn_) return expandApproximation(call, approximation);
    }
  }

 private:
  static unsigned getVectorLength(const llvm::Instruction& access) {
    return llvm::cast<llvm::VectorType>(access.getOperand(0)->getType())->getElementCount().getKnownMinValue();
  }

  void wrapOperand(llvm::Instruction& instruction, unsigned index, unsigned limit) {
    Value* value = instruction.getOperand(index);
    if (!llvm::isUIntN(value->getType()->getScalarSizeInBits(), limit)) return;
    const auto getConstant = [&](unsigned number) { return llvm::ConstantInt::get(value->getType(), number); };
    instruction.setOperand(index, llvm::isPowerOf2_32(limit) ? builder_.CreateAnd(value, getConstant(limit - 1))
                                                             : builder_.CreateURem(value, getConstant(limit)));
  }

  void zeroOutOfRangeOperand(llvm::CastInst& conversion, bool isSigned) {
    // The 32-bit hardware conversion saturates, and every compiler selects it.
    const unsigned bits = conversion.getType()->getScalarSizeInBits();
    if (bits == 32) return;
    Value* value = conversion.getOperand(0);
    const auto getConstant = [&](double number) { return llvm::ConstantFP::get(value->getType(), number); };
    const double limit = std::ldexp(1, int(isSigned ? bits - 1 : bits));
    Value* isInRange = builder_.CreateAnd(builder_.CreateFCmpOGT(value, getConstant(isSigned ? -limit : -1)),
                                          builder_.CreateFCmpOLT(value, getConstant(limit)));
    conversion.setOperand(0, builder_.CreateSelect(isInRange, value, getConstant(0)));
  }

  Value* expandScalarApproximation(Value* argument, const Approximation& approximation) {
    const auto applyScale = [&](Value* value, double factor) {
      return factor == 1 ? value : builder_.CreateFMul(value, llvm::ConstantFP::get(value->getType(), factor));
    };
    Value* scaledInput =
        applyScale(builder_.CreateFPExt(argument, builder_.getFloatTy()), approximation.inputScale);
    Value* result =
        applyScale(builder_.CreateUnaryIntrinsic(approximation.hardware, scaledInput), approximation.outputScale);
    return builder_.CreateFPTrunc(result, argument->getType());
  }

  void expandApproximation(llvm::CallInst& call, const Approximation& approximation) {
    if (call.getType()->getScalarSizeInBits() > 32) return;
    Value* argument = call.getArgOperand(0);
    Value* result = argument;
    if (!argument->getType()->isVectorTy()) result = expandScalarApproximation(argument, approximation);
    for (unsigned i = 0; argument->getType()->isVectorTy() && i < getVectorLength(call); ++i)
      result = builder_.CreateInsertElement(
          result, expandScalarApproximation(builder_.CreateExtractElement(argument, i), approximation), i);
    call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }

  llvm::IRBuilder<> builder_;
  const bool isGcn_;
};

/// Appends a volatile store to each kernel. On R600, llc omits the end-of-program marker after a final LDS access.
void appendStoreToKernels(llvm::Module& module) {
  constexpr uint32_t kUnusedAddress = 0x7f00'0000;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      if (!function.hasKernelCallingConv() || !llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
      llvm::IRBuilder<> builder(block.getTerminator());
      Value* address =
          builder.CreateIntToPtr(builder.getInt32(kUnusedAddress), builder.getPtrTy(kGlobalAddressSpace));
      builder.CreateStore(builder.CreateLoad(builder.getInt32Ty(), address, true), address, true);
    }
  }
}

bool shouldInstrument(const llvm::Instruction& instruction) {
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
  if (!comparison || !comparison->isEquality() || !comparison->getOperand(0)->getType()->isIntegerTy())
    return false;
  return llvm::none_of(comparison->operands(), llvm::IsaPred<llvm::PtrToIntOperator>);
}

/// Makes each equality comparison add the difference of its operands to its own counter. Addition commutes, so the
/// counters are independent of execution order.
void instrumentComparisons(llvm::Module& module) {
  llvm::SmallVector<llvm::Instruction*> comparisons;
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (shouldInstrument(instruction)) comparisons.push_back(&instruction);
  if (comparisons.empty()) return;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) function.removeFnAttr(Attribute::Memory);
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) call->removeFnAttr(Attribute::Memory);
  }
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* int32Type = builder.getInt32Ty();
  auto* type = llvm::ArrayType::get(int32Type, comparisons.size() + 1);
  auto* counters = new llvm::GlobalVariable(module, type, /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
                                            llvm::Constant::getNullValue(type), "riptide.watched", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, kGlobalAddressSpace);
  counters->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  for (const auto& [index, comparison] : llvm::enumerate(comparisons)) {
    builder.SetInsertPoint(comparison);
    Value* difference = builder.CreateSub(comparison->getOperand(0), comparison->getOperand(1));
    builder
        .CreateAtomicRMW(llvm::AtomicRMWInst::Add, builder.CreateConstInBoundsGEP1_32(int32Type, counters, index),
                         builder.CreateZExtOrTrunc(difference, int32Type), llvm::Align(4),
                         llvm::AtomicOrdering::Monotonic, module.getContext().getOrInsertSyncScopeID("agent"))
        ->setVolatile(true);
  }
}

}  // namespace

std::string determinizeModule(const std::string& path, const std::string& triple, bool instrumentsComparisons) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> ownedModule = readLlvmModule(path, triple, context);
  llvm::Module& module = *ownedModule;
  const bool isGcn = module.getTargetTriple().isAMDGCN();
  if (isGcn && instrumentsComparisons) instrumentComparisons(module);
  if (isGcn)
    addStubs(module);
  else
    appendStoreToKernels(module);
  Determinizer determinizer(module.getContext(), isGcn);
  for (llvm::Function& function : module) {
    if (!function.isIntrinsic()) dropValueAttributes(function);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      determinizer.determinizeInstruction(instruction);
  }
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

}  // namespace riptide::difftest
