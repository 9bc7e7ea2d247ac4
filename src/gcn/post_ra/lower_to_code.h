// Lowers allocated machine IR to hardware instructions.
#pragma once

#include "gcn/code.h"
#include "gcn/frame/frame.h"

namespace riptide::gcn {

/// Forms v_cmpx and VCC branches where the register assignment allows, and removes dead writes of exec.
void optimizeExecMasking(Function& function, const Target& target);

/// Lowers allocated machine IR to hardware instructions in layout order. Stores them in `code`, which must be
/// empty, and their usage in `resources`.
void lowerToCode(Code& code, const Function& function, const Frame& frame, const object::Module& module,
                 object::ResourceUsage& resources);

/// Assembles the inline assembly `inst` with its operand registers substituted. `uniqueId` is the value of
/// `${:uid}`.
void appendInlineAsm(Code& code, const Function& function, const Inst& inst, const object::Module& module,
                     unsigned uniqueId);

}  // namespace riptide::gcn
