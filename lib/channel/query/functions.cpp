#include "channel/query/functions.h"

#include <sqlite3.h>

#include <array>
#include <charconv>

#include "channel/language/dialect.h"
#include "core/geography.h"

namespace ldv::channel {
namespace {

std::string_view text_in(sqlite3_value* value) {
  const auto* first = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {first, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

std::optional<double> number_in(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_FLOAT || type == SQLITE_INTEGER) return sqlite3_value_double(value);
  return type == SQLITE_TEXT ? parse_number(text_in(value)) : std::nullopt;
}

std::optional<Place> checked(std::optional<double> latitude, std::optional<double> longitude) {
  if (!latitude || !longitude || std::abs(*latitude) > 90 || std::abs(*longitude) > 360) return {};
  return Place{*latitude, *longitude};
}

// A point is the text [latitude,longitude].
std::optional<Place> place_in(sqlite3_value* point) {
  const std::string_view text = text_in(point);
  const std::size_t comma = text.find(',');
  if (!text.starts_with('[') || !text.ends_with(']') || comma == std::string_view::npos) return {};
  return checked(parse_number(text.substr(1, comma - 1)),
                 parse_number(text.substr(comma + 1, text.size() - comma - 2)));
}

void give_distance(sqlite3_context* context, std::optional<Place> a, std::optional<Place> b) {
  if (!a || !b) return;
  sqlite3_result_double(context, distance_km(a->latitude, a->longitude, b->latitude, b->longitude));
}

void create_point(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  const auto place = place_of(values[0], values[1]);
  if (!place) return;
  std::array<char, 64> text{'['};
  char* end = std::to_chars(text.data() + 1, text.data() + 30, place->latitude).ptr;
  *end++ = ',';
  end = std::to_chars(end, end + 30, place->longitude).ptr;
  *end++ = ']';
  sqlite3_result_text(context, text.data(), static_cast<int>(end - text.data()), SQLITE_TRANSIENT);
}

void between_points(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  give_distance(context, place_in(values[0]), place_in(values[1]));
}

void between_degrees(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  give_distance(context, place_of(values[0], values[1]), place_of(values[2], values[3]));
}

}  // namespace

std::optional<Place> place_of(sqlite3_value* latitude, sqlite3_value* longitude) {
  return checked(number_in(latitude), number_in(longitude));
}

void add_functions(store::Database& database) {
  const auto add = [&](std::string_view name, int arguments, auto function) {
    sqlite3_create_function(database.handle(), name.data(), arguments,
                            SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, nullptr,
                            function, nullptr, nullptr);
  };
  add("create_point", 2, create_point);
  add("spatial_distance", 2, between_points);
  add(kDistanceFunction, 4, between_degrees);
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

}  // namespace ldv::channel
