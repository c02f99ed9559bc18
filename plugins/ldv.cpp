#include "elements/format/elements.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) {
  using namespace ldv::gst;
  return register_parse(plugin) && register_enc(plugin);
}

}  // namespace

LDV_PLUGIN(ldv, "Live Data Views: windows, operators and formats for sensor readings", init)
