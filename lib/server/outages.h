// Since when each failing source has failed. This outlasts the source's place in the table, and
// with a state-dir a restart.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/background_job.h"
#include "core/state_file.h"
#include "core/time.h"

namespace ldv::server {

// Times are the wall clock's. For one thread at a time, which never waits for the disk.
class Outages {
 public:
  Outages() = default;
  explicit Outages(StateFile file);
  Outages(const Outages&) = delete;
  Outages& operator=(const Outages&) = delete;
  ~Outages();

  // When the outage began that a source goes on with, or kNoTime if this is a new one.
  Time since(std::string_view source, bool frozen) const;
  void note_failing(std::string_view source, Time since, bool frozen, Time now);
  void note_working(std::string_view source);
  // All that has been noted so far is of an earlier run.
  void note_restart();
  // Forgets the sources that are long gone, and starts to save what has changed.
  void keep(Time now);

 private:
  struct Outage {
    Time since = kNoTime;
    Time seen = kNoTime;  // To within a day.
    bool frozen = false;
    // After a restart the sensor takes a frozen camera's picture for a new one, once. So its first
    // good reading only puts its outage in doubt.
    bool is_of_earlier_run = false;
    bool in_doubt = false;
  };

  void load(std::string_view bytes);
  std::string save() const;

  std::map<std::string, Outage, std::less<>> outages_;
  std::optional<StateFile> file_;
  std::atomic<bool> unsaved_ = false;
  Time kept_at_ = 0;
  BackgroundJob saving_;
};

}  // namespace ldv::server
