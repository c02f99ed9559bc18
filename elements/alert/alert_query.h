// Asks an ldvalert upstream which alerts are open: after a restart it does not raise them again.
#pragma once

#include <gst/gst.h>

#include <optional>
#include <set>
#include <string>

namespace ldv::gst {

// Their sources, or nothing if no ldvalert is upstream of the sink pad `pad`.
std::optional<std::set<std::string>> query_open_alerts(GstPad* pad);

bool asks_for_open_alerts(GstQuery* query);
void answer_open_alerts(GstQuery* query, const std::set<std::string>& sources);

}  // namespace ldv::gst
