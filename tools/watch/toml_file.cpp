#include "tools/watch/toml_file.h"

#include <toml++/toml.h>
#include <algorithm>
#include <numeric>
#include <utility>

#include "camera/files.h"
#include "format/record.h"
#include "view/error.h"

namespace ldv::tools::watch {
namespace {

constexpr std::size_t kLargestFile = 1U << 20U;

// Levenshtein's.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string way_out(std::string_view key) {
  const auto distance_to = [&](const Setting& setting) {
    return distance(format::fold_name(key), format::fold_name(setting.name));
  };
  const Setting nearest = std::ranges::min(all_settings(), {}, distance_to);
  return distance_to(nearest) <= 2 ? "Did you mean \"" + nearest.name + "\"?"
                                   : "The keys are the flags that ldv watch --help lists.";
}

std::string text_of(const std::string& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* number = node.as_floating_point()) return to_text(number->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  throw Error(Error::Kind::kSetting, key + " takes one text, number or switch.");
}

void add(Values& values, const std::string& key, const toml::node& node, const std::string& base) {
  if (node.is_table()) {
    throw Error(Error::Kind::kSetting, "there is no table [" + key +
                                           "]. Write each key on its own, as its flag is called.");
  }
  const Setting* setting = find_setting(key);
  if (setting == nullptr) {
    throw Error(Error::Kind::kSetting,
                "there is no key " + format::excerpt(key) + ". " + way_out(key));
  }
  if (node.is_boolean() && setting->kind != Setting::Kind::kSwitch) {
    throw Error(Error::Kind::kSetting, key + " is no switch. " + setting->help + '.');
  }
  const std::string text = text_of(key, node);
  if (!text.empty()) values[key] = setting->read(key, text, base);
}

}  // namespace

Values read_toml_file(const std::string& path) {
  const auto error_at = [&](const toml::source_region& place, std::string_view cause) {
    return Error(
        Error::Kind::kSetting,
        '"' + path + "\", line " + std::to_string(place.begin.line) + ": " + std::string(cause));
  };
  toml::table table;
  try {
    table = toml::parse(camera::read_file(path, "the settings file", kLargestFile));
  } catch (const toml::parse_error& error) {
    throw error_at(error.source(), error.description());
  }
  Values values;
  for (const auto& [key, node] : table) {
    try {
      add(values, std::string(key.str()), node, std::filesystem::path(path).parent_path());
    } catch (const Error& error) {
      throw error_at(key.source(), error.what());
    }
  }
  return values;
}

}  // namespace ldv::tools::watch
