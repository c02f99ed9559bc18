// ldv linear-road
#include <chrono>
#include <cstdio>
#include <fstream>
#include <memory>
#include <thread>

#include "core/error.h"
#include "linear_road/generator.h"
#include "tools/command.h"

namespace ldv::tools {
namespace {

constexpr unsigned kMostExpressways = 4096;
constexpr unsigned kLatestSecond = 86'400;

struct LinearRoadArguments : linear_road::Generator::Spec {
  double duration = 10'800;
  unsigned speed = 0;
  std::string history;
};

void write_history(linear_road::Generator& generator, const std::string& path,
                   std::ofstream& file) {
  for (std::int32_t vid = 0; vid < generator.vehicles() && file; ++vid) {
    std::string rows;
    generator.write_history(vid, rows);
    file << rows;
  }
  if (!file.flush()) throw Error(Error::Kind::kWrite, "cannot write \"" + path + "\".");
}

int generate(const LinearRoadArguments& request) {
  if (request.expressways < 1 || request.expressways > kMostExpressways) {
    throw Error(Error::Kind::kSetting, "--expressways must be from 1 to 4096.");
  }
  if (request.start + request.duration > kLatestSecond) {
    throw Error(Error::Kind::kSetting, "--start and --duration may add up to a day at most.");
  }
  std::ofstream history;
  if (!request.history.empty()) history.open(request.history);
  if (!history) throw Error(Error::Kind::kWrite, "cannot write \"" + request.history + "\".");

  linear_road::Generator generator(request);
  const auto began = std::chrono::steady_clock::now();
  std::string lines;
  for (int second = 0; second < request.duration; ++second) {
    lines.clear();
    generator.write_second(lines);
    if (request.speed > 0) {
      std::this_thread::sleep_until(began +
                                    std::chrono::microseconds(second * kSecond / request.speed));
    }
    std::fwrite(lines.data(), 1, lines.size(), stdout);
    if (std::fflush(stdout) != 0) return 1;
  }
  if (history.is_open()) write_history(generator, request.history, history);
  return 0;
}

}  // namespace

Command linear_road_command() {
  const auto request = std::make_shared<LinearRoadArguments>();
  return {"linear-road",
          "Write simulated traffic for the Linear Road benchmark to standard output",
          {{"--expressways", &request->expressways, "How many"},
           {"--start", &request->start, "The first second; traffic grows until second 10800"},
           {"--duration", &request->duration, "How long"},
           {"--speed", &request->speed, "Times real time; 0 is as fast as possible"},
           {"--seed", &request->seed, "The same seed gives the same traffic"},
           {"--history", &request->history, "A file for the vehicles' past tolls, written last"}},
          [request] { return generate(*request); }};
}

}  // namespace ldv::tools
