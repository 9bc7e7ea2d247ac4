add_executable(riptide-opt main.cpp pass_runner.cpp)
target_link_libraries(riptide-opt PRIVATE riptide_driver riptide_support)
install(TARGETS riptide-opt)
