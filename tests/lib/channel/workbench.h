// A scratch database, with `ldv sql` and the channels' runners at hand.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "channel/runner.h"
#include "channel/session.h"

namespace ldv::channel {

class Workbench {
 public:
  // For each subscription, the JSON of its rows.
  using Results = std::map<std::string, std::vector<std::string>>;

  explicit Workbench(const std::string& name = "channels.db");

  // The rows, with spaces between.
  std::string sql(const std::string& statements);
  // The id of a new subscription on the broker B. `call` is as in "Near(1, 2)".
  std::string subscribe(const std::string& call);
  std::unique_ptr<Runner> make_runner(const std::string& channel, Time time_limit = 60 * kSecond);
  RunReport run(const std::string& channel);
  // Empties the outbox.
  Results take_results();

  std::string path;
  std::vector<std::string> warnings;
  Time now = 1'800'000'000 * kSecond;

 private:
  std::string rows_;
  Session session_;
  std::map<std::string, std::unique_ptr<Runner>> runners_;
};

inline constexpr const char* kJams = R"(
  CREATE TYPE Report AS OPEN {source: string, value: double};
  CREATE TYPE Camera AS CLOSED {id: string, name: string?, lat: double, lon: double};
  CREATE ACTIVE DATASET Reports(Report) PRIMARY KEY source;
  CREATE DATASET Cameras(Camera) PRIMARY KEY id;
  CREATE BROKER B AT "http://127.0.0.1:1/never-called";
)";

}  // namespace ldv::channel
