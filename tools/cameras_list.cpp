// ldv cameras list
#include <cstdio>

#include "format/json/json_writer.h"
#include "tools/camera_arguments.h"

namespace ldv::tools {
namespace {

std::string line_of(const camera::Entry& entry) {
  const camera::Camera& camera = *entry.camera;
  const AttributesView attributes = camera.attributes.view();
  format::Json json = format::Json::object().add("id", camera.id);
  json.add("url", http::redact(entry.location));
  for (const char* name : {"name", "lat", "lon"}) {
    json.add(name, attributes.find(name).value_or(Null()));
  }
  if (entry.interval > 0) json.add("interval", to_seconds(entry.interval));
  if (!camera.zones.empty()) json.add("zones", camera.zones);
  if (!camera.distances.empty()) json.add("distances", camera.distances);
  if (!camera.mask.empty()) json.add("mask", camera.mask);
  if (camera.clear_at) json.add("clear-at", *camera.clear_at);
  if (camera.jam_at) json.add("jam-at", *camera.jam_at);
  for (const auto& [name, value] : attributes) {
    if (name != "name" && name != "lat" && name != "lon") json.add(name, value);
  }
  return json.line();
}

int list(const camera::Options& options) {
  http::HttpClient http(options.tls());
  for (const camera::Entry& entry : load_cameras(options, http))
    std::fputs(line_of(entry).c_str(), stdout);
  return 0;
}

}  // namespace

Command cameras_list_command() {
  const auto options = std::make_shared<camera::Options>();
  return {"list", "Print a JSON line for each camera of a catalogue, without contacting any",
          camera_arguments(*options), [options] { return list(*options); }};
}

}  // namespace ldv::tools
