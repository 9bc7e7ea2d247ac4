// The text of machine IR and of code after register allocation, in the syntax of docs/ir-syntax.md. Each printer
// prints the lines between a function's braces, with the parts of the source ir::Function that later passes read.
// Each parser fills empty arguments, stops at the closing brace, and throws text::SyntaxError for malformed text.
#pragma once

#include "gcn/code.h"
#include "gcn/frame/frame.h"
#include "text/reader.h"
#include "text/writer.h"

namespace riptide::gcn {

/// `assignedBankMask` has the getKindBit of each bank whose virtual registers have been assigned.
void printMachineIr(const Function& function, const Frame& frame, unsigned assignedBankMask,
                    const text::Writer& writer);
void parseMachineIr(text::Reader& reader, Function& function, Frame& frame, ir::Function& source);

/// Return the text of a virtual register, and of an instruction without its fields, for error messages.
std::string formatVreg(const Operand& operand);
std::string formatInst(const Function& function, const Inst& inst);

/// `function` is the machine IR that `code` was lowered from. The parser restores only its source ids.
void printCode(const Code& code, const Function& function, const text::Writer& writer);
void parseCode(text::Reader& reader, Code& code, Function& function, ir::Function& source);

}  // namespace riptide::gcn
