#include "camera/catalog/addresses.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>
#include <tuple>

#include "camera/pattern.h"
#include "camera/sniff.h"
#include "camera/words.h"
#include "core/text.h"
#include "core/value.h"
#include "format/csv/csv_row.h"
#include "http/url.h"

namespace ldv::camera {
namespace {

// The address in a cell, or nothing.
using ReadAddress = std::function<std::string(std::string_view)>;

bool is_remote(const std::string& base) { return !http::Url::parse(base).scheme.empty(); }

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

// "a.jpg", "live/a.m3u8?t=1", or a script with a picture's name, as in "show?file=a.jpg&t=1".
bool names_media(std::string_view text) {
  static const Pattern script(R"(^[\w./-]+\?[^<>]*\.(?:jpe?g|png|gif|webp)(?:&\S*)?$)");
  const std::size_t query = text.find('?');
  const Content content = content_by_name(text.substr(0, query));
  if (content != Content::kUnknown) return content != Content::kText;
  return query != kNowhere && script.occurs_in(text);
}

// "cgi/snapshot.php?id=7"
bool is_picture_script(std::string_view text) {
  static const Pattern pattern(R"(^[\w./-]+\?\w+=\S*$)");
  return text.find('?') != kNowhere && pattern.occurs_in(text) &&
         look_of(text).kind == Look::Kind::kStill;
}

// The address that a cell holds, as it is written there. It may be relative.
std::string written_address(std::string_view text) {
  if (is_markup(text)) return url_in_markup(text);
  const bool is_address = has_scheme(text) || text.starts_with("//") || is_site_path(text) ||
                          names_media(text) || is_picture_script(text);
  return std::string(is_address ? text : "");
}

// The address in a cell that nobody has vouched for.
std::string evident_address(std::string_view text, const std::string& base) {
  const std::string written = written_address(text);
  if (written.empty()) return {};
  if (has_scheme(written) || written.starts_with("//")) return locate(written, base);
  if (is_remote(base)) {
    // A bare file name says nothing of where the file is.
    const bool is_bare = !is_markup(text) && written.find_first_of("/?") == kNowhere;
    return is_bare ? "" : locate(written, base);
  }
  std::error_code ignored;
  const std::string path = locate(written, base);
  return names_media(written) && std::filesystem::exists(path, ignored) ? path : "";
}

ReadAddress evident_in(const std::string& base) {
  return [&base](std::string_view text) { return evident_address(text, base); };
}

AddressColumn rate(const Column& column, const ReadAddress& read) {
  AddressColumn rating{&column};
  std::array<std::size_t, static_cast<std::size_t>(Look::Kind::kStill) + 1> kinds{};
  for (const Cell& cell : column.cells) {
    if (cell.type != Cell::Type::kText || cell.empty()) continue;
    const std::string address = read(cell.text);
    const Look look = address.empty() ? Look() : look_of(address);
    if (look.kind == Look::Kind::kUnread) continue;
    ++kinds.at(static_cast<std::size_t>(look.kind));
    rating.usual.merit += look.merit;
    rating.length += static_cast<double>(address.size());
    ++rating.count;
  }
  if (rating.count == 0) return rating;
  rating.length /= rating.count;
  rating.usual = {static_cast<Look::Kind>(std::ranges::max_element(kinds) - kinds.begin()),
                  rating.usual.merit / rating.count};
  // What many records share is an icon or an owner's page.
  const double variety =
      static_cast<double>(column.distinct()) / static_cast<double>(column.filled());
  rating.factor = factor_of_name(column.name, rating.usual) * std::min(1.0, variety * 1.25);
  if (column.distinct() == 1 && column.filled() > 1) rating.factor *= 0.5;
  return rating;
}

std::vector<AddressColumn> best_first(const Table& table, const ReadAddress& read) {
  std::vector<AddressColumn> ratings;
  double most = 0;
  for (const Column& column : table.columns()) {
    const AddressColumn rating = rate(column, read);
    if (rating.merit() < kLeastMerit) continue;
    ratings.push_back(rating);
    most = std::max(most, rating.count);
  }
  // The order of the fields plays no part. A column that few records have comes last.
  std::ranges::sort(ratings, {}, [&](const AddressColumn& rating) {
    return std::tuple(rating.count < most / 10, -std::round(rating.merit() * 50), -rating.count,
                      rating.length, std::string_view(rating.column->name));
  });
  return ratings;
}

}  // namespace

unsigned weigh_address(const format::Field& field, std::string_view /*within*/) {
  // A few plain pictures must outweigh many mere links.
  const auto weight = [](double merit) { return static_cast<unsigned>(std::pow(merit, 3) * 100); };
  const std::string_view text = trim(field.text);
  if (says_icon(field.name)) return 0;
  if (is_markup(text)) return url_in_markup(text).empty() ? 0 : weight(kStillMerit);
  if (has_scheme(text)) return weight(look_of(text).merit);
  if (content_by_name(text) == Content::kJpeg) return weight(kLikelyStill);
  if (!written_address(text).empty()) return weight(std::min(look_of(text).merit, kLikelyStill));
  // In a document of one camera, only its position shows how far the record reaches.
  const std::string name = lower(field.name);
  return name == "url" ? weight(kMayBeStill) : is_any(name, {"lat", "latitude"}) ? 1 : 0;
}

std::vector<AddressColumn> find_address_columns(const Table& table, const std::string& base) {
  return best_first(table, evident_in(base));
}

std::optional<AddressColumn> find_path_column(const Table& table, const std::string& base) {
  const auto unresolved = [&](std::string_view text) {
    return has_scheme(text) || !evident_address(text, base).empty() ? "" : written_address(text);
  };
  for (const AddressColumn& paths : best_first(table, unresolved)) {
    if (paths.merit() > kMayBeStill * 1.05) return paths;
  }
  return std::nullopt;
}

Address address_in(const AddressColumn& column, std::size_t row, const std::string& base) {
  std::string location = evident_address(column.column->cells[row].text, base);
  const Look look = location.empty() ? Look() : look_of(location);
  if (look.kind <= Look::Kind::kPage) return {};
  return {std::move(location), look, look.merit * column.factor, column.column};
}

Address address_of(const std::vector<AddressColumn>& columns, std::size_t row,
                   const std::string& base) {
  Address best;
  for (const AddressColumn& column : columns) {
    if (&column != columns.data() && column.merit() < kLeastFallback) continue;
    Address next = address_in(column, row, base);
    // A column may hold stills for some cameras and streams for others, whose stills are elsewhere.
    if (best.location.empty() ||
        (next.look.kind == Look::Kind::kStill && next.score > kStreamMerit)) {
      best = std::move(next);
    }
    if (best.look.kind == Look::Kind::kStill || best.look.kind == Look::Kind::kUnclear) break;
  }
  return best;
}

Address named_address(const Column& column, std::size_t row, const std::string& base) {
  const std::string& cell = column.cells[row].text;
  const std::string text = is_markup(cell) ? url_in_markup(cell) : cell;
  if (text.empty() || format::means_no_value(text)) return {};
  const std::string location = locate(text, base);
  return {location, look_of(location), 0, &column};
}

bool contests(const Address& rival, const Address& chosen) {
  if (rival.location == chosen.location || rival.location.empty()) return false;
  if (rival.look.kind == Look::Kind::kStream) return false;
  if (chosen.look.kind == Look::Kind::kStream) {
    // A field called "map" may also hold what a map shows when it is clicked.
    if (rival.look.kind == Look::Kind::kStill) return says_map(rival.column->name);
    return rival.look.kind == Look::Kind::kUnclear && rival.score >= kLeastFallback;
  }
  if (says_current(chosen.column->name) && !says_current(rival.column->name)) return false;
  return rival.score >= chosen.score * 0.9;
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
           column.filled() * 2 > url->filled() &&
           rate(column, evident_in(base)).merit() >= kStillMerit;
  };
  const auto may_be_page = [](const std::string& text) {
    return look_of(text).kind < Look::Kind::kStream;
  };
  return !most(may_be_page) || std::ranges::none_of(table.columns(), is_plainly_pictures);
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
