// A view as a client defines it in a URL.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "core/time.h"
#include "http/exchange.h"

namespace ldv::server {

// Clients share each part that they define alike, along with all before it.
struct ViewSpec {
  struct Window {
    Time ttl = 600 * kSecond;
    Time tau = 120 * kSecond;
    std::string topic;
    std::string where;

    auto operator<=>(const Window&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  struct Stage {
    std::string op;
    std::string by;  // The field of f1, or the attribute that f2 groups by.

    auto operator<=>(const Stage&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  Window window;
  Stage f1 = {"average", "value"};
  std::vector<Stage> f2;

  // Throws an error that names the parameter.
  static ViewSpec take_from(http::Query& query, Time max_ttl);
};

}  // namespace ldv::server
