#include "elements/vision/raw_video.h"

#include "core/error.h"

namespace ldv::gst {

MappedFrame::MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags flags) {
  const auto borrowed = static_cast<GstMapFlags>(int{flags} | GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
  if (!gst_video_frame_map(&frame_, &info, buffer, borrowed)) {
    throw Error(Error::Kind::kInput,
                "a buffer does not hold the video frame that its caps describe. If it comes from a "
                "file or a socket, put rawvideoparse first.");
  }
}

vision::RawPicture MappedFrame::picture() const {
  const GstVideoFormatInfo* format = frame_.info.finfo;
  vision::RawPicture picture{.width = GST_VIDEO_FRAME_WIDTH(&frame_),
                             .height = GST_VIDEO_FRAME_HEIGHT(&frame_),
                             .stride = GST_VIDEO_FRAME_COMP_STRIDE(&frame_, 0),
                             .step = GST_VIDEO_FRAME_COMP_PSTRIDE(&frame_, 0)};
  for (std::size_t i = 0; i < picture.channels.size(); ++i) {
    const std::size_t component = GST_VIDEO_FORMAT_INFO_IS_RGB(format) ? i : 0;
    picture.channels.at(i) = GST_VIDEO_FRAME_COMP_DATA(&frame_, component);
  }
  // A big-endian word begins with its top eight bits.
  if (GST_VIDEO_FORMAT_INFO_IS_LE(format)) {
    picture.shift = static_cast<int>(format->shift[0] + format->depth[0]) - 8;
  }
  return picture;
}

}  // namespace ldv::gst
