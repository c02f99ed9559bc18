// Results on their way from the outbox to a mail. All that wait for an address share one.
#pragma once

#include "channel/mail/mailing_list.h"

namespace ldv::channel::mail {

// These are called in a transaction.

// Makes a notice for each subscription in a batch whose address is confirmed.
void file_batch(store::Database& database, std::string_view batch);
// Makes a mail of an address's oldest notices.
void mail_notices(store::Database& database, MailingList& list, std::int64_t address, Time now);

}  // namespace ldv::channel::mail
