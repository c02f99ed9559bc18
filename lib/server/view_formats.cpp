#include "server/view_formats.h"

#include <algorithm>
#include <array>

#include "view/shifted.h"

namespace ldv::server {
namespace {

using format::Json;

// The members of a source that no attribute may replace.
constexpr std::array<std::string_view, 10> kOwnMembers = {
    "source",    "time",    "value",    "status", "since",
    "silent-at", "picture", "readings", "zones",  "road"};

Value seconds_of(Time time) { return time == kNoTime ? Value() : Value(to_seconds(time)); }

std::optional<double> degrees_of(AttributesView attributes, std::string_view name, double limit) {
  const std::optional<double> number =
      parse_number(to_text(attributes.find(name).value_or(Null())));
  return number && std::abs(*number) <= limit ? number : std::nullopt;
}

Json summary_of(const Hub& hub, const Upstream& upstream, const std::string& id,
                const Source& source) {
  const Cameras::Camera* camera = hub.cameras().find(source.camera(id));
  const camera::Listed* listed = upstream.find(source.camera(id));
  const Time silent_at = source.silent_at(listed != nullptr ? listed->interval : 0);
  Time picture = camera != nullptr ? camera->picture_time : kNoTime;
  if (source.frozen_at != kNever) picture = std::min(picture, source.frozen_at + hub.correction());
  Json json = Json::object();
  json.add("source", id).add("time", seconds_of(source.recent.back().stamp + hub.correction()));
  json.add("value", source.recent.back().value).add("status", source.status);
  json.add("since", seconds_of(shifted(source.since, hub.correction())));
  json.add("silent-at", seconds_of(silent_at + hub.correction()));
  json.add("picture", seconds_of(picture));
  if (source.jammed_at == source.recent.back().stamp) {
    json.add(source.attributes.view().find("jammed-since") ? "ldv.jammed-since" : "jammed-since",
             seconds_of(source.jammed_since + hub.correction()));
  }
  for (const auto& [name, value] : source.attributes.view()) {
    if (std::ranges::count(kOwnMembers, name) == 0) json.add(name, value);
  }
  return json;
}

Json road_of(const Road& road) {
  Json cells = Json::array();
  for (const unsigned char cell : road.cells) cells.add(cell);
  Json json = Json::object().add("width", road.width).add("cells", cells);
  if (!road.carriageways.empty()) json.add("carriageways", road.carriageways);
  return json;
}

Json geometry_of(AttributesView attributes) {
  const std::optional<double> lat = degrees_of(attributes, "lat", 90);
  const std::optional<double> lon = degrees_of(attributes, "lon", 180);
  if (!lat || !lon) return Json("null");
  return Json::object().add("type", "Point").add("coordinates", Json::array().add(*lon).add(*lat));
}

Json feature_of(AttributesView attributes, const Json& properties) {
  Json feature = Json::object().add("type", "Feature");
  return feature.add("geometry", geometry_of(attributes)).add("properties", properties);
}

std::string collection_of(Time time, const Json& features) {
  Json json = Json::object().add("type", "FeatureCollection").add("time", seconds_of(time));
  return json.add("features", features).line();
}

}  // namespace

std::string view_as_geojson(Time time, std::span<const Row> rows,
                            const AttributeChoice& attributes) {
  Json features = Json::array();
  for (const Row& row : rows) {
    Json properties = Json::object().add("source", row.source.view()).add("value", row.value);
    attributes.for_each(row.attributes.view(), [&](std::string_view name, const Value& value) {
      properties.add(name, value);
    });
    features.add(feature_of(row.attributes.view(), properties));
  }
  return collection_of(time, features);
}

std::string sources_as_geojson(const Hub& hub, const Upstream& upstream) {
  Json features = Json::array();
  for (const auto& [id, source] : hub.sources().table()) {
    features.add(feature_of(source.attributes.view(), summary_of(hub, upstream, id, source)));
  }
  return collection_of(shifted(hub.now(), hub.correction()), features);
}

std::string sources_as_json(const Hub& hub, const Upstream& upstream, std::string_view cursor) {
  const std::uint64_t seen = hub.sources().seen_at(cursor);
  Json sources = Json::array();
  for (const auto& [id, source] : hub.sources().table()) {
    if (source.revision > seen) sources.add(summary_of(hub, upstream, id, source));
  }
  Json json = Json::object().add("time", seconds_of(shifted(hub.now(), hub.correction())));
  json.add("cursor", hub.sources().cursor()).add("complete", seen == 0);
  return json.add("sources", sources).line();
}

std::string source_as_json(const Hub& hub, const Upstream& upstream, const std::string& id,
                           const Source& source) {
  Json json = summary_of(hub, upstream, id, source);
  if (const Cameras::Camera* camera = hub.cameras().find(source.camera(id))) {
    json.add("zones", camera->zones);
    if (!camera->distances.empty() && !source.attributes.view().find("distances"))
      json.add("distances", camera->distances);
    if (camera->road.width > 0) json.add("road", road_of(camera->road));
  }
  Json readings = Json::array();
  for (const auto& [stamp, value] : source.recent) {
    if (stamp + hub.max_ttl() <= hub.now()) continue;
    std::string time;
    append_seconds(time, stamp + hub.correction());
    readings.add(Json::object().add("time", Json(time)).add("value", value));
  }
  return json.add("readings", readings).line();
}

Json listed_as_json(const camera::Listed& listed) {
  const camera::Camera& camera = *listed.camera;
  Json json = Json::object().add("interval", to_seconds(listed.interval));
  for (const char* name : {"name", "mute-until"}) {
    if (const auto value = camera.attributes.view().find(name)) json.add(name, *value);
  }
  if (!camera.zones.empty()) json.add("zones", camera.zones);
  if (!camera.distances.empty()) json.add("distances", camera.distances);
  if (camera.clear_at) json.add("clear-at", *camera.clear_at);
  if (camera.jam_at) json.add("jam-at", *camera.jam_at);
  return json;
}

Json elements_as_json(const std::vector<Upstream::Element>& elements) {
  Json json = Json::array();
  for (const auto& [factory, properties] : elements) {
    Json values = Json::object();
    for (const auto& [name, text] : properties) values.add(name, text ? Value(*text) : Value());
    json.add(Json::object().add("element", factory).add("properties", values));
  }
  return json;
}

}  // namespace ldv::server
