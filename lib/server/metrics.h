// The server's state in the text format of Prometheus.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "server/hub.h"

namespace ldv::server {

struct Traffic {
  std::size_t clients = 0;                     // Of event streams.
  std::map<unsigned, std::uint64_t> requests;  // By status code.
};

std::string metrics_of(Hub& hub, const Traffic& traffic, const Tally& tally);

}  // namespace ldv::server
