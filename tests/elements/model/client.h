// A client of an ldvnotifysink: it listens to the signal, and keeps its copy of the view.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "tests/support/pipeline.h"
#include "tests/support/plain_model.h"

namespace ldv::test {

inline const std::string kRecordedSource =
    "appsrc name=in caps=application/x-ldv-readings,timing=recorded format=time ! ";
inline const std::string kLiveSource =
    "appsrc name=in caps=application/x-ldv-readings,timing=receipt format=time is-live=true ! ";
inline const std::string kSink = " ! ldvnotifysink name=sink location=/dev/null ";

// Pushes readings of these sources and values into the appsrc "in".
void send(const Pipeline& pipeline, const std::map<std::string, double>& values,
          Time time = kNoTime);

class Client {
 public:
  explicit Client(GstElement* sink);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // Waits for the next line.
  std::string next_line();
  // Applies the next notification, and gives the copy as "a=2 b=1 ".
  std::string next();
  // How many lines have come that next() has not taken.
  std::size_t unread();

  const PlainView& copy() const { return copy_; }
  Time time() const { return time_; }
  std::string state() const;

 private:
  Handle<GstElement> sink_;
  std::mutex mutex_;  // Guards `lines_`.
  std::condition_variable arrived_;
  std::vector<std::string> lines_;
  std::size_t read_ = 0;
  PlainView copy_;
  Time time_ = kNoTime;
};

}  // namespace ldv::test
