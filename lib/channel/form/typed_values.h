// From what a person typed to a request's arguments, and back to words.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "channel/form/offer.h"

namespace ldv::channel::form {

// What a value must be, in words. Empty if anything will do.
std::string_view hint_for(const Input& input);

// `typed` gives what was written for an input, and `address` is a publisher's. Throws Mistakes.
Arguments read_typed(store::Database& database, const Offer& offer,
                     const std::function<std::string(const Input&)>& typed,
                     const std::string& address = {});

// "Latitude: 47.6, Distance: 5 km", of those that were asked for and given.
std::string describe(store::Database& database, const Offer& offer, const Arguments& arguments);

}  // namespace ldv::channel::form
