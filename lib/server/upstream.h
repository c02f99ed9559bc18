// What a server can find out about the pipeline that feeds it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "camera/listing.h"

namespace ldv::server {

struct Upstream {
  struct Element {
    std::string factory;
    // Those that are set. A secret has no value.
    std::map<std::string, std::optional<std::string>> properties;
  };

  // The chain that would give a second pipeline the same readings. Empty if there is none.
  std::vector<Element> elements;
  // One for each ldvcamsrc.
  std::vector<std::shared_ptr<const camera::Listing>> listings;

  // Null if no catalogue lists it.
  const camera::Listed* find(std::string_view camera) const {
    for (const auto& listing : listings) {
      if (const auto found = listing->find(camera); found != listing->end()) return &found->second;
    }
    return nullptr;
  }
};

}  // namespace ldv::server
