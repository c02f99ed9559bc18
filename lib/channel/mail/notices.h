// Results on their way from the outbox to a mail. All that wait for an address share one.
#pragma once

#include <set>

#include "channel/mail/digests.h"
#include "channel/mail/mailing_list.h"

namespace ldv::channel::mail {

// A notice says that one run had results for one subscription. These are called outside any
// transaction, and return false if there was nothing to do.
class Notices {
 public:
  // `time_limit` is for one subscriber's query.
  Notices(MailingList& list, Time time_limit, Warn warn, std::stop_token stop = {});

  // Makes a notice for each subscription in the oldest batch whose address is confirmed.
  bool file_next_batch();
  // For some of the addresses that may be sent results now.
  bool write_mails(Time now);

 private:
  struct Waiting;
  struct Draft;

  std::vector<Waiting> waiting_for(const form::Offers& offers, std::int64_t address);
  void write_mail(const form::Offers& offers, std::span<const Waiting> all, Time now);
  std::int64_t add_subscription(const form::Offer& offer, const Waiting& waiting, Draft& draft,
                                Time now);
  void add_digest(const Waiting& waiting, Draft& draft, Time now);
  std::int64_t add_runs(const Waiting& waiting, Draft& draft);
  void add_results(std::string_view json, Draft& draft);

  MailingList& list_;
  store::Database& database_;
  Warn warn_;
  Digester digester_;
  std::set<std::int64_t> warned_of_;  // Channels with subscriptions of unknown origin.
};

}  // namespace ldv::channel::mail
