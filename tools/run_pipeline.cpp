#include "tools/run_pipeline.h"

#include <glib-unix.h>

#include <csignal>
#include <filesystem>
#include <optional>
#include <utility>

#include "core/error.h"
#include "http/url.h"

namespace ldv::tools {
namespace {

constexpr guint kEndTimeoutSeconds = 20;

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

class Run {
 public:
  explicit Run(Handle<GstElement> pipeline) : pipeline_(std::move(pipeline)) {
    sources_.push_back(gst_bus_add_watch(
        own(gst_element_get_bus(pipeline_.get())).get(),
        [](GstBus*, GstMessage* message, gpointer self) -> gboolean {
          return static_cast<Run*>(self)->on_message(message), G_SOURCE_CONTINUE;
        },
        this));
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // As under nohup.
      if (signal == SIGHUP && std::signal(signal, SIG_IGN) == SIG_IGN) continue;
      sources_.push_back(g_unix_signal_add(signal, on_signal, this));
    }
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() {
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
    for (const guint source : sources_) g_source_remove(source);
  }

  void play(const std::function<void(GstBin*)>& on_start) {
    const bool failed =
        gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE;
    if (!failed) on_start(GST_BIN(pipeline_.get()));
    while (!over_ && (g_main_context_iteration(nullptr, !failed) || !failed)) {
    }
    if (failed || error_) {
      throw Error(Error::Kind::kInput, error_.value_or("the pipeline did not start."));
    }
  }

 private:
  static gboolean on_signal(gpointer data) {
    auto& self = *static_cast<Run*>(data);
    // Only a pipeline that is playing can end its stream.
    if (std::exchange(self.ending_, true) || GST_STATE(self.pipeline_.get()) != GST_STATE_PLAYING) {
      self.over_ = true;
    } else {
      gst_element_send_event(self.pipeline_.get(), gst_event_new_eos());
      self.sources_.push_back(g_timeout_add_seconds(kEndTimeoutSeconds, on_signal, data));
    }
    return G_SOURCE_CONTINUE;
  }

  // Our elements print their warnings themselves.
  void on_message(GstMessage* message) {
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) over_ = true;
    if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR || error_) return;
    GError* error = nullptr;
    gst_message_parse_error(message, &error, nullptr);
    error_ = own(error)->message;
    over_ = true;
  }

  Handle<GstElement> pipeline_;
  std::vector<guint> sources_;
  std::optional<std::string> error_;
  bool ending_ = false;
  bool over_ = false;
};

}  // namespace

void init_gstreamer() {
  gst_init(nullptr, nullptr);
  find_plugins();
}

void run_pipeline(const LaunchLine& line, const std::function<void(GstBin*)>& on_start) {
  init_gstreamer();
  Run(parse(line)).play(on_start);
}

}  // namespace ldv::tools
