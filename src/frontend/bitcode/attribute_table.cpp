#include "frontend/bitcode/attribute_table.h"

#include "frontend/bitcode/encodings.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::source::bitcode {
namespace {

// The positions of groups. Parameter i has position i + 1.
constexpr uint32_t kResultPosition = 0, kFunctionPosition = UINT32_MAX;

/// The attributes whose type older bitcode leaves to the pointee of the parameter.
constexpr AttributeKind kImplicitlyTypedKinds[] = {AttributeKind::ByVal, AttributeKind::StructRet,
                                                   AttributeKind::InAlloca};

enum class Encoding : uint64_t { Flag, Integer, Key = 3, KeyAndValue, ImplicitType, Type, Range, RangeList };

bool hasImplicitType(const AttributeSet& set, AttributeKind kind) {
  return set.contains(kind) && set.getType(kind) == nullptr;
}

bool hasImplicitTypes(const AttributeSet& set) {
  return llvm::any_of(kImplicitlyTypedKinds, [&](AttributeKind kind) { return hasImplicitType(set, kind); });
}

/// The top byte of `bits` is a version. Two bits for each kind of memory follow from bit 0: arguments,
/// inaccessible and other in version 0; then arguments, inaccessible, errno, other and two of target memory.
uint64_t decodeMemoryEffects(uint64_t bits) {
  constexpr unsigned kVersionShift = 56, kLastVersion = 2;
  const uint64_t version = bits >> kVersionShift;
  if (version > kLastVersion) throwUnknownCode("version of the memory attribute", version);
  const uint64_t effects = checkFlags(bits & llvm::maskTrailingOnes<uint64_t>(kVersionShift),
                                      version == 0 ? 0x3f : 0xfff, "memory effects");
  const auto getEffect = [&](unsigned index) { return effects >> 2 * index & 3; };
  return getEffect(0) * memory_effect::kReadsArguments |
         (getEffect(1) | getEffect(4) | getEffect(5)) * memory_effect::kReadsInaccessible |
         (getEffect(2) | getEffect(3)) * memory_effect::kReadsOther;
}

bool isValidEncoding(Encoding encoding, AttributeKind kind) {
  switch (getPayload(kind)) {
    case AttributePayload::None: return encoding == Encoding::Flag;
    case AttributePayload::Ignored:
      return isOneOf<Encoding::Flag, Encoding::Integer, Encoding::RangeList>(encoding);
    case AttributePayload::Type:
      return encoding == Encoding::Type || (isOneOf<Encoding::Flag, Encoding::ImplicitType>(encoding) &&
                                            llvm::is_contained(kImplicitlyTypedKinds, kind));
    case AttributePayload::Range: return encoding == Encoding::Range;
    default: return encoding == Encoding::Integer;
  }
}

/// Returns nothing for an alignment or a size of 0, which states nothing.
std::optional<Attribute> readAttribute(Record& record, const TypeList& types, ValuePool& pool) {
  const auto encoding = Encoding(checkIndex(record.readOperand(), 9, "the attribute encoding"));
  Attribute attribute;
  if (encoding == Encoding::Key || encoding == Encoding::KeyAndValue) {
    attribute.key = record.readNullTerminatedString(pool.arena);
    if (encoding == Encoding::KeyAndValue) attribute.value = record.readNullTerminatedString(pool.arena);
    return attribute;
  }

  const uint64_t code = record.readOperand();
  if (code == 0 || code > uint64_t(kLastBitcodeAttribute)) throwUnknownCode("attribute kind", code);
  attribute.kind = AttributeKind(code);
  if (!isValidEncoding(encoding, attribute.kind))
    throwInvalidIr("the attribute '" + attribute.getName() + "' has the unknown encoding " +
                   llvm::Twine(uint64_t(encoding)));
  if (encoding == Encoding::Integer) {
    const uint64_t integer = record.readOperand();
    switch (getPayload(attribute.kind)) {
      case AttributePayload::Ignored: break;
      case AttributePayload::Memory: attribute.integer = decodeMemoryEffects(integer); break;
      case AttributePayload::Denormals: attribute.integer = checkFlags(integer, 0xff, "denormal modes"); break;
      default:
        if (integer == 0) return std::nullopt;
        attribute.integer = integer;
    }
  } else if (encoding == Encoding::Type) {
    attribute.type = types.readEntry(record).type;
  } else if (encoding == Encoding::Range) {
    attribute.type = pool.types.getInteger(record.readOperand());
    const RangeBounds bounds = readRange(record, attribute.type->bitWidth);
    attribute.integer = bounds.lower;
    attribute.upperBound = bounds.upper;
  } else if (encoding == Encoding::RangeList) {
    const uint64_t rangeCount = record.readOperand();
    const uint64_t bitWidth = record.readOperand();
    for (uint64_t i = 0; i < rangeCount; ++i) readRange(record, bitWidth);
  }
  return attribute;
}

/// Decodes the bit mask of LLVM 3.2 and earlier.
AttributeSet decodeAttributeMask(uint64_t mask, Arena& arena) {
  using enum AttributeKind;
  // clang-format off
  static constexpr std::pair<unsigned, AttributeKind> kKindsByBit[] = {
      {0, ZExt}, {1, SExt}, {2, NoReturn}, {3, InReg}, {4, StructRet}, {5, NoUnwind}, {6, NoAlias}, {7, ByVal},
      {8, Nest}, {9, ReadNone}, {10, ReadOnly}, {11, NoInline}, {12, AlwaysInline}, {13, OptimizeForSize},
      {14, StackProtect}, {15, StackProtectReq}, {32, NoCapture}, {33, NoRedZone}, {34, NoImplicitFloat},
      {35, Naked}, {36, InlineHint}, {40, ReturnsTwice}, {41, UwTable}, {42, NonLazyBind}, {43, SanitizeAddress},
      {44, MinSize}, {45, NoDuplicate}, {46, StackProtectStrong}, {47, SanitizeThread}, {48, SanitizeMemory},
      {49, NoBuiltin}, {50, Returned}, {51, Cold}};
  // clang-format on
  checkFlags(mask, llvm::maskTrailingOnes<uint64_t>(52), "attribute bits");
  llvm::SmallVector<Attribute, 8> attributes;
  for (const auto& [bit, kind] : kKindsByBit)
    if ((mask >> bit & 1) != 0) attributes.push_back({.kind = kind});
  if (const uint64_t bytes = mask >> 16 & 0xffff) attributes.push_back({.kind = Alignment, .integer = bytes});
  if (const llvm::MaybeAlign alignment = decodeAlignment(mask >> 37 & 7))
    attributes.push_back({.kind = StackAlignment, .integer = alignment->value()});
  return {attributes, arena};
}

}  // namespace

void AttributeTable::decodeGroupBlock(BlockCursor& cursor, const TypeList& types, ValuePool& pool) {
  llvm::SmallVector<Attribute, 48> attributes;
  for (Record record; cursor.readRecord(record);) {
    if (record.getCode<AttributeCode>() != AttributeCode::Group)
      throwUnknownCode("attribute group record code", record.code);
    // Ids are dense, and a record is longer than a byte.
    const uint64_t id =
        checkIndex(record.readOperand(), cursor.getExtent().getBitCount() / 8, "the attribute group id");
    const uint32_t position = checkUint32(record.readOperand(), "the attribute position");
    attributes.clear();
    while (!record.isAtEnd())
      if (const std::optional<Attribute> attribute = readAttribute(record, types, pool))
        attributes.push_back(*attribute);
    if (id >= groups_.size()) groups_.resize(id + 1);
    groups_[id] = {true, position, {attributes, pool.arena}};
  }
}

void AttributeTable::decodeListBlock(BlockCursor& cursor, ValuePool& pool) {
  llvm::SmallVector<Group, 16> groups;
  for (Record record; cursor.readRecord(record);) {
    const auto code = record.getCode<AttributeCode>();
    if (code != AttributeCode::List && code != AttributeCode::ListOld)
      throwUnknownCode("attribute list record code", record.code);
    groups.clear();
    while (!record.isAtEnd()) {
      const uint64_t operand = record.readOperand();
      if (code == AttributeCode::ListOld)
        groups.push_back({true, checkUint32(operand, "the attribute position"),
                          decodeAttributeMask(record.readOperand(), pool.arena)});
      else if (operand < groups_.size() && groups_[operand].isDefined)
        groups.push_back(groups_[operand]);
      else
        throwOutOfRange("the attribute group id", operand);
    }
    appendList(groups, pool);
  }
}

void AttributeTable::accountParameters(uint64_t count) {
  remainingParameterCount_ -= checkIndex(count, remainingParameterCount_ + 1, "the attribute position");
}

void AttributeTable::appendList(llvm::ArrayRef<Group> groups, ValuePool& pool) {
  uint32_t parameterCount = 0;
  for (const Group& group : groups)
    if (group.position != kFunctionPosition && !group.attributes.empty())
      parameterCount = std::max(parameterCount, group.position);
  accountParameters(parameterCount);
  AttributeSet* parameters = pool.arena.Allocate<AttributeSet>(parameterCount);
  std::uninitialized_default_construct_n(parameters, parameterCount);
  auto* list = new (pool.arena) AttributeList{.parameters = {parameters, parameterCount}};

  List& entry = lists_.emplace_back(List{list});
  for (const Group& group : groups) {
    if (group.attributes.empty()) continue;
    AttributeSet& set = group.position == kFunctionPosition ? list->function
                        : group.position == kResultPosition ? list->result
                                                            : parameters[group.position - 1];
    if (!set.empty())
      throwInvalidIr("an attribute list has two groups for position " + llvm::Twine(group.position));
    set = group.attributes;
    entry.hasImplicitTypes |= hasImplicitTypes(set);
  }
  if (hasImplicitTypes(list->function) || hasImplicitTypes(list->result))
    throwInvalidIr("a byval, sret or inalloca attribute is not on a parameter");
}

const AttributeList* addImplicitTypes(const AttributeList& list, llvm::ArrayRef<const TypeEntry*> argumentTypes,
                                      llvm::StringRef asmConstraints, ValuePool& pool) {
  /// Bounds the cost of copying a set for each of its uses.
  constexpr size_t kMaxAttributeCount = 128;
  if (list.parameters.size() > argumentTypes.size())
    throwOutOfRange("the attribute position", list.parameters.size());
  llvm::SmallVector<AttributeSet, 8> parameters(list.parameters);
  const auto addPointee = [&](size_t index, AttributeKind kind) {
    checkIndex(index, argumentTypes.size(), "the inline assembly operand");
    if (index >= parameters.size()) parameters.resize(index + 1);
    checkIndex(parameters[index].getAll().size(), kMaxAttributeCount, "the attribute count");
    llvm::SmallVector<Attribute, 8> attributes(parameters[index].getAll());
    attributes.push_back({.kind = kind, .type = TypeEntry::getPointee(argumentTypes[index]).type});
    parameters[index] = {attributes, pool.arena};
  };

  for (size_t index = 0; index < list.parameters.size(); ++index)
    for (const AttributeKind kind : kImplicitlyTypedKinds)
      if (hasImplicitType(parameters[index], kind)) addPointee(index, kind);

  // Inputs and indirect outputs have arguments. Direct outputs, clobbers and labels have none.
  size_t index = 0;
  for (const llvm::StringRef constraint : llvm::split(asmConstraints, ',')) {
    const bool isIndirect = constraint.starts_with("*") || constraint.starts_with("=*");
    if (isIndirect && !list.getParameter(index).contains(AttributeKind::ElementType))
      addPointee(index, AttributeKind::ElementType);
    if (isIndirect || constraint.find_first_of("=~!") != 0) ++index;
  }
  return new (pool.arena) AttributeList{list.function, list.result, pool.copyArray<AttributeSet>(parameters)};
}

}  // namespace riptide::source::bitcode
