// Recordings of readings merged in time order.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "view/readings.h"

namespace ldv {

// The result does not depend on how the inputs are cut or when they come. Among readings with the
// same time, those of the input with the lowest number come first.
class Merge {
 public:
  // Nothing later than its first reading is given out until that is known.
  void open(std::size_t input) { inputs_[input]; }
  void add(std::size_t input, std::shared_ptr<const ReadingBatch> batch);
  void end(std::size_t input) { inputs_[input].ended = true; }
  // Forgets what the input has given so far, and its end.
  void restart(std::size_t input) { inputs_[input] = {}; }
  // How many batches of that input wait for the others.
  std::size_t waiting(std::size_t input) const;

  // The next readings whose order is certain, up to a good size for a batch. With `live`, all are.
  ReadingBatch take(bool live);

 private:
  struct Input {
    std::deque<std::shared_ptr<const ReadingBatch>> queue;
    std::size_t next = 0;  // In the first batch.
    Time time = kNoTime;   // At which its last reading was placed.
    bool ended = false;

    std::optional<Time> place_of_next(bool live) const;
  };

  std::map<std::size_t, Input> inputs_;
  ReadingsBuilder builder_;
};

}  // namespace ldv
