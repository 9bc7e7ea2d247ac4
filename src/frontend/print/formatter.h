// Formats values, instructions and attributes in LLVM's syntax. It relies on nothing that the validator checks.
#pragma once

#include "frontend/print/print.h"

namespace riptide::source {

/// The virtual methods give the text of a listing. The dump overrides them.
class Formatter {
 public:
  /// `body` is null for the module level.
  Formatter(const SourceModule& module, const Body* body);
  virtual ~Formatter() = default;

  std::string formatValue(const Value& value);
  /// Returns the type, followed by the value.
  std::string formatOperand(const Value& value);
  /// A switch has a line for each case.
  std::string formatInstruction(const Operation& instruction);
  /// Returns the text from `define` or `declare` to the parameter list.
  std::string formatHeader(const Function& function);
  /// `header` is the first line, without its brace.
  BodyListing formatBody(const std::string& header);

 protected:
  virtual std::string formatType(const Type& type) { return source::formatType(type); }
  virtual std::string formatMetadata(MetadataRef) { return "!{...}"; }
  /// Returns a short replacement for `text`, the text of a large constant.
  virtual std::string abbreviateConstant(const std::string& text);
  /// Returns the text that follows `instruction` in a body.
  virtual std::string formatSuffix(const Operation&) { return {}; }
  /// Returns an empty string for an attribute whose arguments are not recorded.
  virtual std::string formatAttribute(const Attribute& attribute);

  // Each word of these results has a leading space.
  std::string formatAttributes(const AttributeSet& attributes);
  static std::string formatLinkage(const Global& global);

  static std::string formatString(llvm::StringRef text);
  static std::string formatName(llvm::StringRef name);

  const SourceModule& module_;
  const Body* body_;

 private:
  void numberLocals();
  std::string formatGlobalName(const Global& global);
  std::string formatBlockName(uint32_t block) const;
  std::string formatConstant(const Value& constant);
  std::string formatMembers(const Value& constant);
  std::string formatOperands(llvm::ArrayRef<const Value*> operands);
  std::string formatOperation(const Operation& operation);
  std::string formatOperationOperands(const Operation& operation);
  std::string formatCall(const Operation& call);
  std::string formatMemoryFields(const Operation& operation) const;

  llvm::DenseMap<const Value*, std::string> valueTexts_;  // of the locals and of the constants seen so far
  std::vector<std::string> blockNames_;
  std::vector<uint32_t> globalNumbers_;  // indexed by Global::id; filled for the first global without a name
};

}  // namespace riptide::source
