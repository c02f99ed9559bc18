#include "server/access.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include "core/error.h"
#include "core/text.h"
#include "format/record.h"
#include "http/assets.h"
#include "http/url.h"

namespace ldv::server {
namespace {

bool names_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost" || host.ends_with(".localhost") || host == "[::1]";
}

bool is_same_origin(const http::ServerRequest& request) {
  const http::Url origin = http::Url::parse(request.origin);
  // Behind a proxy the scheme may be https, which decides the port that is implied.
  return origin.is_http() &&
         origin.server() == http::Url::parse(origin.scheme + "://" + request.host).server();
}

bool is_same_secret(std::string_view given, const std::string& secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

}  // namespace

Access::Access(const Options& options, bool on_loopback)
    : token_(options.token),
      is_public_(options.is_public),
      own_host_(lower(options.host)),
      policy_("default-src 'self'; base-uri 'none'; form-action 'none'; img-src 'self' data:" +
              http::site_of_tiles(options.tiles) +
              (is_unguarded() ? "; frame-ancestors 'self'" : "")) {
  if (on_loopback || !is_unguarded()) return;
  throw Error(Error::Kind::kSetting,
              "host " + options.host +
                  " can be reached from other machines. Set token to a secret, or public=true to "
                  "let anyone read.");
}

void Access::check_site(const http::ServerRequest& request) const {
  const std::string host = http::Url::parse("http://" + request.host).host;
  if (is_unguarded() && !request.host.empty() && !names_loopback(host) && host != own_host_) {
    throw http::Refusal(http::kForbidden,
                        "this server is not called " + format::excerpt(host) +
                            ". To use it under another name, set token or public=true.");
  }
  const bool reads_in_public = is_public_ && (request.method == "GET" || request.method == "HEAD");
  if (!request.origin.empty() && !reads_in_public && !is_same_origin(request)) {
    throw http::Refusal(http::kForbidden,
                        "pages of other sites may not use this server. With public=true "
                        "they may read.");
  }
}

bool Access::may_read(const http::ServerRequest& request, const std::string& token) const {
  return is_public_ || may_change(request, token);
}

bool Access::may_change(const http::ServerRequest& request, const std::string& token) const {
  if (token_.empty()) return !is_public_;
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = request.authorization;
  return is_same_secret(token, token_) ||
         (lower(request.authorization).starts_with(kScheme) &&
          is_same_secret(trim(header.substr(kScheme.size())), token_));
}

void Access::check_reading(const http::ServerRequest& request, const std::string& token) const {
  if (!is_public_) check_changing(request, token);
}

void Access::check_changing(const http::ServerRequest& request, const std::string& token) const {
  if (may_change(request, token)) return;
  if (token_.empty()) {
    throw http::Refusal(http::kForbidden, "a public server takes changes only if it has a token.");
  }
  throw http::Refusal(
      http::kUnauthorized,
      "the token is missing or wrong. Send the header \"Authorization: Bearer TOKEN\", "
      "or add ?token=TOKEN.");
}

void Access::protect(http::ServerResponse& response) const {
  auto& headers = response.headers;
  headers.emplace_back("Content-Security-Policy", policy_);
  headers.emplace_back("X-Content-Type-Options", "nosniff");
  headers.emplace_back("Referrer-Policy", "strict-origin");
  if (is_public_) headers.emplace_back("Access-Control-Allow-Origin", "*");
  if (is_unguarded()) headers.emplace_back("Cross-Origin-Resource-Policy", "same-origin");
  if (response.code == http::kUnauthorized) headers.emplace_back("WWW-Authenticate", "Bearer");
}

}  // namespace ldv::server
