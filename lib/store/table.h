// How the readings of one dataset are laid out in the database, for each mode.
#pragma once

#include <memory>

#include "store/schema.h"
#include "view/readings.h"

namespace ldv::store {

// All calls but forget() are made inside a transaction.
class Table {
 public:
  virtual ~Table() = default;

  // The reading has a time. Throws a Misfit if the dataset has a type that it does not fit.
  virtual void write(const Reading& reading, std::int64_t version) = 0;
  // Whether a reading of that source and time was there when this was first asked. `version` is
  // the last that has been written.
  virtual bool had(const Reading& /*reading*/, std::int64_t /*version*/) { return false; }
  // Comes last in each transaction.
  virtual void tidy() {}
  // The latest time that is stored, or kNoTime.
  virtual Time newest() = 0;
  virtual void remove_before(Time time) = 0;
  // A transaction has been rolled back: what is remembered of the tables may be wrong.
  virtual void forget() {}
};

std::unique_ptr<Table> make_history(Database& database, const Dataset& dataset);
std::unique_ptr<Table> make_records(Database& database, const Dataset& dataset);

}  // namespace ldv::store
