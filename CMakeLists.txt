cmake_minimum_required(VERSION 3.25)
project(Riptide VERSION 0.1.0 LANGUAGES CXX)

option(RIPTIDE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/LlvmArchives.cmake)
include(cmake/Components.cmake)

# One library for each folder of src/. Dependencies point against the flow of data.
riptide_component(support llvm_support)
riptide_component(target riptide_support)
riptide_component(isa riptide_target)
riptide_component(object riptide_isa)
riptide_component(ir riptide_target)
riptide_component(analysis riptide_ir)
riptide_component(transform riptide_analysis)
riptide_component(import riptide_transform riptide_object llvm_reader)
riptide_component(gcn riptide_transform riptide_object)
riptide_component(r600 riptide_transform riptide_object)
riptide_component(driver riptide_import riptide_gcn riptide_r600)
riptide_component(sim riptide_object riptide_import)

# Parsing these takes longer than compiling most of the files that use them.
target_precompile_headers(riptide_import PRIVATE <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/Operator.h>)
foreach(component transform gcn sim)
  target_precompile_headers(riptide_${component} PRIVATE <algorithm> <functional> <span> <string> <vector>
                            <llvm/ADT/DenseMap.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SmallVector.h>)
endforeach()

add_subdirectory(tools)
if(RIPTIDE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
