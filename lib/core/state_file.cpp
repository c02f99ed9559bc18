#include "core/state_file.h"

#include <sys/file.h>

#include <cerrno>

#include "core/error.h"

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
  remove_drafts();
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
  return attempt([&] { replace_file(file_, bytes, Sync::kYes); });
}

bool StateFile::save_secret(std::string_view bytes) {
  return attempt([&] { replace_secret_file(file_, bytes); });
}

bool StateFile::append(std::string_view bytes, Sync sync) {
  return attempt([&] { append_to_file(file_, bytes, sync); });
}

bool StateFile::attempt(const std::function<void()>& write) {
  try {
    prepare_folder(file_.parent_path());  // The disk may have been too full for it.
    write();
    return true;
  } catch (const Error& error) {
    tally_.drop("state-not-saved",
                [&] { return std::string(error.what()) + ". It is tried again."; });
    return false;
  }
}

// A kill in mid-save leaves GLib's draft behind: the file's name, a dot and six characters.
void StateFile::remove_drafts() const {
  const std::string start = file_.filename().string() + '.';
  std::error_code error;
  std::error_code ignored;
  for (std::filesystem::directory_iterator item(file_.parent_path(), error), end;
       !error && item != end; item.increment(error)) {
    const std::string name = item->path().filename();
    if (name.starts_with(start) && name.size() == start.size() + 6 &&
        name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", start.size()) == name.npos) {
      std::filesystem::remove(item->path(), ignored);
    }
  }
}

std::filesystem::path StateFile::with_extension(const char* extension) const {
  return std::filesystem::path(file_).replace_extension(extension);
}

}  // namespace ldv
