#include "tools/watch/progress_bar.h"

#include <absl/strings/str_format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/clock.h"

namespace ldv::tools::watch {
namespace {

constexpr Time kDrawEvery = kSecond / 4;
constexpr int kBarWidth = 24;
constexpr const char* kClearLine = "\r\033[K";

std::string bar_of(double share, Time taken) {
  const int filled = static_cast<int>(share * kBarWidth);
  std::string bar = absl::StrFormat("[%-*s] %3d%%", kBarWidth, std::string(filled, '#'),
                                    static_cast<int>(share * 100));
  if (taken < 2 * kSecond || share < 0.001) return bar;
  const auto left = static_cast<std::int64_t>(to_seconds(taken) * (1 - share) / share);
  return bar + absl::StrFormat("  %d:%02d:%02d left", left / 3600, left / 60 % 60, left % 60);
}

}  // namespace

ProgressBar::ProgressBar() : is_wanted_(isatty(STDERR_FILENO) != 0), began_(steady_now()) {}

ProgressBar::~ProgressBar() {
  if (drawn_at_ != kNoTime) std::fputs(kClearLine, stderr);
}

void ProgressBar::update(GstPad* pad) {
  const Time now = steady_now();
  gint64 position = 0;
  if (!is_wanted_ || now < drawn_at_ + kDrawEvery ||
      !gst_pad_peer_query_position(pad, GST_FORMAT_PERCENT, &position) || position < 0) {
    return;
  }
  drawn_at_ = now;
  const double share = std::min(static_cast<double>(position) / GST_FORMAT_PERCENT_MAX, 1.0);
  // The cursor goes back, so that a warning or an alert covers the bar.
  std::fprintf(stderr, "%s%s\r", kClearLine, bar_of(share, now - began_).c_str());
}

}  // namespace ldv::tools::watch
