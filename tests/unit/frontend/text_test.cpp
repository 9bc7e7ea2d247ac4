// Tests the decoder of textual IR, without the upgrades and the validator.
#include <gtest/gtest.h>

#include "frontend/source/body_builder.h"
#include "frontend/source/metadata_reader.h"
#include "frontend/text/decode_text.h"

namespace riptide::source {
namespace {

using namespace std::string_literals;

/// A module with all of its bodies.
struct DecodedText {
  explicit DecodedText(std::string text) : input(std::move(text)) {
    decodeText(input, module);
    module.pool.types.computeLayouts(DataLayout::Gcn);
    for (const Function* function : module.functions) {
      if (!function->isDefinition) continue;
      BodyBuilder builder(*bodies.emplace_back(std::make_unique<Body>(module, *function)), true);
      module.decoder->decodeBody(*function, builder);
      builder.resolvePlaceholders();
      builder.finishBody();
    }
  }

  const Value& getInitializer(size_t index = 0) const { return *module.variables.at(index)->initializer; }
  const Operation& getInstruction(size_t index) const { return *bodies.at(0)->instructions[index]; }

  std::string input;
  SourceModule module;
  std::vector<std::unique_ptr<Body>> bodies;
};

/// Returns "LINE:COLUMN: MESSAGE", or "no error".
std::string getDecodeError(const std::string& text) {
  try {
    const DecodedText decoded(text);
  } catch (const InvalidIr& error) {
    if (error.position == 0) return "no position: "s + error.what();
    const llvm::StringRef before = llvm::StringRef(text).take_front(error.position - 1);
    return std::to_string(before.count('\n') + 1) + ':' + std::to_string(before.size() - before.rfind('\n')) +
           ": " + error.what();
  }
  return "no error";
}

/// Returns the bits of the typed `literal`, in hexadecimal.
std::string getLiteralBits(const std::string& literal) {
  const DecodedText decoded("@g = global " + literal);
  llvm::SmallString<32> digits;
  llvm::cast<Number>(decoded.getInitializer()).getBits().toStringUnsigned(digits, 16);
  return std::string(digits);
}

/// Returns a function whose `statements` start on line 2.
std::string makeFunction(const std::string& statements) {
  return "define void @f(i32 %x, ptr %p) {\n" + statements + "\nret void\n}\n";
}

std::string repeatText(const std::string& text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

TEST(TextDecoder, ConvertsLiterals) {
  const std::pair<const char*, const char*> cases[] = {
      {"i8 -1", "FF"},
      {"i8 257", "1"},
      {"i1 true", "1"},
      {"b16 5", "5"},
      {"i64 -9223372036854775808", "8000000000000000"},
      {"i128 18446744073709551615", "FFFFFFFFFFFFFFFF"},
      {"i72 -18446744073709551616", "FF0000000000000000"},
      {"i16 u0x80", "80"},
      {"i16 s0x80", "FF80"},
      {"float 1.5", "3FC00000"},
      {"float +1.5e+00", "3FC00000"},
      {"float -0.0", "80000000"},
      {"float 1.000000e-01", "3DCCCCCD"},
      {"float 1.00000005960464478", "3F800001"},  // rounding to double first would give 1.0
      {"float 1.401300e-45", "1"},
      {"float 0x3FF8000000000000", "3FC00000"},
      {"float 0x7FF0000020000000", "7F800001"},  // a signalling NaN
      {"float f0x3FB8AA3B", "3FB8AA3B"},
      {"float -0x1.8p+1", "C0400000"},
      {"float +inf", "7F800000"},
      {"float -qnan", "FFC00000"},
      {"float +nan(0x5)", "7FC00005"},
      {"half +snan(0x1)", "7C01"},
      {"half 0xH3C00", "3C00"},
      {"half 6.550400e+04", "7BFF"},
      {"bfloat 0xR3F80", "3F80"},
      {"double 1.0e400", "7FF0000000000000"},
      {"x86_fp80 0xK3FFF8000000000000001", "3FFF8000000000000001"},
      {"fp128 0xL00000000000000013FFF000000000000", "3FFF0000000000000000000000000001"},
  };
  for (const auto& [literal, expectedBits] : cases) EXPECT_EQ(getLiteralBits(literal), expectedBits) << literal;
}

TEST(TextDecoder, RejectsInvalidFloatLiterals) {
  for (const std::string literal : {"0x3FF0000000000001", "1.0e39", "1.0e-60", "f0x3C00", "0xH3C00", "1", "1.0.0",
                                    "+", "+nan(0x)", "0x11111111111111111"})
    EXPECT_EQ(getDecodeError("@g = global float " + literal),
              "1:19: expected a value of type float, found '" + literal + "'");
}

TEST(TextDecoder, ReadsTypedPointersAndOldConstantExpressions) {
  const DecodedText decoded(R"(
    @g = global i64 select (i1 icmp ult (%T addrspace(1)* @t, %T addrspace(1)* null), i64 zext (i8 1 to i64), i64 2)
    @h = global i8 addrspace(1)* bitcast (%T addrspace(1)* @t to i8 addrspace(1)*)
    @t = addrspace(1) global %T { i32 1, void (i32, ...)* null }
    @a = alias i32, getelementptr inbounds (%T, %T addrspace(1)* @t, i32 0, inrange i32 0)
    @e = global i8 extractvalue ({ i1, [1 x i8] } undef, 1, 0)
    @n = global ptr no_cfi @e
    %T = type { i32, void (i32, ...)* })");
  EXPECT_EQ(decoded.getInitializer().opcode, Opcode::Select);
  EXPECT_EQ(llvm::cast<Operation>(decoded.getInitializer().getOperand(0))->predicate, Predicate::Ult);
  EXPECT_EQ(decoded.getInitializer().getOperand(1)->opcode, Opcode::ZExt);
  EXPECT_EQ(&decoded.getInitializer(1), decoded.module.variables[2]);
  EXPECT_EQ(decoded.getInitializer(2).type->allocSize, 16U);
  EXPECT_EQ(llvm::cast<Operation>(decoded.getInitializer(3)).indexCount, 2U);
  EXPECT_EQ(&decoded.getInitializer(4), decoded.module.variables[3]);
  EXPECT_EQ(decoded.module.aliases.at(0)->getAddressSpace(), 1U);
}

TEST(TextDecoder, ReadsTheSyntaxOfLlvm23) {
  const DecodedText decoded(R"(
    target datalayout = "e-p3(lds):32:32"
    define void @f(ptr addrspace("lds") %p, i32 %x) #0 prefalign(64) {
      %a = atomicrmw elementwise fmaximumnum ptr addrspace(3) %p, <2 x half> splat (half 1.0) syncscope("agent") acquire
      %b = uitofp nsz nneg i32 %x to float
      %c = alloca b32, addrspace("A")
      ret void
    }
    attributes #0 = { denormal_fpenv(dynamic, float: preservesign|ieee) memory(argmem: read, target_mem: write) })");
  EXPECT_TRUE(decoded.getInstruction(0).hasFlag(flag::kElementwise));
  EXPECT_EQ(decoded.getInstruction(0).rmwOperation, RmwOperation::FMaximumNum);
  EXPECT_EQ(decoded.getInstruction(0).alignment, llvm::Align(4));
  EXPECT_EQ(decoded.getInstruction(1).fastMathFlags, fast_math::kNoSignedZeros);
  EXPECT_EQ(decoded.getInstruction(1).flags, flag::kNonNegative);
  EXPECT_EQ(decoded.getInstruction(2).type->addressSpace, 5U);
  EXPECT_TRUE(decoded.getInstruction(2).elementType->isByte);
  const AttributeSet& attributes = decoded.module.functions[0]->attributes->function;
  EXPECT_EQ(attributes.find(AttributeKind::DenormalFpEnv)->integer, 0b00'01'11'11U);
  EXPECT_EQ(attributes.find(AttributeKind::Memory)->integer,
            memory_effect::kReadsArguments | memory_effect::kWritesInaccessible);
}

TEST(TextDecoder, SkipsCommentsAndEntitiesWithoutEffect) {
  const DecodedText decoded(
      "$c = comdat any\r\n"
      "define void @\"gr\xc3\xbc\\C3\\9F}\"(i32 %\"\\\\\") comdat($c) { ; } \"\r\n"
      "  /* } \" */ #dbg_value(i32 0, !9, !DIExpression(), !9)\r\n"
      "  ret void \0\r\n"
      "  uselistorder i32 %x, { 1, 0 }\r\n"
      "}\r\n"
      "uselistorder_bb @f, %b, { 1, 0 }\r\n"
      "^0 = module: (path: \")\", hash: (0, 0))\r\n"
      "^1 = blockcount: 1"s);
  EXPECT_EQ(decoded.module.functions.at(0)->name, "gr\xc3\xbc\xc3\x9f}");
  EXPECT_EQ(decoded.bodies.at(0)->argumentNames[0], "\\");
  EXPECT_EQ(decoded.bodies[0]->instructions.size(), 1U);
}

TEST(TextDecoder, ResolvesForwardReferencesAndSparseNumbers) {
  const DecodedText decoded(R"(
    define i32 @f(i32) {
      br label %loop
    exit:
      ret i32 %4294967295
    loop:
      %7 = phi i32 [ %0, %1 ], [ %4294967295, %loop ]
      %4294967295 = add i32 %7, 1
      br i1 true, label %loop, label %exit
    })");
  EXPECT_EQ(decoded.getInstruction(1).getOperand(0), &decoded.getInstruction(3));
  EXPECT_EQ(decoded.getInstruction(2).getOperand(0), &decoded.bodies[0]->arguments[0]);
  EXPECT_EQ(decoded.getInstruction(2).getIndices().vec(), (std::vector<uint32_t>{0, 2}));
  EXPECT_EQ(decoded.getInstruction(4).getIndices().vec(), (std::vector<uint32_t>{2, 1}));
  EXPECT_EQ(decoded.bodies[0]->blockNames.lookup(2), "loop");
}

TEST(TextDecoder, DeclaresAnIntrinsicOnceForEachSignature) {
  const DecodedText decoded(makeFunction(R"(
    %a = call i32 @llvm.umax(i32 %x, i32 1)
    %b = tail call <2 x i8> @llvm.umax(<2 x i8> noundef <i8 1, i8 2>, <2 x i8> poison)
    %c = call i32 (i32, i32) @"llvm.umax"(i32 %a, i32 2))"));
  ASSERT_EQ(decoded.module.functions.size(), 3U);
  EXPECT_EQ(decoded.getInstruction(0).getCallee(), decoded.module.functions[1]);
  EXPECT_EQ(decoded.getInstruction(1).getCallee(), decoded.module.functions[2]);
  EXPECT_EQ(decoded.getInstruction(2).getCallee(), decoded.module.functions[1]);
}

TEST(TextDecoder, SharesAndMergesAttributeGroups) {
  const DecodedText decoded(makeFunction("call void @g() #0\n call void @g() #0\n call void @g() cold #0 #5") +
                            "declare void @g() #1\n"
                            "attributes #0 = { nounwind \"key\"=\"value\" }\n"
                            "attributes #1 = { align=16 }");
  EXPECT_EQ(decoded.getInstruction(0).attributes, decoded.getInstruction(1).attributes);
  EXPECT_EQ(decoded.getInstruction(2).attributes->function.getAll().size(), 3U);
  EXPECT_EQ(decoded.getInstruction(2).attributes->function.getString("key"), "value");
  EXPECT_EQ(decoded.module.functions[1]->alignment, llvm::MaybeAlign(16));
  EXPECT_TRUE(decoded.module.functions[1]->attributes->function.empty());
}

TEST(TextDecoder, DecodesMetadataOnDemand) {
  const DecodedText decoded(makeFunction("%a = load i32, ptr %p, !dbg !0, !other !{i32 7, null, !\"s\", !2}") +
                            R"ir(
!llvm.ident = !{!3}
!0 = !DILocation(line: 12, futureField: (1, 2) | Flag, column: 3, scope: !1)
!1 = distinct !DISubprogram(name: "f", type: !99, line: 10)
!2 = !DIFutureNode(anything)
!3 = !{!"clang version 23.1.3 (https://example.org)"}
)ir");
  const Body& body = *decoded.bodies.at(0);
  MetadataReader reader(body);
  const DebugLocation& location = body.locations[decoded.getInstruction(0).location];
  EXPECT_EQ(location.line, 12U);
  EXPECT_EQ(location.column, 3U);
  EXPECT_EQ(reader.getNode(location.scope).string, "f");
  const llvm::ArrayRef<MetadataRef> operands =
      reader.getOperands(body.findAttachment(decoded.getInstruction(0), "other"));
  ASSERT_EQ(operands.size(), 4U);
  EXPECT_EQ(reader.findInteger(operands[0])->low, 7);
  EXPECT_FALSE(operands[1]);
  EXPECT_EQ(reader.findString(operands[2]), "s");
  EXPECT_EQ(reader.getNode(operands[3]).kind, MetadataKind::Other);
  EXPECT_EQ(decoded.module.producer, "clang version 23.1.3");
}

TEST(TextDecoder, KeepsTheLastAttachmentOfEachKind) {
  const DecodedText decoded(makeFunction("fence acquire, !a !{}, !b !{}, !a !{null}"));
  const Body& body = *decoded.bodies.at(0);
  EXPECT_EQ(body.attachments.size(), 2U);
  EXPECT_EQ(MetadataReader(body).getOperands(body.findAttachment(decoded.getInstruction(0), "a")).size(), 1U);
}

TEST(TextDecoder, ReportsErrorsInBodiesWithTheirPositions) {
  const std::pair<const char*, const char*> cases[] = {
      {"  stir i32 0", "2:3: expected an instruction, found 'stir'"},
      {"%a = add i32 %x 1", "2:17: expected ',', found '1'"},
      {"%a = add exact i32 %x, 1", "2:10: the flag 'exact' does not apply to 'add'"},
      {"%a = icmp oeq i32 %x, 1", "2:11: expected a predicate of 'icmp', found 'oeq'"},
      {"%a = add i64 %x, 1", "2:14: expected a value of type i64, found '%x' of type i32"},
      {"%a = add i32 %y, 1", "2:14: the value '%y' is not defined"},
      {"%x = add i32 1, 1", "2:1: '%x' is already defined"},
      {"%0 = add i32 1, 1", "2:1: expected a number of at least 1, found 0"},
      {"%a = fence acquire", "2:1: the name '%a' is given to an instruction without a result"},
      {"br label %b", "2:10: the label '%b' is not defined"},
      {"br label %x", "2:10: '%x' is both a value and a label"},
      {"call void @g()", "2:11: the function '@g' is not defined"},
      {"store ptr @g, ptr %p", "2:11: the value '@g' is not defined"},
      {"fence acquire, !a !1", "2:19: the metadata node '!1' is not defined"},
      {"%a = alloca %T", "2:13: the type '%T' is not defined"},
      {"%a = alloca i8, align 3", "2:23: the alignment 3 is not a power of two of at most 2^32"},
      {"%a = alloca <0 x i8>", "2:20: the vector length 0 is out of range"},
  };
  for (const auto& [statement, expected] : cases) EXPECT_EQ(getDecodeError(makeFunction(statement)), expected);
}

TEST(TextDecoder, ReportsErrorsAtTheModuleLevelWithTheirPositions) {
  const std::pair<const char*, const char*> cases[] = {
      {"\nhello", "2:1: expected a top-level entity, found 'hello'"},
      {"\xc3\xbc", "1:1: expected a token, found the byte 0xC3"},
      {"attributes #0 = { future }", "1:19: expected an attribute or '}', found 'future'"},
      {"declare void @f()\n@f = global i8 0", "2:1: the global '@f' is defined twice"},
      {"%A = type %B\n%B = type %A", "2:1: the type '%B' is not a structure, and is used before its definition"},
      {"%0 = type %1\n%0 = type {}", "2:1: the type '%0' is defined twice"},
      {"@g = external global %T", "1:22: the type '%T' is not defined"},
      {"@g = global i8 add (i8 1)", "1:16: expected 2 operands of 'add' but found 1"},
      {"define void @f() { #dbg_value( }\ndefine void @g() { ) ret void }",
       "2:31: expected the '}' that ends the function, found '}'"},
      {"@g = global", "1:12: expected a type, found the end of the file"},
      {"source_filename = \"a", "1:19: expected a closing quote, found the end of the file"},
      {"/* a *", "1:1: expected '*/', found the end of the file"},
      {"define void @f() { ; }", "1:18: expected a '}' for this '{', found the end of the file"},
      {"!4294967296 = !{}", "1:1: expected a number of at most 32 bits, found '!4294967296'"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(getDecodeError(text), expected);
}

TEST(TextDecoder, LimitsTheNestingOfBrackets) {
  const auto nestTypes = [](size_t depth) {
    return "@g = external global " + repeatText("{", depth) + repeatText("}", depth);
  };
  EXPECT_EQ(getDecodeError(nestTypes(256)), "no error");
  EXPECT_EQ(getDecodeError(nestTypes(257)), "1:278: brackets are nested more than 256 deep");
  for (const std::string& text :
       {"@g = global i8 " + repeatText("add (i8 ", 100000), "!0 = " + repeatText("!{", 100000)})
    EXPECT_TRUE(getDecodeError(text).ends_with(": brackets are nested more than 256 deep"));
}

TEST(TextDecoder, LimitsTheSizeOfMergedAttributeGroups) {
  const auto repeatGroup = [](size_t count) {
    return "declare void @f()" + repeatText(" #0", count) + "\nattributes #0 = { cold nounwind }";
  };
  EXPECT_EQ(getDecodeError(repeatGroup(128)), "no error");
  EXPECT_EQ(getDecodeError(repeatGroup(129)), "1:14: attribute groups are combined into more than 256 attributes");
}

TEST(TextDecoder, LimitsTheSizeOfLiterals) {
  EXPECT_TRUE(getDecodeError("@g = global i8 " + repeatText("9", 1000000))
                  .starts_with("1:16: expected a number of at most 5000 characters"));
  EXPECT_TRUE(getDecodeError("@g = global float 1." + repeatText("9", 1000000))
                  .starts_with("1:19: expected a number of at most 5000 characters"));
  EXPECT_TRUE(getDecodeError("@g = global i8388608 99999999999999999999")
                  .starts_with("1:22: expected at most 64 bits in a constant"));
}

}  // namespace
}  // namespace riptide::source
