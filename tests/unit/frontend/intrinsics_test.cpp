// The table of intrinsics: lookup by name, signature matching, and agreement with the LLVM that the tests link.
#include "frontend/source/intrinsics.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/LLVMContext.h>

#include <map>

#include "frontend/source/signature.h"
#include "frontend/source/value_pool.h"

namespace riptide::source {
namespace {

using llvm::StringRef;

TEST(Intrinsics, LookupTakesTheLongestNameAndIgnoresTypeSuffixes) {
  EXPECT_EQ(intrinsic::findByName("llvm.memcpy.p0.p1.i64").id, intrinsic::memcpy);
  EXPECT_EQ(intrinsic::findByName("llvm.memcpy.inline.p0.p1.i64").id, intrinsic::memcpy_inline);
  EXPECT_EQ(intrinsic::findByName("llvm.amdgcn.readlane").id, intrinsic::amdgcn_readlane);
  EXPECT_EQ(intrinsic::findByName("llvm.va_start.p0").id, intrinsic::vastart);
  EXPECT_EQ(intrinsic::findByName("llvm.amdgcn.raw.buffer.load.lds").id, intrinsic::amdgcn_raw_buffer_load_lds);
  EXPECT_EQ(intrinsic::findByName("llvm.amdgcn.raw.buffer.load.format.sl_f32i32s").baseName,
            "llvm.amdgcn.raw.buffer.load.format");
  EXPECT_EQ(intrinsic::findByName("llvm.amdgcn.image.sample.c.lz.2darray.v4f32.f32").baseName,
            "llvm.amdgcn.image.sample.c.lz.2darray");
}

TEST(Intrinsics, UnknownNameIsNotAnOverloadOfAKnownPrefix) {
  for (const char* name : {"llvm.sin.pi.f32", "llvm.trap.i32", "llvm.sine", "llvm.", "llvm.amdgcn.image.sample",
                           "llvm.amdgcn.image.gather4.1d.f32", "llvm.amdgcn.raw.buffer.load.other.f32"})
    EXPECT_EQ(intrinsic::findByName(name).id, intrinsic::not_intrinsic) << name;
}

TEST(Intrinsics, TargetIntrinsicsIncludeTheFamilies) {
  EXPECT_TRUE(intrinsic::isTargetIntrinsic(intrinsic::r600_cube));
  EXPECT_TRUE(intrinsic::isTargetIntrinsic(intrinsic::amdgcn_image_family));
  EXPECT_FALSE(intrinsic::isTargetIntrinsic(intrinsic::abs));
  EXPECT_FALSE(intrinsic::isTargetIntrinsic(intrinsic::not_intrinsic));
}

TEST(Signatures, PatternsConstrainTypes) {
  ValuePool pool(nullptr);
  TypeTable& types = pool.types;
  types.computeLayouts(DataLayout::Gcn);
  const Type* i1 = types.getInteger(1);
  const Type* i32 = types.getInteger(32);
  const Type* f32 = types.getPrimitive(TypeKind::Float);
  const Type* v2i32 = types.getVector(i32, 2);
  const Type* v4i32 = types.getVector(i32, 4);
  const auto matches = [&](StringRef signature, llvm::ArrayRef<const Type*> resultAndParameters) {
    return matchesSignature(*types.getFunction(resultAndParameters), signature);
  };
  EXPECT_TRUE(matches("I(I, #i1)", {v2i32, v2i32, i1}));
  EXPECT_FALSE(matches("I(I, #i1)", {v2i32, i32, i1}));
  EXPECT_FALSE(matches("I(I, #i1)", {f32, f32, i1}));
  EXPECT_FALSE(matches("I(I, #i1)", {i32, i32}));
  EXPECT_FALSE(matches("N(N)", {v2i32, v2i32}));
  EXPECT_FALSE(matches("i32()", {types.getByte(32)}));
  EXPECT_TRUE(matches("i16|i32(T:f16|f32, T)", {i32, f32, f32}));
  EXPECT_FALSE(matches("i16|i32(T:f16|f32, T)", {i32, i32, i32}));
  EXPECT_TRUE(matches("I@F(F)", {i32, f32}));
  EXPECT_FALSE(matches("I@F(F)", {v2i32, f32}));
  EXPECT_TRUE(matches("V.element(V)", {i32, v4i32}));
  EXPECT_FALSE(matches("V.element(V)", {f32, v4i32}));
  EXPECT_TRUE(matches("I, I.mask(I)", {types.getStruct({v2i32, types.getVector(i1, 2)}), v2i32}));
  EXPECT_FALSE(matches("I, I.mask(I)", {types.getStruct({v2i32, i1}), v2i32}));
  EXPECT_TRUE(matches("V(V.part2)", {v4i32, v2i32}));
  EXPECT_FALSE(matches("V(V.part2)", {v4i32, v4i32}));
  EXPECT_FALSE(matches("void(...)", {types.getVoid()}));
  EXPECT_EQ(getImmediateArgumentMask("void(#i32, T, #i1)"), 0b101U);
}

/// Instantiates signatures as LLVM types. Different letters of a class get different types, so that LLVM rejects a
/// signature that lacks a constraint.
class SignatureInstantiator {
 public:
  llvm::FunctionType* createFunctionType(StringRef signature) {
    const auto [resultList, parameterList] = signature.drop_back().split('(');
    letterPatterns_ = {{'I', "i32"},     {'J', "i64"},     {'K', "i16"}, {'L', "i8"},  {'N', "i64"}, {'M', "i32"},
                       {'F', "f32"},     {'G', "f64"},     {'H', "f16"}, {'D', "f32"}, {'E', "f64"}, {'P', "p0"},
                       {'V', "v840i32"}, {'W', "v840i64"}, {'Q', "p1"},  {'T', "f32"}, {'U', "f64"}};
    const std::vector<llvm::Type*> results = createTypes(resultList);
    return llvm::FunctionType::get(results.size() == 1 ? results[0] : llvm::StructType::get(context, results),
                                   createTypes(parameterList), parameterList.ends_with("..."));
  }

  llvm::LLVMContext context;

 private:
  std::vector<llvm::Type*> createTypes(StringRef list) {
    std::vector<llvm::Type*> types;
    for (const StringRef pattern : llvm::split(list, ", "))
      if (!pattern.empty() && pattern != "...") types.push_back(createType(pattern.ltrim('#')));
    return types;
  }

  llvm::Type* createType(StringRef pattern) {
    if (!llvm::isUpper(pattern.front())) return createConcreteType(pattern.rsplit('|').first);
    StringRef& letterPattern = letterPatterns_.at(pattern.front());
    pattern = pattern.drop_front();
    if (pattern.consume_front(":")) letterPattern = pattern;
    llvm::Type* type = createType(letterPattern);
    if (pattern == ".element") return type->getScalarType();
    if (pattern == ".mask") return type->getWithNewType(createConcreteType("i1"));
    if (pattern == ".pointers") return type->getWithNewType(createConcreteType("p0"));
    if (!pattern.starts_with(".part")) return type;
    return llvm::VectorType::getOneNthElementsVectorType(llvm::cast<llvm::VectorType>(type), pattern.back() - '0');
  }

  llvm::Type* createConcreteType(StringRef name) {
    const std::map<StringRef, llvm::Type::TypeID> primitives = {
        {"void", llvm::Type::VoidTyID}, {"metadata", llvm::Type::MetadataTyID}, {"token", llvm::Type::TokenTyID},
        {"f16", llvm::Type::HalfTyID},  {"bf16", llvm::Type::BFloatTyID},       {"f32", llvm::Type::FloatTyID},
        {"f64", llvm::Type::DoubleTyID}};
    if (primitives.contains(name)) return llvm::Type::getPrimitiveType(context, primitives.at(name));
    StringRef remainder = name.drop_front();
    unsigned number = 0;
    remainder.consumeInteger(10, number);
    if (name.front() == 'i') return llvm::IntegerType::get(context, number);
    if (name.front() == 'p') return llvm::PointerType::get(context, number);
    return llvm::FixedVectorType::get(createConcreteType(remainder), number);
  }

  std::map<char, StringRef> letterPatterns_;
};

TEST(Intrinsics, SignaturesAgreeWithLlvm) {
  SignatureInstantiator instantiator;
  for (llvm::Intrinsic::ID llvmId = 1; llvmId < llvm::Intrinsic::num_intrinsics; ++llvmId) {
    const StringRef name = llvm::Intrinsic::getBaseName(llvmId);
    const intrinsic::Match match = intrinsic::findByName(name);
    if (match.id == intrinsic::not_intrinsic) {
      const bool isFamilyMember = name.starts_with("llvm.amdgcn.raw.") || name.starts_with("llvm.amdgcn.struct.") ||
                                  (name.starts_with("llvm.amdgcn.image.") && !name.contains("bvh"));
      EXPECT_FALSE(isFamilyMember) << name.str();
      continue;
    }
    const std::string signature = intrinsic::getSignature(match);
    SCOPED_TRACE(name.str() + ": " + signature);
    EXPECT_EQ(match.baseName, name);
    llvm::FunctionType* type = instantiator.createFunctionType(signature);
    llvm::SmallVector<llvm::Type*> overloadedTypes;
    const bool isValid = llvm::Intrinsic::getIntrinsicSignature(llvmId, type, overloadedTypes);
    EXPECT_TRUE(isValid);
    // The offset of a splice may be a variable from LLVM 23.
    if (!isValid || name.starts_with("llvm.vector.splice")) continue;
    const llvm::AttributeList attributes = llvm::Intrinsic::getAttributes(instantiator.context, llvmId, type);
    uint32_t immediateMask = 0;
    for (unsigned i = 0; i < type->getNumParams(); ++i)
      if (attributes.hasParamAttr(i, llvm::Attribute::ImmArg)) immediateMask |= 1U << i;
    EXPECT_EQ(getImmediateArgumentMask(signature), immediateMask);
  }
}

}  // namespace
}  // namespace riptide::source
