#include "frontend/validate/check_rule.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace riptide::source {
namespace {

struct ArgumentPrinter {
  void operator()(const Type* type) const { stream << formatType(*type); }
  void operator()(const Global* global) const {
    if (global->name.empty())
      stream << "an unnamed global";
    else
      llvm::printEscapedString(global->name, stream << '@');
  }
  void operator()(Opcode opcode) const { stream << getKeyword(opcode); }
  void operator()(AttributeKind kind) const { stream << getKeyword(kind); }
  void operator()(llvm::StringRef text) const { llvm::printEscapedString(text, stream); }
  void operator()(uint64_t number) const { stream << number; }

  llvm::raw_ostream& stream;
};

}  // namespace

std::string formatMessage(llvm::StringRef format, std::initializer_list<MessageArgument> arguments) {
  std::string message;
  llvm::raw_string_ostream stream(message);
  for (const MessageArgument& argument : arguments) {
    const auto [prefix, suffix] = format.split("{}");
    std::visit(ArgumentPrinter{stream << prefix}, argument);
    format = suffix;
  }
  stream << format;
  return message;
}

}  // namespace riptide::source
