// What an element says: errors and warnings on the bus, and lines in its debug category.
#pragma once

#include <gst/gst.h>

#include <mutex>
#include <string>

#include "core/log.h"
#include "elements/base/handles.h"

namespace ldv::gst {

// Safe to use from any thread.
class Messenger : public DebugLog::Hook {
 public:
  explicit Messenger(GstElement* element);

  // Gives the elements of `type` the debug category `name`.
  static void add_category(GType type, const char* name);

  bool is_on() const override;
  void write(const std::string& message, SourceLocation where) const override;

  // To the bus and to standard error, since gst-launch-1.0 -q hides the bus.
  void warn(const std::string& message, const std::string& debug, SourceLocation where) const;
  // Posts the exception that is being handled.
  void post_current_exception(const std::string& debug, SourceLocation caught_at);
  // True from before the element starts until after it has stopped.
  void set_running(bool running);

 private:
  struct Code {
    GQuark domain;
    gint number;
  };

  static void cancel(GSource* source);
  void post(GstMessageType type, Code code, const char* message, const std::string& debug,
            SourceLocation where) const;
  void post_error(Code code, const char* message, const std::string& debug, SourceLocation where);

  GstElement* element_;
  GstDebugCategory* category_;
  std::mutex mutex_;  // Guards the two below.
  bool running_ = false;
  Handle<GSource, cancel> reminder_;
};

}  // namespace ldv::gst
