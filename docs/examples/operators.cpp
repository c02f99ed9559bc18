// Two operators of your own. Build them, and use them:
//
//   c++ -std=c++20 -shared -fPIC -Iinclude docs/examples/operators.cpp -o operators.so
//   ... ! ldvf1 op-module=operators.so op=share-above:0.5 ! ldvf2 op-module=operators.so op=spread

#include <ldv/operator.h>

#include <algorithm>
#include <string>

using ldv::op::Row;
using ldv::op::Sample;

LDV_OPERATOR_MODULE(registry) {
  // The share of a source's readings that are above the argument.
  registry.add_f1("share-above", [](std::string_view argument) {
    const double limit = std::stod(std::string(argument));
    return [limit](std::string_view /*source*/, std::span<const Sample> samples) {
      const auto above = std::ranges::count_if(samples, [&](Sample s) { return s.value > limit; });
      return static_cast<double>(above) / static_cast<double>(samples.size());
    };
  });

  // One row for each group: its highest value less its lowest.
  registry.add_f2("spread", [](std::string_view /*argument*/) {
    return [](std::string_view group, std::span<const Row> rows) {
      const auto [low, high] = std::ranges::minmax(rows, {}, &Row::value);
      return std::vector<Row>{{std::string(group), high.value - low.value}};
    };
  });
}
