#include "elements/camera/camsrc.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) { return ldv::gst::register_camsrc(plugin); }

}  // namespace

LDV_PLUGIN(ldvcamera, "Cameras and their catalogues", init)
