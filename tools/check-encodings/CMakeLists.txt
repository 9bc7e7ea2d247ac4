add_executable(check-encodings main.cpp)
target_link_libraries(check-encodings PRIVATE riptide_support riptide_isa)
