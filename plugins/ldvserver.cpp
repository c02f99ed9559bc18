#include "elements/server/server_sink.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) { return ldv::gst::register_server_sink(plugin); }

}  // namespace

LDV_PLUGIN(ldvserver, "Live Data Views: the view server and its dashboard", init)
