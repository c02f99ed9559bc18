// What one subscriber is to be told now.
//
// A run decides who has news. But a mail may wait for an hour, and the rows change meanwhile. So
// when it is written, the query is run once more for that subscriber, and every row that has
// changed since the first of the waiting runs counts as new. That gives each row once, as it is
// now, in the query's own order and within its limit.
//
// This is also what keeps people's records apart. In a personal dataset, that second run sees no
// record but the subscriber's, whatever the query and its arguments ask for.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "channel/form/offers.h"
#include "channel/query/body.h"

namespace ldv::channel::mail {

struct Digest {
  std::string address;
  bool requested = false;  // Or else it may also see records that are nobody's.
  Arguments arguments;
  Marks since;

  // What came of it.
  std::string rows;  // A JSON array.
  std::size_t count = 0;
  Marks until;
  std::string failure;  // Empty unless the query has failed.
};

class Digester {
 public:
  Digester(std::string path, Time time_limit, std::stop_token stop);
  ~Digester();

  // It holds no lock meanwhile. Digests with equal marks share work, as in a run.
  void fill(const form::Offers& offers, const Channel& channel, std::span<Digest*> digests);

 private:
  class Reader;

  std::string path_;
  Time time_limit_;
  std::stop_token stop_;
  std::map<std::int64_t, std::unique_ptr<Reader>> readers_;  // By channel.
};

}  // namespace ldv::channel::mail
