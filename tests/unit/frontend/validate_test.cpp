// Tests each rule of the validator on a small text module. A rule that text cannot violate is tested by modifying a
// decoded body.
#include "frontend/validate/validate.h"

#include <gtest/gtest.h>

#include <random>

#include "frontend/module_reader.h"
#include "frontend/validate/dominance.h"

namespace riptide::source {
namespace {

using frontend::ModuleReader;

/// Reads every body of `text`. Returns the error message, which is empty if the module is valid.
std::string readError(const std::string& text) {
  try {
    const auto reader = ModuleReader::createFromMemory(text, "test.ll", {});
    for (const Function* function : reader->getModule().functions)
      if (function->isDefinition) reader->readBody(*function, /*keepsNames=*/false);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// Returns a function that executes `instructions` and has an argument of each common type.
std::string makeFunction(const std::string& instructions) {
  return "define void @f(i1 %c, i32 %i, i64 %l, float %x, ptr %p, <2 x i32> %v, {i32, float} %s, b64 %b) {\n"
         "entry:\n" +
         instructions + "\nret void\n}\n";
}

struct Violation {
  std::string text;
  std::string message;
};

void expectInvalidModules(std::initializer_list<Violation> violations) {
  for (const auto& [text, message] : violations) {
    const std::string error = readError(text);
    EXPECT_TRUE(llvm::StringRef(error).contains(message))
        << text << "\nexpected: " << message << "\nactual: " << error;
  }
}

void expectInvalidInstructions(std::initializer_list<Violation> violations) {
  for (const auto& [text, message] : violations) expectInvalidModules({{makeFunction(text), message}});
}

struct DecodedFunction {
  explicit DecodedFunction(const std::string& text)
      : reader(ModuleReader::createFromMemory(text, "test.ll", {})),
        body(reader->readBody(*reader->getModule().functions[0], /*keepsNames=*/false)) {}

  std::unique_ptr<ModuleReader> reader;
  std::unique_ptr<Body> body;
};

/// Applies `modify` to the valid `instruction`, and expects the validator to report `message`.
void expectInvalidAfter(const std::string& instruction, llvm::function_ref<void(Operation&, Body&)> modify,
                        llvm::StringRef message) {
  const DecodedFunction function(makeFunction(instruction));
  modify(*function.body->instructions[0], *function.body);
  try {
    validateBody(*function.body);
    ADD_FAILURE() << "accepted after the modification: " << instruction;
  } catch (const InvalidIr& error) {
    EXPECT_TRUE(llvm::StringRef(error.what()).contains(message)) << instruction << "\nactual: " << error.what();
  }
}

TEST(Validate, AcceptsUnusualValidInstructions) {
  for (const char* instructions : {
           "%r = alloca i32",
           "%r = bitcast b64 %b to ptr\n%q = bitcast ptr %p to b64",
           "%r = bitcast <2 x i32> %v to double\n%q = bitcast ptr %p to <1 x ptr>",
           "%r = getelementptr {i32, [2 x i8]}, ptr %p, <2 x i32> %v, <2 x i32> <i32 1, i32 1>, i64 %l",
           "%r = shufflevector <2 x i32> %v, <2 x i32> %v, <3 x i32> <i32 3, i32 poison, i32 0>",
           "%r = select i1 %c, <2 x i32> %v, <2 x i32> %v",
           "%r = load atomic <2 x i32>, ptr %p unordered, align 8",
           "%r = atomicrmw fadd ptr %p, <2 x half> zeroinitializer monotonic",
           "%r = cmpxchg ptr %p, ptr %p, ptr %p monotonic seq_cst",
           "call void (i32, ...) %p(i32 %i, i8 signext 1)",
           "%r = call {i32, i32} asm \"\", \"=v,=&s,0,~{vcc}\"(i32 %i)",
           "switch i128 0, label %a [i128 0, label %a i128 18446744073709551616, label %a]\na:",
           "br i1 %c, label %a, label %a\na: %r = phi <2 x i8> [<i8 1, i8 2>, %entry], [<i8 1, i8 2>, %entry]",
       })
    EXPECT_EQ(readError(makeFunction(instructions)), "") << instructions;
}

TEST(Validate, ReportsLineColumnAndFunction) {
  EXPECT_EQ(
      readError("define i32 @f() {\n  ret i64 0\n}"),
      "test.ll:2:3: invalid IR in function 'f': 'ret' returns i64, but the function returns i32\n  ret i64 0");
  EXPECT_TRUE(readError("\n@g = common global i32 1").starts_with("test.ll:2:1: invalid IR: in @g: "));
}

TEST(Validate, ShowsInstructionWithoutTextPosition) {
  const auto modify = [](Operation& add, Body&) {
    add.opcode = Opcode::FAdd;
    add.position = 0;
  };
  expectInvalidAfter("%r = add i32 %i, 7", modify, "fadd i32");
}

TEST(Validate, ChecksOperandTypes) {
  expectInvalidInstructions({
      {"%r = add float %x, %x", "'add' does not apply to the type float"},
      {"%r = xor b64 %b, %b", "'xor' does not apply to the type b64"},
      {"%r = fmul i32 %i, %i", "'fmul' does not apply to the type i32"},
      {"%r = fneg ptr %p", "'fneg' does not apply to the type ptr"},
      {"%r = freeze token none", "'freeze' does not apply to the type token"},
      {"%r = icmp eq float %x, %x", "'icmp' does not apply to the type float"},
      {"%r = fcmp oeq i32 %i, %i", "'fcmp' does not apply to the type i32"},
      {"%r = select i32 %i, i32 %i, i32 %i", "operand 1 of 'select' has type i32"},
      {"%r = select <2 x i1> undef, i32 %i, i32 %i", "operand 1 of 'select' has type <2 x i1>"},
      {"%r = select i1 %c, i32 %i, i64 %l", "operand 3 of 'select' has type i64, expected i32"},
      {"%r = extractelement <2 x i32> %v, float %x", "operand 2 of 'extractelement' has type float"},
      {"%r = insertelement <2 x i32> %v, i64 %l, i32 0", "operand 2 of 'insertelement' has type i64, expected i32"},
      {"%r = insertelement <2 x i32> %v, i32 %i, ptr %p", "operand 3 of 'insertelement' has type ptr"},
      {"%r = insertvalue {i32, float} %s, i32 %i, 1", "operand 2 of 'insertvalue' has type i32, expected float"},
      {"%r = insertvalue {i32, float} %s, i32 %i, 2", "the index 2 names no member"},
      {"%r = va_arg i32 %i, i32", "operand 1 of 'va_arg' has type i32, expected a pointer"},
      {"br i32 %i, label %a, label %a\na:", "operand 1 of 'br' has type i32, expected i1"},
  });
  const auto replaceSecondOperand = [](Operation& operation, Body& body) {
    operation.operands[1] = &body.arguments[2];
  };
  expectInvalidAfter("%r = add i32 %i, %i", replaceSecondOperand, "operand 2 of 'add' has type i64, expected i32");
  expectInvalidAfter("%r = icmp eq i32 %i, %i", replaceSecondOperand, "operand 2 of 'icmp' has type i64");
}

TEST(Validate, ChecksResultTypes) {
  const auto setResultType = [](Operation& operation, Body& body) {
    operation.type = body.pool.types.getInteger(8);
  };
  for (const char* instruction :
       {"%r = icmp eq i32 %i, %i", "%r = getelementptr i8, ptr %p, i32 1", "%r = extractvalue {i32, float} %s, 0",
        "%r = extractelement <2 x i32> %v, i32 0", "%r = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic",
        "%r = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> undef", "%r = call i32 %p()"})
    expectInvalidAfter(instruction, setResultType, "the result type i8");
}

TEST(Validate, ChecksPredicates) {
  expectInvalidAfter(
      "%r = icmp eq i32 %i, %i", [](Operation& compare, Body&) { compare.predicate = Predicate::Oeq; },
      "'icmp' has the invalid predicate 1");
  expectInvalidAfter(
      "%r = fcmp oeq float %x, %x", [](Operation& compare, Body&) { compare.predicate = Predicate(200); },
      "'fcmp' has the invalid predicate 200");
}

TEST(Validate, ChecksCasts) {
  for (const std::string cast :
       {"trunc i32 %i to i32", "zext i64 %l to i32", "sext <2 x i32> %v to i64", "sext <2 x i32> %v to <3 x i64>",
        "trunc b64 %b to i32", "fptrunc float %x to double", "fpext half 0.0 to bfloat", "fptoui i32 %i to i32",
        "sitofp float %x to float", "ptrtoint i64 %l to i64", "ptrtoaddr ptr %p to i32", "inttoptr ptr %p to ptr",
        "addrspacecast ptr %p to ptr", "bitcast i32 %i to i64", "bitcast ptr %p to i64", "bitcast i64 %l to ptr",
        "bitcast ptr %p to ptr addrspace(1)", "bitcast b64 %b to ptr addrspace(3)",
        "bitcast {i32, float} %s to i64"})
    expectInvalidInstructions({{"%r = " + cast, "cannot convert"}});
}

TEST(Validate, ChecksConstantExpressions) {
  const std::string message = "in a constant expression: 'inttoptr' cannot convert float to ptr";
  expectInvalidModules({{"@g = global ptr inttoptr (float 1.0 to ptr)", message}});
  expectInvalidInstructions({{"store i32 0, ptr inttoptr (float 1.0 to ptr)", message}});
}

TEST(Validate, ChecksGepIndices) {
  expectInvalidInstructions({
      {"%r = getelementptr i8, ptr %p, float %x", "operand 2 of 'getelementptr' has type float"},
      {"%r = getelementptr i8, <3 x ptr> undef, <2 x i32> %v", "operand 2 of 'getelementptr' has type <2 x i32>"},
      {"%r = getelementptr i8, ptr %p, i32 0, i32 0", "cannot index into the type i8"},
      {"%r = getelementptr {i8}, ptr %p, i32 0, i32 %i", "is not an i32 constant"},
      {"%r = getelementptr {i8}, ptr %p, i32 0, i64 0", "is not an i32 constant"},
      {"%r = getelementptr {i8, i8}, ptr %p, i32 0, <2 x i32> <i32 0, i32 1>", "is not an i32 constant"},
      {"%r = getelementptr {i8}, ptr %p, i32 0, i32 1", "has no member 1"},
      {"%r = getelementptr {i8}, ptr %p, i32 0, i32 -1", "has no member 4294967295"},
  });
}

TEST(Validate, ChecksShuffleMasks) {
  const std::string shuffle = "%r = shufflevector <2 x i32> %v, ";
  expectInvalidInstructions({
      {shuffle + "<3 x i32> undef, <2 x i32> undef", "operand 2 of 'shufflevector' has type <3 x i32>"},
      {shuffle + "<2 x i32> %v, <2 x i64> undef", "expected a vector of i32"},
      {shuffle + "<2 x i32> %v, <2 x i32> %v", "does not consist of integer constants"},
      {shuffle + "<2 x i32> %v, <2 x i32> <i32 0, i32 ptrtoint (ptr @f to i32)>", "does not consist of integer"},
      {shuffle + "<2 x i32> %v, <2 x i32> <i32 0, i32 4>", "the mask element 4 is out of range"},
      {shuffle + "<2 x i32> %v, <2 x i32> splat (i32 -1)", "the mask element 4294967295 is out of range"},
  });
}

TEST(Validate, ChecksMemoryOperations) {
  for (const char* instruction : {"%r = alloca %T, align 4", "%r = load %T, ptr %p, align 4",
                                  "store %T undef, ptr %p, align 4", "%r = getelementptr %T, ptr %p, i32 1"})
    expectInvalidModules({{"%T = type opaque\n" + makeFunction(instruction), "needs a type with a size"}});
  expectInvalidInstructions({
      {"%r = alloca i32, float %x", "operand 1 of 'alloca' has type float"},
      {"%r = alloca i32, addrspace(3)", "expected ptr addrspace(5)"},
      {"%r = load i32, i64 %l", "operand 1 of 'load' has type i64, expected a pointer"},
      {"store i32 0, <2 x ptr> undef", "operand 2 of 'store' has type <2 x ptr>, expected a pointer"},
  });
}

TEST(Validate, ChecksAtomics) {
  expectInvalidInstructions({
      {"%r = load atomic i32, ptr %p release, align 4", "'load' cannot have the ordering release"},
      {"store atomic i32 0, ptr %p acq_rel, align 4", "'store' cannot have the ordering acq_rel"},
      {"fence monotonic", "'fence' cannot have the ordering monotonic"},
      {"%r = atomicrmw add ptr %p, i32 1 unordered", "'atomicrmw' cannot have the ordering unordered"},
      {"%r = cmpxchg ptr %p, i32 0, i32 1 unordered monotonic", "'cmpxchg' cannot have the ordering unordered"},
      {"%r = cmpxchg ptr %p, i32 0, i32 1 seq_cst release", "'cmpxchg' cannot have the ordering release"},
      {"%r = load atomic {i32}, ptr %p acquire, align 4", "does not apply to the type { i32 }"},
      {"%r = load atomic i24, ptr %p acquire, align 4", "not a power-of-two number of bytes"},
      {"store atomic i1 %c, ptr %p release, align 1", "not a power-of-two number of bytes"},
      {"%r = cmpxchg ptr %p, float %x, float %x monotonic monotonic", "does not apply to the type float"},
      {"%r = cmpxchg ptr %p, i32 0, i64 1 monotonic monotonic", "operand 3 of 'cmpxchg' has type i64"},
      {"%r = atomicrmw add ptr %p, float %x monotonic", "does not apply to the type float"},
      {"%r = atomicrmw fmax ptr %p, i32 1 monotonic", "does not apply to the type i32"},
      {"%r = atomicrmw xchg ptr %p, <2 x i32> %v monotonic", "does not apply to the type <2 x i32>"},
      {"%r = atomicrmw elementwise add ptr %p, i32 1 monotonic", "a vector for an elementwise operation"},
      {"%r = atomicrmw elementwise add ptr %p, <2 x i32> %v seq_cst", "cannot have the ordering seq_cst"},
  });
  expectInvalidAfter(
      "%r = atomicrmw add ptr %p, i32 1 monotonic",
      [](Operation& rmw, Body&) { rmw.rmwOperation = RmwOperation(99); }, "the invalid operation 99");
}

TEST(Validate, ChecksCalls) {
  expectInvalidInstructions({
      {"call void (i32) %p()", "the argument count 0 does not match the function type void (i32)"},
      {"call void (i32) %p(i32 0, i32 1)", "the argument count 2 does not match"},
      {"call void (i32, ...) %p(i64 0)", "argument 1 has type i64, expected i32"},
      {"call amdgpu_kernel void %p()", "the calling convention does not allow calls"},
      {"call amdgpu_ps void %p()", "the calling convention does not allow calls"},
      {"call void %p(metadata !{})", "only an intrinsic can have an argument of type metadata"},
      {"%r = call token %p()", "only an intrinsic can return a token"},
  });
  expectInvalidAfter(
      "call void %p()", [](Operation& call, Body& body) { call.operands[0] = &body.arguments[2]; },
      "the callee has type i64");
}

TEST(Validate, ChecksUsesOfIntrinsics) {
  const std::string declarations = "declare void @llvm.trap()\ndeclare i32 @llvm.abs.i32(i32, i1)\n";
  expectInvalidModules({
      {declarations + makeFunction("store ptr @llvm.trap, ptr %p"), "the intrinsic @llvm.trap can only be called"},
      {declarations + "@g = global ptr @llvm.trap", "can only be called"},
      {declarations + "@g = global i64 ptrtoint (ptr @llvm.trap to i64)", "can only be called"},
      {declarations + makeFunction("call void @llvm.trap(i32 0)"), "but is called as void (i32)"},
      {declarations + makeFunction("%r = call i32 @llvm.abs.i32(i32 0, i1 %c)"), "is not a constant"},
      {"declare i32 @llvm.trap()\n" + makeFunction("%r = call i32 @llvm.trap()"), "expected void()"},
      {"define void @llvm.trap() { ret void }", "an intrinsic cannot be defined"},
      {"declare void @g(metadata)", "only an intrinsic can have a parameter of type metadata"},
      {"declare token @g()", "only an intrinsic can return a token"},
  });
}

TEST(Validate, ChecksInlineAssembly) {
  expectInvalidInstructions({
      {R"(call void asm "", "=v"())", "do not match the type void ()"},
      {R"(%r = call i32 asm "", "=v,=v"())", "do not match the type i32 ()"},
      {R"(call void asm "", "v"())", "do not match the type void ()"},
      {R"(%r = call i32 asm "", "v,=v"(i32 0))", "are not in the order"},
      {R"(call void asm "", "~{vcc},v"(i32 0))", "are not in the order"},
      {R"(call void asm "", "v,"(i32 0))", "have an empty entry"},
      {R"(call void asm "", "!i"())", "do not match the indirect destinations"},
      {R"(call void (...) asm "", ""())", "cannot have variable arguments"},
      {R"(musttail call void asm "", ""())", "inline assembly cannot be 'musttail'"},
  });
  expectInvalidAfter(
      R"(call void asm "", "v"(ptr %p))", [](Operation& call, Body&) { call.operands[0] = call.getCallee(); },
      "inline assembly can only be called");
}

TEST(Validate, ChecksMustTailCalls) {
  const auto makeCaller = [](const std::string& instructions) {
    return "define i32 @f(ptr %p) {\n%r = musttail call " + instructions + "\n}";
  };
  EXPECT_EQ(readError(makeCaller("i32 %p(ptr noundef %p)\nret i32 %r")), "");
  expectInvalidModules({
      {makeCaller("i32 %p(ptr %p)\nret i32 0"), "must be followed by a 'ret' of its result"},
      {makeCaller("i32 %p(ptr %p)\nunreachable"), "must be followed by a 'ret' of its result"},
      {makeCaller("fastcc i32 %p(ptr %p)\nret i32 %r"), "the calling convention of its caller"},
      {makeCaller("i32 %p()\nret i32 %r"), "has the type i32 (), but its caller has the type i32 (ptr)"},
      {makeCaller("i32 %p(ptr inreg %p)\nret i32 %r"), "argument 1 of a 'musttail' call does not have the ABI"},
  });
}

TEST(Validate, ChecksAttributesOfFunctionsAndCalls) {
  const Violation kParameters[] = {
      {"i32 byval(i32)", "'byval' does not apply to the type i32"},
      {"i32 byref(i32)", "'byref' does not apply to the type i32"},
      {"i32 sret(i32)", "'sret' does not apply to the type i32"},
      {"i32 noalias", "'noalias' does not apply to the type i32"},
      {"float zeroext", "'zeroext' does not apply to the type float"},
      {"<2 x i8> signext", "'signext' does not apply to the type <2 x i8>"},
      {"i32 range(i8 0, 2)", "'range' does not apply to the type i32"},
      {"i8 zeroext signext", "exclude each other"},
      {"ptr byval(i32) byref(i32)", "exclude each other"},
      {"ptr byval(i32) inreg", "exclude each other"},
      {"ptr byval([4294967296 x i8])", "less than 4 GiB"},
      {"i32 returned", "a 'returned' parameter has type i32, but the result has type void"},
  };
  for (const auto& [parameter, message] : kParameters) {
    expectInvalidModules({{"declare void @g(" + parameter + ")", message}});
    expectInvalidInstructions({{"call void %p(" + parameter + " undef)", message}});
  }
  expectInvalidModules({
      {"declare zeroext float @g()", "'zeroext' does not apply to the type float"},
      {"declare byval(i32) ptr @g()", "'byval' does not apply to a result"},
      {"declare void @g() inreg", "'inreg' does not apply to a function"},
      {"declare void @g() noinline alwaysinline", "exclude each other"},
      {"declare i32 @g(ptr sret(i32))", "returns i32, expected void"},
      {"declare void @g(ptr sret(i32), ptr sret(i32))", "only one of the first two parameters"},
      {"declare void @g(i32, i32, ptr sret(i32))", "only one of the first two parameters"},
      {"declare i32 @g(i32 returned, i32 returned)", "more than one parameter"},
      {makeFunction("call void %p() denormal_fpenv(preservesign)"), "does not apply to a call"},
  });
  const auto removeArgument = [](Operation& call, Body&) {
    ++call.operands;
    --call.operandCount;
  };
  expectInvalidAfter("call void (...) %p(i32 inreg 0)", removeArgument, "but the parameter count is 0");
}

TEST(Validate, ChecksCallingConventions) {
  expectInvalidModules({
      {"declare amdgpu_kernel i32 @g()", "requires the return type void, not i32"},
      {"declare amdgpu_cs_chain i32 @g()", "requires the return type void, not i32"},
      {"declare amdgpu_kernel void @g(...)", "does not allow variable arguments"},
      {"declare fastcc void @g(...)", "does not allow variable arguments"},
      {"declare amdgpu_ps void @g(ptr sret(i32))", "cannot have an 'sret' parameter"},
      {"declare amdgpu_kernel void @g(ptr addrspace(5) byval(i32))", "cannot have a 'byval' parameter"},
      {"declare amdgpu_kernel void @g(ptr addrspace(5) byref(i32))", "cannot have a 'byref' parameter"},
      {"declare amdgpu_gfx_whole_wave void @g(i32)", "must be an i1 without 'inreg'"},
      {"declare amdgpu_gfx_whole_wave void @g(i1 inreg)", "must be an i1 without 'inreg'"},
  });
}

TEST(Validate, ChecksTerminators) {
  expectInvalidModules({{"define i32 @f() { ret void }", "'ret' returns void, but the function returns i32"}});
  expectInvalidInstructions({
      {"br label %entry\na:", "the entry block has a predecessor"},
      {"switch float %x, label %a []\na:", "operand 1 of 'switch' has type float"},
      {"switch i32 %i, label %a [i64 0, label %a]\na:", "operand 2 of 'switch' has type i64, expected i32"},
      {"switch i32 %i, label %a [i32 %i, label %a]\na:", "is not an integer constant"},
      {"switch i8 0, label %a [i8 -1, label %a i8 3, label %a i8 255, label %a]\na:", "the case value 255 twice"},
      {"switch i65 0, label %a [i65 9223372036854775808, label %a i65 9223372036854775808, label %a]\na:", "twice"},
  });
}

TEST(Validate, ChecksPhis) {
  const std::string diamond = "br i1 %c, label %a, label %j\na: br label %j\nj: ";
  expectInvalidInstructions({
      {"%r = phi i32 [0, %entry]", "the entry block has a 'phi'"},
      {diamond + "%q = add i32 0, 0\n%r = phi i32 [0, %entry], [1, %a]", "follows an instruction that is not"},
      {diamond + "%r = phi i32 [0, %entry]",
       "the incoming value count of a 'phi' is 1, but the predecessor count is 2"},
      {diamond + "%r = phi i32 [0, %entry], [1, %j]", "incoming block 2 of a 'phi' matches no edge"},
      {diamond + "%r = phi i32 [0, %a], [0, %a]", "incoming block 2 of a 'phi' matches no edge"},
      {"br i1 %c, label %j, label %j\nj: %r = phi i32 [0, %entry], [1, %entry]", "different values for one"},
  });
}

TEST(Validate, ChecksDominance) {
  const std::string message = "the 'add' of type i32 does not dominate this use";
  const std::string diamond = "br i1 %c, label %a, label %j\na: %d = add i32 %i, 1\nbr label %j\nj: ";
  expectInvalidInstructions({
      {"%r = mul i32 %d, 1\n%d = add i32 %i, 1", message},
      {"%d = add i32 %d, 1", message},
      {diamond + "%r = mul i32 %d, 1", message},
      {diamond + "%r = phi i32 [%d, %entry], [%d, %a]", message},
      {diamond + "call void %p(i32 %d)", message},
      {diamond + "call void %p() [\"tag\"(i32 %d)]", message},
      {"call void %q()\n%q = freeze ptr %p", "the 'freeze' of type ptr does not dominate"},
      {"br label %j\na: %d = add i32 %i, 1\nbr label %j\nj: %r = mul i32 %d, 1", message},
  });
  for (const std::string& instructions : {
           diamond + "%r = phi i32 [0, %entry], [%d, %a]",
           diamond + "ret void\nunreachable: %r = mul i32 %d, %r",
           std::string("br label %j\nj: %r = phi i32 [0, %entry], [%d, %j], [%d, %a]\n%d = add i32 %r, 1\n"
                       "br label %j\na: br label %j\nexit:"),
       })
    EXPECT_EQ(readError(makeFunction(instructions)), "") << instructions;
}

TEST(Validate, ChecksInvokes) {
  const auto makeInvoke = [](const std::string& handler, const std::string& continuation) {
    return "%r = invoke i32 %p() to label %normal unwind label %pad\npad: %e = landingpad i32 cleanup\n" + handler +
           "\nnormal: " + continuation;
  };
  EXPECT_EQ(readError(makeFunction(makeInvoke("ret void", "%u = add i32 %r, 1\nbr label %normal\nexit:"))), "");
  EXPECT_EQ(readError(makeFunction(makeInvoke("br label %normal", "%u = phi i32 [%r, %entry], [0, %pad]"))), "");
  const std::string message = "the 'invoke' of type i32 does not dominate";
  expectInvalidInstructions({
      {makeInvoke("resume i32 %r", ""), message},
      {makeInvoke("br label %normal", "%u = add i32 %r, 1"), message},
      {makeInvoke("br label %normal", "%u = phi i32 [%r, %entry], [%r, %pad]"), message},
      {makeInvoke("br label %pad", ""), "not the unwind edge of an 'invoke'"},
      {makeInvoke("%n = landingpad i32 cleanup\nret void", ""), "must be the first instruction after the phis"},
      {"invoke void %p() to label %a unwind label %j\na: ret void\nj:", "does not start with an exception pad"},
  });
}

TEST(Validate, ChecksGlobals) {
  expectInvalidModules({
      {"declare internal void @g()", "a declaration must have external or extern_weak linkage"},
      {"define extern_weak void @g() { ret void }", "a definition cannot have extern_weak linkage"},
      {"@g = internal hidden global i32 0", "must have default visibility"},
      {"@g = appending global i32 0", "only an array variable can have appending linkage"},
      {"@g = common constant i32 0", "can have common linkage"},
      {"define common void @g() { ret void }", "can have common linkage"},
      {"@g = external global token", "a variable cannot have the type token"},
      {"@g = external global <vscale x 1 x i32>", "a variable cannot have the type <vscale x 1 x i32>"},
      {"%T = type opaque\n@g = global %T undef", "a definition needs a type with a size"},
      {"@g = addrspace(3) global [4294967296 x i8] undef", "does not fit in address space 3"},
      {"@llvm.global_ctors = global [0 x {i32, ptr, ptr}] zeroinitializer", "must have appending linkage"},
      {"@llvm.global_dtors = appending global [0 x {i64, ptr, ptr}] zeroinitializer", "expected { i32, ptr, ptr }"},
      {"@llvm.global_ctors = appending global [1 x i32] [i32 1]", "expected { i32, ptr, ptr }"},
      {"@llvm.used = appending global [1 x i32] [i32 1]", "is not an array of the addresses of globals"},
      {"@llvm.compiler.used = appending global [1 x ptr] [ptr inttoptr (i64 1 to ptr)]", "is not the address of a"},
  });
}

TEST(Validate, ChecksNamesAndInitializerTypes) {
  SourceModule module;
  module.pool.types.computeLayouts(DataLayout::Gcn);
  Global* first = module.addGlobal(Opcode::Variable, module.pool.types.getInteger(32), 1);
  Global* second = module.addGlobal(Opcode::Variable, module.pool.types.getInteger(32), 1);
  second->isDefinition = true;
  second->initializer = module.pool.createZero(second->valueType);
  EXPECT_NO_THROW(validateModule(module));
  first->name = second->name = "g";
  EXPECT_THROW(validateModule(module), InvalidIr);
  first->name = "h";
  second->initializer = module.pool.createZero(module.pool.types.getInteger(64));
  EXPECT_THROW(validateModule(module), InvalidIr);
}

TEST(Validate, ChecksAliases) {
  const std::string variable = "@g = global i32 0\n";
  EXPECT_EQ(readError(variable + "@a = alias i32, ptr @b\n@b = alias i32, ptr @g\n@c = alias i32, ptr @b"), "");
  expectInvalidModules({
      {"@a = alias i32, ptr @a", "aliases form a cycle"},
      {"@a = alias i32, ptr @b\n@b = alias i32, ptr getelementptr (i8, ptr @a, i64 1)", "aliases form a cycle"},
      {"@g = external global i32\n@a = alias i32, ptr @g", "the aliasee @g is not a definition"},
      {variable + "@a = weak alias i32, ptr @g\n@b = alias i32, ptr @a", "an alias that the linker may replace"},
      {variable + "@a = available_externally alias i32, ptr @g", "is not available_externally"},
      {"@a = alias i32, ptr null", "is not a global or a constant expression"},
  });
}

TEST(Validate, ChecksModuleFlags) {
  const std::string header = "!llvm.module.flags = !{!0, !1}\n!0 = !{i32 1, !\"a\", i32 0}\n!1 = ";
  EXPECT_EQ(readError(header + "!{i32 3, !\"a\", !{!\"a\", i32 0}}"), "");
  expectInvalidModules({
      {header + "!{i32 1, !\"b\"}", "does not consist of a behaviour, a name and a value"},
      {header + "!{i32 9, !\"b\", i32 0}", "the module flag 'b' has an invalid behaviour"},
      {header + "!{i32 1, !\"a\", i32 1}", "the module flag 'a' occurs twice"},
      {header + "!{i32 7, !\"b\", !\"x\"}", "must have an integer value"},
      {header + "!{i32 5, !\"b\", i32 0}", "must have a tuple"},
  });
}

/// Returns a function whose block `i` branches to the blocks `successors[i]`.
std::string formatCfg(const std::vector<std::vector<uint32_t>>& successors) {
  std::string text = "define void @f(ptr %p) {\n";
  for (const auto [block, targets] : llvm::enumerate(successors)) {
    text += 'b' + std::to_string(block) + ": indirectbr ptr %p, [";
    for (const auto [index, target] : llvm::enumerate(targets))
      text += (index == 0 ? "label %b" : ", label %b") + std::to_string(target);
    text += "]\n";
  }
  return text + '}';
}

std::vector<bool> findReachableBlocks(const Body& body, std::optional<uint32_t> removedBlock) {
  std::vector<bool> isReachable(body.blocks.size());
  for (std::vector<uint32_t> worklist{0}; !worklist.empty();) {
    const uint32_t block = worklist.back();
    worklist.pop_back();
    if (block == removedBlock || isReachable[block]) continue;
    isReachable[block] = true;
    llvm::append_range(worklist, body.getSuccessors(block));
  }
  return isReachable;
}

TEST(Dominance, MatchesDefinitionOnRandomGraphs) {
  std::minstd_rand random(1);
  for (unsigned round = 0; round < 1000; ++round) {
    std::vector<std::vector<uint32_t>> successors(2 + random() % 24);
    for (std::vector<uint32_t>& targets : successors)
      for (size_t count = 1 + random() % 2; count != 0; --count)
        targets.push_back(1 + random() % (successors.size() - 1));
    const DecodedFunction function(formatCfg(successors));
    const Dominance dominance(*function.body, PredecessorLists(*function.body));
    const std::vector<bool> isReachable = findReachableBlocks(*function.body, std::nullopt);
    for (uint32_t dominator = 0; dominator < successors.size(); ++dominator) {
      ASSERT_EQ(dominance.isReachable(dominator), isReachable[dominator]);
      const std::vector<bool> hasOtherPath = findReachableBlocks(*function.body, dominator);
      for (const uint32_t block : function.body->reversePostorder)
        ASSERT_EQ(dominance.dominates(dominator, block), !hasOtherPath[block]) << formatCfg(successors);
    }
  }
}

/// A doubly linked chain that is entered at both ends takes an iterative algorithm a pass per block, and overflows
/// the stack of a recursive one.
TEST(Dominance, HandlesLongIrreducibleChain) {
  constexpr uint32_t kLastBlock = 100'000;
  std::vector<std::vector<uint32_t>> successors{{1, kLastBlock}};
  for (uint32_t block = 1; block <= kLastBlock; ++block)
    successors.push_back({std::max(block - 1, 1U), std::min(block + 1, kLastBlock)});
  const DecodedFunction function(formatCfg(successors));
  const Dominance dominance(*function.body, PredecessorLists(*function.body));
  for (uint32_t block = 1; block < kLastBlock; ++block)
    ASSERT_FALSE(dominance.dominates(block, block + 1) || dominance.dominates(block + 1, block)) << block;
  EXPECT_TRUE(dominance.dominates(0, kLastBlock));
}

}  // namespace
}  // namespace riptide::source
