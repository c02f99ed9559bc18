// Tells the operator about one feed, channel or broker, without filling the log.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/time.h"

namespace ldv::channel {

// Takes a line, from any thread.
using Log = std::function<void(const std::string& line)>;

// For one thread.
class Reporter {
 public:
  // `subject` starts each line, as in "channel JamsNear".
  Reporter(Log log, std::string subject) : log_(std::move(log)), subject_(std::move(subject)) {}

  void tell(const std::string& message) const { log_(subject_ + ": " + message); }
  // The same message is told once an hour at most, and only a few different ones.
  void warn(const std::string& message);
  // A warning after which recover() has something to tell.
  void fail(const std::string& message);
  void recover();

 private:
  bool is_news(const std::string& message);

  Log log_;
  std::string subject_;
  std::map<std::string, Time> told_;
  bool failing_ = false;
};

}  // namespace ldv::channel
