// Our stream types: their caps, the batches that their buffers carry, and requests for key frames.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <optional>
#include <typeinfo>
#include <utility>

#include "elements/base/handles.h"
#include "view/readings.h"

namespace ldv::gst {

inline constexpr const char* kReadingsCaps = "application/x-ldv-readings";  // ReadingBatch
inline constexpr const char* kWindowCaps = "application/x-ldv-window";      // WindowBatch
inline constexpr const char* kViewCaps = "application/x-ldv-view";          // ViewBatch
inline constexpr const char* kFramesCaps = "application/x-ldv-frames";      // camera::FrameBatch

// Caps of one of the types above, with the field `timing`.
Handle<GstCaps> make_caps(const char* type, Timing timing);
bool has_type(const GstCaps* caps, const char* type);
// Whether the pad's current caps are of ordinary video or pictures.
bool carries_pictures(GstPad* pad);
// kReceipt if the caps do not say.
Timing timing_of(const GstCaps* caps);

// A batch rides on a buffer as a meta. It is never copied, and bytes from outside the
// process can never be taken for one.
Handle<GstBuffer> wrap_batch(std::shared_ptr<const void> batch, const std::type_info& type);
std::shared_ptr<const void> unwrap_batch(GstBuffer* buffer, const std::type_info& type);

template <typename Batch>
Handle<GstBuffer> to_buffer(Batch batch, GstClockTime pts = GST_CLOCK_TIME_NONE) {
  auto buffer = wrap_batch(std::make_shared<const Batch>(std::move(batch)), typeid(Batch));
  GST_BUFFER_PTS(buffer.get()) = pts;
  return buffer;
}

// Makes the buffer's size that of its batch, so that a queue's limit on bytes holds. The bytes
// are zeros, which all buffers share.
void give_size(GstBuffer* buffer, std::size_t bytes);

// Throws if the buffer carries no such batch.
template <typename Batch>
std::shared_ptr<const Batch> batch_of(GstBuffer* buffer) {
  return std::static_pointer_cast<const Batch>(unwrap_batch(buffer, typeid(Batch)));
}

// Asks upstream of the sink pad `pad` for the whole state.
void request_key_frame(GstPad* pad);
// True for that request, and for the event that tells of a newly linked branch.
bool asks_for_key_frame(GstEvent* event);

}  // namespace ldv::gst
