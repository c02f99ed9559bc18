#include "vision/sensor/state_dir.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <string>
#include <system_error>

#include "core/archive.h"
#include "core/error.h"
#include "core/files.h"

namespace ldv::vision {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestFile = 16 << 20;
constexpr std::size_t kLongestName = 200;

}  // namespace

void StateDir::prepare() const { prepare_folder(folder_); }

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
    name = absl::StrCat(name.substr(0, kLongestName), "~", absl::Hex(crc32_of(camera)));
  }
  return folder_ / (name + ".state");
}

bool StateDir::holds(std::string_view camera) const {
  std::error_code error;
  return fs::exists(file_of(camera), error) || error || !fs::exists(folder_, error);
}

std::optional<std::string> StateDir::read(std::string_view camera) const {
  return read_file(file_of(camera), kLargestFile);
}

// It is not synced: a state has a checksum, and one torn by a power cut is learned again.
void StateDir::write(std::string_view camera, std::string_view state) const {
  replace_file(file_of(camera), state, Sync::kNo);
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
