#include "frontend/source/attributes.h"

#include "frontend/source/invalid_ir.h"

namespace riptide::source {
namespace {

struct AttributeInfo {
  llvm::StringLiteral keyword;
  AttributePayload payload;
};

constexpr AttributeInfo kAttributeInfos[] = {
    {"", AttributePayload::None},
#define ATTRIBUTE(name, keyword, payload) {keyword, AttributePayload::payload},
#include "frontend/source/attributes.def"
};

/// Compares the lengths of the keys first, because most keys start with "amdgpu-".
bool isLess(const Attribute& a, const Attribute& b) {
  if (a.kind != b.kind) return a.kind < b.kind;
  return a.key.size() != b.key.size() ? a.key.size() < b.key.size() : a.key < b.key;
}

}  // namespace

llvm::StringRef getKeyword(AttributeKind kind) { return kAttributeInfos[unsigned(kind)].keyword; }

AttributePayload getPayload(AttributeKind kind) { return kAttributeInfos[unsigned(kind)].payload; }

AttributeSet::AttributeSet(llvm::ArrayRef<Attribute> attributes, Arena& arena) {
  if (attributes.empty()) return;
  llvm::SmallVector<const Attribute*, 32> order(llvm::make_pointer_range(attributes));
  std::ranges::sort(
      order, [](const Attribute* a, const Attribute* b) { return isLess(*a, *b) || (!isLess(*b, *a) && a > b); });
  auto* sorted = arena.Allocate<Attribute>(attributes.size());
  size_t count = 0;
  for (const Attribute* attribute : order) {
    if (count != 0 && !isLess(sorted[count - 1], *attribute)) continue;
    if (getPayload(attribute->kind) == AttributePayload::Alignment) checkAlignment(attribute->integer);
    new (sorted + count++) Attribute(*attribute);
    kinds_.set(unsigned(attribute->kind));
  }
  attributes_ = {sorted, count};
}

const Attribute* AttributeSet::search(const Attribute& pattern) const {
  const Attribute* found = llvm::lower_bound(attributes_, pattern, isLess);
  return found != attributes_.end() && !isLess(pattern, *found) ? found : nullptr;
}

}  // namespace riptide::source
