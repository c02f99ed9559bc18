// The rows that a plan's subscribers share in one run, and the search among them for each.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <vector>

#include "channel/query/place_index.h"
#include "channel/query/plan.h"
#include "channel/query/watchdog.h"

namespace ldv::channel {

// A statement need not use every argument.
void bind_arguments(store::Statement& statement, const Arguments& arguments);

class SharedRows {
 public:
  // Makes the plan's tables, which stay as long as the connection.
  SharedRows(store::Database& database, Plan plan, Watchdog& watchdog);

  const Plan& plan() const { return plan_; }
  // False if there are more than `most`.
  bool fill(std::size_t most);
  void clear();
  bool empty() const { return places_.empty(); }

  // Sets the candidates to the rows that may matter to a subscriber.
  void choose(const Arguments& arguments);
  bool has_candidates() const { return !candidates_.empty(); }
  // The query has given `rows` rows from the candidates. Adds more if others might change that.
  bool widen(std::size_t rows);

 private:
  using Number = PlaceIndex::Id;

  // The rows that have one key.
  struct Part {
    std::vector<Number> all;
    std::vector<Number> nowhere;  // Their distance is NULL, which sorts first.
    std::unique_ptr<PlaceIndex> index;
  };
  struct Search {
    const Part* part = nullptr;
    Place centre;
    double km = 0;
    std::size_t wanted = 0;
    std::size_t asked = 0;
  };

  const Part& part_for(const Arguments& arguments);
  void index(Part& part) const;
  void add_around(const Part& part, store::Statement& subscriber);
  void choose_nearest(Search search);

  store::Database& database_;
  Plan plan_;
  Watchdog& watchdog_;
  std::optional<store::Statement> matching_;
  std::optional<store::Statement> search_;
  std::vector<std::optional<Place>> places_;  // By number.
  absl::flat_hash_map<std::string, std::unique_ptr<Part>> parts_;
  Part no_rows_;
  std::string key_;
  std::vector<Number> candidates_;
  std::optional<Search> unfinished_;  // If it has left out rows that may be needed.
};

}  // namespace ldv::channel
