// Pieces of pipelines that film the simulated road, and what comes out of them.
#pragma once

#include <string>
#include <vector>

#include "tests/support/pipeline.h"
#include "view/readings.h"

namespace ldv::test {

inline constexpr const char* kJam = "density=0.9 speed=6";

// "ldvroadsrc ... ! caps ! ", at five frames a second unless `caps` says otherwise.
std::string film(int frames, const std::string& properties = "",
                 const std::string& caps = "width=320,height=240,framerate=5/1");
// An appsink called `out` that takes readings alone.
inline const std::string kReadingsSink =
    " ! appsink name=out sync=false caps=application/x-ldv-readings ";

struct Heard {
  std::string source;
  double time = 0;
  double value = 0;
  std::string status;
  std::string level;
};

// Plays, and gives all that reaches `out`.
std::vector<Heard> readings_of(Pipeline& pipeline);
std::vector<Heard> readings_of(const std::string& description);
std::vector<double> times_of(const std::vector<Heard>& readings);

}  // namespace ldv::test
