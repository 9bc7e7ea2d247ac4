find_package(GTest REQUIRED)

# tests/unit/DIRECTORY is the GoogleTest suite of src/DIRECTORY. It may use that component and its declared
# dependencies. tests/unit/shared tests libriptide.so.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS unit/${suite}/*.cpp)
  add_executable(${suite}_test ${sources})
  target_link_libraries(${suite}_test PRIVATE riptide_${suite} GTest::gtest_main)
  add_test(NAME unit.${suite} COMMAND ${suite}_test)
endforeach()
target_link_libraries(frontend_test PRIVATE llvm_reader) # the oracle for the signatures of intrinsics
target_precompile_headers(target_test PRIVATE <gtest/gtest.h> ${RIPTIDE_COMMON_HEADERS})
list(REMOVE_ITEM suites target shared)
foreach(suite IN LISTS suites)
  target_precompile_headers(${suite}_test REUSE_FROM target_test)
endforeach()

# tests/SUITE/test_NAME.py is the test SUITE.NAME. It runs the built programs, which it finds in $RIPTIDE_BIN.
# The system's Python has priority, because it can import the system's NumPy.
find_program(RIPTIDE_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(suite IN ITEMS execution cli structure)
  file(GLOB scripts CONFIGURE_DEPENDS ${suite}/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM module)
    string(REGEX REPLACE "^test_" "${suite}." name ${module})
    add_test(NAME ${name} COMMAND ${RIPTIDE_PYTHON} -m unittest ${suite}.${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT RIPTIDE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endforeach()
endforeach()

add_subdirectory(filecheck)
