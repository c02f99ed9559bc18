// The settings of `ldv watch`, which are its flags and the keys of its TOML file alike.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace ldv::tools::watch {

struct Setting {
  enum class Kind {
    kText,
    kPath,
    kAddress,
    kNumber,
    kPort,
    kDuration,
    kPeriod,
    kRetention,
    kZone,
    kSwitch,
    kMeasure
  };

  std::string name;
  Kind kind = Kind::kText;
  // The element that it goes to, as "ldvalert", or as "ldvmqttsink.uri" if the property has another
  // name.
  std::string target;
  std::string help;
  std::string variable;  // Of the environment, which may give it instead.

  // `text` as the property takes it: a duration in seconds, a path made absolute from the folder
  // `base`. Throws an error that calls the setting `label`.
  std::string read(const std::string& label, const std::string& text,
                   const std::string& base) const;
};

const std::vector<Setting>& all_settings();
// Null if there is none.
const Setting* find_setting(std::string_view name);

// What has been set, by name, as Setting::read() gives it.
using Values = std::map<std::string, std::string, std::less<>>;

inline std::string value_or(const Values& values, const char* name, const char* unset = "") {
  const auto found = values.find(name);
  return found == values.end() ? unset : found->second;
}

}  // namespace ldv::tools::watch
