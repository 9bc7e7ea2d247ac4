#include "frontend/llvm_module/convert_body.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

namespace riptide::source {
namespace {

using LlvmAttachments = llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 4>;

RmwOperation convertRmwOperation(llvm::AtomicRMWInst::BinOp operation) {
  using enum RmwOperation;
  constexpr RmwOperation kOperations[] = {Xchg, Add,      Sub,      And,      Nand,     Or,       Xor,
                                          Max,  Min,      UMax,     UMin,     FAdd,     FSub,     FMax,
                                          FMin, FMaximum, FMinimum, UIncWrap, UDecWrap, USubCond, USubSat};
  static_assert(std::size(kOperations) == llvm::AtomicRMWInst::LAST_BINOP + 1);
  return kOperations[operation];
}

class BodyConverter {
 public:
  BodyConverter(const llvm::Function& function, const ModuleTables& tables, BodyBuilder& builder)
      : function_(function), tables_(tables), builder_(builder), converter_(builder.pool, &tables.converter) {}

  void convertBody();

 private:
  void convertInstruction(const llvm::Instruction& source);
  void collectOperands(const llvm::Instruction& source, Opcode opcode);
  void convertFields(const llvm::Instruction& source, Operation& instruction);
  void convertCallFields(const llvm::CallBase& source, Operation& call);
  template <typename Access>
  const Access& convertAccessFields(const llvm::Instruction& source, Operation& instruction);
  const Value* convertValue(const llvm::Value* value);
  void addOperand(const llvm::Value* value) { operands_.push_back(convertValue(value)); }
  void addBlock(const llvm::BasicBlock* block);

  const llvm::Function& function_;
  const ModuleTables& tables_;
  BodyBuilder& builder_;
  Converter converter_;
  llvm::SmallVector<uint32_t, 32> blockIndices_;  // indexed by BasicBlock::getNumber
  /// LLVM does not number instructions, and the module must not change.
  llvm::DenseMap<const llvm::Value*, const Value*> instructions_;
  llvm::SmallVector<std::pair<const llvm::Value*, Placeholder*>, 16> forwardReferences_;
  // Those of the current instruction.
  llvm::SmallVector<const Value*, 16> operands_;
  llvm::SmallVector<uint32_t, 8> indices_;
};

void BodyConverter::convertBody() {
  Body& body = builder_.body;
  llvm::append_range(body.functionAttachments, convertAttachments(function_, tables_));
  // Lazy arguments have no names, and to access them would create them.
  if (!function_.hasLazyArguments())
    for (const llvm::Argument& argument : function_.args())
      body.argumentNames[argument.getArgNo()] = argument.getName();

  blockIndices_.resize(function_.getMaxBlockNumber());
  uint32_t blockCount = 0;
  for (const llvm::BasicBlock& block : function_) {
    if (block.getTerminator() == nullptr) throwInvalidIr("block " + llvm::Twine(blockCount) + " has no terminator");
    if (builder_.keepsNames && block.hasName()) body.blockNames[blockCount] = block.getName();
    blockIndices_[block.getNumber()] = blockCount++;
  }
  const size_t instructionCount = countInstructions(function_);
  instructions_.reserve(instructionCount);
  body.instructions.reserve(instructionCount);
  for (const llvm::BasicBlock& block : function_)
    for (const llvm::Instruction& instruction : block) convertInstruction(instruction);
  for (const auto& [source, placeholder] : forwardReferences_)
    placeholder->definition = instructions_.lookup(source);
}

const Value* BodyConverter::convertValue(const llvm::Value* value) {
  if (llvm::isa<llvm::Instruction>(value)) {
    if (const Value* definition = instructions_.lookup(value)) return definition;
    return forwardReferences_
        .emplace_back(value, builder_.createPlaceholder(converter_.convertType(value->getType())))
        .second;
  }
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return converter_.convertConstant(constant);
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value); argument && argument->getParent() == &function_)
    return &builder_.body.arguments[argument->getArgNo()];
  const Type* type = converter_.convertType(value->getType());
  if (const auto* source = llvm::dyn_cast<llvm::InlineAsm>(value)) {
    auto* assembly = builder_.pool.createValue<InlineAsm>(Opcode::InlineAsm, type);
    assembly->text = source->getAsmString();
    assembly->constraints = source->getConstraintString();
    assembly->hasSideEffects = source->hasSideEffects();
    return assembly;
  }
  const auto* wrapper = llvm::dyn_cast<llvm::MetadataAsValue>(value);
  if (wrapper == nullptr) throwInvalidIr("an operand is a label or an argument of another function");
  auto* metadata = builder_.pool.createValue<MetadataValue>(Opcode::Metadata, type);
  if (!llvm::isa<llvm::LocalAsMetadata, llvm::DIArgList>(wrapper->getMetadata()))
    metadata->metadata = convertMetadata(wrapper->getMetadata());
  return metadata;
}

void BodyConverter::addBlock(const llvm::BasicBlock* block) {
  if (block == nullptr || block->getParent() != &function_)
    throwInvalidIr("an instruction names a block that is not in its function");
  indices_.push_back(blockIndices_[block->getNumber()]);
}

void BodyConverter::collectOperands(const llvm::Instruction& source, Opcode opcode) {
  operands_.clear();
  indices_.clear();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&source)) {
    for (const llvm::Value* argument : call->args()) addOperand(argument);
    addOperand(call->getCalledOperand());
  } else if (const auto* switchInst = llvm::dyn_cast<llvm::SwitchInst>(&source)) {
    addOperand(switchInst->getCondition());
    for (const auto& switchCase : switchInst->cases()) addOperand(switchCase.getCaseValue());
  } else if (!source.isEHPad() && !isOneOf<Opcode::CleanupRet, Opcode::CatchRet>(opcode)) {  // these record none
    for (const llvm::Value* operand : source.operand_values())
      if (!isTerminator(opcode) || !llvm::isa<llvm::BasicBlock>(operand)) addOperand(operand);
  }

  if (isTerminator(opcode)) {
    for (unsigned i = 0, count = source.getNumSuccessors(); i < count; ++i) addBlock(source.getSuccessor(i));
    return;
  }
  switch (opcode) {
    case Opcode::Phi:
      for (const llvm::BasicBlock* block : llvm::cast<llvm::PHINode>(source).blocks()) addBlock(block);
      break;
    case Opcode::ShuffleVector:
      addOperand(llvm::cast<llvm::ShuffleVectorInst>(source).getShuffleMaskForBitcode());
      break;
    case Opcode::ExtractValue:
      llvm::append_range(indices_, llvm::cast<llvm::ExtractValueInst>(source).getIndices());
      break;
    case Opcode::InsertValue:
      llvm::append_range(indices_, llvm::cast<llvm::InsertValueInst>(source).getIndices());
      break;
    default: break;
  }
}

template <typename Access>
const Access& BodyConverter::convertAccessFields(const llvm::Instruction& source, Operation& instruction) {
  const auto& access = llvm::cast<Access>(source);
  instruction.alignment = access.getAlign();
  if (access.isVolatile()) instruction.flags |= flag::kVolatile;
  if (access.isAtomic()) builder_.setSyncScope(instruction, tables_.syncScopes[access.getSyncScopeID()]);
  return access;
}

void BodyConverter::convertCallFields(const llvm::CallBase& source, Operation& call) {
  call.elementType = converter_.convertType(source.getFunctionType());
  call.callingConvention = CallingConvention(source.getCallingConv());
  call.attributes = converter_.convertAttributes(source.getAttributes());
  if (const auto* plainCall = llvm::dyn_cast<llvm::CallInst>(&source)) {
    if (plainCall->isTailCall()) call.flags |= flag::kTail;
    if (plainCall->isMustTailCall()) call.flags |= flag::kMustTail;
  }
  for (unsigned i = 0, count = source.getNumOperandBundles(); i < count; ++i) {
    const llvm::OperandBundleUse bundle = source.getOperandBundleAt(i);
    operands_.clear();
    for (const llvm::Value* input : bundle.Inputs) addOperand(input);
    builder_.addBundle(call, bundle.getTagName(), operands_);
  }
}

void BodyConverter::convertFields(const llvm::Instruction& source, Operation& instruction) {
  switch (instruction.opcode) {
    case Opcode::ICmp:
    case Opcode::FCmp: instruction.predicate = Predicate(llvm::cast<llvm::CmpInst>(source).getPredicate()); break;
    case Opcode::Call:
    case Opcode::Invoke:
    case Opcode::CallBr: convertCallFields(llvm::cast<llvm::CallBase>(source), instruction); break;
    case Opcode::Load:
      instruction.ordering = convertAccessFields<llvm::LoadInst>(source, instruction).getOrdering();
      break;
    case Opcode::Store:
      instruction.ordering = convertAccessFields<llvm::StoreInst>(source, instruction).getOrdering();
      break;
    case Opcode::AtomicRmw: {
      const auto& rmw = convertAccessFields<llvm::AtomicRMWInst>(source, instruction);
      instruction.ordering = rmw.getOrdering();
      instruction.rmwOperation = convertRmwOperation(rmw.getOperation());
      break;
    }
    case Opcode::CmpXchg: {
      const auto& exchange = convertAccessFields<llvm::AtomicCmpXchgInst>(source, instruction);
      instruction.ordering = exchange.getSuccessOrdering();
      instruction.failureOrdering = exchange.getFailureOrdering();
      if (exchange.isWeak()) instruction.flags |= flag::kWeak;
      break;
    }
    case Opcode::Fence: {
      const auto& fence = llvm::cast<llvm::FenceInst>(source);
      instruction.ordering = fence.getOrdering();
      builder_.setSyncScope(instruction, tables_.syncScopes[fence.getSyncScopeID()]);
      break;
    }
    case Opcode::Alloca: {
      const auto& alloca = llvm::cast<llvm::AllocaInst>(source);
      instruction.elementType = converter_.convertType(alloca.getAllocatedType());
      instruction.alignment = alloca.getAlign();
      if (alloca.isUsedWithInAlloca()) instruction.flags |= flag::kInAlloca;
      if (alloca.isSwiftError()) instruction.flags |= flag::kSwiftError;
      break;
    }
    default: break;
  }
}

void BodyConverter::convertInstruction(const llvm::Instruction& source) {
  const Opcode opcode = convertOpcode(source.getOpcode());
  collectOperands(source, opcode);
  Operation& instruction = *builder_.appendInstruction(opcode, converter_.convertType(source.getType()), operands_);
  builder_.setIndices(instruction, indices_);
  converter_.convertOperatorFields(llvm::cast<llvm::Operator>(source), instruction);
  convertFields(source, instruction);
  if (!source.use_empty()) instructions_.try_emplace(&source, &instruction);

  if (builder_.keepsNames && source.hasName()) builder_.body.instructionNames[&instruction] = source.getName();
  // Invalid debug information may attach a node of another kind.
  if (const auto* location = llvm::dyn_cast_or_null<llvm::DILocation>(source.getDebugLoc().getAsMDNode()))
    builder_.setLocation(instruction, convertLocation(*location));
  if (!source.hasMetadataOtherThanDebugLoc()) return;
  LlvmAttachments attachments;
  source.getAllMetadataOtherThanDebugLoc(attachments);
  for (const auto& [kind, node] : attachments)
    builder_.addAttachment(instruction, {tables_.metadataKinds[kind], convertMetadata(node)});
}

}  // namespace

DebugLocation convertLocation(const llvm::DILocation& location) {
  return {location.getLine(), location.getColumn(), convertMetadata(location.getRawScope()),
          convertMetadata(location.getRawInlinedAt())};
}

llvm::SmallVector<Attachment, 4> convertAttachments(const llvm::GlobalObject& global, const ModuleTables& tables) {
  LlvmAttachments attachments;
  global.getAllMetadata(attachments);
  llvm::SmallVector<Attachment, 4> converted;
  for (const auto& [kind, node] : attachments)
    converted.push_back({tables.metadataKinds[kind], convertMetadata(node)});
  return converted;
}

size_t countInstructions(const llvm::Function& function) {
  size_t count = 0;
  for (const llvm::BasicBlock& block : function) count += block.size();
  return count;
}

void convertBody(const llvm::Function& function, const ModuleTables& tables, BodyBuilder& builder) {
  BodyConverter(function, tables, builder).convertBody();
}

}  // namespace riptide::source
