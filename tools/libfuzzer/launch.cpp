// Fuzzes the launch-file parser.
#include "fuzzer.h"
#include "sim/runtime/launch_file.h"

void riptide::fuzzOneInput(std::string_view input) { sim::parseLaunchFile(input); }
