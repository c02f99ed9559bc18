// The HTML of a broker's site. It works without scripts. All links are relative.
#pragma once

#include <string>
#include <string_view>

#include "channel/mail/mailing_list.h"
#include "http/exchange.h"

namespace ldv::channel::site {

struct Page {
  std::string title;
  std::string html;
  http::Code code = http::kOk;
};

// `root` leads from the page to the site's first page.
http::ServerResponse render_page(const Page& page, const std::string& root);

std::string paragraph(std::string_view text);
Page notice_page(http::Code code, std::string_view title, std::string_view text);
Page missing_page();
// For a request that has been accepted, but for which no mail may go out.
Page unsent_page(mail::Asked why);

Page index_page(const std::vector<form::Offer>& offers,
                const std::vector<form::Offer>& publications);
// `above` comes before the form. It is a bad request if that tells of mistakes.
Page form_page(const std::string& title, const std::string& above, const std::string& mistakes,
               const std::string& inputs, std::string_view button);
Page confirmation_page(const mail::Address& address, const std::string& summary);
Page leaving_page(const mail::Address& address,
                  const std::vector<mail::Subscription>& subscriptions, bool has_left);

}  // namespace ldv::channel::site
