// Parses attributes, and combines them with the groups that a function or a call names.
#include "frontend/text/parser.h"

namespace riptide::source::text {
namespace {

/// A merge copies a group, which many calls may name. Trades accepted input for the time and memory of each.
constexpr size_t kMaxMergedAttributeCount = 256;

/// The index of each is its read bit and its write bit.
constexpr std::string_view kAccessKinds[] = {"none", "read", "write", "readwrite"};
/// Indexed by llvm::DenormalMode::DenormalModeKind.
constexpr std::string_view kDenormalModes[] = {"ieee", "preservesign", "positivezero", "dynamic"};

struct MemoryLocation {
  std::string_view name;
  uint64_t readEffect;  // the write effect is the next bit
};

constexpr MemoryLocation kMemoryLocations[] = {{"argmem", memory_effect::kReadsArguments},
                                               {"inaccessiblemem", memory_effect::kReadsInaccessible},
                                               {"errnomem", memory_effect::kReadsOther},
                                               {"target_mem0", memory_effect::kReadsInaccessible},
                                               {"target_mem1", memory_effect::kReadsInaccessible}};

}  // namespace

AttributeSet Parser::parseNonEmptyAttributeSet() {
  llvm::SmallVector<Attribute, 32> attributes;
  while (isAtAttribute()) attributes.push_back(parseAttribute());
  return {attributes, pool_.arena};
}

void Parser::parseFunctionAttributes(FunctionAttributes& result) {
  while (true) {
    if (isAt(TokenKind::Hash) && getToken().isNumbered) {
      result.groups.push_back(uint32_t(getToken().value));
      advance();
    } else if (isAtAttribute() && !isAt("align")) {
      result.attributes.push_back(parseAttribute());
    } else {
      return;
    }
  }
}

Attribute Parser::parseAttribute() {
  Attribute attribute;
  if (isAt(TokenKind::String)) {
    attribute.key = parseString();
    if (consume(TokenKind::Equal)) attribute.value = parseString();
    return attribute;
  }
  attribute.kind = expectValue<AttributeKind>(TokenKind::Attribute, "an attribute");
  const AttributePayload payload = getPayload(attribute.kind);
  if (payload == AttributePayload::Ignored && isAt(TokenKind::LeftParen)) skipBrackets(TokenKind::LeftParen);
  if (payload == AttributePayload::None || payload == AttributePayload::Ignored) return attribute;
  if (payload == AttributePayload::Alignment && !isAt(TokenKind::LeftParen)) {
    consume(TokenKind::Equal);  // in a group
    attribute.integer = parseUnsigned();
    return attribute;
  }

  expect(TokenKind::LeftParen);
  switch (payload) {
    case AttributePayload::Type: attribute.type = parseType(); break;
    case AttributePayload::Memory: attribute.integer = parseMemoryEffects(); break;
    case AttributePayload::Range: parseRange(attribute); break;
    case AttributePayload::Denormals: attribute.integer = parseDenormalModes(); break;
    default: attribute.integer = parseUnsigned();
  }
  expect(TokenKind::RightParen);
  return attribute;
}

void Parser::parseRange(Attribute& attribute) {
  attribute.type = parseType();
  const Number* lowerBound = parseInteger(attribute.type);
  expect(TokenKind::Comma);
  const Number* upperBound = parseInteger(attribute.type);
  if (attribute.type->bitWidth > 64) return;
  attribute.integer = lowerBound->getUnsigned();
  attribute.upperBound = upperBound->getUnsigned();
}

/// Returns the index of the current token in `words`.
uint64_t Parser::parseChoice(llvm::ArrayRef<std::string_view> words) {
  for (size_t i = 0; i < words.size(); ++i)
    if (consume(words[i])) return i;
  std::string description;
  for (const std::string_view word : words)
    description += (description.empty() ? "one of '" : ", '") + std::string(word) + '\'';
  throwExpected(description);
}

/// Consumes `name` and a colon, with or without a space between them.
bool Parser::consumeFieldName(std::string_view name) {
  if (isAt(TokenKind::Label) && std::string_view(getToken().text) == name) return consume(TokenKind::Label);
  if (!consume(name)) return false;
  expect(TokenKind::Colon);
  return true;
}

uint64_t Parser::parseMemoryEffects() {
  // A location without its own access kind has the default. `target_mem` is the default of the target's locations.
  std::array<std::optional<uint64_t>, std::size(kMemoryLocations)> accessKinds;
  std::optional<uint64_t> targetAccessKind;
  uint64_t defaultAccessKind = 0;
  do {
    const MemoryLocation* location =
        llvm::find_if(kMemoryLocations, [&](const MemoryLocation& entry) { return consumeFieldName(entry.name); });
    if (location != std::end(kMemoryLocations))
      accessKinds[location - kMemoryLocations] = parseChoice(kAccessKinds);
    else if (consumeFieldName("target_mem"))
      targetAccessKind = parseChoice(kAccessKinds);
    else
      defaultAccessKind = parseChoice(kAccessKinds);
  } while (consume(TokenKind::Comma));

  uint64_t effects = defaultAccessKind * memory_effect::kReadsOther;
  for (const auto [location, accessKind] : llvm::zip_equal(kMemoryLocations, accessKinds)) {
    const uint64_t fallback =
        location.name.starts_with("target_mem") ? targetAccessKind.value_or(defaultAccessKind) : defaultAccessKind;
    effects |= accessKind.value_or(fallback) * location.readEffect;
  }
  return effects;
}

uint64_t Parser::parseDenormalModePair() {
  const uint64_t output = parseChoice(kDenormalModes);
  const uint64_t input = consume(TokenKind::Bar) ? parseChoice(kDenormalModes) : output;
  return output | input << 2;
}

uint64_t Parser::parseDenormalModes() {
  if (consumeFieldName("float")) return parseDenormalModePair() << 4;
  const uint64_t defaultModes = parseDenormalModePair();
  if (!consume(TokenKind::Comma)) return defaultModes | defaultModes << 4;
  if (!consumeFieldName("float")) throwExpected("'float:'");
  return defaultModes | parseDenormalModePair() << 4;
}

AttributeSet Parser::mergeAttributes(llvm::ArrayRef<AttributeSet> sets) {
  if (sets.size() == 1) return sets[0];
  llvm::SmallVector<Attribute, 32> attributes;
  for (const AttributeSet& set : sets) {
    if (attributes.size() + set.getAll().size() > kMaxMergedAttributeCount)
      throwInvalidIr("attribute groups are combined into more than " + llvm::Twine(kMaxMergedAttributeCount) +
                     " attributes");
    llvm::append_range(attributes, set.getAll());
  }
  return {attributes, pool_.arena};
}

const AttributeList* Parser::createAttributeList(const FunctionAttributes& function, const AttributeSet& result,
                                                 llvm::ArrayRef<AttributeSet> parameters) {
  while (!parameters.empty() && parameters.back().empty()) parameters = parameters.drop_back();
  // As in LLVM, a group that is not defined is empty.
  const auto getGroup = [&](uint32_t number) {
    const AttributeList* group = index_.attributeGroups.lookUp({.isNumbered = true, .value = number});
    return group != nullptr ? group : &kEmptyAttributeList;
  };
  if (function.attributes.empty() && function.groups.size() <= 1 && result.empty() && parameters.empty())
    return function.groups.empty() ? &kEmptyAttributeList : getGroup(function.groups[0]);

  llvm::SmallVector<AttributeSet, 2> functionSets;
  if (!function.attributes.empty()) functionSets.emplace_back(function.attributes, pool_.arena);
  for (const uint32_t number : function.groups) functionSets.push_back(getGroup(number)->function);
  return new (pool_.arena) AttributeList{mergeAttributes(functionSets), result, pool_.copyArray(parameters)};
}

}  // namespace riptide::source::text
