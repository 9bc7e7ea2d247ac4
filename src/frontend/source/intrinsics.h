// The intrinsics that the front end knows. intrinsics.def lists them, and defines the syntax of a signature.
#pragma once

#include <cstdint>
#include <string>

#include "llvm/ADT/StringRef.h"

namespace riptide::source::intrinsic {

enum Id : uint16_t {
  not_intrinsic,
#define INTRINSIC(enumerator, name, signature) enumerator,
#include "frontend/source/intrinsics.def"
  // The members of a family are distinguished by their base names.
  amdgcn_buffer_family,  // llvm.amdgcn.{raw,struct}[.ptr].*, except the loads to LDS
  amdgcn_image_family,   // llvm.amdgcn.image.OPERATION.DIMENSION
};

struct Match {
  Id id = not_intrinsic;
  llvm::StringRef baseName;  // the name without its type suffixes, such as "llvm.memcpy"
};

/// Finds the intrinsic with the longest name that `name` starts with. The remainder must be type suffixes. They are
/// ignored, because the type of the declaration determines the overload.
Match findByName(llvm::StringRef name);

/// Returns whether `name` is `baseName`, with or without type suffixes.
bool hasBaseName(llvm::StringRef name, llvm::StringRef baseName);

/// Returns the signature of `match`, which findByName must have found.
std::string getSignature(const Match& match);

/// Returns whether `id` is an llvm.amdgcn.* or llvm.r600.* intrinsic.
bool isTargetIntrinsic(Id id);

}  // namespace riptide::source::intrinsic
