// E-mail messages, read and written with GMime.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace ldv::channel::mail {

struct Mailbox {
  std::string name;
  std::string address;  // In ASCII, with nothing that could end a header or an SMTP command.
};

// "Name <address>" or a bare address. Nothing unless it is just one, and a good one.
std::optional<Mailbox> read_mailbox(std::string_view text);

// Whether a text starts with a status of RFC 3463 that says so of the recipient, such as 5.1.1.
bool means_no_such_address(std::string_view status);

struct Incoming {
  std::optional<Mailbox> from;
  std::string id;
  std::string subject;
  std::string text;  // In UTF-8. HTML is made into text, without what it quotes.
  bool is_reply = false;
  bool is_automatic = false;  // A program sent it: a bounce, an auto-reply, a mailing list.
  bool reports_no_such_address = false;
};

// Bytes that are no message give one from nobody.
Incoming read_message(std::string_view bytes);

struct Outgoing {
  Mailbox from;
  std::string to;
  std::string id;
  Time date = 0;
  std::string subject;
  std::string text;
  std::string html;
  std::string in_reply_to;
  std::vector<std::string> unsubscribe;  // URIs. If the first is of HTTP, a POST to it is enough.
};

// In 7 bits, with lines that end in CR LF. It is marked as automatic.
std::string write_message(const Outgoing& outgoing);

}  // namespace ldv::channel::mail
