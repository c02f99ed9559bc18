#include "elements/mqtt/elements.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) {
  using namespace ldv::gst;
  return register_mqtt_sink(plugin) && register_mqtt_src(plugin);
}

}  // namespace

LDV_PLUGIN(ldvmqtt, "Live Data Views: MQTT and Home Assistant", init)
