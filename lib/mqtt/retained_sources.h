// The sources that a broker retains messages of, and when it is time to take them off it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/departures.h"

namespace ldv::mqtt {

// Times are steady, and only the time for which it has run counts as silence.
class RetainedSources {
 public:
  struct Gone {
    std::string source;
    std::set<std::string> topics;
  };

  // Unless `silence_counts`, only cameras that have left their catalogue ever go.
  explicit RetainedSources(bool silence_counts) : silence_counts_(silence_counts) {}

  // `topic` is the source's alone, or empty.
  void note_heard(std::string_view source, const std::string& topic, Time now);
  // Of a camera, with its zones.
  void note_departure(const std::string& camera);
  std::vector<Gone> take_gone(Time now);

  // Differs once a source or a topic has come or gone.
  std::uint64_t revision() const { return revision_; }
  std::string save(Time now) const;
  // Throws, and changes nothing, if the bytes are damaged or of another version.
  void load(std::string_view bytes, Time now);

 private:
  struct Source {
    std::set<std::string> topics;
    Time heard = 0;
  };
  using Table = std::map<std::string, Source, std::less<>>;

  void let_go(Table::iterator source);

  bool silence_counts_;
  Table sources_;
  Departures departures_;
  std::vector<Gone> gone_;
  Time sweep_at_ = kNoTime;
  std::uint64_t revision_ = 0;
};

}  // namespace ldv::mqtt
