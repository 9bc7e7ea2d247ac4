// Writes output files for the command-line tools. A failure never leaves a partially written file.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace riptide {

/// Writes `bytes` to `path`, where "-" is standard output. A regular file is replaced atomically; a device or pipe
/// is written in place. Throws Error. The program must ignore SIGXFSZ, so that exceeding the file size limit is
/// also reported as an error.
void writeOutput(const std::string& path, std::string_view bytes);

/// Throws Error if an output path names the same regular file as an input path or another output path, under any
/// spelling or link. Empty paths are skipped, and "-" is standard input or standard output.
void checkOutputPaths(std::span<const std::string> inputPaths, std::span<const std::string> outputPaths);

}  // namespace riptide
