// A view that several writers share through a log: each sends its own rows, and readers merge them.
//
// A row travels as a reading, with the instant as its time and the row's stamp as its seq. A null
// value removes it. Writers repeat their rows, and a row that is not repeated within its lease
// goes. So no one need know who holds which source, and replicas may send the same rows.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "format/view_steps.h"
#include "view/readings.h"
#include "view/view_writer.h"

namespace ldv::cluster {

class RowSender {
 public:
  std::vector<ReadingBatch> follow(const ViewBatch& batch);
  std::vector<ReadingBatch> repeat();
  bool lost() const { return steps_.lost(); }

 private:
  std::vector<ReadingBatch> readings_of(const std::vector<format::ViewStep>& steps);

  format::ViewSteps steps_;
  ReadingsBuilder builder_;
};

class RowMerger {
 public:
  // `now` is the log's time. Of two changes to a source, that of the later instant counts.
  void apply(const ReadingBatch& rows, Time now, Time lease);
  // Ends an instant. Returns how many rows have gone because their lease ran out.
  std::size_t close_instant(Time now);
  ViewWriter& view() { return view_; }

 private:
  struct Claim {
    Time instant = kNoTime;
    Time until = 0;
    bool present = false;
  };

  ViewWriter view_;
  std::unordered_map<std::string, Claim> claims_;
  Time next_sweep_ = kNever;
};

}  // namespace ldv::cluster
