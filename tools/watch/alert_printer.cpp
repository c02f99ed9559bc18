#include "tools/watch/alert_printer.h"

#include <poll.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/files.h"
#include "core/tally.h"
#include "format/text_output.h"
#include "tools/run_pipeline.h"
#include "tools/watch/job.h"

namespace ldv::tools::watch {
namespace {

constexpr Time kReaderPatience = 5 * kSecond;

bool is_flushing(GstPad* pad) {
  GST_OBJECT_LOCK(pad);
  const bool flushing = GST_PAD_IS_FLUSHING(pad);
  GST_OBJECT_UNLOCK(pad);
  return flushing;
}

bool reader_has_left() {
  pollfd state = {STDOUT_FILENO, 0, 0};
  return poll(&state, 1, 0) > 0;
}

class AlertPrinter {
 public:
  void print(GstPad* pad, std::string_view lines) {
    try {
      if (!gave_up_) write(pad, lines);
    } catch (const Error& error) {
      // As for any program in a pipe, its reader's end is its own. A full disk may pass.
      if (reader_has_left()) {
        GST_ELEMENT_ERROR(GST_PAD_PARENT(pad), RESOURCE, WRITE, ("%s", error.what()), (nullptr));
      } else {
        tally_.drop("undelivered",
                    [&] { return std::string(error.what()) + ". Alerts are missing there."; });
      }
    }
  }

 private:
  void write(GstPad* pad, std::string_view lines) {
    const std::atomic<bool> after_a_glance = true;
    const Time began = steady_now();
    for (output_.write(lines, after_a_glance); output_.has_unwritten();
         output_.write({}, after_a_glance)) {
      if (is_flushing(pad)) return;
      if (steady_now() - began < kReaderPatience) continue;
      tally_.drop("late", [] {
        return "nothing reads the alerts on standard output. The latest 32 MiB of them are held.";
      });
      gave_up_ = stop_signals() > 0;
      if (gave_up_) return;
    }
  }

  format::TextOutput output_{""};
  Tally tally_{[](const std::string& message) { print_warning("ldv: warning: " + message); }};
  bool gave_up_ = false;
};

}  // namespace

void take_over_printing(GstBin* pipeline) {
  const auto sink = own(gst_bin_get_by_name(pipeline, kPrinter));
  if (!sink) return;
  const GstPadProbeCallback print = [](GstPad* pad, GstPadProbeInfo* info, gpointer printer) {
    const gst::MappedBuffer lines(GST_PAD_PROBE_INFO_BUFFER(info));
    static_cast<AlertPrinter*>(printer)->print(pad, lines.bytes());
    return GST_PAD_PROBE_DROP;
  };
  gst_pad_add_probe(own(gst_element_get_static_pad(sink.get(), "sink")).get(),
                    GST_PAD_PROBE_TYPE_BUFFER, print, new AlertPrinter,
                    [](gpointer printer) { delete static_cast<AlertPrinter*>(printer); });
}

}  // namespace ldv::tools::watch
