// A real HTTP server on loopback, whose answers a test decides.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ldv::test {

struct HttpRequest {
  std::string method;
  std::string path;
  std::map<std::string, std::string> headers;  // By their names in lower case.
  std::string body;
};

struct HttpAnswer {
  static constexpr int kNever = 0;  // A status: the request is left waiting.

  int status = 200;
  std::string body;
  std::map<std::string, std::string> headers;
};

class HttpServer {
 public:
  // `handler` runs on the server's threads, one call at a time.
  explicit HttpServer(std::function<HttpAnswer(const HttpRequest&)> handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  std::string url(const std::string& path) const;
  std::vector<HttpRequest> requests() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ldv::test
