// Splits a channel's query into what all its subscribers share and what is left for each.
//
// The tables that no subscriber picks rows from by key are joined once, under the conditions that
// have no parameter, and the rows are numbered. For each subscriber the query itself is then run,
// over just those numbered rows that can matter to it. An index only ever narrows the search.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "channel/query/body.h"

namespace ldv::channel {

// The table of the numbers of the rows that a subscriber's query is run over.
inline constexpr const char* kCandidatesTable = "ldv_candidates";

struct Plan {
  struct Copy {
    std::string table;  // A temporary one. Its rowid is the shared row's number.
    int columns = 0;
  };

  std::vector<Copy> copies;
  // Makes the tables of `copies`, and an index for `matching`.
  std::string creation;
  // The columns of each copy and then, if there is a `search`, a latitude and a longitude.
  std::string shared;

  // Optional. The numbers of the rows in which columns equal the parameters of `keys`.
  std::string matching;
  std::vector<std::size_t> keys;

  // Optional. A subscriber's latitude, longitude, greatest distance, and number of rows wanted.
  std::string search;
  bool within = false;   // The query leaves out rows that are farther.
  bool nearest = false;  // The query gives only the nearest rows.

  std::string rest;         // The query, over the copies and the candidates.
  bool aggregates = false;  // It may give a row though there is no candidate.
};

// Nothing if the query has no such split.
std::optional<Plan> make_plan(store::Database& database, const Body& body);

}  // namespace ldv::channel
