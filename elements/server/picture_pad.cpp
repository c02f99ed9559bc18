#include "elements/server/picture_pad.h"

#include <algorithm>
#include <array>
#include <utility>

#include "elements/base/streams.h"
#include "elements/base/structures.h"
#include "ldv/congestion.h"

namespace ldv::gst {
namespace {

// Larger pictures would take the server's thread too long to compress.
constexpr double kLongestSide = 640;

const char* camera_of(const GstStructure* reading) {
  return gst_structure_get_string(reading,
                                  gst_structure_has_field(reading, "zone") ? "camera" : "source");
}

std::string carriageways_of(const GstStructure* reading) {
  std::string zones;
  for (const GValue* item : items_of(reading, "carriageways", GST_TYPE_STRUCTURE)) {
    const GstStructure* fields = gst_value_get_structure(item);
    const char* name = gst_structure_get_string(fields, "carriageway");
    const std::vector<const GValue*> numbers = items_of(fields, "polygon", G_TYPE_DOUBLE);
    if (name == nullptr || numbers.empty()) continue;
    zones.append(zones.empty() ? "" : ";").append(name);
    for (const GValue* number : numbers) {
      zones += (number == numbers.front() ? ':' : ',') + to_text(g_value_get_double(number));
    }
  }
  return zones;
}

std::optional<server::Road> road_of(const GstStructure* reading) {
  const char* camera = camera_of(reading);
  GstBuffer* cells = nullptr;
  int width = 0;
  gst_structure_get(reading, "road-width", G_TYPE_INT, &width, "road", GST_TYPE_BUFFER, &cells,
                    nullptr);
  const auto owned = own(cells);
  if (camera == nullptr || !owned) return std::nullopt;
  return server::Road{camera, width, std::string(MappedBuffer(cells).bytes()),
                      carriageways_of(reading)};
}

// What ldvcongestion has attached to a buffer: one camera's road, or one with each reading.
std::vector<server::Road> roads_of(GstBuffer* buffer) {
  std::vector<server::Road> roads;
  const GstStructure* meta = ldv_buffer_get_congestion(buffer);
  if (meta == nullptr) return roads;
  if (auto road = road_of(meta)) roads.push_back(std::move(*road));
  for (const GValue* reading : items_of(meta, "readings", GST_TYPE_STRUCTURE)) {
    if (auto road = road_of(gst_value_get_structure(reading))) roads.push_back(std::move(*road));
  }
  return roads;
}

}  // namespace

void PicturePad::set_caps(const GstCaps* caps) {
  takes_batches_ = has_type(caps, kFramesCaps);
  has_steady_times_ = takes_batches_ && timing_of(caps) != Timing::kRecorded;
  raw_.reset();
  if (has_type(caps, "video/x-raw") && !gst_video_info_from_caps(&raw_.emplace(), caps)) {
    throw Error(Error::Kind::kInput, "the caps of the video lack its format or its size");
  }
}

std::optional<PicturePad::Pictures> PicturePad::take(GstBuffer* buffer, const Element& element) {
  if (takes_batches_) return Pictures{batch_of<camera::FrameBatch>(buffer), roads_of(buffer)};
  const GstStructure* meta = ldv_buffer_get_congestion(buffer);
  const char* id = meta != nullptr ? camera_of(meta) : nullptr;
  if (id == nullptr) {
    if (!std::exchange(warned_, true)) {
      element.warn(
          "a video's pictures are not shown, since they name no source. Put ldvcongestion before "
          "the pad.");
    }
    return std::nullopt;
  }
  gint64 seq = 0;
  double time = 0;
  gst_structure_get(meta, "seq", G_TYPE_INT64, &seq, "time", G_TYPE_DOUBLE, &time, nullptr);
  const auto [shown, is_first] = shown_.try_emplace(id, seq);
  if (std::exchange(shown->second, seq) == seq && !is_first) return std::nullopt;

  auto batch = std::make_shared<camera::FrameBatch>();
  camera::Frame& frame = batch->frames.emplace_back();
  frame.camera = std::make_shared<const camera::Camera>(camera::Camera{.id = id});
  frame.time = from_seconds(time);
  if (raw_) {
    frame.content = shrink(buffer);
  } else {
    frame.content = camera::Picture{std::string(MappedBuffer(buffer).bytes())};
  }
  return Pictures{std::move(batch), roads_of(buffer)};
}

// To square pixels, in BT.601 whatever the input's colours are.
camera::VideoFrame PicturePad::shrink(GstBuffer* buffer) const {
  GstVideoInfo from = *raw_;
  const double width = static_cast<double>(from.width) * from.par_n / from.par_d;
  const double scale = std::min(1.0, kLongestSide / std::max<double>(width, from.height));
  // Rows of a multiple of four bytes have no padding.
  camera::VideoFrame small{std::max(static_cast<int>(width * scale) / 4 * 4, 4),
                           std::max(static_cast<int>(from.height * scale) / 2 * 2, 2)};
  GstVideoInfo to;
  gst_video_info_set_interlaced_format(
      &to, GST_VIDEO_FORMAT_NV12, GST_VIDEO_INTERLACE_MODE_PROGRESSIVE, small.width, small.height);
  gst_video_colorimetry_from_string(&to.colorimetry, GST_VIDEO_COLORIMETRY_BT601);
  // The converter changes neither of these, and refuses to be asked to.
  from.interlace_mode = to.interlace_mode;
  to.fps_n = from.fps_n;
  to.fps_d = from.fps_d;

  using Mapping = Handle<GstVideoFrame, gst_video_frame_unmap>;
  const auto pixels = own(gst_buffer_new_allocate(nullptr, to.size, nullptr));
  const Handle<GstVideoConverter, gst_video_converter_free> converter(
      gst_video_converter_new(&from, &to, nullptr));
  GstVideoFrame input;
  GstVideoFrame output;
  const Mapping mapped_input(gst_video_frame_map(&input, &from, buffer, GST_MAP_READ) ? &input
                                                                                      : nullptr);
  const Mapping mapped_output(
      gst_video_frame_map(&output, &to, pixels.get(), GST_MAP_WRITE) ? &output : nullptr);
  if (!converter || !mapped_input || !mapped_output) {
    throw Error(Error::Kind::kInput,
                "a frame of the video cannot be read. Put videoconvert before the pad.");
  }
  gst_video_converter_frame(converter.get(), &input, &output);
  const std::uint8_t* luma = GST_VIDEO_FRAME_COMP_DATA(&output, 0);
  const std::uint8_t* chroma = GST_VIDEO_FRAME_COMP_DATA(&output, 1);
  small.luma.assign(luma, chroma);
  small.chroma.assign(chroma, luma + to.size);
  return small;
}

}  // namespace ldv::gst
