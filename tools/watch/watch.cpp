// ldv watch
#include <cstdio>
#include <filesystem>
#include <memory>

#include "format/record.h"
#include "tools/command.h"
#include "tools/run_pipeline.h"
#include "tools/watch/authorities.h"
#include "tools/watch/job.h"
#include "tools/watch/target.h"
#include "tools/watch/toml_file.h"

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
Values values_of(const WatchArguments& request) {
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
    const char* name = watch::is_catalog(request.target, values) ? "catalog" : "uri";
    values[name] = watch::find_setting(name)->read(name, request.target, "");
  }
  watch::expand_authority(values);
  return watch::with_defaults(std::move(values));
}

int run_watch(const WatchArguments& request) {
  const Values values = values_of(request);
  const LaunchLine line = watch::describe_job(values);
  if (request.print_pipeline) {
    std::puts(line.for_shell().c_str());
    return 0;
  }
  run_pipeline(line, [&](GstBin* pipeline) {
    gchar* uri = nullptr;
    g_object_get(own(gst_bin_get_by_name(pipeline, watch::kDashboard)).get(), "uri", &uri, nullptr);
    std::fprintf(stderr, "The dashboard is at %s\nState is kept in %s\n", own(uri).get(),
                 values.at("state-dir").c_str());
  });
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
