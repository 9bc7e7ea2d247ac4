// Parses the body of one function.
#pragma once

#include "frontend/source/body_builder.h"
#include "frontend/text/parser.h"

namespace riptide::source::text {

class BodyParser final : public Parser {
 public:
  BodyParser(const ModuleIndex& index, const BodyText& text, BodyBuilder& builder)
      : Parser(index, builder.pool),
        text_(text),
        builder_(builder),
        locationParser_(index, builder.pool),
        locals_(text.end - text.begin) {}

  void parseBody();

 private:
  /// A value, a placeholder for one, or a label. They share a namespace.
  struct Local {
    Value* value = nullptr;
    uint32_t label = 0;  // an index into labels_, plus 1
  };
  struct Label {
    static constexpr uint32_t kUndefined = UINT32_MAX;

    uint32_t block = kUndefined;
    TextPosition firstUse = 0;
  };

  // body_parser.cpp
  void parseBlock(uint32_t block);
  Operation* parseStatement();
  void parseAttachments(Operation& instruction);
  void setAttachment(Operation& instruction, Attachment attachment);
  void setLocation(Operation& instruction, MetadataRef node);
  void numberDefinition(Token& name, TextPosition position);
  void defineValue(Token& name, Value& value, TextPosition position);
  uint32_t getLabel(const Token& name);
  void resolveReferences();
  const Value* parseValue(const Type* type);
  const Value* parseTypedValue() { return parseValue(parseType()); }
  /// Returns an index into labels_, which resolveReferences replaces with the number of the block.
  uint32_t parseLabel();
  uint32_t parseTypedLabel();
  /// Consumes a comma, and returns whether an operand follows it. Otherwise an attachment may follow.
  bool consumeOperandComma() { return consume(TokenKind::Comma) && !isAt(TokenKind::MetadataName); }

  // parse_instructions.cpp. The parsers of each opcode collect operands_ and indices_.
  Operation* parseInstruction();
  Operation* parseOperands(Opcode opcode);
  Operation* appendInstruction(Opcode opcode, const Type* type);
  Operation* appendWithoutResult(Opcode opcode) { return appendInstruction(opcode, pool_.types.getVoid()); }
  void parseTypedOperands(unsigned count);
  void parseLabelList();
  Operation* parseOperator(Opcode opcode);
  Operation* parseGetElementPtr();
  Operation* parsePhi();
  Operation* parseBranch();
  Operation* parseSwitch();
  Operation* parseExceptionHandling(Opcode opcode);
  void parseUnwindDestination();

  // parse_memory_instructions.cpp
  Operation* parseAlloca();
  Operation* parseLoadOrStore(Opcode opcode);
  Operation* parseCmpXchg();
  Operation* parseAtomicRmw();
  RmwOperation parseRmwOperation();
  void parseScopeAndOrdering(Operation& instruction);
  llvm::MaybeAlign parseTrailingAlignment();
  void parseAtomicAlignment(Operation& instruction);

  // parse_calls.cpp
  Operation* parseCall(Opcode opcode);
  const Value* parseCallee(const Type* type);
  const Value* parseArgument(const Type* type);
  void parseArguments();
  void parseBundles(Operation& call);

  const BodyText& text_;
  BodyBuilder& builder_;
  Parser locationParser_;
  llvm::DenseMap<uint64_t, uint32_t> locations_;  // from the handle of a node to an index into Body::locations

  SymbolTable<Local> locals_;
  uint64_t nextNumber_ = 0;
  llvm::SmallVector<Label, 16> labels_;
  llvm::SmallVector<const Placeholder*, 16> placeholders_;
  llvm::SmallVector<Operation*, 16> labelUsers_;

  // The parts of the current instruction
  llvm::SmallVector<const Value*, 16> operands_;
  llvm::SmallVector<uint32_t, 16> indices_;
  llvm::SmallVector<const Type*, 16> signature_;
  llvm::SmallVector<AttributeSet, 16> argumentAttributes_;
};

}  // namespace riptide::source::text
