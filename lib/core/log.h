// The debug log. lib/ writes to it through a hook, which an element joins to its GStreamer
// category.
#pragma once

#include <string>

#include "core/source_location.h"

namespace ldv {

// A cheap value, safe to use from any thread. A message must hold no secret: name a server, and
// never a whole URL, a header or a body.
//
//   log.debug([&] { return "polling " + id; });
class DebugLog {
 public:
  class Hook {
   public:
    virtual ~Hook() = default;
    virtual bool is_on() const = 0;
    virtual void write(const std::string& message, SourceLocation where) const = 0;
  };

  // The log of the process, for what belongs to no element. It is off until a program sets it.
  DebugLog() = default;
  explicit DebugLog(const Hook& hook) : hook_(&hook) {}
  // Call before any thread starts.
  static void set_for_process(const Hook& hook) { process_hook = &hook; }

  bool is_on() const { return hook_ != nullptr && hook_->is_on(); }
  // `message` is called only if the log is on.
  template <typename Message>
  void debug(const Message& message, SourceLocation where = SourceLocation::current()) const {
    if (is_on()) hook_->write(message(), where);
  }

 private:
  static inline const Hook* process_hook = nullptr;

  const Hook* hook_ = process_hook;
};

}  // namespace ldv
