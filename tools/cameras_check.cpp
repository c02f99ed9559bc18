// ldv cameras check
#include <gst/gst.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <tuple>

#include "camera/polling/fleet.h"
#include "camera/polling/survey.h"
#include "elements/camera/video_backend.h"
#include "format/json/json_writer.h"
#include "tools/camera_arguments.h"
#include "vision/sensor/sensor_input.h"
#include "vision/stills/scene.h"

namespace ldv::tools {
namespace {

struct Verdict {
  std::string status = "ok";
  std::string detail;

  bool operator<(const Verdict& other) const {
    return std::tie(status, detail) < std::tie(other.status, other.detail);
  }
};

// What the sensor would say of a camera's first picture.
Verdict judge(const vision::Decoded& decoded) {
  if (const auto* fault = std::get_if<vision::Fault>(&decoded)) {
    return {std::string(vision::status_name(fault->status)), fault->detail};
  }
  const vision::Observation seen =
      vision::Scene(nullptr).observe(std::get<vision::LumaView>(decoded), 0);
  if (seen.status == vision::Status::kLearning || seen.status == vision::Status::kOk) return {};
  return {std::string(vision::status_name(seen.status)), seen.detail};
}

Verdict judge(const camera::Frame::Content& content) {
  if (const auto* fault = std::get_if<camera::Fault>(&content)) {
    return {camera::counter_of(fault->status).name(), fault->detail};
  }
  if (const auto* picture = std::get_if<camera::Picture>(&content))
    return judge(vision::decode(picture->bytes));
  if (const auto* frame = std::get_if<camera::VideoFrame>(&content)) {
    return judge(vision::LumaView{frame->luma.data(), frame->width, frame->height, frame->width});
  }
  return {"corrupt", "the camera sent no picture"};
}

// Results go to standard output, and all that is for people to standard error.
class Report {
 public:
  explicit Report(std::size_t total) : total_(total) {}

  void add(const camera::Entry& entry, const Verdict& verdict) {
    format::Json json = format::Json::object().add("id", entry.camera->id);
    json.add("status", verdict.status);
    if (!verdict.detail.empty()) json.add("detail", verdict.detail);
    json.add("url", http::redact(entry.location));
    if (on_terminal_) std::fputs("\r\033[K", stderr);
    std::puts(json.text().c_str());
    std::fflush(stdout);
    ++done_;
    if (verdict.status != "ok") ++causes_[verdict];
    show_progress();
  }

  // Returns whether all is well.
  bool summarise() const {
    std::vector<std::pair<Verdict, std::size_t>> causes(causes_.begin(), causes_.end());
    std::ranges::stable_sort(causes, std::greater(),
                             [](const auto& cause) { return cause.second; });
    std::size_t good = total_;
    for (const auto& cause : causes) good -= cause.second;
    std::fprintf(stderr, "%zu of %zu cameras are ok.\n", good, total_);
    for (const auto& [verdict, count] : causes) {
      std::fprintf(stderr, "%6zu %s: %s\n", count, verdict.status.c_str(), verdict.detail.c_str());
    }
    return causes.empty();
  }

 private:
  void show_progress() {
    const Time now = g_get_monotonic_time();
    if (done_ == total_ || (!on_terminal_ && now < shown_at_ + 5 * kSecond)) return;
    shown_at_ = now;
    std::fprintf(stderr, "Checked %zu of %zu%s", done_, total_, on_terminal_ ? "" : "\n");
  }

  const std::size_t total_;
  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::size_t done_ = 0;
  Time shown_at_ = kNoTime;
  std::map<Verdict, std::size_t> causes_;
};

int check(camera::Options options) {
  gst_init(nullptr, nullptr);
  options.sample = 0.5;
  http::HttpClient http(options.tls());
  const std::vector<camera::Entry> entries = load_cameras(options, http);
  gst::VideoBackend video(options.tls());
  camera::PollTools tools(options.poll_rules(), http, video, g_get_monotonic_time);
  Report report(entries.size());
  camera::survey(entries, tools,
                 [&](const camera::Entry& entry, const camera::Frame::Content& content) {
                   report.add(entry, judge(content));
                 });
  return report.summarise() ? 0 : 1;
}

}  // namespace

Command cameras_check_command() {
  const auto options = std::make_shared<camera::Options>();
  return {"check", "Try each camera once and say what is wrong with it; exit with 1 if any fails",
          camera_arguments(*options), [options] { return check(*options); }};
}

}  // namespace ldv::tools
