// A folder that keeps what has been learned about each camera, in a file apiece.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace ldv::vision {

using SavedState = std::vector<std::uint8_t>;

// Every failure is an ldv::Error. Threads may work on different cameras at once.
class StateDir {
 public:
  explicit StateDir(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Makes the folder if it is missing, and checks that it can be written to.
  void prepare() const;
  std::filesystem::path file_of(std::string_view camera) const;
  // False only if the file is known to be missing.
  bool holds(std::string_view camera) const;
  // Nothing if the camera has no file.
  std::optional<SavedState> read(std::string_view camera) const;
  // Replaces the file in one step.
  void write(std::string_view camera, const SavedState& state) const;
  // Returns whether there was anything to forget.
  bool forget(std::string_view camera) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace ldv::vision
