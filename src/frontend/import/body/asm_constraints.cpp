#include "frontend/import/body/asm_constraints.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/StringExtras.h>

namespace riptide::import {
namespace {

using llvm::StringRef;
using Kind = AsmConstraint::Kind;

/// Removes the first code from the non-empty `text` and returns it. Returns an empty string if it is malformed.
StringRef consumeCode(StringRef& text) {
  size_t length = 1;
  if (text.starts_with("{")) {
    length = text.find('}') + 1;
  } else if (llvm::isDigit(text.front())) {
    length = text.take_while(llvm::isDigit).size();
  } else if (text.consume_front("^")) {
    length = 2;
  } else if (text.consume_front("@")) {  // a digit gives the length
    if (text.empty() || !llvm::isDigit(text.front())) return {};
    length = text.front() - '0';
    text = text.drop_front();
  }
  if (length > text.size()) return {};
  const StringRef code = text.take_front(length);
  text = text.drop_front(length);
  return code;
}

std::optional<AsmConstraint> parseConstraint(StringRef text) {
  AsmConstraint constraint;
  if (text.consume_front("~")) {
    constraint.kind = Kind::Clobber;
    if (!text.starts_with("{")) return std::nullopt;
  } else if (text.consume_front("=")) {
    constraint.kind = Kind::Output;
  }
  if (text.starts_with("*")) throw Unsupported("an indirect operand of inline assembly");
  const StringRef modifiers = text.take_front(text.find_first_not_of("&%"));  // `%` allows commutation
  text = text.drop_front(modifiers.size());
  constraint.isEarlyClobber = modifiers.contains('&');
  if (constraint.isEarlyClobber && constraint.kind != Kind::Output) return std::nullopt;
  if (text.empty()) return std::nullopt;
  while (!text.empty()) {
    if (text.starts_with("|")) throw Unsupported("an inline assembly constraint with alternatives separated by |");
    constraint.codes.push_back(consumeCode(text));
    if (constraint.codes.back().empty()) return std::nullopt;
  }
  return constraint;
}

}  // namespace

llvm::SmallVector<AsmConstraint, 8> parseAsmConstraints(const source::Operation& call) {
  const StringRef text = llvm::cast<source::InlineAsm>(call.getCallee())->constraints;
  const auto rejectConstraints = [&](const llvm::Twine& reason) {
    source::throwInvalidIr("the inline assembly constraints \"" + text + "\" " + reason, call.position);
  };
  llvm::SmallVector<AsmConstraint, 8> constraints;
  llvm::SmallVector<StringRef, 8> elements;
  if (!text.empty()) text.split(elements, ',');
  llvm::BitVector isOutputTied;
  for (const StringRef element : elements) {
    std::optional<AsmConstraint> constraint = parseConstraint(element);
    if (!constraint) rejectConstraints("have the malformed element \"" + element + "\"");
    for (const StringRef code : constraint->codes) {
      if (!llvm::isDigit(code.front())) continue;
      unsigned output = 0;
      if (constraint->kind != Kind::Input || code.getAsInteger(10, output) || output >= isOutputTied.size() ||
          isOutputTied[output])
        rejectConstraints("have the operand number " + code + ", which does not tie an input to an untied output");
      isOutputTied.set(output);
    }
    if (constraint->kind == Kind::Output) isOutputTied.push_back(false);
    constraints.push_back(std::move(*constraint));
  }

  return constraints;
}

}  // namespace riptide::import
