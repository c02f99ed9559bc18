// Membership of a group of workers, kept up through a key-value bucket of NATS.
#pragma once

#include <memory>
#include <string>

#include "cluster/leases.h"
#include "cluster/server_options.h"
#include "core/tally.h"

namespace ldv::cluster {

class Group {
 public:
  // Throws if no server can be reached. A thread joins, and renews the lease.
  Group(const ServerOptions& server, const std::string& name, Tally& tally);
  // Gives the lease up, so that the others take over at once.
  ~Group();

  // As of now, from any thread. Throws a failure that will not pass.
  Share share() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ldv::cluster
