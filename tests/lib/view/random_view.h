// A view that changes at random, for the tests of what consumes one.
#pragma once

#include <vector>

#include "tests/support/view_log.h"
#include "view/view_writer.h"

namespace ldv::test {

struct RandomView {
  // Its stream has a key frame after each delta. With `outliers`, a few values are huge.
  explicit RandomView(Dice& dice, bool outliers = false) {
    ViewWriter writer;
    Time now = 0;
    for (int instant = 0; instant < 80; ++instant) {
      now += (1 + dice.below(3)) * kSecond;
      if (dice.one_in(40)) writer.remove_all();
      for (int i = dice.below(4); i >= 0; --i) change(dice, writer, now, outliers);
      writer.close_instant(now);
      times.insert(now);
      if (!dice.one_in(4) && instant < 79) continue;
      stream.push_back(writer.take());
      stream.push_back(writer.key());
    }
    for (const ViewBatch& batch : stream) log.add(batch);
  }

  std::vector<ViewBatch> stream;
  std::set<Time> times;
  ViewLog log;

 private:
  static void change(Dice& dice, ViewWriter& writer, Time now, bool outliers) {
    const int number = dice.below(14);
    const SharedText source("s" + std::to_string(number));
    if (dice.one_in(5)) return writer.remove(source.view());
    AttributesBuilder attributes;
    const int city = (number + (dice.one_in(8) ? 1 : 0)) % 3;
    if (city > 0) attributes.add("city", city == 1 ? "Oslo" : "Lima");
    const double value =
        outliers && dice.one_in(20) ? dice.pick({1e300, -1e150, 1e20}) : (dice.below(12) - 1) / 8.0;
    writer.set({source, value, now, attributes.build()});
  }
};

}  // namespace ldv::test
