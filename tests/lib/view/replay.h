// Runs recordings through a window, for the tests of the window and of what follows it.
#pragma once

#include <vector>

#include "tests/support/plain_model.h"
#include "view/f1/f1.h"
#include "view/window/stamper.h"

namespace ldv::test {

inline WindowSpec spec_of(const Rules& rules) {
  return {.where = Selector(rules.only_city.empty() ? "" : "city = '" + rules.only_city + "'"),
          .ttl = rules.ttl,
          .tau = rules.tau,
          .step = rules.step,
          .max_reorder = static_cast<std::uint64_t>(rules.max_reorder)};
}

inline F1::Spec f1_spec(const std::string& op, const std::string& field = "value") {
  return {Field(field), make_summary(op, Field(field))};
}

// The window's stream, with a key frame after each delta.
inline std::vector<WindowBatch> replay(std::vector<ReadingBatch> batches, const WindowSpec& spec,
                                       Tally& tally) {
  std::vector<WindowBatch> stream;
  Window window(spec, tally, [&](WindowBatch batch) { stream.push_back(std::move(batch)); });
  Stamper stamper(window, tally);
  for (ReadingBatch& batch : batches) {
    stamper.replay(std::make_shared<const ReadingBatch>(std::move(batch)));
    stream.push_back(window.take());
    stream.push_back(window.key());
  }
  stamper.finish();
  window.finish();
  stream.push_back(window.take());
  return stream;
}

inline std::vector<WindowBatch> replay(Dice& dice, const Recording& recording, const Rules& rules) {
  Tally tally;
  return replay(dice.cut(recording), spec_of(rules), tally);
}

}  // namespace ldv::test
