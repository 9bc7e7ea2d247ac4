// Formats instructions, constant expressions, function headers and bodies.
#include "frontend/print/formatter.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::source {
namespace {

struct FlagKeyword {
  uint16_t mask;
  const char* keyword;
};

/// The flags that follow the opcode, in LLVM's order.
constexpr FlagKeyword kFlagKeywords[] = {{flag::kInBounds, " inbounds"}, {flag::kNoUnsignedWrap, " nuw"},
                                         {flag::kNoSignedWrap, " nsw"},  {flag::kExact, " exact"},
                                         {flag::kDisjoint, " disjoint"}, {flag::kNonNegative, " nneg"},
                                         {flag::kSameSign, " samesign"}, {flag::kWeak, " weak"},
                                         {flag::kVolatile, " volatile"}, {flag::kElementwise, " elementwise"},
                                         {flag::kInAlloca, " inalloca"}, {flag::kSwiftError, " swifterror"}};
constexpr FlagKeyword kFastMathKeywords[] = {
    {fast_math::kReassociate, " reassoc"}, {fast_math::kNoNans, " nnan"},     {fast_math::kNoInfinities, " ninf"},
    {fast_math::kNoSignedZeros, " nsz"},   {fast_math::kReciprocal, " arcp"}, {fast_math::kContract, " contract"},
    {fast_math::kApproximate, " afn"}};

constexpr const char* kFloatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                            "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
constexpr const char* kIntegerPredicates[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
constexpr const char* kRmwOperations[] = {
    "xchg",      "add",       "sub",      "and",      "nand",     "or",          "xor",        "max",
    "min",       "umax",      "umin",     "fadd",     "fsub",     "fmax",        "fmin",       "uinc_wrap",
    "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum"};
static_assert(std::size(kRmwOperations) == size_t(RmwOperation::Count));

std::string formatKeyword(llvm::ArrayRef<const char*> keywords, unsigned index) {
  return std::string(" ") + (index < keywords.size() ? keywords[index] : "<invalid>");
}

std::string formatFlags(uint16_t flags, llvm::ArrayRef<FlagKeyword> keywords) {
  std::string text;
  for (const auto& [mask, keyword] : keywords)
    if ((flags & mask) != 0) text += keyword;
  return text;
}

/// Returns the opcode, with the keywords that precede and follow it.
std::string formatMnemonic(const Operation& operation) {
  using enum Opcode;
  std::string text = operation.hasFlag(flag::kMustTail) ? "musttail "
                     : operation.hasFlag(flag::kTail)   ? "tail "
                                                        : "";
  text += getKeyword(operation.opcode);
  if (isOneOf<Load, Store>(operation.opcode) && operation.ordering != llvm::AtomicOrdering::NotAtomic)
    text += " atomic";
  uint16_t flags = operation.flags;
  if (operation.opcode == GetElementPtr && operation.hasFlag(flag::kNoSignedWrap)) {
    flags &= ~flag::kNoSignedWrap;
    if (!operation.hasFlag(flag::kInBounds)) text += " nusw";
  }
  text += formatFlags(flags, kFlagKeywords);
  text += operation.fastMathFlags == fast_math::kAll ? " fast"
                                                     : formatFlags(operation.fastMathFlags, kFastMathKeywords);
  switch (operation.opcode) {
    case ICmp:
      return text + formatKeyword(kIntegerPredicates, unsigned(operation.predicate) - unsigned(Predicate::Eq));
    case FCmp: return text + formatKeyword(kFloatPredicates, unsigned(operation.predicate));
    case AtomicRmw: return text + formatKeyword(kRmwOperations, unsigned(operation.rmwOperation));
    default: return text;
  }
}

std::string formatCallingConvention(CallingConvention convention) {
  using enum CallingConvention;
  switch (convention) {
    case C: return "";
    case Fast: return " fastcc";
    case Cold: return " coldcc";
    case SpirFunction: return " spir_func";
    case SpirKernel: return " spir_kernel";
    case AmdgpuVs: return " amdgpu_vs";
    case AmdgpuGs: return " amdgpu_gs";
    case AmdgpuPs: return " amdgpu_ps";
    case AmdgpuCs: return " amdgpu_cs";
    case AmdgpuKernel: return " amdgpu_kernel";
    case AmdgpuHs: return " amdgpu_hs";
    case AmdgpuLs: return " amdgpu_ls";
    case AmdgpuEs: return " amdgpu_es";
    case AmdgpuGfx: return " amdgpu_gfx";
    case AmdgpuCsChain: return " amdgpu_cs_chain";
    case AmdgpuCsChainPreserve: return " amdgpu_cs_chain_preserve";
    case AmdgpuGfxWholeWave: return " amdgpu_gfx_whole_wave";
  }
  return " cc" + std::to_string(unsigned(convention));
}

}  // namespace

std::string Formatter::formatCall(const Operation& call) {
  std::string text = formatAttributes(call.attributes->result);
  const bool showsSignature = call.elementType != nullptr && call.elementType->isVarArg;
  text += ' ' + formatType(showsSignature ? *call.elementType : *call.type);
  text += ' ' + formatValue(*call.getCallee()) + '(';
  for (const auto [index, argument] : llvm::enumerate(call.getArguments())) {
    text += (index == 0 ? "" : ", ") + formatType(*argument->type);
    text += formatAttributes(call.attributes->getParameter(index));
    text += ' ' + formatValue(*argument);
  }
  text += ')';
  llvm::SmallVector<std::string, 1> bundles;
  for (const OperandBundle& bundle : body_->getBundles(call))
    if (bundle.call == &call)
      bundles.push_back(formatString(bundle.tag) + '(' + formatOperands(bundle.operands) + ')');
  if (!bundles.empty()) text += " [ " + llvm::join(bundles, ", ") + " ]";
  return text.substr(1);
}

/// Returns the text that follows the mnemonic, up to the memory fields.
std::string Formatter::formatOperationOperands(const Operation& operation) {
  using enum Opcode;
  const Opcode opcode = operation.opcode;
  const llvm::ArrayRef<const Value*> operands = operation.getOperands();
  const llvm::ArrayRef<uint32_t> indices = operation.getIndices();
  const auto formatLabel = [&](uint32_t block) { return "label %" + formatBlockName(block); };
  std::string text;
  const auto appendItem = [&](const std::string& item) { text += (text.empty() ? "" : ", ") + item; };

  if (opcode == Ret && operands.empty()) return "void";
  if (opcode == Phi) {
    for (const auto [operand, block] : llvm::zip(operands, indices))
      appendItem("[ " + formatValue(*operand) + ", %" + formatBlockName(block) + " ]");
    return formatType(*operation.type) + ' ' + text;
  }
  if (opcode == Switch) {
    text = formatOperand(*operands[0]) + ", " + formatLabel(indices[0]) + " [";
    for (const auto [operand, block] : llvm::zip(operands.drop_front(), indices.drop_front()))
      text += "\n    " + formatOperand(*operand) + ", " + formatLabel(block);
    return text + "\n  ]";
  }
  if ((isBinaryOperator(opcode) || isOneOf<ICmp, FCmp>(opcode)) && !operation.isConstant &&
      operands[0]->type == operands[1]->type) {
    appendItem(formatOperand(*operands[0]));
    appendItem(formatValue(*operands[1]));
    return text;
  }

  if (isOneOf<Load, LandingPad>(opcode)) appendItem(formatType(*operation.type));
  if (isOneOf<Alloca, GetElementPtr>(opcode)) appendItem(formatType(*operation.elementType));
  const bool hasDefaultCount =
      opcode == Alloca && operands[0]->type->isInteger(32) && findSplatInteger(*operands[0]) == 1;
  if (isCall(opcode))
    appendItem(formatCall(operation));
  else if (!operands.empty() && !hasDefaultCount)
    appendItem(formatOperands(operands));
  for (const uint32_t index : indices)
    appendItem(isTerminator(opcode) ? formatLabel(index) : std::to_string(index));
  if (opcode == VaArg) appendItem(formatType(*operation.type));
  if (isCast(opcode)) text += " to " + formatType(*operation.type);
  return text;
}

std::string Formatter::formatMemoryFields(const Operation& operation) const {
  using enum Opcode;
  std::string text;
  if (operation.syncScope != 0) text += " syncscope(" + formatString(body_->syncScopes[operation.syncScope]) + ')';
  for (const llvm::AtomicOrdering ordering :
       std::array<llvm::AtomicOrdering, 2>{operation.ordering, operation.failureOrdering})
    if (ordering != llvm::AtomicOrdering::NotAtomic) text = text + ' ' + llvm::toIRString(ordering);
  if (isOneOf<Alloca, Load, Store, CmpXchg, AtomicRmw>(operation.opcode))
    text += ", align " + std::to_string(operation.alignment.value());
  if (operation.opcode == Alloca && operation.type->addressSpace != 0)
    text += ", addrspace(" + std::to_string(operation.type->addressSpace) + ')';
  return text;
}

std::string Formatter::formatOperation(const Operation& operation) {
  const std::string mnemonic = formatMnemonic(operation) + formatCallingConvention(operation.callingConvention);
  const std::string operands = formatOperationOperands(operation);
  if (operation.isConstant) return mnemonic + " (" + operands + ')';
  return mnemonic + (operands.empty() ? "" : " ") + operands + formatMemoryFields(operation);
}

std::string Formatter::formatInstruction(const Operation& instruction) {
  const std::string text = formatOperation(instruction);
  return instruction.type->isVoid() || instruction.isConstant ? text : formatValue(instruction) + " = " + text;
}

std::string Formatter::formatHeader(const Function& function) {
  std::string text = (function.isDefinition ? "define" : "declare") + formatLinkage(function) +
                     formatCallingConvention(function.callingConvention) +
                     formatAttributes(function.attributes->result);
  text += ' ' + formatType(*function.valueType->getReturnType());
  text += ' ' + formatValue(function) + '(';
  const llvm::ArrayRef<const Type*> types = function.valueType->getParameterTypes();
  for (size_t i = 0; i < types.size(); ++i) {
    text += (i == 0 ? "" : ", ") + formatType(*types[i]);
    text += formatAttributes(function.attributes->getParameter(i));
    if (body_ != nullptr) text += ' ' + formatValue(body_->arguments[i]);
  }
  if (function.valueType->isVarArg) text += types.empty() ? "..." : ", ...";
  return text + ')';
}

BodyListing Formatter::formatBody(const std::string& header) {
  BodyListing listing{.lines = {header + " {"}};
  uint32_t block = 0;
  bool startsBlock = true;
  for (const Operation* instruction : body_->instructions) {
    // LLVM omits the number of the entry block.
    if (startsBlock && (block != 0 || body_->blockNames.contains(0)))
      listing.lines.push_back(formatBlockName(block) + ':');
    listing.lineIndices.push_back(uint32_t(listing.lines.size()));
    std::string text = "  " + formatInstruction(*instruction);
    text += formatSuffix(*instruction);
    for (const llvm::StringRef line : llvm::split(text, '\n')) listing.lines.push_back(line.str());
    startsBlock = isTerminator(instruction->opcode);
    if (startsBlock) ++block;
  }
  listing.lines.emplace_back("}");
  return listing;
}

BodyListing printBody(const Body& body) {
  Formatter formatter(body.module, &body);
  return formatter.formatBody(formatter.formatHeader(body.function));
}

std::string formatInstruction(const Body& body, const Operation& instruction) {
  const std::string text = Formatter(body.module, &body).formatInstruction(instruction);
  const size_t lineEnd = text.find('\n');
  return lineEnd == std::string::npos ? text : text.substr(0, lineEnd) + " ... ]";
}

}  // namespace riptide::source
