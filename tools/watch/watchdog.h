// systemd's watchdog, which restarts a service that has stopped saying that it is well.
#pragma once

#include <functional>
#include <string>

#include "core/time.h"

namespace ldv::tools::watch {

// It does nothing unless the environment asks for it, as sd_watchdog_enabled(3) describes.
class Watchdog {
 public:
  Watchdog();

  // Call often. `is_well` is asked a few times in each of the watchdog's periods.
  void feed(const std::function<bool()>& is_well);

 private:
  std::string socket_;
  Time pause_ = 0;
  Time due_ = kNever;
};

}  // namespace ldv::tools::watch
