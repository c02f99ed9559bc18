#include "tools/watch/settings.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/error.h"
#include "core/text.h"
#include "format/record.h"
#include "format/time/duration.h"
#include "format/time/times.h"
#include "http/url.h"
#include "tools/camera_arguments.h"
#include "tools/watch/authorities.h"

namespace ldv::tools::watch {
namespace {

using enum Setting::Kind;

// The flags of `ldv cameras`.
std::vector<Setting> camera_settings() {
  std::vector<Setting> settings;
  camera::Options options;
  for (const Argument& argument : camera_arguments(options)) {
    if (!argument.name.starts_with("--")) continue;
    const std::string name = argument.name.substr(2, argument.name.find(',') - 2);
    Setting::Kind kind = name == "overrides" || name == "ca-file" ? kPath : kText;
    if (std::holds_alternative<double*>(argument.target)) kind = kPeriod;
    if (std::holds_alternative<bool*>(argument.target)) kind = kSwitch;
    settings.push_back({name, kind, "ldvcamsrc", argument.help, argument.variable});
  }
  return settings;
}

std::vector<Setting> make_settings() {
  std::vector<Setting> settings = {
      {"catalog", kPath, "ldvcamsrc",
       "The cameras: a catalogue's file or URL, or an authority's name"},
      {"uri", kPath, "ldvcamsrc",
       "One camera, instead: its URL, a video, or a folder of either stills or videos"},
      {"start-time", kText, "ldvcamsrc",
       "When videos begin, as in 2026-03-02T08:00 (default: auto, by name or container)"},
      {"interval", kPeriod, "ldvcamsrc", "Between polls of a camera (default: 30s)"},
      {"sample", kDuration, "ldvcamsrc",
       "How much of a stream a poll reads (default: 5s; 0 is one key frame)"},
      {"sample-above", kNumber, "ldvcamsrc",
       "Read only a key frame while a camera's value is at most this"},
      {"reload", kPeriod, "ldvcamsrc", "Between fetches of a catalogue (default: two intervals)"},
      {"frozen-after", kPeriod, "ldvcongestion",
       "How long a picture may stay the same (default: 10m)"},
      {"zones", kText, "ldvcongestion",
       "Carriageways, as \"north:x,y,x,y,x,y;south:...\", or auto"},
      {"distances", kText, "ldvcongestion",
       "For speeds: the metres of a zone's sides, as north:7,50,7,50"},
      {"mask", kPath, "ldvcongestion", "A picture that is non-zero on the road"},
      {"model", kPath, "ldvcongestion", "builtin (the default), none, or a file of scripts/train"},
      {"state-dir", kPath, "", "Keeps what is learned, and open alerts", "LDV_STATE_DIR"},
      {"timezone", kZone, "ldvbaseline",
       "The cameras', for what is usual (default: the system's) and for times in names (UTC)"},

      {"host", kText, "ldvserversink", "The dashboard's address (default: 127.0.0.1)"},
      {"port", kPort, "ldvserversink", "Its port (default: 8080; 0 is any that is free)"},
      {"token", kText, "ldvserversink", "A secret that its clients must send", "LDV_TOKEN"},
      {"public", kSwitch, "ldvserversink", "Let anyone read the dashboard"},
      {"tiles", kText, "ldvserversink", "The map's background, as https://host/{z}/{x}/{y}.png"},
      {"tiles-credit", kText, "ldvserversink", "The credit that the map shows for it"},
      {"max-ttl", kPeriod, "ldvserversink",
       "How far back the dashboard's views reach (default: 1h)"},

      {"alerts", kSwitch, "", "Print alerts as JSON lines"},
      {"above", kNumber, "ldvalert", "Raise an alert for a value over this (default: 0.65)"},
      {"for", kDuration, "ldvalert", "How long it must stay over (default: 5m)"},
      {"clear-below", kNumber, "ldvalert", "Clear it for a value under this (default: 0.5)"},
      {"clear-for", kDuration, "ldvalert", "How long it must stay under (default: 2m)"},
      {"field", kMeasure, "ldvf1",
       "What alerts go by: value (the default), or excess over the usual"},
      {"f1", kText, "ldvf1.op", "How it is smoothed for alerts (default: moving-average:3)"},
      {"ttl", kPeriod, "ldvwindow",
       "How long a reading counts for alerts (default: 10m, or three intervals)"},
      {"stopped", kPeriod, "", "Also alert when a vehicle in video has stood for this long"},

      {"webhook", kAddress, "ldvwebhooksink.uri", "POST alerts to this address", "LDV_WEBHOOK"},
      {"preset", kText, "ldvwebhooksink",
       "slack, discord, ntfy, telegram, teams or none (default: by the address)"},
      {"template", kText, "ldvwebhooksink", "The body, with fields as in \"Jam at {name}\""},
      {"clear-template", kText, "ldvwebhooksink", "The body when a jam has cleared"},
      {"no-data-template", kText, "ldvwebhooksink", "The body when a jammed camera fails"},
      {"stopped-template", kText, "ldvwebhooksink", "The body for a stopped vehicle"},
      {"webhook-headers", kText, "ldvwebhooksink.headers", "As \"Name: value | Name: value\""},
      {"webhook-ca-file", kPath, "ldvwebhooksink.ca-file", "A PEM file of authorities to trust"},
      {"attach-picture", kSwitch, "ldvwebhooksink",
       "Send a jam's picture to Discord, ntfy or Telegram (the default)"},
      {"dashboard-uri", kText, "", "The dashboard's address as others reach it, for links"},

      {"mqtt", kText, "ldvmqttsink.uri", "Publish to mqtt://user:password@host", "LDV_MQTT"},
      {"mqtt-topic", kText, "ldvmqttsink.topic", "Where (default: ldv/{topic}/{source})"},
      {"mqtt-ca-file", kPath, "ldvmqttsink.ca-file", "A PEM file of authorities to trust"},
      {"home-assistant", kSwitch, "ldvmqttsink", "Announce the cameras to it (the default)"},

      {"history", kPath, "ldvstoresink.database", "Keep every reading and jam in this SQLite file"},
      {"retention", kRetention, "ldvstoresink", "For how long, as in 90d (default: for ever)"},
  };
  const std::vector<Setting> cameras = camera_settings();
  settings.insert(settings.begin() + 2, cameras.begin(), cameras.end());
  return settings;
}

std::string absolute(const std::string& path, const std::string& base) {
  if (path.find("://") != std::string::npos) return path;
  return std::filesystem::absolute(std::filesystem::path(base) / path).string();
}

}  // namespace

std::string Setting::read(const std::string& label, const std::string& text,
                          const std::string& base) const {
  const auto require = [&](bool holds, const char* what) {
    if (holds) return;
    throw Error(Error::Kind::kSetting, label + " " + format::excerpt(text) + " is no " + what);
  };
  const double number = parse_number(text).value_or(NAN);
  switch (kind) {
    case kPath:
      if (name == "catalog" && names_an_authority(text, base)) return text;
      return name == "model" && is_any(text, {"builtin", "none"}) ? text : absolute(text, base);
    case kNumber:
      require(std::isfinite(number), "number. Write it as in 0.65.");
      return to_text(number);
    case kPort:
      require(number >= 0 && number <= 65'535 && number == std::floor(number),
              "port. Give a whole number up to 65535.");
      return to_text(number);
    case kDuration:
    case kPeriod: {
      const Time duration = format::read_duration(label, text, kind == kDuration);
      require(kind == kDuration || duration >= kSecond / 1000, "duration of at least 0.001 s.");
      return to_text(to_seconds(duration));
    }
    case kRetention:
      // What it removes is gone, and 30 more likely means days than seconds.
      require(!(number > 0 && number < 3600), "duration with a unit. Write it as in 30d.");
      return to_text(to_seconds(format::read_duration(label, text, true)));
    case kAddress:
      // Its path may be a password, so it is not quoted.
      if (text.empty() || http::Url::parse(text).is_http()) break;
      throw Error(Error::Kind::kSetting, label + " must start with https:// or http://.");
    case kMeasure:
      require(text == "value" || text == "excess" || text == "occupancy" || text == "motion",
              "measure of a camera. Choose value, excess, occupancy or motion.");
      break;
    case kZone:
      static_cast<void>(format::TimeReader(text));
      break;
    case kSwitch:
      require(text == "true" || text == "false", "switch. Write true or false.");
      break;
    case kText:
      break;
  }
  return text;
}

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> settings = make_settings();
  return settings;
}

const Setting* find_setting(std::string_view name) {
  const auto found = std::ranges::find(all_settings(), name, &Setting::name);
  return found == all_settings().end() ? nullptr : &*found;
}

}  // namespace ldv::tools::watch
