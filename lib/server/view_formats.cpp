#include "server/view_formats.h"

#include <algorithm>
#include <array>

#include "format/json/json_text.h"

namespace ldv::server {
namespace {

using format::append_json_member;
using format::append_json_string;
using format::append_json_value;

// The members of a source that no attribute may replace.
constexpr std::array<std::string_view, 9> kOwnMembers = {
    "source", "time", "value", "status", "since", "picture", "readings", "zones", "road"};

Value seconds_of(Time time) { return time == kNoTime ? Value() : Value(to_seconds(time)); }

// Closes a list whose items each end with a comma.
void close_list(std::string& out) {
  if (out.back() == ',') out.pop_back();
  out += ']';
}

std::optional<double> degrees_of(const Row& row, std::string_view name, double limit) {
  const std::optional<double> number =
      parse_number(to_text(row.attributes.view().find(name).value_or(Null())));
  return number && std::abs(*number) <= limit ? number : std::nullopt;
}

// All but the closing brace.
void open_source(std::string& out, const Hub& hub, const std::string& id, const Source& source) {
  out += "{\"source\":";
  append_json_string(out, id);
  append_json_member(out, "time", seconds_of(source.recent.back().stamp));
  append_json_member(out, "value", source.recent.back().value);
  append_json_member(out, "status", std::string_view(source.status));
  append_json_member(out, "since", seconds_of(source.since));
  const Cameras::Camera* camera = hub.cameras().find(source.camera(id));
  append_json_member(out, "picture",
                     seconds_of(camera != nullptr ? camera->picture_time : kNoTime));
  for (const auto& [name, value] : source.attributes.view()) {
    if (std::ranges::count(kOwnMembers, name) == 0) append_json_member(out, name, value);
  }
}

void append_road(std::string& out, const Road& road) {
  out += R"(,"road":{"width":)" + std::to_string(road.width) + R"(,"cells":[)";
  for (const unsigned char cell : road.cells) out += std::to_string(cell) + ',';
  close_list(out);
  out += '}';
}

}  // namespace

std::string view_as_geojson(Time time, std::span<const Row> rows,
                            const AttributeChoice& attributes) {
  std::string out = R"({"type":"FeatureCollection")";
  append_json_member(out, "time", seconds_of(time));
  out += ",\"features\":[";
  for (const Row& row : rows) {
    const std::optional<double> lat = degrees_of(row, "lat", 90);
    const std::optional<double> lon = degrees_of(row, "lon", 180);
    out += R"({"type":"Feature","geometry":)";
    out += lat && lon
               ? R"({"type":"Point","coordinates":[)" + to_text(*lon) + ',' + to_text(*lat) + "]}"
               : "null";
    out += R"(,"properties":{"source":)";
    append_json_string(out, row.source.view());
    append_json_member(out, "value", row.value);
    attributes.for_each(row.attributes.view(), [&](std::string_view name, const Value& value) {
      append_json_member(out, name, value);
    });
    out += "}},";
  }
  close_list(out);
  return out + "}\n";
}

std::string sources_as_json(const Hub& hub, std::string_view cursor) {
  const std::uint64_t seen = hub.sources().seen_at(cursor);
  std::string out = "{\"time\":";
  append_json_value(out, seconds_of(hub.now()));
  append_json_member(out, "cursor", std::string_view(hub.sources().cursor()));
  append_json_member(out, "complete", seen == 0);
  out += ",\"sources\":[";
  for (const auto& [id, source] : hub.sources().table()) {
    if (source.revision <= seen) continue;
    open_source(out, hub, id, source);
    out += "},";
  }
  close_list(out);
  return out + "}\n";
}

std::string source_as_json(const Hub& hub, const std::string& id, const Source& source) {
  std::string out;
  open_source(out, hub, id, source);
  if (const Cameras::Camera* camera = hub.cameras().find(source.camera(id))) {
    append_json_member(out, "zones", std::string_view(camera->zones));
    if (camera->road.width > 0) append_road(out, camera->road);
  }
  out += ",\"readings\":[";
  for (const auto& [stamp, value] : source.recent) {
    if (stamp + hub.max_ttl() <= hub.now()) continue;
    out += "{\"time\":";
    append_seconds(out, stamp);
    append_json_member(out, "value", value);
    out += "},";
  }
  close_list(out);
  return out + "}\n";
}

}  // namespace ldv::server
