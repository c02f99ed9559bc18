#include "camera/catalog/identity.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "camera/pattern.h"
#include "camera/words.h"
#include "core/text.h"
#include "core/value.h"
#include "http/url.h"

namespace ldv::camera {
namespace {

// With fewer, almost any column happens to be unique.
constexpr std::size_t kRowsToJudgeValues = 20;

// A digest, a UUID or a time, which is likely to be another at the next reload.
bool is_fleeting(std::string_view text) {
  static const Pattern pattern(
      R"([0-9a-f]{24}|[0-9a-f]{8}-[0-9a-f]{4}-|(?<!\d)(1\d{9}|1\d{12}|20\d{10,12})(?!\d))"
      R"(|20\d\d-?[01]\d-?[0-3]\d[-T_ ]\d\d)");
  return pattern.occurs_in(text);
}

// Higher is better. 0 if the name says nothing, and -1 for what only numbers the rows.
int id_rank(const std::string& name) {
  const std::string plain = plain_name(name);
  const auto words = words_of(format::leaf_name(name));
  if (words.empty()) return 0;
  if (is_any(plain, {"index", "idx", "row", "objectid", "fid", "oid", "gid", "rowid", "ogcfid"}) ||
      has_word(name, {"sort", "order", "rank"}) || (plain != "key" && http::names_a_secret(name))) {
    return -1;
  }
  if (name == "_id") return 2;  // A database's own.
  if (plain == "id") return name.find('.') == std::string::npos ? 6 : 4;
  const bool says_id = is_any(words.back(), {"id", "uid", "uuid", "guid", "identifier"}) ||
                       words.front() == "id" || is_any(plain, {"deviceid", "siteid", "stationid"});
  const bool says_code = is_any(words.back(), {"key", "code", "number", "no", "nr", "num", "ref",
                                               "numero", "nummer", "codigo"});
  if (contains_any(plain, {"cam", "kamera", "cctv"}) &&
      (says_id || says_code || plain.ends_with("id")))
    return 5;
  return says_id ? 3 : says_code && words.size() == 1 ? 2 : 0;
}

bool looks_like_ids(const Column& column, std::span<const std::size_t> rows) {
  static const Pattern date(R"(^(\d{4}-\d\d-\d\d|\d\d?[-.](\d\d?|[A-Za-z]{3})[-.]\d{4})$)");
  double highest = 0;
  bool all_numbers = true;
  for (const std::size_t row : rows) {
    const Cell& cell = column.cells[row];
    if (cell.text.size() > 40 || cell.text.find_first_of(" /:,") != std::string::npos ||
        (cell.number && *cell.number != std::floor(*cell.number)) || is_fleeting(cell.text) ||
        date.occurs_in(cell.text)) {
      return false;
    }
    all_numbers = all_numbers && cell.number;
    highest = std::max(highest, cell.number.value_or(0));
  }
  // 1 to N is the number of the row.
  return !all_numbers || highest > static_cast<double>(column.cells.size());
}

int name_rank(const std::string& name) {
  const std::string plain = plain_name(name);
  if (name == "name") return 7;
  if (is_any(plain, {"name", "title", "cameraname", "camname", "cctvname", "displayname",
                     "commonname", "label"})) {
    return name.find('.') == std::string::npos ? 6 : 3;
  }
  if (has_word(plain == "filename" ? "" : format::leaf_name(name),
               {"name", "title", "caption", "nom", "nombre", "nome", "naam", "nimi", "namn", "navn",
                "titel", "titre", "titulo", "titolo", "libelle", "sitename", "stationname"})) {
    return 4;
  }
  if (!contains_any(plain, {"description", "location", "view", "intersection", "bezeichnung",
                            "descripcion", "standort"})) {
    return 0;
  }
  return has_word(name, {"url", "link"}) ? 2 : 3;
}

bool is_prose(const Cell& cell) {
  return !cell.number && cell.text.size() < 200 && !contains_any(cell.text, {"://", "</", "/>"}) &&
         std::ranges::count_if(cell.text,
                               [](char c) { return g_ascii_isalpha(c) || (c & 0x80) != 0; }) > 1;
}

// FNV-1a, since ids must not change with the compiler.
std::string digest(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char c : text) hash = (hash ^ c) * 16777619U;
  std::array<char, 9> hex{};
  g_snprintf(hex.data(), hex.size(), "%08x", hash);
  return hex.data();
}

// Without slashes, which part a camera from its zone.
std::string slug(std::string_view text) {
  std::string result;
  for (const char c : text.substr(0, 200)) {
    if (g_ascii_isalnum(c) || c == '.' || c == '_') {
      result += c;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  result.resize(std::min<std::size_t>(result.size(), 60));
  return result.substr(0, result.find_last_not_of('-') + 1);
}

// The path up to the last part that tells one camera from another, without its ending.
std::filesystem::path telling_path(const http::Url& url) {
  std::filesystem::path path = http::percent_decode(url.path.substr(0, url.path.find('=')));
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (!is_any(lower(path.stem().string()),
                {"", "playlist", "index", "master", "chunklist", "stream", "live", "image",
                 "snapshot", "snap", "latest", "current", "still", "video"})) {
      return path.parent_path() / path.stem();
    }
  }
  return {};
}

std::string stem_of(const http::Url& url) { return slug(telling_path(url).filename().string()); }

// Tells an access token in Base64 from a name. Of its characters, 41 % are capitals and as many are
// small letters, and 60 % are of another class than the one before. One path is too short to be
// sure of, so those of a server are counted together.
struct TokenCensus {
  static constexpr std::size_t kLength = 32;

  std::size_t length = 0;
  std::size_t capitals = 0;
  std::size_t smalls = 0;
  std::size_t digits = 0;
  std::size_t changes = 0;

  // Of the end of its path, where a token may be cut anywhere by its own slashes. Empty if that is
  // plainly no token.
  static TokenCensus of(const std::string& location) {
    const http::Url url = http::Url::parse(location);
    const std::string path = telling_path(url);
    if (url.scheme.empty() || path.size() < kLength) return {};
    TokenCensus census{kLength};
    const std::size_t* last = nullptr;
    for (const char c : std::string_view(path).substr(path.size() - kLength)) {
      std::size_t* kind = g_ascii_isupper(c)   ? &census.capitals
                          : g_ascii_islower(c) ? &census.smalls
                          : g_ascii_isdigit(c) ? &census.digits
                                               : nullptr;
      if (kind == nullptr && std::string_view("+/-_").find(c) == kNowhere) return {};
      if (kind != nullptr) ++*kind;
      if (kind != nullptr && last != nullptr && kind != last) ++census.changes;
      last = kind;
    }
    return census.capitals >= 3 && census.changes >= 7 ? census : TokenCensus();
  }

  void add(const TokenCensus& other) {
    length += other.length;
    capitals += other.capitals;
    smalls += other.smalls;
    digits += other.digits;
    changes += other.changes;
  }

  bool is_random() const {
    return std::min(capitals, smalls) * 100 > length * 28 && changes * 100 > length * 45 &&
           (capitals + smalls + digits) * 100 > length * 88;
  }
};

std::vector<bool> find_tokens(std::span<const Identity> cameras) {
  std::vector<bool> tokens;
  std::unordered_map<std::string, TokenCensus> servers;
  const auto server_of = [&](std::size_t i) -> TokenCensus& {
    return servers[http::Url::parse(cameras[i].location).host];
  };
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const TokenCensus census = TokenCensus::of(cameras[i].location);
    tokens.push_back(census.length > 0);
    if (tokens[i]) server_of(i).add(census);
  }
  for (std::size_t i = 0; i < cameras.size(); ++i)
    tokens[i] = tokens[i] && server_of(i).is_random();
  return tokens;
}

// Only a number that comes first is surely no part of the token.
std::string without_token(const std::string& location) {
  static const Pattern number(R"(^/\d+(?=/))");
  http::Url url = http::Url::parse(location);
  const auto parts = number.find(url.path);
  url.path = parts.empty() ? "" : std::string(parts[0]);
  return url.text();
}

bool defeats_caches(std::string_view parameter) {
  static const Pattern pattern(
      R"(^[?&](?:(?:_|v|ver|t|ts|time|timestamp|r|rnd|rand|random|cb|nocache|cachebust\w*)=[\d.]{3,})"
      R"(|[\d.]{5,})$)");
  return is_fleeting(parameter) || pattern.occurs_in(parameter);
}

// The address without its secrets, and without the parameters that `may_change`.
std::string lasting_address(const std::string& location, bool (*may_change)(std::string_view)) {
  const http::Url url = http::Url::parse(http::redact(location));
  if (url.scheme.empty()) return std::filesystem::path(location).filename();
  std::string address = url.host + (is_fleeting(url.path) ? "" : url.path);
  for (std::string_view query = url.query; !query.empty();) {
    const std::string_view parameter = query.substr(0, query.find('&', 1));
    if (!may_change(parameter)) address += parameter.substr(1);
    query.remove_prefix(parameter.size());
  }
  return address;
}

std::string natural_id(const Identity& camera) {
  if (!camera.given.empty()) return http::redact(camera.given);
  const http::Url url = http::Url::parse(camera.location);
  if (url.scheme.empty()) return id_of_location(camera.location);
  std::string stem = stem_of(url);
  if (stem.empty() || is_fleeting(stem)) stem = slug(camera.name);
  return stem.empty() ? "camera" : stem;
}

}  // namespace

const Column* find_id_column(const Table& table, std::span<const std::size_t> rows,
                             bool by_values) {
  const Column* best = nullptr;
  std::tuple<bool, int, double, std::string_view> best_merit;
  for (const Column& column : table.columns()) {
    const int rank = id_rank(column.name);
    if (rank < 0 || (rank == 0 && (!by_values || rows.size() < kRowsToJudgeValues))) continue;
    std::unordered_set<std::string_view> values;
    double length = 0;
    for (const std::size_t row : rows) {
      const std::string& text = column.cells[row].text;
      if (!text.empty() && text.find("://") == std::string::npos) values.insert(text);
      length += static_cast<double>(text.size());
    }
    // A few repeats must not cost every camera its id.
    const bool unique = values.size() * 100 >= rows.size() * (rank >= 5 ? 99 : 100);
    if (rank == 0 ? !unique || !looks_like_ids(column, rows)
                  : values.size() * 10 < rows.size() * 8) {
      continue;
    }
    const auto merit = std::tuple(unique && rank > 0, rank, -length, std::string_view(column.name));
    if (best == nullptr || merit > best_merit) {
      best = &column;
      best_merit = merit;
    }
  }
  return best;
}

const Column* find_name_column(const Table& table, bool by_values, bool only_inherited) {
  const Column* best = nullptr;
  std::pair<double, std::string_view> best_merit;
  const auto rows = static_cast<double>(table.rows());
  for (const Column& column : table.columns()) {
    if (only_inherited && !column.inherited) continue;
    const auto share = [&](auto test) {
      return static_cast<double>(std::ranges::count_if(column.cells, test)) / rows;
    };
    const auto has_words = [](const Cell& cell) {
      return cell.text.find(' ') != std::string::npos && !is_fleeting(cell.text);
    };
    double rank = name_rank(column.name);
    if (rank == 0 && by_values && share(has_words) > 0.5) rank = 1;
    if (rank == 0 || http::names_a_secret(column.name)) continue;
    const double variety = static_cast<double>(column.distinct()) / rows;
    const auto merit =
        std::pair(rank * share(is_prose) * std::sqrt(variety), std::string_view(column.name));
    if (merit.first > 0.5 && merit > best_merit) {
      best = &column;
      best_merit = merit;
    }
  }
  return best;
}

const Column* find_site_column(const Table& table, const Column& names) {
  const Column* sites = names.inherited ? nullptr : find_name_column(table, false, true);
  if (sites == nullptr) return nullptr;
  std::unordered_set<std::string> both;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    both.insert(name_at_site(sites->cells[row].text, names.cells[row].text));
  }
  return names.distinct() * 10 < both.size() * 9 ? sites : nullptr;
}

std::string name_at_site(const std::string& site, const std::string& view) {
  if (view.empty()) return site;
  return view.find(site) != kNowhere ? view : site + " - " + view;
}

std::vector<std::string> unique_ids(std::vector<Identity> cameras) {
  const std::vector<bool> tokens = find_tokens(cameras);
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    if (tokens[i]) cameras[i].location = without_token(cameras[i].location);
  }
  std::vector<std::string> ids;
  std::unordered_map<std::string, int> uses;
  for (const Identity& camera : cameras) ++uses[ids.emplace_back(natural_id(camera))];
  std::vector<std::size_t> clashes;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (uses[ids[i]] > 1) clashes.push_back(i);
  }
  // Only cameras that are alike in all of this are told apart by a count.
  std::ranges::sort(clashes, {}, [&](std::size_t i) { return cameras[i].location; });
  const auto with_suffix = [&](std::size_t i, bool (*may_change)(std::string_view)) {
    const Identity& camera = cameras[i];
    return ids[i] + '-' +
           digest(lasting_address(camera.location, may_change) + '\n' + camera.name + '\n' +
                  camera.place);
  };
  std::unordered_map<std::string, int> alike;
  for (const std::size_t i : clashes) ++alike[with_suffix(i, defeats_caches)];
  for (const std::size_t i : clashes) {
    std::string id = with_suffix(i, defeats_caches);
    // A number that alone tells cameras apart is not there to defeat caches.
    if (alike[id] > 1) id = with_suffix(i, is_fleeting);
    const int count = ++uses[id];
    ids[i] = count == 1 ? id : id + '-' + std::to_string(count);
  }
  return ids;
}

std::string id_of_location(const std::string& location) {
  const http::Url url = http::Url::parse(location);
  if (url.scheme.empty()) {
    std::error_code ignored;
    const auto path =
        (std::filesystem::absolute(location, ignored) / "").lexically_normal().parent_path();
    const std::string name =
        std::filesystem::is_directory(path, ignored) ? path.filename() : path.stem();
    return name.empty() ? "camera" : name;
  }
  // A path may be a secret too, if it is long and random.
  const std::string stem = stem_of(url);
  return slug(url.host + '-' + (is_fleeting(stem) ? "" : stem));
}

}  // namespace ldv::camera
