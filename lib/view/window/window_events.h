// What happens to each source in a window, for clients that watch the window itself.
#pragma once

#include <string_view>
#include <vector>

#include "view/window/window_replica.h"

namespace ldv {

struct WindowEvent {
  // In the order in which they are reported within an instant.
  enum class Kind {
    kLapsed,   // The source had a current reading, and now has none.
    kExpired,  // Readings of it left the window.
    kGone,     // Its last one did.
    kCurrent,  // It has a new current reading.
  };

  Time time = 0;
  Kind kind = Kind::kCurrent;
  SharedText source;

  std::string_view name() const;
};

class WindowEvents : private WindowReplica::Observer {
 public:
  // At most one event of each kind per source and instant.
  std::vector<WindowEvent> process(const WindowBatch& batch);
  bool lost() const { return follower_.lost(); }

 private:
  struct Reported {
    Position current = kNoPosition;
    bool expiring = false;
  };

  void expire(const Entry& entry) override;
  void arrive(const Entry& /*entry*/) override {}
  void report(Slot slot, Time time, std::vector<WindowEvent>& events);
  void report_missing(const WindowReplica& before, Time time,
                      std::vector<WindowEvent>& events) const;

  Follower follower_;
  WindowReplica replica_;
  std::vector<Reported> reported_;
};

}  // namespace ldv
