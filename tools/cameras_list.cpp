// ldv cameras list
#include <cstdio>

#include "format/json/json_text.h"
#include "tools/camera_arguments.h"

namespace ldv::tools {
namespace {

std::string line_of(const camera::Entry& entry) {
  const camera::Camera& camera = *entry.camera;
  const AttributesView attributes = camera.attributes.view();
  std::string line = "{\"id\":";
  format::append_json_string(line, camera.id);
  format::append_json_member(line, "url", http::redact(entry.location));
  for (const char* name : {"name", "lat", "lon"}) {
    format::append_json_member(line, name, attributes.find(name).value_or(Null()));
  }
  if (entry.interval > 0) format::append_json_member(line, "interval", to_seconds(entry.interval));
  if (!camera.zones.empty()) format::append_json_member(line, "zones", camera.zones);
  if (!camera.mask.empty()) format::append_json_member(line, "mask", camera.mask);
  if (camera.clear_at) format::append_json_member(line, "clear-at", *camera.clear_at);
  if (camera.jam_at) format::append_json_member(line, "jam-at", *camera.jam_at);
  for (const auto& [name, value] : attributes) {
    if (name != "name" && name != "lat" && name != "lon")
      format::append_json_member(line, name, value);
  }
  return line + "}\n";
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
