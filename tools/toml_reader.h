// A TOML file whose errors name their line.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>

namespace ldv::tools {

class TomlReader {
 public:
  // `what` is as in "the settings file".
  TomlReader(std::string path, const char* what);

  const toml::table& root() const { return root_; }
  std::filesystem::path folder() const { return std::filesystem::path(path_).parent_path(); }
  // A text, a number or a switch, as it would be written on a command line.
  std::string text_of(std::string_view key, const toml::node& node) const;
  [[noreturn]] void fail(const toml::node& node, std::string_view cause) const {
    fail(node.source(), cause);
  }
  [[noreturn]] void fail(const toml::source_region& place, std::string_view cause) const;

 private:
  std::string path_;
  toml::table root_;
};

}  // namespace ldv::tools
