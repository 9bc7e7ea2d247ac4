#include "mutate.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/bitcode/decode_bitcode.h"

namespace riptide::check_reader {
namespace {

/// Replacements that the input itself may lack.
constexpr const char* kNumbers[] = {"0", "1", "-1", "2", "3", "5", "7", "64", "65536", "4294967296", "1.5"};
constexpr const char* kWords[] = {
    "void",      "i1",        "i8",       "i32",      "i64",       "half",        "float",   "double",
    "ptr",       "label",     "token",    "metadata", "undef",     "poison",      "null",    "zeroinitializer",
    "true",      "nuw",       "nsw",      "exact",    "fast",      "volatile",    "atomic",  "acquire",
    "release",   "unordered", "seq_cst",  "inbounds", "inreg",     "signext",     "noalias", "returned",
    "immarg",    "musttail",  "internal", "common",   "appending", "extern_weak", "hidden",  "constant",
    "add",       "fadd",      "zext",     "trunc",    "bitcast",   "ptrtoint",    "xchg",    "amdgpu_kernel",
    "amdgpu_ps", "fastcc"};

bool isWordCharacter(char c) { return llvm::isAlnum(c) || llvm::StringRef("%@!#$._-+").contains(c); }

/// Returns the words, strings and punctuation of `text`, without its comments.
std::vector<llvm::StringRef> splitTokens(llvm::StringRef text) {
  std::vector<llvm::StringRef> tokens;
  for (text = text.ltrim(); !text.empty(); text = text.ltrim()) {
    size_t size = std::max<size_t>(text.take_while(isWordCharacter).size(), 1);
    if (text[0] == ';') size = text.find('\n');
    if (text[0] == '"') size = std::min(text.find('"', 1), text.size()) + 1;
    if (text[0] != ';') tokens.push_back(text.take_front(size));
    text = text.substr(size);
  }
  return tokens;
}

/// A token is more likely to be accepted in place of another of the same class.
char getTokenClass(llvm::StringRef token) {
  if (llvm::isAlpha(token[0])) return 'a';
  if (llvm::isDigit(token[0]) || token[0] == '-') return '0';
  return llvm::StringRef("%@!#\"").contains(token[0]) ? token[0] : ',';
}

/// Returns the other tokens that have the class of token `index`, and that follow the same token as it does.
std::vector<llvm::StringRef> findReplacements(llvm::ArrayRef<llvm::StringRef> tokens, size_t index) {
  /// Local values come from this many tokens on either side. Trades variety for the chance that one is in scope.
  constexpr size_t kNeighborhoodTokens = 200;
  const char tokenClass = getTokenClass(tokens[index]);
  const size_t distance = tokenClass == '%' ? kNeighborhoodTokens : tokens.size();
  std::vector<llvm::StringRef> candidates;
  for (size_t i = index - std::min(index, distance); i < std::min(tokens.size(), index + distance); ++i)
    if (i != 0 && index != 0 && tokens[i - 1] == tokens[index - 1] && getTokenClass(tokens[i]) == tokenClass &&
        tokens[i] != tokens[index])
      candidates.push_back(tokens[i]);
  return candidates;
}

Mutant mutateText(llvm::StringRef text, std::mt19937_64& generator) {
  const std::vector<llvm::StringRef> tokens = splitTokens(text);
  if (tokens.empty()) return {text.str(), "no change"};
  const auto chooseElement = [&](const auto& list) { return list[generator() % std::size(list)]; };
  // A change to punctuation almost always gives a syntax error, so it is less likely.
  size_t index = generator() % tokens.size();
  for (unsigned retry = 0; retry < 2 && getTokenClass(tokens[index]) == ','; ++retry)
    index = generator() % tokens.size();
  llvm::StringRef replaced = tokens[index];
  const size_t offset = replaced.data() - text.data();
  const char tokenClass = getTokenClass(replaced);
  const llvm::StringRef line = text.slice(text.take_front(offset).rfind('\n') + 1, text.find('\n', offset));

  enum Change : uint8_t { DeleteToken, InsertWord, UseListedToken, DeleteLine, SwapLines, UseOtherToken };
  std::string replacement;
  // UseOtherToken has the highest probability, because it gives the most inputs that only the validator rejects.
  switch (generator() % (2 * UseOtherToken)) {
    case DeleteToken: break;
    case InsertWord: replacement = chooseElement(kWords) + (' ' + replaced.str()); break;
    case UseListedToken: replacement = tokenClass == '0' ? chooseElement(kNumbers) : chooseElement(kWords); break;
    case DeleteLine: replaced = line; break;
    case SwapLines:
      replaced = text.slice(line.data() - text.data(), text.find('\n', line.end() + 1 - text.data()));
      replacement = replaced.split('\n').second.str() + '\n' + line.str();
      break;
    default:
      if (const auto candidates = findReplacements(tokens, index); !candidates.empty())
        replacement = chooseElement(candidates);
      else if (tokenClass == '0')
        replacement = chooseElement(kNumbers);
  }
  const llvm::StringRef before = text.take_front(replaced.data() - text.data());
  return {before.str() + replacement + text.substr(before.size() + replaced.size()).str(),
          "line " + std::to_string(before.count('\n') + 1) + ": '" + replaced.split('\n').first.str() + "' -> '" +
              llvm::StringRef(replacement).split('\n').first.str() + "'"};
}

}  // namespace

Mutant createMutant(llvm::StringRef input, std::mt19937_64& generator) {
  if (!source::isBitcode(input)) return mutateText(input, generator);
  const size_t bit = generator() % (8 * input.size());
  Mutant mutant{input.str(), "bit " + std::to_string(bit)};
  mutant.bytes[bit / 8] ^= char(1 << bit % 8);
  return mutant;
}

}  // namespace riptide::check_reader
