#include "channel/mail/inbox.h"

#include "channel/catalog.h"
#include "channel/mail/commands.h"

namespace ldv::channel::mail {

Inbox::Inbox(const std::string& path, const Broker& broker, std::stop_token stop)
    : database_(open_durably(path)),
      list_(database_, broker),
      server_(list_.settings().inbox.value_or(http::Url()), list_.settings(), std::move(stop)) {}

std::size_t Inbox::read(Time now) {
  constexpr Time kOldest = kSecond * 86'400 * 7;
  const std::vector<std::uint32_t> uids = server_.unanswered(now - kOldest);
  if (!uids.empty() && uids[0] == last_first_) {
    throw Error(
        Error::Kind::kWrite,
        "the inbox does not keep the flag \\Answered. Give its user the right to set flags.");
  }
  for (const std::uint32_t uid : uids) {
    const std::string message = server_.fetch(uid);
    try {
      store::Transaction transaction(database_);
      obey(list_, message, now);
      transaction.commit();
    } catch (const Error& error) {
      // One that cannot be understood would stand in the way of all others for ever.
      if (error.kind() != Error::Kind::kInput) throw;
    }
    server_.mark_answered(uid);
  }
  last_first_ = uids.empty() ? 0 : uids[0];
  return uids.size();
}

}  // namespace ldv::channel::mail
