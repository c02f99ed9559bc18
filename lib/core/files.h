// Files that outlast a process, and are never seen half-written. Every failure is an ldv::Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ldv {

// Makes the folder if it is missing, and checks that it can be written to. A full disk is left for
// the writes to report.
void prepare_folder(const std::filesystem::path& folder);

// A file or a pipe that the user has named. An error calls it `what`, as in "the catalogue".
std::string read_input(const std::filesystem::path& path, std::string_view what,
                       std::size_t limit = SIZE_MAX);

// Up to `limit` bytes, or nothing if there is no such file. An error's message is the cause alone.
std::optional<std::string> read_file(const std::filesystem::path& file, std::uintmax_t limit);

// Differs once a file has been changed or replaced. 0 if there is no such file.
std::uint64_t file_version(const std::filesystem::path& path);

// Whether the bytes must be on the disk before they replace the old ones, as a power cut demands.
enum class Sync { kNo, kYes };

// Replaces the file in one step.
void replace_file(const std::filesystem::path& file, std::string_view bytes, Sync sync = Sync::kNo);
// The same with Sync::kYes, for a file that only this user may read.
void replace_secret_file(const std::filesystem::path& file, std::string_view bytes);

// The file must exist. After a failure, a part of the bytes may be in it.
void append_to_file(const std::filesystem::path& file, std::string_view bytes, Sync sync);

// Writes a line to standard error, unless its reader has stopped reading.
void print_warning(const std::string& line);

}  // namespace ldv
