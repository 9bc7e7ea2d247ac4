// Parses the constructs that occur both at the module level and in bodies: types, constants, attributes and
// metadata. Nested types and constants use explicit stacks.
#pragma once

#include "frontend/source/value_pool.h"
#include "frontend/text/lexer.h"
#include "frontend/text/module_index.h"

namespace riptide::source::text {

/// The words between an opcode and its operands.
struct Modifiers {
  uint16_t flags = 0;
  uint8_t fastMathFlags = 0;
  Predicate predicate = Predicate::False;
};

/// The function attributes of a function or a call, before the groups are resolved.
struct FunctionAttributes {
  llvm::SmallVector<Attribute, 0> attributes;
  llvm::SmallVector<uint32_t, 2> groups;
};

/// What precedes the callee of a call.
struct CallHead {
  CallingConvention callingConvention = CallingConvention::C;
  AttributeSet resultAttributes;
  const Type* calleeType = nullptr;
  const Type* type = nullptr;  // the function type, or only the result type
};

class Parser : public Lexer {
 public:
  Parser(const ModuleIndex& index, ValuePool& pool) : Lexer(index.input, pool.arena), index_(index), pool_(pool) {}
  virtual ~Parser() = default;

  /// Runs `action`, and gives the position of the last consumed token to an error that has none.
  template <typename Action>
  auto runWithErrorPositions(Action action) {
    try {
      return action();
    } catch (InvalidIr& error) {
      if (error.position == 0) error.position = getPreviousPosition();
      throw;
    }
  }

  /// Decodes one node, without its operands. The handle of a node is the position of its text.
  Metadata parseMetadataAt(MetadataRef node);

 protected:
  // parse_types.cpp
  const Type* parseType();
  /// Parses an optional `addrspace(...)`.
  uint64_t parseAddressSpace();
  /// Returns the type that the current token names, when `index_` lacks it.
  virtual const Type* getUndefinedType();

  // parse_numbers.cpp
  const Number* parseInteger(const Type* type);
  const Number* parseFloat(const Type* type);

  // parse_constants.cpp
  const Value* parseConstant(const Type* type);
  /// Skips a constant without its type, whose globals and types may not be defined yet.
  void skipConstant();
  /// Consumes the current token, which refers to `value` with `type`.
  const Value* consumeReference(const Value* value, const Type* type);

  // parse_operations.cpp
  Modifiers parseModifiers(Opcode opcode);
  CallingConvention parseCallingConvention();
  CallHead parseCallHead();
  /// Returns the number of operands of an operator, which is an opcode that instructions and constant expressions
  /// share. For a getelementptr it is the minimum. Returns 0 for other opcodes.
  static unsigned getOperatorOperandCount(Opcode opcode);
  /// Returns the result type of an operator other than a cast.
  const Type* inferResultType(Opcode opcode, llvm::ArrayRef<const Value*> operands,
                              llvm::ArrayRef<uint32_t> indices);

  // parse_attributes.cpp
  /// Parses the attributes of a parameter, a result or a group.
  AttributeSet parseAttributeSet() { return isAtAttribute() ? parseNonEmptyAttributeSet() : AttributeSet(); }
  /// Appends to `result`. Stops at `align`, which is a property of a function.
  void parseFunctionAttributes(FunctionAttributes& result);
  const AttributeList* createAttributeList(const FunctionAttributes& function, const AttributeSet& result,
                                           llvm::ArrayRef<AttributeSet> parameters);
  /// Of two attributes with the same kind and key, that of the later set applies.
  AttributeSet mergeAttributes(llvm::ArrayRef<AttributeSet> sets);

  // parse_metadata.cpp
  /// Parses a reference to a node, or an inline node.
  MetadataRef parseNodeRef();
  /// Skips an inline node, and returns its position.
  TextPosition skipInlineNode();
  /// Parses a node, a string, a typed constant or `null`.
  MetadataRef parseMetadataOperand();

  const ModuleIndex& index_;
  ValuePool& pool_;

 private:
  /// A type whose closing bracket is still to come.
  struct OpenType {
    TypeKind kind;
    bool isPacked = false;
    uint64_t elementCount = 0;
    size_t firstSubtype = 0;  // an index into subtypes_
  };
  /// A constant whose closing bracket is still to come.
  struct OpenConstant {
    Opcode opcode;
    TextPosition position = 0;
    const Type* type = nullptr;
    size_t firstOperand = 0;  // an index into constantOperands_
    Modifiers modifiers;
    const Type* elementType = nullptr;
  };

  // These return null if a type or a constant remains open, and a subtype or an operand must follow.
  const Type* parseTypeStart();
  const Type* openStructType(bool isPacked);
  const Type* openSequenceType(TypeKind kind);
  const Type* continueStructType(bool hasNextMember);
  const Type* continueFunctionType(bool hasNextParameter);
  const Type* continueType(const Type* subtype);
  const Value* parseConstantStart(const Type* type);
  const Value* parseWordConstant(const Type* type);
  const Value* openAggregate(const Type* type);
  const Value* openExpression(const Type* type);
  const Value* continueConstant(const Value* operand);

  const Type* parseTargetExtensionType();
  const Value* closeAggregate(const Type* type, llvm::ArrayRef<const Value*> members);
  const Value* closeExpression(const OpenConstant& open, llvm::ArrayRef<const Value*> operands);
  void checkConstantType(bool isValid, const Type* type) const;

  bool isAtAttribute() const { return isAt(TokenKind::Attribute) || isAt(TokenKind::String); }
  AttributeSet parseNonEmptyAttributeSet();
  Attribute parseAttribute();
  void parseRange(Attribute& attribute);
  uint64_t parseMemoryEffects();
  uint64_t parseDenormalModes();
  uint64_t parseDenormalModePair();
  bool consumeFieldName(std::string_view name);
  uint64_t parseChoice(llvm::ArrayRef<std::string_view> words);

  llvm::ArrayRef<MetadataRef> parseTupleOperands();
  Metadata parseDebugNode();
  void parseDebugField(Metadata& node);

  llvm::SmallVector<OpenType, 4> openTypes_;
  llvm::SmallVector<const Type*, 16> subtypes_;
  llvm::SmallVector<OpenConstant, 4> openConstants_;
  llvm::SmallVector<const Value*, 16> constantOperands_;
};

}  // namespace riptide::source::text
