// Lowers extraction and insertion of vector elements with a dynamic index.
//
// If the target has relative register addressing, it is used optimistically. An index that uniformity analysis
// later finds divergent is lowered to a chain of selects, as on targets without relative addressing.
#pragma once

#include "analysis/uniformity.h"
#include "ir/builder.h"

namespace riptide::lower {

/// Identifies part `partIndex` of element `index` of a vector whose `parts` form elements of `partsPerElement`
/// each.
struct IndexedElement {
  std::span<const ir::Value> parts;
  unsigned partsPerElement;
  unsigned partIndex;
  ir::Value index;
};

ir::Value createIndexedExtract(ir::Builder& builder, const IndexedElement& element);
ir::Values createIndexedInsert(ir::Builder& builder, const IndexedElement& element, ir::Value value);

/// Like the functions above, for 8- or 16-bit elements that are packed in dwords.
ir::Value createPackedExtract(ir::Builder& builder, std::span<const ir::Value> dwords, unsigned elementBits,
                              ir::Value index);
ir::Values createPackedInsert(ir::Builder& builder, std::span<const ir::Value> dwords, unsigned elementBits,
                              ir::Value index, ir::Value value);

void lowerDivergentIndexing(ir::Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity);

}  // namespace riptide::lower
