// Subscriptions, and their arguments as they are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "channel/definitions.h"
#include "store/database.h"

namespace ldv::channel {

// A JSON array. Equal arguments have the same text, which is how their subscriptions are grouped.
std::string write_arguments(const Arguments& arguments);
void read_arguments(std::string_view json, Arguments& arguments);

// As in JamsNear(myLat, myLon, km).
std::string signature_of(const Channel& channel);

// Is used in a transaction.
class SubscriptionWriter {
 public:
  explicit SubscriptionWriter(store::Database& database);

  // Returns its id. Throws if the channel takes another number of arguments.
  std::int64_t add(const Channel& channel, Arguments arguments, std::int64_t broker,
                   std::optional<std::int64_t> address = std::nullopt);

 private:
  store::Database& database_;
  store::Statement insert_;
};

}  // namespace ldv::channel
