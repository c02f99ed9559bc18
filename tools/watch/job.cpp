#include "tools/watch/job.h"

#include <glib.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "core/error.h"
#include "core/handle.h"
#include "core/value.h"
#include "elements/base/handles.h"
#include "format/time/times.h"
#include "http/url.h"

namespace ldv::tools::watch {
namespace {

// So that a stop does not wait long for a receiver that is away.
constexpr const char* kDrainTimeout = "5";
// What waits for a branch that is held up, as by a slow disk: five minutes of 2,000 cameras.
constexpr const char* kMostQueuedBuffers = "20000";
constexpr const char* kMostUnreadBytes = "33554432";

// The setting that brings each optional element in.
const Values kNeeds = {
    {"ldvwebhooksink", "webhook"}, {"ldvmqttsink", "mqtt"}, {"ldvstoresink", "history"}};

std::string element_of(const Setting& setting) {
  return setting.target.substr(0, setting.target.find('.'));
}

bool tells_alerts(const Values& values) {
  return value_or(values, "alerts") == "true" || values.contains("webhook") ||
         values.contains("mqtt");
}

bool wants_alerts(const Values& values) {
  return tells_alerts(values) || values.contains("history");
}

void check(const Values& values) {
  if (values.contains("catalog") == values.contains("uri")) {
    throw Error(Error::Kind::kSetting,
                "say once which cameras to watch: give a camera's URL or a catalogue, or set "
                "either uri or catalog.");
  }
  if (parse_number(value_or(values, "above")) >= 1 && !values.contains("f1")) {
    throw Error(Error::Kind::kSetting,
                "no camera's value is over 1, so there would be no alert. Write above as in 0.65.");
  }
  if (std::abs(parse_number(value_or(values, "sample-above")).value_or(0)) > 1) {
    throw Error(Error::Kind::kSetting,
                "no camera's value is over 1. Write sample-above as in 0.25, or as -1 for video at "
                "each poll.");
  }
  if (parse_number(value_or(values, "sample")) > 3600) {
    throw Error(Error::Kind::kSetting, "sample may be an hour at most.");
  }
  if (values.contains("stopped") && !tells_alerts(values)) {
    std::fputs("ldv: warning: stopped has no effect without alerts, webhook or mqtt.\n", stderr);
  }
  if (values.contains("stopped") && (parse_number(value_or(values, "sample")) == 0 ||
                                     parse_number(value_or(values, "sample-above")) >= 0)) {
    std::fputs(
        "ldv: warning: a key frame shows no stopped vehicle. For video at each poll, set "
        "sample-above to -1 and sample to 5.\n",
        stderr);
  }
  for (const auto& [name, value] : values) {
    const std::string element = element_of(*find_setting(name));
    std::string missing = value_or(kNeeds, element.c_str());
    if (values.contains(missing)) continue;
    if ((element == "ldvalert" || element == "ldvf1" || element == "ldvwindow") &&
        !wants_alerts(values)) {
      missing = "alerts, webhook, mqtt or history";
    }
    if (missing.empty()) continue;
    std::fprintf(stderr, "ldv: warning: %s has no effect without %s.\n", name.c_str(),
                 missing.c_str());
  }
}

std::string system_timezone() {
  const Handle<GTimeZone, g_time_zone_unref> zone(g_time_zone_new_local());
  std::string name = g_time_zone_get_identifier(zone.get());
  if (name.starts_with(':')) name.erase(0, 1);
  try {
    static_cast<void>(format::TimeReader(name));
    return name;
  } catch (const Error&) {
    std::fputs("ldv: warning: the system's timezone has no name, so UTC is used. Set timezone.\n",
               stderr);
    return "UTC";
  }
}

std::string preset_for(const Values& values) {
  const http::Url webhook = http::Url::parse(value_or(values, "webhook"));
  const auto is_at = [&](const std::string& domain) {
    return webhook.host == domain || webhook.host.ends_with('.' + domain);
  };
  if (is_at("hooks.slack.com") && webhook.path.starts_with("/services/")) return "slack";
  if (is_at("discord.com") || is_at("discordapp.com")) return "discord";
  // Whoever has written a template for one of these has no use for its preset.
  if (values.contains("template")) return "";
  if (webhook.host == "ntfy.sh") return "ntfy";
  if (webhook.host == "api.telegram.org") return "telegram";
  return is_at("webhook.office.com") ? "teams" : "";
}

// Empty if the port is not known beforehand.
std::string dashboard_uri(const Values& values) {
  const std::string port = value_or(values, "port", "8080");
  std::string host = value_or(values, "host", "127.0.0.1");
  if (host == "0.0.0.0" || host == "::") host = g_get_host_name();
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  return port == "0" ? "" : "http://" + host + ':' + port;
}

std::string picture_uri(const Values& values) {
  std::string dashboard = values.at("dashboard-uri");
  if (dashboard.ends_with('/')) dashboard.pop_back();
  if (dashboard.empty()) return "";
  return dashboard + (values.contains("history") ? "/api/jams/{ldv.id}/picture?source={source}"
                                                 : "/api/sources/{source}/picture");
}

class Job {
 public:
  explicit Job(Values values) : values_(std::move(values)), state_dir_(values_.at("state-dir")) {}

  LaunchLine describe() && {
    add("ldvcamsrc").set("state-dir", values_.contains("catalog") ? state_dir_ : "");
    // Times in names are UTC unless a zone is given. The rest goes by the system's.
    line_.set("timezone", value_or(values_, "timezone"));
    if (!values_.contains("timezone")) values_["timezone"] = system_timezone();
    link("ldvcongestion").set("name", "sensor").set("state-dir", state_dir_);
    line_.set("post-messages", "false").link(std::string(kDashboard) + ".frames");
    line_.add("sensor.readings");
    link("ldvbaseline").set("state-dir", state_dir_).link("tee").set("name", "readings");
    branch("readings", "ldvserversink").set("name", kDashboard);
    line_.set("overrides", values_.at("overrides")).set("state-dir", state_dir_);
    line_.set("history", value_or(values_, "history")).set("timezone", values_.at("timezone"));
    if (wants_alerts(values_)) describe_alerts();
    return std::move(line_);
  }

 private:
  void describe_alerts() {
    branch("readings", "ldvwindow").set("tau", values_.at("ttl"));
    link("ldvf1");
    link("ldvalert").set("state-dir", state_dir_).link("tee").set("name", "alerts");
    if (values_.contains("history")) {
      branch("readings", "funnel").set("name", "stored");
      link("ldvstoresink").set("mode", "append").set("jams", "true");
      branch("alerts", "stored.");
    }
    const std::string told =
        values_.contains("stopped") && tells_alerts(values_) ? describe_stops() : "alerts";
    if (value_or(values_, "alerts") == "true") {
      branch(told, "ldvenc").link("queue").set("leaky", "downstream").set("max-size-time", "0");
      line_.set("max-size-buffers", "0").set("max-size-bytes", kMostUnreadBytes);
      line_.link("fdsink").set("name", kPrinter);
    }
    if (values_.contains("webhook")) {
      branch(told, "ldvwebhooksink")
          .set("picture-uri", picture_uri(values_))
          .set("state-dir", state_dir_)
          .set("drain-timeout", kDrainTimeout);
    }
    if (values_.contains("mqtt")) {
      // One sink takes both, so that Home Assistant's "jammed" follows the alerts. ldvmerge would
      // hold a recording up while there are none.
      branch("readings", "funnel").set("name", "both");
      link("ldvmqttsink").set("state-dir", state_dir_).set("drain-timeout", kDrainTimeout);
      branch(told, "both.");
    }
  }

  // Returns the name of a tee with both kinds of alert. The settings of jams do not apply.
  std::string describe_stops() {
    branch("readings", "ldvwindow").set("tau", values_.at("ttl"));
    line_.link("ldvf1").set("field", "stopped").set("op", "current");
    line_.link("ldvalert").set("name", "stops").set("topic", "stopped");
    line_.set("above", values_.at("stopped")).set("for", "0");
    // A vehicle is often hidden for a reading or two.
    line_.set("clear-below", "0.001").set("clear-for", "20").set("state-dir", state_dir_);
    line_.link("funnel").set("name", "either").link("tee").set("name", "told");
    branch("alerts", "either.");
    return "told";
  }

  LaunchLine& branch(const std::string& tee, const std::string& element) {
    line_.add(tee + '.').link("queue").set("max-size-time", "0");
    line_.set("max-size-buffers", kMostQueuedBuffers);
    return link(element);
  }

  LaunchLine& link(const std::string& element) {
    line_.add("!");
    return add(element);
  }

  LaunchLine& add(const std::string& element) {
    line_.add(element);
    for (const Setting& setting : all_settings()) {
      if (element_of(setting) != element) continue;
      const std::size_t dot = setting.target.find('.');
      line_.set(dot == std::string::npos ? setting.name : setting.target.substr(dot + 1),
                value_or(values_, setting.name.c_str()));
    }
    return line_;
  }

  Values values_;
  std::string state_dir_;
  LaunchLine line_;
};

}  // namespace

Values with_defaults(Values values) {
  check(values);
  values.try_emplace("state-dir",
                     default_state_dir(value_or(values, "catalog") + value_or(values, "uri")));
  // A camera may repeat its picture for minutes, and then gives no reading.
  const double interval = parse_number(value_or(values, "interval")).value_or(0);
  // A camera stays on the dashboard from one poll to the next.
  if (3 * interval > 3600) values.try_emplace("max-ttl", to_text(std::min(3 * interval, 1e9)));
  values.insert({{"overrides", values["state-dir"] + "/overrides.json"},
                 {"start-time", "auto"},
                 {"f1", "moving-average:3"},
                 {"ttl", to_text(std::clamp(3 * interval, 600.0, 1e9))},
                 {"preset", preset_for(values)},
                 {"dashboard-uri", dashboard_uri(values)},
                 {"attach-picture", "true"},
                 {"mqtt-topic", "ldv/{topic}/{source}"},
                 {"home-assistant", "true"}});
  return values;
}

LaunchLine describe_job(const Values& values) { return Job(values).describe(); }

// One folder for each set of cameras, whatever their password is.
std::string default_state_dir(const std::string& cameras) {
  if (const char* given = g_getenv("STATE_DIRECTORY")) return given;  // By systemd.
  const auto digest =
      own(g_compute_checksum_for_string(G_CHECKSUM_SHA256, http::redact(cameras).c_str(), -1));
  return state_home() + '/' + std::string(digest.get(), 12);
}

}  // namespace ldv::tools::watch
