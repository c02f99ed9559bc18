// Readings and rows as GstStructures, for messages and metas.
#pragma once

#include <gst/gst.h>

#include <string_view>
#include <vector>

#include "elements/base/handles.h"
#include "view/readings.h"

namespace ldv::gst {

// Text becomes a string of valid UTF-8, and a number a double. A null is left out.
void set_field(GstStructure* fields, std::string_view name, const Value& value);
// Both make a GstValueArray.
void set_array(GstStructure* fields, const char* name, std::vector<Handle<GstStructure>> items);
void set_array(GstStructure* fields, const char* name, const std::vector<std::string_view>& texts);
// The items of that type in a GstValueArray. None if the field is anything else.
std::vector<const GValue*> items_of(const GstStructure* fields, const char* name, GType type);

// `time` is in seconds, and `seq` is an int64.
Handle<GstStructure> to_structure(const char* name, const Reading& reading);

}  // namespace ldv::gst
