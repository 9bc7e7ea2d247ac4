// A hash-based image model, which detects incorrect instruction operands and performs no filtering.
//
// A sample is a hash of the opcode, the descriptors and the address; with implicit derivatives, of all addresses in
// the quad. Loads, stores and atomics access four-dword texels. The descriptor hash selects the memory region, and
// the address hash selects the texel.
#include "isa/image.h"
#include "sim/exec/addressing.h"
#include "sim/exec/operands.h"
#include "sim/exec/texel_registers.h"
#include "sim/support/floats.h"

namespace riptide::sim {
namespace {

namespace flag = isa::flag;
namespace trait = isa::trait;

constexpr unsigned kTexelCount = 1 << 12;

class ImageAccess {
 public:
  ImageAccess(Wave& wave, const DecodedInst& decoded)
      : wave_(wave),
        decoded_(decoded),
        inst_(decoded.inst),
        info_(isa::getOpInfo(inst_.op)),
        name_(isa::getOpName(inst_.op)) {
    for (const isa::Operand descriptor : {inst_.src[2], inst_.src[3]}) {
      const unsigned dwordCount =
          inst_.fields.flags & flag::kR128 ? std::min<unsigned>(descriptor.dwordCount, 4) : descriptor.dwordCount;
      for (unsigned i = 0; i < dwordCount; ++i)
        descriptorHash_ = hashCombine(descriptorHash_, wave.getScalar(descriptor.getRegister() + i));
    }
    hashAddresses();
  }

  void executeAccess() {
    const bool isStore = decoded_.access.kind == MemoryAccess::Kind::Store;
    const TexelRegisters registers(wave_, isStore ? inst_.src[1] : inst_.dst[0], inst_.fields.flags & flag::kD16);
    const bool isReversed = wave_.machine.nondeterminism.reversesOrder;
    forEachLane(isReversed ? reverseBits(wave_.getExec()) : wave_.getExec(), [&](unsigned bit) {
      const unsigned lane = isReversed ? 63 - bit : bit;
      if (decoded_.access.kind == MemoryAccess::Kind::Atomic) return executeAtomic(lane);
      if (!isStore && !inst_.dst[0].isPresent()) return;
      const bool hasFourChannels = isa::isGather(inst_.op, wave_.target) || info_.hasTrait(trait::kBvh);
      for (unsigned channel = 0, component = 0; channel < 4; ++channel) {
        if (!hasFourChannels && !extractBits(std::max<unsigned>(inst_.fields.dmask, 1), channel, 1)) continue;
        if (isStore) {
          const uint32_t value = registers.readComponent(lane, component++);
          storeBytes(wave_, getTexelLocation(lane, channel), reinterpret_cast<const uint8_t*>(&value), 4);
        } else {
          registers.writeComponent(
              lane, component++, fetchChannel(lane, hasFourChannels ? channel + 4 * inst_.fields.dmask : channel));
        }
      }
      if (inst_.fields.flags & flag::kTfe) registers.clearStatus(lane);
    });
  }

 private:
  bool isSampling() const { return info_.srcCount == 4; }

  /// Canonicalises NaNs and -0 in sample coordinates, since compilers may differ in the NaN payload and the sign of
  /// zero.
  uint32_t canonicalizeCoordinate(uint32_t bits) const {
    if (!isSampling()) return bits;
    return std::isnan(std::bit_cast<float>(bits)) ? ~0U : bits << 1 == 0 ? 0 : bits;
  }

  void hashAddresses() {
    unsigned addressDwordCount = isa::getImageAddressDwordCount(inst_, wave_.target);
    const bool has16BitAddress = (inst_.fields.flags & flag::kA16) || info_.hasTrait(trait::kImageG16);
    if (const auto* dwordCounts = wave_.machine.graphics.addressDwordCounts;
        dwordCounts && !has16BitAddress && !wave_.target.isAtLeast(Generation::Gfx10))
      if (const auto row = dwordCounts->find(name_); row != dwordCounts->end()) addressDwordCount = row->second;
    addressHashes_.fill(
        hashCombine(unsigned(inst_.fields.dim), inst_.fields.flags & (flag::kDa | flag::kUnorm | flag::kA16)));
    for (unsigned part = 0, hashedCount = 0; part <= inst_.fields.nsaCount; ++part) {
      const isa::Operand first = isa::getImageAddressOperand(inst_, part, wave_.target);
      for (unsigned i = 0;
           hashedCount < addressDwordCount && (i < first.dwordCount || part == inst_.fields.nsaCount);
           ++i, ++hashedCount) {
        // The high half of a register that holds an unpaired 16-bit component is undefined.
        const bool mayBeUnpaired =
            has16BitAddress &&
            (hashedCount + 1 == addressDwordCount || info_.hasTrait(trait::kImageBias | trait::kImageDerivatives));
        const Lanes& lanes = wave_.getVector(offsetRegister(wave_, {first.code, 1}, i));
        for (unsigned lane = 0; lane < wave_.size; ++lane)
          addressHashes_[lane] = hashCombine(
              addressHashes_[lane], mayBeUnpaired ? lanes[lane] & 0xffff : canonicalizeCoordinate(lanes[lane]));
      }
    }
  }

  MemoryLocation getTexelLocation(unsigned lane, unsigned channel) const {
    return {.address =
                getOpaqueRegionAddress(descriptorHash_) + addressHashes_[lane] % kTexelCount * 16 + channel * 4};
  }

  bool readsQuad() const {
    const bool hasExplicitLod = containsSubstring(name_, "_lz") || name_.ends_with("_l") || name_.ends_with("_l_o");
    return wave_.machine.graphics.readsQuads && isSampling() && !hasExplicitLod &&
           !info_.hasTrait(trait::kImageDerivatives);
  }

  uint32_t fetchChannel(unsigned lane, unsigned channel) const {
    if (name_.starts_with("image_load")) {
      uint32_t value = 0;
      loadBytes(wave_, getTexelLocation(lane, channel), reinterpret_cast<uint8_t*>(&value), 4);
      return value;
    }
    uint64_t hash = hashCombine(hashCombine(wave_.machine.graphics.seed, descriptorHash_),
                                joinHalves(channel, unsigned(inst_.op)));
    hash = hashCombine(hash, addressHashes_[lane]);
    for (unsigned other = 0; other < 4 && readsQuad_; ++other)
      hash = hashCombine(hash, addressHashes_[(lane & ~3U) + other]);
    if (!isSampling()) return 1 + hash % 256;
    const float value = float(hash % 1024) / 1024;
    return inst_.fields.flags & flag::kD16 ? narrowFloat(value, kF16) : std::bit_cast<uint32_t>(value);
  }

  void executeAtomic(unsigned lane) const {
    const unsigned dwordCount = decoded_.access.byteCount / 4;
    const auto readData = [&](unsigned first) -> uint64_t {
      if (first >= inst_.src[1].dwordCount) return 0;
      return joinHalves(wave_.getVector(inst_.src[1], first)[lane],
                        dwordCount == 2 ? wave_.getVector(inst_.src[1], first + 1)[lane] : 0);
    };
    uint64_t old = 0;
    loadBytes(wave_, getTexelLocation(lane, 0), reinterpret_cast<uint8_t*>(&old), decoded_.access.byteCount);
    const uint64_t result = decoded_.access.applyAtomic(old, readData(0), readData(dwordCount));
    storeBytes(wave_, getTexelLocation(lane, 0), reinterpret_cast<const uint8_t*>(&result),
               decoded_.access.byteCount);
    for (unsigned i = 0; i < dwordCount && inst_.dst[0].isPresent(); ++i)
      wave_.getVector(inst_.dst[0], i)[lane] = old >> 32 * i;
  }

  Wave& wave_;
  const DecodedInst& decoded_;
  const isa::Inst& inst_;
  const isa::OpInfo& info_;
  const std::string_view name_;
  const bool readsQuad_ = readsQuad();
  uint64_t descriptorHash_ = 0;
  std::array<uint64_t, 64> addressHashes_;
};

}  // namespace

DecodedInst::Handler bindImage(DecodedInst& decoded, std::string_view name, const Target& /*target*/) {
  if (!removePrefix(name, "image_") || containsSubstring(name, "bvh8") || containsSubstring(name, "bvh_dual"))
    return nullptr;
  if (name.starts_with("store")) decoded.access.kind = MemoryAccess::Kind::Store;
  if (name.starts_with("atomic")) {
    const bool isWide = std::popcount(decoded.inst.fields.dmask) > (containsSubstring(name, "cmpswap") ? 2 : 1);
    const bool isFloat = removeSuffix(name, "_flt") || name == "atomic_fcmpswap";
    const std::optional<MemoryAccess> access =
        parseMemoryAccess(std::string(name) + (isFloat  ? (isWide ? "_f64" : "_f32")
                                               : isWide ? "_x2"
                                                        : ""));
    if (!access) return nullptr;
    decoded.access = *access;
  }
  return [](Wave& wave, const DecodedInst& imageInst) {
    if (!wave.machine.graphics.hasOpaqueDescriptors)
      throw Fault(Fault::Kind::Unsupported,
                  "image instructions are supported only in differential tests of shaders");
    ImageAccess(wave, imageInst).executeAccess();
  };
}

}  // namespace riptide::sim
