// Imports kernel arguments and address spaces for R600 to Cayman, and rejects the calls that cannot be inlined.
//
// All pointers are 32 bits wide, and flat pointers address global memory.
#include "frontend/import/attributes.h"
#include "frontend/import/body/body_importer.h"
#include "frontend/import/initializer.h"
#include "ir/vliw.h"

namespace riptide::import {

namespace as = llvm::AMDGPUAS;

/// Returns true if `pointer` does not escape and is used only by GEPs, loads and memory transfers. A parameter
/// address is indistinguishable from a global address at run time.
bool BodyImporter::hasOnlyLoadUses(const source::Value& pointer) {
  for (llvm::SmallVector<const source::Value*> worklist{&pointer}; !worklist.empty();) {
    for (const source::Operation* user : getUsers(*worklist.pop_back_val())) {
      if (user->opcode == Opcode::GetElementPtr && !user->type->isVector())
        worklist.push_back(user);
      else if (user->opcode != Opcode::Load &&
               !isOneOf<id::memcpy, id::memcpy_inline, id::memmove>(getIntrinsic(*user)))
        return false;
    }
  }
  return true;
}

Pointer BodyImporter::getVliwParameterPointer() {
  return {builder_.getInt32(0), {ir::kFirstConstantBuffer, ir::AddressSpace::Global, true}};
}

std::optional<ir::Pointee> BodyImporter::getVliwPointee(unsigned space) {
  if (space == as::FLAT_ADDRESS) return ir::Pointee{.space = ir::AddressSpace::Global};
  if (space < as::PARAM_D_ADDRESS) return std::nullopt;
  const unsigned buffer = std::max<unsigned>(space, as::CONSTANT_BUFFER_0) - as::CONSTANT_BUFFER_0;
  if (buffer >= ir::kConstantBufferCount) throw Unsupported("a pointer in address space " + std::to_string(space));
  return ir::Pointee{ir::kFirstConstantBuffer + buffer, ir::AddressSpace::Global, true};
}

Value BodyImporter::emitVliwGlobalAddress(const source::Global& global) {
  const source::Global* variable = findBaseObject(global).first;
  if (variable == nullptr || variable->opcode != Opcode::Variable || !isConstantTable(*variable))
    throw Unsupported("the address of @" + global.name.str() + ", which is not a constant table");
  return builder_.createInst(Op::Symbol, Type::B32, {}, symbols_.getSymbol(global));
}

void BodyImporter::importVliwCast(const source::Operation& cast, Values& out) {
  const unsigned from = cast.getOperand(0)->type->getScalarType()->addressSpace;
  const unsigned to = cast.type->getScalarType()->addressSpace;
  const auto isGlobal = [](unsigned space) { return space <= as::GLOBAL_ADDRESS || space == as::CONSTANT_ADDRESS; };
  const auto getNullAddress = [](unsigned space) {
    return space == as::LOCAL_ADDRESS || space == as::PRIVATE_ADDRESS || space == as::REGION_ADDRESS ? ~0U : 0;
  };
  for (Value address : getParts(cast.getOperand(0))) {
    const bool isNull = function_.isConst(address, getNullAddress(from));
    if (!isNull && !function_.hasOpcode(address, Op::Undef) && !(isGlobal(from) && isGlobal(to)))
      throw Unsupported("a cast from address space " + std::to_string(from) + " to " + std::to_string(to));
    out.push_back(isNull ? builder_.getInt32(getNullAddress(to)) : address);
  }
}

void BodyImporter::importVliwArguments() {
  if (source_.valueType->isVarArg) throw Unsupported("a variable number of arguments");
  if (function_.attributes.isKernel) {
    const ArgumentLayout arguments = symbols_.getKernelArgumentLayout(source_);
    function_.attributes.implicitArgumentOffset = arguments.implicitOffset;
    for (const source::Value& argument : body_.arguments) {
      if (argument.useCount == 0) continue;
      const uint32_t offset = arguments.arguments[argument.id].offset;
      if (getAttributes(argument).contains(AttributeKind::ByRef)) {
        if (!hasOnlyLoadUses(argument)) throw Unsupported("a byref argument whose address escapes");
        defineValue(argument,
                    builder_.createObjectPointer(builder_.getInt32(offset), getVliwParameterPointer().pointee));
        continue;
      }
      ir::MemoryOperand access = makeMemoryOperand(getVliwParameterPointer(), 4);
      access.align = uint8_t(llvm::MinAlign(offset, 16));
      Values parts;
      loadValue(builder_.getInt32(offset), access, argument.type, parts);
      if (argument.type->isPointer()) parts[0] = markArgumentAddress(argument, parts[0]);
      defineValue(argument, parts);
    }
    return;
  }
  if (!function_.attributes.shader) return importArguments();
  for (const source::Value& argument : body_.arguments)
    if (getTypeLayout(argument.type).elementBits != 32)
      throw Unsupported("a shader argument whose elements are not 32 bits wide");
  importShaderArguments();
}

void BodyImporter::checkVliwCall(const source::Operation& call, const source::Function* callee) const {
  if (call.elementType->isVarArg) throw Unsupported("a call with a variable number of arguments");
  if (callee == nullptr || callee->valueType != call.elementType)
    throw Unsupported("an indirect call, which cannot be inlined");
  const std::optional<uint32_t> index = symbols_.findDefinitionIndex(*callee);
  if (!index || output_.functions[*index].isEntryPoint())
    throw Unsupported("a call to @" + callee->name.str() + ", which is an entry point or has no body to inline");
  for (unsigned i = 0; i < call.getArgumentCount(); ++i)
    if (getParameterAttributeType(call, i, AttributeKind::ByVal) != nullptr &&
        call.getOperand(i)->type->getScalarType()->addressSpace != as::PRIVATE_ADDRESS)
      throw Unsupported("a byval argument outside the private address space");
}

}  // namespace riptide::import
