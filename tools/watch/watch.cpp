// ldv watch
#include <cstdio>
#include <filesystem>
#include <memory>

#include "core/files.h"
#include "elements/base/questions.h"
#include "format/record.h"
#include "tools/command.h"
#include "tools/run_pipeline.h"
#include "tools/watch/alert_printer.h"
#include "tools/watch/authorities.h"
#include "tools/watch/job.h"
#include "tools/watch/progress_bar.h"
#include "tools/watch/target.h"
#include "tools/watch/toml_file.h"
#include "tools/watch/watchdog.h"

namespace ldv::tools {
namespace {

using watch::Setting;
using watch::Values;

struct WatchArguments {
  std::string target;
  Values texts;
  std::map<std::string, std::optional<bool>> switches;
  bool print_pipeline = false;
};

bool is_toml(const std::string& target) {
  return target.find("://") == std::string::npos &&
         format::fold_name(std::filesystem::path(target).extension().string()) == ".toml";
}

// A flag comes before the file.
Values values_of(const WatchArguments& request, watch::TargetKind& kind) {
  Values values;
  for (const auto& [name, text] : request.texts) {
    if (!text.empty()) values[name] = watch::find_setting(name)->read("--" + name, text, "");
  }
  for (const auto& [name, on] : request.switches) {
    if (on) values[name] = *on ? "true" : "false";
  }
  if (is_toml(request.target)) {
    values.merge(watch::read_toml_file(request.target));
  } else if (!request.target.empty()) {
    kind = watch::kind_of(request.target, values);
    const char* name = kind.is_catalog ? "catalog" : "uri";
    values[name] = watch::find_setting(name)->read(name, request.target, "");
  }
  watch::expand_authority(values);
  return watch::with_defaults(std::move(values));
}

// Until the stream ends, or `should_stop`.
void run_job(const Values& values, const std::function<bool()>& should_stop) {
  const auto dashboard = [](GstBin* pipeline) {
    return own(gst_bin_get_by_name(pipeline, watch::kDashboard));
  };
  const auto announce = [&](GstBin* pipeline) {
    gchar* uri = nullptr;
    g_object_get(dashboard(pipeline).get(), "uri", &uri, nullptr);
    print_warning(std::string("The dashboard is at ") + own(uri).get() + "\nState is kept in " +
                  values.at("state-dir"));
  };
  watch::Watchdog watchdog;
  watch::ProgressBar progress;
  const auto on_turn = [&](GstBin* pipeline) {
    const auto readings = own(gst_element_get_static_pad(dashboard(pipeline).get(), "sink"));
    watchdog.feed([&] { return !gst::ask_upstream(readings.get(), gst::kIsStalled); });
    if (gst::ask_upstream(readings.get(), gst::kIsArchive)) progress.update(readings.get());
    return should_stop();
  };
  run_pipeline(watch::describe_job(values), {watch::take_over_printing, announce, on_turn});
}

int run_watch(const WatchArguments& request) {
  watch::TargetKind kind;
  Values values = values_of(request, kind);
  if (request.print_pipeline) {
    std::puts(watch::describe_job(values).for_shell().c_str());
    return 0;
  }
  std::optional<watch::SecondLook> look;
  if (kind.is_guess) look.emplace(request.target, values);
  bool guessed_wrong = false;
  run_job(values, [&] { return guessed_wrong = look && look->is_catalog() == !kind.is_catalog; });
  if (!guessed_wrong || stop_signals() > 0) return 0;

  auto target = values.extract(kind.is_catalog ? "catalog" : "uri");
  target.key() = kind.is_catalog ? "uri" : "catalog";
  values.insert(std::move(target));
  print_warning(std::string("The address has answered, and it is ") +
                (kind.is_catalog ? "one camera." : "a catalogue."));
  run_job(values, [] { return false; });
  return 0;
}

}  // namespace

Command watch_command() {
  const auto request = std::make_shared<WatchArguments>();
  std::vector<Argument> arguments = {{"[CAMERAS]", &request->target,
                                      "A camera's URL, a catalogue, an authority such as london, "
                                      "or a .toml file whose keys are these flags"}};
  for (const Setting& setting : watch::all_settings()) {
    const std::string flag = "--" + setting.name;
    if (setting.kind == Setting::Kind::kSwitch) {
      arguments.push_back(
          {flag + ",!--no-" + setting.name, &request->switches[setting.name], setting.help});
    } else {
      arguments.push_back({flag, &request->texts[setting.name], setting.help, setting.variable});
    }
  }
  arguments.push_back({"--print-pipeline", &request->print_pipeline,
                       "Print the job as a gst-launch-1.0 line, secrets too, and do not run it"});
  return {"watch", "Run cameras with a dashboard, and alerts, MQTT and history when asked",
          std::move(arguments), [request] { return run_watch(*request); }};
}

}  // namespace ldv::tools
