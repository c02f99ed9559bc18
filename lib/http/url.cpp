#include "http/url.h"

#include <curl/curl.h>
#include <glib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "core/handle.h"
#include "core/text.h"

namespace ldv::http {
namespace {

constexpr auto kNone = std::string_view::npos;

bool is_digit(char c) { return g_ascii_isdigit(c); }
bool is_letter(char c) { return g_ascii_isalpha(c); }
bool is_name_char(char c) { return g_ascii_isalnum(c) || c == '_' || c == '-'; }

std::string_view authority_of(std::string_view rest) {
  return rest.substr(0, rest.find_first_of("/?#"));
}

// Where the port's colon is, if there is one.
std::size_t port_colon(std::string_view authority) {
  return authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
}

bool is_valid(const std::string& url) {
  return g_uri_is_valid(url.c_str(), GUriFlags(G_URI_FLAGS_ENCODED | G_URI_FLAGS_NON_DNS), nullptr);
}

// GUri checks addresses, ports and escapes, but lets a name hold any character.
bool is_server(std::string_view authority) {
  const std::string_view host = authority.substr(0, port_colon(authority));
  const auto fits = [](char c) {
    return is_name_char(c) || c == '.' || c == '~' || c == '%' || (c & 0x80) != 0;
  };
  return !host.empty() && (host.starts_with('[') || std::ranges::all_of(host, fits)) &&
         is_valid("x://" + std::string(authority));
}

// Whether `rest` is well-formed as far as a password could reach. GUri overlooks a second #.
bool is_valid_to_last_at(std::string_view rest) {
  rest = rest.substr(0, rest.rfind('@') + 1);
  return std::ranges::count(rest, '#') < 2 && is_valid("x:/." + std::string(rest));
}

bool has_dot(std::string_view host) {
  return host.find_first_of(".[") != kNone || host == "localhost";
}

// In a URL that is not valid, each @ from `start` on may be the end of a password with a bare
// @ / # ? or %. Returns where the likeliest host starts.
std::size_t likeliest_host(std::string_view rest, std::size_t start) {
  std::size_t best = kNone;
  bool best_has_dot = false;
  for (std::size_t at = 0; at != kNone; start = at + 1) {
    at = rest.find('@', start);
    const std::string_view server = authority_of(rest.substr(start));
    if (server.ends_with(':') || !is_server(server)) continue;
    const std::string host(server.substr(0, port_colon(server)));
    // "name:12" may be a user and a password's start, but no password goes on "@name:12/".
    const bool is_sure =
        start == 0 ? has_dot(host) : host != server || g_hostname_is_ip_address(host.c_str());
    if (is_sure) return start;
    const bool path_follows = rest.substr(start + server.size()).starts_with('/');
    if (best == kNone || (has_dot(host) && (!best_has_dot || path_follows))) {
      best = start;
      best_has_dot = has_dot(host);
    }
  }
  return best != kNone ? best : rest.rfind('@') + 1;
}

// Where the host starts in `rest`, which follows "://". In a valid URL, a later @ is in the path.
std::size_t host_start(std::string_view scheme, std::string_view rest) {
  const std::string_view authority = authority_of(rest);
  // A broker's URL has no path that an @ could belong to.
  constexpr std::array kBrokers = {"mqtt", "mqtts", "nats", "smtp", "smtps", "ssl", "tcp", "tls"};
  const bool has_path = std::ranges::find(kBrokers, scheme) == kBrokers.end();
  const std::size_t start =
      (has_path ? authority : rest.substr(0, rest.find_first_of(" \n"))).rfind('@') + 1;
  // With no colon there is no password.
  if (authority.find(':') == kNone || rest.find('@', start) == kNone) return start;
  const std::string_view server = authority_of(rest.substr(start));
  // A bare @ or % in the login is no reason to look beyond "host.example/".
  const bool login_ends =
      (std::ranges::count(authority, '@') < 2 && is_valid_to_last_at(authority)) ||
      (has_dot(server) && !rest.substr(start + server.size()).starts_with('#'));
  const bool is_standard =
      login_ends && is_server(server) && is_valid_to_last_at(rest.substr(start));
  return is_standard ? start : likeliest_host(rest, start);
}

// A password with a character that escaping would have removed was typed as it is.
std::string decode_password(const std::string& text) {
  const bool escaped = text.find_first_of("@/#?") == kNone && is_valid("x:" + text);
  return escaped ? percent_decode(text) : text;
}

// A long run of letters and digits.
bool looks_like_a_key(std::string_view value) {
  std::size_t start = 0;
  for (std::size_t end = 0; end <= value.size(); ++end) {
    if (end < value.size() && g_ascii_isalnum(value[end])) continue;
    const std::string_view run = value.substr(start, end - start);
    if (run.size() >= 24 && std::ranges::any_of(run, is_digit) &&
        std::ranges::any_of(run, is_letter)) {
      return true;
    }
    start = end + 1;
  }
  return false;
}

// Some recorders take name=value in the path, so all of it is searched.
void append_without_keys(std::string& out, std::string_view text) {
  for (std::size_t equals = 0; (equals = text.find('=')) != kNone;) {
    std::size_t name = equals;
    while (name > 0 && is_name_char(text[name - 1])) --name;
    const std::string parameter = lower(text.substr(name, equals - name));
    out += text.substr(0, equals + 1);
    text.remove_prefix(equals + 1);
    const std::string_view value = text.substr(0, text.find('&'));
    const bool is_key =
        names_a_secret(parameter) || (looks_like_a_key(value) && !parameter.ends_with("id"));
    if (!value.empty() && is_key) {
      out += "***";
      text.remove_prefix(value.size());
    }
  }
  out += text;
}

}  // namespace

Url Url::parse(std::string_view text) {
  Url url;
  const std::size_t separator = text.find("://");
  const Handle<char> scheme(
      separator == kNone ? nullptr
                         : g_uri_parse_scheme(std::string(text.substr(0, separator + 1)).c_str()));
  if (!scheme || std::strlen(scheme.get()) != separator) {
    url.path = text;
    return url;
  }
  url.scheme = lower(scheme.get());
  std::string_view rest = text.substr(separator + 3);
  if (const std::size_t start = host_start(url.scheme, rest); start > 0) {
    const std::string_view login = rest.substr(0, start - 1);
    const std::size_t colon = login.find(':');
    url.login.user = percent_decode(login.substr(0, colon));
    if (colon != kNone) url.login.password = decode_password(std::string(login.substr(colon + 1)));
    rest.remove_prefix(start);
  }
  // Cut, and not taken from GUri, which respells escapes and so would break a signed URL.
  const std::string_view authority = authority_of(rest);
  const std::size_t colon = port_colon(authority);
  url.host = lower(authority.substr(0, colon));
  if (colon != kNone) url.port = authority.substr(colon + 1);
  rest = rest.substr(0, rest.find('#')).substr(authority.size());
  url.path = rest.substr(0, rest.find('?'));
  url.query = rest.substr(url.path.size());
  return url;
}

std::string Url::server() const {
  if (!port.empty()) return host + ':' + port;
  return host + (scheme == "https" ? ":443" : scheme == "http" ? ":80" : "");
}

std::string Url::text() const {
  if (scheme.empty()) return path;
  return scheme + "://" + host + (port.empty() ? "" : ':' + port) +
         percent_encode(path + query, "!$%&'()*+,/:;=?@[]|");
}

bool same_party(const Url& first, const Url& next) {
  if (first.scheme == next.scheme) return first.server() == next.server();
  return next.scheme == "https" && first.host == next.host && first.port.empty() &&
         next.port.empty();
}

std::string resolve(const std::string& base, const std::string& reference) {
  if (!Url::parse(reference).scheme.empty()) return reference;
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  char* resolved = nullptr;
  if (curl_url_set(url.get(), CURLUPART_URL, Url::parse(base).text().c_str(), 0) != CURLUE_OK ||
      curl_url_set(url.get(), CURLUPART_URL, reference.c_str(), CURLU_ALLOW_SPACE) != CURLUE_OK ||
      curl_url_get(url.get(), CURLUPART_URL, &resolved, 0) != CURLUE_OK) {
    return {};
  }
  const std::unique_ptr<char, decltype(&curl_free)> owner(resolved, curl_free);
  return resolved;
}

std::string percent_encode(std::string_view text, const char* keep) {
  if (text.empty()) return {};
  const auto* bytes = reinterpret_cast<const guint8*>(text.data());
  return own(g_uri_escape_bytes(bytes, text.size(), keep)).get();
}

// Unlike GLib, libcurl lets a stray % stand.
std::string percent_decode(std::string_view text) {
  if (text.empty()) return {};
  int size = 0;
  const Handle<char, curl_free> plain(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size));
  return {plain.get(), static_cast<std::size_t>(size)};
}

bool names_a_secret(std::string_view name) {
  constexpr std::array kParts = {"passw",  "passphrase", "passcode",   "pwd",          "secret",
                                 "token",  "signature",  "credential", "accesscode",   "apikey",
                                 "appkey", "accesskey",  "authkey",    "authorization"};
  constexpr std::array kWhole = {"key",  "pass",    "pw",    "p",        "auth",
                                 "sig",  "jwt",     "appid", "clientid", "sid",
                                 "hmac", "session", "hdnts", "sessionid"};
  constexpr std::array kEndings = {"key", "loginpas", "authsign"};
  std::string plain = lower(name);
  std::erase_if(plain, [](char c) { return !g_ascii_isalnum(c); });
  return std::ranges::any_of(kParts, [&](const char* part) { return plain.find(part) != kNone; }) ||
         std::ranges::any_of(kEndings, [&](const char* end) { return plain.ends_with(end); }) ||
         std::ranges::find(kWhole, plain) != kWhole.end();
}

std::string redact(std::string_view text) {
  std::string result;
  for (std::size_t separator = 0; (separator = text.find("://")) != kNone;) {
    std::size_t word = separator;
    while (word > 0 && is_letter(text[word - 1])) --word;
    const std::string scheme = lower(text.substr(word, separator - word));
    result += text.substr(0, separator + 3);
    text.remove_prefix(separator + 3);
    text.remove_prefix(host_start(scheme, text.substr(0, text.find("://"))));
    const std::string_view rest = text.substr(0, text.find_first_of(" \t\r\n\"<>"));
    // A proxy's URL may hold the camera's, whose login the next turn removes.
    const std::size_t inner = rest.find("://");
    const std::string_view outer = rest.substr(0, inner);
    // In "host#word@other", the fragment is likely the end of a password that was not escaped.
    const std::size_t fragment = authority_of(outer).size();
    const bool hidden =
        outer.substr(fragment).starts_with('#') && outer.find('@', fragment) != kNone;
    append_without_keys(result, hidden ? outer.substr(0, fragment) : outer);
    if (hidden) append_without_keys(result += "#***", outer.substr(outer.rfind('@')));
    text.remove_prefix(std::min(inner, rest.size()));
  }
  return result.append(text);
}

}  // namespace ldv::http
