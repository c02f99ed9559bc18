#include "tools/run_pipeline.h"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include "core/clock.h"
#include "core/error.h"
#include "core/files.h"
#include "core/time.h"
#include "http/url.h"

namespace ldv::tools {
namespace {

constexpr Time kLookEvery = kSecond / 20;
constexpr Time kTimeToEnd = 20 * kSecond;
constexpr Time kTimeToSave = 10 * kSecond;

std::atomic<int> signals_caught = 0;

// GStreamer looks neither in a build folder nor under /usr/local.
void find_plugins() {
  std::error_code ignored;
  const auto build = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const std::string& folder : {(build / "../plugins").string(), std::string(LDV_PLUGIN_DIR)}) {
    if (own(gst_registry_find_plugin(gst_registry_get(), "ldv"))) return;
    gst_registry_scan_path(gst_registry_get(), folder.c_str());
  }
}

Handle<GstElement> parse(const LaunchLine& line) {
  std::vector<const gchar*> words;
  for (const std::string& word : line.words()) words.push_back(word.c_str());
  words.push_back(nullptr);
  GError* error = nullptr;
  GstElement* pipeline =
      gst_parse_launchv_full(words.data(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline != nullptr) return own(GST_ELEMENT(gst_object_ref_sink(pipeline)));
  const bool missing = g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_ELEMENT);
  throw Error(
      Error::Kind::kSetting,
      http::redact(own(error)->message) +
          (missing ? ". Set GST_PLUGIN_PATH to the folder with " PACKAGE "'s plugins." : ""));
}

void stop_and_unref(GstElement* pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}

// Ending a stream and stopping an element both wait for its thread, which a disk may never let go.
void exit_if_stuck(const std::stop_token& stop) {
  for (Time deadline = kNever; pause(kLookEvery, stop);) {
    if (stop_signals() == 0) continue;
    const Time allowed = kTimeToSave + (stop_signals() == 1 ? kTimeToEnd : 0);
    deadline = std::min(deadline, steady_now() + allowed);
    if (steady_now() < deadline) continue;
    print_warning("ldv: a part of the pipeline is stuck, so it is left without saving the rest.");
    std::_Exit(1);
  }
}

}  // namespace

void init_gstreamer() {
  gst_init(nullptr, nullptr);
  find_plugins();
}

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (signal == SIGHUP && std::signal(signal, SIG_IGN) == SIG_IGN) continue;
    std::signal(signal, [](int) { ++signals_caught; });
  }
}

int stop_signals() { return signals_caught; }

BusNews read_bus(GstElement* pipeline) {
  BusNews news;
  const auto bus = own(gst_element_get_bus(pipeline));
  while (const auto message = own(gst_bus_pop(bus.get()))) {
    news.ended |= GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS;
    if (GST_MESSAGE_TYPE(message.get()) != GST_MESSAGE_ERROR) continue;
    GError* error = nullptr;
    gst_message_parse_error(message.get(), &error, nullptr);
    news.error = own(error)->message;
    break;
  }
  return news;
}

void supervise(const std::function<bool()>& is_over, const std::function<bool()>& end_streams) {
  for (Time give_up_at = kNever; !is_over(); g_usleep(kLookEvery)) {
    if (stop_signals() > 1 || g_get_monotonic_time() > give_up_at) return;
    if (stop_signals() == 0 || give_up_at != kNever) continue;
    if (!end_streams()) return;
    give_up_at = g_get_monotonic_time() + kTimeToEnd;
  }
}

void run_pipeline(const LaunchLine& line, const PipelineHooks& hooks) {
  init_gstreamer();
  const std::jthread last_resort(exit_if_stuck);
  const Handle<GstElement, stop_and_unref> pipeline(parse(line).release());
  const auto is_over = [&] {
    const BusNews news = read_bus(pipeline.get());
    if (news.error) throw Error(Error::Kind::kInput, *news.error);
    return news.ended || hooks.should_stop(GST_BIN(pipeline.get()));
  };
  hooks.before_start(GST_BIN(pipeline.get()));
  catch_stop_signals();
  if (gst_element_set_state(pipeline.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    throw Error(Error::Kind::kInput,
                read_bus(pipeline.get()).error.value_or("the pipeline did not start."));
  }
  hooks.after_start(GST_BIN(pipeline.get()));
  supervise(is_over, [&] {
    // Only a pipeline that is playing can end its stream.
    if (GST_STATE(pipeline.get()) != GST_STATE_PLAYING) return false;
    gst_element_send_event(pipeline.get(), gst_event_new_eos());
    return true;
  });
}

}  // namespace ldv::tools
