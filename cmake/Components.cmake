# The compiler options of all targets, and the function that defines the library of a directory of src/.
add_library(riptide_options INTERFACE)
target_include_directories(riptide_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(riptide_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers -ffunction-sections)
# Population counts of register sets are frequent, and baseline x86-64 has no POPCNT instruction.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(riptide_options INTERFACE -mpopcnt)
endif()
# GCC's unique symbols could not be made local in libriptide.a.
target_compile_options(riptide_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_link_options(riptide_options INTERFACE -Wl,--gc-sections)

# riptide_add_component(DIRECTORY DEPENDENCY...) builds the library riptide_DIRECTORY from every source file under
# src/DIRECTORY. Each DEPENDENCY is the directory of a component that has already been added, which rules out cycles.
function(riptide_add_component directory)
  list(TRANSFORM ARGN PREPEND riptide_ OUTPUT_VARIABLE dependencies)
  foreach(dependency IN LISTS dependencies)
    if(NOT TARGET ${dependency})
      message(FATAL_ERROR "riptide_${directory} depends on ${dependency}, which must be added before it")
    endif()
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${directory}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/frontend/llvm_module/") # see riptide_llvm_module in Libraries.cmake
  add_library(riptide_${directory} STATIC ${sources})
  target_link_libraries(riptide_${directory} PUBLIC riptide_options ${dependencies})
  set_property(GLOBAL APPEND PROPERTY RIPTIDE_COMPONENTS riptide_${directory})
endfunction()
