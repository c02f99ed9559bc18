// Makes a view stream from rows that are known by name only.
#pragma once

#include <memory>
#include <string_view>

#include "view/view_batch.h"

namespace ldv {

// Gives out slots, merges the changes of an instant, and leaves out those that change nothing.
class ViewWriter {
 public:
  ViewWriter();
  ViewWriter(ViewWriter&&) noexcept;
  ViewWriter& operator=(ViewWriter&&) noexcept;
  ~ViewWriter();

  void set(Row row);
  void remove(std::string_view source);
  // Removes every row that is not set again before the instant is closed.
  void remove_all();
  // Ends an instant, changed or not. A time earlier than the last one counts as the last one.
  void close_instant(Time time);

  // The instants closed since the last call.
  ViewBatch take();
  // The whole view. Call it straight after take(), with no instant open.
  ViewBatch key() const;
  // The number of rows, counting those removed in the open instant.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ldv
