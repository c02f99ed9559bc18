#include "elements/vision/picture_input.h"

#include "elements/base/streams.h"
#include "elements/vision/raw_video.h"
#include "vision/image/decode.h"

namespace ldv::gst {

void PictureInput::set_caps(const GstCaps* caps, bool live) {
  times_.set_caps(caps, live);
  if (!times_.has_begun()) stream_ = vision::PictureStream(times_.step());
  raw_.reset();
  if (has_type(caps, "video/x-raw") && !gst_video_info_from_caps(&raw_.emplace(), caps)) {
    throw Error(Error::Kind::kInput, "the caps of the video lack its format or its size");
  }
}

void PictureInput::restart() {
  times_.restart();
  stream_ = vision::PictureStream(times_.step());
}

void PictureInput::add(GstBuffer* buffer, const Element& element, Time interval,
                       vision::Sensor& sensor, vision::Findings& found) {
  // The buffer is mapped only if its picture is wanted.
  std::optional<MappedFrame> frame;
  const auto read = [&]() -> vision::Decoded {
    if (!raw_) return vision::decode(MappedBuffer(buffer).bytes());
    return vision::luma_of(frame.emplace(*raw_, buffer, GST_MAP_READ).picture(), scratch_);
  };
  const bool is_first = !times_.has_begun();
  const Timeline::Moment moment = times_.next(buffer, element, interval);
  if (is_first && times_.is_made_up()) stream_ = vision::PictureStream::of_stills();
  if (moment.after_cut) stream_.finish(sensor, found);
  stream_.add(sensor, moment.time, std::ref(read), found);
}

Handle<GstBuffer> PictureInput::with_regions(Handle<GstBuffer> buffer,
                                             std::span<const vision::SeenVehicle> vehicles) const {
  if (vehicles.empty()) return buffer;
  const auto size_of_jpeg = [&] {
    const MappedBuffer mapped(buffer.get());
    return vision::jpeg_size(
        {reinterpret_cast<const std::uint8_t*>(mapped.bytes().data()), mapped.bytes().size()});
  };
  const auto [width, height] = raw_ ? std::pair(raw_->width, raw_->height) : size_of_jpeg();
  const auto pixel = [](float place, int fine, int full) {
    return std::clamp(static_cast<int>(std::lround(static_cast<double>(place) * full / fine)), 0,
                      full);
  };
  buffer = own(gst_buffer_make_writable(buffer.release()));
  for (const auto& [box, id] : vehicles) {
    const int left = pixel(box.x - box.width / 2, vision::kFineWidth, width);
    const int right = pixel(box.x + box.width / 2, vision::kFineWidth, width);
    const int top = pixel(box.y - box.height / 2, vision::kFineHeight, height);
    const int bottom = pixel(box.y + box.height / 2, vision::kFineHeight, height);
    if (left == right || top == bottom) continue;
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), "vehicle", left, top, right - left,
                                                 bottom - top)
        ->id = id;
  }
  return buffer;
}

}  // namespace ldv::gst
