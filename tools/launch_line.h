// A pipeline as the arguments of gst-launch-1.0.
#pragma once

#include <string>
#include <vector>

namespace ldv::tools {

class LaunchLine {
 public:
  // An element, or a pad as in "name.pad".
  LaunchLine& add(const std::string& word);
  LaunchLine& link(const std::string& word) { return add("!").add(word); }
  // A property of the last element, which gets exactly `value`. An empty one is left unset. Throws
  // if it is not UTF-8.
  LaunchLine& set(const std::string& property, const std::string& value);

  const std::vector<std::string>& words() const { return words_; }
  // The whole command, for a POSIX shell.
  std::string for_shell() const;

 private:
  std::vector<std::string> words_;
};

}  // namespace ldv::tools
