# One libFuzzer program for each parser. scripts/fuzz configures a build that has them.
if(RIPTIDE_FUZZERS)
  foreach(parser assembler decoder object launch bitcode text)
    add_executable(fuzz-${parser} ${parser}.cpp)
    target_link_libraries(fuzz-${parser} PRIVATE riptide_support riptide_target riptide_isa riptide_sim)
    target_link_options(fuzz-${parser} PRIVATE -fsanitize=fuzzer)
  endforeach()
  target_link_libraries(fuzz-bitcode PRIVATE riptide_frontend riptide_driver)
  target_link_libraries(fuzz-text PRIVATE riptide_frontend riptide_driver)

  # Coverage instrumentation would only slow the mutator down.
  target_sources(fuzz-bitcode PRIVATE bitstream_fields.cpp)
  set_source_files_properties(bitstream_fields.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
