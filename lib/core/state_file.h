// The file in a state-dir that belongs to one element.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/files.h"
#include "core/handle.h"
#include "core/tally.h"

namespace ldv {

// Trouble with the file, once it is open, is a warning: the pipeline runs on.
class StateFile {
 public:
  // `kind` is the element's factory. A name that GStreamer made up, which depends on what else the
  // process has run, counts as none. Throws if the folder is unusable or the file is in use.
  StateFile(const std::string& folder, const std::string& kind, const std::string& name,
            Tally& tally);

  // Calls `use` if there is a file. If that throws, the file is set aside.
  void load(const std::function<void(std::string_view)>& use);
  // These return whether it worked.
  bool save(std::string_view bytes);
  bool save_secret(std::string_view bytes);
  bool append(std::string_view bytes, Sync sync);

 private:
  bool attempt(const std::function<void()>& write);
  void remove_drafts() const;
  std::filesystem::path with_extension(const char* extension) const;

  std::filesystem::path file_;
  Tally& tally_;
  Handle<std::FILE> lock_;
};

}  // namespace ldv
