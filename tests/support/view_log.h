// Follows a view stream, checks that it keeps the rules of one, and remembers it at every instant.
#pragma once

#include <functional>
#include <map>

#include "tests/support/plain_model.h"
#include "view/view_batch.h"

namespace ldv::test {

class ViewLog {
 public:
  // The batch must not be lost.
  void add(const ViewBatch& batch);

  PlainView at(Time time) const;
  const PlainView& latest() const { return view_; }
  std::vector<Time> instants() const;
  // Fails the test unless the view was `wanted(time)` at each of `times` and of its own instants,
  // from `start` on.
  void expect(std::set<Time> times, const std::function<PlainView(Time)>& wanted,
              Time start = kNoTime) const;

 private:
  void apply(const RowChange& change);

  Follower follower_;
  std::map<Slot, std::string> slots_;
  PlainView view_;
  std::map<Time, PlainView> history_;
};

}  // namespace ldv::test
