#include "channel/site/publishing.h"

#include <absl/strings/substitute.h>

#include "channel/catalog.h"
#include "channel/form/known_values.h"
#include "channel/form/typed_values.h"

namespace ldv::channel::site {
namespace {

using absl::Substitute;
using form::Input;
using mail::escape_html;

constexpr Time kSignInLife = 12 * kHour;
constexpr const char* kRemoveField = "ldv-remove";

// As its input holds it. SQLite keeps a boolean as a number.
std::string text_for(const Input& input, const store::Cell& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  const bool is_flag = input.kind == Input::Kind::kFlag && whole != nullptr;
  return form::cell_text(is_flag ? store::Cell(*whole != 0) : value);
}

bool has_key_of(const form::Offer& offer, const Arguments& record, const Filling& filling) {
  for (std::size_t i = 0; i < record.size(); ++i) {
    const Input& input = offer.inputs[i];
    if (input.is_key() && text_for(input, record[i]) != filling.typed(input)) return false;
  }
  return true;
}

std::string status_line(const std::string& text) {
  return "<p role=\"status\">" + escape_html(text) + "</p>\n";
}

}  // namespace

Publishing::Publishing(mail::MailingList& list, Time now)
    : list_(list),
      database_(list.database()),
      now_(now),
      offers_(list.offers()),
      publications_(offers_.for_publishers()) {}

Page Publishing::answer(std::string_view path, bool posts, http::Query& fields) {
  if (publications_.empty()) return missing_page();
  if (path.empty()) return sign_in(posts, fields);
  const std::size_t slash = path.find('/');
  if (!resume(path.substr(0, slash))) {
    return {"Please sign in again",
            paragraph("This link has lapsed, or has been cut short. Nothing was changed.") +
                Substitute("<p><a href=\"$0../publish\">Get a new link</a></p>\n",
                           slash == kNowhere ? "" : "../"),
            http::kForbidden};
  }
  if (slash != kNowhere) {
    const form::Offer* offer =
        find_named(publications_, http::percent_decode(path.substr(slash + 1)));
    return offer == nullptr ? missing_page() : edit(*offer, posts, fields);
  }
  if (!posts) return overview("./", "");
  store::Statement(database_,
                   "DELETE FROM ldv_sign_ins "
                   "WHERE address = (SELECT address FROM ldv_sign_ins WHERE token = ?)")
      .with(token_)
      .run();
  return notice_page(http::kOk, "Signed out", "The links that you were sent work no more.");
}

Page Publishing::sign_in(bool posts, http::Query& fields) {
  Filling filling({}, fields);
  try {
    if (posts) {
      const mail::Address address = list_.address(filling.values[kAddressField], now_);
      if (!form::lists(list_.settings().publishers, address.text)) {
        throw form::Mistakes(address.text +
                             " is not one of the publishers. The site's operator can add it.");
      }
      const std::string token = random_token();
      mail::Letter letter{"Your link for publishing"};
      letter.body.link("Sign in", list_.settings().site + "/publish/" + token)
          .paragraph(
              "Whoever has this link can change your records, for 12 hours or until you sign out. "
              "If you did not ask for it, do nothing.");
      if (!list_.answer(address, std::move(letter), now_))
        return unsent_page(mail::Asked::kTooManyMails);
      store::Statement(database_, "INSERT INTO ldv_sign_ins VALUES (?, ?, ?)")
          .with(token, address.id, now_ + kSignInLife)
          .run();
      return notice_page(http::kOk, "Check your mail",
                         "A link to your records is being sent to " + address.text + ".");
    }
  } catch (const form::Mistakes& mistakes) {
    filling.mistakes = {{kAddressField, mistakes.what()}};
  }
  return form_page("For publishers", paragraph("You sign in with a link that is mailed to you."),
                   mistakes_of(filling), address_input(filling), "Send me a link");
}

// The link of an address that has been taken off the list works no more.
bool Publishing::resume(std::string_view token) {
  const auto id = store::Statement(
                      database_, "SELECT address FROM ldv_sign_ins WHERE token = ? AND expires > ?")
                      .with(token, now_)
                      .run();
  const std::optional<mail::Address> address = id ? list_.find_address(*id) : std::nullopt;
  if (!address || !form::lists(list_.settings().publishers, address->text)) return false;
  token_ = token;
  publisher_ = address->text;
  return true;
}

Page Publishing::edit(const form::Offer& offer, bool posts, http::Query& fields) {
  const bool removes = posts && !posted_value(fields, kRemoveField).empty();
  Filling filling(offer, fields);
  const std::vector<Arguments> own = records().list(offer);
  const auto record = std::ranges::find_if(
      own, [&](const Arguments& one) { return has_key_of(offer, one, filling); });
  filling.keys_are_fixed = record != own.end();
  try {
    if (removes && record == own.end())
      throw form::Mistakes("You have no such record. It may have been removed already.");
    if (removes) {
      records().remove(offer, *record, publications_);
      return overview("../", status_line("It has been removed."));
    }
    if (posts) {
      const auto typed = std::bind_front(&Filling::typed, &filling);
      records().keep(offer, form::read_typed(database_, offer, typed, publisher_));
      return overview("../", status_line("It has been published."));
    }
  } catch (const form::Mistakes& mistakes) {
    filling.mistakes = mistakes.all();
    if (removes)
      return {"Your records", overview("../", mistakes_of(filling)).html, http::kConflict};
  }
  for (std::size_t i = 0; i < offer.inputs.size() && !posts; ++i) {
    const Input& input = offer.inputs[i];
    if (record != own.end()) {
      filling.values[input.name] = text_for(input, record->at(i));
    } else if (input.origin == Input::Origin::kMadeUp) {
      filling.values[input.name] = form::cell_text(form::make_up_key(input));
    }
  }
  return form_page(
      (filling.keys_are_fixed ? "Change in " : "Add to ") + offer.title,
      "<p><a href=\"../" + token_ + "\">Back to your records</a></p>\n", mistakes_of(filling),
      InputWriter(database_, list_.settings(), offers_, filling, publisher_).write(offer),
      "Publish");
}

// `folder` leads from the page to publish/.
Page Publishing::overview(const std::string& folder, const std::string& above) {
  std::string html = above + paragraph("You are signed in as " + publisher_ + ".");
  for (const form::Offer& offer : publications_) {
    const std::string path = folder + token_ + '/' + http::percent_encode(offer.name);
    std::string listed;
    for (const Arguments& record : records().list(offer))
      listed += write_record(path, offer, record);
    html += Substitute("<section><h2>$0</h2>\n$1<p><a href=\"$2\">Add to $0</a></p></section>\n",
                       escape_html(offer.title),
                       listed.empty() ? paragraph("You have none yet.") : listed, path);
  }
  return {
      "Your records",
      html + Substitute("<form method=\"post\" action=\"$0$1\"><button>Sign out</button></form>\n",
                        folder, token_)};
}

std::string Publishing::write_record(const std::string& path, const form::Offer& offer,
                                     const Arguments& record) {
  std::string shown;
  std::string hidden;
  std::string query;
  for (std::size_t i = 0; i < record.size(); ++i) {
    const Input& input = offer.inputs[i];
    const std::string text = text_for(input, record[i]);
    if (input.is_key()) {
      hidden += hidden_input(input.name, text);
      query += (query.empty() ? '?' : '&') + http::percent_encode(input.name);
      query += '=' + http::percent_encode(text);
    }
    if (!input.is_asked() || text.empty()) continue;
    shown += Substitute("<dt>$0</dt><dd>$1</dd>", escape_html(input.label),
                        escape_html(form::KnownValues(database_, input).label_of(record[i])));
  }
  return Substitute(R"(<form class="record" method="post" action="$0"><dl>$1</dl>
$2<a href="$0$3">Change</a><button name="$4" value="1">Remove</button></form>
)",
                    path, shown, hidden, escape_html(query), kRemoveField);
}

}  // namespace ldv::channel::site
