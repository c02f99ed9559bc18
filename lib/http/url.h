// URLs as people write them, and the same URLs made safe to show.
#pragma once

#include <string>
#include <string_view>

namespace ldv::http {

struct Login {
  std::string user;
  std::string password;

  bool empty() const { return user.empty() && password.empty(); }
  bool operator==(const Login&) const = default;
};

struct Url {
  std::string scheme;  // In lower case. Empty if the text is no URL; then all of it is `path`.
  Login login;         // With escapes decoded.
  std::string host;    // In lower case; an IPv6 address keeps its brackets.
  std::string port;    // Empty if not given.
  std::string path;
  std::string query;  // With its "?".

  // Never fails. A valid URL means what RFC 3986 says. In any other, a password may hold
  // @ / # ? and % as they are.
  static Url parse(std::string_view text);

  bool is_http() const { return scheme == "http" || scheme == "https"; }
  // The host and its port, given or implied.
  std::string server() const;
  // Without the login, and with spaces escaped.
  std::string text() const;
};

// The same server, or its own step up from HTTP to HTTPS.
bool same_party(const Url& first, const Url& next);

// `reference` as seen from the document at `base`. Empty if that makes no URL.
std::string resolve(const std::string& base, const std::string& reference);

// Escapes all but letters, digits, "-._~" and the characters of `keep`.
std::string percent_encode(std::string_view text, const char* keep = nullptr);
std::string percent_decode(std::string_view text);

// True for the names of passwords and keys: "pwd", "api_key", "X-Amz-Signature".
bool names_a_secret(std::string_view name);
// Any text, with the logins of its URLs removed and their keys replaced by "***".
std::string redact(std::string_view text);

}  // namespace ldv::http
