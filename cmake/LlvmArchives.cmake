# LLVM's archives are listed individually: its own CMake targets add shared z3, xml2 and ICU, whose loading
# takes longer than compiling a shader. None of LLVM's code generator or MC layer is in these lists.
set(RIPTIDE_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Installation prefix of LLVM 22's headers and static libraries")

if(NOT EXISTS ${RIPTIDE_LLVM_ROOT}/lib/libLLVMCore.a)
  message(FATAL_ERROR "LLVM 22's static libraries are not under ${RIPTIDE_LLVM_ROOT}. "
                      "Install llvm-22-dev, or set RIPTIDE_LLVM_ROOT.")
endif()

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${RIPTIDE_LLVM_ROOT}/include)

function(add_llvm_archives name)
  add_library(${name} INTERFACE)
  list(TRANSFORM ARGN REPLACE ".+" "${RIPTIDE_LLVM_ROOT}/lib/libLLVM\\0.a" OUTPUT_VARIABLE archives)
  target_link_libraries(${name} INTERFACE llvm_headers ${archives})
  set(${name}_archives ${archives} PARENT_SCOPE)
endfunction()

add_llvm_archives(llvm_support BinaryFormat TargetParser Support Demangle)
target_link_libraries(llvm_support INTERFACE z zstd)
# For the tools that rewrite LLVM IR, or compare Riptide's reader with LLVM's. The compiler links none of these.
add_llvm_archives(llvm_reader IRReader AsmParser BitReader Core Remarks BitstreamReader)
target_link_libraries(llvm_reader INTERFACE llvm_support)
