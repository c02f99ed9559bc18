#include "elements/camera/pipeline_reader.h"

#include <gst/app/gstappsink.h>
#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#include <atomic>
#include <mutex>

#include "camera/luma.h"
#include "camera/words.h"
#include "core/handle.h"
#include "core/value.h"

namespace ldv::gst {
namespace {

using camera::CameraError;
using Status = camera::Fault::Status;

// Those whose first plane is 8-bit luma, so that videoconvert usually has nothing to do.
constexpr const char* kLumaCaps = "video/x-raw,format={I420,YV12,NV12,NV21,Y42B,Y444,Y41B,GRAY8}";
constexpr GstClockTime kLookEvery = 50 * GST_MSECOND;
constexpr Time kUsualStep = kSecond / 25;
// GstAutoplugSelectResult, which has no public header.
enum Autoplug { kTry, kExpose, kSkip };

std::string_view kind_of(GstElementFactory* factory) {
  return gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_KLASS);
}

Autoplug select_element(GstElement* /*bin*/, GstPad* /*pad*/, GstCaps* /*caps*/,
                        GstElementFactory* factory, gpointer /*data*/) {
  if (opens_addresses(factory)) return kSkip;
  return camera::contains_any(kind_of(factory), {"Decoder/Audio"}) ? kExpose : kTry;
}

void link_pad(GstElement* /*from*/, GstPad* pad, gpointer to) {
  const auto sink = own(gst_element_get_static_pad(GST_ELEMENT(to), "sink"));
  // Sound does not fit, and a second video finds the pad taken.
  gst_pad_link(pad, sink.get());
}

// In trick mode a decoder may skip the frames that no other refers to. Those come up to three in a
// row, so slower video would be left with too few.
GstPadProbeReturn allow_skipping(GstPad* pad, GstPadProbeInfo* info, gpointer /*data*/) {
  constexpr double kLeastRate = 14.9;
  if (GST_EVENT_TYPE(info->data) != GST_EVENT_SEGMENT) return GST_PAD_PROBE_OK;
  const auto caps = own(gst_pad_get_current_caps(pad));
  int frames = 0;
  int seconds = 1;
  if (caps) {
    gst_structure_get_fraction(gst_caps_get_structure(caps.get(), 0), "framerate", &frames,
                               &seconds);
  }
  if (frames < kLeastRate * seconds) return GST_PAD_PROBE_OK;
  const auto event = own(GST_PAD_PROBE_INFO_EVENT(info));
  GstSegment segment;
  gst_event_copy_segment(event.get(), &segment);
  segment.flags = static_cast<GstSegmentFlags>(segment.flags | GST_SEGMENT_FLAG_TRICKMODE);
  info->data = gst_event_new_segment(&segment);
  return GST_PAD_PROBE_OK;
}

// Never the debug text, which may quote the address.
camera::Fault fault_of(const GError& error, bool live) {
  if (g_error_matches(&error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED)) {
    return {Status::kDenied, "the login is missing or wrong"};
  }
  if (live && g_error_matches(&error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ_WRITE)) {
    return {Status::kUnreachable, "cannot connect"};
  }
  if (g_error_matches(&error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN) ||
      g_error_matches(&error, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND)) {
    return {Status::kCorrupt,
            "no installed decoder reads the video (most are in gstreamer1.0-libav)"};
  }
  return {error.domain == GST_RESOURCE_ERROR ? Status::kUnreachable : Status::kCorrupt,
          "cannot read the video: " + http::redact(error.message)};
}

// How rtspsrc reports that SETUP was answered with 461, and with any other error.
bool refuses_transport(const GError& error) {
  return g_error_matches(&error, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND) ||
         g_error_matches(&error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE);
}

camera::Frame::Content content_of(GstSample* sample, bool jpeg, bool in_colour) {
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  if (jpeg) return camera::Picture{std::string(MappedBuffer(buffer).bytes()), true};
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
      !gst_video_frame_map(&frame, &info, buffer, GST_MAP_READ)) {
    throw CameraError(Status::kCorrupt, "a frame of the video cannot be read");
  }
  const Handle<GstVideoFrame, gst_video_frame_unmap> mapped(&frame);
  auto small =
      camera::small_luma(static_cast<const std::uint8_t*>(GST_VIDEO_FRAME_PLANE_DATA(&frame, 0)),
                         GST_VIDEO_FRAME_WIDTH(&frame), GST_VIDEO_FRAME_HEIGHT(&frame),
                         GST_VIDEO_FRAME_PLANE_STRIDE(&frame, 0));
  if (in_colour && GST_VIDEO_INFO_IS_YUV(&info)) {
    camera::add_colour(
        small, {{GST_VIDEO_FRAME_COMP_DATA(&frame, 1), GST_VIDEO_FRAME_COMP_DATA(&frame, 2)},
                GST_VIDEO_FRAME_COMP_WIDTH(&frame, 1),
                GST_VIDEO_FRAME_COMP_HEIGHT(&frame, 1),
                GST_VIDEO_FRAME_COMP_STRIDE(&frame, 1),
                GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, 1)});
  }
  return small;
}

// A demuxer that pulls starts at once on a thread of its own, and decodebin discards an error that
// comes before it has finished adding the demuxer. All that shows is that it rests, with no stream.
bool has_given_up(GstElement* demuxer) {
  const auto pad = own(gst_element_get_static_pad(demuxer, "sink"));
  if (!pad || gst_pad_get_task_state(pad.get()) != GST_TASK_PAUSED) return false;
  return gst_element_foreach_src_pad(
             demuxer, [](GstElement*, GstPad*, gpointer) -> gboolean { return TRUE; }, nullptr) ==
         FALSE;
}

// By the tags that have reached a pad.
std::optional<Time> recording_time(GstPad* pad) {
  for (guint i = 0; const auto event = own(gst_pad_get_sticky_event(pad, GST_EVENT_TAG, i)); ++i) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    GstDateTime* tag = nullptr;
    if (!gst_tag_list_get_date_time(tags, GST_TAG_DATE_TIME, &tag)) continue;
    const Handle<GstDateTime, gst_date_time_unref> owned(tag);
    if (!gst_date_time_has_second(tag)) continue;
    const Handle<GDateTime, g_date_time_unref> date(gst_date_time_to_g_date_time(tag));
    const Time time = date ? g_date_time_to_unix(date.get()) * kSecond : 0;
    if (time > 0) return time;
  }
  return std::nullopt;
}

class PipelineReader : public camera::VideoReader {
 public:
  PipelineReader(Handle<GstElement> source, const Decoding& decoding) : decoding_(decoding) {
    GstElement* first = source_ = add(source);
    GstElement* decoder = add(make_element("decodebin"));
    GstElement* converter = add(make_element("videoconvert"));
    GstElement* encoder = is_jpeg() ? add(make_element("jpegenc")) : nullptr;
    sink_ = GST_APP_SINK(add(make_element("appsink")));
    const auto caps = own(gst_caps_from_string(is_jpeg() ? "image/jpeg" : kLumaCaps));
    g_object_set(sink_, "caps", caps.get(), "sync", FALSE, "max-buffers", 2U, "enable-last-sample",
                 FALSE, "wait-on-eos", FALSE, nullptr);
    if (encoder != nullptr) gst_element_link(converter, encoder);
    gst_element_link(encoder != nullptr ? encoder : converter, GST_ELEMENT(sink_));
    if (const auto pad = own(gst_element_get_static_pad(first, "src"))) {
      gst_element_link(first, decoder);
      is_silent_ = decoding.live;
      gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, on_first_bytes, this, nullptr);
    } else {
      g_signal_connect(first, "pad-added", G_CALLBACK(link_pad), decoder);
    }
    g_signal_connect(decoder, "pad-added", G_CALLBACK(link_pad), converter);
    video_pad_ = own(gst_element_get_static_pad(converter, "sink"));
    g_signal_connect(decoder, "no-more-pads", G_CALLBACK(on_all_streams), this);
    g_signal_connect(decoder, "autoplug-select", G_CALLBACK(select_element), nullptr);
    g_signal_connect(decoder, "element-added", G_CALLBACK(tune_element), this);
    gst_bus_set_sync_handler(own(gst_element_get_bus(pipeline_.get())).get(), on_message, this,
                             nullptr);
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  }
  PipelineReader(const PipelineReader&) = delete;
  PipelineReader& operator=(const PipelineReader&) = delete;
  ~PipelineReader() override { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  std::optional<camera::Frame> next() override {
    const Time deadline = g_get_monotonic_time() + decoding_.timeout;
    while (!cancelled_) {
      if (decoding_.take) feed();
      // Read first, so that the frames before an error are not lost.
      const auto fault = first_fault();
      if (const auto sample = own(gst_app_sink_try_pull_sample(sink_, fault ? 0 : kLookEvery))) {
        const Time time = time_of(gst_sample_get_buffer(sample.get()));
        const bool in_colour = time >= next_colour_;
        if (in_colour) next_colour_ = time + camera::kColourEvery;
        return camera::Frame{.time = time,
                             .content = content_of(sample.get(), is_jpeg(), in_colour)};
      }
      if (fault && transport_refused_) throw TransportRefused(fault->status, fault->detail);
      if (fault) throw CameraError(fault->status, fault->detail);
      if (gst_app_sink_is_eos(sink_) && !first_fault()) return end();
      if (g_get_monotonic_time() > deadline) {
        throw CameraError(Status::kUnreachable, "timed out: no video within " +
                                                    to_text(to_seconds(decoding_.timeout)) + " s");
      }
    }
    return std::nullopt;
  }

  camera::VideoFacts facts() const override {
    gint64 duration = 0;
    const bool known = gst_element_query_duration(pipeline_.get(), GST_FORMAT_TIME, &duration);
    return {recording_time(GST_BASE_SINK_PAD(sink_)),
            known && duration > 0 ? GST_TIME_AS_USECONDS(duration) : 0};
  }

  void cancel() override { cancelled_ = true; }

 private:
  bool is_jpeg() const { return decoding_.pictures == camera::Pictures::kJpeg; }

  GstElement* add(const Handle<GstElement>& element) {
    gst_bin_add(GST_BIN(pipeline_.get()), element.get());
    return element.get();
  }

  // What the decoder is not ready for stays with the caller, who has the limit.
  void feed() {
    constexpr guint64 kEnough = 1U << 20;
    GstAppSrc* source = GST_APP_SRC(source_);
    if (is_fed_ || gst_app_src_get_current_level_bytes(source) > kEnough) return;
    const std::optional<std::string> bytes = decoding_.take();
    is_fed_ = !bytes;
    if (!bytes) {
      gst_app_src_end_of_stream(source);
    } else if (!bytes->empty()) {
      gst_app_src_push_buffer(source, gst_buffer_new_memdup(bytes->data(), bytes->size()));
    }
  }

  static GstPadProbeReturn on_first_bytes(GstPad* /*pad*/, GstPadProbeInfo* /*info*/,
                                          gpointer self) {
    static_cast<PipelineReader*>(self)->is_silent_ = false;
    return GST_PAD_PROBE_REMOVE;
  }

  // Without video the sink would never even be told of the end.
  static void on_all_streams(GstElement* /*decoder*/, PipelineReader* self) {
    const std::scoped_lock lock(self->mutex_);
    if (self->fault_ || self->decoding_.live || gst_pad_is_linked(self->video_pad_.get())) return;
    self->fault_ = {Status::kCorrupt, "the video has no frames"};
  }

  static void tune_element(GstBin* /*bin*/, GstElement* element, PipelineReader* self) {
    GstElementFactory* factory = gst_element_get_factory(element);
    if (gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_DEMUXER)) {
      const std::scoped_lock lock(self->mutex_);
      self->demuxer_ = own(GST_ELEMENT(gst_object_ref(element)));
    }
    if (self->decoding_.pictures == camera::Pictures::kSomeSmallLuma &&
        gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_DECODER)) {
      gst_pad_add_probe(own(gst_element_get_static_pad(element, "sink")).get(),
                        GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, allow_skipping, nullptr, nullptr);
    }
    set_if_present(element, "max-threads", self->decoding_.threads);
    // A stream that is joined between key frames starts with grey.
    if (self->decoding_.live) set_if_present(element, "output-corrupt", 0);
  }

  static GstBusSyncReply on_message(GstBus* /*bus*/, GstMessage* message, gpointer data) {
    auto& self = *static_cast<PipelineReader*>(data);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      GError* error = nullptr;
      gst_message_parse_error(message, &error, nullptr);
      const auto owned = own(error);
      const std::scoped_lock lock(self.mutex_);
      if (!self.fault_) self.fault_ = self.judge(*error, GST_MESSAGE_SRC(message));
    }
    gst_message_unref(message);
    return GST_BUS_DROP;
  }

  camera::Fault judge(const GError& error, const GstObject* origin) {
    if (decoding_.live && origin == GST_OBJECT(source_) && refuses_transport(error)) {
      transport_refused_ = true;
      return {Status::kUnreachable, "the server sends no video over TCP or UDP"};
    }
    // An RTMP server that will not play a stream just closes the connection.
    if (is_silent_ && error.domain == GST_STREAM_ERROR) {
      return {Status::kUnreachable, "the server sent no video: the path or the login may be wrong"};
    }
    return fault_of(error, decoding_.live);
  }

  std::optional<camera::Fault> first_fault() {
    const std::scoped_lock lock(mutex_);
    if (!fault_ && demuxer_ && has_given_up(demuxer_.get())) {
      fault_ = {Status::kCorrupt, "cannot read the video: it is damaged or cut short"};
    }
    return fault_;
  }

  std::nullopt_t end() const {
    if (time_ == kNoTime) throw CameraError(Status::kCorrupt, "the video has no frames");
    return std::nullopt;
  }

  // Stamps may be missing, or start again in the middle.
  Time time_of(GstBuffer* buffer) {
    const Time stamp =
        GST_BUFFER_PTS_IS_VALID(buffer) ? GST_TIME_AS_USECONDS(GST_BUFFER_PTS(buffer)) : kNoTime;
    if (stamp != kNoTime && last_stamp_ != kNoTime && stamp > last_stamp_)
      step_ = stamp - last_stamp_;
    last_stamp_ = stamp;
    return time_ = time_ == kNoTime ? 0 : time_ + step_;
  }

  const Decoding decoding_;
  std::mutex mutex_;  // Guards the two below.
  Handle<GstElement> demuxer_;
  std::optional<camera::Fault> fault_;
  std::atomic<bool> is_silent_ = false;  // A live source of bytes has given none.
  std::atomic<bool> transport_refused_ = false;
  std::atomic<bool> cancelled_ = false;
  Handle<GstElement> pipeline_{GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))};
  GstElement* source_ = nullptr;
  Handle<GstPad> video_pad_;  // Takes the decoded video.
  GstAppSink* sink_ = nullptr;
  bool is_fed_ = false;  // To the end.
  Time time_ = kNoTime;
  Time last_stamp_ = kNoTime;
  Time step_ = kUsualStep;
  Time next_colour_ = 0;
};

}  // namespace

Handle<GstElement> make_element(const char* factory) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    throw CameraError(Status::kUnreachable,
                      std::string("the GStreamer element ") + factory + " is not installed");
  }
  return own(GST_ELEMENT(gst_object_ref_sink(element)));
}

bool opens_addresses(GstElementFactory* factory) {
  return camera::contains_any(kind_of(factory), {"Adaptive", "Codec/Demuxer/Network"});
}

void set_if_present(GstElement* element, const char* property, int value) {
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), property) == nullptr) return;
  gst_util_set_object_arg(G_OBJECT(element), property, std::to_string(value).c_str());
}

std::unique_ptr<camera::VideoReader> read_pipeline(Handle<GstElement> source,
                                                   const Decoding& decoding) {
  return std::make_unique<PipelineReader>(std::move(source), decoding);
}

}  // namespace ldv::gst
