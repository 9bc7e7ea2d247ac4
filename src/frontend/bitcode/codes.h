// The ids of the blocks of LLVM bitcode, and the codes of the records in each. Codes are never reused, so a name
// that ends in "Old" is a record that current releases read but no longer write.
#pragma once

#include <cstdint>

namespace riptide::source::bitcode {

// clang-format off
enum class BlockId : uint32_t {
  BlockInfo = 0, Module = 8, AttributeLists = 9, AttributeGroups = 10, Constants = 11, Function = 12,
  Identification = 13, SymbolTable = 14, Metadata = 15, Attachments = 16, Types = 17, BundleTags = 21,
  MetadataKinds = 22, StringTable = 23, SyncScopes = 26,
  Count,
};

enum class BlockInfoCode : uint32_t { SetBlockId = 1 };
enum class IdentificationCode : uint32_t { Producer = 1, Epoch = 2 };
enum class StringTableCode : uint32_t { Blob = 1 };
enum class NameListCode : uint32_t { Name = 1 };  // in BundleTags and SyncScopes
enum class SymbolCode : uint32_t { Value = 1, Block = 2, Function = 3 };
enum class AttributeCode : uint32_t { ListOld = 1, List = 2, Group = 3 };

enum class ModuleCode : uint32_t {
  Version = 1, Triple = 2, DataLayout = 3, InlineAsm = 4, SectionName = 5, LibraryOld = 6, Variable = 7,
  Function = 8, AliasOld = 9, GarbageCollectorName = 11, Comdat = 12, SymbolTableOffset = 13, Alias = 14,
  MetadataCountOld = 15, SourceFileName = 16, Hash = 17, IFunc = 18, AsmProperty = 19, GuidList = 20,
};

enum class TypeCode : uint32_t {
  EntryCount = 1, Void = 2, Float = 3, Double = 4, Label = 5, OpaqueStruct = 6, Integer = 7, TypedPointer = 8,
  FunctionOld = 9, Half = 10, Array = 11, Vector = 12, X86Fp80 = 13, Fp128 = 14, PpcFp128 = 15, Metadata = 16,
  X86MmxOld = 17, LiteralStruct = 18, Name = 19, IdentifiedStruct = 20, Function = 21, Token = 22, Bfloat = 23,
  X86Amx = 24, Pointer = 25, TargetExtension = 26, Byte = 27,
};

enum class ConstantCode : uint32_t {
  SetType = 1, Null = 2, Undef = 3, Integer = 4, WideInteger = 5, Float = 6, Aggregate = 7, String = 8, CString = 9,
  Binary = 10, Cast = 11, GepOld = 12, Select = 13, ExtractElement = 14, InsertElement = 15, Shuffle = 16,
  Compare = 17, InlineAsmOld = 18, ResizingShuffle = 19, InBoundsGepOld = 20, BlockAddress = 21, Data = 22,
  InlineAsmWithDialectOld = 23, GepWithRangeIndexOld = 24, Unary = 25, Poison = 26, DsoLocalEquivalent = 27,
  InlineAsmWithUnwindOld = 28, NoCfi = 29, InlineAsm = 30, GepWithRange = 31, Gep = 32, PtrAuth = 33,
  PtrAuthWithSymbol = 34, Byte = 35, WideByte = 36,
};

enum class MetadataCode : uint32_t {
  StringOld = 1, Value = 2, Tuple = 3, Name = 4, DistinctTuple = 5, Kind = 6, Location = 7, TupleOld = 8,
  LocalValueOld = 9, NamedList = 10, Attachment = 11, File = 16, CompileUnit = 20, Subprogram = 21,
  LexicalBlock = 22, LexicalBlockFile = 23, Strings = 35, GlobalAttachment = 36, IndexOffset = 38, Index = 39,
  ArgumentList = 46,
};

enum class FunctionCode : uint32_t {
  BlockCount = 1, Binary = 2, Cast = 3, GepOld = 4, SelectOld = 5, ExtractElement = 6, InsertElement = 7,
  Shuffle = 8, CompareOld = 9, Ret = 10, Br = 11, Switch = 12, Invoke = 13, Unreachable = 15, Phi = 16, Alloca = 19,
  Load = 20, VaArg = 23, StoreOld = 24, ExtractValue = 26, InsertValue = 27, Compare = 28, Select = 29,
  InBoundsGepOld = 30, IndirectBr = 31, RepeatLocation = 33, Call = 34, Location = 35, Fence = 36, CmpXchgOld = 37,
  AtomicRmwOld = 38, Resume = 39, LandingPadOld = 40, AtomicLoad = 41, AtomicStoreOld = 42, Gep = 43, Store = 44,
  AtomicStore = 45, CmpXchg = 46, LandingPad = 47, CleanupRet = 48, CatchRet = 49, CatchPad = 50, CleanupPad = 51,
  CatchSwitch = 52, OperandBundle = 55, Unary = 56, CallBr = 57, Freeze = 58, AtomicRmw = 59, BlockAddressUsers = 60,
  DebugValue = 61, DebugDeclare = 62, DebugAssign = 63, DebugSimpleValue = 64, DebugLabel = 65,
  DebugDeclareValue = 66,
};
// clang-format on

}  // namespace riptide::source::bitcode
