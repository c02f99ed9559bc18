#include "core/files.h"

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

std::error_code write_file(const fs::path& file, std::string_view bytes, Sync sync) {
  std::FILE* out = std::fopen(file.c_str(), "wbe");
  if (out == nullptr) return last_error();
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), out) == bytes.size() &&
                       std::fflush(out) == 0 && (sync == Sync::kNo || fsync(fileno(out)) == 0);
  const std::error_code error = written ? std::error_code() : last_error();
  return std::fclose(out) == 0 || error ? error : last_error();
}

}  // namespace

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error = last_error();
  if (error) {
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

void replace_file(const fs::path& file, std::string_view bytes, Sync sync) {
  const fs::path draft = fs::path(file).replace_extension(".new");
  std::error_code error = write_file(draft, bytes, sync);
  if (!error) fs::rename(draft, file, error);
  if (error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw Error(Error::Kind::kWrite, "cannot write \"" + file.string() + "\": " + error.message());
  }
}

}  // namespace ldv
