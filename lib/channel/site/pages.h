// The HTML of a broker's site. It works without scripts. All links are relative.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "channel/mail/mailing_list.h"

namespace ldv::channel::site {

inline constexpr const char* kAddressField = "e-mail";  // No parameter can have that name.

// What a person has typed, and what was wrong with it.
struct Filling {
  std::string address;
  std::map<std::string, std::string> values;
  std::string fault;
};

// `root` leads from the page to the site's first page.
std::string page(std::string_view title, std::string_view html, std::string_view root = "../");
std::string index_page(const std::vector<mail::Offer>& offers);
std::string form_page(const mail::Offer& offer, const Filling& filling);
std::string confirmation_page(const mail::Request& request);
std::string leaving_page(const mail::Address& address,
                         const std::vector<mail::Subscription>& subscriptions, bool has_left);

std::string_view style_sheet();
std::string_view form_script();

}  // namespace ldv::channel::site
