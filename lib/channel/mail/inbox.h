// Reads the requests that people mail to a broker.
#pragma once

#include "channel/mail/mailing_list.h"
#include "channel/mail/transport.h"

namespace ldv::channel::mail {

// A message is marked as answered after what it asks is committed. None is deleted.
class Inbox {
 public:
  Inbox(const std::string& path, const Broker& broker, std::stop_token stop);

  // Reads some, and returns how many.
  std::size_t read(Time now);

 private:
  store::Database database_;
  MailingList list_;
  MailServer server_;
  std::uint32_t last_first_ = 0;  // The first message of the last reading.
};

}  // namespace ldv::channel::mail
