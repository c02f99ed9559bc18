#include "channel/mail/commands.h"

#include <absl/strings/str_split.h>

#include "channel/catalog.h"
#include "channel/mail/message.h"
#include "channel/mail/own_words.h"
#include "core/text.h"

namespace ldv::channel::mail {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kTokenSize = 32;
constexpr std::size_t kMostTokens = 50;

Words words_of(const std::string& line) {
  return absl::StrSplit(line, absl::ByAnyChar(" \t,.!:\"*"), absl::SkipEmpty());
}

bool starts_with(const Words& words, std::initializer_list<std::string_view> choices) {
  return !words.empty() && std::ranges::any_of(choices, [&](std::string_view choice) {
    return store::same_name(words[0], choice);
  });
}

Words tokens_in(std::string_view text) {
  Words tokens;
  for (std::size_t at = 0; at < text.size() && tokens.size() < kMostTokens; ++at) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789abcdef", at), text.size());
    if (end - at >= kTokenSize) tokens.emplace_back(text.substr(end - kTokenSize, kTokenSize));
    at = end;
  }
  return tokens;
}

// "Re:", "AW:", "SV:" and their like. None of our own subjects starts with so short a word.
bool has_reply_prefix(const std::string& subject) {
  return subject.find(':') < 5 && !starts_with(words_of(subject), {"help", "stop"});
}

class Conversation {
 public:
  Conversation(MailingList& list, const Incoming& message, const Address& sender, Time now)
      : list_(list),
        message_(message),
        sender_(sender),
        now_(now),
        offers_(list.offers()),
        lines_(own_lines(message.text, list.settings().from)) {}

  void answer() {
    const Words subject = words_of(message_.subject);
    const Words first = lines_.empty() ? Words() : words_of(lines_[0]);
    if (!message_.is_reply && !has_reply_prefix(message_.subject)) {
      if (!follow(subject) && !follow(first)) help();
      return;
    }
    // A reply to our description of an offer, with its fields filled in.
    const Offer* offer = find_offer(subject, subject.size() - 1);
    const auto is_given = [&](const Parameter& parameter) { return !field(parameter).empty(); };
    const bool filled_in = offer != nullptr && std::ranges::any_of(offer->parameters, is_given);
    const bool starts_with_field = filled_in && lines_[0].find_first_of(":=") != std::string::npos;
    if (!starts_with_field && follow(first)) return;
    if (filled_in) request(*offer);
  }

 private:
  // False if the words are no command.
  bool follow(const Words& words) {
    const std::size_t object = words.size() > 2 && starts_with({words[1]}, {"to", "from"}) ? 2 : 1;
    const std::size_t about = starts_with(words, {"about"}) ? 1 : 0;
    if (starts_with(words, {"yes", "confirm"})) {
      confirm();
    } else if (starts_with(words, {"unsubscribe"}) ||
               (words.size() == 1 && starts_with(words, {"stop"}))) {
      unsubscribe(object < words.size() ? words[object] : "");
    } else if (starts_with(words, {"subscribe", "update"})) {
      const Offer* offer = find_offer(words, object);
      offer == nullptr ? list_offers() : request(*offer);
    } else if (const Offer* named = find_offer(words, about);
               named != nullptr && words.size() == about + 1) {
      describe(*named, "");
    } else if (words.size() == 1 && starts_with(words, {"help"})) {
      help();
    } else if (!words.empty() && words.size() <= 2 && starts_with({words.back()}, {"channels"})) {
      list_offers();
    } else {
      return false;
    }
    return true;
  }

  const Offer* find_offer(const Words& words, std::size_t at) const {
    return at < words.size() ? find_named(offers_, words[at]) : nullptr;
  }

  // From a line "name: value" or "name = value".
  std::string field(const Parameter& parameter) const {
    for (const std::string& line : lines_) {
      const std::size_t mark = line.find_first_of(":=");
      if (mark == std::string::npos) continue;
      if (format::fold_name(line.substr(0, mark)) == format::fold_name(parameter.name)) {
        return std::string(trim(line.substr(mark + 1)));
      }
    }
    return "";
  }

  void request(const Offer& offer) {
    Arguments arguments;
    try {
      arguments = read_typed(offer, [&](const Parameter& parameter) { return field(parameter); });
    } catch (const Error& error) {
      return describe(offer, error.what());
    }
    list_.ask({sender_, offer, arguments}, now_, message_.id);
  }

  void confirm() {
    for (const std::string& token : tokens_in(message_.subject + ' ' + message_.text)) {
      const std::optional<Request> request = list_.find_request(token, now_);
      std::optional<Letter> letter = list_.confirm(token, now_);
      if (request && letter) return reply(std::move(*letter), request->address);
    }
    Letter letter{"Nothing to confirm"};
    letter.body.paragraph("That request has been confirmed already, or has lapsed.");
    reply(std::move(letter), sender_);
  }

  // `what` is a channel, or empty for all. A reply holds the token of the address that we wrote to,
  // which may forward to the sender.
  void unsubscribe(const std::string& what) {
    Address owner = sender_;
    for (const std::string& token : tokens_in(message_.subject + ' ' + message_.text)) {
      owner = list_.find_address(token).value_or(owner);
    }
    const std::vector<Subscription> all = list_.subscriptions(owner);
    const bool names_one =
        find_named(offers_, what) != nullptr || std::ranges::any_of(all, [&](const auto& one) {
          return store::same_name(one.channel, what);
        });
    Letter letter{"Unsubscribed"};
    for (const Subscription& subscription : all) {
      if (names_one && !store::same_name(subscription.channel, what)) continue;
      list_.unsubscribe(owner, subscription.id);
      letter.body.paragraph("You no longer get " + subscription.summary() + ".");
    }
    if (!names_one) list_.unsubscribe_all(owner);
    if (letter.body.text().empty()) letter.body.paragraph("You had no such subscription.");
    reply(std::move(letter), owner);
  }

  void describe(const Offer& offer, const std::string& fault) {
    Letter letter{"About " + offer.name};
    std::string form = (offer.is_channel() ? "Subscribe " : "Update ") + offer.name;
    std::string hints;
    for (const Parameter& parameter : offer.parameters) {
      form += '\n' + parameter.name + ':';
      if (hint_for(parameter).empty()) continue;
      hints.append((hints.empty() ? "" : " ") + parameter.name + " is ")
          .append(hint_for(parameter)) += '.';
    }
    letter.body.paragraph(fault).paragraph(offer.description);
    letter.body.paragraph("Reply with these lines, and put a value after each colon.")
        .lines(form)
        .paragraph(hints);
    if (const std::string& site = list_.settings().site; !site.empty()) {
      letter.body.link("Or use the form", site + '/' + offer.path());
    }
    reply(std::move(letter), sender_);
  }

  void list_offers() {
    Letter letter{"What you can subscribe to"};
    letter.body.paragraph("Send one of these names as the subject, to learn what it needs.");
    for (const Offer& offer : offers_) letter.body.heading(offer.name).paragraph(offer.description);
    reply(std::move(letter), sender_);
  }

  void help() {
    Letter letter{"How to use these alerts"};
    letter.body.paragraph("Send one of these as the subject of a message.")
        .lines(
            "\"All channels\" lists what you can subscribe to.\n"
            "\"About NAME\" says what one of them needs.\n"
            "\"Subscribe NAME\" subscribes, with a line \"name: value\" for each thing it needs.\n"
            "\"Unsubscribe NAME\" ends that, and \"Unsubscribe\" ends everything.");
    reply(std::move(letter), sender_);
  }

  void reply(Letter letter, const Address& to) {
    letter.in_reply_to = message_.id;
    list_.answer(to, std::move(letter), now_);
  }

  MailingList& list_;
  const Incoming& message_;
  const Address& sender_;
  Time now_;
  std::vector<Offer> offers_;
  std::vector<std::string> lines_;
};

}  // namespace

void obey(MailingList& list, std::string_view message, Time now) {
  const Incoming incoming = read_message(message);
  if (incoming.from && !incoming.is_automatic) {
    if (store::same_name(incoming.from->address, list.settings().from)) return;
    return Conversation(list, incoming, list.address(incoming.from->address, now), now).answer();
  }
  // A bounce quotes our headers, and a mail program's own button sends our List-Unsubscribe.
  const bool leaves = starts_with(words_of(incoming.subject), {"unsubscribe"});
  if (!leaves && !incoming.reports_no_such_address) return;
  for (const std::string& token : tokens_in(leaves ? incoming.subject : message)) {
    if (const auto address = list.find_address(token)) {
      leaves ? list.unsubscribe_all(*address) : list.suspend(*address);
    }
  }
}

}  // namespace ldv::channel::mail
