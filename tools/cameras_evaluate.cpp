// ldv cameras evaluate
#include <gst/gst.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "core/files.h"
#include "elements/camera/video_backend.h"
#include "format/json/json_writer.h"
#include "tools/camera_arguments.h"
#include "vision/evaluation/report.h"

namespace ldv::tools {
namespace {

struct EvaluateOptions {
  camera::Options cameras;
  std::string labels;
  vision::SensorSettings sensor;
  std::string sheet = "mistakes.png";
  bool json = false;
};

void print_outcome(const vision::Outcome& outcome) {
  const auto value = outcome.value();
  const auto level = outcome.level();
  auto json = format::Json::object();
  json.add("camera", outcome.camera->id)
      .add("file", outcome.label.file)
      .add("path", outcome.path.string())
      .add("label", vision::kLevelNames.at(outcome.label.level))
      .add("status", outcome.status)
      .add("value", value ? Value(*value) : Value())
      .add("level", level ? Value(vision::kLevelNames.at(*level)) : Value());
  std::fputs(json.line().c_str(), stdout);
}

void print_camera(const std::string& id, std::span<const vision::Outcome> outcomes) {
  std::fputs(vision::confusion_table(id, outcomes).c_str(), stdout);
  if (const auto scale = vision::suggest_scale(outcomes)) {
    std::printf("  With clear-at=%g and jam-at=%g, %zu would be right.\n", scale->clear_at,
                scale->jam_at, scale->right);
  }
  std::puts("");
}

int evaluate(const EvaluateOptions& options) {
  gst_init(nullptr, nullptr);
  const auto warn = [](const std::string& text) {
    std::fprintf(stderr, "ldv: warning: %s\n", text.c_str());
  };
  http::HttpClient http(options.cameras.tls());
  const std::vector<camera::Entry> entries = load_cameras(options.cameras, http);
  const auto labels = vision::read_labels(options.labels, entries, options.cameras.encoding);
  std::ranges::for_each(labels.warnings, warn);
  std::map<std::size_t, std::vector<vision::Label>> by_camera;
  for (const vision::Label& label : labels.rows) by_camera[label.camera].push_back(label);

  Tally tally(warn);
  vision::SensorArray sensors(options.sensor, tally, 1);
  gst::VideoBackend video(options.cameras.tls());
  std::vector<vision::Outcome> all;
  for (const auto& [index, own] : by_camera) {
    auto outcomes = vision::replay_labelled(entries[index], own, sensors, video);
    if (options.json) {
      std::ranges::for_each(outcomes, print_outcome);
    } else if (!outcomes.empty()) {
      print_camera(entries[index].camera->id, outcomes);
    }
    std::ranges::move(outcomes, std::back_inserter(all));
  }
  if (!options.json) std::fputs(vision::confusion_table("All cameras", all).c_str(), stdout);
  std::fflush(stdout);
  if (const std::size_t early = labels.rows.size() - all.size(); early > 0) {
    std::fprintf(stderr,
                 "Left out: %zu among the first four stills of a camera, which it learns from.\n",
                 early);
  }
  if (const auto sheet = options.sheet.empty() ? std::nullopt : vision::sheet_of_mistakes(all)) {
    replace_file(options.sheet, *sheet, Sync::kNo);
    std::fprintf(stderr, "The worst mistakes are in %s\n", options.sheet.c_str());
  }
  return 0;
}

}  // namespace

Command cameras_evaluate_command() {
  const auto options = std::make_shared<EvaluateOptions>();
  std::vector<Argument> arguments = camera_arguments(options->cameras);
  arguments.insert(
      arguments.begin() + 1,
      {{"LABELS", &options->labels, "A table of camera, file and label: low, medium or high"},
       {"--model", &options->sensor.model,
        "builtin (the default), none, or a file of scripts/train"},
       {"--sheet", &options->sheet, "Where to draw the worst mistakes (default: mistakes.png)"},
       {"--json", &options->json, "Print a JSON line for each label, instead of the tables"}});
  return {"evaluate", "Score recorded cameras against your own labels", arguments,
          [options] { return evaluate(*options); }};
}

}  // namespace ldv::tools
