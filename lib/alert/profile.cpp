#include "alert/profile.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>
#include <utility>

namespace ldv::alert {
namespace {

constexpr Time kQuarter = 900 * kSecond;
constexpr std::size_t kMostValues = 64;

std::int64_t floor_divide(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

// Monday is 0. Day 0 was a Thursday.
std::int64_t weekday_of(std::int64_t day) { return (day % 7 + 7 + 3) % 7; }
bool is_weekend(std::int64_t day) { return weekday_of(day) >= 5; }

// The mean of the middle half; of three, the median.
float robust_mean(std::vector<float> values) {
  std::ranges::sort(values);
  const auto trimmed = (std::ssize(values) + 1) / 4;
  const double sum = std::accumulate(values.begin() + trimmed, values.end() - trimmed, 0.0);
  return static_cast<float>(sum / static_cast<double>(std::ssize(values) - 2 * trimmed));
}

// So that 0.3 does not come back as 0.30000001192092896.
double as_written(float number) {
  std::array<char, 32> text{};
  double wide = 0;
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), number).ptr, wide);
  return wide;
}

}  // namespace

std::optional<double> Profile::observe(Time local, double value) {
  if (const std::int64_t quarter = floor_divide(local, kQuarter); quarter != quarter_) {
    close_quarter();
    quarter_ = quarter;
    usual_ = usual();
  }
  if (std::abs(value) <= std::numeric_limits<float>::max() && seen_++ % stride_ == 0) {
    values_.push_back(static_cast<float>(value));
  }
  if (values_.size() == kMostValues) {
    for (std::size_t i = 0; i < kMostValues / 2; ++i) values_[i] = values_[2 * i];
    values_.resize(kMostValues / 2);
    stride_ *= 2;
  }
  return usual_;
}

void Profile::close_quarter() {
  if (values_.empty()) return;
  const std::int64_t day = floor_divide(quarter_, kQuarters);
  float& mean = day_numbered(static_cast<std::int32_t>(day)).means.at(quarter_ - day * kQuarters);
  // A quarter comes twice when the clocks go back.
  const float latest = robust_mean(std::exchange(values_, {}));
  mean = std::isnan(mean) ? latest : std::midpoint(mean, latest);
  stride_ = 1;
  seen_ = 0;
}

Profile::Day& Profile::day_numbered(std::int32_t number) {
  Day* oldest = nullptr;
  std::size_t alike = 0;
  for (Day& day : days_) {
    if (day.number == number) return day;
    if (weekday_of(day.number) != weekday_of(number)) continue;
    ++alike;
    if (oldest == nullptr || day.number < oldest->number) oldest = &day;
  }
  if (alike < kDaysKept) days_.reserve(days_.size() + 1);
  Day& day = alike < kDaysKept ? days_.emplace_back() : *oldest;
  day.number = number;
  day.means.fill(std::numeric_limits<float>::quiet_NaN());
  return day;
}

std::optional<double> Profile::usual() const {
  const std::int64_t today = floor_divide(quarter_, kQuarters);
  std::vector<float> same_weekday;
  std::vector<float> same_kind;
  for (const Day& day : days_) {
    const float mean = day.means.at(quarter_ - today * kQuarters);
    if (day.number >= today || !std::isfinite(mean)) continue;
    if (weekday_of(day.number) == weekday_of(today)) same_weekday.push_back(mean);
    if (is_weekend(day.number) == is_weekend(today)) same_kind.push_back(mean);
  }
  if (same_kind.empty()) return std::nullopt;
  return as_written(robust_mean(same_weekday.empty() ? same_kind : same_weekday));
}

void Profile::save(ArchiveWriter& archive) const {
  archive.put(quarter_);
  archive.put(static_cast<std::uint8_t>(values_.size()));
  for (const float value : values_) archive.put(value);
  archive.put(static_cast<std::uint8_t>(days_.size()));
  for (const Day& day : days_) archive.put(day);
}

Profile Profile::load(ArchiveReader& archive) {
  Profile profile;
  profile.quarter_ = archive.get<std::int64_t>(-kMaxTime, kMaxTime);
  profile.values_.resize(archive.get<std::uint8_t>());
  for (float& value : profile.values_) value = archive.get<float>();
  profile.days_.resize(archive.get<std::uint8_t>());
  for (Day& day : profile.days_) day = archive.get<Day>();
  const auto is_finite = [](float value) { return std::isfinite(value); };
  ArchiveReader::require(profile.values_.size() < kMostValues &&
                         std::ranges::all_of(profile.values_, is_finite));
  profile.usual_ = profile.usual();
  return profile;
}

}  // namespace ldv::alert
