#include "elements/network/elements.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) {
  using namespace ldv::gst;
  return register_listen_src(plugin) && register_poll_src(plugin);
}

}  // namespace

LDV_PLUGIN(ldvnet, "Live Data Views: readings from sockets and feeds", init)
