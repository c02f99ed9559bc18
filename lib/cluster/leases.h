// Workers that share a job, each for as long as it renews its lease.
//
// All leases are in one record, which is only ever changed by compare-and-set, so a worker whose
// write succeeds knows exactly who else is there. No clock is compared with another machine's.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace ldv::cluster {

// Which keys fall to this worker. When one comes or goes, only its own keys move.
class Share {
 public:
  Share() = default;  // Of nothing.
  Share(const std::string& self, const std::vector<std::string>& workers);

  bool holds(std::string_view key) const;
  bool operator==(const Share&) const = default;

 private:
  std::uint64_t self_ = 0;
  std::vector<std::uint64_t> workers_;
};

class Leases {
 public:
  static constexpr Time kRenewEvery = kSecond;
  static constexpr Time kLease = 15 * kSecond;

  explicit Leases(std::string self) : self_(std::move(self)) {}

  // `record` (empty at first) with our lease renewed, and without those that have run out. Throws
  // if it is not a record of ours.
  std::string renew(std::string_view record);
  // What renew() last returned has been stored.
  void stored(Time now);
  std::string resign(std::string_view record) const;

  // Nothing until the others have had time to let go, and nothing before they may take over.
  Share share(Time now) const;

 private:
  struct Other {
    std::uint64_t renewals = 0;
    Time silent_for = 0;
  };

  std::string self_;
  std::map<std::string, std::uint64_t> proposed_;
  std::map<std::string, Other> workers_;
  Time holds_from_ = kNever;
  Time stored_at_ = kNoTime;
};

}  // namespace ldv::cluster
