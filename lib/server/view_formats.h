// Views and sources as the text that clients get.
#pragma once

#include <span>
#include <string>

#include "format/json/json_writer.h"
#include "server/hub.h"
#include "server/upstream.h"
#include "view/tolerance.h"

namespace ldv::server {

// A feature for each row: a point from `lat` and `lon`, or with no geometry.
std::string view_as_geojson(Time time, std::span<const Row> rows,
                            const AttributeChoice& attributes);

// The sources that have changed since `cursor`, or all.
std::string sources_as_json(const Hub& hub, const Upstream& upstream, std::string_view cursor);
// One source, with its recent readings and its camera's zones and road.
std::string source_as_json(const Hub& hub, const Upstream& upstream, const std::string& id,
                           const Source& source);

// What a catalogue says of the settings that the user may override.
format::Json listed_as_json(const camera::Listed& listed);
format::Json elements_as_json(const std::vector<Upstream::Element>& elements);

// Unlike a view, it has the sources that fail.
std::string sources_as_geojson(const Hub& hub, const Upstream& upstream);

}  // namespace ldv::server
