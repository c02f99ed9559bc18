// Whether what the user gave is one camera or a catalogue.
#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "tools/watch/settings.h"

namespace ldv::tools::watch {

struct TargetKind {
  bool is_catalog = false;
  bool is_guess = false;  // Its server has not answered.
};

// Goes by a file's first bytes and a URL's name. Where that says nothing, the URL is fetched once,
// with the login in `values`.
TargetKind kind_of(const std::string& target, const Values& values);

// After a guess: asks again in the background, less and less often, until the server answers.
class SecondLook {
 public:
  SecondLook(const std::string& target, const Values& values);

  std::optional<bool> is_catalog() const { return is_catalog_; }

 private:
  std::atomic<std::optional<bool>> is_catalog_{std::nullopt};
  std::jthread thread_;
};

}  // namespace ldv::tools::watch
