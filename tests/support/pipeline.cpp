#include "tests/support/pipeline.h"

#include <gst/app/app.h>

#include <stdexcept>

namespace ldv::test {
namespace {

// How often a wait looks at the bus for an error. The test's own timeout ends one that hangs.
constexpr GstClockTime kGlance = 50 * GST_MSECOND;

}  // namespace

Pipeline::Pipeline(const std::string& description) {
  GError* error = nullptr;
  GstElement* parsed =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (error != nullptr) throw std::runtime_error(own(error)->message);
  pipeline_ = own(GST_ELEMENT(gst_object_ref_sink(parsed)));
}

Pipeline::~Pipeline() { gst_element_set_state(gst(), GST_STATE_NULL); }

GstElement* Pipeline::operator[](const char* name) const {
  GstElement* element = gst_bin_get_by_name(GST_BIN(gst()), name);
  if (element == nullptr) throw std::runtime_error(std::string("no element is called ") + name);
  gst_object_unref(element);
  return element;
}

void Pipeline::set(const char* element, const char* property, const std::string& value) const {
  gst_util_set_object_arg(G_OBJECT((*this)[element]), property, value.c_str());
}

std::uint64_t Pipeline::stat(const char* element, const char* cause) const {
  GstStructure* stats = nullptr;
  g_object_get((*this)[element], "stats", &stats, nullptr);
  guint64 count = 0;
  gst_structure_get_uint64(own(stats).get(), cause, &count);
  return count;
}

GstTestClock* Pipeline::use_test_clock() {
  clock_ = own(gst_test_clock_new());
  gst_pipeline_use_clock(GST_PIPELINE(gst()), clock_.get());
  return GST_TEST_CLOCK(clock_.get());
}

void Pipeline::read_bus(GstClockTime timeout) {
  const auto types =
      static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_EOS);
  while (const auto message =
             own(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(gst()), timeout, types))) {
    GError* error = nullptr;
    timeout = 0;
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message.get(), &error, nullptr);
      throw std::runtime_error(own(error)->message);
    }
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_WARNING) {
      gst_message_parse_warning(message.get(), &error, nullptr);
      warnings_.emplace_back(own(error)->message);
    } else {
      ended_ = true;
    }
  }
}

void Pipeline::request(GstState state) {
  if (state <= GST_STATE_READY) ended_ = false;
  if (gst_element_set_state(gst(), state) != GST_STATE_CHANGE_FAILURE) return;
  read_bus(0);
  throw std::runtime_error("the change of state failed with no message");
}

void Pipeline::reach(GstState state) {
  request(state);
  GstStateChangeReturn result = GST_STATE_CHANGE_ASYNC;
  while (result == GST_STATE_CHANGE_ASYNC) {
    result = gst_element_get_state(gst(), nullptr, nullptr, kGlance);
    read_bus(result == GST_STATE_CHANGE_FAILURE ? GST_CLOCK_TIME_NONE : 0);
  }
}

void Pipeline::run() {
  request(GST_STATE_PLAYING);
  while (!ended_) read_bus(GST_CLOCK_TIME_NONE);
  ended_ = false;  // A seek may start it again.
}

const std::vector<std::string>& Pipeline::warnings() {
  read_bus(0);
  return warnings_;
}

void Pipeline::push(const char* appsrc, Handle<GstBuffer> buffer) const {
  gst_app_src_push_buffer(GST_APP_SRC((*this)[appsrc]), buffer.release());
}

void Pipeline::push_bytes(const char* appsrc, std::string_view bytes) const {
  push(appsrc, own(gst_buffer_new_memdup(bytes.data(), bytes.size())));
}

void Pipeline::end(const char* appsrc) const {
  gst_app_src_end_of_stream(GST_APP_SRC((*this)[appsrc]));
}

Handle<GstBuffer> Pipeline::pull(const char* appsink) {
  GstAppSink* sink = GST_APP_SINK((*this)[appsink]);
  while (true) {
    if (const auto sample = own(gst_app_sink_try_pull_sample(sink, kGlance))) {
      return own(gst_buffer_ref(gst_sample_get_buffer(sample.get())));
    }
    read_bus(0);
    if (gst_app_sink_is_eos(sink)) return nullptr;
  }
}

std::string Pipeline::pull_bytes(const char* appsink) {
  std::string bytes;
  while (const auto buffer = pull(appsink)) bytes += gst::MappedBuffer(buffer.get()).bytes();
  return bytes;
}

}  // namespace ldv::test
