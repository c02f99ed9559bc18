// Adds to each reading what is usual for its source at that time of the week.
#pragma once

#include <string>
#include <unordered_map>

#include "alert/profile.h"
#include "core/tally.h"
#include "format/time/times.h"
#include "view/readings.h"

namespace ldv::alert {

class Baseline {
 public:
  // Beyond this, those that have been silent longest are forgotten.
  static constexpr std::size_t kMostSources = 100'000;

  // Throws if the zone is unknown.
  Baseline(const std::string& zone, Tally& tally) : zone_(zone), tally_(tally) {}

  // The same readings, with `usual` and `excess`. `now` is for those with no time; it may be
  // kNoTime.
  ReadingBatch process(const ReadingBatch& in, Time now);

  std::string save() const;
  // Throws, and changes nothing, if the bytes are damaged or of another version.
  void load(std::string_view bytes);

 private:
  struct Source {
    Profile profile;
    std::uint64_t heard = 0;
  };

  std::optional<double> observe(const Reading& reading, Time time);
  void make_room();

  format::TimeReader zone_;
  Tally& tally_;
  std::unordered_map<std::string, Source> sources_;
  std::uint64_t readings_ = 0;
  ReadingsBuilder out_;
};

}  // namespace ldv::alert
