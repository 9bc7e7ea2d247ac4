#include "frontend/text/decode_text.h"

#include "frontend/text/body_parser.h"
#include "frontend/text/module_parser.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::source {
namespace {

/// The average length of an instruction's line in optimised kernels.
constexpr size_t kTextBytesPerInstruction = 60;
/// Trades the completeness of the producer's name for the length of each message.
constexpr size_t kMaxProducerBytes = 80;

class TextDecoder final : public Decoder {
 public:
  explicit TextDecoder(llvm::StringRef input) : index(input) {}

  void decodeBody(const Function& function, BodyBuilder& builder) const override {
    text::BodyParser parser(index, index.bodies[function.bodyHandle], builder);
    parser.runWithErrorPositions([&] { parser.parseBody(); });
  }

  Metadata decodeMetadata(MetadataRef ref, const Body* /*body*/, ValuePool& pool) const override {
    text::Parser parser(index, pool);
    return parser.runWithErrorPositions([&] { return parser.parseMetadataAt(ref); });
  }

  size_t estimateInstCount(const Function& function) const override {
    const text::BodyText& body = index.bodies[function.bodyHandle];
    return (body.end - body.begin) / kTextBytesPerInstruction + 1;
  }

  text::ModuleIndex index;
};

/// Returns the first string of !llvm.ident in `input`, as LLVM prints it. It is a search for text, so that it also
/// works for a module that cannot be parsed.
llvm::StringRef findProducer(llvm::StringRef input) {
  const llvm::StringRef rest = input.split("!llvm.ident = !{!").second;
  const std::string definition = "\n!" + rest.take_front(16).take_while(llvm::isDigit).str() + " = !{!\"";
  const llvm::StringRef identification = rest.split(definition).second.take_front(kMaxProducerBytes);
  return identification.take_while([](char c) { return llvm::isPrint(c) && c != '"' && c != '('; }).rtrim();
}

}  // namespace

void decodeText(llvm::StringRef input, SourceModule& module) {
  auto decoder = std::make_unique<TextDecoder>(input);
  text::ModuleParser parser(decoder->index, module);
  try {
    parser.runWithErrorPositions([&] { parser.parseModule(); });
  } catch (const InvalidIr&) {
    module.producer = findProducer(input);
    throw;
  }
  // Named metadata follows the bodies, which need not be searched.
  const std::vector<text::BodyText>& bodies = decoder->index.bodies;
  if (module.findNamedMetadata("llvm.ident") != nullptr)
    module.producer = findProducer(input.drop_front(bodies.empty() ? 0 : bodies.back().end));
  module.decoder = std::move(decoder);
}

}  // namespace riptide::source
