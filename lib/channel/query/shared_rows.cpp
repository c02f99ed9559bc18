#include "channel/query/shared_rows.h"

#include <sqlite3.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "channel/query/candidates.h"

namespace ldv::channel {
namespace {

constexpr std::size_t kWidening = 4;

std::optional<Place> place_at(const store::Statement& row, int column) {
  return place_of(sqlite3_column_value(row.handle(), column),
                  sqlite3_column_value(row.handle(), column + 1));
}

}  // namespace

void bind_arguments(store::Statement& statement, const Arguments& arguments) {
  statement.reset();
  const int used =
      std::min<int>(sqlite3_bind_parameter_count(statement.handle()), std::ssize(arguments));
  for (int i = 0; i < used; ++i) statement.bind_cell(i + 1, arguments[i]);
}

SharedRows::SharedRows(store::Database& database, Plan plan, Watchdog& watchdog)
    : database_(database), plan_(std::move(plan)), watchdog_(watchdog) {
  database.execute(plan_.creation);
  add_number_table(database, kCandidatesTable, candidates_);
  if (!plan_.matching.empty()) matching_.emplace(database, plan_.matching);
  if (!plan_.search.empty()) search_.emplace(database, plan_.search);
}

bool SharedRows::fill(std::size_t most) {
  clear();
  std::vector<store::Statement> inserts;
  for (const Plan::Copy& copy : plan_.copies) {
    std::string sql = "INSERT INTO " + copy.table + " VALUES (?";
    for (int i = 1; i < copy.columns; ++i) sql += ", ?";
    inserts.emplace_back(database_, sql + ")");
  }
  watchdog_.restart();
  for (store::Statement row(database_, plan_.shared); watchdog_.step(row);) {
    if (places_.size() > most) return false;
    int column = 0;
    for (std::size_t i = 0; i < inserts.size(); ++i) {
      inserts[i].reset();
      for (int place = 1; place <= plan_.copies[i].columns; ++place) {
        sqlite3_bind_value(inserts[i].handle(), place,
                           sqlite3_column_value(row.handle(), column++));
      }
      inserts[i].run();
    }
    if (places_.empty()) places_.emplace_back();  // In an empty table, rowids start from 1.
    places_.push_back(search_ ? place_at(row, column) : std::nullopt);
  }
  return true;
}

void SharedRows::clear() {
  for (const Plan::Copy& copy : plan_.copies) database_.execute("DELETE FROM " + copy.table);
  places_.clear();
  parts_.clear();
}

void SharedRows::choose(const Arguments& arguments) {
  candidates_.clear();
  unfinished_.reset();
  const Part& part = part_for(arguments);
  if (!search_ || part.all.empty()) {
    candidates_ = part.all;
    return;
  }
  bind_arguments(*search_, arguments);
  if (!watchdog_.step(*search_)) return;
  add_around(part, *search_);
  // Of a subscriber with several places, the nearest rows to each are not enough.
  while (watchdog_.step(*search_)) {
    if (plan_.nearest) {
      candidates_ = part.all;
      unfinished_.reset();
    } else {
      add_around(part, *search_);
    }
  }
  std::ranges::sort(candidates_);
  candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());
}

bool SharedRows::widen(std::size_t rows) {
  if (!unfinished_ || rows >= unfinished_->wanted) return false;
  Search search = *unfinished_;
  search.asked *= kWidening;
  choose_nearest(search);
  std::ranges::sort(candidates_);
  return true;
}

const SharedRows::Part& SharedRows::part_for(const Arguments& arguments) {
  key_.clear();
  for (const std::size_t key : plan_.keys) store::append_json_cell(key_ += ',', arguments.at(key));
  if (const auto known = parts_.find(key_); known != parts_.end()) return *known->second;
  Part part;
  if (matching_) {
    for (bind_arguments(*matching_, arguments); watchdog_.step(*matching_);) {
      part.all.push_back(matching_->integer(0));
    }
  } else if (!empty()) {
    part.all.resize(places_.size() - 1);
    std::iota(part.all.begin(), part.all.end(), 1);
  }
  if (part.all.empty()) return no_rows_;
  if (search_) index(part);
  return *(parts_[key_] = std::make_unique<Part>(std::move(part)));
}

void SharedRows::index(Part& part) const {
  std::vector<std::pair<Place, Number>> placed;
  for (const Number number : part.all) {
    if (const std::optional<Place>& place = places_[number]) {
      placed.emplace_back(*place, number);
    } else if (!plan_.within) {
      part.nowhere.push_back(number);
    }
  }
  part.index = std::make_unique<PlaceIndex>(placed);
}

void SharedRows::add_around(const Part& part, store::Statement& subscriber) {
  const std::optional<Place> centre = place_at(subscriber, 0);
  if (!centre) {
    if (!plan_.within) candidates_ = part.all;
    return;
  }
  const int radius = sqlite3_column_type(subscriber.handle(), 2);
  const double km = radius == SQLITE_INTEGER || radius == SQLITE_FLOAT
                        ? subscriber.number(2)
                        : std::numeric_limits<double>::infinity();
  const bool limited =
      sqlite3_column_type(subscriber.handle(), 3) == SQLITE_INTEGER && subscriber.integer(3) > 0;
  if (limited) {
    const auto wanted = static_cast<std::size_t>(subscriber.integer(3));
    return choose_nearest({&part, *centre, km, wanted, std::min(wanted, part.all.size())});
  }
  candidates_.insert(candidates_.end(), part.nowhere.begin(), part.nowhere.end());
  part.index->add_within(*centre, km, candidates_);
}

void SharedRows::choose_nearest(Search search) {
  candidates_ = search.part->nowhere;
  const bool more =
      search.part->index->add_nearest(search.centre, search.km, search.asked, candidates_);
  unfinished_ = more ? std::optional(search) : std::nullopt;
}

}  // namespace ldv::channel
