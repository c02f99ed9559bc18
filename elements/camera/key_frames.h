// Decodes the first key frame of a video of which only the beginning has been fetched.
#pragma once

#include <gst/gst.h>

#include <list>
#include <memory>
#include <mutex>

#include "camera/video.h"

namespace ldv::gst {

class ElementChain;

// All the work is done on the caller's thread. Safe to use from any thread.
class KeyFrames {
 public:
  KeyFrames();
  ~KeyFrames();

  std::optional<camera::KeyFrame> decode(const camera::ClipParts& clip);

 private:
  struct Decoder {
    GstElementFactory* factory = nullptr;
    std::unique_ptr<ElementChain> chain;
  };

  std::unique_ptr<ElementChain> take_idle(GstElementFactory* factory);

  std::mutex mutex_;
  // They stay open between polls. There are as many of a kind as have ever worked at once.
  std::list<Decoder> idle_;
};

}  // namespace ldv::gst
