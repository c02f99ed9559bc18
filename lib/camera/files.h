// Whole files, read and written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace ldv::camera {

// Throws an Error that calls the file `what`, as in "the catalogue".
std::string read_file(const std::filesystem::path& path, std::string_view what,
                      std::size_t limit = SIZE_MAX);
// A reader sees the old content or the new one, never a part. Throws.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Differs once a file has been changed or replaced. 0 if there is no such file.
std::uint64_t file_version(const std::filesystem::path& path);

}  // namespace ldv::camera
