#include "camera/catalog/url_template.h"

#include "camera/catalog/look.h"
#include "camera/pattern.h"
#include "core/error.h"
#include "core/value.h"
#include "http/url.h"

namespace ldv::camera {
namespace {

// A path keeps its slashes, and its query if it has one. Any other "?" is part of a file's name.
void append_path(std::string& url, std::string_view path) {
  static const Pattern query(R"(\?[\w.-]+(?:=|$))");
  if (url.ends_with('/') && path.starts_with('/')) path.remove_prefix(1);
  const bool has_query = path.find('?') != kNowhere && query.occurs_in(path);
  url += http::percent_encode(path, has_query ? "/?=&%+,:" : "/");
}

}  // namespace

UrlTemplate::UrlTemplate(std::string_view text) {
  for (std::size_t open = 0;
       (open = text.find('{')) != kNowhere && text.find('}', open) != kNowhere;) {
    const std::size_t close = text.find('}', open);
    texts_.emplace_back(text.substr(0, open));
    fields_.emplace_back(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  texts_.emplace_back(text);
  if (fields_.empty()) {
    throw Error(Error::Kind::kSetting,
                "url-template names no field. Put one in braces, as in https://host/{filename}.");
  }
}

std::string UrlTemplate::fill(const std::vector<const Column*>& columns, std::size_t row) const {
  std::string url = texts_[0];
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& cell = columns[i]->cells[row].text;
    const bool in_query = url.find('?') != kNowhere;
    std::string value = !in_query && is_markup(cell) ? url_in_markup(cell) : cell;
    if (value.empty()) return {};
    // "https://host/{path}" is only a base, which a whole address does not need.
    if (columns.size() == 1 && url.ends_with('/') && !in_query && texts_[1].empty() &&
        has_scheme(value)) {
      return value;
    }
    if (!has_scheme(url)) {
      url += value;
    } else if (in_query) {
      url += http::percent_encode(value, "/");
    } else {
      append_path(url, value);
    }
    url += texts_[i + 1];
  }
  return url;
}

}  // namespace ldv::camera
