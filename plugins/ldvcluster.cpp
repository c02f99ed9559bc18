#include "elements/cluster/elements.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) {
  using namespace ldv::gst;
  return register_nats_sink(plugin) && register_nats_src(plugin) && register_autoscale(plugin) &&
         register_toll(plugin);
}

}  // namespace

LDV_PLUGIN(ldvcluster, "Live Data Views: several machines on NATS, and Linear Road", init)
