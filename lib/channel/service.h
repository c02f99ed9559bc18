// `ldv channels`: a thread for each feed, channel and broker, so that none holds up another.
#pragma once

#include <stop_token>
#include <string>

#include "channel/partition.h"
#include "channel/reporter.h"
#include "core/time.h"

namespace ldv::channel {

struct ServiceOptions {
  std::string database;
  double time_limit = 10;  // Seconds, for one query.
  Partition partition;
};

// Follows what `ldv sql` declares and drops meanwhile. Throws only if it cannot start.
void serve(const ServiceOptions& options, const Log& log, const std::stop_token& stop);

// Runs each channel once, and delivers. False if a channel or a broker has failed.
bool run_once(const ServiceOptions& options, const Log& log, const std::stop_token& stop);

}  // namespace ldv::channel
