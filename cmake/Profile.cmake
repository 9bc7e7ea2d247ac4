# Profile-guided optimisation with Clang. `scripts/build --pgo` uses both modes of RIPTIDE_PROFILE in turn. A function
# that has changed since training is compiled without profile data, so a stale profile affects only speed.
set(profile_help "Empty for no PGO, `generate` for an instrumented build, or the path of a .profdata file")
set(RIPTIDE_PROFILE "" CACHE STRING "${profile_help}")
if(RIPTIDE_PROFILE MATCHES "^(use|off|OFF)$") # the values in older build directories
  message(STATUS "RIPTIDE_PROFILE=${RIPTIDE_PROFILE} is obsolete: building without PGO (see scripts/build --pgo)")
  set(RIPTIDE_PROFILE "" CACHE STRING "${profile_help}" FORCE)
endif()
if(RIPTIDE_PROFILE STREQUAL "")
  return()
endif()

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "RIPTIDE_PROFILE=${RIPTIDE_PROFILE} requires Clang 22 or later, but the compiler is "
                      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set -DRIPTIDE_PROFILE= to disable PGO.")
endif()

# Keeps the checkout's path out of the names of static functions, so that a profile applies to any checkout.
target_compile_options(riptide_options INTERFACE "SHELL:-mllvm -static-func-full-module-prefix=false")
if(RIPTIDE_PROFILE STREQUAL "generate")
  target_compile_options(riptide_options INTERFACE -fprofile-generate)
  # The profile runtime writes its counters in an atexit handler, which _Exit would skip.
  target_link_options(riptide_options INTERFACE -fprofile-generate LINKER:--defsym=_Exit=exit)
  return()
endif()

block()
  cmake_path(ABSOLUTE_PATH RIPTIDE_PROFILE BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE profile)
  if(NOT EXISTS ${profile} OR IS_DIRECTORY ${profile})
    message(FATAL_ERROR "RIPTIDE_PROFILE names ${profile}, which is not a file. Run `scripts/build --pgo` to generate "
                        "a profile, or set -DRIPTIDE_PROFILE= to disable PGO.")
  endif()
  # The content hash in the copy's name changes the compile commands, so that a new profile recompiles every file.
  file(MD5 ${profile} hash)
  set(profile_copy ${PROJECT_BINARY_DIR}/profile-cache/${hash}.profdata)
  if(NOT EXISTS ${profile_copy})
    file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/profile-cache)
  endif()
  configure_file(${profile} ${profile_copy} COPYONLY)
  target_compile_options(riptide_options INTERFACE -fprofile-use=${profile_copy} -Wno-backend-plugin)
endblock()
