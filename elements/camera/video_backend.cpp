#include "elements/camera/video_backend.h"

#include <gio/gio.h>

#include "elements/camera/pipeline_reader.h"

namespace ldv::gst {
namespace {

// Only a decoder that hangs takes this long over a frame.
constexpr Time kLongestDecoding = 120 * kSecond;

Handle<GstElement> clip_source(std::string bytes) {
  auto source = make_element("giostreamsrc");
  auto* held = new std::string(std::move(bytes));
  GBytes* data = g_bytes_new_with_free_func(
      held->data(), held->size(), [](gpointer text) { delete static_cast<std::string*>(text); },
      held);
  GInputStream* stream = g_memory_input_stream_new_from_bytes(data);
  g_object_set(source.get(), "stream", stream, "blocksize", 1U << 16, nullptr);
  g_object_unref(stream);
  g_bytes_unref(data);
  return source;
}

gboolean is_video_stream(GstElement* /*source*/, guint /*number*/, GstCaps* caps,
                         gpointer /*data*/) {
  return g_strcmp0(gst_structure_get_string(gst_caps_get_structure(caps, 0), "media"), "video") ==
         0;
}

Handle<GstElement> rtsp_source(const http::Url& url, Time timeout, const http::TlsOptions& tls) {
  auto source = make_element("rtspsrc");
  // The login stays out of the location, which rtspsrc logs.
  g_object_set(source.get(), "location", url.text().c_str(), "latency", 200U, "tcp-timeout",
               static_cast<guint64>(timeout), "user-agent", PACKAGE "/" LDV_VERSION, nullptr);
  if (!url.login.empty()) {
    g_object_set(source.get(), "user-id", url.login.user.c_str(), "user-pw",
                 url.login.password.c_str(), nullptr);
  }
  // Over UDP, a firewall costs seconds at each sample, and a lost packet smears the picture.
  if (url.scheme == "rtsp") gst_util_set_object_arg(G_OBJECT(source.get()), "protocols", "tcp");
  if (!tls.verify) g_object_set(source.get(), "tls-validation-flags", 0, nullptr);
  if (url.scheme.starts_with("rtsps") && !tls.ca_file.empty()) {
    GTlsDatabase* authorities = g_tls_file_database_new(tls.ca_file.c_str(), nullptr);
    g_object_set(source.get(), "tls-database", authorities, nullptr);
    g_clear_object(&authorities);
  }
  g_signal_connect(source.get(), "select-stream", G_CALLBACK(is_video_stream), nullptr);
  return source;
}

}  // namespace

std::unique_ptr<camera::VideoReader> VideoBackend::read_file(const std::string& path) {
  auto source = make_element("filesrc");
  g_object_set(source.get(), "location", path.c_str(), nullptr);
  return read_pipeline(std::move(source),
                       {.timeout = kLongestDecoding, .jpeg = jpeg_, .threads = 2});
}

std::unique_ptr<camera::VideoReader> VideoBackend::read_clip(std::string bytes) {
  return read_pipeline(clip_source(std::move(bytes)), {.timeout = kLongestDecoding, .jpeg = jpeg_});
}

std::unique_ptr<camera::VideoReader> VideoBackend::read_stream(const http::Url& url, Time timeout) {
  return read_pipeline(rtsp_source(url, timeout, tls_),
                       {.timeout = timeout, .jpeg = jpeg_, .live = true});
}

}  // namespace ldv::gst
