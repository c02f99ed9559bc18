// The values that the datasets hold for an input, to choose from and to check against.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "channel/form/offers.h"

namespace ldv::channel::form {

// As a form holds it. Empty for null.
std::string cell_text(const store::Cell& cell);

struct Choice {
  store::Cell value;
  std::string label;
};

class KnownValues {
 public:
  // `address` is the publisher's, for an input that may name only their own records.
  KnownValues(store::Database& database, const Input& input, std::string address = {})
      : database_(database), input_(input), address_(std::move(address)) {}

  // In the order of their labels. None if they may not be shown, or are too many.
  std::vector<Choice> choices() const;
  bool is_empty() const;
  // The value as it is stored, which may be in another letter case.
  std::optional<store::Cell> find(const store::Cell& value) const;
  // The name of the record that the value refers to, or else the value.
  std::string label_of(const store::Cell& value) const;

 private:
  std::string allowed(const Table& table) const;

  store::Database& database_;
  const Input& input_;
  std::string address_;
};

// South, west, north and east, around the places that the channels tell of. It is where a map
// opens.
std::optional<std::array<double, 4>> known_area(store::Database& database, const Offers& offers);

}  // namespace ldv::channel::form
