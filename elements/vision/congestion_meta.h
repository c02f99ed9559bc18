// LdvCongestionMeta and the message ldv-congestion, whose structures hold the sensor's findings.
#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>
#include <vector>

#include "elements/base/handles.h"
#include "vision/sensor/finding.h"
#include "vision/sensor/overlay.h"
#include "vision/sensor/sensor_array.h"

namespace ldv::gst {

void register_congestion_meta();

// A structure named ldv-congestion. A field that is null in a reading is left out.
Handle<GstStructure> to_structure(const vision::Finding& finding, GstClockTime running_time);

// The fields of the most congested of `findings`, and all of them in the array `readings`, each
// with its zone's outline. The road is a field of the whole for one camera, and of each reading
// for many.
Handle<GstStructure> meta_fields(const vision::Findings& findings, GstClockTime running_time,
                                 const vision::Sensor& sensor);
Handle<GstStructure> meta_fields(const vision::Findings& findings, GstClockTime running_time,
                                 const vision::SensorArray& sensors);

// Gives the buffer a meta with these fields, in place of any that it has. Its memory is not copied.
Handle<GstBuffer> with_meta(Handle<GstBuffer> buffer, const GstStructure* fields);

// What there is to draw of a buffer's meta, if it has one. Labels name the source, or only the
// zone.
std::optional<vision::Annotation> annotation_of(GstBuffer* buffer, bool with_source);

}  // namespace ldv::gst
