// Asks the ldvcongestion upstream for the picture that a reading, or an alert, was made of.
#pragma once

#include <gst/gst.h>

#include <string>

#include "view/readings.h"

namespace ldv::gst {

// `pad` is a sink pad. Until someone has asked for this, no picture is kept.
void ask_to_keep_pictures(GstPad* pad);
// A picture file: that of the source's last value up to the reading's time. Empty if there is none.
std::string ask_for_picture(GstPad* pad, const Reading& reading);

struct PictureQuestion {
  std::string source;  // Empty for ask_to_keep_pictures().
  Time time = kNoTime;
  std::string answer;
};

// Null if it is another query.
PictureQuestion* picture_question_in(GstQuery* query);

}  // namespace ldv::gst
