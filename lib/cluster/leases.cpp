#include "cluster/leases.h"

#include <algorithm>

#include "cluster/keys.h"
#include "core/error.h"
#include "format/json/json_document.h"
#include "format/json/json_writer.h"

namespace ldv::cluster {
namespace {

using Renewals = std::map<std::string, std::uint64_t>;

constexpr Time kHandOver = 2 * Leases::kRenewEvery;

// {"version":1,"workers":{"NAME":RENEWALS}}
Renewals read_record(std::string_view record) {
  Renewals renewals;
  if (record.empty()) return renewals;
  const format::Node root = format::read_json(record);
  const format::Node* version = root.child("version");
  if (version == nullptr || version->text != "1") {
    throw Error(Error::Kind::kInput,
                "the group's leases are not of version 1. Upgrade " PACKAGE ".");
  }
  if (const format::Node* workers = root.child("workers")) {
    for (const format::Node& worker : workers->children) {
      renewals[worker.name] =
          static_cast<std::uint64_t>(std::abs(parse_number(worker.text).value_or(0)));
    }
  }
  return renewals;
}

std::string write_record(const Renewals& renewals) {
  format::Json workers = format::Json::object();
  for (const auto& [worker, count] : renewals) workers.add(worker, count);
  return format::Json::object().add("version", 1).add("workers", workers).text();
}

}  // namespace

Share::Share(const std::string& self, const std::vector<std::string>& workers)
    : self_(hash_of(self)) {
  for (const std::string& worker : workers) workers_.push_back(hash_of(worker));
}

// Rendezvous hashing.
bool Share::holds(std::string_view key) const {
  const std::uint64_t own = hash_of(key, self_);
  return !workers_.empty() &&
         std::ranges::none_of(workers_, [&](auto worker) { return hash_of(key, worker) > own; });
}

std::string Leases::renew(std::string_view record) {
  proposed_ = read_record(record);
  std::erase_if(proposed_, [&](const auto& entry) {
    const auto known = workers_.find(entry.first);
    return known != workers_.end() && known->second.renewals == entry.second &&
           known->second.silent_for >= kLease;
  });
  ++proposed_[self_];
  return write_record(proposed_);
}

void Leases::stored(Time now) {
  // While we could not write, as in an election, the others may not have been able to either.
  const Time passed = stored_at_ == kNoTime ? 0 : std::min(now - stored_at_, 2 * kRenewEvery);
  std::map<std::string, Other> workers;
  for (const auto& [worker, renewals] : proposed_) {
    const auto known = workers_.find(worker);
    const bool silent = known != workers_.end() && known->second.renewals == renewals;
    workers[worker] = {renewals, silent ? known->second.silent_for + passed : 0};
  }
  workers_ = std::move(workers);
  const bool is_new = proposed_[self_] == 1 || stored_at_ == kNoTime;
  if (is_new) holds_from_ = workers_.size() == 1 ? now : now + kHandOver;
  stored_at_ = now;
}

std::string Leases::resign(std::string_view record) const {
  Renewals renewals = read_record(record);
  renewals.erase(self_);
  return write_record(renewals);
}

Share Leases::share(Time now) const {
  if (now < holds_from_ || now >= stored_at_ + kLease - kHandOver) return {};
  std::vector<std::string> names;
  names.reserve(workers_.size());
  for (const auto& entry : workers_) names.push_back(entry.first);
  return {self_, names};
}

}  // namespace ldv::cluster
