#include "core/state_file.h"

#include <sys/file.h>

#include <cerrno>

#include "core/error.h"
#include "core/files.h"

namespace ldv {
namespace {

constexpr std::uintmax_t kLargestFile = std::uintmax_t{4} << 30U;

std::string file_name(const std::string& kind, const std::string& name) {
  const bool made_up = name.starts_with(kind) &&
                       name.find_first_not_of("0123456789", kind.size()) == std::string::npos;
  const Handle<char> escaped(g_uri_escape_string(name.c_str(), nullptr, FALSE));
  // No camera's file has two dots.
  return kind + '.' + (made_up ? "default" : escaped.get()) + ".state";
}

}  // namespace

StateFile::StateFile(const std::string& folder, const std::string& kind, const std::string& name,
                     Tally& tally)
    : file_(std::filesystem::path(folder) / file_name(kind, name)), tally_(tally) {
  prepare_folder(folder);
  lock_.reset(std::fopen(with_extension(".lock").c_str(), "ae"));
  if (lock_ && flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(Error::Kind::kSetting, "another " + kind + " is keeping its state in \"" +
                                           file_.string() +
                                           "\". Give each its own name, or its own state-dir.");
  }
}

void StateFile::load(const std::function<void(std::string_view)>& use) {
  try {
    if (const auto bytes = read_file(file_, kLargestFile)) use(*bytes);
  } catch (const Error& error) {
    std::error_code ignored;
    std::filesystem::rename(file_, with_extension(".bad"), ignored);
    tally_.drop("state-not-read", [&] {
      return "cannot use \"" + file_.string() + "\" (" + error.what() +
             "). It is kept as a .bad file, and the state starts afresh.";
    });
  }
}

bool StateFile::save(std::string_view bytes) {
  try {
    replace_file(file_, bytes, Sync::kYes);
    return true;
  } catch (const Error& error) {
    tally_.drop("state-not-saved",
                [&] { return std::string(error.what()) + ". It is tried again."; });
    return false;
  }
}

std::filesystem::path StateFile::with_extension(const char* extension) const {
  return std::filesystem::path(file_).replace_extension(extension);
}

}  // namespace ldv
