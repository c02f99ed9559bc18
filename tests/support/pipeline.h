// A real pipeline under test, with waits that end on an event and never on a sleep.
#pragma once

#include <gst/check/gsttestclock.h>
#include <gst/gst.h>

#include <cstdint>
#include <string>
#include <vector>

#include "elements/base/handles.h"

namespace ldv::test {

class Pipeline {
 public:
  // As for gst-launch-1.0.
  explicit Pipeline(const std::string& description);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  GstElement* gst() const { return pipeline_.get(); }
  // The element called `name`, which the pipeline keeps alive.
  GstElement* operator[](const char* name) const;
  // Sets a property from text.
  void set(const char* element, const char* property, const std::string& value) const;
  // A field of an element's `stats`.
  std::uint64_t stat(const char* element, const char* cause) const;

  // Call before playing. The clock starts at 0.
  GstTestClock* use_test_clock();
  // Starts a change of state, and with reach() waits until it is complete. Both throw the error
  // that stops it.
  void request(GstState state);
  void reach(GstState state);
  // Plays until the end of the stream, or throws the first error.
  void run();
  // The warnings posted so far.
  const std::vector<std::string>& warnings();

  // For an appsrc, with a buffer from to_buffer() or of bytes.
  void push(const char* appsrc, Handle<GstBuffer> buffer) const;
  void push_bytes(const char* appsrc, std::string_view bytes) const;
  void end(const char* appsrc) const;
  // The next buffer at an appsink, or null at the end of the stream.
  Handle<GstBuffer> pull(const char* appsink);
  // All the bytes that reach an appsink until the end of the stream.
  std::string pull_bytes(const char* appsink);

 private:
  // Reads the bus for up to `timeout`. Throws an error message.
  void read_bus(GstClockTime timeout);

  Handle<GstElement> pipeline_;
  Handle<GstClock> clock_;
  std::vector<std::string> warnings_;
  bool ended_ = false;
};

}  // namespace ldv::test
