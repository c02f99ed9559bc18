#include "cluster/governor.h"

namespace ldv::cluster {
namespace {

constexpr double kBusy = 0.5;
constexpr double kSlack = kBusy / 2;
constexpr int kStrainedToGrow = 3;

}  // namespace

Governor::Advice Governor::observe(const Observation& seen, Time now) {
  breached_ = seen.latency > (breached_ ? bound_ - bound_ / 5 : bound_);
  // Latency with idle replicas comes from elsewhere, and load without latency from round trips.
  const bool strained = (seen.busiest > kBusy && seen.latency > bound_ / 50) ||
                        (seen.busiest > kSlack && seen.latency > bound_ / 2);
  const bool slack = seen.two_lightest < kSlack && seen.latency < bound_ / 5 && !strained;
  strained_ = strained && !seen.moving ? strained_ + 1 : 0;
  if (!slack || seen.moving) {
    slack_since_.reset();
  } else if (!slack_since_) {
    slack_since_ = now;
  }
  if (strained_ >= (breached_ ? 1 : kStrainedToGrow)) return Advice::kGrow;
  return slack_since_ && now - *slack_since_ >= cool_down_ ? Advice::kShrink : Advice::kStay;
}

}  // namespace ldv::cluster
