// Validates the module level: constant expressions, globals and module flags.
#include "frontend/source/metadata_reader.h"
#include "frontend/validate/call_rules.h"
#include "frontend/validate/check_rule.h"
#include "frontend/validate/operation_types.h"
#include "frontend/validate/validate.h"

namespace riptide::source {
namespace {

void validateLinkage(const Global& global) {
  using enum Linkage;
  if (global.isDefinition)
    checkRule(global.linkage != ExternalWeak, "a definition cannot have extern_weak linkage");
  else
    checkRule(isOneOf<External, ExternalWeak>(global.linkage),
              "a declaration must have external or extern_weak linkage");
  checkRule(!global.hasLocalLinkage() || global.visibility == Visibility::Default,
            "a global with internal or private linkage must have default visibility");
  const bool isVariable = global.opcode == Opcode::Variable;
  checkRule(global.linkage != Appending || (isVariable && global.valueType->isArray()),
            "only an array variable can have appending linkage");
  checkRule(global.linkage != Common ||
                (isVariable && !global.isReadOnly && global.initializer != nullptr && global.initializer->isZero()),
            "only a writable variable with a zero initialiser can have common linkage");
}

/// Checks llvm.global_ctors or llvm.global_dtors. Old producers omit the third member of an entry.
void validateConstructorList(const Global& list) {
  const Type* entry = list.valueType->getMemberType();
  const llvm::ArrayRef<const Type*> members = entry->subtypes;
  checkRule(entry->isStruct() && (members.size() == 2 || members.size() == 3) && members[0]->isInteger(32) &&
                members[1]->isPointer() && members[1]->addressSpace == 0 && members.back()->isPointer(),
            "an entry has type {}, expected { i32, ptr, ptr }", entry);
}

/// Checks llvm.used or llvm.compiler.used.
void validateUsedList(const Global& list) {
  using enum Opcode;
  checkRule(list.valueType->getMemberType()->isPointer() &&
                (list.initializer->opcode == Aggregate || list.valueType->memberCount == 0),
            "the initialiser is not an array of the addresses of globals");
  for (auto [index, member] : llvm::enumerate(list.initializer->getOperands())) {
    const Value* base = member;
    while (isOneOf<BitCast, AddrSpaceCast, GetElementPtr>(base->opcode)) base = base->getOperand(0);
    checkRule(llvm::isa<Global>(base), "member {} is not the address of a global", index + 1);
  }
}

void validateVariable(const Global& variable) {
  const Type* type = variable.valueType;
  checkRule(isDataType(*type) && !type->isScalable, "a variable cannot have the type {}", type);
  if (!variable.isDefinition) return;
  checkRule(variable.initializer->type == type, "the initialiser has type {}, expected {}",
            variable.initializer->type, type);
  checkRule(type->isSized, "a definition needs a type with a size of at most 2^60 bytes, not {}", type);
  checkRule(llvm::isUIntN(variable.type->indexBitWidth, type->allocSize),
            "the size of {} bytes does not fit in address space {}", type->allocSize, variable.getAddressSpace());

  const bool isConstructorList = variable.name == "llvm.global_ctors" || variable.name == "llvm.global_dtors";
  if (!isConstructorList && variable.name != "llvm.used" && variable.name != "llvm.compiler.used") return;
  checkRule(variable.linkage == Linkage::Appending, "this variable must have appending linkage");
  if (isConstructorList)
    validateConstructorList(variable);
  else
    validateUsedList(variable);
}

/// Searches the aliasees depth-first, through constants and other aliases. Visits each value once per module.
class AliasValidator {
 public:
  void validateAlias(const Global& alias) {
    checkRule(alias.isDefinition, "an alias must have an aliasee");
    const Value& aliasee = *alias.initializer;
    checkRule(aliasee.type == alias.type, "the aliasee has type {}, expected {}", aliasee.type, alias.type);
    checkRule(llvm::isa<Global, Operation>(aliasee), "the aliasee is not a global or a constant expression");
    pushValue(alias);
    while (!stack_.empty()) {
      auto& [value, remainingOperands] = stack_.back();
      if (remainingOperands.empty()) {
        isOnStack_[value] = false;
        stack_.pop_back();
        continue;
      }
      const Value& operand = *remainingOperands.consume_front();
      if (const auto* target = llvm::dyn_cast<Global>(&operand)) checkTarget(*target, *value);
      pushValue(operand);
    }
  }

 private:
  static void checkTarget(const Global& target, const Value& user) {
    const auto* alias = llvm::dyn_cast<Global>(&user);
    if (alias != nullptr && alias->linkage == Linkage::AvailableExternally)
      checkRule(target.linkage == alias->linkage, "the aliasee {} is not available_externally", &target);
    else
      checkRule(target.isDefinedForLinker(), "the aliasee {} is not a definition", &target);
    checkRule(target.opcode != Opcode::Alias || !isOneOf<Linkage::WeakAny, Linkage::LinkOnceAny>(target.linkage),
              "the aliasee {} is an alias that the linker may replace", &target);
  }

  void pushValue(const Value& value) {
    const auto [entry, isNew] = isOnStack_.try_emplace(&value, true);
    checkRule(isNew || !entry->second, "aliases form a cycle");
    if (!isNew) return;
    const auto* alias = value.opcode == Opcode::Alias ? llvm::cast<Global>(&value) : nullptr;
    const bool hasAliasee = alias != nullptr && alias->initializer != nullptr;
    stack_.emplace_back(&value, hasAliasee ? llvm::ArrayRef(alias->initializer) : value.getOperands());
  }

  llvm::DenseMap<const Value*, bool> isOnStack_;  // has an entry for each visited value
  llvm::SmallVector<std::pair<const Value*, llvm::ArrayRef<const Value*>>> stack_;
};

void validateGlobals(const SourceModule& module) {
  llvm::DenseSet<llvm::StringRef> names(module.globals.size());
  AliasValidator aliasValidator;
  for (const Global* global : module.globals) {
    try {
      const auto* function = llvm::dyn_cast<Function>(global);
      // Text may call an undeclared intrinsic with several signatures, each of which gets a declaration.
      const bool mayShareName = global->name.empty() || (function != nullptr && function->hasIntrinsicName());
      checkRule(mayShareName || names.insert(global->name).second, "another global has the same name");
      validateLinkage(*global);
      if (function != nullptr) {
        validateSignature(*function);
        continue;
      }
      checkRule(global->isDefinition == (global->initializer != nullptr), "a definition must have an initialiser");
      if (global->isDefinition) checkHasAddress(*global->initializer);
      if (global->opcode == Opcode::Variable) validateVariable(*global);
      if (global->opcode == Opcode::Alias) aliasValidator.validateAlias(*global);
    } catch (const InvalidIr& error) {
      throwInvalidIr(formatMessage("in {}: ", {global}) + error.what(), global->position);
    }
  }
}

/// The first operand of a module flag, which tells a linker how to merge it.
enum class FlagBehavior : uint8_t { Error = 1, Warning, Require, Override, Append, AppendUnique, Max, Min };

void validateModuleFlags(const SourceModule& module) {
  const NamedMetadata* entries = module.findNamedMetadata("llvm.module.flags");
  if (entries == nullptr) return;
  MetadataReader reader(module);
  llvm::SmallDenseSet<llvm::StringRef, 16> names;
  for (const auto [entry, flag] : llvm::zip_equal(entries->operands, reader.readModuleFlags())) {
    using enum FlagBehavior;
    const Number* code = reader.findInteger(reader.getOperands(entry)[0]);
    checkRule(code != nullptr && code->low >= int64_t(Error) && code->low <= int64_t(Min),
              "the module flag '{}' has an invalid behaviour", flag.name);
    const auto behavior = FlagBehavior(code->low);
    checkRule(behavior == Require || names.insert(flag.name).second, "the module flag '{}' occurs twice",
              flag.name);
    checkRule(!isOneOf<Max, Min>(behavior) || reader.findInteger(flag.value) != nullptr,
              "the module flag '{}' must have an integer value", flag.name);
    checkRule(
        !isOneOf<Require, Append, AppendUnique>(behavior) || reader.getNode(flag.value).kind == MetadataKind::Tuple,
        "the module flag '{}' must have a tuple as its value", flag.name);
  }
}

}  // namespace

void validateModule(const SourceModule& module) {
  validateExpressions(module.pool);
  validateGlobals(module);
  validateModuleFlags(module);
}

}  // namespace riptide::source
