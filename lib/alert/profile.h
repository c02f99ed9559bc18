// One source's recent weeks, by quarter of an hour.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/archive.h"
#include "core/time.h"

namespace ldv::alert {

// Times are what the local clock shows, counted as if it were UTC.
class Profile {
 public:
  // Of each weekday.
  static constexpr std::size_t kDaysKept = 6;

  // What earlier days say about this time, if anything. Then learns `value`, if it is finite.
  std::optional<double> observe(Time local, double value);

  void save(ArchiveWriter& archive) const;
  // Takes its bytes from the front. Throws if they are damaged.
  static Profile load(ArchiveReader& archive);

 private:
  static constexpr std::size_t kQuarters = 96;
  struct Day {
    std::int32_t number = 0;
    std::array<float, kQuarters> means{};  // NaN where there was no reading.
  };

  void close_quarter();
  Day& day_numbered(std::int32_t number);
  std::optional<double> usual() const;

  std::vector<Day> days_;
  // The open quarter, its values (one in `stride_` of those `seen_`), and what is usual in it.
  std::int64_t quarter_ = kNoTime;
  std::vector<float> values_;
  std::uint32_t stride_ = 1;
  std::uint32_t seen_ = 0;
  std::optional<double> usual_;
};

}  // namespace ldv::alert
