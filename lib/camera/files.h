// Whole files, written and watched.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace ldv::camera {

// A reader sees the old content or the new one, never a part. Throws.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Differs once a file has been changed or replaced. 0 if there is no such file.
std::uint64_t file_version(const std::filesystem::path& path);

}  // namespace ldv::camera
