#include "elements/vision/elements.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) {
  using namespace ldv::gst;
  return register_congestion(plugin) && register_overlay(plugin) && register_regions(plugin) &&
         register_road_source(plugin);
}

}  // namespace

LDV_PLUGIN(ldvvision, "Road congestion from stills and video", init)
