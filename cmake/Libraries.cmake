# The three public libraries:
#   riptide::riptide  libriptide.so       the C API, with a private copy of LLVM's Support library
#   riptide::static   libriptide.a        the same, as one object
#   riptide::llvm     libriptide-llvm.a   the C++ entry point, which uses the program's own LLVM

# riptide_limit_exports(TARGET PATTERN) hides the symbols that do not match PATTERN, including LLVM's.
function(riptide_limit_exports target pattern)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script},--as-needed)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

# Makes TARGET available as riptide::NAME, with the public headers, in the file lib/libOUTPUT_NAME.
function(riptide_publish_library target name output_name)
  add_library(riptide::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${output_name}
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

add_library(riptide_api STATIC src/api/result.cpp src/api/statistics.cpp)
target_include_directories(riptide_api PUBLIC include)
target_compile_definitions(riptide_api PRIVATE RIPTIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(riptide_api PUBLIC riptide_support riptide_object riptide_frontend riptide_explain riptide_driver)

add_library(riptide_c OBJECT src/api/c/compile.cpp src/api/c/fork_lock.cpp src/api/c/run.cpp)
target_link_libraries(riptide_c PUBLIC riptide_support riptide_sim riptide_api)

add_library(riptide_shared SHARED)
riptide_publish_library(riptide_shared riptide riptide)
riptide_limit_exports(riptide_shared "riptide_*")
set_target_properties(riptide_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(riptide_shared PRIVATE riptide_c)
target_link_options(riptide_shared PRIVATE -static-libstdc++)

# Version scripts do not apply to archives, so the objects are partially linked and all but the API made local.
file(STRINGS include/riptide/riptide.h declarations REGEX "^RIPTIDE_API")
string(REGEX MATCHALL "riptide_[a-z_]+\\(" api "${declarations}")
list(TRANSFORM api REPLACE "(.*)\\(" "-u\\1")
get_property(components GLOBAL PROPERTY RIPTIDE_COMPONENTS)
list(APPEND components riptide_api)
list(TRANSFORM components REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_custom_command(
  OUTPUT riptide.o
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -Wl,--force-group-allocation,--gc-sections ${api} -o riptide.o
          $<TARGET_OBJECTS:riptide_c> -Wl,--start-group ${archives} ${llvm_support_archives} -Wl,--end-group
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=riptide_* --remove-section=.llvm_addrsig riptide.o
  DEPENDS riptide_c $<TARGET_OBJECTS:riptide_c> ${components}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(riptide_static STATIC riptide.o)
riptide_publish_library(riptide_static static riptide)
set_target_properties(riptide_static PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(riptide_static INTERFACE stdc++ m)

# The adaptor for an llvm::Module is a library of its own, so that only its users link LLVM's Core.
file(GLOB sources CONFIGURE_DEPENDS src/frontend/llvm_module/*.cpp)
add_library(riptide_llvm_module STATIC ${sources})
target_link_libraries(riptide_llvm_module PUBLIC riptide_frontend llvm_reader)

list(REMOVE_ITEM components riptide_sim riptide_check riptide_difftest)
list(APPEND components riptide_llvm_module)
list(TRANSFORM components REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(riptide_llvm STATIC src/api/cxx/compile_module.cpp ${objects})
riptide_publish_library(riptide_llvm llvm riptide-llvm)
target_link_libraries(riptide_llvm PRIVATE $<BUILD_INTERFACE:riptide_options> $<BUILD_INTERFACE:llvm_headers>)

# With PYTHONPATH=build/python the Python package can be imported from the build directory.
set(package_directory ${PROJECT_BINARY_DIR}/python/riptide)
file(MAKE_DIRECTORY ${package_directory})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/riptide python/riptide/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/riptide/${module} ${package_directory}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib/libriptide.so ${package_directory}/libriptide.so SYMBOLIC)

add_library(call-overhead MODULE EXCLUDE_FROM_ALL bench/call_overhead.cpp)
riptide_limit_exports(call-overhead "time_*")
target_link_libraries(call-overhead PRIVATE riptide_driver riptide_shared)
target_link_options(call-overhead PRIVATE -static-libstdc++)

add_executable(in-process EXCLUDE_FROM_ALL bench/in_process.cpp)
target_link_libraries(in-process PRIVATE riptide_llvm riptide_options llvm_headers ${RIPTIDE_LLVM_ROOT}/lib/libLLVM.so)
target_compile_options(in-process PRIVATE -fno-rtti)
