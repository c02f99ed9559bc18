#include "elements/application/elements.h"
#include "elements/format/elements.h"
#include "elements/model/elements.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) {
  using namespace ldv::gst;
  return register_parse(plugin) && register_enc(plugin) && register_window(plugin) &&
         register_f1(plugin) && register_f2(plugin) && register_delta(plugin) &&
         register_join(plugin) && register_merge(plugin) && register_notify_sink(plugin) &&
         register_test_src(plugin) && register_app_src(plugin) && register_bus_src(plugin);
}

}  // namespace

LDV_PLUGIN(ldv, "Live Data Views: windows, operators and formats for sensor readings", init)
