// ldvf2 selects among the rows of a view, or combines them.
//
// It takes a view and gives another. With `group-by`, `op` applies within each group of rows.
// `hysteresis` keeps a selection from flapping.
//
// With op=signal it emits `apply (group, rows)` on the streaming thread. `rows` is a GVariant a{sd}
// of values by source. Return another.
//
//   gst-launch-1.0 -q ldvtestsrc duration=60 ! ldvwindow ! ldvf1 ! ldvf2 op=top:20% ! ldvnotifysink

#include "view/f2/f2.h"

#include "elements/model/elements.h"
#include "elements/model/operator_signal.h"
#include "elements/model/view_filter.h"

namespace ldv::gst {
namespace {

constexpr std::size_t kRowsBeforeWarning = 20;

struct F2Settings {
  std::string op = "all";
  std::string group_by;
  double hysteresis = 0;
  std::string op_module;
};

class F2Element : public ViewFilter<F2, ViewBatch, F2Settings> {
 public:
  using ViewFilter::ViewFilter;

  static void describe(ElementClass<F2Element>& type) {
    constexpr Change kAnyTime = Change::kWhilePlaying;
    type.metadata("Summary across sources", "Filter/Analyzer",
                  "Selects among the rows of a view, or combines them");
    type.sink_pad(kViewCaps);
    type.src_pad(kViewCaps);
    type.property("op", &Settings::op,
                  "all, top:K, top:P%, bottom:K, bottom:P%, max, min, above:X, below:X, average, "
                  "sum, count, fuse, signal, or one from op-module",
                  kAnyTime);
    type.property("group-by", &Settings::group_by,
                  "Apply the operator within each group of rows that agree in this attribute",
                  kAnyTime);
    type.property(
        "hysteresis", &Settings::hysteresis, kNotNegative,
        "A selected row stays until it is past the threshold, or beaten, by more than this",
        kAnyTime);
    type.property("op-module", &Settings::op_module, "A shared object with more operators",
                  kAnyTime);
    add_f2_signal(type);
  }

 private:
  F2::Spec spec_of(const Settings& settings) override {
    warned_ = false;
    return {make_f2_operator(settings.op, settings.hysteresis,
                             custom_operators(gst(), settings.op_module)),
            settings.group_by};
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const GstFlowReturn flow = ViewFilter::on_buffer(std::move(buffer));
    check_group(kRowsBeforeWarning);
    return flow;
  }

  void on_end() override { check_group(1); }

  void check_group(std::size_t enough) {
    if (warned_) return;
    if (const auto message = stage().missing_group(enough)) {
      warned_ = true;
      warn(*message);
    }
  }

  std::atomic<bool> warned_ = false;
};

}  // namespace

bool register_f2(GstPlugin* plugin) {
  return register_element<F2Element>(plugin, "ldvf2", "GstLdvF2");
}

}  // namespace ldv::gst
