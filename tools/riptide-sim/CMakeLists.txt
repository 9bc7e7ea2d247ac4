file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(riptide-sim ${sources} ../riptide/heap.cpp)
target_link_libraries(riptide-sim PRIVATE riptide_sim)
target_compile_definitions(riptide-sim PRIVATE RIPTIDE_VERSION="${PROJECT_VERSION}")
