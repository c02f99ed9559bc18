// Puts a stored reading's attributes together again, from its shape and its own values.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "store/database.h"
#include "view/attributes.h"

namespace ldv::store {

// `list` is a reading's own values: a JSON array of numbers, and of text with no comma, bracket or
// escape. Text keeps its quotes.
void split_own_values(std::string_view list, std::vector<std::string_view>& items);

class ShapeReader {
 public:
  explicit ShapeReader(Database& database);

  // Valid until the next call. A `value` that is no number is among them.
  AttributesView attributes(std::int64_t shape, std::string_view own);

 private:
  struct Shape {
    Attributes fixed;
    std::vector<int> places;  // For each of those, among the own values, or -1.
  };

  Shape load(std::int64_t id);

  Statement find_;
  std::unordered_map<std::int64_t, Shape> shapes_;
  std::vector<std::string_view> items_;
  AttributesBuilder attributes_;
};

// Reads one attribute as a number, several times as fast.
class NumberReader {
 public:
  NumberReader(Database& database, std::string name);

  std::optional<double> number(std::int64_t shape, std::string_view own);

 private:
  struct Place {
    std::optional<double> fixed;
    std::optional<std::int64_t> own;
  };

  std::string name_;
  Statement find_;
  std::unordered_map<std::int64_t, Place> places_;  // By shape.
};

}  // namespace ldv::store
