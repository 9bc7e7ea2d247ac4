#include "frontend/text/keywords.h"

#include <array>

#include "frontend/source/global.h"

namespace riptide::source::text {
namespace {

constexpr Keyword makeKeyword(std::string_view text, TypeKind value) {
  return {text, TokenKind::PrimitiveType, uint16_t(value)};
}
constexpr Keyword makeKeyword(std::string_view text, Opcode value) {
  return {text, TokenKind::Opcode, uint16_t(value)};
}
constexpr Keyword makeKeyword(std::string_view text, AttributeKind value) {
  return {text, TokenKind::Attribute, uint16_t(value)};
}
constexpr Keyword makeKeyword(std::string_view text, Predicate value) {
  return {text, TokenKind::Predicate, uint16_t(value)};
}
constexpr Keyword makeKeyword(std::string_view text, RmwOperation value) {
  return {text, TokenKind::RmwOperation, uint16_t(value)};
}
constexpr Keyword makeKeyword(std::string_view text, llvm::AtomicOrdering value) {
  return {text, TokenKind::Ordering, uint16_t(value)};
}
constexpr Keyword makeKeyword(std::string_view text, Linkage value) {
  return {text, TokenKind::Linkage, uint16_t(value)};
}
constexpr Keyword makeKeyword(std::string_view text, CallingConvention value) {
  return {text, TokenKind::CallingConvention, uint16_t(value)};
}

constexpr Keyword kKeywords[] = {
#define OPCODE(name, keyword) makeKeyword(keyword, Opcode::name),
#include "frontend/source/opcodes.def"

    makeKeyword("void", TypeKind::Void),
    makeKeyword("label", TypeKind::Label),
    makeKeyword("metadata", TypeKind::Metadata),
    makeKeyword("token", TypeKind::Token),
    makeKeyword("x86_amx", TypeKind::X86Amx),
    makeKeyword("half", TypeKind::Half),
    makeKeyword("bfloat", TypeKind::Bfloat),
    makeKeyword("float", TypeKind::Float),
    makeKeyword("double", TypeKind::Double),
    makeKeyword("x86_fp80", TypeKind::X86Fp80),
    makeKeyword("fp128", TypeKind::Fp128),
    makeKeyword("ppc_fp128", TypeKind::PpcFp128),
    {"ptr", TokenKind::PointerType, 0},
    // The lexer reads the other widths digit by digit.
    {"i1", TokenKind::IntegerType, 1},
    {"i8", TokenKind::IntegerType, 8},
    {"i16", TokenKind::IntegerType, 16},
    {"i32", TokenKind::IntegerType, 32},
    {"i64", TokenKind::IntegerType, 64},

    {"nuw", TokenKind::Flag, flag::kNoUnsignedWrap},
    {"nsw", TokenKind::Flag, flag::kNoSignedWrap},
    {"nusw", TokenKind::Flag, flag::kNoSignedWrap},
    {"exact", TokenKind::Flag, flag::kExact},
    {"disjoint", TokenKind::Flag, flag::kDisjoint},
    {"nneg", TokenKind::Flag, flag::kNonNegative},
    {"samesign", TokenKind::Flag, flag::kSameSign},
    {"inbounds", TokenKind::Flag, flag::kInBounds | flag::kNoSignedWrap},

    {"reassoc", TokenKind::FastMathFlag, fast_math::kReassociate},
    {"nnan", TokenKind::FastMathFlag, fast_math::kNoNans},
    {"ninf", TokenKind::FastMathFlag, fast_math::kNoInfinities},
    {"nsz", TokenKind::FastMathFlag, fast_math::kNoSignedZeros},
    {"arcp", TokenKind::FastMathFlag, fast_math::kReciprocal},
    {"contract", TokenKind::FastMathFlag, fast_math::kContract},
    {"afn", TokenKind::FastMathFlag, fast_math::kApproximate},
    {"fast", TokenKind::FastMathFlag, fast_math::kAll},

    makeKeyword("false", Predicate::False),
    makeKeyword("oeq", Predicate::Oeq),
    makeKeyword("ogt", Predicate::Ogt),
    makeKeyword("oge", Predicate::Oge),
    makeKeyword("olt", Predicate::Olt),
    makeKeyword("ole", Predicate::Ole),
    makeKeyword("one", Predicate::One),
    makeKeyword("ord", Predicate::Ord),
    makeKeyword("uno", Predicate::Uno),
    makeKeyword("ueq", Predicate::Ueq),
    makeKeyword("une", Predicate::Une),
    makeKeyword("true", Predicate::True),
    makeKeyword("eq", Predicate::Eq),
    makeKeyword("ne", Predicate::Ne),
    makeKeyword("ugt", Predicate::Ugt),
    makeKeyword("uge", Predicate::Uge),
    makeKeyword("ult", Predicate::Ult),
    makeKeyword("ule", Predicate::Ule),
    makeKeyword("sgt", Predicate::Sgt),
    makeKeyword("sge", Predicate::Sge),
    makeKeyword("slt", Predicate::Slt),
    makeKeyword("sle", Predicate::Sle),

    makeKeyword("xchg", RmwOperation::Xchg),
    makeKeyword("nand", RmwOperation::Nand),
    makeKeyword("max", RmwOperation::Max),
    makeKeyword("min", RmwOperation::Min),
    makeKeyword("umax", RmwOperation::UMax),
    makeKeyword("umin", RmwOperation::UMin),
    makeKeyword("fmax", RmwOperation::FMax),
    makeKeyword("fmin", RmwOperation::FMin),
    makeKeyword("uinc_wrap", RmwOperation::UIncWrap),
    makeKeyword("udec_wrap", RmwOperation::UDecWrap),
    makeKeyword("usub_cond", RmwOperation::USubCond),
    makeKeyword("usub_sat", RmwOperation::USubSat),
    makeKeyword("fmaximum", RmwOperation::FMaximum),
    makeKeyword("fminimum", RmwOperation::FMinimum),
    makeKeyword("fmaximumnum", RmwOperation::FMaximumNum),
    makeKeyword("fminimumnum", RmwOperation::FMinimumNum),

    makeKeyword("unordered", llvm::AtomicOrdering::Unordered),
    makeKeyword("monotonic", llvm::AtomicOrdering::Monotonic),
    makeKeyword("acquire", llvm::AtomicOrdering::Acquire),
    makeKeyword("release", llvm::AtomicOrdering::Release),
    makeKeyword("acq_rel", llvm::AtomicOrdering::AcquireRelease),
    makeKeyword("seq_cst", llvm::AtomicOrdering::SequentiallyConsistent),

    makeKeyword("external", Linkage::External),
    makeKeyword("available_externally", Linkage::AvailableExternally),
    makeKeyword("linkonce", Linkage::LinkOnceAny),
    makeKeyword("linkonce_odr", Linkage::LinkOnceOdr),
    makeKeyword("weak", Linkage::WeakAny),
    makeKeyword("weak_odr", Linkage::WeakOdr),
    makeKeyword("appending", Linkage::Appending),
    makeKeyword("internal", Linkage::Internal),
    makeKeyword("private", Linkage::Private),
    makeKeyword("extern_weak", Linkage::ExternalWeak),
    makeKeyword("common", Linkage::Common),

    makeKeyword("ccc", CallingConvention::C),
    makeKeyword("fastcc", CallingConvention::Fast),
    makeKeyword("coldcc", CallingConvention::Cold),
    makeKeyword("spir_func", CallingConvention::SpirFunction),
    makeKeyword("spir_kernel", CallingConvention::SpirKernel),
    makeKeyword("amdgpu_vs", CallingConvention::AmdgpuVs),
    makeKeyword("amdgpu_gs", CallingConvention::AmdgpuGs),
    makeKeyword("amdgpu_ps", CallingConvention::AmdgpuPs),
    makeKeyword("amdgpu_cs", CallingConvention::AmdgpuCs),
    makeKeyword("amdgpu_kernel", CallingConvention::AmdgpuKernel),
    makeKeyword("amdgpu_hs", CallingConvention::AmdgpuHs),
    makeKeyword("amdgpu_ls", CallingConvention::AmdgpuLs),
    makeKeyword("amdgpu_es", CallingConvention::AmdgpuEs),
    makeKeyword("amdgpu_gfx", CallingConvention::AmdgpuGfx),
    makeKeyword("amdgpu_cs_chain", CallingConvention::AmdgpuCsChain),
    makeKeyword("amdgpu_cs_chain_preserve", CallingConvention::AmdgpuCsChainPreserve),
    makeKeyword("amdgpu_gfx_whole_wave", CallingConvention::AmdgpuGfxWholeWave),

    // The conventions of other targets and languages
    makeKeyword("ghccc", CallingConvention{10}),
    makeKeyword("webkit_jscc", CallingConvention{12}),
    makeKeyword("anyregcc", CallingConvention{13}),
    makeKeyword("preserve_mostcc", CallingConvention{14}),
    makeKeyword("preserve_allcc", CallingConvention{15}),
    makeKeyword("swiftcc", CallingConvention{16}),
    makeKeyword("cxx_fast_tlscc", CallingConvention{17}),
    makeKeyword("tailcc", CallingConvention{18}),
    makeKeyword("cfguard_checkcc", CallingConvention{19}),
    makeKeyword("swifttailcc", CallingConvention{20}),
    makeKeyword("preserve_nonecc", CallingConvention{21}),
    makeKeyword("x86_stdcallcc", CallingConvention{64}),
    makeKeyword("x86_fastcallcc", CallingConvention{65}),
    makeKeyword("arm_apcscc", CallingConvention{66}),
    makeKeyword("arm_aapcscc", CallingConvention{67}),
    makeKeyword("arm_aapcs_vfpcc", CallingConvention{68}),
    makeKeyword("msp430_intrcc", CallingConvention{69}),
    makeKeyword("x86_thiscallcc", CallingConvention{70}),
    makeKeyword("ptx_kernel", CallingConvention{71}),
    makeKeyword("ptx_device", CallingConvention{72}),
    makeKeyword("intel_ocl_bicc", CallingConvention{77}),
    makeKeyword("x86_64_sysvcc", CallingConvention{78}),
    makeKeyword("win64cc", CallingConvention{79}),
    makeKeyword("x86_vectorcallcc", CallingConvention{80}),
    makeKeyword("hhvmcc", CallingConvention{81}),
    makeKeyword("hhvm_ccc", CallingConvention{82}),
    makeKeyword("x86_intrcc", CallingConvention{83}),
    makeKeyword("avr_intrcc", CallingConvention{84}),
    makeKeyword("avr_signalcc", CallingConvention{85}),
    makeKeyword("x86_regcallcc", CallingConvention{92}),
    makeKeyword("aarch64_vector_pcs", CallingConvention{97}),
    makeKeyword("aarch64_sve_vector_pcs", CallingConvention{98}),
    makeKeyword("aarch64_sme_preservemost_from_x0", CallingConvention{102}),
    makeKeyword("aarch64_sme_preservemost_from_x2", CallingConvention{103}),
    makeKeyword("m68k_rtdcc", CallingConvention{106}),
    makeKeyword("graalcc", CallingConvention{107}),
    makeKeyword("riscv_vector_cc", CallingConvention{110}),
    makeKeyword("aarch64_sme_preservemost_from_x1", CallingConvention{111}),
    makeKeyword("riscv_vls_cc", CallingConvention{114}),
    makeKeyword("cheriot_compartmentcallcc", CallingConvention{125}),
    makeKeyword("cheriot_compartmentcalleecc", CallingConvention{126}),
    makeKeyword("cheriot_librarycallcc", CallingConvention{127}),

#define ATTRIBUTE(name, keyword, payload) makeKeyword(keyword, AttributeKind::name),
#include "frontend/source/attributes.def"
};

/// Trades the size of the table for collisions.
constexpr unsigned kSlotIndexBits = 12;
constexpr uint32_t kSlotCount = 1 << kSlotIndexBits;
constexpr uint16_t kEmptySlot = UINT16_MAX;

constexpr uint32_t getFirstSlot(uint64_t suffix) {
  return uint32_t(suffix * 0x9e3779b97f4a7c15 >> (64 - kSlotIndexBits));
}

/// Indices into kKeywords, with linear probing.
constexpr auto kSlots = [] {
  std::array<uint16_t, kSlotCount> slots{};
  slots.fill(kEmptySlot);
  for (uint16_t index = 0; index < std::size(kKeywords); ++index) {
    if (kKeywords[index].text.empty()) continue;
    uint32_t slot = getFirstSlot(kKeywords[index].suffix);
    while (slots[slot] != kEmptySlot) slot = (slot + 1) % kSlotCount;
    slots[slot] = index;
  }
  return slots;
}();

}  // namespace

const Keyword* findKeyword(std::string_view word, uint64_t suffix) {
  for (uint32_t slot = getFirstSlot(suffix); kSlots[slot] != kEmptySlot; slot = (slot + 1) % kSlotCount) {
    const Keyword& keyword = kKeywords[kSlots[slot]];
    if (keyword.suffix == suffix && (word.size() < sizeof suffix || keyword.text == word)) return &keyword;
  }
  return nullptr;
}

}  // namespace riptide::source::text
