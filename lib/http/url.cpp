#include "http/url.h"

#include <curl/curl.h>
#include <glib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "core/text.h"

namespace ldv::http {
namespace {

constexpr auto kNone = std::string_view::npos;

bool is_digit(char c) { return g_ascii_isdigit(c); }
bool is_letter(char c) { return g_ascii_isalpha(c); }
bool is_scheme_char(char c) { return g_ascii_isalnum(c) || c == '+' || c == '-'; }
bool is_name_char(char c) { return g_ascii_isalnum(c) || c == '_' || c == '-'; }

std::string_view authority_of(std::string_view rest) {
  return rest.substr(0, rest.find_first_of("/?#"));
}

// Where the port's colon is, if there is one.
std::size_t port_colon(std::string_view authority) {
  return authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
}

bool is_server(std::string_view authority) {
  const std::size_t colon = port_colon(authority);
  const std::string_view host = authority.substr(0, colon);
  const auto fits = [](char c) { return is_name_char(c) || c == '.' || (c & 0x80) != 0; };
  if (host.empty() || !(host.starts_with('[') || std::ranges::all_of(host, fits))) return false;
  if (colon == kNone) return true;
  const std::string_view port = authority.substr(colon + 1);
  return !port.empty() && port.size() <= 5 && std::ranges::all_of(port, is_digit);
}

// True if `authority` could be a host, and yet is likelier the end of a password, or a user's name
// and the start of one: a bare word, with a surer host after it.
bool is_bare_word(std::string_view authority) {
  const std::string_view host = authority.substr(0, port_colon(authority));
  return host.find_first_of(".[") == kNone && host != "localhost";
}

// In "user:p@ss.word/1@host.example/path", the last host is the real one. In
// "host.example/a@2x.jpg" it is not, since no path follows it.
bool has_later_server(std::string_view rest) {
  const std::size_t at = rest.substr(0, rest.find_first_of(" \n")).rfind('@');
  if (at == kNone) return false;
  const std::string_view authority = authority_of(rest.substr(at + 1));
  return is_server(authority) && !is_bare_word(authority) &&
         rest.substr(at + 1 + authority.size()).starts_with('/');
}

// Where the host starts in what follows "://".
std::size_t host_start(std::string_view rest) {
  std::size_t first = kNone;
  for (std::size_t start = 0;;) {
    const std::string_view authority = authority_of(rest.substr(start));
    if (is_server(authority)) {
      if (!is_bare_word(authority) && (start == 0 || !has_later_server(rest.substr(start))))
        return start;
      first = std::min(first, start);
    }
    const std::size_t at = rest.find('@', start);
    // With no colon there is no password, so an @ after a slash belongs to the path.
    const bool in_path = at > authority_of(rest).size() && authority_of(rest).find(':') == kNone;
    if (at == kNone || in_path) return first != kNone ? first : start;
    start = at + 1;
  }
}

bool is_escape(std::string_view text, std::size_t at) {
  return text[at] == '%' && at + 2 < text.size() && g_ascii_isxdigit(text[at + 1]) &&
         g_ascii_isxdigit(text[at + 2]);
}

// A password with a character that escaping would have removed was typed as it is.
std::string decode_login_part(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool raw = text[i] == '%' ? !is_escape(text, i) : std::strchr("@/#?", text[i]) != nullptr;
    if (raw) return std::string(text);
  }
  return percent_decode(text);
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
  if (separator == kNone || separator == 0 ||
      !std::ranges::all_of(text.substr(0, separator), is_scheme_char)) {
    url.path = text;
    return url;
  }
  url.scheme = lower(text.substr(0, separator));
  std::string_view rest = text.substr(separator + 3);
  if (const std::size_t start = rest.starts_with('/') ? 0 : host_start(rest); start > 0) {
    const std::string_view login = rest.substr(0, start - 1);
    const std::size_t colon = login.find(':');
    url.login.user = percent_decode(login.substr(0, colon));
    if (colon != kNone) url.login.password = decode_login_part(login.substr(colon + 1));
    rest.remove_prefix(start);
  }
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

std::string percent_encode(std::string_view text, std::string_view keep) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string result;
  for (const char c : text) {
    if (is_name_char(c) || c == '.' || c == '~' || keep.find(c) != kNone) {
      result += c;
    } else {
      result += {'%', kHex[(c >> 4) & 15], kHex[c & 15]};
    }
  }
  return result;
}

std::string percent_decode(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_escape(text, i)) {
      result += static_cast<char>(g_ascii_xdigit_value(text[i + 1]) * 16 +
                                  g_ascii_xdigit_value(text[i + 2]));
      i += 2;
    } else {
      result += text[i];
    }
  }
  return result;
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
    result += text.substr(0, separator + 3);
    text.remove_prefix(separator + 3);
    if (!text.starts_with('/')) text.remove_prefix(host_start(text.substr(0, text.find("://"))));
    const std::string_view rest = text.substr(0, text.find_first_of(" \t\r\n\"<>"));
    // A proxy's URL may hold the camera's, whose login the next turn removes.
    const std::size_t inner = rest.find("://");
    append_without_keys(result, rest.substr(0, inner));
    text.remove_prefix(std::min(inner, rest.size()));
  }
  return result.append(text);
}

}  // namespace ldv::http
