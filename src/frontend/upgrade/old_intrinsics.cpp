// Identifies the declarations of intrinsics, and upgrades those that LLVM has renamed, changed or removed.
//
// A changed declaration gets its current type at once, and each call is rewritten when its body is decoded. A
// declaration that matches no old signature is left for the validator or the importer to reject.
#include "frontend/upgrade/old_intrinsics.h"

#include "frontend/source/metadata_reader.h"
#include "frontend/source/signature.h"
#include "frontend/upgrade/upgrade.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

namespace riptide::source {
namespace {

using llvm::StringLiteral;

/// The old and the current base name.
constexpr std::pair<StringLiteral, StringLiteral> kRenamedIntrinsics[] = {
    {"llvm.amdgcn.alignbit", "llvm.fshr"},
    {"llvm.amdgcn.ldexp", "llvm.ldexp"},
    {"llvm.experimental.stepvector", "llvm.stepvector"},
    {"llvm.experimental.vector.deinterleave2", "llvm.vector.deinterleave2"},
    {"llvm.experimental.vector.extract", "llvm.vector.extract"},
    {"llvm.experimental.vector.insert", "llvm.vector.insert"},
    {"llvm.experimental.vector.interleave2", "llvm.vector.interleave2"},
    {"llvm.experimental.vector.partial.reduce.add", "llvm.vector.partial.reduce.add"},
    {"llvm.experimental.vector.reduce.add", "llvm.vector.reduce.add"},
    {"llvm.experimental.vector.reduce.and", "llvm.vector.reduce.and"},
    {"llvm.experimental.vector.reduce.fmax", "llvm.vector.reduce.fmax"},
    {"llvm.experimental.vector.reduce.fmin", "llvm.vector.reduce.fmin"},
    {"llvm.experimental.vector.reduce.mul", "llvm.vector.reduce.mul"},
    {"llvm.experimental.vector.reduce.or", "llvm.vector.reduce.or"},
    {"llvm.experimental.vector.reduce.smax", "llvm.vector.reduce.smax"},
    {"llvm.experimental.vector.reduce.smin", "llvm.vector.reduce.smin"},
    {"llvm.experimental.vector.reduce.umax", "llvm.vector.reduce.umax"},
    {"llvm.experimental.vector.reduce.umin", "llvm.vector.reduce.umin"},
    {"llvm.experimental.vector.reduce.v2.fadd", "llvm.vector.reduce.fadd"},
    {"llvm.experimental.vector.reduce.v2.fmul", "llvm.vector.reduce.fmul"},
    {"llvm.experimental.vector.reduce.xor", "llvm.vector.reduce.xor"},
    {"llvm.experimental.vector.reverse", "llvm.vector.reverse"},
    {"llvm.flt.rounds", "llvm.get.rounding"},
    {"llvm.invariant.group.barrier", "llvm.launder.invariant.group"}};

enum class Change : uint8_t {
  AddFlags,           // `count` trailing i1 arguments are false
  AddAnnotationData,  // a trailing pointer argument is null
  RemoveAlignment,    // argument `index` becomes an attribute of the pointer arguments
  RemoveSize,         // argument `index` is removed, and the pointer must be an alloca
  SplitSplice,        // the sign of the offset selects the intrinsic
  ReplaceWithAtomicRmw,
  RemoveCall,
};

struct ChangedIntrinsic {
  StringLiteral name;
  StringLiteral oldSignature;  // empty if the change implies it
  Change change;
  uint8_t index = 0;
  uint8_t count = 0;
  RmwOperation rmwOperation = RmwOperation::Xchg;
};

constexpr ChangedIntrinsic makeAtomicRow(StringLiteral name, RmwOperation operation) {
  return {name, "", Change::ReplaceWithAtomicRmw, 0, 0, operation};
}

/// Indexed by Function::callUpgrade - 1.
constexpr ChangedIntrinsic kChangedIntrinsics[] = {
    {"llvm.ctlz", "I(I)", Change::AddFlags, 0, 1},
    {"llvm.cttz", "I(I)", Change::AddFlags, 0, 1},
    {"llvm.objectsize", "I(P, i1)", Change::AddFlags, 0, 2},
    {"llvm.objectsize", "I(P, i1, i1)", Change::AddFlags, 0, 1},
    {"llvm.ptr.annotation", "P(P, Q, Q, i32)", Change::AddAnnotationData},
    {"llvm.var.annotation", "void(P, Q, Q, i32)", Change::AddAnnotationData},
    {"llvm.memcpy", "void(P, Q, I, i32, i1)", Change::RemoveAlignment, 3},
    {"llvm.memmove", "void(P, Q, I, i32, i1)", Change::RemoveAlignment, 3},
    {"llvm.memset", "void(P, i8, I, i32, i1)", Change::RemoveAlignment, 3},
    {"llvm.masked.gather", "V(V.pointers, i32, V.mask, V)", Change::RemoveAlignment, 1},
    {"llvm.masked.load", "V(P, i32, V.mask, V)", Change::RemoveAlignment, 1},
    {"llvm.masked.scatter", "void(V, V.pointers, i32, V.mask)", Change::RemoveAlignment, 2},
    {"llvm.masked.store", "void(V, P, i32, V.mask)", Change::RemoveAlignment, 2},
    {"llvm.lifetime.end", "void(i64, P)", Change::RemoveSize, 0},
    {"llvm.lifetime.start", "void(i64, P)", Change::RemoveSize, 0},
    {"llvm.experimental.vector.splice", "V(V, V, i32)", Change::SplitSplice},
    {"llvm.vector.splice", "V(V, V, i32)", Change::SplitSplice},
    makeAtomicRow("llvm.amdgcn.atomic.cond.sub", RmwOperation::USubCond),
    makeAtomicRow("llvm.amdgcn.atomic.cond.sub.u32", RmwOperation::USubCond),
    makeAtomicRow("llvm.amdgcn.atomic.csub", RmwOperation::USubSat),
    makeAtomicRow("llvm.amdgcn.atomic.dec", RmwOperation::UDecWrap),
    makeAtomicRow("llvm.amdgcn.atomic.inc", RmwOperation::UIncWrap),
    makeAtomicRow("llvm.amdgcn.ds.fadd", RmwOperation::FAdd),
    makeAtomicRow("llvm.amdgcn.ds.fmax", RmwOperation::FMax),
    makeAtomicRow("llvm.amdgcn.ds.fmin", RmwOperation::FMin),
    makeAtomicRow("llvm.amdgcn.flat.atomic.fadd", RmwOperation::FAdd),
    makeAtomicRow("llvm.amdgcn.flat.atomic.fmax", RmwOperation::FMax),
    makeAtomicRow("llvm.amdgcn.flat.atomic.fmin", RmwOperation::FMin),
    makeAtomicRow("llvm.amdgcn.global.atomic.fadd", RmwOperation::FAdd),
    makeAtomicRow("llvm.amdgcn.global.atomic.fmax", RmwOperation::FMax),
    makeAtomicRow("llvm.amdgcn.global.atomic.fmin", RmwOperation::FMin),
    {"llvm.dbg.addr", "", Change::RemoveCall},
    {"llvm.dbg.assign", "", Change::RemoveCall},
    {"llvm.dbg.declare", "", Change::RemoveCall},
    {"llvm.dbg.label", "", Change::RemoveCall},
    {"llvm.dbg.value", "", Change::RemoveCall}};

bool matchesOldDeclaration(const ChangedIntrinsic& row, const Function& function) {
  if (!intrinsic::hasBaseName(function.name, row.name)) return false;
  const Type& type = *function.valueType;
  switch (row.change) {
    case Change::RemoveCall: return type.getReturnType()->isVoid();
    // The last three parameters are the ordering, the scope and `volatile`.
    case Change::ReplaceWithAtomicRmw:
      return matchesSignature(type, "T(P, T)") || matchesSignature(type, "T(P, T, i32, i32, i1)");
    default: return matchesSignature(type, row.oldSignature);
  }
}

bool removesArgument(const ChangedIntrinsic& row) {
  return row.change == Change::RemoveAlignment || row.change == Change::RemoveSize;
}

unsigned getAddedArgumentCount(const ChangedIntrinsic& row) {
  return row.change == Change::AddAnnotationData ? 1 : row.count;
}

const Type* getCurrentType(const ChangedIntrinsic& row, const Type& oldType, TypeTable& types) {
  llvm::SmallVector<const Type*, 8> signature(oldType.subtypes);
  if (removesArgument(row)) signature.erase(signature.begin() + 1 + row.index);
  if (row.change == Change::AddAnnotationData) signature.push_back(oldType.getParameterTypes()[1]);
  signature.append(row.count, types.getInteger(1));
  return types.getFunction(signature);
}

/// Returns the attributes of an intrinsic, which replace those of its declaration.
const AttributeList* createIntrinsicAttributes(const Function& function, ValuePool& pool) {
  using namespace intrinsic;
  constexpr uint64_t kMaxWorkgroupSize = 1024;
  Attribute range{.kind = AttributeKind::Range, .type = function.valueType->getReturnType()};
  switch (function.intrinsic) {
    case amdgcn_workitem_id_x:
    case amdgcn_workitem_id_y:
    case amdgcn_workitem_id_z:
    case r600_read_tidig_x:
    case r600_read_tidig_y:
    case r600_read_tidig_z: range.upperBound = kMaxWorkgroupSize; break;
    default: return &kEmptyAttributeList;
  }
  return new (pool.arena) AttributeList{.result = {range, pool.arena}};
}

/// Makes `function` the intrinsic that `name` names, if there is one.
void identifyIntrinsic(Function& function, llvm::StringRef name, ValuePool& pool) {
  const intrinsic::Match match = intrinsic::findByName(name);
  function.intrinsic = match.id;
  function.intrinsicName = match.baseName;
  function.attributes = &kEmptyAttributeList;
  if (match.id == intrinsic::not_intrinsic) return;
  const std::string signature = intrinsic::getSignature(match);
  function.hasInvalidSignature = !matchesSignature(*function.valueType, signature);
  if (function.hasInvalidSignature) return;
  function.immediateArgumentMask = getImmediateArgumentMask(signature);
  function.attributes = createIntrinsicAttributes(function, pool);
}

/// Makes `call` call a copy of `callee` that is local to the body, and has the given name and type.
void redirectCall(Operation& call, const Function& callee, llvm::StringRef name, const Type* type,
                  ValuePool& pool) {
  auto* copy = new (pool.arena) Function(callee);
  copy->valueType = call.elementType = type;
  identifyIntrinsic(*copy, name, pool);
  call.operands[call.getArgumentCount()] = copy;
}

const Number& getConstantArgument(const Operation& call, const Function& callee, unsigned index) {
  const auto* number = llvm::dyn_cast<Number>(call.getOperand(index));
  if (number == nullptr || !number->type->isInteger(32))
    throwInvalidIr("argument " + llvm::Twine(index + 1) + " of " + callee.name + " must be an i32 constant",
                   call.position);
  return *number;
}

/// Rewrites the arguments of `call`, and their attributes, to the current signature of `callee`.
void rewriteArguments(Operation& call, const Function& callee, const ChangedIntrinsic& row, BodyBuilder& builder) {
  llvm::SmallVector<const Value*, 8> operands(call.getArguments());
  if (removesArgument(row)) {
    operands.erase(operands.begin() + row.index);
    call.attributes = &kEmptyAttributeList;  // the importer reads only the alignments of these calls
  }
  for (const Type* type : callee.valueType->getParameterTypes().drop_front(operands.size()))
    operands.push_back(builder.pool.createZero(type));
  operands.push_back(&callee);
  builder.setOperands(call, operands);
  call.elementType = callee.valueType;
}

/// Gives the pointer arguments of `call` an alignment of `bytes`, or the default if that is 0.
void setPointerAlignment(Operation& call, uint64_t bytes, ValuePool& pool) {
  const llvm::ArrayRef<const Type*> types = call.elementType->getParameterTypes();
  const bool isMasked = types.back()->isVector();
  const bool isMaskedStore = isMasked && call.elementType->getReturnType()->isVoid();
  if (bytes == 0 && !isMasked) return;
  if (bytes == 0) bytes = types[isMaskedStore ? 0 : 2]->getScalarType()->abiAlign.value();
  const AttributeSet aligned(Attribute{.kind = AttributeKind::Alignment, .integer = bytes}, pool.arena);
  const AttributeSet parameters[] = {isMaskedStore ? kNoAttributes : aligned,
                                     isMaskedStore || types[1]->isPointer() ? aligned : kNoAttributes};
  call.attributes = new (pool.arena) AttributeList{.parameters = pool.copyArray<AttributeSet>(parameters)};
}

/// Makes the lifetime marker `call` name the alloca that its operand is a cast of. Returns false if there is none.
bool retargetLifetimeMarker(Operation& call, const Function& callee, ValuePool& pool) {
  // Bounds the time for each marker; unreachable code may even contain a cycle of casts.
  constexpr unsigned kMaxCastCount = 64;
  const Value* object = call.getOperand(0);
  for (unsigned castCount = 0; object->opcode != Opcode::Alloca; ++castCount) {
    const bool isPointerCast = isOneOf<Opcode::BitCast, Opcode::AddrSpaceCast>(object->opcode) ||
                               (object->opcode == Opcode::GetElementPtr &&
                                llvm::all_of(object->getOperands().drop_front(), std::mem_fn(&Value::isZero)));
    if (!isPointerCast) return false;
    if (castCount == kMaxCastCount)
      throwInvalidIr("the operand of " + callee.name + " has more than " + llvm::Twine(kMaxCastCount) + " casts",
                     call.position);
    object = object->getOperand(0);
  }
  if (object->type != call.getOperand(0)->type)
    redirectCall(call, callee, callee.intrinsicName, pool.types.getFunction({pool.types.getVoid(), object->type}),
                 pool);
  call.operands[0] = object;
  return true;
}

void splitSplice(Operation& call, const Function& callee, ValuePool& pool) {
  const Number& offset = getConstantArgument(call, callee, 2);
  call.operands[2] = pool.createNumber(offset.type, std::abs(offset.low));
  redirectCall(call, callee, offset.low < 0 ? "llvm.vector.splice.right" : "llvm.vector.splice.left",
               callee.valueType, pool);
}

/// Returns the ordering that `argument` encodes. Any value that an atomicrmw cannot have means seq_cst.
llvm::AtomicOrdering decodeOrdering(const Value& argument) {
  const auto* number = llvm::dyn_cast<Number>(&argument);
  const bool isValid = number != nullptr && llvm::isValidAtomicOrdering(number->low) &&
                       llvm::isStrongerThanUnordered(llvm::AtomicOrdering(number->low));
  return isValid ? llvm::AtomicOrdering(number->low) : llvm::AtomicOrdering::SequentiallyConsistent;
}

void replaceWithAtomicRmw(Operation& call, RmwOperation operation, BodyBuilder& builder) {
  const llvm::ArrayRef<const Value*> arguments = call.getArguments();
  const Type* type = call.type;
  const unsigned addressSpace = call.elementType->getParameterTypes()[0]->addressSpace;
  const Operation fields{{.opcode = Opcode::AtomicRmw, .isLocal = true, .type = type}};
  const uint32_t location = call.location;
  const auto appendInstruction = [&](Opcode opcode, llvm::ArrayRef<const Value*> operands) {
    Operation* instruction = builder.appendInstruction(opcode, type, operands);
    instruction->location = location;
    return instruction;
  };
  call = fields;
  call.location = location;
  call.position = builder.position;

  Operation* atomic = &call;
  if (type->isVector() && type->getScalarType()->isInteger(16)) {  // these intrinsics predate the type bfloat
    type = builder.pool.types.getWithShape(type, builder.pool.types.getPrimitive(TypeKind::Bfloat));
    atomic = appendInstruction(Opcode::AtomicRmw, {arguments[0], appendInstruction(Opcode::BitCast, arguments[1])});
    call.opcode = Opcode::BitCast;
    builder.setOperands(call, {atomic});
  } else {
    builder.setOperands(call, arguments.take_front(2));
  }
  atomic->rmwOperation = operation;
  atomic->alignment = checkAlignment(type->getStoreSize());
  atomic->ordering =
      arguments.size() > 2 ? decodeOrdering(*arguments[2]) : llvm::AtomicOrdering::SequentiallyConsistent;
  if (arguments.size() > 2 && !arguments[4]->isZero()) atomic->flags = flag::kVolatile;
  // The intrinsics always selected the instruction, whatever their scope argument. This scope and these attachments
  // allow the same.
  builder.setSyncScope(*atomic, "agent");
  if (addressSpace == llvm::AMDGPUAS::LOCAL_ADDRESS) return;
  builder.addAttachment(*atomic, {"amdgpu.no.fine.grained.memory", kEmptyTuple});
  if (operation == RmwOperation::FAdd && type->kind == TypeKind::Float)
    builder.addAttachment(*atomic, {kIgnoreDenormalMode, kEmptyTuple});
  if (addressSpace == llvm::AMDGPUAS::FLAT_ADDRESS)
    builder.addAttachment(*atomic, {"noalias.addrspace", kPrivateAddressSpaceRange});
}

/// Returns whether `call` has the shape of the old declaration. The validator checks the remaining operand types.
bool matchesOldCall(const ChangedIntrinsic& row, const Operation& call, const Function& callee) {
  const size_t parameterCount = callee.valueType->getParameterTypes().size();
  return call.opcode == Opcode::Call && !call.hasFlag(flag::kHasBundles) &&
         call.type == callee.valueType->getReturnType() &&
         call.getArgumentCount() + getAddedArgumentCount(row) == parameterCount + (removesArgument(row) ? 1 : 0) &&
         (row.change != Change::ReplaceWithAtomicRmw || call.elementType == callee.valueType);
}

}  // namespace

void upgradeIntrinsicDeclaration(Function& function, ValuePool& pool) {
  llvm::StringRef name = function.name;
  for (const auto& [oldName, currentName] : kRenamedIntrinsics)
    if (intrinsic::hasBaseName(function.name, oldName)) name = currentName;
  const ChangedIntrinsic* row = llvm::find_if(kChangedIntrinsics, [&](const ChangedIntrinsic& candidate) {
    return matchesOldDeclaration(candidate, function);
  });
  if (row != std::end(kChangedIntrinsics)) {
    function.callUpgrade = uint8_t(row - kChangedIntrinsics + 1);
    function.valueType = getCurrentType(*row, *function.valueType, pool.types);
  }
  identifyIntrinsic(function, name, pool);
}

bool upgradeIntrinsicCall(Operation& call, const Function& callee, BodyBuilder& builder) {
  const ChangedIntrinsic& row = kChangedIntrinsics[callee.callUpgrade - 1];
  if (!matchesOldCall(row, call, callee))
    throwInvalidIr("a call of " + callee.name + " does not match its declaration", call.position);
  builder.position = call.position;
  switch (row.change) {
    case Change::AddFlags:
    case Change::AddAnnotationData: rewriteArguments(call, callee, row, builder); break;
    case Change::RemoveAlignment: {
      const uint64_t bytes = getConstantArgument(call, callee, row.index).getUnsigned();
      rewriteArguments(call, callee, row, builder);
      setPointerAlignment(call, bytes, builder.pool);
      break;
    }
    case Change::RemoveSize:
      rewriteArguments(call, callee, row, builder);
      return retargetLifetimeMarker(call, callee, builder.pool);
    case Change::SplitSplice: splitSplice(call, callee, builder.pool); break;
    case Change::ReplaceWithAtomicRmw: replaceWithAtomicRmw(call, row.rmwOperation, builder); break;
    case Change::RemoveCall: return false;
  }
  return true;
}

}  // namespace riptide::source
