// Finds out whether the rest of a pipeline has played to its end.
#pragma once

#include <gst/gst.h>

#include "elements/base/handles.h"

namespace ldv::gst {

// The outermost bin around `element`, or the element itself.
Handle<GstElement> pipeline_of(GstElement* element);

// True once every stream that does not come from a source of the same type as `source` has ended,
// and there is such a stream. It is the far ends that count, since an element behind a queue goes
// on working long after its source has finished.
bool other_streams_have_ended(GstElement* source);

}  // namespace ldv::gst
