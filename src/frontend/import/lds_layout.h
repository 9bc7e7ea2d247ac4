// Assigns addresses to LDS variables.
//
// A kernel's LDS has four regions, in order. (1) Memory preallocated by the input: "amdgpu-lds-size" bytes and
// variables with `!absolute_symbol`. (2) Variables of reachable callees. Each has one address in the whole module,
// and two may overlap if no kernel reaches both. (3) Variables that only the kernel uses. (4) Dynamic LDS, whose
// base address the kernel passes to callees in a register.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "frontend/import/module_import.h"

namespace riptide::import {

/// Returns the alignment of `variable`, raised as far as its size allows without padding, to permit wide accesses.
uint64_t getLdsAlignment(const source::Global& variable);

/// The module-wide part of the layout. It is read-only, so threads share it.
class LdsLayout {
 public:
  LdsLayout(const ModuleImporter& symbols, const object::Module& output);

 private:
  friend class FunctionLds;
  using VariableList = llvm::SmallVector<const source::Global*, 8>;
  using AddressMap = llvm::DenseMap<const source::Global*, uint32_t>;

  struct Node {
    VariableList variables;
    std::vector<uint32_t> callees;  // call graph nodes
  };

  static VariableList selectLdsVariables(const References& references);
  std::optional<uint32_t> findAbsoluteAddress(const source::Global& variable) const;
  bool needsAddress(const source::Global& variable) const;
  /// Returns true if definition `index` allocates LDS. An amdgpu_gfx function does, by reporting its LDS size to
  /// the driver.
  bool isRoot(uint32_t index) const;
  /// Returns the definition index of `callee`, or the single node that represents all indirect and external
  /// callees.
  uint32_t getCallGraphNode(const source::Value* callee) const;
  uint64_t getReservedBytes(uint32_t index, const VariableList& localVariables) const;
  void findReachableVariables(std::span<const Node> nodes);
  void findCalledFunctions(std::span<const Node> nodes);
  void assignSharedAddresses(std::span<const Node> nodes);

  const ModuleImporter& symbols_;
  const object::Module& output_;
  bool moduleHasLds_ = false;
  bool moduleHasRoots_ = false;

  /// The variables that non-entry functions use. The bit vectors below are indexed by position in this list.
  VariableList sharedVariables_;
  AddressMap sharedIndices_;
  llvm::BitVector dynamicVariables_;
  std::vector<llvm::BitVector> reachableVariables_;  // indexed by node; empty if `sharedVariables_` is empty
  std::vector<bool> isCalled_;                       // indexed by node: reachable from a root
  std::vector<uint64_t> sharedEnds_;                 // indexed by root
  std::vector<uint32_t> sharedAddresses_;
};

/// The addresses of the LDS variables in one function.
class FunctionLds {
 public:
  /// Lays out the variables of definition `index`.
  FunctionLds(const LdsLayout& layout, uint32_t index, const source::Body& body);

  /// Returns the LDS that the function must allocate.
  uint64_t getStaticBytes() const { return staticBytes_; }
  bool hasDynamicLds() const { return hasDynamicLds_; }

  bool isRelocated(const source::Global& variable) const { return layout_.symbols_.isRelocatedLds(variable); }
  /// Returns the address of the non-relocated `variable`, or std::nullopt for dynamic LDS.
  std::optional<uint32_t> getAddress(const source::Global& variable) const;
  /// Returns true if the function references a variable that no kernel allocates. Such a function must trap.
  bool lacksAllocation() const { return lacksAllocation_; }
  uint32_t getDynamicBase() const { return uint32_t(staticBytes_); }
  /// Returns true if a call of `callee`, direct or indirect, must pass the dynamic LDS base address.
  bool needsDynamicBase(const source::Value* callee) const;

 private:
  void checkVariable(const source::Global& variable) const;

  const LdsLayout& layout_;
  LdsLayout::AddressMap localAddresses_;
  uint64_t staticBytes_ = 0;
  bool hasDynamicLds_ = false;
  bool lacksAllocation_ = false;
};

}  // namespace riptide::import
