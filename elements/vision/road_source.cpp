// ldvroadsrc: a simulated road camera, whose density and speed of traffic are known.
//
// It films a motorway of three lanes each way, as I420, at 640x480 and 25 frames a second unless
// downstream asks otherwise; framerate=1/30 gives stills. Densities and speeds may change while
// playing. It is for demos and tests, and no evidence of accuracy on real roads.
//
//   gst-launch-1.0 ldvroadsrc is-live=true density=0.8 speed=10 ! videoconvert ! autovideosink

#include <optional>

#include "elements/base/element_type.h"
#include "elements/base/source.h"
#include "elements/vision/elements.h"
#include "elements/vision/raw_video.h"
#include "simulation/road_camera.h"

namespace ldv::gst {
namespace {

constexpr double kSame = -1;
constexpr double kTopSpeed = 200;

struct RoadSettings : simulation::Traffic {
  double oncoming_density = kSame;
  double oncoming_speed = kSame;
  unsigned seed = 0;
  bool is_live = false;
};

class RoadSource : public Configured<Source, RoadSettings> {
 public:
  using Configured::Configured;

  static void install(GstElementClass* klass) {
    Source::install(klass);
    // With these times, the base class paces a live source by the clock.
    GST_BASE_SRC_CLASS(klass)->get_times = [](GstBaseSrc* src, GstBuffer* buffer,
                                              GstClockTime* start, GstClockTime* end) {
      if (!gst_base_src_is_live(src)) return;
      *start = GST_BUFFER_PTS(buffer);
      *end = *start + GST_BUFFER_DURATION(buffer);
    };
  }

  static void describe(ElementClass<RoadSource>& type) {
    constexpr Change kPlaying = Change::kWhilePlaying;
    type.metadata("Simulated road camera", "Source/Video",
                  "Films a simulated motorway whose density and speed of traffic are known");
    type.src_pad(
        "video/x-raw, format=I420, width=[32, 4096], height=[32, 4096], "
        "framerate=[1/86400, 1000/1], pixel-aspect-ratio=1/1");
    type.property("density", &Settings::density, kFraction,
                  "How full the lanes are, from 0 (empty) to 1 (bumper to bumper)", kPlaying);
    type.property("speed", &Settings::speed, {0, kTopSpeed}, "The speed of the traffic, in km/h",
                  kPlaying);
    type.property("oncoming-density", &Settings::oncoming_density, {kSame, 1},
                  "The density of the carriageway on the left. Negative: the same", kPlaying);
    type.property("oncoming-speed", &Settings::oncoming_speed, {kSame, kTopSpeed},
                  "The speed on the carriageway on the left, in km/h. Negative: the same",
                  kPlaying);
    type.property("seed", &Settings::seed, {0, G_MAXUINT},
                  "Chooses the landscape, the camera's position and the vehicles");
    type.property("is-live", &Settings::is_live,
                  "Whether frames come in real time, and not as fast as they are taken");
  }

  void start() override {
    gst_base_src_set_live(base_src(), settings().is_live);
    camera_.emplace(settings().seed);
    origin_ = next_ = 0;
    frames_ = 0;
  }

  void stop() override { camera_.reset(); }

 private:
  Handle<GstCaps> choose_caps(Handle<GstCaps> allowed) override {
    auto caps = own(gst_caps_copy_nth(allowed.get(), 0));
    GstStructure* format = gst_caps_get_structure(caps.get(), 0);
    gst_structure_fixate_field_nearest_int(format, "width", 640);
    gst_structure_fixate_field_nearest_int(format, "height", 480);
    gst_structure_fixate_field_nearest_fraction(format, "framerate", 25, 1);
    caps = own(gst_caps_fixate(caps.release()));
    origin_ = next_;
    frames_ = 0;
    return gst_video_info_from_caps(&info_, caps.get()) ? std::move(caps) : nullptr;
  }

  GstFlowReturn create(Handle<GstBuffer>& buffer) override {
    if (!camera_) return GST_FLOW_FLUSHING;
    const RoadSettings road = settings();
    const simulation::Traffic oncoming{
        .density = road.oncoming_density < 0 ? road.density : road.oncoming_density,
        .speed = road.oncoming_speed < 0 ? road.speed : road.oncoming_speed};

    buffer = own(gst_buffer_new_allocate(nullptr, info_.size, nullptr));
    gst_buffer_memset(buffer.get(), 0, 0, info_.size);  // Or the padding would be undefined.
    GST_BUFFER_PTS(buffer.get()) = next_;
    next_ = origin_ + gst_util_uint64_scale(++frames_, info_.fps_d * GST_SECOND, info_.fps_n);
    GST_BUFFER_DURATION(buffer.get()) = next_ - GST_BUFFER_PTS(buffer.get());

    MappedFrame frame(info_, buffer.get(), GST_MAP_WRITE);
    simulation::I420Picture picture{.width = info_.width, .height = info_.height};
    for (std::size_t i = 0; i < picture.planes.size(); ++i) {
      picture.planes.at(i) = GST_VIDEO_FRAME_COMP_DATA(frame.gst(), i);
      picture.strides.at(i) = GST_VIDEO_FRAME_COMP_STRIDE(frame.gst(), i);
    }
    camera_->set_traffic(road, oncoming);
    camera_->shoot(picture);
    camera_->advance(static_cast<double>(info_.fps_d) / info_.fps_n);
    return GST_FLOW_OK;
  }

  std::optional<simulation::RoadCamera> camera_;
  GstVideoInfo info_{};
  GstClockTime origin_ = 0;  // Of the first frame at this frame rate, and
  guint64 frames_ = 0;       // the frames since then.
  GstClockTime next_ = 0;
};

}  // namespace

bool register_road_source(GstPlugin* plugin) {
  return register_element<RoadSource>(plugin, "ldvroadsrc", "GstLdvRoadSrc");
}

}  // namespace ldv::gst
