// A dataset's history as it is at one moment, and the part of it that someone has asked for.
#pragma once

#include <string>

#include "format/time/times.h"
#include "store/schema.h"

namespace ldv::store {

struct Selection {
  // In SQL, for the source's name in `column` and `source` as the parameter ?2.
  static std::string covers(const std::string& column);
  // The ids of the chosen sources, for the dataset's id as ?1.
  static std::string source_ids();

  // Either text may be empty. Errors call them `prefix` and "since" or "until".
  void read_span(const std::string& prefix, const std::string& since_text,
                 const std::string& until_text, const format::TimeReader& zone, Time now);

  std::string source;  // A camera's id covers its zones. Empty for all.
  Time since = -2 * kMaxTime;
  Time until = 2 * kMaxTime;  // Not included.
};

// It only reads, so the file may be of an earlier version.
struct Snapshot {
  // With no `name`, the dataset is the only one with mode=append, or else "readings".
  explicit Snapshot(const std::string& path, const std::string& name = {});

  Database database;
  Transaction transaction;
  Dataset dataset;
  bool has_jams_and_quarters;
};

}  // namespace ldv::store
