// Each call allocates a record with __printf_alloc, which returns null if the buffer is full. The record holds the
// format id followed by the arguments, each padded to a dword. The host reads the argument sizes from the format's
// metadata entry: "ID:COUNT:SIZE:...:FORMAT".
#include "frontend/import/printf.h"

#include <llvm/Support/AMDGPUAddrSpace.h>

#include "frontend/import/initializer.h"
#include "support/error.h"

namespace riptide::import {
namespace {

constexpr llvm::StringLiteral kAllocatorName = "__printf_alloc";

std::optional<llvm::StringRef> findStringLiteral(const source::Value& pointer) {
  if (!pointer.type->isPointer() || !pointer.isConstant) return std::nullopt;
  const auto [variable, offset] = evaluateConstant(pointer);
  if (variable == nullptr || !variable->isReadOnly || variable->initializer == nullptr ||
      variable->isExternallyInitialized || variable->isInterposable())
    return std::nullopt;
  if (variable->initializer->isZero()) return "";
  const auto* data = llvm::dyn_cast<source::Data>(variable->initializer);
  if (data == nullptr || !data->type->getMemberType()->isInteger(8)) return std::nullopt;
  return data->bytes.substr(offset.getLimitedValue()).split('\0').first;
}

/// Returns the conversion specifiers of `format`, such as `d` for "%-4v2hld".
std::string findConversionSpecifiers(llvm::StringRef format) {
  std::string conversions;
  for (size_t index = format.find('%'); index < format.size(); index = format.find('%', index + 1)) {
    index = format.find_first_of("%aAcdeEfFgGiopsuxX", index + 1);
    if (index == llvm::StringRef::npos) break;
    if (format[index] != '%') conversions += format[index];
  }
  return conversions;
}

/// Escapes colons and control characters in `format`. The runtime splits an entry at colons and then unescapes it.
std::string escapeFormat(llvm::StringRef format) {
  constexpr llvm::StringLiteral kControls = "\a\b\f\n\r\v", kLetters = "abfnrv";
  std::string escaped;
  for (const char character : format) {
    if (const size_t index = kControls.find(character); index != llvm::StringRef::npos)
      escaped += {'\\', kLetters[index]};
    else if (character == ':')
      escaped += "\\72";
    else
      escaped += character;
  }
  return escaped;
}

llvm::StringRef getStringLiteral(const source::Value& pointer, const std::string& operandName) {
  const std::optional<llvm::StringRef> literal = findStringLiteral(pointer);
  if (!literal) throw Unsupported("a call of printf whose " + operandName + " is not a string literal");
  return *literal;
}

PrintfRecord::Field makeField(const source::Value& argument, char conversion) {
  const source::Type& type = *argument.type;
  PrintfRecord::Field field{.argument = &argument, .byteCount = llvm::alignTo(type.allocSize, kPrintfSlotBytes)};
  if (conversion == 's' && type.isPointer()) {
    field.literal = getStringLiteral(argument, "argument for %s");
    field.byteCount = llvm::alignTo(field.literal->size() + 1, kPrintfSlotBytes);
  } else if (type.allocSize % kPrintfSlotBytes != 0 && type.getScalarType()->bitWidth != 0) {
    field.widensElements = true;
    field.isSigned = !llvm::StringRef("ouxX").contains(conversion);
    field.byteCount = kPrintfSlotBytes * (type.isVector() ? llvm::PowerOf2Ceil(type.memberCount) : 1);
  }
  return field;
}

}  // namespace

PrintfFunctions declarePrintfFunctions(source::SourceModule& module) {
  const auto* callee = llvm::dyn_cast_or_null<source::Function>(module.findGlobal("printf"));
  // The OpenMP runtime defines its own printf.
  if (callee == nullptr || callee->isDefinition || !callee->valueType->isVarArg ||
      callee->valueType->getParameterTypes().size() != 1 || !callee->valueType->getReturnType()->isInteger(32) ||
      module.findFlag("openmp") != nullptr)
    return {};
  source::TypeTable& types = module.pool.types;
  const source::Type* type =
      types.getFunction({types.getPointer(llvm::AMDGPUAS::GLOBAL_ADDRESS), types.getInteger(32)});
  source::Global* allocator = module.findGlobal(kAllocatorName);
  if (allocator == nullptr) {
    allocator = module.addFunction(type, 0);
    allocator->name = kAllocatorName;
  }
  if (allocator->valueType != type || !llvm::isa<source::Function>(allocator))
    throw Unsupported("not supported: a __printf_alloc that is not a function of type " + formatType(*type));
  return {callee, llvm::cast<source::Function>(allocator)};
}

bool PrintfFunctions::isPrintfCall(const source::Operation& call) const {
  if (printf == nullptr || call.opcode != source::Opcode::Call || getCalledFunction(call) != printf) return false;
  using enum source::AttributeKind;
  return call.attributes->function.contains(Builtin) ||
         !(call.attributes->function.contains(NoBuiltin) || printf->hasAttribute(NoBuiltin));
}

PrintfRecord layOutPrintfRecord(const source::Operation& call) {
  const llvm::StringRef format = getStringLiteral(*call.getOperand(0), "format");
  PrintfRecord record{.byteCount = kPrintfSlotBytes};
  std::string sizes;
  for (auto [argument, conversion] :
       llvm::zip(call.getArguments().drop_front(), findConversionSpecifiers(format))) {
    PrintfRecord::Field& field = record.fields.emplace_back(makeField(*argument, conversion));
    field.offset = record.byteCount;
    record.byteCount += field.byteCount;
    sizes += std::to_string(field.byteCount) + ':';
  }
  record.description = std::to_string(record.fields.size()) + ':' + sizes + escapeFormat(format);
  return record;
}

}  // namespace riptide::import
