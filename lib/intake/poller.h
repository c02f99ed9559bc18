// Readings from a document that is fetched again and again. The caller fetches it, and keeps time.
#pragma once

#include <string>

#include "format/parser.h"
#include "http/request.h"

namespace ldv::intake {

class Poller {
 public:
  // Throws if the request is not for HTTP, or an option is wrong.
  Poller(http::Request request, Time interval, const format::ParseOptions& options, Tally& tally);

  const http::Request& request() const { return request_; }
  // The readings of an answer, if any. A failure is counted, and the next poll may go better. It
  // throws only if the first document names no source, which is a fault in the settings.
  ReadingBatch take(http::Response response);
  // When to poll next, after the poll that was due at `due` has been answered.
  Time next_poll(Time due, Time now) const;

 private:
  void read_document(bool is_web_page);

  http::Request request_;
  std::string shown_url_;
  Time interval_;
  Time retry_after_ = 0;
  Tally& tally_;
  ReadingsBuilder readings_;
  format::Parser parser_;
  std::string document_;  // Kept for when the server says that it has not changed.
  bool has_worked_ = false;
};

}  // namespace ldv::intake
