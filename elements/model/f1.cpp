// ldvf1 summarises each source's readings in a window as one value.
//
// It takes a window and gives a view, with a row for each source that has a value. `op` applies to
// `field`, which is `value` or a numeric attribute. If no reading has that field, there is a
// warning, and an error at the end.
//
// With op=signal it emits `apply (source, samples)` on the streaming thread. `samples` is a
// GVariant a(dd) of stamps and values, oldest first. Return a double, or NaN for no row.
//
//   gst-launch-1.0 -q ldvtestsrc duration=60 ! ldvwindow ! ldvf1 op=trend:3 ! ldvnotifysink

#include "view/f1/f1.h"

#include "elements/model/elements.h"
#include "elements/model/operator_signal.h"
#include "elements/model/view_filter.h"

namespace ldv::gst {
namespace {

// A stream may never end, so after this many readings without the field it gets a warning.
constexpr std::size_t kReadingsBeforeWarning = 20;

struct F1Settings {
  std::string op = "average";
  std::string field = "value";
  std::string op_module;
};

class F1Element : public ViewFilter<F1, WindowBatch, F1Settings> {
 public:
  using ViewFilter::ViewFilter;

  static void describe(ElementClass<F1Element>& type) {
    type.metadata("Summary of each source", "Filter/Analyzer",
                  "Gives one value for each source in a window");
    type.sink_pad(kWindowCaps);
    type.src_pad(kViewCaps);
    type.property("op", &Settings::op,
                  "average, sum, min, max, stddev, count, current, median, percentile:P, "
                  "moving-average:N, ewma:A, trend:N, slope (per minute), signal, or one from "
                  "op-module",
                  Change::kWhilePlaying);
    type.property("field", &Settings::field, "The field of the readings that is summarised",
                  Change::kWhilePlaying);
    type.property("op-module", &Settings::op_module, "A shared object with more operators",
                  Change::kWhilePlaying);
    add_f1_signal(type);
  }

 private:
  F1::Spec spec_of(const Settings& settings) override {
    warned_ = false;
    const Field field(settings.field.empty() ? Settings().field : settings.field);
    return {field, make_summary(settings.op, field, custom_operators(gst(), settings.op_module))};
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const GstFlowReturn flow = ViewFilter::on_buffer(std::move(buffer));
    if (warned_) return flow;
    if (const auto message = stage().missing_field(kReadingsBeforeWarning)) {
      warned_ = true;
      warn(*message);
    }
    return flow;
  }

  void on_end() override {
    const auto message = stage().missing_field(1);
    if (message && !stage().found_null()) throw Error(Error::Kind::kInput, *message);
    if (message && !warned_) warn(*message);
  }

  std::atomic<bool> warned_ = false;
};

}  // namespace

bool register_f1(GstPlugin* plugin) {
  return register_element<F1Element>(plugin, "ldvf1", "GstLdvF1");
}

}  // namespace ldv::gst
