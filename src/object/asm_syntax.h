// Prints symbol names, kernel descriptors and amd_kernel_code_t in llvm-mc syntax.
#pragma once

#include <string>
#include <string_view>

#include "object/program_info.h"

namespace riptide::object {

/// Returns the symbol or section `name`, quoted if the assembler would not lex it as one identifier.
std::string quoteSymbolName(std::string_view name);

/// Returns `name` for use as an instruction operand: also quoted if it could be parsed as a register or a modifier.
std::string quoteOperandSymbolName(std::string_view name);

/// Prints the block from `.amdhsa_kernel` to `.end_amdhsa_kernel`.
void printKernelDescriptor(std::string& out, const Module& module, const Function& kernel,
                           const ProgramInfo& programInfo, const KernelDescriptor& descriptor);

/// Prints amd_kernel_code_t as data directives.
void printKernelHeader(std::string& out, const KernelHeader& header);

}  // namespace riptide::object
