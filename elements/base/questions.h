// Questions that an element asks of those upstream, to which any of them may say yes.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

// Whether a live source has been unable to hand on its data for a long time.
inline constexpr const char* kIsStalled = "ldv-is-stalled";
// Whether an ldvwindow stamps the stream by the pipeline's clock.
inline constexpr const char* kIsStampedHere = "ldv-is-stamped-here";
// Whether the stream comes from cameras' files, which give the same times whenever they are read.
inline constexpr const char* kIsArchive = "ldv-is-archive";

// `pad` is a sink pad. It never waits for a streaming thread.
bool ask_upstream(GstPad* pad, const char* question);

bool asks(GstQuery* query, const char* question);
// Returns true, for a query function to return.
bool say_yes(GstQuery* query);

}  // namespace ldv::gst
