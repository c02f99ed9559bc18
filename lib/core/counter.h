// The key of a count in a Tally, and so of a field in an element's `stats`.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <stdexcept>
#include <string_view>

namespace ldv {

// It is written as its public name, as in tally.count("sent"). A name that is not listed here does
// not compile.
class Counter {
 public:
  consteval Counter(const char* name) : name_(name) {
    if (std::ranges::find(kNames, name_) == kNames.end()) throw std::invalid_argument(name);
  }

  const char* name() const { return name_.data(); }
  auto operator<=>(const Counter&) const = default;

 private:
  // clang-format off
  static constexpr auto kNames = std::to_array<std::string_view>({
      "admitted", "alerts", "bad-client", "bad-document", "bad-frame", "bad-line", "bad-message",
      "bad-overrides", "bad-position", "bad-record", "bad-report", "bad-request", "bad-seq",
      "bad-time", "bad-value", "bad-zones-or-mask", "before-key", "breaches", "connections",
      "corrupt", "denied", "failed-accept", "failed-attempt", "failed-commit", "failed-poll",
      "field-not-found", "forgotten", "grown", "guessed-date-order", "guessed-position",
      "guessed-source", "guessed-url", "lapsed-rows", "late", "lease-retries", "lost-replicas", "messages",
      "metrics-not-saved", "misfit", "missed-change", "missed-messages", "mostly-skipped",
      "no-free-worker", "no-history", "no-key", "no-source", "no-time", "no-url", "not-linear-road",
      "not-recorded", "null-value", "out-of-order", "out-of-sequence", "over-limit",
      "over-max-bytes", "over-max-sources", "overflow", "partial", "pictures-dropped", "polls",
      "readings", "refused", "refused-client", "rejected", "reload-failed", "repeated-id",
      "repeats", "sent", "shrunk", "skipped", "stalled-client", "state-not-read", "state-not-saved",
      "superseded", "text-value", "too-early", "too-large", "too-late", "travel-questions",
      "undelivered", "unlisted", "unmatched", "unreachable", "written"});
  // clang-format on

  std::string_view name_;
};

}  // namespace ldv
