#include "intake/poller.h"

#include <algorithm>
#include <utility>

#include "format/gzip.h"
#include "intake/gathering.h"

namespace ldv::intake {
namespace {

constexpr Time kLongestRetryAfter = 3600 * kSecond;
constexpr int kNoContent = 204;

std::string unpacked(std::string_view document) {
  try {
    return format::gunzip(document);
  } catch (const Error& error) {
    throw Error(error.kind(), std::string("the document ") + error.what() + '.');
  }
}

}  // namespace

Poller::Poller(http::Request request, Time interval, const format::ParseOptions& options,
               Tally& tally)
    : request_(std::move(request)),
      shown_url_(http::redact(request_.url)),
      interval_(interval),
      tally_(tally),
      parser_(options, false, tally, gather_into(readings_)) {
  const http::Url url = http::Url::parse(request_.url);
  if (!url.is_http() || url.host.empty()) {
    throw Error(Error::Kind::kSetting,
                (request_.url.empty() ? "no uri is set" : shown_url_ + " is no HTTP address") +
                    ". Set uri=https://..., or read a file with filesrc ! ldvparse.");
  }
}

ReadingBatch Poller::take(http::Response response) {
  tally_.count("polls");
  retry_after_ = std::min(response.retry_after, kLongestRetryAfter);
  if (response.status == kNoContent) return {};
  if (response.ok()) {
    document_ = std::move(response.body);
    request_.validators = std::move(response.validators);
  } else if (!response.unchanged()) {
    tally_.drop("failed-poll", [&] {
      return "cannot fetch " + shown_url_ + ": " + response.problem() +
             ". It is tried again at every interval.";
    });
    return {};
  }
  read_document(response.content_type.starts_with("text/html"));
  return readings_.take();
}

void Poller::read_document(bool is_web_page) {
  const std::uint64_t sourceless = tally_["no-source"];
  try {
    if (format::is_gzip(document_)) document_ = unpacked(document_);
    parser_.read_document(document_);
    has_worked_ = true;
  } catch (const Error& error) {
    const std::string message = shown_url_ + ": " + error.what();
    if (!has_worked_ && !is_web_page && tally_["no-source"] > sourceless) {
      throw Error(error.kind(), message);
    }
    request_.validators = {};
    tally_.drop("bad-document", [&] { return message + " It is tried again at every interval."; });
  }
}

Time Poller::next_poll(Time due, Time now) const {
  const Time missed = std::max<Time>(now - due, 0) / interval_;
  return std::max(due + (missed + 1) * interval_, now + retry_after_);
}

}  // namespace ldv::intake
