file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(check-reader ${sources})
target_link_libraries(check-reader PRIVATE riptide_support riptide_frontend riptide_llvm_module)
