// What people may ask of an e-mail broker: to subscribe to a channel, or to keep a record.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "channel/broker_settings.h"
#include "store/database.h"

namespace ldv::channel::mail {

struct Offer {
  std::string key;  // channel/ID or dataset/ID. It is never used again for another.
  std::string name;
  std::string description;
  std::vector<Parameter> parameters;
  std::vector<bool> required;  // For each parameter.

  bool is_channel() const { return key.starts_with("channel"); }
  // Of its form, within the site.
  std::string path() const {
    return (is_channel() ? "channels/" : "datasets/") + http::percent_encode(name);
  }
};

std::vector<Offer> list_offers(store::Database& database, const BrokerSettings& settings);

// What a value must be, in words. Empty if anything will do.
std::string_view hint_for(const Parameter& parameter);
// `typed` gives what a person wrote for a parameter. Throws an error that is fit to be shown to
// them.
Arguments read_typed(const Offer& offer, const std::function<std::string(const Parameter&)>& typed);
// "myLat = 47.6, myLon = -122.3", without those that are null.
std::string describe(const std::vector<Parameter>& parameters, const Arguments& arguments);

// Changes the fields that are not null in the record that belongs to `address`, or makes one. A
// record belongs to the address in its field `email`. Throws an error that is fit to be shown.
void keep_record(store::Database& database, const Offer& offer, const Arguments& arguments,
                 const std::string& address);

}  // namespace ldv::channel::mail
