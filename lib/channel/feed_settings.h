// The options of a feed.
#pragma once

#include <string>

#include "channel/options.h"

namespace ldv::channel {

// Both adapters take JSON by plain TCP and by HTTP POST.
struct FeedSettings {
  std::vector<Endpoint> endpoints;
  std::string type;  // If it is given, it must be the dataset's.
  std::string encoding;
};

// Throws if one is wrong.
FeedSettings read_feed_settings(const Options& options);

}  // namespace ldv::channel
