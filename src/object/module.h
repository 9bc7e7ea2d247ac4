// The contents of a code object, independent of the output format (ELF or assembly text).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/inst.h"
#include "object/kernel_info.h"
#include "target/target.h"

namespace riptide::object {

using SymbolId = uint32_t;   // an index into Module::symbols; also used in isa::Inst::symbol
using SectionId = uint32_t;  // an index into Module::sections

enum class OutputKind : uint8_t { Object, Loadable, Assembly, Null };

enum class Binding : uint8_t { Local, Global, Weak };
enum class Visibility : uint8_t { Default, Hidden, Protected };

struct Symbol {
  std::string name;
  Binding binding = Binding::Local;
  Visibility visibility = Visibility::Default;
  /// True if another object may define the symbol, so code must load its address from the GOT.
  bool preemptible = false;

  /// Returns true for an assembler-local (`.L`) symbol, which is omitted from the symbol table.
  bool isTemporary() const { return binding == Binding::Local && name.starts_with(".L"); }
};

enum class SectionKind : uint8_t { Code, ReadOnly, Writable, ZeroFill, NonAlloc };

struct Section {
  std::string name;
  SectionKind kind;
};

inline constexpr SectionId kText = 0;
inline constexpr SectionId kRodata = 1;
inline constexpr SectionId kData = 2;
inline constexpr SectionId kRelocatedRodata = 3;
inline constexpr SectionId kBss = 4;
inline constexpr SectionId kConfig = 5;
inline constexpr SectionId kDisassembly = 6;
/// Pseudo-section for common symbols, which the linker allocates.
inline constexpr SectionId kCommon = ~SectionId{0};
/// Pseudo-section for LDS variables that the loader allocates.
inline constexpr SectionId kLds = kCommon - 1;

/// The enumerators have the values of R_AMDGPU_*.
enum class RelocationType : uint8_t {
  Abs32Lo = 1,
  Abs32Hi = 2,
  Abs64 = 3,
  Rel64 = 5,
  Abs32 = 6,
  GotRel32Lo = 8,
  GotRel32Hi = 9,
  Rel32Lo = 10,
  Rel32Hi = 11,
};

constexpr unsigned getRelocationSize(RelocationType type) {
  return type == RelocationType::Abs64 || type == RelocationType::Rel64 ? 8 : 4;
}

struct Relocation {
  uint64_t offset;  // relative to the start of the containing function or variable
  SymbolId symbol;
  RelocationType type;
  int64_t addend;
};

struct Variable {
  SymbolId symbol = 0;
  SectionId section = kData;
  uint64_t alignment = 1;
  uint64_t size = 0;
  std::string bytes;                    // `size` bytes, or empty if the variable is zero-initialised
  std::vector<Relocation> relocations;  // sorted by offset
};

/// Defines `symbol` as `base` + `offset`, where `base` is a function or variable of this module.
struct Alias {
  SymbolId symbol = 0;
  SymbolId base = 0;
  int64_t offset = 0;
};

/// The values that the hardware preloads into registers at kernel entry, in register order.
struct KernelInputs {
  bool privateSegmentBuffer = false;
  bool dispatchPtr = false;
  bool queuePtr = false;
  bool kernargSegmentPtr = false;
  bool dispatchId = false;
  bool flatScratchInit = false;
  uint8_t preloadedKernargDwordCount = 0;
  bool workgroupId[3] = {};
  bool privateSegmentWaveOffset = false;
  uint8_t workitemIdDimensions = 1;
};

/// Returns the user SGPR count of the kernel descriptor. The work-group IDs start at this SGPR, which on some
/// processors is beyond the last user input. Preloaded kernel arguments follow `flatScratchInit`.
unsigned getUserSgprCount(const Target& target, const KernelInputs& inputs);

/// The preloaded inputs of a graphics or compute shader.
struct ShaderInputs {
  uint8_t userSgprCount = 0;          // compute shaders only
  uint16_t pixelInputsEnabled = 0;    // SPI_PS_INPUT_ENA
  uint16_t pixelInputsAllocated = 0;  // SPI_PS_INPUT_ADDR
};

/// The register and memory usage of a function. For a kernel, this includes all callees.
struct ResourceUsage {
  uint16_t sgprCount = 0;  // excludes the reserved SGPRs: VCC, FLAT_SCRATCH and XNACK_MASK
  uint16_t vgprCount = 0;
  uint16_t agprCount = 0;
  bool usesVcc = false;
  bool usesFlatScratch = false;
  bool dynamicStack = false;
  bool dynamicLds = false;
  uint32_t scratchBytes = 0;  // per lane
  uint32_t ldsBytes = 0;
  uint32_t sgprSpillCount = 0;
  uint32_t vgprSpillCount = 0;
  // R600 to Cayman only. Their GPRs are counted in `vgprCount`.
  uint8_t stackEntryCount = 0;
  bool killsPixels = false;
};

/// The MODE register at kernel entry. Denormal modes use the hardware encoding: 0 flushes, 3 preserves.
struct FloatMode {
  uint8_t denormals32 = 3;
  uint8_t denormals16And64 = 3;
  bool ieee = true;
  bool dx10Clamp = true;
};

/// The hardware stage of a shader. Kernels and callable functions have `None`.
enum class Stage : uint8_t { None, Compute, Pixel, Vertex, Geometry, Export, Hull, Local };

/// A debug location in the source program.
struct SourceLocation {
  uint32_t file = 0;  // a 1-based index into Module::sourceFiles; 0 if unknown
  uint32_t line = 0;  // 0 for code without a source line
  uint32_t column = 0;

  friend bool operator==(SourceLocation, SourceLocation) = default;
};

/// Assigns `location` to the code from byte `offset` up to the next entry.
struct LineEntry {
  uint32_t offset = 0;
  SourceLocation location;
};

/// The encoded instructions of a function; see `emitMachineCode`.
struct MachineCode {
  std::string bytes;
  std::vector<Relocation> relocations;
  std::string assemblyText;  // only for OutputKind::Assembly
  std::string disassembly;   // only for other output kinds, with Feature::DumpCode
  std::vector<LineEntry> lines;
  SymbolId start = 0;  // a label at the first byte; set only if `lines` is not empty
};

struct Function {
  SymbolId symbol = 0;
  bool isKernel = false;
  Stage stage = Stage::None;
  /// True for an amdgpu_gfx or chain function, which shaders in other modules can call.
  bool isShaderFunction = false;
  /// Excludes the function from the output, for example when every call has been inlined.
  bool omitted = false;
  SectionId section = kText;
  uint64_t alignment = 4;
  KernelInputs inputs;
  ShaderInputs shaderInputs;
  ResourceUsage resources;
  FloatMode floatMode;
  WorkgroupLimits limits;
  KernelInfo kernel;
  MachineCode code;
  std::string reportJson;  // this function's entry in the optimisation report

  bool isEntryPoint() const { return isKernel || stage != Stage::None; }
};

struct Module {
  Target target;
  /// The normalised triple with all four components, such as `amdgcn-amd-amdhsa-`.
  std::string triple;
  std::vector<Symbol> symbols;
  std::vector<Section> sections = {{".text", SectionKind::Code},
                                   {".rodata", SectionKind::ReadOnly},
                                   {".data", SectionKind::Writable},
                                   {".data.rel.ro", SectionKind::Writable},
                                   {".bss", SectionKind::ZeroFill},
                                   {".AMDGPU.config", SectionKind::NonAlloc},
                                   {".AMDGPU.disasm", SectionKind::NonAlloc}};
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<Alias> aliases;

  /// The symbols SCRATCH_RSRC_DWORD0 and SCRATCH_RSRC_DWORD1, which Mesa's loader defines. Unused on HSA.
  SymbolId scratchDescriptorWords[2] = {};
  std::vector<std::string> printfFormats;
  std::optional<std::array<uint32_t, 2>> openClVersion;
  /// The PAL metadata supplied by the front end, as MessagePack.
  std::string palMetadata;

  std::vector<std::string> sourceFiles;  // paths; the first is the primary file of the compile unit
  std::optional<SectionId> lineTable;    // see addDebugSections
};

}  // namespace riptide::object
