// The feeds, brokers and channels that a database holds.
#pragma once

#include <algorithm>
#include <vector>

#include "channel/definitions.h"
#include "store/names.h"
#include "store/schema.h"

namespace ldv::channel {

// For writing, with commits that outlast a power cut.
store::Database open_durably(const std::string& path);

std::vector<Feed> list_feeds(store::Database& database);
std::vector<Broker> list_brokers(store::Database& database);
std::vector<Channel> list_channels(store::Database& database);

// The rest is called in a transaction.
void add_feed(store::Database& database, const Feed& feed);
// One of the same name is changed, and keeps its subscriptions.
void save_broker(store::Database& database, const Broker& broker);
// The rows that `datasets` hold now are not new to it.
void add_channel(store::Database& database, const Channel& channel,
                 const std::vector<store::Dataset>& datasets);
// With their subscriptions.
void drop_broker(store::Database& database, const Broker& broker);
void drop_channel(store::Database& database, const Channel& channel);

// Null if there is none.
template <typename Named>
const Named* find_named(const std::vector<Named>& all, std::string_view name) {
  const auto found =
      std::ranges::find_if(all, [&](const Named& one) { return store::same_name(one.name, name); });
  return found == all.end() ? nullptr : &*found;
}

// 32 hexadecimal digits that nobody can guess.
std::string random_token();

}  // namespace ldv::channel
