// Asks each ldvalert upstream for what it has brought over from before a restart.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "alert/journal.h"

namespace ldv::gst {

struct AlertAnswer {
  std::shared_ptr<alert::Journal> journal;  // Null without a state-dir.
  std::set<std::string> open;               // Sources, which it does not raise again.
};

// `pad` is a sink pad.
std::vector<AlertAnswer> query_alerts(GstPad* pad);
// Where to add an answer, or null if it is another query.
std::vector<AlertAnswer>* alert_answers_in(GstQuery* query);

}  // namespace ldv::gst
