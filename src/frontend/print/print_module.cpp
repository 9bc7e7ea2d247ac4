// Prints the dump of a module.
//
// Decoders differ in which equal constants and metadata nodes they share, so the dump identifies both by their
// text. Only a node that closes a cycle, such as an alias scope or a loop, is identified by its handle.
#include "frontend/print/formatter.h"
#include "frontend/source/metadata_reader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace riptide::source {
namespace {

/// Prints one paragraph.
class ParagraphPrinter : Formatter {
 public:
  explicit ParagraphPrinter(const SourceModule& module) : Formatter(module, nullptr), metadata_(module) {}
  explicit ParagraphPrinter(const Body& body) : Formatter(body.module, &body), metadata_(body) {}

  std::string printModuleFields();
  std::string printVariable(const Global& global);
  std::string printFunction(const Function& function);
  std::string printNamedMetadata(const NamedMetadata& metadata);

 private:
  std::string formatType(const Type& type) override;
  std::string formatMetadata(MetadataRef ref) override;
  std::string abbreviateConstant(const std::string& text) override { return defineText('$', text); }
  std::string formatSuffix(const Operation& instruction) override;
  std::string formatAttribute(const Attribute& attribute) override;

  std::string formatGlobalFields(const Global& global);
  std::string formatAttachments(llvm::ArrayRef<Attachment> attachments);
  std::string formatMetadataList(llvm::ArrayRef<MetadataRef> refs);
  std::string formatLocation(const DebugLocation& location);
  std::string formatNode(const Metadata& node);
  void defineNodes(MetadataRef root);
  std::string defineText(char sigil, const std::string& text);
  std::string finishParagraph(const std::string& text) const { return text + '\n' + definitions_ + '\n'; }

  MetadataReader metadata_;
  std::string definitions_;
  unsigned nextNumber_ = 0;
  llvm::StringMap<std::string> namesByText_;
  llvm::DenseMap<uint64_t, std::string> nodeNames_;  // empty while the operands of the node are being defined
  llvm::DenseSet<const Type*> visitedTypes_;
};

std::string ParagraphPrinter::defineText(char sigil, const std::string& text) {
  std::string& name = namesByText_[text];
  if (name.empty()) {
    name = sigil + std::to_string(nextNumber_++);
    definitions_ += name + " = " + text + '\n';
  }
  return name;
}

std::string ParagraphPrinter::formatType(const Type& type) {
  llvm::SmallVector<const Type*> worklist{&type};
  while (!worklist.empty()) {
    const Type* next = worklist.pop_back_val();
    if ((next->subtypes.empty() && !next->isIdentified) || !visitedTypes_.insert(next).second) continue;
    llvm::append_range(worklist, next->subtypes);
    if (!next->isIdentified) continue;
    Type literal = *next;
    literal.isIdentified = false;
    const std::string definition =
        source::formatType(*next) + " = type " + (next->isOpaque ? "opaque" : source::formatType(literal));
    if (namesByText_.try_emplace(definition).second) definitions_ += definition + '\n';
  }
  return source::formatType(type);
}

std::string ParagraphPrinter::formatAttribute(const Attribute& attribute) {
  return getPayload(attribute.kind) == AttributePayload::Ignored ? attribute.getName().str()
                                                                 : Formatter::formatAttribute(attribute);
}

std::string ParagraphPrinter::formatMetadata(MetadataRef ref) {
  const Metadata& node = metadata_.getNode(ref);
  if (node.kind < MetadataKind::Tuple) return formatNode(node);
  if (!nodeNames_.contains(ref.handle)) defineNodes(ref);
  std::string& name = nodeNames_[ref.handle];
  if (name.empty()) name = '!' + std::to_string(nextNumber_++);
  return name;
}

/// Defines the nodes that `root` reaches in postorder, so formatNode finds each operand in nodeNames_.
void ParagraphPrinter::defineNodes(MetadataRef root) {
  struct Visit {
    MetadataRef ref;
    bool hasVisitedOperands = false;
  };
  llvm::SmallVector<Visit> worklist{{root}};
  while (!worklist.empty()) {
    const auto [ref, hasVisitedOperands] = worklist.pop_back_val();
    const Metadata& node = metadata_.getNode(ref);
    if (hasVisitedOperands) {
      const std::string text = formatNode(node);
      if (std::string& name = nodeNames_[ref.handle]; name.empty())
        name = defineText('!', text);
      else
        definitions_ += name + " = distinct " + text + '\n';
    } else if (node.kind >= MetadataKind::Tuple && nodeNames_.try_emplace(ref.handle).second) {
      worklist.push_back({ref, true});
      worklist.append({{node.file}, {node.location.inlinedAt}, {node.location.scope}});
      for (const MetadataRef operand : llvm::reverse(node.operands)) worklist.push_back({operand});
    }
  }
}

std::string ParagraphPrinter::formatMetadataList(llvm::ArrayRef<MetadataRef> refs) {
  std::string text;
  for (const MetadataRef ref : refs) text += (text.empty() ? "" : ", ") + formatMetadata(ref);
  return "!{" + text + '}';
}

std::string ParagraphPrinter::formatLocation(const DebugLocation& location) {
  std::string text = "!DILocation(line: " + std::to_string(location.line) +
                     ", column: " + std::to_string(location.column) + ", scope: " + formatMetadata(location.scope);
  if (location.inlinedAt) text += ", inlinedAt: " + formatMetadata(location.inlinedAt);
  return text + ')';
}

std::string ParagraphPrinter::formatNode(const Metadata& node) {
  switch (node.kind) {
    case MetadataKind::Null: return "null";
    case MetadataKind::String: return '!' + formatString(node.string);
    case MetadataKind::Constant: return formatOperand(*node.constant);
    case MetadataKind::Tuple: return formatMetadataList(node.operands);
    case MetadataKind::Location: return formatLocation(node.location);
    case MetadataKind::File:
      return "!DIFile(filename: " + formatString(node.string) + ", directory: " + formatString(node.directory) +
             ')';
    case MetadataKind::CompileUnit:
      return "!DICompileUnit(file: " + formatMetadata(node.file) +
             (node.isNoDebug ? ", emissionKind: NoDebug)" : ")");
    case MetadataKind::Subprogram:
      return "!DISubprogram(name: " + formatString(node.string) + ", file: " + formatMetadata(node.file) +
             ", line: " + std::to_string(node.location.line) + ')';
    case MetadataKind::LexicalBlock: {
      const std::string scope = formatMetadata(node.location.scope);
      return "!DILexicalBlock(scope: " + scope + ", file: " + formatMetadata(node.file) + ')';
    }
    case MetadataKind::Other: break;
  }
  return "!DINode()";
}

std::string ParagraphPrinter::formatAttachments(llvm::ArrayRef<Attachment> attachments) {
  llvm::SmallVector<Attachment> sorted(attachments);
  llvm::sort(sorted, [](const Attachment& a, const Attachment& b) { return a.kind < b.kind; });
  std::string text;
  for (const auto& [kind, node] : sorted) text += ", !" + formatName(kind) + ' ' + formatMetadata(node);
  return text;
}

std::string ParagraphPrinter::formatSuffix(const Operation& instruction) {
  std::string text = formatAttributes(instruction.attributes->function);
  text += formatAttachments(body_->getAttachments(instruction));
  if (instruction.location != 0) text += ", !dbg " + formatLocation(body_->locations[instruction.location]);
  return text;
}

std::string ParagraphPrinter::formatGlobalFields(const Global& global) {
  std::string text;
  if (global.getAddressSpace() != 0) text += ", addrspace(" + std::to_string(global.getAddressSpace()) + ')';
  if (global.isDsoLocal) text += ", dso_local";
  if (global.isThreadLocal) text += ", thread_local";
  if (global.isExternallyInitialized) text += ", externally_initialized";
  if (!global.section.empty()) text += ", section " + formatString(global.section);
  if (global.alignment) text += ", align " + std::to_string(global.alignment->value());
  return text + formatAttachments(global.attachments);
}

std::string ParagraphPrinter::printModuleFields() {
  std::string text = "target triple = " + formatString(module_.triple);
  if (!module_.inlineAssembly.empty()) text += "\nmodule asm " + formatString(module_.inlineAssembly);
  if (!module_.producer.empty()) text += "\n; producer " + formatString(module_.producer);
  return finishParagraph(text);
}

std::string ParagraphPrinter::printVariable(const Global& global) {
  std::string text = formatValue(global) + " =" + formatLinkage(global);
  if (!global.isDefinition && global.linkage == Linkage::External) text += " external";
  if (global.opcode == Opcode::Variable)
    text += global.isReadOnly ? " constant " : " global ";
  else
    text += global.opcode == Opcode::Alias ? " alias " : " ifunc ";
  text += formatType(*global.valueType);
  if (global.initializer != nullptr)
    text += global.initializer->type == global.valueType ? ' ' + formatValue(*global.initializer)
                                                         : ", " + formatOperand(*global.initializer);
  return finishParagraph(text + formatGlobalFields(global));
}

std::string ParagraphPrinter::printFunction(const Function& function) {
  std::string header = formatHeader(function);
  header += formatAttributes(function.attributes->function);
  header += formatGlobalFields(function);
  if (function.hasGarbageCollector) header += ", gc";
  if (function.hasPrefixOrPrologue) header += ", prefix";
  if (function.personality != nullptr) header += ", personality " + formatOperand(*function.personality);
  if (function.intrinsic != intrinsic::not_intrinsic) header += ", intrinsic " + std::to_string(function.intrinsic);
  if (body_ == nullptr) return finishParagraph(header);
  header += formatAttachments(body_->functionAttachments);
  return finishParagraph(llvm::join(formatBody(header).lines, "\n"));
}

std::string ParagraphPrinter::printNamedMetadata(const NamedMetadata& metadata) {
  return finishParagraph('!' + formatName(metadata.name) + " = " + formatMetadataList(metadata.operands));
}

}  // namespace

std::string printModule(const SourceModule& module,
                        llvm::function_ref<std::unique_ptr<Body>(const Function&)> readBody) {
  std::string text = ParagraphPrinter(module).printModuleFields();
  for (const Global* global : llvm::concat<Global* const>(module.variables, module.aliases))
    text += ParagraphPrinter(module).printVariable(*global);
  for (const Function* function : module.functions) {
    if (function->isDefinition)
      text += ParagraphPrinter(*readBody(*function)).printFunction(*function);
    else
      text += ParagraphPrinter(module).printFunction(*function);
  }
  for (const NamedMetadata& metadata : module.namedMetadata)
    text += ParagraphPrinter(module).printNamedMetadata(metadata);
  return text;
}

}  // namespace riptide::source
