// Infers the pointee type of each opaque pointer by following its uses, interprocedurally, to the loads. A wrong
// inference only makes a generated input less useful.
#include "difftest/signatures.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include <map>

#include "difftest/use_lists.h"
#include "frontend/import/attributes.h"
#include "frontend/import/kernel_arguments.h"
#include "support/error.h"

namespace riptide::difftest {
namespace {

using namespace import;
using source::AttributeKind;
using source::Opcode;
using Kind = ScalarType::Kind;

/// These limits trade the precision of the inferred types for the size of the generated inputs.
constexpr unsigned kMaxPointeeCount = 256;
constexpr unsigned kMaxMemberCount = 4096;
constexpr int64_t kMaxFieldOffset = 1 << 16;
/// The number of nested calls through which an argument is followed. Trades candidate values for analysis time, and
/// ends the search in a recursive function.
constexpr unsigned kMaxCallDepth = 4;
constexpr unsigned kLdsAddressSpace = 3, kFatPointerSpace = 7;

/// Returns the type to which the integer `value` is first cast, or else the type of `value`.
const source::Type* inferUsedType(const UseLists& uses, const source::Value& value) {
  if (!value.type->getScalarType()->isInteger()) return value.type;
  for (const Use& use : uses.getUses(value))
    if (isOneOf<Opcode::BitCast, Opcode::IntToPtr>(use.user->opcode)) return use.user->type;
  return value.type;
}

/// Returns the parameter of `callee` that receives the call operand `use`, or null.
const source::Value* findParameter(const UseLists& uses, const source::Function* callee, const Use& use) {
  const source::Body* body = uses.findBody(callee);
  return body != nullptr && use.operandIndex < body->arguments.size() ? &body->arguments[use.operandIndex]
                                                                      : nullptr;
}

std::optional<int64_t> findConstantOffset(const source::Operation& gep) {
  uint64_t offset = 0;
  const source::Type* type = nullptr;  // the first index steps over whole objects
  for (const source::Value* operand : gep.getOperands().drop_front()) {
    const std::optional<int64_t> index = findSplatInteger(*operand);
    if (!index) return std::nullopt;
    offset += type == nullptr ? *index * gep.elementType->allocSize : type->getMemberOffset(*index);
    type = type == nullptr ? gep.elementType : type->getMemberType(*index);
  }
  return llvm::isInt<32>(int64_t(offset)) ? std::optional(int64_t(offset)) : std::nullopt;
}

/// Returns true if every use of `argument`, in callees too, is an equality comparison with a constant. Appends
/// those to `constants`.
bool findTestedConstants(const UseLists& uses, const source::Value& argument, std::vector<uint64_t>& constants,
                         unsigned depth = 0) {
  if (depth >= kMaxCallDepth) return false;
  return llvm::all_of(uses.getUses(argument), [&](const Use& use) {
    const source::Operation& user = *use.user;
    if (user.opcode == Opcode::Call) {
      const source::Value* parameter = findParameter(uses, getCalledFunction(user), use);
      return parameter != nullptr && findTestedConstants(uses, *parameter, constants, depth + 1);
    }
    const bool isEquality =
        user.opcode == Opcode::ICmp && isOneOf<source::Predicate::Eq, source::Predicate::Ne>(user.predicate);
    const auto* constant = isEquality ? llvm::dyn_cast<source::Number>(user.getOperand(1)) : nullptr;
    if (constant && !llvm::is_contained(constants, constant->getUnsigned()))
      constants.push_back(constant->getUnsigned());
    return constant != nullptr;
  });
}

std::vector<uint64_t> findCandidateValues(const UseLists& uses, const source::Value& argument) {
  std::vector<uint64_t> constants;
  if (!argument.type->isInteger() || !findTestedConstants(uses, argument, constants) || constants.empty())
    return {};
  constants.push_back(std::ranges::max(constants) + 1);
  return constants;
}

class SignatureReader {
 public:
  SignatureReader(const UseLists& uses, Signature& signature) : uses_(uses), signature_(signature) {}

  Parameter makeParameter(const source::Type* type, const source::AttributeSet& attributes,
                          const source::Value* value) {
    Parameter parameter;
    if (type->isVoid()) return parameter;
    flattenType(type, 0, parameter.members);
    for (Member& member : parameter.members)
      if (member.type.kind == Kind::Pointer) member.type.pointee = addPointee(member.type);
    if (value) enqueueMemberPointers(*value, 0, parameter.members);
    parameter.bytes = type->allocSize;
    parameter.inRegister = attributes.contains(AttributeKind::InReg);
    if (attributes.contains(AttributeKind::ZExt)) parameter.extension = Parameter::Extension::Zero;
    if (attributes.contains(AttributeKind::SExt)) parameter.extension = Parameter::Extension::Sign;

    const bool isKernel = signature_.convention == Signature::Convention::Kernel;
    if (const source::Type* byValueType =
            attributes.getType(isKernel ? AttributeKind::ByRef : AttributeKind::ByVal)) {
      parameter.byValuePointee = parameter.members.front().type.pointee;
      parameter.bytes = byValueType->allocSize;
      parameter.alignment = attributes.getAlignment().value_or(byValueType->abiAlign).value();
    }
    return parameter;
  }

  /// Visits the uses of every pointer that makeParameter found, and of the pointers loaded through them.
  void findPointees() {
    for (size_t next = 0; next < worklist_.size(); ++next) {
      const DerivedPointer pointer = worklist_[next];
      for (const Use& use : uses_.getUses(*pointer.value)) visitUse(pointer, use);
    }
    for (const auto& [later, first] : mergedPointers_) mergePointeeInfo(later, first);
  }

 private:
  /// A value that points into `pointee`, with its offset if that is constant.
  struct DerivedPointer {
    const source::Value* value;
    uint32_t pointee;
    std::optional<int64_t> offset;
  };

  static ScalarType getScalarType(const source::Type* type) {
    if (!type->isPointer() && type->bitWidth == 0)
      throw Unsupported("a value whose type is not an integer, pointer or floating-point type");
    const Kind kind = type->isPointer()                        ? Kind::Pointer
                      : type->kind == source::TypeKind::Bfloat ? Kind::Bfloat
                      : type->isInteger()                      ? Kind::Integer
                                                               : Kind::Float;
    return {kind, uint32_t(type->sizeInBits), uint8_t(type->addressSpace)};
  }

  static void flattenType(const source::Type* type, uint64_t offset, std::vector<Member>& members) {
    if (members.size() >= kMaxMemberCount)
      throw Unsupported("a value has more than " + std::to_string(kMaxMemberCount) + " members");
    if (type->isSized && type->allocSize == 0) return;
    if (!type->isAggregate())
      return members.push_back({getScalarType(type->getScalarType()), uint32_t(offset),
                                type->isVector() ? uint32_t(type->memberCount) : 1});
    for (uint64_t i = 0; i < type->memberCount; ++i)
      flattenType(type->getMemberType(i), offset + type->getMemberOffset(i), members);
  }

  /// Adds a pointee and returns its index. Beyond kMaxPointeeCount, pointers share the last pointee.
  uint32_t addPointee(ScalarType pointer) {
    if (signature_.pointees.size() < kMaxPointeeCount) signature_.pointees.push_back({pointer.addressSpace});
    return signature_.pointees.size() - 1;
  }

  void enqueuePointer(DerivedPointer pointer) {
    const auto [seen, isNew] = visited_.try_emplace(pointer.value, pointer);
    if (isNew) worklist_.push_back(pointer);
    if (seen->second.pointee != pointer.pointee) mergedPointers_.emplace_back(pointer, seen->second);
  }

  /// Copies the inferred types from `first` to `later`. Both flow into one value, whose uses were visited only for
  /// `first`.
  void mergePointeeInfo(DerivedPointer later, DerivedPointer first) {
    Pointee& pointee = signature_.pointees[later.pointee];
    const Pointee& firstPointee = signature_.pointees[first.pointee];
    if (pointee.addressSpace != firstPointee.addressSpace) return;
    if (!pointee.element) pointee.element = firstPointee.element;
    if (later.offset.value_or(0) != first.offset.value_or(0)) return;
    if (pointee.fields.empty()) pointee.fields = firstPointee.fields;
    if (pointee.callees.empty()) pointee.callees = firstPointee.callees;
    pointee.mayBeNull |= firstPointee.mayBeNull;
    const auto isSelfPointer = [&](ScalarType type) {
      return type.kind == Kind::Pointer && type.pointee == later.pointee;
    };
    pointee.isSelfReferential =
        (pointee.element && isSelfPointer(*pointee.element)) ||
        llvm::any_of(pointee.fields, [&](const Member& field) { return isSelfPointer(field.type); });
  }

  /// Returns the callee of a direct `call`, or every address-taken function of matching type for an indirect one.
  llvm::SmallVector<const source::Function*> findPossibleCallees(const source::Operation& call) const {
    if (const source::Function* callee = getCalledFunction(call)) return {callee};
    llvm::SmallVector<const source::Function*> callees;
    for (const source::Function* function : uses_.module.functions)
      if (function->valueType == call.elementType && function->isDefinedForLinker() &&
          function->callingConvention == call.callingConvention && uses_.isAddressTaken(*function))
        callees.push_back(function);
    return callees;
  }

  void visitCall(DerivedPointer pointer, const Use& use) {
    for (const source::Function* callee : findPossibleCallees(*use.user)) {
      if (use.isCallee()) {
        signature_.pointees[pointer.pointee].callees.push_back(signature_.callees.size());
        signature_.callees.emplace_back(callee->name);
      } else if (const source::Value* parameter = findParameter(uses_, callee, use)) {
        enqueuePointer({parameter, pointer.pointee, pointer.offset});
      } else if (callee->intrinsic == source::intrinsic::amdgcn_make_buffer_rsrc) {
        enqueuePointer({use.user, pointer.pointee, std::nullopt});
      } else if (callee->hasIntrinsicName() && callee->name.contains(".load.")) {
        recordLoad(pointer, *use.user);
      }
    }
  }

  /// Enqueues the pointers in `value`, which is the member of an argument at byte `offset`.
  void enqueueMemberPointers(const source::Value& value, uint64_t offset, const std::vector<Member>& members) {
    if (value.type->isPointer()) {
      const auto member =
          llvm::find_if(members, [&](const Member& candidate) { return candidate.offset == offset; });
      return enqueuePointer({&value, member->type.pointee, 0});
    }
    for (const Use& use : uses_.getUses(value)) {
      if (use.user->opcode != Opcode::ExtractValue) continue;
      uint64_t memberOffset = offset;
      const source::Type* type = value.type;
      for (const uint32_t index : use.user->getIndices()) {
        memberOffset += type->getMemberOffset(index);
        type = type->getMemberType(index);
      }
      enqueueMemberPointers(*use.user, memberOffset, members);
    }
  }

  void visitUse(DerivedPointer pointer, const Use& use) {
    using enum Opcode;
    const source::Operation* user = use.user;
    if (user->opcode == GetElementPtr) {
      const std::optional<int64_t> step = pointer.offset ? findConstantOffset(*user) : std::nullopt;
      enqueuePointer({user, pointer.pointee, step ? std::optional(*pointer.offset + *step) : std::nullopt});
    } else if (isOneOf<AddrSpaceCast, Select, Freeze, PtrToInt, IntToPtr>(user->opcode) ||
               (user->opcode == BitCast && user->type->isPointer())) {
      enqueuePointer({user, pointer.pointee, pointer.offset});
    } else if (user->opcode == Phi) {
      enqueuePointer({user, pointer.pointee, std::nullopt});
    } else if (user->opcode == Load || (user->opcode == AtomicRmw && use.operandIndex == 0)) {
      recordLoad(pointer, *user);
    } else if (user->opcode == Call && !llvm::isa<source::InlineAsm>(user->getCallee())) {
      visitCall(pointer, use);
    } else if (user->opcode == ICmp && user->getOperand(1)->type->isPointer() && user->getOperand(1)->isZero()) {
      signature_.pointees[pointer.pointee].mayBeNull |= pointer.offset.value_or(0) == 0;
    }
  }

  void recordLoad(DerivedPointer pointer, const source::Value& load) {
    const source::Type* type = inferUsedType(uses_, load);
    if (!type->getScalarType()->isPointer() && type->getScalarType()->bitWidth == 0) return;
    std::vector<Member> members;
    flattenType(type, 0, members);
    Member loaded = members.front();
    const bool isField = pointer.offset && *pointer.offset >= 0 && *pointer.offset < kMaxFieldOffset;
    loaded.offset = isField ? *pointer.offset : 0;

    if (loaded.type.kind == Kind::Pointer) {
      const auto [entry, isNew] = loadedPointers_.try_emplace({pointer.pointee, isField ? *pointer.offset : -1});
      if (isNew) entry->second = addPointee(loaded.type);
      loaded.type.pointee = entry->second;
      enqueuePointer({&load, loaded.type.pointee, 0});
    }
    // When loads disagree, a pointer takes precedence over a float, and a float over an integer, which accepts any
    // bit pattern.
    Pointee& pointee = signature_.pointees[pointer.pointee];
    const bool isInteger = loaded.type.kind == Kind::Integer;
    const auto existingField =
        llvm::find_if(pointee.fields, [&](const Member& field) { return field.offset == loaded.offset; });
    if (!isField) {
      if (!pointee.element || (pointee.element->kind == Kind::Integer && !isInteger)) pointee.element = loaded.type;
    } else if (existingField == pointee.fields.end()) {
      if (pointee.fields.size() < kMaxMemberCount) pointee.fields.push_back(loaded);
    } else if (!isInteger && existingField->type.kind != Kind::Pointer) {
      *existingField = loaded;
    }
  }

  const UseLists& uses_;
  Signature& signature_;
  std::vector<DerivedPointer> worklist_;
  llvm::DenseMap<const source::Value*, DerivedPointer> visited_;
  std::vector<std::pair<DerivedPointer, DerivedPointer>> mergedPointers_;
  /// The pointee of each loaded pointer, keyed by the pointee and the offset that it is loaded from.
  std::map<std::pair<uint32_t, int64_t>, uint32_t> loadedPointers_;
};

Signature::Convention getConvention(const source::Function& function) {
  if (isKernel(function)) return Signature::Convention::Kernel;
  using enum source::CallingConvention;
  if (function.callingConvention == AmdgpuGfx) return Signature::Convention::GfxFunction;
  if (getShaderStage(function) != object::Stage::None || isShaderFunction(function))
    return Signature::Convention::Shader;
  const bool isPlain = isOneOf<C, Fast, Cold>(function.callingConvention);
  return isPlain && !function.valueType->isVarArg ? Signature::Convention::Function : Signature::Convention::Other;
}

object::WorkgroupLimits readLimits(const source::Body& body, const Target& target) {
  source::MetadataReader metadata(body);
  return getWorkgroupLimits(body, metadata, target);
}

void readAttributes(const UseLists& uses, const source::Body& body, const Target& target, Signature& signature) {
  const source::Function& function = body.function;
  const object::WorkgroupLimits limits = readLimits(body, target);
  signature.minWorkgroupSize = limits.minSize;
  signature.maxWorkgroupSize = limits.maxSize;
  signature.requiredWorkgroupSize = limits.requiredSize;
  // A function inherits the required work-group size of the kernels that call it.
  for (const Use& use : uses.getUses(function))
    if (use.user->opcode == Opcode::Call && !signature.requiredWorkgroupSize)
      signature.requiredWorkgroupSize = readLimits(*use.body, target).requiredSize;
  if (signature.requiredWorkgroupSize && llvm::is_contained(*signature.requiredWorkgroupSize, 0))
    signature.requiredWorkgroupSize.reset();
  const object::FloatMode mode = getFloatMode(function);
  signature.denormals32 = mode.denormals32;
  signature.denormals16And64 = mode.denormals16And64;
  signature.ieee = mode.ieee;
  signature.dx10Clamp = mode.dx10Clamp;
  signature.mayUseDispatchPtr = !function.hasAttribute("amdgpu-no-dispatch-ptr");
  signature.mayUseQueuePtr = !function.hasAttribute("amdgpu-no-queue-ptr");
  signature.mayUseDispatchId = !function.hasAttribute("amdgpu-no-dispatch-id");
  signature.mayUseHiddenArguments = !function.hasAttribute("amdgpu-no-implicitarg-ptr");
  for (unsigned axis = 0; axis < 3; ++axis) {
    signature.mayUseWorkitemId[axis] = !function.hasAttribute(std::string("amdgpu-no-workitem-id-") + "xyz"[axis]);
    signature.mayUseWorkgroupId[axis] =
        !function.hasAttribute(std::string("amdgpu-no-workgroup-id-") + "xyz"[axis]);
  }
  signature.features = function.attributes->function.getString("target-features");
}

/// Records the address size of an image intrinsic. The address arguments lie between dmask (or an atomic's data)
/// and the descriptor.
void recordImageAddress(const source::Operation& call, llvm::StringRef name, Signature& signature) {
  const bool hasSampler = name.contains("sample") || name.contains("gather") || name.contains("getlod");
  const unsigned leadingArgumentCount = name.contains("store") || name.contains("cmpswap") ? 2 : 1;
  const unsigned count = call.getArgumentCount() - leadingArgumentCount - (hasSampler ? 5 : 3);
  std::string mnemonic = name.rsplit('.').first.str();
  std::ranges::replace(mnemonic, '.', '_');
  unsigned& minDwordCount = signature.imageAddressDwordCounts.try_emplace(mnemonic, count).first->second;
  minDwordCount = std::min(minDwordCount, count);
}

bool hasDescriptorArgument(const source::Operation& call) {
  return llvm::any_of(call.getArguments(), [&](const source::Value* operand) {
    return operand->opcode == Opcode::Argument && operand->type->sizeInBits == 128;
  });
}

void readShaderInfo(const source::Body& body, const Target& target, Signature& signature) {
  const source::Function& function = body.function;
  using object::Stage;
  const Stage stage = getShaderStage(function);
  const bool isMerged = (stage == Stage::Hull || stage == Stage::Geometry) && target.isAtLeast(Generation::Gfx9);
  signature.stage = stage == Stage::Compute ? Signature::Stage::Compute
                    : stage == Stage::Pixel ? Signature::Stage::Pixel
                    : isMerged              ? Signature::Stage::Merged
                                            : Signature::Stage::Other;
  signature.isChain = signature.convention == Signature::Convention::Shader && stage == Stage::None;
  signature.requestedPixelInputs = parseIntegerAttribute(function, "InitialPSInputAddr");
  const auto isInLds = [](const source::Value* value) { return value->type->addressSpace == kLdsAddressSpace; };
  signature.hasFixedLdsLayout = llvm::count_if(body.module.variables, isInLds) <= 1;
  const bool hasOneExit = llvm::count_if(body.getInstructions(), [](const source::Operation* inst) {
                            return isTerminator(inst->opcode) && inst->indexCount == 0;
                          }) == 1;
  bool hasKilled = false;
  for (const source::Operation* inst : body.getInstructions()) {
    signature.usesLds |= llvm::any_of(inst->getOperands(), isInLds);
    llvm::StringRef name = inst->opcode == Opcode::Call ? getBaseName(*inst) : "";
    if (!name.consume_front("llvm.amdgcn.")) continue;
    hasKilled |= name == "kill" || name == "wqm.demote";
    signature.needsAllLanes |= name.contains("wmma") || name.contains("mfma");
    signature.usesLds |= name == "lds.direct.load";
    signature.takesDescriptors |=
        name.starts_with("image.") || (name.contains("buffer.") && hasDescriptorArgument(*inst));
    if (!name.starts_with("image.") || name.contains("bvh")) continue;
    recordImageAddress(*inst, name, signature);
    const bool isInTopLevelBlock = inst->block == 0 || (hasOneExit && body.getSuccessors(inst->block).empty());
    if (name.contains("sample") || name.contains("gather") || name.contains("getlod"))
      signature.hasDefinedDerivatives &= isInTopLevelBlock && !hasKilled;
  }
}

/// Returns the functions that transitively call an intrinsic whose name starts with one of `prefixes`.
llvm::SetVector<const source::Function*> findTransitiveCallers(const UseLists& uses,
                                                               llvm::ArrayRef<const char*> prefixes) {
  llvm::SetVector<const source::Function*> callers;
  for (const source::Function& function : llvm::make_pointee_range(uses.module.functions))
    if (llvm::any_of(prefixes, [&](const char* prefix) { return function.name.starts_with(prefix); }))
      callers.insert(&function);
  for (size_t next = 0; next < callers.size(); ++next)
    for (const Use& use : uses.getUses(*callers[next]))
      if (use.user->opcode == Opcode::Call) callers.insert(&use.body->function);
  return callers;
}

void readTypes(const UseLists& uses, const source::Body& body, const Target& target, Signature& signature) {
  const source::Function& function = body.function;
  SignatureReader reader(uses, signature);
  for (const source::Value& argument : body.arguments)
    signature.parameters.push_back(
        reader.makeParameter(argument.type, function.attributes->getParameter(argument.id), &argument));
  for (auto [argument, parameter] : llvm::zip(body.arguments, signature.parameters)) {
    parameter.isUsed = argument.useCount != 0;
    parameter.candidateValues = findCandidateValues(uses, argument);
    signature.takesDescriptors |= argument.type->addressSpace == kFatPointerSpace;
    // Drivers declare shader inputs as integers even if they hold floats.
    if (signature.convention == Signature::Convention::Shader && argument.type->getScalarType()->isInteger(32) &&
        inferUsedType(uses, argument)->getScalarType()->kind == source::TypeKind::Float)
      parameter.members[0].type.kind = Kind::Float;
  }
  signature.result =
      reader.makeParameter(function.valueType->getReturnType(), function.attributes->result, nullptr);
  reader.findPointees();
  if (signature.convention != Signature::Convention::Kernel) return;
  const ArgumentLayout layout = computeArgumentLayout(function, target);
  for (size_t i = 0; i < signature.parameters.size(); ++i)
    signature.parameters[i].kernargOffset = layout.arguments[i].offset;
}

}  // namespace

std::vector<Signature> readSignatures(const frontend::ModuleReader& reader, const Target& target) {
  const UseLists uses(reader);
  const bool hasDynamicLds = llvm::any_of(uses.module.variables, [](const source::Global* variable) {
    return variable->getAddressSpace() == kLdsAddressSpace && !variable->isDefinition;
  });
  const auto barrierCallers = findTransitiveCallers(uses, {"llvm.amdgcn.s.barrier"});
  // Reading a lane that was not launched returns uninitialised register contents.
  const auto crossLaneCallers = findTransitiveCallers(uses, {"llvm.amdgcn.readlane", "llvm.amdgcn.permlane"});
  std::vector<Signature> signatures;
  for (const source::Function& function : llvm::make_pointee_range(uses.module.functions)) {
    if (!function.isDefinedForLinker()) continue;
    const source::Body& body = *uses.findBody(&function);
    Signature& signature = signatures.emplace_back();
    signature.name = function.name;
    signature.convention = getConvention(function);
    signature.isInternal = function.isDiscardableIfUnused();
    signature.hasOnlyKnownCallers = function.hasLocalLinkage() && !uses.isAddressTaken(function);
    signature.mayUseDynamicLds = hasDynamicLds;
    readAttributes(uses, body, target, signature);
    signature.needsUniformArguments =
        signature.convention == Signature::Convention::Function && barrierCallers.contains(&function);
    signature.needsAllLanes =
        isKernel(function) ? crossLaneCallers.contains(&function) : signature.needsUniformArguments;
    readShaderInfo(body, target, signature);
    try {
      readTypes(uses, body, target, signature);
    } catch (const Unsupported&) {
      signature.convention = Signature::Convention::Other;
    }
  }
  return signatures;
}

}  // namespace riptide::difftest
