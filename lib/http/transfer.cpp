#include "http/transfer.h"

#include <curl/curl.h>
#include <glib.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "core/log.h"
#include "core/text.h"
#include "core/value.h"

namespace ldv::http {
namespace {

constexpr int kMaxRedirects = 5;
constexpr Time kLongestRetryAfter = 86'400 * kSecond;

std::string variable(const char* name, const char* other_name = nullptr) {
  const char* value = g_getenv(name);
  if (value == nullptr && other_name != nullptr) value = g_getenv(other_name);
  return value != nullptr ? value : "";
}

// The proxy that the environment names for a URL's scheme, before no_proxy is applied.
std::string proxy_for(const Url& url) {
  const std::string proxy =
      url.scheme == "https" ? variable("https_proxy", "HTTPS_PROXY") : variable("http_proxy");
  return proxy.empty() ? variable("all_proxy", "ALL_PROXY") : proxy;
}

int port_of(const sockaddr& address) {
  return ntohs(address.sa_family == AF_INET6
                   ? reinterpret_cast<const sockaddr_in6&>(address).sin6_port
                   : reinterpret_cast<const sockaddr_in&>(address).sin_port);
}

}  // namespace

Transfer::Transfer(Request request, const TlsOptions& tls, void* share)
    : request_(std::move(request)),
      first_(Url::parse(request_.url)),
      url_(first_),
      handle_(curl_easy_init()) {
  if (handle_ == nullptr) throw std::bad_alloc();
  renew_deadline();
  if (!first_.login.empty()) request_.login = first_.login;
  curl_easy_setopt(handle_, CURLOPT_SHARE, share);
  curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
  static_assert(sizeof(complaint_) >= CURL_ERROR_SIZE);
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, complaint_.data());
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  // Or ending a request would wait for its name lookup, and hold up all others.
  curl_easy_setopt(handle_, CURLOPT_QUICK_EXIT, 1L);
#endif
  curl_easy_setopt(handle_, CURLOPT_USERAGENT, PACKAGE "/" LDV_VERSION);
  if (request_.range.empty()) {
    curl_easy_setopt(handle_, CURLOPT_ACCEPT_ENCODING, "");
  } else {  // It would count the bytes of the compressed document.
    curl_easy_setopt(handle_, CURLOPT_RANGE, request_.range.c_str());
  }
  curl_easy_setopt(handle_, CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(handle_, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(handle_, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(handle_, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(handle_, CURLOPT_OPENSOCKETFUNCTION, on_socket);
  curl_easy_setopt(handle_, CURLOPT_OPENSOCKETDATA, this);
  curl_easy_setopt(handle_, CURLOPT_PREREQFUNCTION, on_connected);
  curl_easy_setopt(handle_, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(handle_, CURLOPT_BUFFERSIZE, 64L << 10);
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYPEER, tls.verify ? 1L : 0L);
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYHOST, tls.verify ? 2L : 0L);
  if (!tls.ca_file.empty()) curl_easy_setopt(handle_, CURLOPT_CAINFO, tls.ca_file.c_str());
  // With a folder of authorities as well as a file, libcurl parses the file for each connection.
  const char* bundle = nullptr;
  curl_easy_getinfo(handle_, CURLINFO_CAINFO, &bundle);
  if (bundle != nullptr || !tls.ca_file.empty()) curl_easy_setopt(handle_, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(handle_, CURLOPT_COOKIEFILE, "");
  for (const std::string& cookie : request_.cookies) {
    curl_easy_setopt(handle_, CURLOPT_COOKIELIST, cookie.c_str());
  }
}

Transfer::~Transfer() {
  curl_easy_cleanup(handle_);
  curl_slist_free_all(headers_);
}

bool Transfer::prepare() {
  response_ = {.url = url_.text()};
  if (!url_.is_http()) {
    fail(redirects_ > 0         ? "redirected to something other than HTTP or HTTPS"
         : !url_.scheme.empty() ? url_.scheme + ":// addresses are not read"
                                : "the address does not start with http:// or https://");
    return false;
  }
  // Behind a proxy, the host's text is all that can be judged.
  proxied_ = !proxy_for(url_).empty();
  if (request_.reach != Reach::kMachine && !admits(reach_of_literal(url_.host))) return false;

  curl_easy_setopt(handle_, CURLOPT_URL, response_.url.c_str());
  if (request_.body) {
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request_.body->size()));
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDS, request_.body->data());
  }
  const bool trusted = same_party(first_, url_);
  const bool log_in = trusted && !request_.login.empty();
  curl_easy_setopt(handle_, CURLOPT_USERNAME, log_in ? request_.login.user.c_str() : nullptr);
  curl_easy_setopt(handle_, CURLOPT_PASSWORD, log_in ? request_.login.password.c_str() : nullptr);
  set_headers(trusted);
  return true;
}

void Transfer::set_headers(bool trusted) {
  curl_slist_free_all(std::exchange(headers_, nullptr));
  const auto add = [this](const std::string& line) {
    if (line.find_first_of("\r\n") != std::string::npos) return;
    headers_ = curl_slist_append(headers_, line.c_str());
  };
  if (trusted) std::ranges::for_each(request_.headers, add);
  if (const Validators& known = request_.validators; known.url == response_.url) {
    if (!known.etag.empty()) add("If-None-Match: " + known.etag);
    if (!known.last_modified.empty()) add("If-Modified-Since: " + known.last_modified);
  }
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, headers_);
}

bool Transfer::admits(Reach reach) {
  if (reach <= request_.reach) return true;
  fail(kOutOfReach);
  return false;
}

// A proxy is the user's own choice, wherever it is. It is told from the server by its port.
int Transfer::on_socket(void* self, int /*purpose*/, curl_sockaddr* address) {
  auto& transfer = *static_cast<Transfer*>(self);
  const bool direct = !transfer.proxied_ || transfer.url_.server().ends_with(
                                                ':' + std::to_string(port_of(address->addr)));
  transfer.answered_ = false;
  if (direct && !transfer.admits(reach_of(address->addr))) return CURL_SOCKET_BAD;
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

// Also called for a connection from the pool, which a request with another limit may have opened.
int Transfer::on_connected(void* self, char* address, char* /*own_address*/, int port,
                           int /*own_port*/) {
  auto& transfer = *static_cast<Transfer*>(self);
  const bool direct =
      !transfer.proxied_ || transfer.url_.server().ends_with(':' + std::to_string(port));
  transfer.answered_ = false;
  transfer.response_.error.clear();  // Another of the host's addresses may have been refused.
  transfer.response_.reach = reach_of_literal(direct ? address : transfer.url_.host);
  return transfer.admits(transfer.response_.reach) ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

std::size_t Transfer::on_header(char* bytes, std::size_t size, std::size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  transfer.answered_ = true;
  const bool is_last = trim({bytes, size * count}).empty();
  // Refusing the line closes the connection, on which the stream is about to come.
  return is_last && transfer.is_stream_of_no_length() ? 0 : size * count;
}

bool Transfer::is_stream_of_no_length() const {
  return heeds_length_ && !request_.body && status() == 200 && header("Content-Length") == "0" &&
         lower(header("Content-Type")).starts_with("multipart/");
}

std::size_t Transfer::on_body(char* bytes, std::size_t size, std::size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  try {
    return transfer.take_bytes({bytes, size * count}) ? size * count : 0;
  } catch (const std::exception& error) {
    transfer.fail(error.what());
    return 0;
  }
}

bool Transfer::take_bytes(std::string_view bytes) {
  std::string& body = response_.body;
  if (body.size() + bytes.size() > request_.max_bytes) {
    fail("the answer is larger than " + to_text(request_.max_bytes / 1048576.0) + " MiB");
    return false;
  }
  if (response_.status == 0) {
    response_.status = status();
    response_.content_type = header("Content-Type");
    curl_off_t length = 0;
    curl_easy_getinfo(handle_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length >= 0) response_.length = length;
    body.reserve(std::clamp<curl_off_t>(length, 0, 32 << 20));
  }
  body += bytes;
  if (!request_.on_data || response_.status / 100 != 2) return true;
  const Progress progress = request_.on_data(response_);
  if (progress == Progress::kAdvanced) renew_deadline();
  enough_ = progress == Progress::kEnough;
  return !enough_;
}

void Transfer::renew_deadline() {
  constexpr Time kYear = 365 * 86'400 * kSecond;
  deadline_ = Clock::now() + std::chrono::microseconds(std::min(request_.timeout, kYear));
}

void Transfer::time_out() {
  response_.status = status();
  fail(std::string("timed out: ") + (status() == 0 ? "no answer" : "the answer did not end") +
       " within " + to_text(to_seconds(request_.timeout)) + " s");
}

bool Transfer::conclude(int result) {
  if (gives_up_decoding(result) || gives_up_length(result)) return true;
  response_.status = status();
  DebugLog().debug([&] {
    return (request_.body ? "POST to " : "GET from ") + url_.server() + ": " +
           (response_.status != 0 ? "HTTP " + std::to_string(response_.status) : "no answer");
  });
  if (result != CURLE_OK && !enough_) {
    if (response_.error.empty()) fail(explain(result));
    return false;
  }
  if (offers_login_unasked()) return true;
  const int code = response_.status;
  // Only 307 and 308 ask for a POST to be repeated.
  const bool redirect =
      code == 307 || code == 308 || (code >= 301 && code <= 303 && !request_.body);
  const std::string location = redirect ? header("Location") : "";
  if (location.empty()) {
    read_headers();
    if (code == 200 && !request_.range.empty()) cut_to_range();
    return false;
  }
  if (++redirects_ > kMaxRedirects) {
    fail("too many redirects");
    return false;
  }
  const bool is_http = Url::parse(location).is_http();
  url_ = Url::parse(is_http ? location : resolve(response_.url, location));
  return true;
}

// Given a choice of Basic and Digest, libcurl sends no login until a challenge says which.
bool Transfer::offers_login_unasked() {
  const bool refused = response_.status == 401 || response_.status == 403;
  if (!refused || login_unasked_ || request_.login.empty() || !same_party(first_, url_)) {
    return false;
  }
  long challenges = 0;
  curl_easy_getinfo(handle_, CURLINFO_HTTPAUTH_AVAIL, &challenges);
  if (challenges != 0) return false;
  curl_easy_setopt(handle_, CURLOPT_HTTPAUTH, CURLAUTH_BASIC);
  login_unasked_ = true;
  return true;
}

// Servers put such things as "UTF-8" in Content-Encoding, which libcurl refuses.
bool Transfer::gives_up_decoding(int result) {
  const bool body_has_begun = response_.status != 0;
  if (result != CURLE_BAD_CONTENT_ENCODING || !decodes_ || body_has_begun || request_.body) {
    return false;
  }
  curl_easy_setopt(handle_, CURLOPT_ACCEPT_ENCODING, nullptr);
  decodes_ = false;
  return true;
}

// Cameras announce a stream with no end as having the length -1 or 0.
bool Transfer::gives_up_length(int result) {
  const bool is_invalid = result == CURLE_WEIRD_SERVER_REPLY && heeds_length_ && !request_.body &&
                          std::strstr(complaint_.data(), "Content-Length") != nullptr;
  if (!is_invalid && (result != CURLE_WRITE_ERROR || !is_stream_of_no_length())) return false;
  curl_easy_setopt(handle_, CURLOPT_IGNORE_CONTENT_LENGTH, 1L);
  heeds_length_ = false;
  return true;
}

// A server may ignore Range, and send the whole document.
void Transfer::cut_to_range() {
  char* dash = nullptr;
  const std::size_t first = std::strtoull(request_.range.c_str(), &dash, 10);
  const std::size_t end = *dash == '-' ? std::strtoull(dash + 1, nullptr, 10) + 1 : 0;
  response_.body.resize(std::min(end, response_.body.size()));
  response_.body.erase(0, first);
}

// libcurl goes on giving the 401 of a challenge while the request with the login has no answer.
int Transfer::status() const {
  long status = 0;
  if (answered_) curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::string Transfer::header(const char* name) const {
  curl_header* found = nullptr;
  if (curl_easy_header(handle_, name, 0, CURLH_HEADER, -1, &found) != CURLHE_OK) return {};
  return found->value;
}

void Transfer::read_headers() {
  response_.validators = {header("ETag"), header("Last-Modified"), response_.url};
  if (response_.status == 429 || response_.status == 503) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle_, CURLINFO_RETRY_AFTER, &seconds);
    response_.retry_after = std::clamp<Time>(seconds, 0, kLongestRetryAfter / kSecond) * kSecond;
  }
  curl_slist* cookies = nullptr;
  curl_easy_getinfo(handle_, CURLINFO_COOKIELIST, &cookies);
  for (const curl_slist* cookie = cookies; cookie != nullptr; cookie = cookie->next) {
    response_.cookies.emplace_back(cookie->data);
  }
  curl_slist_free_all(cookies);
}

// libcurl's own detailed messages may quote the URL, and so a key.
std::string Transfer::explain(int result) const {
  long tunnel = 0;
  curl_easy_getinfo(handle_, CURLINFO_HTTP_CONNECTCODE, &tunnel);
  if (tunnel >= 300) return "the proxy refused to connect, with HTTP " + std::to_string(tunnel);
  long system_error = 0;
  curl_easy_getinfo(handle_, CURLINFO_OS_ERRNO, &system_error);
  switch (result) {
    case CURLE_COULDNT_RESOLVE_HOST:
      return "unknown host";
    case CURLE_COULDNT_CONNECT:
      if (system_error == ECONNREFUSED) return "connection refused";
      return std::string("cannot connect") +
             (system_error != 0 ? std::string(": ") + std::strerror(system_error) : "");
    case CURLE_PEER_FAILED_VERIFICATION:
      return "bad TLS certificate: it is out of date, for another host, or from an unknown "
             "authority (see ca-file)";
    case CURLE_GOT_NOTHING:
      return "the server closed the connection without an answer";
    case CURLE_PARTIAL_FILE:
      return "the answer was cut short";
    case CURLE_WEIRD_SERVER_REPLY:
      if (std::strstr(complaint_.data(), "colon") == nullptr)
        return "the answer's headers are not valid HTTP";
      return "the answer is not valid HTTP: one of its header lines has no colon";
    case CURLE_UNSUPPORTED_PROTOCOL:
      return "the answer is not HTTP";
    default:
      return curl_easy_strerror(static_cast<CURLcode>(result));
  }
}

}  // namespace ldv::http
