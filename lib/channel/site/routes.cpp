#include "channel/site/routes.h"

#include "channel/site/pages.h"
#include "format/json/json_document.h"
#include "format/text_decoder.h"

namespace ldv::channel::site {
namespace {

using http::ServerResponse;

ServerResponse notice(http::Code code, std::string_view title, std::string_view text) {
  return {code, "text/html; charset=utf-8", page(title, mail::Prose().paragraph(text).html())};
}

ServerResponse show(std::string html, http::Code code = http::kOk) {
  return {code, "text/html; charset=utf-8", std::move(html)};
}

std::string posted_value(http::Query& posted, const std::string& name) {
  const std::vector<std::string> values = posted.take_all(name);
  return values.empty() ? "" : format::decode_text(values[0]);
}

}  // namespace

ServerResponse unavailable() {
  return notice(http::kUnavailable, "Not now", "Nothing was changed. Please try again later.");
}

ServerResponse Routes::answer(const http::ServerRequest& request, Time now) {
  std::optional<store::Transaction> transaction;
  if (request.method == "POST") transaction.emplace(database_);
  ServerResponse response = route(request, now);
  if (transaction && response.code == http::kOk) transaction->commit();
  auto& headers = response.headers;
  headers.emplace_back("Content-Security-Policy",
                       "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
                       "form-action 'self'; frame-ancestors 'none'; base-uri 'none'");
  headers.emplace_back("Referrer-Policy", "no-referrer");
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
  const std::string name =
      http::percent_decode(path.substr(std::min(folder.size() + 1, path.size())));
  http::Query body(request.body);
  http::Query* posted = posts ? &body : nullptr;

  if (folder == "results") return results(name, false);
  if (settings().kind != BrokerKind::kMail)
    return http::error_response(http::kNotFound, "there is only /results/ID here.");
  if (path.empty()) return show(index_page(list_.offers()));
  if (path == "files/style.css") return {.type = "text/css", .body = std::string(style_sheet())};
  if (path == "files/form.js")
    return {.type = "text/javascript", .body = std::string(form_script())};
  if (folder == "read") return results(name, true);
  if (folder == "confirm") return confirm(name, posts, now);
  if (folder == "unsubscribe") return unsubscribe(name, posted);
  for (const mail::Offer& offer : list_.offers()) {
    if (offer.path().starts_with(std::string(folder) + '/') && offer.name == name)
      return form(offer, posted, now);
  }
  return notice(http::kNotFound, "No such page", "The link may have been cut short.");
}

ServerResponse Routes::results(const std::string& id, bool for_people) {
  constexpr const char* kGone = "There are no such results. Results are kept for a day.";
  store::Statement row(database_,
                       "SELECT results, name FROM ldv_results r JOIN ldv_channels c ON c.id = "
                       "channel WHERE r.id = ?");
  if (!row.with(id).step()) {
    return for_people ? notice(http::kNotFound, "No results", kGone)
                      : http::error_response(http::kNotFound, kGone);
  }
  if (!for_people) return {.body = "{\"results\":" + std::string(row.text(0)) + "}\n"};
  return show(page(row.text(1), mail::Prose().results(format::read_json(row.text(0))).html()));
}

ServerResponse Routes::form(const mail::Offer& offer, http::Query* posted, Time now) {
  Filling filling;
  if (posted == nullptr) return show(form_page(offer, filling));
  filling.address = posted_value(*posted, kAddressField);
  for (const Parameter& parameter : offer.parameters) {
    filling.values[parameter.name] = posted_value(*posted, parameter.name);
  }
  try {
    const Arguments arguments =
        mail::read_typed(offer, [&](const Parameter& one) { return filling.values[one.name]; });
    const mail::Address address = list_.address(filling.address, now);
    list_.ask({address, offer, arguments}, now);
    // The same whether or not a mail goes out, so that it tells nothing about the address.
    return notice(http::kOk, "Check your mail",
                  "Nothing happens until you confirm, with the link that is being sent to " +
                      address.text +
                      ". If earlier requests wait there unconfirmed, confirm one of those first.");
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kInput) throw;
    filling.fault = error.what();
    return show(form_page(offer, filling), http::kBadRequest);
  }
}

ServerResponse Routes::confirm(const std::string& token, bool posted, Time now) {
  if (posted) {
    if (const auto done = list_.confirm(token, now))
      return show(page(done->subject, done->body.html()));
  } else if (const auto request = list_.find_request(token, now)) {
    return show(confirmation_page(*request));
  }
  return notice(http::kNotFound, "Nothing to confirm",
                "That request has been confirmed already, or has lapsed.");
}

ServerResponse Routes::unsubscribe(const std::string& token, http::Query* posted) {
  const std::optional<mail::Address> address = list_.find_address(token);
  if (!address) {
    return notice(http::kNotFound, "No subscriptions",
                  "No address has this link. It may have been cut short.");
  }
  if (posted == nullptr) return show(leaving_page(*address, list_.subscriptions(*address), false));
  const std::string chosen = posted_value(*posted, "subscription");
  if (chosen.empty()) list_.unsubscribe_all(*address);
  for (const mail::Subscription& subscription : list_.subscriptions(*address)) {
    if (std::to_string(subscription.id) == chosen) list_.unsubscribe(*address, subscription.id);
  }
  return show(leaving_page(*address, list_.subscriptions(*address), true));
}

}  // namespace ldv::channel::site
