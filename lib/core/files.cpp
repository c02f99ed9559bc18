#include "core/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "core/error.h"
#include "core/handle.h"
#include "core/value.h"

namespace ldv {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void fail_to_write(const fs::path& file, std::string_view cause) {
  throw Error(Error::Kind::kWrite, "cannot write \"" + file.string() + "\": " + std::string(cause));
}

// GLib waits for the disk whenever it replaces a file, which is too slow for a thousand cameras.
// The draft is hidden, so that a folder's reader passes it by.
void replace_without_sync(const fs::path& file, std::string_view bytes) {
  const fs::path draft = file.parent_path() / ('.' + file.filename().string() + ".new");
  std::ofstream out(draft, std::ios::binary);
  out.write(bytes.data(), std::ssize(bytes));
  out.close();
  if (out && std::rename(draft.c_str(), file.c_str()) == 0) return;
  const std::string cause = last_error().message();
  std::remove(draft.c_str());
  fail_to_write(file, cause);
}

void replace_with_sync(const fs::path& file, std::string_view bytes, int mode) {
  GError* error = nullptr;
  const auto flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
  if (!g_file_set_contents_full(file.c_str(), bytes.data(), std::ssize(bytes),
                                static_cast<GFileSetContentsFlags>(flags), mode, &error)) {
    fail_to_write(file, own(error)->message);
  }
}

}  // namespace

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error = last_error();
  if (error && error.value() != ENOSPC && error.value() != EDQUOT) {
    throw Error(Error::Kind::kWrite, "cannot keep state in \"" + folder.string() +
                                         "\": " + error.message() +
                                         ". Set state-dir to a folder that can be written to.");
  }
}

std::string read_input(const fs::path& path, std::string_view what, std::size_t limit) {
  const auto failure = [&](int cause) {
    const std::string why = cause == EFBIG ? "it is larger than the limit of " + in_mebibytes(limit)
                                           : g_strerror(cause);
    return Error(cause == ENOENT ? Error::Kind::kNotFound : Error::Kind::kRead,
                 "cannot read " + std::string(what) + " \"" + path.string() + "\": " + why);
  };
  const Handle<std::FILE> file(std::fopen(path.c_str(), "rbe"));
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) throw failure(errno);
  std::string bytes;
  // A pipe has no size to go by.
  for (std::size_t wanted = status.st_size + 1; std::feof(file.get()) == 0; wanted = 1 << 16) {
    const std::size_t size = bytes.size();
    if (size + wanted > limit) throw failure(EFBIG);
    bytes.resize(size + wanted);
    bytes.resize(size + std::fread(&bytes[size], 1, wanted, file.get()));
    if (std::ferror(file.get()) != 0) throw failure(errno);
  }
  return bytes;
}

std::optional<std::string> read_file(const fs::path& file, std::uintmax_t limit) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  if (error) throw Error(Error::Kind::kRead, error.message());
  std::string bytes(std::min(size, limit), '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Error(Error::Kind::kRead, last_error().message());
  }
  return bytes;
}

std::uint64_t file_version(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return 0;
  // A pipe can be read only once.
  if (S_ISFIFO(status.st_mode)) return 1;
  std::uint64_t version = status.st_ino;
  for (const std::int64_t part : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}) {
    version = version * 1'000'000'007 + static_cast<std::uint64_t>(part);
  }
  return version | 1;
}

void replace_file(const fs::path& file, std::string_view bytes, Sync sync) {
  sync == Sync::kNo ? replace_without_sync(file, bytes) : replace_with_sync(file, bytes, 0666);
}

void replace_secret_file(const fs::path& file, std::string_view bytes) {
  replace_with_sync(file, bytes, 0600);
}

void append_to_file(const fs::path& file, std::string_view bytes, Sync sync) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor < 0) fail_to_write(file, last_error().message());
  ssize_t written = 0;
  while (!bytes.empty() && (written = write(descriptor, bytes.data(), bytes.size())) > 0) {
    bytes.remove_prefix(written);
  }
  const bool done = bytes.empty() && (sync == Sync::kNo || fdatasync(descriptor) == 0);
  const std::error_code cause = last_error();
  close(descriptor);
  if (!done) fail_to_write(file, cause.message());
}

// Not g_printerr, which turns all but ASCII into question marks in the C locale.
void print_warning(const std::string& line) {
  constexpr int kPatienceMilliseconds = 500;
  pollfd ready = {STDERR_FILENO, POLLOUT, 0};
  if (poll(&ready, 1, kPatienceMilliseconds) != 0) std::fprintf(stderr, "%s\n", line.c_str());
}

}  // namespace ldv
