#include "camera/files.h"

#include <glib.h>
#include <sys/stat.h>

#include <cstdio>

#include "core/error.h"

namespace ldv::camera {

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  // Hidden, so that a folder's reader passes it by. GLib's own function would wait for the disk.
  const auto draft = path.parent_path() / ('.' + path.filename().string());
  std::FILE* file = std::fopen(draft.c_str(), "wbe");
  bool good = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (file != nullptr) good = std::fclose(file) == 0 && good;
  if (good && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string cause = g_strerror(errno);
  std::remove(draft.c_str());
  throw Error(Error::Kind::kWrite, "cannot write \"" + path.string() + "\": " + cause);
}

std::uint64_t file_version(const std::filesystem::path& path) {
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

}  // namespace ldv::camera
