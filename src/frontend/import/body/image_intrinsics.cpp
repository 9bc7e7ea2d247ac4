// Imports image intrinsics without a table: llvm.amdgcn.image.OPERATION.DIMENSION maps to the instruction
// image_OPERATION, whose traits give the address components.
//
// The arguments are the data, dmask (except for atomics), the address, the descriptor, the sampler and `unorm`
// (sampling only), the tfe and lwe bits, and the cache policy.
#include <llvm/ADT/SmallString.h>

#include "frontend/import/body/body_importer.h"
#include "ir/requirements.h"
#include "isa/image.h"

namespace riptide::import {
namespace {

using llvm::StringLiteral;
namespace flag = isa::flag;
namespace trait = isa::trait;

struct Dimension {
  StringLiteral name;
  uint8_t derivativeAxisCount;
  bool isLayered;
};
/// Indexed by isa::ImageDim.
constexpr Dimension kDimensions[] = {{"1d", 1, false},     {"2d", 2, false},        {"3d", 3, false},
                                     {"cube", 2, true},    {"1darray", 1, true},    {"2darray", 2, true},
                                     {"2dmsaa", 2, false}, {"2darraymsaa", 2, true}};

constexpr std::pair<StringLiteral, StringLiteral> kMnemonicOverrides[] = {{"getlod", "get_lod"},
                                                                          {"getresinfo", "get_resinfo"},
                                                                          {"msaa.load.x", "msaa_load"},
                                                                          {"atomic.fmin", "atomic_min_flt"},
                                                                          {"atomic.fmax", "atomic_max_flt"}};

isa::Op findImageOp(llvm::StringRef operation, llvm::StringRef suffix = "") {
  for (const auto& [intrinsicName, mnemonic] : kMnemonicOverrides)
    if (operation == intrinsicName) operation = mnemonic;
  llvm::SmallString<40> name{"image_", operation, suffix};
  std::ranges::replace(name, '.', '_');
  // image_load is the first image operation, which Tables.ImageLoadIsTheFirstImageOperation checks.
  for (auto index = unsigned(isa::Op::image_load); index < isa::kOpCount; ++index)
    if (isa::getOpName(isa::Op(index)) == std::string_view(name.str())) return isa::Op(index);
  return isa::Op::label;
}

bool isHalf(const source::Value* value) { return value->type->getScalarType()->bitWidth == 16; }

/// Returns whether the image instruction `op` can transfer data of `layout`.
bool supportsDataLayout(isa::Op op, const TypeLayout& layout) {
  using enum isa::Op;
  if (isOneOf<image_get_lod, image_get_resinfo>(op)) return layout.elementBits == 32;
  if (!isa::getOpInfo(op).hasTrait(trait::kAtomic)) return isOneOf<16U, 32U>(layout.elementBits);
  if (!isOneOf<32U, 64U>(layout.getTotalBits())) return false;
  if (isOneOf<image_atomic_pk_add_f16, image_atomic_pk_add_bf16>(op)) return layout.elementBits == 16;
  return op == image_atomic_swap || layout.elementCount == 1;
}

}  // namespace

/// Packs the arguments from `first` to `end` into address dwords. 16-bit values are packed in pairs within each
/// derivative, and within the group of coordinates and LOD.
Values BodyImporter::packImageAddress(const source::Operation& call, unsigned first, unsigned end,
                                      ir::FormattedAccess& formatted) {
  const isa::OpInfo& info = isa::getOpInfo(formatted.op);
  Values dwords;
  const auto appendArguments = [&](unsigned count) {
    for (const unsigned groupEnd = first + count; first < groupEnd;) {
      const source::Value* argument = call.getOperand(first++);
      const bool isPacked = isHalf(argument) && first < groupEnd;
      dwords.push_back(isPacked ? builder_.packHalves(getScalar(argument), getScalar(call.getOperand(first++)))
                                : getScalar(argument));
    }
  };
  for (const uint64_t extra : {trait::kImageOffset, trait::kImageBias, trait::kImageCompare})
    if (info.hasTrait(extra)) appendArguments(1);
  for (unsigned i = 0; i < 2 && info.hasTrait(trait::kImageDerivatives); ++i)
    appendArguments(kDimensions[formatted.layout].derivativeAxisCount);
  if (isHalf(call.getOperand(first))) formatted.flags |= flag::kA16;
  appendArguments(end - first);
  return dwords;
}

/// Imports a BVH intersection. The arguments are the node pointer, the ray's extent, origin, direction and inverse
/// direction, and the descriptor.
void BodyImporter::importRayIntersection(const source::Operation& call, Values& out) {
  Values address;
  for (unsigned i = 0; i < 3; ++i) builder_.appendDwords(getPackedTuple(call.getOperand(i)), address);
  ir::MemoryOperand access{.byteCount = 16, .align = 4, .space = ir::AddressSpace::Buffer};
  access.formatted.op = address.size() == 5 ? isa::Op::image_bvh_intersect_ray : isa::Op::image_bvh64_intersect_ray;
  requireInstruction(access.formatted.op, call);
  Values directions(getParts(call.getOperand(3)));
  llvm::append_range(directions, getParts(call.getOperand(4)));
  if (isHalf(call.getOperand(3))) {
    access.formatted.flags = flag::kA16;
    const bool isInterleaved = target_.isAtLeast(Generation::Gfx11);
    for (unsigned i = 0; i < 3; ++i)
      address.push_back(builder_.packHalves(directions[isInterleaved ? i : 2 * i],
                                            directions[isInterleaved ? i + 3 : 2 * i + 1]));
  } else {
    address.append(directions);
  }
  const std::array operands{getPackedTuple(call.getOperand(5)), builder_.getInt32(0), builder_.getInt32(0),
                            builder_.createConcat(address)};
  unpackTuple(builder_.createMemoryInst(Op::Load, Type::B128, operands, access), call.type, out);
}

bool BodyImporter::tryImportImageIntrinsic(const source::Operation& call, Values& out) {
  if (getIntrinsic(call) == id::amdgcn_image_bvh_intersect_ray) {
    importRayIntersection(call, out);
    return true;
  }
  llvm::StringRef name = getBaseName(call);
  if (!name.consume_front("llvm.amdgcn.image.")) return false;
  if (name.ends_with(".nortn")) throw Unsupported("an image sample without a return value (nortn)");
  const auto [operation, dimensionName] = name.rsplit('.');
  const auto* dimension = std::ranges::find(kDimensions, dimensionName, &Dimension::name);
  auto& [lastOperation, lastOp] = lastImageOp_;
  if (lastOperation != operation) {
    lastOperation = operation;
    lastOp = findImageOp(operation);
  }
  isa::Op op = lastOp;
  if (dimension == std::end(kDimensions) || op == isa::Op::label) return false;

  const isa::OpInfo& info = isa::getOpInfo(op);
  const bool isAtomic = info.hasTrait(trait::kAtomic);
  const bool isStore = call.type->isVoid();
  const bool hasSampler = info.srcCount == 4;
  const unsigned addressIndex = isStore || op == isa::Op::image_atomic_cmpswap ? 2 : 1;
  const unsigned descriptorIndex = call.getArgumentCount() - (hasSampler ? 5 : 3);
  const bool hasHalfCoordinates = isHalf(call.getOperand(descriptorIndex - 1));
  if (info.hasTrait(trait::kImageDerivatives)) {
    unsigned derivativeIndex = addressIndex;
    if (info.hasTrait(trait::kImageOffset)) ++derivativeIndex;
    if (info.hasTrait(trait::kImageCompare)) ++derivativeIndex;
    const bool hasHalfDerivatives = isHalf(call.getOperand(derivativeIndex));
    if (!target_.isAtLeast(Generation::Gfx10) && hasHalfDerivatives != hasHalfCoordinates) op = isa::Op::label;
    if (target_.isAtLeast(Generation::Gfx10) && hasHalfDerivatives) op = findImageOp(operation, "_g16");
  }
  const source::Type* dataType = isStore ? call.getOperand(0)->type : call.type;
  const TypeLayout layout =
      getTypeLayout(dataType->isStruct() && !isAtomic ? dataType->getMemberType(0) : dataType);
  const bool hasHalfData = !isAtomic && layout.elementBits == 16;
  const uint64_t texFailControl = getImmediateField(call, call.getArgumentCount() - 2, 2);
  const bool isSupported = target_.hasFeature(Feature::ImageInsts) &&
                           (!hasHalfCoordinates || target_.isAtLeast(Generation::Gfx9)) &&
                           (!hasHalfData || target_.hasFeature(Feature::Insts16Bit)) &&
                           (texFailControl == 0 || !target_.hasFeature(Feature::Gfx90aInsts));
  requireInstruction(isSupported ? op : isa::Op::label, call);
  if (!supportsDataLayout(op, layout)) rejectDataType(call, *dataType);
  if (texFailControl != 0 && ((texFailControl & 1) == 0 || isStore || isAtomic))
    throw Unsupported("lwe without tfe, or either of them on an image store or atomic");

  ir::MemoryOperand access = makeDescriptorMemoryOperand(call);
  ir::FormattedAccess& formatted = access.formatted = {.op = op, .layout = uint8_t(dimension - kDimensions)};
  Value resource = getPackedTuple(call.getOperand(descriptorIndex));
  const bool hasShortDescriptor = builder_.getType(resource) == Type::B128;
  if (hasShortDescriptor) {
    if (target_.generation == Generation::Gfx9) throw Unsupported("a 128-bit image descriptor on gfx9");
    // The operand has eight registers even if r128 is set.
    Values dwords;
    builder_.appendDwords(resource, dwords);
    dwords.resize(8, builder_.getInt32(0));
    resource = builder_.createConcat(dwords);
  }
  const bool isUnnormalized =
      hasSampler ? getImmediate(call, descriptorIndex + 2) != 0 : !target_.isAtLeast(Generation::Gfx12);
  formatted.flags = (isUnnormalized ? flag::kUnorm : 0) | (hasHalfData ? flag::kD16 : 0) |
                    (dimension->isLayered && !target_.isAtLeast(Generation::Gfx10) ? flag::kDa : 0) |
                    (hasShortDescriptor ? flag::kR128 : 0) | (texFailControl & 1 ? flag::kTfe : 0) |
                    (texFailControl & 2 && (hasSampler || !target_.isAtLeast(Generation::Gfx12)) ? flag::kLwe : 0);
  const Value sampler = hasSampler ? getPackedTuple(call.getOperand(descriptorIndex + 1)) : builder_.getInt32(0);
  Values operands{resource, builder_.getInt32(0), sampler,
                  builder_.createConcat(packImageAddress(call, addressIndex, descriptorIndex, formatted))};
  ir::requestWqmForDerivatives(function_.attributes, formatted);

  if (isAtomic) {
    Values data;
    for (unsigned i = 0; i < addressIndex; ++i) builder_.appendDwords(getPackedTuple(call.getOperand(i)), data);
    formatted.dmask = uint8_t(makeLowMask(data.size()));
    access.byteCount = uint16_t(4 * data.size() / addressIndex);
    operands.push_back(builder_.createConcat(data));
    unpackTuple(builder_.createMemoryInst(Op::Atomic, getTupleType(call.type), operands, access), call.type, out);
    return true;
  }
  const unsigned dmask = formatted.dmask = getImmediate(call, addressIndex - 1) & 15;
  if (isStore) {
    Values data = packTexel(call.getOperand(0));
    data.resize(getTexelDwordCount(std::max(std::popcount(dmask), 1), hasHalfData),
                builder_.createUndef(Type::B32));
    access.byteCount = uint16_t(4 * data.size());
    operands.push_back(builder_.createConcat(data));
    builder_.createMemoryInst(Op::Store, Type::Void, operands, access);
    return true;
  }
  unsigned componentMask = dmask == 0 ? 0 : 15;
  if (isa::isGather(op, target_)) {
    if (dmask != 0 && !std::has_single_bit(dmask)) throw Unsupported("a gather of more than one channel");
  } else {  // result elements map to the dmask channels in order; drop the unused channels
    componentMask =
        getUsedComponentMask(call) & makeLowMask(std::min<unsigned>(std::popcount(dmask), layout.elementCount));
    formatted.dmask = 0;
    for (unsigned remainingMask = dmask, element = 0; remainingMask != 0;
         remainingMask &= remainingMask - 1, ++element)
      if (componentMask >> element & 1) formatted.dmask |= remainingMask & -remainingMask;
  }
  if (componentMask == 0 && (texFailControl != 0 || access.isVolatile)) {
    formatted.dmask = 1;
    componentMask = isa::isGather(op, target_) ? 15 : 1;
  }
  loadTexel(call, operands, access, componentMask, out);
  return true;
}

}  // namespace riptide::import
