// Takes an e-mail broker's results and answers to its SMTP server.
#pragma once

#include "channel/courier.h"
#include "channel/reporter.h"

namespace ldv::channel::mail {

// Answers go before results. A mail that the server refuses waits, and holds up no other.
// `time_limit` is for one subscriber's query.
std::unique_ptr<Courier> make_mailer(const std::string& path, const Broker& broker, Time time_limit,
                                     Reporter& reporter, std::stop_token stop);

}  // namespace ldv::channel::mail
