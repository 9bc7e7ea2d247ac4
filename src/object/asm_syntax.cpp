// Quotes symbol names and prints kernel descriptors. Each `.amdhsa_` directive is a bit field of the encoded
// descriptor.
#include "object/asm_syntax.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace riptide::object {
namespace {

struct DescriptorField {
  std::string_view name;
  uint8_t dwordIndex;
  uint8_t shift;
  uint8_t width;
  bool isPresent = true;

  uint32_t extractValue(std::span<const uint32_t> record) const {
    return record[dwordIndex] >> shift & llvm::maskTrailingOnes<uint32_t>(width);
  }
};

std::string quoteString(std::string_view name) {
  std::string quoted = "\"";
  for (const char character : name) {
    if (character == '"' || character == '\\') quoted += '\\';
    quoted += character;
  }
  return quoted + '"';
}

void printDirective(std::string& out, std::string_view name, uint32_t value) {
  out.append("\t\t.amdhsa_").append(name).append(" ").append(std::to_string(value)).append("\n");
}

void printDescriptorFields(std::string& out, const Target& target, const KernelDescriptor& descriptor) {
  enum : uint8_t { kRsrc3 = 11, kRsrc1, kRsrc2, kProperties };  // dword indices in the descriptor
  const bool hasArchitectedScratch = target.hasFeature(Feature::ArchitectedFlatScratch);
  const bool isRdna = target.isAtLeast(Generation::Gfx10);
  const bool hasModeBits = !target.isAtLeast(Generation::Gfx12);
  const DescriptorField fields[] = {
      {"group_segment_fixed_size", 0, 0, 32},
      {"private_segment_fixed_size", 1, 0, 32},
      {"kernarg_size", 2, 0, 32},
      {"user_sgpr_count", kRsrc2, 1, 5},
      {"user_sgpr_private_segment_buffer", kProperties, 0, 1, !hasArchitectedScratch},
      {"user_sgpr_dispatch_ptr", kProperties, 1, 1},
      {"user_sgpr_queue_ptr", kProperties, 2, 1},
      {"user_sgpr_kernarg_segment_ptr", kProperties, 3, 1},
      {"user_sgpr_dispatch_id", kProperties, 4, 1},
      {"user_sgpr_flat_scratch_init", kProperties, 5, 1, !hasArchitectedScratch},
      {"user_sgpr_kernarg_preload_length", kProperties, 16, 7, target.hasFeature(Feature::KernargPreload)},
      {"wavefront_size32", kProperties, 10, 1, isRdna},
      {"uses_dynamic_stack", kProperties, 11, 1, target.codeObjectVersion >= 5},
      {"enable_private_segment", kRsrc2, 0, 1, hasArchitectedScratch},
      {"system_sgpr_private_segment_wavefront_offset", kRsrc2, 0, 1, !hasArchitectedScratch},
      {"system_sgpr_workgroup_id_x", kRsrc2, 7, 1},
      {"system_sgpr_workgroup_id_y", kRsrc2, 8, 1},
      {"system_sgpr_workgroup_id_z", kRsrc2, 9, 1},
      {"system_vgpr_workitem_id", kRsrc2, 11, 2},
      {"float_denorm_mode_32", kRsrc1, 16, 2},
      {"float_denorm_mode_16_64", kRsrc1, 18, 2},
      {"dx10_clamp", kRsrc1, 21, 1, hasModeBits},
      {"ieee_mode", kRsrc1, 23, 1, hasModeBits},
      {"workgroup_processor_mode", kRsrc1, 29, 1, isRdna},
      {"memory_ordered", kRsrc1, 30, 1, isRdna},
      {"forward_progress", kRsrc1, 31, 1, isRdna},
      {"tg_split", kRsrc3, 16, 1, target.hasFeature(Feature::UnifiedVgprs)},
      {"inst_pref_size", kRsrc3, 4, 8, target.isAtLeast(Generation::Gfx11)},
  };
  for (const DescriptorField& field : fields)
    if (field.isPresent) printDirective(out, field.name, field.extractValue(descriptor));
  if (target.hasFeature(Feature::UnifiedVgprs))
    printDirective(out, "accum_offset", (DescriptorField{"", kRsrc3, 0, 6}.extractValue(descriptor) + 1) * 4);
}

}  // namespace

std::string quoteSymbolName(std::string_view name) {
  const auto isIdentifierChar = [](char character) {
    return llvm::isAlnum(character) || character == '_' || character == '.';
  };
  const llvm::StringRef afterDots = llvm::StringRef(name).ltrim('.');
  const bool isIdentifier =
      !afterDots.empty() && !llvm::isDigit(afterDots[0]) && std::ranges::all_of(name, isIdentifierChar);
  return isIdentifier ? std::string(name) : quoteString(name);
}

std::string quoteOperandSymbolName(std::string_view name) {
  constexpr std::string_view kIndexedPrefixes[] = {"v", "s", "a", "acc", "ttmp", "m", "lit"};
  constexpr std::string_view kReservedPrefixes[] = {
      "vcc",     "exec",     "scc",        "null",  "flat_scratch", "xnack_mask", "tba", "tma",  "src_",
      "shared_", "private_", "lds_direct", "pops_", "pc",           "abs",        "neg", "sext", "off"};
  const std::string_view stem = llvm::StringRef(name).split('.').first.rtrim("0123456789");
  const bool mayBeReserved =
      std::ranges::count(kIndexedPrefixes, stem) != 0 ||
      std::ranges::any_of(kReservedPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
  return mayBeReserved ? quoteString(name) : quoteSymbolName(name);
}

void printKernelDescriptor(std::string& out, const Module& module, const Function& kernel,
                           const ProgramInfo& programInfo, const KernelDescriptor& descriptor) {
  const Target& target = module.target;
  out += "\t.amdhsa_kernel " + quoteSymbolName(module.symbols[kernel.symbol].name) + '\n';
  printDescriptorFields(out, target, descriptor);
  // The assembler computes the register counts of PGM_RSRC1 from these directives.
  printDirective(out, "next_free_vgpr", programInfo.totalVgprCount);
  printDirective(out, "next_free_sgpr", programInfo.explicitSgprCount);
  printDirective(out, "reserve_vcc", kernel.resources.usesVcc);
  if (target.hasFeature(Feature::FlatAddressSpace) && !target.hasFeature(Feature::ArchitectedFlatScratch))
    printDirective(out, "reserve_flat_scratch", programInfo.reservesFlatScratch);
  out += "\t.end_amdhsa_kernel\n";
}

void printKernelHeader(std::string& out, const KernelHeader& header) {
  // Avoid the .amd_kernel_code_t directive: from gfx10, llvm-mc sets a reserved bit that no option clears.
  constexpr std::pair<unsigned, std::string_view> kFieldGroups[] = {
      {4, "amd_kernel_code_t: its version, and the machine's"},
      {8, "the offset of the code"},
      {3, "PGM_RSRC1, PGM_RSRC2, code properties"},
      {5, "bytes of scratch, LDS, GDS and arguments"},
      {5, "SGPR and VGPR counts, in the second dword"},
      {2, "alignments and wave size, call convention"},
  };
  std::span<const uint32_t> rest = header;
  for (const auto& [dwordCount, description] : kFieldGroups) {
    out += "\t.long\t";
    llvm::ListSeparator comma;
    for (const uint32_t word : rest.first(dwordCount))
      (out += llvm::StringRef(comma)) += "0x" + llvm::utohexstr(word, /*LowerCase=*/true);
    ((out += "  ; ") += description) += '\n';
    rest = rest.subspan(dwordCount);
  }
  out += "\t.zero\t" + std::to_string(rest.size_bytes()) + '\n';
}

}  // namespace riptide::object
