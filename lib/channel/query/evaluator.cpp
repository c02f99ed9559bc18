#include "channel/query/evaluator.h"

#include <sqlite3.h>

#include <algorithm>

#include "format/limits.h"

namespace ldv::channel {
namespace {

constexpr std::size_t kFewestSharers = 4;
// With more shared rows than this, indexes on the datasets themselves are the better hope.
constexpr std::size_t kRowsPerSubscriber = 1000;
constexpr std::size_t kRowsForFew = 50'000;
constexpr std::size_t kMaxResultBytes = 64 * format::kMebibyte;

store::Database& prepared(store::Database& database) {
  add_functions(database);
  sqlite3_limit(database.handle(), SQLITE_LIMIT_LENGTH, 4 * kMaxResultBytes);
  database.execute("PRAGMA cache_size = -64000; PRAGMA temp.cache_size = -256000");
  return database;
}

}  // namespace

Evaluator::Evaluator(store::Database& database, const Channel& channel, Time time_limit,
                     std::stop_token stop, const RowFilters& filters)
    : watchdog_(prepared(database), time_limit, std::move(stop)),
      body_(database, sql_tokens(channel.body), channel.parameters, channel.continuous, {},
            filters),
      plain_(database, render(body_.query())) {
  std::optional<Plan> plan = make_plan(database, body_);
  if (!plan) return;
  try {
    shared_.emplace(database, std::move(*plan), watchdog_);
    rest_.emplace(database, shared_->plan().rest);
  } catch (const store::DatabaseError& error) {
    // SQLite has refused a part of the plan, such as an index on random(). The plain query stands.
    if (!error.is_in_statement()) throw;
    shared_.reset();
  }
}

void Evaluator::begin(const Marks& marks, std::size_t subscribers) {
  body_.set_marks(marks);
  sharing_ = false;
  if (!shared_ || subscribers < kFewestSharers) return;
  try {
    sharing_ = shared_->fill(kRowsForFew + kRowsPerSubscriber * std::min(subscribers, kMany));
  } catch (const QueryFailure&) {
    // The rows at fault may be ones that no subscriber asks for.
  }
}

bool Evaluator::is_silent() const {
  return sharing_ && shared_ && shared_->empty() && !shared_->plan().aggregates;
}

std::size_t Evaluator::evaluate(const Arguments& arguments, std::string& rows) {
  watchdog_.restart();
  if (!sharing_ || !shared_ || !rest_) return run(plain_, arguments, rows);
  shared_->choose(arguments);
  rows.clear();
  if (!shared_->has_candidates() && !shared_->plan().aggregates) return 0;
  std::size_t count = 0;
  do {
    count = run(*rest_, arguments, rows);
  } while (shared_->widen(count));
  return count;
}

void Evaluator::end() {
  if (shared_) shared_->clear();
}

std::string Evaluator::method() const {
  if (!sharing_ || !shared_) return "plain";
  const Plan& plan = shared_->plan();
  return std::string("shared") + (plan.keys.empty() ? "" : ", by key") +
         (plan.within ? ", within" : "") + (plan.nearest ? ", nearest" : "");
}

std::size_t Evaluator::run(store::Statement& query, const Arguments& arguments, std::string& rows) {
  rows.clear();
  std::size_t count = 0;
  try {
    for (bind_arguments(query, arguments); watchdog_.step(query);) {
      if (count++ > 0) rows += ',';
      body_.format().append(rows, query);
      if (rows.size() <= kMaxResultBytes) continue;
      throw QueryFailure("its results are larger than the limit of " +
                             in_mebibytes(kMaxResultBytes) + ". Give it a LIMIT.",
                         true);
    }
  } catch (...) {
    query.reset();
    throw;
  }
  return count;
}

}  // namespace ldv::channel
