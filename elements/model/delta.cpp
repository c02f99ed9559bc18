// ldvdelta passes on only the changes of a view that matter, by ldvnotifysink's rule.
//
// A row is passed on when it enters or leaves, when its value has moved by more than `delta` or
// `delta-percent` since it was last passed on, or when one of `attributes` has changed. Rows keep
// all their attributes.
//
//   gst-launch-1.0 -q ldvtestsrc duration=60 ! ldvwindow ! ldvf1 ! ldvdelta delta=0.1
//     ! ldvenc ! fdsink

#include "elements/model/elements.h"
#include "elements/model/tolerance_settings.h"
#include "elements/model/view_filter.h"
#include "view/delta_filter.h"

namespace ldv::gst {
namespace {

class DeltaElement : public ViewFilter<DeltaFilter, ViewBatch, ToleranceSettings> {
 public:
  using ViewFilter::ViewFilter;

  static void describe(ElementClass<DeltaElement>& type) {
    type.metadata("Change filter", "Filter",
                  "Passes on a row when it enters, leaves, or has changed enough");
    type.sink_pad(kViewCaps);
    type.src_pad(kViewCaps);
    Settings::describe(type, "Also send a row when one of these changes: names with commas, or *");
  }

 private:
  Tolerance spec_of(const Settings& settings) override { return settings.tolerance(); }
};

}  // namespace

bool register_delta(GstPlugin* plugin) {
  return register_element<DeltaElement>(plugin, "ldvdelta", "GstLdvDelta");
}

}  // namespace ldv::gst
