// Asks each ldvalert upstream for its open alerts, and for the journal that outlasts a restart.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <vector>

#include "alert/journal.h"

namespace ldv::gst {

struct AlertAnswer {
  std::shared_ptr<alert::Journal> journal;  // Null without a state-dir.
  std::vector<alert::Alert> open;           // Jams, which it does not raise again.
};

// `pad` is a sink pad.
std::vector<AlertAnswer> query_alerts(GstPad* pad);
// Where to add an answer, or null if it is another query.
std::vector<AlertAnswer>* alert_answers_in(GstQuery* query);

}  // namespace ldv::gst
