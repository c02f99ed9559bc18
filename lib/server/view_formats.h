// Views and sources as the text that clients get.
#pragma once

#include <span>
#include <string>

#include "server/hub.h"
#include "view/tolerance.h"

namespace ldv::server {

// A feature for each row: a point from `lat` and `lon`, or with no geometry.
std::string view_as_geojson(Time time, std::span<const Row> rows,
                            const AttributeChoice& attributes);

// The sources that have changed since `cursor`, or all.
std::string sources_as_json(const Hub& hub, std::string_view cursor);
// One source, with its recent readings and its camera's zones and road.
std::string source_as_json(const Hub& hub, const std::string& id, const Source& source);

// Unlike a view, it has the sources that fail.
std::string sources_as_geojson(const Hub& hub);

}  // namespace ldv::server
