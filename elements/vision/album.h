// The pictures that an ldvcongestion's latest values were made of, for the alerts that follow them.
//
// An alert comes some queues and a reading later, so each source's newest picture is kept, and
// those before it up to a size in all. A frame of a video is compressed only if it is asked for.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "elements/base/picture_query.h"
#include "vision/sensor/finding.h"

namespace ldv::gst {

// answer() is for any thread, and the rest for the streaming thread.
class Album {
 public:
  // Before the findings are pushed. `correction` takes the frames' times to theirs.
  void add(const camera::FrameBatch& batch, Time correction, const vision::Findings& found);
  // For raw or JPEG video.
  void add(GstBuffer* buffer, GstPad* pad, const vision::Findings& found);
  void clear();

  // False if it has no such picture.
  bool answer(PictureQuestion& question);

 private:
  using Sample = std::shared_ptr<GstSample>;
  struct Entry {
    Time time;
    Sample sample;
  };

  void keep(const vision::Finding& finding, const Sample& sample);
  void forget(const std::string& camera);

  std::atomic<bool> is_wanted_ = false;
  std::map<std::string, Sample> latest_;  // By camera, whether or not it has given a value.

  std::mutex mutex_;                                            // Guards all below.
  std::map<std::string, std::deque<Entry>> pictures_;           // By source, oldest first.
  std::deque<std::pair<std::string, std::size_t>> superseded_;  // Sources and sizes, likewise.
  std::size_t superseded_bytes_ = 0;
};

}  // namespace ldv::gst
