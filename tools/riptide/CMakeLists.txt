add_executable(riptide command_line.cpp heap.cpp main.cpp terminal.cpp)
target_compile_definitions(riptide PRIVATE RIPTIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(riptide PRIVATE riptide_support riptide_explain riptide_driver riptide_api)
install(TARGETS riptide)

# Loading shared libraries takes longer than compiling a small kernel. The sanitizers need them, though.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(riptide PRIVATE -static)
endif()
