#include "tests/support/plain_model.h"

#include <algorithm>
#include <array>

#include "tests/support/test.h"

namespace ldv::test {

Dice::Dice(unsigned seed) : random_(seed) { set_context("seed " + std::to_string(seed)); }

Rules Dice::rules() {
  return {.ttl = pick({3, 10, 40}) * kSecond,
          .tau = pick({0, 2, 5, 100}) * kSecond,
          .step = pick<Time>({0, 0, 0, kSecond / 3, 4 * kSecond, 25 * kSecond}),
          .only_city = one_in(4) ? "Oslo" : ""};
}

Recording Dice::recording(int size, int sources) {
  constexpr std::array kCities = {"Oslo", "Oslo", "Lima", ""};
  Recording readings;
  std::vector<std::int64_t> seqs(sources, 10);
  Time now = pick<Time>({0, -7, 1'767'225'600}) * kSecond;
  for (int i = 0; i < size; ++i) {
    const int source = below(sources);
    now += one_in(40) ? below(90) * kSecond : pick({0, 0, 1, 2, 3}) * kSecond / 2;
    seqs[source] += one_in(6) ? pick({0, -1, -3, -4, -20}) : 1;
    PlainReading reading = {"s" + std::to_string(source), one_in(8) ? kNoSeq : seqs[source], now,
                            below(17) / 8.0 - 0.5, kCities.at((source + (one_in(9) ? 1 : 0)) % 4)};
    // Few enough faults of time that the recording is not refused as a whole.
    if (i % 12 == 11) reading.time += pick({-1, -3, -10, -50, 1000}) * kSecond;
    if (i > 0 && i % 12 != 0 && one_in(8)) reading.time = kNoTime;
    if (one_in(10)) reading.value = pick({kNullValue, kNoValue});
    readings.push_back(reading);
  }
  return readings;
}

std::vector<ReadingBatch> Dice::cut(const Recording& recording) {
  const int usual_size = pick({1, 3, 20, 1000});
  std::vector<ReadingBatch> batches;
  ReadingsBuilder builder;
  for (const PlainReading& reading : recording) {
    AttributesBuilder attributes;
    if (!reading.city.empty()) attributes.add("city", reading.city);
    builder.add({reading.source, reading.seq, reading.time, reading.value, attributes.view()});
    if (!one_in(usual_size)) continue;
    batches.push_back(builder.take());
    if (one_in(10)) builder = {};
  }
  batches.push_back(builder.take());
  return batches;
}

PlainWindow::PlainWindow(const Recording& recording, const Rules& rules) : rules_(rules) {
  for (std::size_t i = 0; i < recording.size(); ++i) {
    PlainReading reading = recording[i];
    const Time next = i + 1 < recording.size() ? recording[i + 1].time : kNoTime;
    if (reading.time != kNoTime) {
      if (last_stamp_ > reading.time + rules.ttl) continue;
      const Time long_before = reading.time - rules.ttl;
      if (last_stamp_ < long_before && next != kNoTime && next < long_before) continue;
    }
    reading.stamp = last_stamp_ = std::max(last_stamp_, reading.time);
    if (admits(reading)) admitted_.push_back(reading);
  }
}

bool PlainWindow::admits(const PlainReading& reading) const {
  if (!rules_.only_city.empty() && reading.city != rules_.only_city) return false;
  if (is_null(reading.value)) return false;
  // Back through the source's readings, as far as a time at which it had none.
  std::int64_t last_seq = kNoSeq;
  Time latest_time = kNoTime;
  Time later = reading.stamp;
  for (std::size_t i = admitted_.size(); i > 0; --i) {
    const PlainReading& earlier = admitted_[i - 1];
    if (earlier.stamp + rules_.ttl <= later) break;
    if (earlier.source != reading.source) continue;
    if (last_seq == kNoSeq) last_seq = earlier.seq;
    latest_time = std::max(latest_time, earlier.time);
    later = earlier.stamp;
  }
  if (reading.seq == kNoSeq || reading.seq > last_seq) return true;
  return reading.time != kNoTime ? reading.time > latest_time
                                 : reading.seq < last_seq - rules_.max_reorder;
}

std::set<Time> PlainWindow::instants() const {
  std::set<Time> instants;
  for (const PlainReading& reading : admitted_) {
    for (const Time delay : {Time{0}, std::min(rules_.tau, rules_.ttl), rules_.ttl}) {
      const Time time = reading.stamp + delay;
      instants.insert(std::min(rules_.step == 0 ? time : round_up(time, rules_.step), last_stamp_));
    }
  }
  return instants;
}

PlainView PlainWindow::f1(const std::string& op, Time now) const {
  std::map<std::string, Recording> sources;
  for (const PlainReading& reading : admitted_) {
    if (reading.stamp <= now && now < reading.stamp + rules_.ttl) {
      sources[reading.source].push_back(reading);
    }
  }
  PlainView view;
  for (const auto& [source, readings] : sources) {
    const auto value = plain_f1(op, readings, now < readings.back().stamp + rules_.tau);
    if (!value) continue;
    PlainRow& row = view[source] = {*value, readings.back().city, readings.back().stamp};
    for (const PlainReading& reading : readings) {
      row.magnitude = std::fmax(row.magnitude, std::abs(reading.value));
    }
  }
  return view;
}

void expect_same(const PlainView& actual, const PlainView& wanted, Time time, double tolerance) {
  const auto is_close = [&](const auto& a, const auto& b) {
    const double magnitude = std::max(b.second.magnitude, std::abs(b.second.value));
    return a.first == b.first &&
           std::abs(a.second.value - b.second.value) <= tolerance + 1e-9 * magnitude;
  };
  if (std::ranges::equal(actual, wanted, is_close)) return;
  const auto text = [](const PlainView& view) {
    std::string all;
    for (const auto& [source, row] : view) all += " " + source + "=" + show(row.value);
    return all;
  };
  fail(__FILE__, __LINE__,
       "at " + show(time) + " the view is" + text(actual) + ", not" + text(wanted));
}

}  // namespace ldv::test
