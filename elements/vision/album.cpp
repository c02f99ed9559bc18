#include "elements/vision/album.h"

#include <gst/video/video.h>

#include <algorithm>

#include "core/picture_type.h"
#include "elements/base/handles.h"
#include "elements/base/streams.h"

namespace ldv::gst {
namespace {

constexpr std::size_t kMostSupersededBytes = 16U << 20U;
// Or an alert of a recording with very large frames could never have its picture.
constexpr std::size_t kLeastSuperseded = 8;
constexpr GstClockTime kCompressionTimeout = 30 * GST_SECOND;

std::shared_ptr<GstSample> sample_of(Handle<GstBuffer> buffer, Handle<GstCaps> caps) {
  return {gst_sample_new(buffer.get(), caps.get(), nullptr, nullptr), Release<GstSample>()};
}

// Null if the frame holds nothing to show. Only some frames of a video come with their colour.
std::shared_ptr<GstSample> sample_of(const camera::Frame& frame) {
  if (const auto* still = std::get_if<camera::Picture>(&frame.content)) {
    if (picture_type(still->bytes) == PictureType::kNone) return nullptr;
    return sample_of(own(gst_buffer_new_memdup(still->bytes.data(), still->bytes.size())), nullptr);
  }
  const auto* video = std::get_if<camera::VideoFrame>(&frame.content);
  if (video == nullptr || video->chroma.empty()) return nullptr;
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_NV12, video->width, video->height);
  auto buffer = own(gst_buffer_new_allocate(nullptr, info.size, nullptr));
  const auto fill = [&](int plane, const std::vector<std::uint8_t>& pixels, std::size_t width) {
    for (std::size_t row = 0; row < pixels.size() / width; ++row) {
      gst_buffer_fill(buffer.get(), info.offset[plane] + row * info.stride[plane],
                      &pixels[row * width], width);
    }
  };
  fill(0, video->luma, video->width);
  fill(1, video->chroma, std::size_t{2} * video->chroma_width());
  return sample_of(std::move(buffer), own(gst_video_info_to_caps(&info)));
}

std::string file_of(GstSample* sample) {
  Handle<GstSample> compressed;
  const GstCaps* caps = gst_sample_get_caps(sample);
  if (caps != nullptr && has_type(caps, "video/x-raw")) {
    const auto jpeg = own(gst_caps_from_string("image/jpeg, pixel-aspect-ratio=1/1"));
    compressed = own(gst_video_convert_sample(sample, jpeg.get(), kCompressionTimeout, nullptr));
    sample = compressed.get();
  }
  return sample != nullptr ? std::string(MappedBuffer(gst_sample_get_buffer(sample)).bytes()) : "";
}

}  // namespace

void Album::add(const camera::FrameBatch& batch, Time correction, const vision::Findings& found) {
  if (!is_wanted_) return;
  std::map<std::string_view, std::deque<const vision::Finding*>> waiting;  // By camera.
  for (const vision::Finding& finding : found) waiting[finding.camera->id].push_back(&finding);
  const auto keep_those_before = [&](std::string_view camera, Time time) {
    for (auto& own = waiting[camera]; !own.empty() && own.front()->time < time; own.pop_front()) {
      keep(*own.front(), latest_[std::string(camera)]);
    }
  };
  for (const camera::Frame& frame : batch.frames) {
    const std::string& camera = frame.camera->id;
    if (std::holds_alternative<camera::Removed>(frame.content)) {
      waiting.erase(camera);
      forget(camera);
    } else if (Sample sample = sample_of(frame)) {
      keep_those_before(camera, frame.time + correction);
      latest_[camera] = std::move(sample);
    }
  }
  for (const auto& camera : waiting) keep_those_before(camera.first, kNever);
}

void Album::add(GstBuffer* buffer, GstPad* pad, const vision::Findings& found) {
  if (!is_wanted_ || found.empty()) return;
  // A copy, since the buffer's pool may need it back.
  const Sample sample =
      sample_of(own(gst_buffer_copy_deep(buffer)), own(gst_pad_get_current_caps(pad)));
  for (const vision::Finding& finding : found) keep(finding, sample);
}

void Album::keep(const vision::Finding& finding, const Sample& sample) {
  if (!finding.measure || !sample) return;
  const std::scoped_lock lock(mutex_);
  const std::string source = finding.source();
  std::deque<Entry>& own = pictures_[source];
  if (!own.empty()) {
    const std::size_t bytes = gst_buffer_get_size(gst_sample_get_buffer(own.back().sample.get()));
    superseded_.emplace_back(source, bytes);
    superseded_bytes_ += bytes;
  }
  own.push_back({finding.time, sample});
  while (superseded_bytes_ > kMostSupersededBytes && superseded_.size() > kLeastSuperseded) {
    const auto oldest = pictures_.find(superseded_.front().first);
    if (oldest != pictures_.end() && oldest->second.size() > 1) oldest->second.pop_front();
    superseded_bytes_ -= superseded_.front().second;
    superseded_.pop_front();
  }
}

void Album::forget(const std::string& camera) {
  latest_.erase(camera);
  const std::scoped_lock lock(mutex_);
  pictures_.erase(camera);
  pictures_.erase(pictures_.lower_bound(camera + '/'),
                  pictures_.lower_bound(camera + char{'/' + 1}));
}

void Album::clear() {
  latest_.clear();
  const std::scoped_lock lock(mutex_);
  pictures_.clear();
  superseded_.clear();
  superseded_bytes_ = 0;
}

bool Album::answer(PictureQuestion& question) {
  is_wanted_ = true;
  Sample sample;
  {
    const std::scoped_lock lock(mutex_);
    const auto own = pictures_.find(question.source);
    if (own == pictures_.end()) return false;
    for (const Entry& entry : own->second) {
      if (entry.time <= question.time) sample = entry.sample;
    }
  }
  if (sample) question.answer = file_of(sample.get());
  return !question.answer.empty();
}

}  // namespace ldv::gst
