#include "channel/mail/commands.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "channel/form/known_values.h"
#include "channel/form/titles.h"
#include "channel/form/typed_values.h"
#include "channel/mail/message.h"
#include "channel/mail/own_words.h"
#include "core/text.h"
#include "store/names.h"

namespace ldv::channel::mail {
namespace {

using form::Input;
using form::Offer;
using Words = std::vector<std::string>;

constexpr std::size_t kTokenSize = 32;
constexpr std::size_t kMostTokens = 50;
constexpr std::size_t kLongestTitle = 20;  // In words.
constexpr std::size_t kMostChoicesMailed = 50;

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

// How many of the words from `at` on spell the name, or its title. 0 if they do not.
std::size_t words_for(const std::string& name, const Words& words, std::size_t at) {
  std::string joined;
  for (std::size_t i = at; i < std::min(words.size(), at + kLongestTitle); ++i) {
    if (form::spells(joined += words[i], name)) return i - at + 1;
  }
  return 0;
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
        offers_(list.offers().for_anyone()),
        lines_(own_lines(message.text, list.settings().from)) {}

  void answer() {
    const Words subject = words_of(message_.subject);
    const Words first = lines_.empty() ? Words() : words_of(lines_[0]);
    if (!message_.is_reply && !has_reply_prefix(message_.subject)) {
      if (!follow(subject) && !follow(first)) help();
      return;
    }
    // A reply to our description of an offer, with its fields filled in.
    const Offer* offer = nullptr;
    for (std::size_t n = std::min(subject.size(), kLongestTitle); n > 0 && offer == nullptr; --n)
      offer = offer_ending(subject, subject.size() - n);
    const auto is_given = [&](const Input& input) { return !field(input).empty(); };
    const bool filled_in = offer != nullptr && std::ranges::any_of(offer->inputs, is_given);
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
      unsubscribe(words, object);
    } else if (starts_with(words, {"subscribe", "update"})) {
      const Offer* offer = find_offer(words, object);
      offer == nullptr ? list_offers() : request(*offer);
    } else if (const Offer* named = offer_ending(words, about)) {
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

  // Of two titles that start alike, the longer.
  const Offer* find_offer(const Words& words, std::size_t at) const {
    const auto fit = [&](const Offer& offer) {
      const std::size_t count = words_for(offer.name, words, at);
      return std::pair(count, count == 1 && store::same_name(words[at], offer.name));
    };
    const auto best = std::ranges::max_element(offers_, {}, fit);
    return best != offers_.end() && fit(*best).first > 0 ? &*best : nullptr;
  }

  const Offer* offer_ending(const Words& words, std::size_t at) const {
    const Offer* offer = find_offer(words, at);
    const bool ends = offer != nullptr && at + words_for(offer->name, words, at) == words.size();
    return ends ? offer : nullptr;
  }

  // From a line "name: value" or "name = value". The label on the form will do for the name.
  std::string field(const Input& input) const {
    for (const std::string* name : {&input.name, &input.label}) {
      for (const std::string& line : lines_) {
        const std::size_t mark = line.find_first_of(":=");
        if (mark != std::string::npos &&
            format::fold_name(line.substr(0, mark)) == format::fold_name(*name)) {
          return std::string(trim(line.substr(mark + 1)));
        }
      }
      if (input.name.find('.') != std::string::npos) break;  // Another input has its label.
    }
    return "";
  }

  void request(const Offer& offer) {
    Request asked{sender_, offer};
    // A mistake is told of by the name that its line has.
    for (Input& input : asked.offer->inputs) input.label = input.name;
    try {
      asked.arguments = form::read_typed(list_.database(), *asked.offer, [&](const Input& input) {
        return field(offer.inputs.at(&input - asked.offer->inputs.data()));
      });
      list_.check(asked);
    } catch (const form::Mistakes& mistakes) {
      return describe(offer, mistakes.what());
    }
    asked.offer = offer;
    if (list_.ask(asked, now_, message_.id) != Asked::kTooManyWaiting) return;
    Letter letter{"Not carried out"};
    letter.body.paragraph(kTooManyWaitingText);
    reply(std::move(letter), sender_);
  }

  void confirm() {
    for (const std::string& token : tokens_in(message_.subject + ' ' + message_.text)) {
      const std::optional<Request> request = list_.find_request(token, now_);
      std::optional<Letter> letter = list_.confirm(token, now_);
      if (request && letter) return reply(std::move(*letter), request->address);
    }
    Letter letter{"Nothing to confirm"};
    letter.body.paragraph("That request has lapsed, or has been discarded.");
    reply(std::move(letter), sender_);
  }

  // Ends all, unless the words from `at` on name a channel. A reply holds the token of the address
  // that we wrote to, which may forward to the sender.
  void unsubscribe(const Words& words, std::size_t at) {
    Address owner = sender_;
    for (const std::string& token : tokens_in(message_.subject + ' ' + message_.text)) {
      owner = list_.find_address(token).value_or(owner);
    }
    const std::vector<Subscription> all = list_.subscriptions(owner);
    const Offer* offer = find_offer(words, at);
    std::string what = offer == nullptr ? "" : offer->name;
    for (const Subscription& one : all) {
      if (words_for(one.channel, words, at) > words_for(what, words, at)) what = one.channel;
    }
    const bool names_one = !what.empty();
    Letter letter{"Unsubscribed"};
    for (const Subscription& subscription : all) {
      if (names_one && !store::same_name(subscription.channel, what)) continue;
      list_.unsubscribe(owner, subscription.id);
      letter.body.paragraph("You no longer get " + subscription.summary + ".");
    }
    if (!names_one) list_.unsubscribe_all(owner);
    if (letter.body.text().empty()) letter.body.paragraph("You had no such subscription.");
    reply(std::move(letter), owner);
  }

  // What its value must be, as a sentence. Empty if anything will do.
  std::string advice_on(const Input& input) const {
    Words labels;
    for (const form::Choice& choice : form::KnownValues(list_.database(), input).choices())
      labels.push_back(choice.label);
    if (labels.empty() || labels.size() > kMostChoicesMailed) {
      const std::string hint(form::hint_for(input));
      return hint.empty() ? "" : input.name + " is " + hint + ".";
    }
    return input.name + " is one of these: " + absl::StrJoin(labels, "; ") +
           ". To wait for another, put it in double quotes.";
  }

  void describe(const Offer& offer, const std::string& fault) {
    Letter letter{"About " + offer.title};
    std::string lines = (offer.is_channel() ? "Subscribe " : "Update ") + offer.name;
    Words of_record;
    for (const Input& input : offer.inputs) {
      if (!input.is_asked()) continue;
      lines += '\n' + input.name + ':';
      if (offer.is_channel() && !input.is_parameter()) of_record.push_back(input.name);
    }
    letter.body.paragraph(fault).paragraph(offer.description);
    letter.body.paragraph("Reply with these lines, and put a value after each colon.").lines(lines);
    for (const Input& input : offer.inputs) {
      if (input.is_asked()) letter.body.paragraph(advice_on(input));
    }
    if (!of_record.empty()) {
      letter.body.paragraph("If you have given them before, you may leave out " +
                            absl::StrJoin(of_record, ", ") + ".");
    }
    if (const std::string& site = list_.settings().site; !site.empty()) {
      letter.body.link("Or use the form", site + '/' + offer.path());
    }
    reply(std::move(letter), sender_);
  }

  void list_offers() {
    Letter letter{"What you can subscribe to"};
    letter.body.paragraph("Send one of these names as the subject, to learn what it needs.");
    for (const Offer& offer : offers_)
      letter.body.heading(offer.title).paragraph(offer.description);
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
