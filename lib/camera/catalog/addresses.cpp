#include "camera/catalog/addresses.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <tuple>

#include "camera/pattern.h"
#include "camera/sniff.h"
#include "camera/words.h"
#include "core/error.h"
#include "core/text.h"
#include "core/value.h"
#include "format/csv/csv_row.h"
#include "http/url.h"

namespace ldv::camera {
namespace {

constexpr double kStill = 1;
constexpr double kLikelyStill = 0.75;
constexpr double kStream = 0.6;
constexpr double kMayBeStill = 0.38;
constexpr double kUnclear = 0.3;
constexpr double kUseless = 0.02;
// A column below the first is no source of pictures, and one below the second is no second choice.
constexpr double kLeastMerit = 0.1;
constexpr double kLeastFallback = 0.35;

bool is_remote(const std::string& base) { return !http::Url::parse(base).scheme.empty(); }

bool has_scheme(std::string_view text) {
  const std::size_t separator = text.substr(0, 12).find("://");
  return separator != kNowhere && !http::Url::parse(text.substr(0, separator + 3)).scheme.empty();
}

bool says_icon(std::string_view text) {
  return has_word(text, {"icon", "icons", "logo", "logos", "pin", "sprite", "avatar", "favicon",
                         "symbol", "legend"}) ||
         (has_word(text, {"marker", "markers"}) && !has_word(text, {"mile", "km"}));
}

bool says_small(std::string_view text) {
  return contains_any(lower(text), {"thumb", "preview"}) ||
         has_word(text, {"small", "mini", "tiny", "tn", "lowres"});
}

bool says_old(std::string_view text) {
  return has_word(text, {"previous", "prev", "ago", "history", "archive", "reference", "ref",
                         "refurl", "daylight"});
}

bool says_current(std::string_view text) {
  return has_word(text, {"current", "latest", "live", "direct", "aktuell", "actual"});
}

bool says_picture(std::string_view text) {
  return contains_any(lower(text), {"image", "img", "snap", "still", "picture", "photo", "jpg",
                                    "jpeg", "bild", "foto", "kuva"});
}

double merit_of_url(std::string_view text) {
  const http::Url url = http::Url::parse(text);
  if (url.scheme.starts_with("rtsp")) return kStream * 0.9;
  if (!url.is_http() && !url.scheme.empty() && url.scheme != "file") return 0;
  const std::string rest = url.path + url.query;
  if (says_icon(rest) || lower(url.path).ends_with(".svg")) return kUseless;
  const double discount = (says_small(rest) ? 0.8 : 1) * (says_old(rest) ? 0.8 : 1);
  switch (content_by_name(url.path)) {
    case Content::kJpeg:
      return kStill * discount;
    case Content::kText:
      return kUseless;
    case Content::kUnknown:
      if (contains_any(lower(rest), {"mjpg", "mjpeg", "m3u8"})) return kStream;
      if (says_picture(rest)) return kLikelyStill * discount;
      return contains_any(lower(rest), {"cctv", "cam"}) ? kMayBeStill : kUnclear;
    default:
      return url.scheme == "http" ? kStream * 0.99 : kStream;
  }
}

// "/map/cctv/17", but not .NET's "/Date(0)/".
bool is_site_path(std::string_view text) {
  static const Pattern pattern(R"(^\.{0,2}/[^\s()<>]+$)");
  return (text.starts_with('/') || text.starts_with('.')) && pattern.occurs_in(text);
}

// Browsers hide "http://", so people leave it out. But a folder may be named after a camera too.
bool lacks_only_scheme(std::string_view text, const std::filesystem::path& folder) {
  static const Pattern pattern(
      R"(^(?:[^/:@]+:[^/]*@[\w.-]|(?:\d{1,3}(?:\.\d{1,3}){3}|www\.[\w.-]+)(?::\d+)?/.))");
  std::error_code ignored;
  return pattern.occurs_in(text) &&
         !std::filesystem::exists(folder / text.substr(0, text.find('/')), ignored);
}

// A URL in a sentence, as in "Camera 7 (http://host/7.jpg)."
std::string_view without_punctuation(std::string_view url) {
  const auto closes = [&](char open, char close) {
    return url.ends_with(close) && std::ranges::count(url, close) > std::ranges::count(url, open);
  };
  while (url.ends_with('.') || url.ends_with(',') || url.ends_with(';') || closes('(', ')') ||
         closes('[', ']')) {
    url.remove_suffix(1);
  }
  return url;
}

// KML and RSS keep the picture in a piece of HTML, often between a logo and a link.
std::string url_in_markup(std::string_view text) {
  static const Pattern pattern(
      R"re(\b(?:src|poster)\s*=\s*(?|"([^"]+)"|'([^']+)'|([^\s>]+))|((?:https?|rtsp)://[^\s"'<>]+))re");
  std::string best;
  double best_merit = kLeastMerit;
  for (auto parts = pattern.find(text); !parts.empty(); parts = pattern.find(text)) {
    const bool is_shown = !parts[1].empty();
    const std::string_view url = is_shown ? parts[1] : without_punctuation(parts[2]);
    const double merit = merit_of_url(url) * (is_shown ? 1.5 : 1);
    if (merit > best_merit && (is_shown || merit > kUnclear)) {
      best = url;
      best_merit = merit;
    }
    text.remove_prefix(parts[0].data() + parts[0].size() - text.data());
  }
  for (std::size_t at = 0; (at = best.find("&amp;", at)) != kNowhere;) best.erase(++at, 4);
  return best;
}

bool is_markup(std::string_view text) {
  return !has_scheme(text) && contains_any(text, {"://", "src=", "SRC="});
}

// The address in a cell that nobody has vouched for.
std::string evident_address(std::string_view text, const std::string& base) {
  if (is_markup(text)) {
    const std::string url = url_in_markup(text);
    return url.empty() ? url : locate(url, base);
  }
  if (has_scheme(text) || text.starts_with("//")) return locate(text, base);
  if (is_site_path(text) && is_remote(base)) return locate(text, base);
  const Content content = content_by_name(text.substr(0, text.find('?')));
  if (content == Content::kUnknown || content == Content::kText) return {};
  // A bare file name says nothing of where the file is.
  if (is_remote(base)) return text.find('/') != kNowhere ? locate(text, base) : "";
  std::error_code ignored;
  return std::filesystem::exists(locate(text, base), ignored) ? locate(text, base) : "";
}

double factor_of_name(std::string_view name, double merit) {
  if (says_icon(name)) return kUseless;
  const double age = says_old(name) ? 0.5 : says_current(name) ? 1.04 : 1;
  const double discount = (says_small(name) ? 0.4 : 1) * age;
  if (merit > kMayBeStill * 1.05) return discount * (says_picture(name) ? 1.05 : 1);
  // Only the name can tell a script that gives a picture from one that gives a page.
  if (has_word(name, {"page", "web", "website", "site", "owner", "home", "homepage", "info",
                      "schema", "style", "license", "licence"})) {
    return 0.2;
  }
  if (says_picture(name)) return discount * kLikelyStill / std::max(merit, kUnclear);
  return contains_any(lower(name), {"stream", "video"}) ? 1.3 : discount;
}

struct Rating {
  const Column* column;
  double merit = 0;  // Of the addresses that it has.
  double count = 0;
  double length = 0;
};

Rating rate(const Column& column, const std::string& base) {
  Rating rating{&column};
  for (const Cell& cell : column.cells) {
    if (cell.type != Cell::Type::kText || cell.empty()) continue;
    const std::string address = evident_address(cell.text, base);
    if (address.empty()) continue;
    rating.merit += merit_of_url(address);
    rating.length += static_cast<double>(address.size());
    ++rating.count;
  }
  if (rating.count == 0) return rating;
  rating.length /= rating.count;
  rating.merit /= rating.count;
  // What many records share is an icon or an owner's page.
  const double variety =
      static_cast<double>(column.distinct()) / static_cast<double>(column.filled());
  rating.merit *= factor_of_name(column.name, rating.merit) * std::min(1.0, variety * 1.25);
  if (column.distinct() == 1 && column.filled() > 1) rating.merit *= 0.5;
  return rating;
}

}  // namespace

unsigned weigh_address(const format::Field& field) {
  // A few plain pictures must outweigh many mere links.
  const auto weight = [](double merit) { return static_cast<unsigned>(std::pow(merit, 3) * 100); };
  const std::string_view text = trim(field.text);
  if (says_icon(field.name)) return 0;
  if (is_markup(text)) return url_in_markup(text).empty() ? 0 : weight(kStill);
  if (has_scheme(text)) return weight(merit_of_url(text));
  if (content_by_name(text) == Content::kJpeg) return weight(kLikelyStill);
  if (is_site_path(text)) return weight(std::min(merit_of_url(text), kLikelyStill));
  // In a document of one camera, only its position shows how far the record reaches.
  const std::string name = lower(field.name);
  return name == "url" ? weight(kMayBeStill) : is_any(name, {"lat", "latitude"}) ? 1 : 0;
}

std::vector<const Column*> find_address_columns(const Table& table, const std::string& base) {
  std::vector<Rating> ratings;
  double most = 0;
  for (const Column& column : table.columns()) {
    const Rating rating = rate(column, base);
    if (rating.merit < kLeastMerit) continue;
    ratings.push_back(rating);
    most = std::max(most, rating.count);
  }
  // The order of the fields plays no part. A column that few records have comes last.
  std::ranges::sort(ratings, {}, [&](const Rating& rating) {
    return std::tuple(rating.count < most / 10, -std::round(rating.merit * 50), -rating.count,
                      rating.length, std::string_view(rating.column->name));
  });
  std::vector<const Column*> columns;
  for (const Rating& rating : ratings) {
    if (columns.empty() || rating.merit >= kLeastFallback) columns.push_back(rating.column);
  }
  return columns;
}

Address address_of(const std::vector<const Column*>& columns, std::size_t row,
                   const std::string& base, bool named) {
  for (const Column* column : columns) {
    const std::string& text = column->cells[row].text;
    if (text.empty() || format::means_no_value(text)) continue;
    std::string location =
        named && !is_markup(text) ? locate(text, base) : evident_address(text, base);
    const double merit = location.empty() ? 0 : merit_of_url(location);
    if (named || merit > 0) return {std::move(location), merit, column};
  }
  return {};
}

bool is_own_catalog(const Table& table, const std::string& base) {
  const Column* url = table.find_whole("url");
  if (url == nullptr) return false;
  const auto most = [&](auto test) {
    return static_cast<std::size_t>(std::ranges::count_if(
               url->cells, [&](const Cell& cell) { return !cell.empty() && test(cell.text); })) *
               2 >
           url->filled();
  };
  const auto is_path = [&](const std::string& text) {
    if (has_scheme(text) || is_markup(text)) return false;
    std::error_code ignored;
    // In a published document, a path is likelier a link within its site.
    return table.is_csv() || std::filesystem::exists(locate(text, base), ignored);
  };
  if (!is_remote(base) && most(is_path)) return true;
  if (!table.is_csv() || table.find_whole("id") == nullptr) return false;
  if (most([](const std::string& text) {
        return content_by_name(http::Url::parse(text).path) == Content::kText;
      }))
    return false;
  // An authority's `url` may be the camera's page, with the picture in a column that says so.
  const auto is_plainly_pictures = [&](const Column& column) {
    return has_word(column.name, {"image", "snapshot", "still", "img", "imageurl"}) &&
           column.filled() * 2 > url->filled() && rate(column, base).merit >= kStill;
  };
  return !most([](const std::string& text) { return merit_of_url(text) <= kMayBeStill; }) ||
         std::ranges::none_of(table.columns(), is_plainly_pictures);
}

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
    const std::string& value = columns[i]->cells[row].text;
    if (value.empty()) return {};
    url += has_scheme(url) ? http::percent_encode(value, "/") : value;
    url += texts_[i + 1];
  }
  return url;
}

std::string locate(std::string_view text, const std::string& base) {
  if (lower(text.substr(0, 7)) == "file://") {
    return http::percent_decode(text.substr(std::min(text.find('/', 7), text.size())));
  }
  if (has_scheme(text)) return std::string(text);
  if (is_remote(base)) return http::resolve(base, std::string(text));
  if (text.starts_with("//")) return "https:" + std::string(text);
  const std::filesystem::path folder = std::filesystem::path(base).parent_path();
  if (lacks_only_scheme(text, folder)) return "http://" + std::string(text);
  return (folder / text).lexically_normal();
}

}  // namespace ldv::camera
