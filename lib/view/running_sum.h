// Sums that values leave as well as enter, and that stay exact enough to run for ever.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace ldv {

// A number held as the sum of two doubles: about 32 digits. Sums of ordinary data are exact in it,
// so that sources with the same readings tie, whatever has passed through before.
class Wide {
 public:
  Wide() = default;
  Wide(double value) : high_(value) {}  // Implicit, as between the built-in types.

  static Wide product(double a, double b) {
    const double high = a * b;
    return {high, std::fma(a, b, -high)};
  }

  double rounded() const { return high_; }
  double divided_by(double divisor) const {
    const double quotient = high_ / divisor;
    return quotient + (std::fma(-quotient, divisor, high_) + low_) / divisor;
  }

  Wide& operator+=(double other) {
    const Wide high = sum(high_, other);
    return *this = normalised(high.high_, high.low_ + low_);
  }
  Wide& operator+=(const Wide& other) { return (*this += other.high_) += other.low_; }
  Wide operator-() const { return {-high_, -low_}; }
  friend Wide operator-(Wide a, const Wide& b) { return a += -b; }
  friend Wide operator*(const Wide& a, const Wide& b) {
    const Wide high = product(a.high_, b.high_);
    return normalised(high.high_, high.low_ + (a.high_ * b.low_ + a.low_ * b.high_));
  }

 private:
  Wide(double high, double low) : high_(high), low_(low) {}

  // a + b with its rounding error (Knuth).
  static Wide sum(double a, double b) {
    const double high = a + b;
    const double b_part = high - a;
    return {high, (a - (high - b_part)) + (b - b_part)};
  }
  static Wide normalised(double large, double small) {
    const double high = large + small;
    return {high, small - (high - large)};
  }

  double high_ = 0;
  double low_ = 0;
};

// Says when running sums should be computed afresh: rounding errors are in proportion to the
// largest values that ever passed through, and matter once those have left. Each time takes a fall
// by a large factor or very many updates, so the cost per update stays constant.
class Drift {
 public:
  void add(double value) {
    mass_ += std::abs(value);
    peak_ = std::max(peak_, mass_);
    ++count_;
  }
  void remove(double value) {
    mass_ -= std::abs(value);
    --count_;
    removals_ += removals_ < kEndless ? 1 : 0;
  }

  std::uint32_t count() const { return count_; }
  double mean_magnitude() const { return mass_ / count_; }
  double peak() const { return peak_; }
  bool is_stale() const {
    return removals_ > 0 && (!(mass_ >= peak_ / kFall) || removals_ / 16 > kMany + count_);
  }

 private:
  static constexpr double kFall = 1024;
  static constexpr std::uint32_t kMany = 1 << 14;
  static constexpr std::uint32_t kEndless = ~std::uint32_t{0};

  double mass_ = 0;
  double peak_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t removals_ = 0;
};

// Values are multiplied by a power of two, so that neither sums nor squares leave a double's range.
inline constexpr double kMaxScaled = 1e100;
inline bool needs_other_scale(double magnitude) {
  return !(magnitude < kMaxScaled) || (magnitude > 0 && magnitude < 1 / kMaxScaled);
}
inline double scale_for(double largest) {
  if (largest == 0 || (largest > 1e-50 && largest < 1e50)) return 1;
  return std::ldexp(1.0, std::min(-std::ilogb(largest), 1000));
}

}  // namespace ldv
