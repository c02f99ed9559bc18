#include "tools/watch/toml_file.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "format/record.h"
#include "tools/toml_reader.h"

namespace ldv::tools::watch {
namespace {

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

const Setting& setting_for(const TomlReader& file, const std::string& key, const toml::node& node) {
  if (node.is_table()) {
    file.fail(node,
              "there is no table [" + key + "]. Write each key on its own, as its flag is called.");
  }
  const Setting* setting = find_setting(key);
  if (setting == nullptr)
    file.fail(node, "there is no key " + format::excerpt(key) + ". " + way_out(key));
  if (node.is_boolean() && setting->kind != Setting::Kind::kSwitch) {
    file.fail(node, key + " is no switch. " + setting->help + '.');
  }
  return *setting;
}

}  // namespace

Values read_toml_file(const std::string& path) {
  const TomlReader file(path, "the settings file");
  Values values;
  for (const auto& [name, node] : file.root()) {
    const std::string key(name.str());
    const Setting& setting = setting_for(file, key, node);
    const std::string text = file.text_of(key, node);
    try {
      if (!text.empty()) values[key] = setting.read(key, text, file.folder());
    } catch (const Error& error) {
      file.fail(node, error.what());
    }
  }
  return values;
}

}  // namespace ldv::tools::watch
