#include "http/request.h"

#include <glib.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace ldv::http {
namespace {

const char* meaning_of(int status) {
  switch (status) {
    case 401:
      return " (the login is missing or wrong)";
    case 403:
      return " (forbidden)";
    case 404:
    case 410:
      return " (not found)";
    case 407:
      return " (the proxy wants a login)";
    case 429:
      return " (too many requests)";
    default:
      return status >= 500 ? " (server error)" : "";
  }
}

bool is_header(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto fits = [](char c) { return g_ascii_isalnum(c) || c == '-' || c == '_'; };
  return colon > 0 && colon < text.size() && std::ranges::all_of(text.substr(0, colon), fits);
}

}  // namespace

std::string Response::problem() const {
  return error.empty() ? "HTTP " + std::to_string(status) + meaning_of(status) : error;
}

std::vector<std::string> parse_headers(std::string_view text) {
  std::vector<std::string> headers;
  for (const std::string& header : list_items(text, "|\r\n")) {
    if (!is_header(header)) {
      // The text is not quoted, since it may hold a key.
      throw Error(Error::Kind::kSetting,
                  "header " + std::to_string(headers.size() + 1) +
                      " has no name. Write headers as \"Name: value | Name: value\".");
    }
    headers.emplace_back(header);
  }
  return headers;
}

}  // namespace ldv::http
