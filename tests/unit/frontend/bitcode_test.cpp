// The bitcode decoder, on inputs that LLVM's BitstreamWriter encodes record by record.
#include <gtest/gtest.h>
#include <llvm/Bitstream/BitstreamWriter.h>

#include <random>

#include "frontend/bitcode/bitstream.h"
#include "frontend/module_reader.h"
#include "frontend/source/metadata_reader.h"

namespace riptide::source::bitcode {
namespace {

using Operands = std::vector<uint64_t>;
using FieldDefinition = llvm::BitCodeAbbrevOp;
constexpr unsigned kAbbreviationIdWidth = 4;

struct TestRecord {
  template <typename Code>
  TestRecord(Code code, Operands operands = {}, llvm::StringRef text = "")
      : code(unsigned(code)), operands(std::move(operands)) {
    llvm::append_range(this->operands, text);
  }

  unsigned code;
  Operands operands;
};
using Records = std::vector<TestRecord>;

class TestWriter {
 public:
  void enterBlock(BlockId id) { stream.EnterSubblock(unsigned(id), kAbbreviationIdWidth); }
  void writeRecords(const Records& records) {
    for (const TestRecord& record : records) stream.EmitRecord(record.code, record.operands);
  }
  void writeBlock(BlockId id, const Records& records) {
    enterBlock(id);
    writeRecords(records);
    stream.ExitBlock();
  }
  unsigned defineAbbreviation(std::initializer_list<FieldDefinition> fields) {
    return stream.EmitAbbrev(std::make_shared<llvm::BitCodeAbbrev>(fields));
  }
  /// Returns a cursor for the block at the start of `bytes`.
  BlockCursor openBlock() {
    input_.bytes = bytes;
    BlockCursor file(input_, {.abbreviationIdWidth = 2, .end = bytes.size() * 8}, arena_);
    Record record;
    EXPECT_EQ(file.readEntry(record), BlockCursor::Entry::Block);
    return {input_, file.getNestedBlock(), arena_};
  }

  llvm::SmallString<0> bytes;
  llvm::BitstreamWriter stream{bytes};

 private:
  Bitstream input_;
  Arena arena_;
};

// The ids of TestModule's types.
constexpr uint64_t kVoid = 0, kInt32 = 1, kPointer = 2, kSignature = 3, kArray = 4;
constexpr uint64_t kFunctionPosition = UINT32_MAX;

/// A module with typed pointers and a symbol table, as LLVM 3.6 writes one:
///
///     define void @f(i32* %p) {          ; values 0 and 2
///       %3 = load i32* %p, !note !2
///       %4 = add nsw i32 %3, -7          ; the constant is value 1
///       store i32 %4, i32* %p, align 16
///       ret void
///     }
struct TestModule {
  std::string encode() const {
    TestWriter writer;
    writer.stream.Emit(0xdec04342, 32);
    writer.writeBlock(BlockId::Identification, {{IdentificationCode::Producer, {}, "Test1.0"}});
    writer.enterBlock(BlockId::Module);
    writer.writeRecords({{ModuleCode::Version, {1}}, {ModuleCode::Triple, {}, "amdgcn-amd-amdhsa"}});
    writer.writeBlock(BlockId::Types, types);
    writer.writeBlock(BlockId::AttributeGroups, {{AttributeCode::Group, attributeGroup}});
    writer.writeBlock(BlockId::AttributeLists, {{AttributeCode::List, {1}}});
    writer.writeRecords(globals);
    writer.writeBlock(BlockId::Constants, constants);
    writer.writeBlock(BlockId::Metadata, metadata);
    writer.writeBlock(BlockId::SymbolTable, {{SymbolCode::Value, {0}, "f"}});
    writer.writeBlock(BlockId(99), {{1, {2, 3}}});
    writer.enterBlock(BlockId::Function);
    writer.writeRecords(body);
    writer.writeBlock(BlockId::SymbolTable, {{SymbolCode::Value, {namedValueId.value_or(constants.size())}, "p"}});
    writer.writeBlock(BlockId::Attachments, {{MetadataCode::Attachment, {0, 5, 2}}});
    writer.stream.ExitBlock();
    writer.stream.ExitBlock();
    return writer.bytes.str().str();
  }

  Records types{{TypeCode::EntryCount, {5}},
                {TypeCode::Void},
                {TypeCode::Integer, {32}},
                {TypeCode::TypedPointer, {kInt32, 0}},
                {TypeCode::Function, {0, kVoid, kPointer}},
                {TypeCode::Array, {2, kInt32}}};
  Operands attributeGroup{1, kFunctionPosition, 0, uint64_t(AttributeKind::NoUnwind)};
  Records globals{{ModuleCode::Function, {kSignature, 0, 0, 0, 1, 0, 0, 0}}};
  Records constants{{ConstantCode::SetType, {kInt32}}, {ConstantCode::Integer, {15}}};
  Records metadata{{MetadataCode::StringOld, {}, "text"},
                   {MetadataCode::Value, {kInt32, 1}},
                   {MetadataCode::Tuple, {1, 0, 2}},
                   {MetadataCode::Kind, {5}, "note"}};
  Records body{{FunctionCode::BlockCount, {1}},
               {FunctionCode::Load, {1, 0, 0}},
               {FunctionCode::Binary, {1, 3, 0, 2}},
               {FunctionCode::StoreOld, {3, 1, 5, 0}},
               {FunctionCode::Ret}};
  std::optional<uint64_t> namedValueId;  // by default the argument
};

/// Reads a module and its first function.
struct DecodedModule {
  explicit DecodedModule(const std::string& bytes)
      : reader(frontend::ModuleReader::createFromMemory(bytes, "test", {})) {
    const std::vector<Function*>& functions = reader->getModule().functions;
    if (!functions.empty() && functions[0]->isDefinition) body = reader->readBody(*functions[0], true);
  }

  std::unique_ptr<frontend::ModuleReader> reader;
  std::unique_ptr<Body> body;
};

/// Decodes the module, its body and the attached nodes. Returns the error message, or "" if there is none.
std::string getError(const std::string& bytes) {
  try {
    const DecodedModule decoded(bytes);
    if (decoded.body == nullptr) return "";
    MetadataReader metadata(*decoded.body);
    for (const Attachment& attachment : decoded.body->attachments)
      for (const MetadataRef operand : metadata.getOperands(attachment.node)) metadata.getNode(operand);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

testing::AssertionResult isRejected(const TestModule& module, llvm::StringRef expectedMessage) {
  const std::string message = getError(module.encode());
  return testing::AssertionResult(llvm::StringRef(message).contains(expectedMessage))
         << "the error is: " << message;
}

Operands readOperands(BlockCursor& cursor, Record& record, uint64_t arrayLimit = BlockCursor::kNoLimit) {
  EXPECT_TRUE(cursor.readRecord(record, arrayLimit));
  return record.readRemainingOperands().vec();
}

TEST(BitReader, ReadsZerosAfterTheEnd) {
  BitReader bits{"\xff\x81", 7};
  EXPECT_EQ(bits.readFixed(32), 0x103U);
  EXPECT_EQ(bits.readVbr(6), 0U);
}

TEST(BitReader, RejectsAnIntegerOfMoreThan64Bits) {
  const std::string ones(32, '\xff');
  EXPECT_THROW(BitReader{ones}.readVbr(6), InvalidIr);
}

TEST(BlockCursor, ReadsEveryFieldEncoding) {
  TestWriter writer;
  writer.enterBlock(BlockId::Module);
  const unsigned withArray = writer.defineAbbreviation(
      {FieldDefinition(7), FieldDefinition(FieldDefinition::Fixed, 32), FieldDefinition(FieldDefinition::VBR, 3),
       FieldDefinition(FieldDefinition::Fixed, 0), FieldDefinition(FieldDefinition::Array),
       FieldDefinition(FieldDefinition::Char6)});
  const unsigned withBlob = writer.defineAbbreviation({FieldDefinition(8), FieldDefinition(FieldDefinition::Blob)});
  const Operands abbreviated{UINT32_MAX, UINT64_MAX, 0, 'a', 'Z', '9', '_'};
  const Operands unabbreviated(1000, uint64_t{1} << 63);
  writer.stream.EmitRecord(7, abbreviated, withArray);
  writer.writeBlock(BlockId::Types, {{1, {2}}});
  writer.stream.EmitRecordWithBlob(withBlob, Operands{8}, "hello");
  writer.stream.EmitRecord(9, unabbreviated);
  writer.stream.ExitBlock();

  BlockCursor cursor = writer.openBlock();
  Record record;
  EXPECT_EQ(readOperands(cursor, record), abbreviated);
  EXPECT_EQ(record.code, 7U);
  EXPECT_EQ(readOperands(cursor, record), Operands());
  EXPECT_EQ(record.blob, "hello");
  EXPECT_EQ(readOperands(cursor, record, 2), Operands(2, uint64_t{1} << 63));
  cursor.readRecordAt(record.position, record);
  EXPECT_EQ(record.readRemainingOperands().vec(), unabbreviated);
  EXPECT_FALSE(cursor.readRecord(record));
}

TEST(BlockCursor, BoundsAnArrayByTheRemainingBits) {
  for (const unsigned elementWidth : {0, 1}) {
    TestWriter writer;
    writer.enterBlock(BlockId::Module);
    const unsigned id = writer.defineAbbreviation({FieldDefinition(1), FieldDefinition(FieldDefinition::Array),
                                                   FieldDefinition(FieldDefinition::Fixed, elementWidth)});
    writer.stream.EmitCode(id);
    writer.stream.EmitVBR64(uint64_t{1} << 40, 6);
    writer.stream.ExitBlock();
    Record record;
    EXPECT_THROW(writer.openBlock().readRecord(record), InvalidIr) << elementWidth;
  }
}

TEST(Bitcode, InfersTypesFromTypedPointers) {
  const DecodedModule decoded(TestModule().encode());
  const Body& body = *decoded.body;
  EXPECT_EQ(body.module.producer, "Test1.0");
  EXPECT_EQ(body.function.name, "f");
  EXPECT_EQ(body.argumentNames[0], "p");
  ASSERT_EQ(body.instructions.size(), 4U);
  const Operation &load = *body.instructions[0], &add = *body.instructions[1], &store = *body.instructions[2];
  EXPECT_TRUE(load.type->isInteger(32));
  EXPECT_EQ(load.alignment.value(), 4U);
  EXPECT_EQ(add.flags, flag::kNoSignedWrap);
  EXPECT_EQ(findSplatInteger(*add.getOperand(1)), -7);
  EXPECT_EQ(store.getOperand(0), &add);
  EXPECT_EQ(store.alignment.value(), 16U);

  MetadataReader metadata(body);
  const llvm::ArrayRef<MetadataRef> operands = metadata.getOperands(body.findAttachment(load, "note"));
  ASSERT_EQ(operands.size(), 3U);
  EXPECT_EQ(metadata.findString(operands[0]), "text");
  EXPECT_FALSE(operands[1]);
  EXPECT_EQ(metadata.findInteger(operands[2]), add.getOperand(1));
}

TEST(Bitcode, InfersTheTypeOfByVal) {
  TestModule module;
  module.attributeGroup = {1, 1, 0, uint64_t(AttributeKind::ByVal)};
  const DecodedModule decoded(module.encode());
  EXPECT_TRUE(decoded.body->function.attributes->getParameter(0).getType(AttributeKind::ByVal)->isInteger(32));
}

TEST(Bitcode, ConvertsEachVersionOfMemoryEffects) {
  using namespace memory_effect;
  constexpr uint64_t kVersion = uint64_t{1} << 56;
  const std::pair<uint64_t, uint64_t> cases[] = {{0x21, kReadsArguments | kWritesOther},
                                                 {kVersion | 0x90, kReadsOther | kWritesOther},
                                                 {2 * kVersion | 0x402, kWritesArguments | kReadsInaccessible}};
  for (const auto& [bits, expected] : cases) {
    TestModule module;
    module.attributeGroup = {1, kFunctionPosition, 1, uint64_t(AttributeKind::Memory), bits};
    const DecodedModule decoded(module.encode());
    EXPECT_EQ(decoded.body->function.attributes->function.find(AttributeKind::Memory)->integer, expected);
  }
}

TEST(Bitcode, ReadsAWrapper) {
  const std::string bitcode = TestModule().encode();
  TestWriter header;
  for (const uint32_t field : {0x0b17c0deU, 0U, 20U, uint32_t(bitcode.size()), 0U}) header.stream.Emit(field, 32);
  EXPECT_EQ(getError(header.bytes.str().str() + bitcode + std::string(64, '\0')), "");
  EXPECT_NE(getError(header.bytes.str().str() + bitcode.substr(4)), "");
}

TEST(Bitcode, ResolvesConstantsOutOfOrder) {
  TestModule module;
  module.globals.push_back({ModuleCode::Variable, {kArray, 7, 3, 3, 0, 0}});
  module.constants = {{ConstantCode::SetType, {kArray}},
                      {ConstantCode::Aggregate, {3, 4}},
                      {ConstantCode::SetType, {kInt32}},
                      {ConstantCode::Binary, {0, 4, 4}},
                      {ConstantCode::Integer, {6}}};
  module.body = {{FunctionCode::BlockCount, {1}}, {FunctionCode::Ret}};
  const DecodedModule decoded(module.encode());
  const Value& initializer = *decoded.body->module.variables[0]->initializer;
  ASSERT_EQ(initializer.opcode, Opcode::Aggregate);
  EXPECT_EQ(initializer.getOperand(0)->opcode, Opcode::Add);
  EXPECT_EQ(findSplatInteger(*initializer.getOperand(1)), 3);
}

TEST(Bitcode, RejectsCyclicAndDeepConstants) {
  TestModule module;
  module.constants = {{ConstantCode::Binary, {0, 2, 2}}, {ConstantCode::Binary, {0, 1, 1}}};
  EXPECT_TRUE(isRejected(module, "constant 1 contains itself"));

  module.constants.clear();
  for (uint64_t id = 1; id < 50000; ++id) module.constants.push_back({ConstantCode::Binary, {0, id + 1, id + 1}});
  module.constants.push_back({ConstantCode::Integer, {2}});
  EXPECT_TRUE(isRejected(module, "nested more than 1024 deep"));
}

TEST(Bitcode, NamesUnknownCodesAndTheProducer) {
  const auto expectError = [](Records TestModule::* list, size_t index, const TestRecord& record,
                              const char* text) {
    TestModule module;
    (module.*list)[index] = record;
    EXPECT_TRUE(isRejected(module, std::string(text) + " (the producer is Test1.0)"));
  };
  expectError(&TestModule::types, 5, {90}, "unknown type code 90");
  expectError(&TestModule::globals, 0, {91}, "unknown module record code 91");
  expectError(&TestModule::globals, 0, {ModuleCode::Function, {kSignature, 0, 0, 20}}, "unknown linkage 20");
  expectError(&TestModule::constants, 1, {92}, "unknown constant code 92");
  expectError(&TestModule::body, 2, {93}, "unknown instruction code 93");
  expectError(&TestModule::body, 2, {FunctionCode::Binary, {1, 3, 13}}, "unknown binary operator 13");
  expectError(&TestModule::body, 2, {FunctionCode::Binary, {1, 3, 0, 6}}, "unknown operator flags 4");
  expectError(&TestModule::body, 2, {FunctionCode::Binary, {1, 3, 0, 0, 1}}, "has unknown trailing operands");

  TestModule module;
  module.attributeGroup.back() = 200;
  EXPECT_TRUE(isRejected(module, "unknown attribute kind 200"));
}

TEST(Bitcode, SkipsAddedFieldsOfDebugNodes) {
  TestModule module;
  module.metadata[2] = {MetadataCode::File, {0, 1, 0, 0, 0, 0, 77, 78}};
  const DecodedModule decoded(module.encode());
  MetadataReader metadata(*decoded.body);
  EXPECT_EQ(metadata.getNode(decoded.body->attachments[0].node).string, "text");
}

TEST(Bitcode, DoesNotAllocateByAnIndex) {
  constexpr uint64_t kHighIndex = 4'000'000'000;
  TestModule module;
  module.body[2] = {FunctionCode::Binary, {1, 1000, 0}};  // a forward reference to value 2^32 - 996
  EXPECT_TRUE(isRejected(module, "the value id 4294966300 is out of range"));
  module.metadata[3].operands[0] = kHighIndex;
  EXPECT_TRUE(isRejected(module, "the metadata kind 4000000000 is out of range"));
  module.attributeGroup[1] = kHighIndex;
  EXPECT_TRUE(isRejected(module, "the attribute position 4000000000 is out of range"));
  module.attributeGroup[0] = kHighIndex;
  EXPECT_TRUE(isRejected(module, "the attribute group id 4000000000 is out of range"));
  module.types[0].operands[0] = kHighIndex;
  EXPECT_TRUE(isRejected(module, "the type count 4000000000 is out of range"));
}

TEST(Bitcode, RejectsEveryTruncation) {
  const std::string bytes = TestModule().encode();
  for (size_t size = 4; size < bytes.size(); ++size) EXPECT_NE(getError(bytes.substr(0, size)), "") << size;
}

// A crash, or an exception other than Error, fails the test.
TEST(Bitcode, DecodesOrRejectsBitFlips) {
  constexpr unsigned kMutantCount = 2000;
  const std::string original = TestModule().encode();
  std::mt19937 generator(1);
  unsigned rejectedCount = 0;
  for (unsigned mutant = 0; mutant < kMutantCount; ++mutant) {
    std::string bytes = original;
    for (unsigned i = 0; i <= mutant % 3; ++i) {
      const size_t bit = 32 + generator() % (bytes.size() * 8 - 32);
      bytes[bit / 8] = char(bytes[bit / 8] ^ 1 << bit % 8);
    }
    if (!getError(bytes).empty()) ++rejectedCount;
  }
  EXPECT_GT(rejectedCount, kMutantCount / 2);
  EXPECT_LT(rejectedCount, kMutantCount);
}

TEST(Bitcode, FunctionSymbolTableCannotNameAGlobal) {
  EXPECT_TRUE(isRejected({.namedValueId = 0}, "names a value that is not local"));
}

}  // namespace
}  // namespace riptide::source::bitcode
