// The outermost level of a bitcode file: an optional wrapper, the magic number, and blocks that identify the
// producer, hold the module and hold its string table.
#include "frontend/bitcode/decode_bitcode.h"

#include "frontend/bitcode/body_decoder.h"
#include "frontend/bitcode/module_decoder.h"

namespace riptide::source {
namespace {

using namespace bitcode;

constexpr llvm::StringLiteral kMagic = "BC\xc0\xde";
constexpr llvm::StringLiteral kWrapperMagic = "\xde\xc0\x17\x0b";

class BitcodeDecoder final : public Decoder {
 public:
  explicit BitcodeDecoder(llvm::StringRef bytes) : tables(bytes) {}

  void decodeBody(const Function& function, BodyBuilder& builder) const override {
    BodyDecoder(tables, builder).decodeBlock(tables.functionBlocks[function.bodyHandle]);
  }
  Metadata decodeMetadata(MetadataRef ref, const Body* body, ValuePool& pool) const override {
    const bool hasLocalNodes = body != nullptr && body->decoderState != nullptr;
    return (hasLocalNodes ? static_cast<const MetadataIndex&>(*body->decoderState) : tables.metadata)
        .decodeNode(ref, pool);
  }
  size_t estimateInstCount(const Function& function) const override {
    return bitcode::estimateInstCount(tables.functionBlocks[function.bodyHandle]);
  }

  ModuleTables tables;
};

/// The wrapper's header has 32-bit fields: the magic number, a version, and the offset and size of the bitcode.
llvm::StringRef removeWrapper(llvm::StringRef bytes) {
  if (!bytes.starts_with(kWrapperMagic)) return bytes;
  BitReader header{bytes, 64};
  const uint64_t offset = header.readFixed(32);
  const uint64_t size = header.readFixed(32);
  if (offset + size > bytes.size()) throwInvalidIr("the bitcode is shorter than its wrapper states");
  return bytes.substr(offset, size);
}

void decodeIdentification(BlockCursor& cursor, SourceModule& module) {
  for (Record record; cursor.readRecord(record);) {
    if (record.getCode<IdentificationCode>() == IdentificationCode::Producer)
      module.producer = record.readRemainingString(module.pool.arena);
    else if (record.getCode<IdentificationCode>() == IdentificationCode::Epoch && record.peekOperand() != 0)
      throwUnknownCode("bitcode epoch", record.peekOperand());
  }
}

void decodeFile(ModuleTables& tables, SourceModule& module) {
  /// Archivers may pad a file, and no block is this short.
  constexpr uint64_t kMaxPaddingBits = 64;
  const llvm::StringRef bytes = tables.stream.bytes;
  if (!bytes.starts_with(kMagic)) throwInvalidIr("the bitcode does not start with its magic number");
  BlockCursor file(tables.stream, {.abbreviationIdWidth = 2, .begin = kMagic.size() * 8, .end = bytes.size() * 8},
                   module.pool.arena);
  std::optional<BlockExtent> moduleBlock;
  llvm::StringRef stringTable;
  for (Record record; file.getRemainingBitCount() > kMaxPaddingBits;) {
    if (file.readEntry(record) != BlockCursor::Entry::Block)
      throwInvalidIr("a bitcode record is outside any block");
    const BlockExtent& extent = file.getNestedBlock();
    BlockCursor cursor(tables.stream, extent, module.pool.arena);
    if (extent.id == BlockId::Identification) {
      decodeIdentification(cursor, module);
    } else if (extent.id == BlockId::Module) {
      if (moduleBlock) throwInvalidIr("the bitcode has more than one module");
      moduleBlock = extent;
    } else if (extent.id == BlockId::StringTable && stringTable.empty()) {
      while (cursor.readRecord(record))
        if (record.getCode<StringTableCode>() == StringTableCode::Blob) stringTable = record.blob;
    }
  }
  if (!moduleBlock) throwInvalidIr("the bitcode has no module");
  decodeModuleBlock(*moduleBlock, stringTable, tables, module);
}

}  // namespace

bool isBitcode(llvm::StringRef bytes) { return bytes.starts_with(kMagic) || bytes.starts_with(kWrapperMagic); }

void decodeBitcode(llvm::StringRef bytes, SourceModule& module) {
  auto decoder = std::make_unique<BitcodeDecoder>(removeWrapper(bytes));
  decodeFile(decoder->tables, module);
  module.decoder = std::move(decoder);
}

}  // namespace riptide::source
