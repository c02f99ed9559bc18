// Does what a message to an e-mail broker asks.
#pragma once

#include <string_view>

#include "channel/mail/mailing_list.h"

namespace ldv::channel::mail {

// Is called in a transaction. No answer goes to a program, or to a reply that asks for nothing, so
// that two programs cannot keep each other busy.
void obey(MailingList& list, std::string_view message, Time now);

}  // namespace ldv::channel::mail
