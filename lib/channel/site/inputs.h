// The inputs of a form: as HTML, and as they are posted.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "channel/form/offers.h"
#include "http/exchange.h"

namespace ldv::channel::site {

inline constexpr const char* kAddressField = "e-mail";  // No parameter can have that name.

// What a person has typed, and what was wrong with it.
struct Filling {
  Filling() = default;
  Filling(const form::Offer& offer, http::Query& posted);

  // For form::read_typed().
  std::string typed(const form::Input& input) const;

  std::map<std::string, std::string> values;  // By the name that each is posted under.
  std::vector<form::Mistakes::Mistake> mistakes;
  bool keys_are_fixed = false;  // It is a change to a record that exists.
};

std::string posted_value(http::Query& posted, const std::string& name);

std::string hidden_input(std::string_view name, std::string_view value);
std::string address_input(const Filling& filling);
// Empty if there are none.
std::string mistakes_of(const Filling& filling);

class InputWriter {
 public:
  // `publisher` is the address that has signed in, if one has.
  InputWriter(store::Database& database, const BrokerSettings& settings, const form::Offers& offers,
              const Filling& filling, std::string publisher = {});

  std::string write(const form::Offer& offer) const;

 private:
  std::string write(const form::Offer& offer, const form::Input& input) const;
  std::string write_place(const form::Offer& offer, const form::Input& latitude) const;

  store::Database& database_;
  const BrokerSettings& settings_;
  const form::Offers& offers_;
  const Filling& filling_;
  std::string publisher_;
};

}  // namespace ldv::channel::site
