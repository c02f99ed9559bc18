// The part of each channel's subscriptions that one of several workers serves.
#pragma once

#include <string_view>

#include "store/database.h"

namespace ldv::channel {

struct Partition {
  unsigned index = 0;
  unsigned count = 1;

  // By their arguments as stored, so that equal ones go on sharing an evaluation.
  bool holds(std::string_view arguments) const;
  // Throws if the database has served another part. What is new there is new to one run only, so
  // two parts would each miss the other's rows.
  void claim(store::Database& database) const;
};

}  // namespace ldv::channel
