#include "vision/state_dir.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

#include "view/error.h"

namespace ldv::vision {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestFile = 16 << 20;
constexpr std::size_t kLongestName = 200;

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

void StateDir::prepare() const {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (!error && access(folder_.c_str(), W_OK | X_OK) != 0) error = last_error();
  if (error) {
    throw Error(Error::Kind::kWrite, "cannot keep state in \"" + folder_.string() +
                                         "\": " + error.message() +
                                         ". Set state-dir to a folder that can be written to.");
  }
}

// An id is any text, so all but its plainest characters are escaped.
fs::path StateDir::file_of(std::string_view camera) const {
  std::string name;
  for (const unsigned char letter : camera) {
    if (absl::ascii_isalnum(letter) || letter == '-' || letter == '_') {
      name += static_cast<char>(letter);
    } else {
      absl::StrAppend(&name, "%", absl::Hex(letter, absl::kZeroPad2));
    }
  }
  if (name.size() > kLongestName) {
    name = absl::StrCat(name.substr(0, kLongestName), "~", absl::Hex(checksum(camera)));
  }
  return folder_ / (name + ".state");
}

bool StateDir::holds(std::string_view camera) const {
  std::error_code error;
  return fs::exists(file_of(camera), error) || error || !fs::exists(folder_, error);
}

std::optional<SavedState> StateDir::read(std::string_view camera) const {
  const fs::path file = file_of(camera);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  if (error) throw Error(Error::Kind::kRead, error.message());
  SavedState bytes(std::min(size, kLargestFile));
  if (!std::ifstream(file, std::ios::binary)
           .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    throw Error(Error::Kind::kRead, last_error().message());
  }
  return bytes;
}

// It is not synced: a state has a checksum, and one torn by a power cut is learned again.
void StateDir::write(std::string_view camera, const SavedState& state) const {
  const fs::path file = file_of(camera);
  const fs::path draft = fs::path(file).replace_extension(".new");
  std::ofstream out(draft, std::ios::binary);
  out.write(reinterpret_cast<const char*>(state.data()), std::ssize(state));
  out.close();
  std::error_code error = out ? std::error_code() : last_error();
  if (!error) fs::rename(draft, file, error);
  if (error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw Error(Error::Kind::kWrite, "cannot write \"" + file.string() + "\": " + error.message());
  }
}

bool StateDir::forget(std::string_view camera) const {
  const fs::path file = file_of(camera);
  std::error_code error;
  const bool removed = fs::remove(file, error);
  if (error) {
    throw Error(Error::Kind::kWrite, "cannot remove \"" + file.string() + "\": " + error.message());
  }
  return removed;
}

}  // namespace ldv::vision
