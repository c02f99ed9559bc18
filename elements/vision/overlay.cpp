// ldvoverlay: draws the LdvCongestionMeta of each frame on it: the road, zones, level and value.
//
// The road is tinted in the colour of its level, and each zone has an outline and a label. Each
// carriageway has its own colour and an arrow, and a stopped vehicle a frame. Without a value, the
// label gives the status. `show-source` adds the source's name, as a mosaic needs. Frames without a
// meta pass unchanged.
//
//   gst-launch-1.0 ldvroadsrc ! ldvcongestion ! ldvoverlay ! videoconvert ! autovideosink

#include <gst/base/gstbasetransform.h>

#include "elements/base/element_type.h"
#include "elements/vision/congestion_meta.h"
#include "elements/vision/elements.h"
#include "elements/vision/raw_video.h"

namespace ldv {
LDV_RELEASED_BY(GstVideoOverlayComposition, gst_video_overlay_composition_unref);
}

namespace ldv::gst {
namespace {

struct OverlaySettings {
  bool show_road = true;
  bool show_source = false;
};

class Overlay : public Configured<Element, OverlaySettings> {
 public:
  using Configured::Configured;

  static GType parent_type() { return GST_TYPE_BASE_TRANSFORM; }

  static void install(GstElementClass* klass) {
    auto* transform = GST_BASE_TRANSFORM_CLASS(klass);
    transform->set_caps = [](GstBaseTransform* element, GstCaps* caps, GstCaps*) {
      auto& self = of<Overlay>(element);
      self.drawn_.reset();
      return gst_video_info_from_caps(&self.info_, caps);
    };
    transform->transform_ip = [](GstBaseTransform* element, GstBuffer* buffer) {
      auto& self = of<Overlay>(element);
      return self.guard([&] { self.draw(buffer); }) ? GST_FLOW_OK : GST_FLOW_ERROR;
    };
  }

  static void describe(ElementClass<Overlay>& type) {
    type.metadata("Congestion overlay", "Filter/Editor/Video",
                  "Draws what ldvcongestion found: the road, zones, level and value");
    type.sink_pad(kRawVideoCaps);
    type.src_pad(kRawVideoCaps);
    type.property("show-road", &Settings::show_road, "Whether to tint the road by its level",
                  Change::kWhilePlaying);
    type.property("show-source", &Settings::show_source,
                  "Whether each label begins with the name of its source", Change::kWhilePlaying);
  }

  void stop() override {
    drawn_.reset();
    composition_.reset();
  }

 private:
  // The meta changes every few seconds, so its picture is kept and only blended in between.
  void draw(GstBuffer* buffer) {
    const Settings now = settings();
    std::optional<vision::Annotation> annotation = annotation_of(buffer, now.show_source);
    if (!annotation) return;
    if (!now.show_road) annotation->road = {};
    if (annotation != drawn_) {
      composition_.reset(gst_video_overlay_composition_new(nullptr));
      for (const auto& patch : vision::draw_annotation(*annotation, info_.width, info_.height)) {
        add_patch(patch);
      }
      drawn_ = std::move(annotation);
    }
    MappedFrame frame(info_, buffer, GST_MAP_READWRITE);
    gst_video_overlay_composition_blend(composition_.get(), frame.gst());
  }

  void add_patch(const vision::Patch& patch) {
    const auto pixels = own(gst_buffer_new_memdup(patch.argb.data(), 4 * patch.argb.size()));
    gst_buffer_add_video_meta(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, patch.width, patch.height);
    GstVideoOverlayRectangle* rectangle =
        gst_video_overlay_rectangle_new_raw(pixels.get(), patch.x, patch.y, patch.width,
                                            patch.height, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
    gst_video_overlay_composition_add_rectangle(composition_.get(), rectangle);
    gst_video_overlay_rectangle_unref(rectangle);
  }

  GstVideoInfo info_{};
  std::optional<vision::Annotation> drawn_;
  Handle<GstVideoOverlayComposition> composition_;
};

}  // namespace

bool register_overlay(GstPlugin* plugin) {
  register_congestion_meta();
  return register_element<Overlay>(plugin, "ldvoverlay", "GstLdvOverlay");
}

}  // namespace ldv::gst
