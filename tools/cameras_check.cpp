// ldv cameras check
#include <gst/gst.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <tuple>

#include "camera/polling/fleet.h"
#include "camera/polling/survey.h"
#include "camera/polling/trial.h"
#include "core/value.h"
#include "elements/camera/video_backend.h"
#include "format/json/json_writer.h"
#include "tools/camera_arguments.h"
#include "vision/sensor/sensor_input.h"
#include "vision/stills/scene.h"

namespace ldv::tools {
namespace {

using Outcome = camera::FieldTrial::Outcome;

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

  // Returns how many are well.
  std::size_t summarise() const {
    std::vector<std::pair<Verdict, std::size_t>> causes(causes_.begin(), causes_.end());
    std::ranges::stable_sort(causes, std::greater(),
                             [](const auto& cause) { return cause.second; });
    std::size_t good = total_;
    for (const auto& cause : causes) good -= cause.second;
    std::fprintf(stderr, "%zu of %zu cameras are ok.\n", good, total_);
    for (const auto& [verdict, count] : causes) {
      std::fprintf(stderr, "%6zu %s: %s\n", count, verdict.status.c_str(), verdict.detail.c_str());
    }
    return good;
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

void poll_once(const camera::Options& options, const std::vector<camera::Entry>& entries,
               const camera::TrialTools::Report& report) {
  http::HttpClient http(options.tls());
  gst::VideoBackend video(options.tls());
  camera::PollTools tools(options.poll_rules(), http, video, g_get_monotonic_time);
  camera::survey(entries, tools, report);
}

std::string describe(const camera::FieldTrial& trial) {
  switch (trial.outcome) {
    case Outcome::kChangingPicture:
      return "a changing picture";
    case Outcome::kVideo:
      return "video";
    case Outcome::kSamePicture:
      return "a picture that did not change";
    default:
      return "no picture: " + trial.detail;
  }
}

// Returns false if another field is better than the chosen one.
bool check_fields(const camera::Options& options, const camera::UrlChoice& choice) {
  std::fprintf(stderr, "Trying each field with addresses on a few cameras, for up to %s s.\n",
               to_text(options.interval).c_str());
  const std::vector<camera::FieldTrial> trials = camera::try_fields(
      choice, from_seconds(options.interval),
      {[&](const auto& entries, const auto& report) { poll_once(options, entries, report); },
       [](Time pause) { g_usleep(pause); }});
  for (const camera::FieldTrial& trial : trials) {
    std::fprintf(stderr, "  \"%s\" gives %s.\n", trial.field.c_str(), describe(trial).c_str());
  }
  const auto best = std::ranges::max_element(trials, {}, &camera::FieldTrial::outcome);
  const bool may_yet_change =
      trials[0].outcome == Outcome::kSamePicture && best->outcome != Outcome::kChangingPicture;
  if (may_yet_change) {
    std::fputs("No picture changed in that time. Wait longer with --interval.\n", stderr);
  } else if (best != trials.begin()) {
    std::fprintf(stderr, "Set url-field=%s.\n", best->field.c_str());
    return false;
  } else if (best->outcome != Outcome::kFails) {
    std::fprintf(stderr, "The choice of \"%s\" is right.\n", best->field.c_str());
  }
  return true;
}

int check(const camera::Options& options) {
  gst_init(nullptr, nullptr);
  http::HttpClient http(options.tls());
  camera::UrlChoice choice;
  const std::vector<camera::Entry> entries = load_cameras(options, http, &choice);
  Report report(entries.size());
  poll_once(options, entries,
            [&](const camera::Entry& entry, const camera::Frame::Content& content) {
              report.add(entry, judge(content));
            });
  const std::size_t good = report.summarise();
  const bool in_doubt = !choice.fields.empty() && (choice.in_doubt || good * 2 < entries.size());
  const bool is_right_field = !in_doubt || check_fields(options, choice);
  return good == entries.size() && is_right_field ? 0 : 1;
}

}  // namespace

Command cameras_check_command() {
  const auto options = std::make_shared<camera::Options>();
  std::vector<Argument> arguments = camera_arguments(*options);
  arguments.push_back({"--interval", &options->interval,
                       "How long to wait for a picture to change, if its field is in doubt"});
  return {"check", "Try each camera once and say what is wrong with it; exit with 1 if any fails",
          std::move(arguments), [options] { return check(*options); }};
}

}  // namespace ldv::tools
