// A folder that keeps what has been learned about each camera, in a file apiece.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ldv::vision {

// Every failure is an ldv::Error. Threads may work on different cameras at once.
class StateDir {
 public:
  explicit StateDir(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Makes the folder if it is missing, and checks that it can be written to.
  void prepare() const;
  const std::filesystem::path& path() const { return folder_; }
  std::filesystem::path file_of(std::string_view camera) const;
  // False only if the file is known to be missing.
  bool holds(std::string_view camera) const;
  // Nothing if the camera has no file.
  std::optional<std::string> read(std::string_view camera) const;
  // Replaces the file in one step.
  void write(std::string_view camera, std::string_view state) const;
  // Returns whether there was anything to forget.
  bool forget(std::string_view camera) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace ldv::vision
