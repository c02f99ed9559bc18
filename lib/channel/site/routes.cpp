#include "channel/site/routes.h"

#include "channel/form/titles.h"
#include "channel/form/typed_values.h"
#include "channel/site/publishing.h"
#include "format/json/json_document.h"
#include "http/assets.h"

// Made by glib-compile-resources.
extern "C" GResource* ldv_site_get_resource();

namespace ldv::channel::site {
namespace {

using http::ServerResponse;

constexpr const char* kResultsQuery =
    "SELECT results, name FROM ldv_results r JOIN ldv_channels c ON c.id = channel WHERE r.id = ?";
constexpr const char* kGone = "There are no such results. Results are kept for a day.";

}  // namespace

ServerResponse unavailable() {
  return render_page(
      notice_page(http::kUnavailable, "Not now", "Nothing was changed. Please try again later."),
      "../");
}

ServerResponse Routes::answer(const http::ServerRequest& request, Time now) {
  std::optional<store::Transaction> transaction;
  if (request.method == "POST") transaction.emplace(database_);
  ServerResponse response = route(request, now);
  if (transaction && response.code == http::kOk) transaction->commit();
  auto& headers = response.headers;
  headers.emplace_back("Content-Security-Policy",
                       "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:" +
                           http::site_of_tiles(settings().tiles) +
                           "; form-action 'self'; frame-ancestors 'none'; base-uri 'none'");
  // Servers of tiles want to know the site. They are not told the path, which may hold a token.
  headers.emplace_back("Referrer-Policy",
                       settings().tiles.empty() ? "no-referrer" : "strict-origin");
  headers.emplace_back("X-Content-Type-Options", "nosniff");
  return response;
}

ServerResponse Routes::route(const http::ServerRequest& request, Time now) {
  const bool posts = request.method == "POST";
  if (!posts && request.method != "GET" && request.method != "HEAD") {
    return http::wrong_method("GET, HEAD, POST");
  }
  // A proxy may or may not take the site's own path off.
  std::string_view path = request.path;
  const std::string prefix = http::Url::parse(settings().site).path + '/';
  path.remove_prefix(path.starts_with(prefix) ? prefix.size()
                                              : std::min<std::size_t>(1, path.size()));
  const std::string_view folder = path.substr(0, path.find('/'));
  const std::string_view rest = path.substr(std::min(folder.size() + 1, path.size()));

  if (folder == "results") return results(http::percent_decode(rest));
  if (settings().kind != BrokerKind::kMail)
    return http::error_response(http::kNotFound, "there is only /results/ID here.");
  if (auto file = http::serve_asset(ldv_site_get_resource(), std::string(path), request))
    return std::move(*file);
  std::string root = "./";
  for (const char c : path) root += c == '/' ? "../" : "";
  http::Query fields = posts ? http::Query(request.body) : request.query;
  return render_page(find_page(folder, rest, posts, fields, now), root);
}

Page Routes::find_page(std::string_view folder, std::string_view rest, bool posts,
                       http::Query& fields, Time now) {
  const std::string name = http::percent_decode(rest);
  if (folder == "read") return read(name);
  if (folder == "confirm") return confirm(name, posts, fields, now);
  if (folder == "unsubscribe") return unsubscribe(name, posts, fields);
  if (folder == "publish") return Publishing(list_, now).answer(rest, posts, fields);
  const form::Offers offers = list_.offers();
  if (folder.empty() && rest.empty())
    return index_page(offers.for_anyone(), offers.for_publishers());
  for (const form::Offer& offer : offers.for_anyone()) {
    if (offer.path().starts_with(std::string(folder) + '/') && offer.name == name)
      return ask(offers, offer, posts, fields, now);
  }
  return missing_page();
}

ServerResponse Routes::results(const std::string& id) {
  store::Statement row(database_, kResultsQuery);
  if (!row.with(id).step()) return http::error_response(http::kNotFound, kGone);
  return {.body = "{\"results\":" + std::string(row.text(0)) + "}\n"};
}

Page Routes::read(const std::string& id) {
  store::Statement row(database_, kResultsQuery);
  if (!row.with(id).step()) return notice_page(http::kNotFound, "No results", kGone);
  return {form::title_of(row.text(1)),
          mail::Prose().results(format::read_json(row.text(0))).html()};
}

Page Routes::ask(const form::Offers& offers, const form::Offer& offer, bool posts,
                 http::Query& fields, Time now) {
  Filling filling = posts ? Filling(offer, fields) : Filling();
  if (posts) {
    mail::Request request{.offer = offer};
    // Every mistake is told of at once.
    const auto attempt = [&](const char* input, const auto& step) {
      try {
        step();
      } catch (const form::Mistakes& mistakes) {
        for (const auto& one : mistakes.all())
          filling.mistakes.push_back({one.input.empty() ? input : one.input, one.text});
      }
    };
    attempt("", [&] {
      request.arguments =
          form::read_typed(database_, offer, std::bind_front(&Filling::typed, &filling));
    });
    attempt(kAddressField,
            [&] { request.address = list_.address(filling.values[kAddressField], now); });
    if (filling.mistakes.empty()) attempt("", [&] { list_.check(request); });
    if (filling.mistakes.empty()) {
      const mail::Asked asked = list_.ask(request, now);
      if (asked != mail::Asked::kSent) return unsent_page(asked);
      return notice_page(http::kOk, "Check your mail",
                         "Nothing happens until you confirm, with the link that is being sent to " +
                             request.address.text + ".");
    }
  }
  return form_page(
      offer.title, paragraph(offer.description), mistakes_of(filling),
      InputWriter(database_, settings(), offers, filling).write(offer) + address_input(filling),
      offer.is_channel() ? "Subscribe" : "Update");
}

Page Routes::confirm(const std::string& token, bool posts, http::Query& fields, Time now) {
  const std::optional<mail::Request> request = list_.find_request(token, now);
  if (!request) {
    return notice_page(http::kNotFound, "Nothing to confirm",
                       "That request has lapsed, or has been discarded.");
  }
  if (!request->outcome && !posts)
    return confirmation_page(request->address, list_.summary(*request));
  if (!request->outcome && !posted_value(fields, "discard").empty()) {
    list_.discard(token);
    return notice_page(http::kOk, "Discarded", "Nothing has been changed.");
  }
  const mail::Letter done = list_.confirm(token, now).value_or(mail::Letter());
  return {done.subject, done.body.html()};
}

Page Routes::unsubscribe(const std::string& token, bool posts, http::Query& fields) {
  const std::optional<mail::Address> address = list_.find_address(token);
  if (!address) {
    return notice_page(http::kNotFound, "No subscriptions",
                       "No address has this link. It may have been cut short.");
  }
  if (!posts) return leaving_page(*address, list_.subscriptions(*address), false);
  const std::string chosen = posted_value(fields, "subscription");
  if (chosen.empty()) list_.unsubscribe_all(*address);
  for (const mail::Subscription& subscription : list_.subscriptions(*address)) {
    if (std::to_string(subscription.id) == chosen) list_.unsubscribe(*address, subscription.id);
  }
  return leaving_page(*address, list_.subscriptions(*address), true);
}

}  // namespace ldv::channel::site
