#include "frontend/source/type.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace riptide::source {
namespace {

/// A type is a DAG, whose text can be exponentially larger. Trades the completeness of a message for its length.
constexpr size_t kMaxTextBytes = 4096;

constexpr const char* kPrimitiveNames[] = {"void",   "label", "metadata", "token",    "x86_amx", "half",
                                           "bfloat", "float", "double",   "x86_fp80", "fp128",   "ppc_fp128"};
static_assert(std::size(kPrimitiveNames) == size_t(TypeKind::Integer));

void appendType(const Type& type, std::string& text);

void appendList(llvm::ArrayRef<const Type*> types, std::string& text) {
  llvm::ListSeparator separator;
  for (const Type* type : types) {
    text += llvm::StringRef(separator);
    if (text.size() > kMaxTextBytes) {
      text += "...";
      return;
    }
    appendType(*type, text);
  }
}

void appendName(llvm::StringRef name, std::string& text) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("-$._").contains(c); };
  llvm::raw_string_ostream stream(text);
  if (!name.empty() && llvm::all_of(name, isPlain)) {
    stream << name;
    return;
  }
  llvm::printEscapedString(name, stream << '"');
  stream << '"';
}

void appendStruct(const Type& type, std::string& text) {
  if (type.isIdentified) return appendName(type.name, text += '%');
  text += type.isPacked ? "<{" : "{";
  if (!type.subtypes.empty()) {
    appendList(type.subtypes, text += ' ');
    text += ' ';
  }
  text += type.isPacked ? "}>" : "}";
}

void appendType(const Type& type, std::string& text) {
  if (text.size() > kMaxTextBytes) {
    text += "...";
    return;
  }
  switch (type.kind) {
    case TypeKind::Integer: text += (type.isByte ? 'b' : 'i') + std::to_string(type.bitWidth); break;
    case TypeKind::Pointer:
      text += type.addressSpace == 0 ? "ptr" : "ptr addrspace(" + std::to_string(type.addressSpace) + ')';
      break;
    case TypeKind::Vector:
    case TypeKind::ScalableVector:
    case TypeKind::Array:
      text += type.isArray() ? "[" : type.kind == TypeKind::Vector ? "<" : "<vscale x ";
      appendType(*type.getMemberType(), text += std::to_string(type.memberCount) + " x ");
      text += type.isArray() ? ']' : '>';
      break;
    case TypeKind::Struct: appendStruct(type, text); break;
    case TypeKind::Function:
      appendType(*type.getReturnType(), text);
      appendList(type.getParameterTypes(), text += " (");
      if (type.isVarArg) text += type.getParameterTypes().empty() ? "..." : ", ...";
      text += ')';
      break;
    case TypeKind::TargetExtension:
      appendName(type.name, text += "target(");
      text += ')';
      break;
    default: text += kPrimitiveNames[unsigned(type.kind)];
  }
}

}  // namespace

std::string formatType(const Type& type) {
  std::string text;
  appendType(type, text);
  return text;
}

}  // namespace riptide::source
