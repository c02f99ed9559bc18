#include "elements/alert/elements.h"
#include "plugins/plugin.h"

namespace {

gboolean init(GstPlugin* plugin) {
  using namespace ldv::gst;
  return register_alert(plugin) && register_baseline(plugin) && register_webhook_sink(plugin);
}

}  // namespace

LDV_PLUGIN(ldvalerts, "Live Data Views: alerts, baselines and webhooks", init)
