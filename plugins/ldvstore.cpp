#include "elements/store/store_sink.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) { return ldv::gst::register_store_sink(plugin); }

}  // namespace

LDV_PLUGIN(ldvstore, "Live Data Views: history and datasets in SQLite", init)
