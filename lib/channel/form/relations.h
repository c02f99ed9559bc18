// What a channel's body says about its parameters and datasets, so that forms need no declaring.
//
// It reads only plain spellings: `a.x = b.y`, `a.x = parameter`, `USING (x)` and
// `create_point(x, y)`. What it misses makes a form ask for more, or check less. Nobody's privacy
// rests on it: mail/digests.h sees to that.
#pragma once

#include <utility>
#include <vector>

#include "channel/form/tables.h"

namespace ldv::channel::form {

struct Relations {
  using Pair = std::pair<Column, Column>;

  Tables tables;                 // That it names,
  Tables news;                   // and those of them under is_new().
  std::vector<Pair> equalities;  // Each both ways round.
  std::vector<Pair> places;      // A latitude and a longitude.
  std::vector<Column> loose;     // Those that are used in some other way, but to be shown.
  std::vector<Column> counts;    // Parameters of LIMIT and OFFSET.

  // The others that it equals, directly or through others.
  std::vector<Column> equal_to(const Column& column) const;
  bool is_given(const Column& column) const;   // It equals a parameter.
  bool is_joined(const Column& column) const;  // To a field of another dataset.
  bool has_place_in(const Table& table) const;
};

Relations read_relations(const Channel& channel, const Tables& tables);

template <typename Item>
bool has(const std::vector<Item>& items, const Item& item) {
  return std::ranges::find(items, item) != items.end();
}

}  // namespace ldv::channel::form
