// An HTTP request and its answer.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"
#include "http/reach.h"
#include "http/url.h"

namespace ldv::http {

// What a server needs to answer 304 instead of sending the same document again.
struct Validators {
  std::string etag;
  std::string last_modified;
  std::string url;  // After redirects. They say nothing of any other document.

  bool operator==(const Validators&) const = default;
};

struct Response;

enum class Progress {
  kWaiting,
  kAdvanced,  // Part of an endless answer is complete: the timeout starts again.
  kEnough,    // End the request, with no error.
};

struct Request {
  std::string url;  // HTTP or HTTPS. A login in it comes before `login`.
  // These two go to the URL's own server only, never to one that it redirects to.
  Login login;                       // Basic or Digest as asked, or Basic after a bare refusal.
  std::vector<std::string> headers;  // "Name: value"
  std::optional<std::string> body;   // Makes it a POST.
  std::string range;                 // "first-last": the body is only these bytes of the document.
  Validators validators;
  std::vector<std::string> cookies;   // From an earlier Response.
  Time timeout = 10 * kSecond;        // For the whole request, redirects included.
  std::size_t max_bytes = 64U << 20;  // After decompression.
  Reach reach = Reach::kMachine;      // The most private address that may be contacted.
  // Called on the client's thread as a 2xx body grows. It may take bytes out of the body.
  std::function<Progress(Response& so_far)> on_data;
};

struct Response {
  int status = 0;  // 0 if no answer came.
  // Why the request did not finish, in words that hold no secret. Empty if it did, with any status.
  std::string error;
  std::string body;
  std::string content_type;
  std::optional<std::size_t> length;  // As the server announced it, once the body has begun.
  std::string url;                    // After redirects. Redact it before showing it.
  Validators validators;
  std::vector<std::string> cookies;
  Time retry_after = 0;          // From a 429 or 503.
  Reach reach = Reach::kPublic;  // Of the server that answered.

  bool ok() const { return error.empty() && status >= 200 && status < 300; }
  bool unchanged() const { return error.empty() && status == 304; }
  // `error`, or else the status, as in "HTTP 404 (not found)".
  std::string problem() const;
};

// Splits "Name: value" pairs that are separated by "|" or by line ends. Throws for any other text.
std::vector<std::string> parse_headers(std::string_view text);

}  // namespace ldv::http
