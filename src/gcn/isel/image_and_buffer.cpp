// Selects image accesses and typed-buffer accesses.
#include "gcn/isel/image_and_buffer.h"

#include "gcn/isel/memory_model.h"
#include "isa/image.h"

namespace riptide::gcn::isel {
namespace {

namespace flag = isa::flag;
namespace slot = ir::slot;

constexpr unsigned kAlignmentSlot = 5;  // after the encoded sources and the old result

/// Returns the number of D16 components that need a full register each despite being packed, or 0. This erratum
/// affects every access on gfx810, and gathers on gfx9.
unsigned countUnpackedHalves(const ir::FormattedAccess& formatted, const Target& target) {
  const isa::OpInfo& info = isa::getOpInfo(formatted.op);
  const bool affectsAll = target.hasFeature(Feature::ImageStoreD16Bug);
  if (info.format != isa::Format::Mimg) {
    const isa::OperandInfo& data = info.hasTrait(isa::trait::kLoad) ? info.dst[0] : info.src[1];
    return affectsAll && isa::is16Bit(data.type) ? data.elementCount : 0;
  }
  if (!(formatted.flags & flag::kD16)) return 0;
  if (isa::isGather(formatted.op, target)) return target.hasFeature(Feature::ImageGather4D16Bug) ? 4 : 0;
  return affectsAll ? unsigned(std::popcount(formatted.dmask)) : 0;
}

/// Adds `address` to `sources`. With the NSA encoding its registers need not be contiguous.
void emitImageAddress(SelectionContext& ctx, Inst& inst, OperandRange address,
                      llvm::SmallVectorImpl<OperandRange>& sources) {
  constexpr unsigned kMaxGfx101NsaPartCount = 5, kMaxOddTupleDwordCount = 12;
  isa::Inst prototype{.op = inst.op, .fields = inst.fields};
  const unsigned partCount = isa::getNsaOperandCount(prototype, ctx.target);
  const bool requiresNsa = ctx.target.isAtLeast(Generation::Gfx12);
  const bool allowsNsa = ctx.target.hasFeature(Feature::Nsa) &&
                         (ctx.target.generation != Generation::Gfx10 ||
                          ctx.target.hasFeature(Feature::Gfx103Insts) || partCount <= kMaxGfx101NsaPartCount);
  const bool isTuple =
      address.dwordCount == 2 && ctx.hasOnlyKind(address, OperandKind::Vgpr) && ctx.isEncodablePair(address);
  if (!requiresNsa && (!allowsNsa || isTuple || partCount == 1)) {
    if (address.dwordCount == 1 && ctx.target.hasFeature(Feature::AlignedVgprs)) {
      // Even a one-dword address needs an even VGPR, so make it the low half of an implicit pair operand.
      sources.resize(kAlignmentSlot);
      sources.push_back(ctx.ensureVgprs(ctx.concatRanges(address, ctx.makeOperandRange(OperandComponent{}))));
      return;
    }
    while (address.dwordCount > kMaxOddTupleDwordCount && address.dwordCount < 16)
      address = ctx.concatRanges(address, ctx.makeOperandRange(OperandComponent{}));
    sources[0] = ctx.ensureVgprs(address);
    return;
  }
  prototype.fields.nsaCount = inst.fields.nsaCount = uint8_t(partCount - 1);
  sources.resize(Operand::kFirstNsaSlot);
  for (unsigned part = 0, firstDword = 0; part < partCount; ++part) {
    const unsigned dwordCount = isa::getImageAddressOperand(prototype, part, ctx.target).dwordCount;
    const OperandRange registers = ctx.ensureVgprs(address.slice(firstDword, dwordCount));
    firstDword += dwordCount;
    (part == 0 ? sources[0] : sources.emplace_back()) = registers;
  }
}

}  // namespace

OperandRange selectFormattedAccess(SelectionContext& ctx, DescriptorCache& descriptors, AddressSelector& addresses,
                                   Value value) {
  const ir::MemoryOperand& access = ctx.ir.getMemoryOperand(value);
  const ir::FormattedAccess& formatted = access.formatted;
  const bool isImage = isa::getOpInfo(formatted.op).format == isa::Format::Mimg;
  Inst inst{.op = formatted.op,
            .flags = uint8_t(Inst::kHasMemoryOperand | (ctx.ir.hasSideEffects(value) ? Inst::kHasSideEffects : 0) |
                             (access.isSimple() ? 0 : Inst::kFence)),
            .execMode = formatted.needsWqm ? ir::ExecMode::Wqm : ir::ExecMode::Default,
            .aux = uint32_t(ctx.ir[value].imm),
            .fields = {.flags = formatted.flags, .dmask = formatted.dmask}};
  applyCachePolicy(ctx, value, inst.fields);

  llvm::SmallVector<OperandRange, 16> sources(4);
  if (isImage) {
    if (ctx.target.isAtLeast(Generation::Gfx10)) inst.fields.dim = isa::ImageDim(formatted.layout);
    sources[2] = descriptors.ensureSgprsAtDefinition(ctx.ir.getOperand(value, slot::kBase));
    if (isa::getOpInfo(inst.op).srcCount == 4)
      sources[3] = descriptors.ensureSgprsAtDefinition(ctx.ir.getOperand(value, slot::kScalarOffset));
    emitImageAddress(ctx, inst, ctx.getOperandRange(value, slot::kIndex), sources);
  } else {
    const Address address = addresses.selectBufferAddress(value, access.offset);
    inst.fields.offset = address.offset;
    inst.fields.flags |= address.flags;
    inst.fields.control |= formatted.layout << 8;
    sources = {address.vector, {}, address.scalar, address.scalarOffset};
  }

  const unsigned halfCount = countUnpackedHalves(formatted, ctx.target);
  OperandRange result;
  if (ctx.ir.hasOpcode(value, Op::Load)) {
    result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value) + halfCount / 2);
    if (formatted.flags & flag::kTfe) {  // a failed access writes only its status dword
      sources.resize(std::max<size_t>(sources.size(), 5));
      const llvm::SmallVector<OperandComponent, 8> zeros(result.dwordCount, {0, OperandKind::Constant});
      sources[4] = ctx.createCopy(Bank::Vgpr, ctx.makeOperandRange(zeros)).withFlags(Operand::kTied);
      result = result.withFlags(Operand::kEarlyClobber);
    }
  } else {
    OperandRange data = ctx.getOperandRange(value, access.getDataOperandIndex());
    while (data.dwordCount < halfCount) data = ctx.concatRanges(data, ctx.makeOperandRange(OperandComponent{}));
    sources[1] = ctx.ensureVgprs(data);
    if (ctx.ir.hasOpcode(value, Op::Atomic) && ctx.useCounts[value] != 0) {
      result = ctx.createVirtualRegister(Bank::Vgpr, data.dwordCount);
      sources[1].flags = Operand::kTied;
      inst.fields.flags |= flag::kGlc;
    }
  }
  ctx.copyOverlappingSources(sources);
  if (isImage && !sources[0]) sources[0] = sources[kAlignmentSlot][0];
  ctx.emitInst(inst, {&result, 1}, sources);
  emitTrailingFence(ctx, value);
  return result.slice(0, result ? ctx.getValueDwordCount(value) : 0);
}

}  // namespace riptide::gcn::isel
