// Parses the module level in one pass over the text.
//
// Function bodies and numbered metadata are only skipped and indexed. Whatever may refer to a later entity is
// skipped too, and parsed after the pass: initialisers, attachments, named metadata and attribute groups.
#pragma once

#include "frontend/source/source_module.h"
#include "frontend/text/parser.h"
#include "llvm/ADT/MapVector.h"

namespace riptide::source::text {

class ModuleParser final : public Parser {
 public:
  ModuleParser(ModuleIndex& index, SourceModule& module)
      : Parser(index, module.pool), mutableIndex_(index), module_(module) {}

  void parseModule();

 private:
  /// The words that precede the type of any global.
  struct Qualifiers {
    std::optional<Linkage> linkage;
    Visibility visibility = Visibility::Default;
    bool isDsoLocal = false;
    bool isThreadLocal = false;
  };
  struct ForwardType {
    Type* type = nullptr;  // null once it is defined
    Token name;
    TextPosition firstUse = 0;
  };
  struct DeferredConstant {
    const Value** destination;  // null if the constant is only checked
    const Type* type;
    TextPosition position;
  };
  struct DeferredAttributes {
    Function* function;
    FunctionAttributes functionAttributes;
    AttributeSet result;
    size_t firstParameter;  // an index into parameterAttributes_
  };

  // module_parser.cpp
  void parseEntity();
  void parseTargetDefinition();
  void parseModuleAssembly();
  void parseTypeDefinition();
  const Type* getUndefinedType() override;
  void parseAttributeGroup();
  void parseMetadataDefinition();
  void parseNamedMetadata();
  MetadataRef skipNodeRef();
  void resolveNodeRef(MetadataRef& node);
  void resolveAttributes(const DeferredAttributes& deferred);
  AttributeSet removeAlignment(const AttributeSet& attributes);
  void resolveDeferredParts();

  // parse_globals.cpp
  Qualifiers parseQualifiers();
  void defineGlobal(Global& global, Token name, TextPosition position, const Qualifiers& qualifiers);
  void deferConstant(const Value** destination, const Type* type);
  void skipAttachment(llvm::SmallVectorImpl<Attachment>& attachments);
  void deferAttachments(Global& global, llvm::ArrayRef<Attachment> attachments);
  bool parseObjectProperty(Global& global);
  void parseVariableOrAlias();
  Global* parseVariable(const Qualifiers& qualifiers);
  Global* parseAlias(Opcode opcode);
  const Type* peekAliaseeType();
  void parseFunction(bool isDefinition);
  const Type* parseParameters(const Type* resultType, llvm::SmallVectorImpl<Token>& names);
  void parseFunctionProperties(Function& function, FunctionAttributes& attributes);
  void skipBody(Function& function, llvm::ArrayRef<Token> argumentNames);

  // declare_intrinsics.cpp
  void declareIntrinsics();
  void declareCalledIntrinsic(Opcode opcode);

  ModuleIndex& mutableIndex_;
  SourceModule& module_;
  std::string inlineAssembly_;
  uint64_t nextGlobalNumber_ = 0;
  bool areTypesComplete_ = false;
  llvm::MapVector<const Type*, ForwardType> forwardTypes_;

  // Until it is resolved, the handle of a deferred MetadataRef is the position of the reference.
  std::vector<llvm::MutableArrayRef<Attachment>> deferredAttachments_;
  llvm::MapVector<llvm::StringRef, llvm::SmallVector<MetadataRef, 4>> deferredNamedMetadata_;
  std::vector<DeferredConstant> deferredConstants_;
  std::vector<DeferredAttributes> deferredAttributes_;
  llvm::SmallVector<AttributeSet, 32> parameterAttributes_;
  /// The results of removeAlignment, because many functions may name one group.
  llvm::DenseMap<const Attribute*, AttributeSet> setsWithoutAlignment_;
  /// Where bodies may name an intrinsic, in increasing order.
  llvm::SmallVector<TextPosition, 64> intrinsicPositions_;
};

}  // namespace riptide::source::text
