#include "tools/watch/authorities.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <glib.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/error.h"
#include "core/value.h"
#include "http/url.h"

namespace ldv::tools::watch {
namespace {

struct Authority {
  std::string catalog;  // With $KEY, or $D and $DD for a district.
  Values settings;
  std::string pictures;  // Where the pictures are, if the list does not say.
};

const std::map<std::string_view, Authority>& authorities() {
  static const std::map<std::string_view, Authority> all = {
      {"california",
       {"https://cwwp2.dot.ca.gov/data/d$D/cctv/cctvStatusD$DD.csv",
        {{"interval", "60"}, {"timezone", "America/Los_Angeles"}}}},
      {"finland",
       {"https://tie.digitraffic.fi/api/weathercam/v1/stations",
        {{"interval", "600"},
         {"frozen-after", "2400"},
         {"timezone", "Europe/Helsinki"},
         {"url-template", "else:$PICTURES/{presets.id}.jpg"},
         {"headers", "Digitraffic-User: gst-ldv"}},
        "https://weathercam.digitraffic.fi"}},
      {"london",
       {"https://api.tfl.gov.uk/Place/Type/JamCam",
        {{"interval", "180"}, {"frozen-after", "720"}, {"timezone", "Europe/London"}}}},
      {"new-york-state",
       {"https://511ny.org/api/getcameras?format=json&key=$KEY",
        {{"interval", "60"}, {"timezone", "America/New_York"}}}},
      {"oregon",
       {"https://www.tripcheck.com/Scripts/map/data/cctvinventory.js",
        {{"interval", "300"},
         {"frozen-after", "1200"},
         {"timezone", "America/Los_Angeles"},
         {"url-template", "$PICTURES/{filename}"}},
        "https://www.tripcheck.com/RoadCams/cams"}},
      {"singapore",
       {"https://api.data.gov.sg/v1/transport/traffic-images",
        {{"interval", "60"}, {"reload", "60"}, {"timezone", "Asia/Singapore"}}}},
      {"usa",
       {"https://raw.githubusercontent.com/AidanWelch/OpenTrafficCamMap/master/cameras/USA.json",
        {{"interval", "300"}, {"frozen-after", "1200"}, {"sample-above", "0.35"}}}},
      {"utah",
       {"https://www.udottraffic.utah.gov/api/v2/get/cameras?key=$KEY",
        {{"interval", "120"}, {"timezone", "America/Denver"}}}},
      {"virginia",
       {"https://511.vdot.virginia.gov/services/511/map/layers/map/cams",
        {{"interval", "60"}, {"timezone", "America/New_York"}}}},
      {"washington",
       {"https://wsdot.wa.gov/Traffic/api/HighwayCameras/HighwayCamerasREST.svc/"
        "GetCamerasAsJson?AccessCode=$KEY",
        {{"interval", "120"}, {"timezone", "America/Los_Angeles"}}}},
  };
  return all;
}

std::string variable_or(const char* name, const std::string& unset) {
  const char* value = g_getenv(name);
  return value != nullptr && *value != '\0' ? value : unset;
}

std::string address_of_list(const std::string& name, const std::string& form) {
  const std::string key = variable_or("KEY", "");
  if (key.empty() && form.find("$KEY") != kNowhere) {
    throw Error(Error::Kind::kSetting, name +
                                           " gives its list only to registered users. Set the "
                                           "variable KEY to the key that it gave you.");
  }
  if (form.find("$D") == kNowhere)
    return absl::StrReplaceAll(form, {{"$KEY", http::percent_encode(key)}});
  const double district = parse_number(variable_or("DISTRICT", "3")).value_or(0);
  if (district < 1 || district > 12 || district != static_cast<int>(district)) {
    throw Error(Error::Kind::kSetting,
                "the variable DISTRICT must be a whole number from 1 to 12.");
  }
  return absl::StrReplaceAll(
      form, {{"$DD", absl::StrFormat("%02.0f", district)}, {"$D", to_text(district)}});
}

}  // namespace

bool names_an_authority(std::string_view name, const std::string& base) {
  std::error_code ignored;
  return authorities().contains(name) &&
         !std::filesystem::exists(std::filesystem::path(base) / name, ignored);
}

std::string authority_names() {
  std::string names;
  for (const auto& [name, authority] : authorities())
    names.append(names.empty() ? "" : ", ").append(name);
  return names;
}

void expand_authority(Values& values) {
  // A file's path has been made absolute by now.
  const std::string name = value_or(values, "catalog");
  if (!authorities().contains(name)) return;
  const Authority& authority = authorities().at(name);
  const std::string other = variable_or("CATALOG", "");
  values["catalog"] = other.empty() ? address_of_list(name, authority.catalog)
                                    : find_setting("uri")->read("CATALOG", other, "");
  const std::string pictures = variable_or("PICTURES", authority.pictures);
  for (const auto& [setting, value] : authority.settings) {
    values.try_emplace(setting, absl::StrReplaceAll(value, {{"$PICTURES", pictures}}));
  }
  values.insert({{"reload", "3600"}, {"in-service-only", "true"}});
}

}  // namespace ldv::tools::watch
