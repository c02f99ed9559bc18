#include "elements/camera/video_backend.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/gio.h"
#include "core/value.h"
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

Handle<GstElement> rtsp_source(const http::Url& url, Time timeout, const http::TlsOptions& tls,
                               const char* transport) {
  auto source = make_element("rtspsrc");
  // The login stays out of the location, which rtspsrc logs.
  g_object_set(source.get(), "location", url.text().c_str(), "latency", 200U, "tcp-timeout",
               static_cast<guint64>(timeout), "user-agent", PACKAGE "/" LDV_VERSION, nullptr);
  if (!url.login.empty()) {
    g_object_set(source.get(), "user-id", url.login.user.c_str(), "user-pw",
                 url.login.password.c_str(), nullptr);
  }
  if (url.scheme == "rtsp") gst_util_set_object_arg(G_OBJECT(source.get()), "protocols", transport);
  if (!tls.verify) g_object_set(source.get(), "tls-validation-flags", 0, nullptr);
  if (url.scheme.starts_with("rtsps") && !tls.ca_file.empty()) {
    GTlsDatabase* authorities = g_tls_file_database_new(tls.ca_file.c_str(), nullptr);
    g_object_set(source.get(), "tls-database", authorities, nullptr);
    g_clear_object(&authorities);
  }
  g_signal_connect(source.get(), "select-stream", G_CALLBACK(is_video_stream), nullptr);
  return source;
}

// Over UDP, a firewall costs seconds at each sample, and a lost packet smears the picture. So it is
// only for a server that refuses TCP.
class RtspReader : public camera::VideoReader {
 public:
  RtspReader(http::Url url, http::TlsOptions tls, Decoding decoding)
      : url_(std::move(url)),
        tls_(std::move(tls)),
        decoding_(std::move(decoding)),
        reader_(open("tcp")) {}

  std::optional<camera::Frame> next() override {
    if (!std::exchange(is_first_, false) || url_.scheme != "rtsp") return reader_->next();
    try {
      return reader_->next();
    } catch (const TransportRefused&) {
      auto other = open("udp");
      const std::scoped_lock lock(mutex_);
      if (cancelled_) return std::nullopt;
      reader_.swap(other);
    }
    return reader_->next();
  }

  void cancel() override {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    reader_->cancel();
  }

 private:
  std::unique_ptr<camera::VideoReader> open(const char* transport) const {
    return read_pipeline(rtsp_source(url_, decoding_.timeout, tls_, transport), decoding_);
  }

  const http::Url url_;
  const http::TlsOptions tls_;
  const Decoding decoding_;
  bool is_first_ = true;
  std::mutex mutex_;  // Guards `cancelled_`, and any change of `reader_`.
  bool cancelled_ = false;
  std::unique_ptr<camera::VideoReader> reader_;
};

// The parts are set one by one, since rtmp2src's `location` refuses a path of one part.
Handle<GstElement> rtmp_source(const http::Url& url, const http::TlsOptions& tls) {
  auto source = make_element("rtmp2src");
  const std::string path = url.path.substr(url.path.empty() ? 0 : 1);
  const std::size_t slash = path.rfind('/');
  const std::string stream = (slash == kNowhere ? "" : path.substr(slash + 1)) + url.query;
  const std::string host =
      url.host.starts_with('[') ? url.host.substr(1, url.host.size() - 2) : url.host;
  const double port = parse_number(url.port).value_or(url.scheme == "rtmps" ? 443 : 1935);
  gst_util_set_object_arg(G_OBJECT(source.get()), "scheme", url.scheme.c_str());
  g_object_set(source.get(), "host", host.c_str(), "port",
               static_cast<int>(std::clamp(port, 0.0, 65535.0)), "application",
               path.substr(0, slash).c_str(), "stream", stream.c_str(), nullptr);
  if (!url.login.empty()) {
    g_object_set(source.get(), "username", url.login.user.c_str(), "password",
                 url.login.password.c_str(), nullptr);
  }
  if (!tls.verify) g_object_set(source.get(), "tls-validation-flags", 0, nullptr);
  return source;
}

}  // namespace

VideoBackend::VideoBackend(http::TlsOptions tls) : tls_(std::move(tls)) { register_socket_types(); }

VideoBackend::Reader VideoBackend::read_file(const std::string& path, camera::Pictures pictures) {
  auto source = make_element("filesrc");
  g_object_set(source.get(), "location", path.c_str(), nullptr);
  return read_pipeline(std::move(source),
                       {.timeout = kLongestDecoding, .pictures = given(pictures), .threads = 2});
}

VideoBackend::Reader VideoBackend::read_clip(std::string bytes, camera::Pictures pictures) {
  return read_pipeline(clip_source(std::move(bytes)),
                       {.timeout = kLongestDecoding, .pictures = given(pictures)});
}

VideoBackend::Reader VideoBackend::read_stream(const http::Url& url, Time timeout,
                                               camera::Pictures pictures) {
  const Decoding decoding{.timeout = timeout, .pictures = given(pictures), .live = true};
  if (url.scheme.starts_with("rtmp")) return read_pipeline(rtmp_source(url, tls_), decoding);
  return std::make_unique<RtspReader>(url, tls_, decoding);
}

VideoBackend::Reader VideoBackend::read_feed(camera::TakeBytes take, Time timeout,
                                             camera::Pictures pictures) {
  return read_pipeline(
      make_element("appsrc"),
      {.timeout = timeout, .pictures = given(pictures), .live = true, .take = std::move(take)});
}

}  // namespace ldv::gst
