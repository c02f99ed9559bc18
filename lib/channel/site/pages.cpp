#include "channel/site/pages.h"

#include <absl/strings/substitute.h>

namespace ldv::channel::site {
namespace {

using absl::Substitute;
using mail::escape_html;

std::string paragraph(std::string_view text) { return mail::Prose().paragraph(text).html(); }

std::string input(const Parameter& parameter, const std::string& value, bool required) {
  const bool is_latitude = parameter.use == Parameter::Use::kLatitude;
  const bool is_place = is_latitude || parameter.use == Parameter::Use::kLongitude;
  return Substitute(R"(<label>$0 <small>$1</small><input name="$0" value="$2"$3$4></label>)",
                    escape_html(parameter.name), escape_html(mail::hint_for(parameter)),
                    escape_html(value), required ? " required" : "",
                    is_place
                        ? Substitute(" data-place=\"$0\"", is_latitude ? "latitude" : "longitude")
                        : "") +
         '\n';
}

}  // namespace

std::string page(std::string_view title, std::string_view html, std::string_view root) {
  return Substitute(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$0</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="$2files/style.css">
<script defer src="$2files/form.js"></script>
<nav><a href="$2">All alerts</a></nav>
<main>
<h1>$0</h1>
$1</main>
</html>
)",
                    escape_html(title), std::string(html), std::string(root));
}

std::string index_page(const std::vector<mail::Offer>& offers) {
  std::string html = offers.empty() ? paragraph("There is nothing to subscribe to yet.") : "";
  for (const mail::Offer& offer : offers) {
    html += Substitute("<section><h2><a href=\"$0\">$1</a></h2>\n$2</section>\n",
                       escape_html(offer.path()), escape_html(offer.name),
                       paragraph(offer.description));
  }
  return page("Alerts by e-mail", html, "./");
}

std::string form_page(const mail::Offer& offer, const Filling& filling) {
  std::string html = paragraph(offer.description);
  if (!filling.fault.empty()) html += "<p role=\"alert\">" + escape_html(filling.fault) + "</p>\n";
  html += "<form method=\"post\">\n";
  for (std::size_t i = 0; i < offer.parameters.size(); ++i) {
    const auto typed = filling.values.find(offer.parameters[i].name);
    html += input(offer.parameters[i], typed == filling.values.end() ? "" : typed->second,
                  offer.required[i]);
  }
  html += Substitute(
      R"(<label>Your e-mail address<input name="$0" value="$1" type="email" autocomplete="email" required></label>
<button>$2</button>
</form>
)",
      kAddressField, escape_html(filling.address), offer.is_channel() ? "Subscribe" : "Update");
  return page(offer.name, html);
}

std::string confirmation_page(const mail::Request& request) {
  return page("Please confirm",
              paragraph("For " + request.address.text + ": " + request.summary() + ".") +
                  "<form method=\"post\"><button>Confirm</button></form>\n");
}

std::string leaving_page(const mail::Address& address,
                         const std::vector<mail::Subscription>& subscriptions, bool has_left) {
  std::string html = paragraph(
      address.text + (subscriptions.empty() ? " has no subscriptions." : " is subscribed to:"));
  html += "<form method=\"post\">\n";
  for (const mail::Subscription& subscription : subscriptions) {
    html += Substitute(
        "<section>$0<button name=\"subscription\" value=\"$1\">Stop this</button></section>\n",
        paragraph(subscription.summary()), subscription.id);
  }
  if (!subscriptions.empty()) html += "<button id=\"all\">Stop all</button>\n";
  return page(has_left ? "Unsubscribed" : "Unsubscribe", html + "</form>\n");
}

std::string_view style_sheet() {
  return R"(:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; }
body { max-width: 36rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; }
p, td { white-space: pre-wrap; }
section { border-top: 1px solid #8886; padding-bottom: 1rem; }
label { display: block; margin: 1rem 0; font-weight: 600; }
small { font-weight: 400; opacity: 0.75; }
input, button { font: 1rem/1.5 system-ui, sans-serif; padding: 0.5rem; box-sizing: border-box; }
input { display: block; width: 100%; }
button { padding-inline: 1.25rem; cursor: pointer; }
[role=alert] { border-left: 4px solid #d33; padding: 0.5rem 0.75rem; background: #d332; }
)";
}

std::string_view form_script() {
  return R"(const [latitude, longitude] = ["latitude", "longitude"].map(
  (name) => document.querySelector(`[data-place=${name}]`));
if (latitude && longitude && window.isSecureContext && navigator.geolocation) {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = "Use where I am";
  button.onclick = () => navigator.geolocation.getCurrentPosition(({coords}) => {
    latitude.value = coords.latitude.toFixed(4);
    longitude.value = coords.longitude.toFixed(4);
  }, () => { button.textContent = "Your browser did not say where you are"; });
  longitude.parentElement.after(button);
}
)";
}

}  // namespace ldv::channel::site
