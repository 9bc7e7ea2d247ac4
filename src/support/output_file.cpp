// A regular file is written under a temporary name in the destination directory, and then renamed atomically.
#include "support/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <tuple>

#include "support/error.h"

namespace riptide {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;

// The functions below return false on failure, with the cause in `errno`.

bool writeAll(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

bool writeAndClose(int file, std::string_view bytes) {
  const bool isWritten = writeAll(file, bytes);
  return close(file) == 0 && isWritten;
}

bool writeInPlace(const std::string& path, std::string_view bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND, kNewFileMode);
  return file >= 0 && writeAndClose(file, bytes);
}

/// Defers this thread's signals, so that an interrupt does not leave a temporary file.
class SignalBlocker {
 public:
  SignalBlocker() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  SignalBlocker(const SignalBlocker&) = delete;
  ~SignalBlocker() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_;
};

bool replaceFile(const fs::path& path, mode_t mode, std::string_view bytes) {
  const SignalBlocker blocker;
  std::string temporary = path.parent_path() / ".riptide-XXXXXX";
  const int file = mkstemp(temporary.data());
  if (file < 0) return false;
  fchmod(file, mode);  // some file systems have no modes
  // Without preallocated blocks, ext4 flushes the file to disk before the rename, which takes milliseconds.
  fallocate(file, 0, 0, off_t(bytes.size()));
  if (writeAndClose(file, bytes) && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
  const int savedErrno = errno;
  unlink(temporary.c_str());
  errno = savedErrno;
  return false;
}

mode_t getNewFileMode() {
  const mode_t mask = umask(0);
  umask(mask);
  return kNewFileMode & ~mask;
}

bool writeToPath(const std::string& path, std::string_view bytes) {
  if (path == "-") return writeAll(STDOUT_FILENO, bytes);
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return replaceFile(path, getNewFileMode(), bytes);
  fs::path destination = path;
  // A symlink to an open descriptor, such as /dev/stdout, is written in place. Any other symlink is preserved, and
  // its target is replaced.
  const bool namesOpenFile =
      path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
  if (S_ISLNK(status.st_mode) && !namesOpenFile && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
    destination = fs::canonical(path);
  if (!S_ISREG(status.st_mode)) return writeInPlace(path, bytes);
  return access(path.c_str(), W_OK) == 0 && replaceFile(destination, status.st_mode & ACCESSPERMS, bytes);
}

/// The device and inode of a file. For a nonexistent file, the device and inode of its directory, and the file
/// name.
using FileId = std::tuple<dev_t, ino_t, std::string>;

/// Returns the identity of `path`, or nullopt for an invalid path and for a device or pipe, which a second write
/// does not overwrite.
std::optional<FileId> getFileId(fs::path path, int standardDescriptor) {
  constexpr unsigned kMaxLinkCount = 40;  // the limit of Linux on symlinks in one path
  struct stat status{};
  if ((path == "-" ? fstat(standardDescriptor, &status) : stat(path.c_str(), &status)) == 0)
    return S_ISREG(status.st_mode) ? std::optional(FileId{status.st_dev, status.st_ino, ""}) : std::nullopt;
  std::error_code error;
  for (unsigned i = 0; i < kMaxLinkCount && fs::is_symlink(path, error); ++i)
    path = path.parent_path() / fs::read_symlink(path, error);
  if (stat((path.parent_path() / ".").c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino, path.filename()};
}

}  // namespace

void checkOutputPaths(std::span<const std::string> inputPaths, std::span<const std::string> outputPaths) {
  std::map<FileId, std::string> descriptions;
  for (const std::string& path : inputPaths)
    if (const std::optional<FileId> id = getFileId(path, STDIN_FILENO))
      descriptions.emplace(*id, "the input '" + path + "'");
  for (const std::string& path : outputPaths) {
    const std::optional<FileId> id = path.empty() ? std::nullopt : getFileId(path, STDOUT_FILENO);
    if (!id) continue;
    const std::string description = "the output '" + path + "'";
    if (const auto [other, isNew] = descriptions.emplace(*id, description); !isNew)
      throw Error(description + " is the same file as " + other->second);
  }
}

void writeOutput(const std::string& path, std::string_view bytes) {
  if (!writeToPath(path, bytes)) throw Error("cannot write '" + path + "': " + std::strerror(errno));
}

}  // namespace riptide
