// Each rule applies to both sides:
//  1. Constants with operands are folded by LLVM's constructors, as they are in LLVM's reader.
//  2. An undefined element of a shuffle mask is poison, because LLVM does not store which it was.
//  3. A call of an intrinsic has the base name, the default calling convention and no `tail`. LLVM recomputes the
//     type suffixes, and its upgrades create new calls.
//  4. Declarations of intrinsics are omitted, because LLVM's upgrades add, remove and reorder them.
//  5. `nocapture` and `captures` are omitted, because LLVM converts one to the other, and no pass reads either.
//  6. The producer is omitted, because an llvm::Module does not record it.
//  7. The body of a function that calls an unknown intrinsic is omitted: it cannot be compiled, and LLVM may have
//     upgraded the call.
//  8. The attachments and module flags in the lists below are omitted. LLVM upgrades or drops them, and no pass
//  reads
//     them.
//  9. Aliases precede ifuncs, because an llvm::Module has a list for each.
// 10. A conversion from an integer has no fast-math flags, which LLVM 22 ignores in bitcode.
#include "normalize.h"

#include "fold_constants.h"
#include "frontend/print/print.h"
#include "frontend/source/metadata_reader.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::check_reader {
namespace {

using namespace source;

constexpr llvm::StringLiteral kOmittedAttachments[] = {"tbaa", "prof"};
constexpr llvm::StringLiteral kOmittedFlagPrefixes[] = {"PIC Level", "PIE Level", "Objective-C",
                                                        "Swift",     "branch-",   "sign-return-address"};

void omitModuleFlags(SourceModule& module) {
  const auto flags = std::ranges::find(module.namedMetadata, "llvm.module.flags", &NamedMetadata::name);
  if (flags == module.namedMetadata.end()) return;
  MetadataReader reader(module);
  llvm::SmallVector<MetadataRef> keptEntries;
  for (const auto [entry, flag] : llvm::zip(flags->operands, reader.readModuleFlags())) {
    const auto isPrefix = [name = flag.name](llvm::StringRef prefix) { return name.starts_with(prefix); };
    if (llvm::none_of(kOmittedFlagPrefixes, isPrefix)) keptEntries.push_back(entry);
  }
  flags->operands = module.pool.copyArray<MetadataRef>(keptEntries);
}

void omitAttachments(Operation& instruction, Body& body) {
  const auto attachments =
      llvm::MutableArrayRef(body.attachments).slice(instruction.firstAttachment, instruction.attachmentCount);
  const auto isOmitted = [](const Attachment& attachment) {
    return llvm::is_contained(kOmittedAttachments, attachment.kind);
  };
  instruction.attachmentCount = uint16_t(llvm::remove_if(attachments, isOmitted) - attachments.begin());
}

bool callsUnknownIntrinsic(const Operation* instruction) {
  const Function* callee = isCall(instruction->opcode) ? getCalledFunction(*instruction) : nullptr;
  return callee != nullptr && callee->hasIntrinsicName() && callee->intrinsic == intrinsic::not_intrinsic;
}

const Value* normalizeMask(const Value& mask, ValuePool& pool) {
  if (mask.opcode != Opcode::Aggregate && !mask.isUndefOrPoison()) return &mask;
  if (mask.isUndefOrPoison()) return pool.createPoison(mask.type);
  llvm::SmallVector<const Value*> elements(mask.getOperands());
  for (const Value*& element : elements)
    if (element->isUndefOrPoison()) element = pool.createPoison(element->type);
  return pool.createAggregate(mask.type, elements);
}

void normalizeBody(Body& body, ConstantFolder& folder) {
  if (llvm::any_of(body.instructions, callsUnknownIntrinsic)) body.instructions.clear();
  for (Operation* instruction : body.instructions) {
    omitAttachments(*instruction, body);
    for (const Value*& operand : llvm::MutableArrayRef(instruction->operands, instruction->operandCount))
      operand = folder.foldConstant(operand);
    if (isOneOf<Opcode::UiToFp, Opcode::SiToFp>(instruction->opcode)) instruction->fastMathFlags = 0;
    if (instruction->opcode == Opcode::ShuffleVector)
      instruction->operands[2] = normalizeMask(*instruction->operands[2], body.pool);
    if (getIntrinsic(*instruction) == intrinsic::not_intrinsic) continue;
    // An upgrade may have created the callee.
    const_cast<Function*>(getCalledFunction(*instruction))->name = getBaseName(*instruction);
    instruction->callingConvention = CallingConvention::C;
    instruction->flags &= ~flag::kTail;
  }
}

std::string removeWord(llvm::StringRef text, llvm::StringRef word) {
  return llvm::join(llvm::split(text, word), "");
}

}  // namespace

std::string printNormalizedModule(frontend::ModuleReader& reader) {
  SourceModule& module = reader.getModule();
  ConstantFolder folder(module.pool);
  for (Global* global : module.globals)
    if (global->initializer != nullptr) global->initializer = folder.foldConstant(global->initializer);
  std::erase_if(module.functions,
                [](const Function* function) { return function->hasIntrinsicName() && !function->isDefinition; });
  module.producer = {};
  omitModuleFlags(module);
  llvm::sort(module.aliases, [](const Global* a, const Global* b) {
    return std::pair(a->opcode, a->id) < std::pair(b->opcode, b->id);
  });
  std::optional<ConstantFolder> bodyFolder;
  const std::string dump = printModule(module, [&](const Function& function) {
    std::unique_ptr<Body> body = reader.readBody(function, /*keepsNames=*/true);
    normalizeBody(*body, bodyFolder.emplace(body->pool));
    return body;
  });
  return removeWord(removeWord(dump, " nocapture"), " captures");
}

}  // namespace riptide::check_reader
