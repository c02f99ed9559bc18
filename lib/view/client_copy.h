// A view beside a client's copy of it, and what must be sent to keep the copy within a tolerance.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "view/tolerance.h"

namespace ldv {

class ClientCopy {
 public:
  const Tolerance& tolerance() const { return tolerance_; }
  // Every row is looked at again. If other attributes are chosen, those that have them are sent.
  void set_tolerance(Tolerance tolerance);

  // Changes to the view. Those of several instants may be applied before anything is sent.
  void apply(std::span<const RowChange> changes);
  // Warms the processor's cache for a change that is some way off.
  void prefetch(Slot slot) const {
    if (slot >= entries_.size()) return;
    __builtin_prefetch(&entries_[slot].latest);
    __builtin_prefetch(&entries_[slot].touched);
  }
  // Empties the view. The client's copy stays, so that only the difference is sent later.
  void clear_view();

  // Whether send() might have something.
  bool is_touched() const { return !touched_.empty() || !departed_.empty(); }
  // Adds what the client must be told, and takes it as sent. The slots are those of the view as
  // long as this is called after each instant.
  void send(std::vector<RowChange>& out);

  // Both in no particular order.
  std::vector<Row> view_rows() const;
  std::vector<RowChange> client_rows() const;

 private:
  struct Entry {
    Row latest;
    Row sent;
    bool present = false;
    bool is_sent = false;
    bool touched = false;
    bool resend = false;
  };

  void touch(Slot slot);
  void enter(Slot slot, const Row& row);
  void leave(Slot slot);

  Tolerance tolerance_;
  std::vector<Entry> entries_;
  std::vector<Slot> touched_;
  // Rows that the client has and the view has not. By name, since one may return in another slot.
  std::map<std::string_view, RowChange> departed_;
};

}  // namespace ldv
