// One request as libcurl runs it. Private to this folder.
#pragma once

#include <array>
#include <chrono>
#include <string>

#include "http/http_client.h"

struct curl_slist;
struct curl_sockaddr;

namespace ldv::http {

// Redirects are followed here, since libcurl would carry headers such as an API key to any host.
class Transfer {
 public:
  using Clock = std::chrono::steady_clock;

  Transfer(Request request, const TlsOptions& tls, void* share);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  void* handle() const { return handle_; }
  // Sets the handle up for the next URL. False if the request has failed instead.
  bool prepare();
  // Takes libcurl's result. True if another request has to follow, as after a redirect.
  bool conclude(int result);
  void fail(std::string error) { response_.error = std::move(error); }
  Clock::time_point deadline() const { return deadline_; }
  void time_out();
  Response take_response() { return std::move(response_); }

 private:
  static std::size_t on_body(char* bytes, std::size_t size, std::size_t count, void* self);
  static std::size_t on_header(char* bytes, std::size_t size, std::size_t count, void* self);
  static int on_socket(void* self, int purpose, curl_sockaddr* address);
  static int on_connected(void* self, char* address, char* own_address, int port, int own_port);
  bool take_bytes(std::string_view bytes);
  void renew_deadline();
  bool admits(Reach reach);
  void set_headers(bool trusted);
  bool offers_login_unasked();
  bool gives_up_decoding(int result);
  bool is_stream_of_no_length() const;
  bool gives_up_length(int result);
  void cut_to_range();
  int status() const;
  std::string header(const char* name) const;
  void read_headers();
  std::string explain(int result) const;

  Request request_;
  Url first_;
  Url url_;
  Response response_;
  void* handle_;
  curl_slist* headers_ = nullptr;
  Clock::time_point deadline_;
  int redirects_ = 0;
  bool proxied_ = false;
  bool enough_ = false;
  bool answered_ = false;  // The newest request, of the several that a login takes.
  bool login_unasked_ = false;
  bool decodes_ = true;
  bool heeds_length_ = true;
  std::array<char, 256> complaint_{};  // libcurl's, which may quote the URL.
};

}  // namespace ldv::http
