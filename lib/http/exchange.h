// A request and its answer, apart from the library that carries them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ldv::http {

enum Code : unsigned {
  kOk = 200,
  kNotModified = 304,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kConflict = 409,
  kTooLarge = 413,
  kInternalError = 500,
  kUnavailable = 503,
};

// The parameters of a URL, decoded. Each may be taken once.
class Query {
 public:
  Query() = default;
  explicit Query(std::string_view text);

  std::vector<std::string> take_all(std::string_view name);
  // An empty value counts as none, as an HTML form sends it. These throw if it is repeated.
  std::string take(std::string_view name, std::string_view otherwise = {});
  std::optional<double> take_amount(std::string_view name);  // A number from 0.
  // Throws if one is left, and names those that were asked for.
  void finish() const;

 private:
  std::vector<std::pair<std::string, std::string>> parameters_;
  std::string known_;
};

struct ServerRequest {
  std::string method = "GET";
  std::string path;  // With its escapes.
  Query query;
  std::string host;
  std::string origin;
  std::string authorization;
  std::string if_none_match;
  std::string body;
};

// One client's server-sent events.
class EventSource {
 public:
  virtual ~EventSource() = default;
  // Adds to unsent() whatever has happened since the last call.
  virtual void collect() = 0;
  // Adds something that clients ignore, to keep proxies from closing a quiet stream.
  virtual void keep_alive() = 0;
  // The bytes to write next, and how many of them were written.
  virtual std::string_view unsent() const = 0;
  virtual void mark_sent(std::size_t bytes) = 0;
  virtual bool has_ended() const = 0;
};

struct ServerResponse {
  Code code = kOk;
  std::string type = "application/json";
  std::string body;
  std::vector<std::pair<const char*, std::string>> headers;
  std::shared_ptr<EventSource> events;  // In place of a body.
  // In place of all else, if the answer is not ready. It is called soon, and may put it off again.
  std::function<ServerResponse()> later;
};

// {"error":…}
ServerResponse error_response(Code code, std::string_view message);
// `allowed` is a list such as "GET, HEAD".
ServerResponse wrong_method(const std::string& allowed);

// Thrown for a request that gets another answer than kBadRequest.
class Refusal : public std::runtime_error {
 public:
  Refusal(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  Code code() const { return code_; }

 private:
  Code code_;
};

[[noreturn]] inline void refuse(const std::string& message) { throw Refusal(kBadRequest, message); }

}  // namespace ldv::http
