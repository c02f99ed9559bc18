// Catalogues that a server gives out a page at a time.
#pragma once

#include <functional>
#include <string>

#include "camera/catalog/page.h"
#include "http/request.h"

namespace ldv::camera {

inline constexpr std::size_t kMostPages = 500;

using FetchPage = std::function<http::Response(const std::string& url)>;

struct Paging {
  bool asked_for_more = false;
  std::string shortfall;  // Why a part is missing. Empty if none is.
};

// Adds the records of all further pages to `first`, which came from `url`. Without `fetch` it only
// finds out whether there are any. Throws if a page fails in a way that may pass, with a message
// that continues a sentence about the catalogue.
Paging read_further_pages(Page& first, const std::string& url, const FetchPage& fetch,
                          const std::string& encoding);

}  // namespace ldv::camera
