#include "channel/site/pages.h"

#include <absl/strings/substitute.h>

namespace ldv::channel::site {

using absl::Substitute;
using mail::escape_html;

http::ServerResponse render_page(const Page& page, const std::string& root) {
  const bool has_map = page.html.find(" data-tiles=\"") != std::string::npos;
  const std::string map = Substitute(R"(<link rel="stylesheet" href="$0files/leaflet/leaflet.css">
<script defer src="$0files/leaflet/leaflet.min.js"></script>
)",
                                     root);
  return {page.code, "text/html; charset=utf-8",
          Substitute(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$0</title>
<link rel="icon" href="data:,">
$3<link rel="stylesheet" href="$2files/style.css">
<script defer src="$2files/form.js"></script>
<nav><a href="$2">All alerts</a></nav>
<main>
<h1>$0</h1>
$1</main>
</html>
)",
                     escape_html(page.title), page.html, root, has_map ? map : "")};
}

std::string paragraph(std::string_view text) { return mail::Prose().paragraph(text).html(); }

Page notice_page(http::Code code, std::string_view title, std::string_view text) {
  return {std::string(title), paragraph(text), code};
}

Page missing_page() {
  return notice_page(http::kNotFound, "No such page", "The link may have been cut short.");
}

Page unsent_page(mail::Asked why) {
  return notice_page(http::kOk, "No mail was sent",
                     why == mail::Asked::kTooManyWaiting
                         ? mail::kTooManyWaitingText
                         : "This address has had too many mails from here just now. Use one of "
                           "those, or ask again in ten minutes.");
}

Page index_page(const std::vector<form::Offer>& offers,
                const std::vector<form::Offer>& publications) {
  std::string html = offers.empty() ? paragraph("There is nothing to subscribe to yet.") : "";
  const auto add = [&](const std::string& path, const std::string& title, const std::string& text) {
    html += Substitute("<section><h2><a href=\"$0\">$1</a></h2>\n$2</section>\n", escape_html(path),
                       escape_html(title), paragraph(text));
  };
  for (const form::Offer& offer : offers) add(offer.path(), offer.title, offer.description);
  std::string titles;
  for (const form::Offer& offer : publications)
    titles += (titles.empty() ? "" : ", ") + offer.title;
  if (!titles.empty())
    add("publish", "For publishers", "Sign in to add, change and remove your own: " + titles + ".");
  return {"Alerts by e-mail", html};
}

Page form_page(const std::string& title, const std::string& above, const std::string& mistakes,
               const std::string& inputs, std::string_view button) {
  return {title,
          Substitute("$0$1<form method=\"post\">\n$2<button>$3</button>\n</form>\n", above,
                     mistakes, inputs, escape_html(button)),
          mistakes.empty() ? http::kOk : http::kBadRequest};
}

Page confirmation_page(const mail::Address& address, const std::string& summary) {
  return {"Please confirm", paragraph("For " + address.text + ": " + summary + ".") +
                                "<form method=\"post\"><button>Confirm</button>\n"
                                "<button name=\"discard\" value=\"1\">Discard</button></form>\n"};
}

Page leaving_page(const mail::Address& address,
                  const std::vector<mail::Subscription>& subscriptions, bool has_left) {
  std::string html = paragraph(
      address.text + (subscriptions.empty() ? " has no subscriptions." : " is subscribed to:"));
  html += "<form method=\"post\">\n";
  for (const mail::Subscription& subscription : subscriptions) {
    html += Substitute(
        "<section>$0<button name=\"subscription\" value=\"$1\">Stop this</button></section>\n",
        paragraph(subscription.summary), subscription.id);
  }
  if (!subscriptions.empty()) html += "<button id=\"all\">Stop all</button>\n";
  return {has_left ? "Unsubscribed" : "Unsubscribe", html + "</form>\n"};
}

}  // namespace ldv::channel::site
