# A standalone project. It uses an installed Riptide or, given RIPTIDE_GIT_URL, fetches and builds one.
cmake_minimum_required(VERSION 3.25)
project(example LANGUAGES C CXX)

if(RIPTIDE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(riptide GIT_REPOSITORY ${RIPTIDE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(riptide)
else()
  find_package(riptide 0.1 REQUIRED)
endif()

add_executable(saxpy saxpy.c)
target_link_libraries(saxpy PRIVATE riptide::riptide)

add_executable(saxpy-static saxpy.c)
target_link_libraries(saxpy-static PRIVATE riptide::static)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_executable(from_module from_module.cpp)
target_include_directories(from_module SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(from_module PRIVATE riptide::llvm LLVM)
