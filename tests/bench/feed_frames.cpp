// Pushes ready 1080p frames of the simulated road through some elements, and prints how many went
// through in a second. Usage: feed-frames FORMAT COUNT ELEMENTS

#include <gst/gst.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "elements/base/handles.h"

namespace {

using ldv::Handle;
using ldv::own;

constexpr int kRate = 30;
constexpr int kPictures = 40;  // More than fit in a processor's cache.

Handle<GstElement> start(const std::string& description) {
  GError* error = nullptr;
  auto pipeline = own(gst_parse_launch(description.c_str(), &error));
  if (error != nullptr) {
    g_printerr("feed-frames: %s\n", error->message);
    std::exit(1);
  }
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  return pipeline;
}

std::vector<Handle<GstSample>> film(const std::string& format) {
  const auto pipeline = start(
      "ldvroadsrc density=0.5 speed=40 ! video/x-raw,width=1920,height=1080,framerate=5/1 ! "
      "videoconvert ! video/x-raw,format=" +
      format + " ! appsink name=out sync=false max-buffers=1");
  const auto sink = own(gst_bin_get_by_name(GST_BIN(pipeline.get()), "out"));
  std::vector<Handle<GstSample>> samples;
  for (int i = 0; i < kPictures; ++i) {
    GstSample* sample = nullptr;
    g_signal_emit_by_name(sink.get(), "pull-sample", &sample);
    samples.push_back(own(sample));
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return samples;
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 4) return 2;
  const auto samples = film(argv[1]);
  const int count = std::stoi(argv[2]);
  const auto pipeline =
      start(std::string("appsrc name=in format=time max-bytes=0 ! ") + argv[3] + " ! fakesink");
  const auto source = own(gst_bin_get_by_name(GST_BIN(pipeline.get()), "in"));
  const auto caps = own(gst_caps_copy(gst_sample_get_caps(samples[0].get())));
  gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, kRate, 1, nullptr);
  g_object_set(source.get(), "caps", caps.get(), nullptr);

  const gint64 began = g_get_monotonic_time();
  GstFlowReturn flow = GST_FLOW_OK;
  for (int i = 0; i < count; ++i) {
    // A copy shares its memory.
    const auto frame =
        own(gst_buffer_copy(gst_sample_get_buffer(samples[i / 6 % kPictures].get())));
    GST_BUFFER_PTS(frame.get()) = gst_util_uint64_scale(i, GST_SECOND, kRate);
    GST_BUFFER_DURATION(frame.get()) = GST_SECOND / kRate;
    g_signal_emit_by_name(source.get(), "push-buffer", frame.get(), &flow);
  }
  g_signal_emit_by_name(source.get(), "end-of-stream", &flow);
  const auto end =
      own(gst_bus_poll(GST_ELEMENT_BUS(pipeline.get()),
                       GstMessageType(GST_MESSAGE_EOS | GST_MESSAGE_ERROR), GST_CLOCK_TIME_NONE));
  g_print("%.0f\n", count * 1e6 / static_cast<double>(g_get_monotonic_time() - began));
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_EOS ? 0 : 1;
}
