#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "tests/support/plain_model.h"

namespace ldv::test {
namespace {

// Wide enough in range for the square of any double.
using Numbers = std::vector<long double>;

std::string name_of(const std::string& op) { return op.substr(0, op.find(':')); }
double argument_of(const std::string& op) { return std::stod(op.substr(op.find(':') + 1)); }

long double sum(std::span<const long double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0L);
}
long double mean(std::span<const long double> values) { return sum(values) / values.size(); }

long double covariance(const Numbers& a, const Numbers& b) {
  const long double mean_a = mean(a);
  const long double mean_b = mean(b);
  Numbers products;
  for (std::size_t i = 0; i < a.size(); ++i) products.push_back((a[i] - mean_a) * (b[i] - mean_b));
  return mean(products);
}

long double percentile(Numbers values, double percent) {
  std::ranges::sort(values);
  const double rank = percent * (values.size() - 1) / 100;
  const long double below = values[std::floor(rank)];
  return below + (values[std::ceil(rank)] - below) * (rank - std::floor(rank));
}

long double ewma(const Numbers& values, double alpha) {
  long double total = 0;
  long double weights = 0;
  for (std::size_t newer = 0; newer < values.size(); ++newer) {
    total += std::pow(1 - alpha, newer) * values[values.size() - 1 - newer];
    weights += std::pow(1 - alpha, newer);
  }
  return total / weights;
}

std::optional<double> newest(const std::string& op, std::span<const long double> values) {
  const auto size = static_cast<std::size_t>(argument_of(op));
  const auto newer = static_cast<double>(mean(values.last(std::min(size, values.size()))));
  if (name_of(op) == "moving-average") return newer;
  if (values.size() <= size) return std::nullopt;
  const auto before = values.first(values.size() - size);
  return newer - static_cast<double>(mean(before.last(std::min(size, before.size()))));
}

// Best first. Rows that were selected come first unless they are beaten by more than `hysteresis`.
PlainView ranked(const std::string& op, const PlainView& rows, double hysteresis,
                 const PlainView& before) {
  const double sign = name_of(op) == "top" || op == "max" ? 1 : -1;
  std::size_t count = op == "max" || op == "min" ? 1 : static_cast<std::size_t>(argument_of(op));
  if (op.ends_with('%')) count = (count * rows.size() + 99) / 100;
  count = std::min(count, rows.size());

  std::set<std::pair<double, std::string>> in;
  std::set<std::pair<double, std::string>> out;
  for (const auto& [source, row] : rows) {
    (hysteresis > 0 && before.contains(source) ? in : out).emplace(-sign * row.value, source);
  }
  while (in.size() < count) in.insert(out.extract(out.begin()));
  while (in.size() > count) out.insert(in.extract(std::prev(in.end())));
  while (!out.empty() && in.rbegin()->first - out.begin()->first > hysteresis) {
    in.insert(out.extract(out.begin()));
    out.insert(in.extract(std::prev(in.end())));
  }
  PlainView result;
  for (const auto& [score, source] : in) result[source] = rows.at(source);
  return result;
}

PlainView of_group(const std::string& op, const std::string& group, PlainView rows,
                   double hysteresis, const PlainView& before) {
  const std::string name = name_of(op);
  if (name == "all") return rows;
  if (name == "above" || name == "below") {
    std::erase_if(rows, [&](const auto& row) {
      const double beyond = (name == "above" ? 1 : -1) * (row.second.value - argument_of(op));
      return beyond <= 0 &&
             !(hysteresis > 0 && before.contains(row.first) && -beyond <= hysteresis);
    });
    return rows;
  }
  Numbers values;
  long double none_right = 1;
  double magnitude = 0;
  for (const auto& [source, row] : rows) {
    values.push_back(row.value);
    magnitude = std::max(magnitude, std::abs(row.value));
    if (row.value >= 0 && row.value <= 1) none_right *= 1 - row.value;
  }
  const std::map<std::string, long double> totals = {{"average", mean(values)},
                                                     {"sum", sum(values)},
                                                     {"count", values.size()},
                                                     {"fuse", 1 - none_right}};
  if (!totals.contains(name)) return ranked(op, rows, hysteresis, before);
  return {{group, {.value = static_cast<double>(totals.at(name)), .magnitude = magnitude}}};
}

}  // namespace

std::optional<double> plain_f1(const std::string& op, const Recording& readings, bool is_current) {
  if (op == "count") return readings.size();
  if (op == "current") {
    const double value = readings.back().value;
    return is_current && std::isfinite(value) ? std::optional(value) : std::nullopt;
  }
  Numbers values;
  Numbers minutes;
  for (const PlainReading& reading : readings) {
    if (!std::isfinite(reading.value)) continue;
    values.push_back(reading.value);
    minutes.push_back((reading.stamp - readings[0].stamp) / 60e6L);
  }
  if (values.empty()) return std::nullopt;
  if (op == "average") return mean(values);
  if (op == "sum") return sum(values);
  if (op == "min") return std::ranges::min(values);
  if (op == "max") return std::ranges::max(values);
  if (op == "stddev") return std::sqrt(covariance(values, values));
  if (op == "median") return percentile(values, 50);
  if (name_of(op) == "percentile") return percentile(values, argument_of(op));
  if (name_of(op) == "ewma") return ewma(values, argument_of(op));
  if (op != "slope") return newest(op, values);
  if (minutes.front() == minutes.back()) return std::nullopt;
  return covariance(minutes, values) / covariance(minutes, minutes);
}

PlainView plain_f2(const std::string& op, const PlainView& rows, bool by_city, double hysteresis,
                   const PlainView& before) {
  std::map<std::string, PlainView> groups;
  for (const auto& [source, row] : rows) {
    groups[!by_city ? "*" : row.city.empty() ? "(none)" : row.city][source] = row;
  }
  // A row that has moved to another group is new there.
  PlainView stayed = before;
  std::erase_if(stayed, [&](const auto& row) {
    return by_city && rows.contains(row.first) && rows.at(row.first).city != row.second.city;
  });
  PlainView result;
  for (const auto& [group, members] : groups)
    result.merge(of_group(op, group, members, hysteresis, stayed));
  return result;
}

}  // namespace ldv::test
