#include "camera/polling/trial.h"

#include <algorithm>

namespace ldv::camera {
namespace {

using Outcome = FieldTrial::Outcome;

struct TriedSample {
  FieldTrial* trial = nullptr;
  std::optional<std::size_t> still;  // The hash of its first.

  void take(const Frame::Content& content) {
    Outcome outcome = Outcome::kFails;
    const auto* picture = std::get_if<Picture>(&content);
    if (const auto* fault = std::get_if<Fault>(&content)) {
      trial->detail = fault->detail;
    } else if (picture != nullptr && !picture->streamed) {
      const std::size_t hash = std::hash<std::string>()(picture->bytes);
      if (!still) still = hash;
      outcome = still == hash ? Outcome::kSamePicture : Outcome::kChangingPicture;
    } else if (picture != nullptr || std::holds_alternative<VideoFrame>(content)) {
      outcome = Outcome::kVideo;
    }
    trial->outcome = std::max(trial->outcome, outcome);
  }
};

}  // namespace

std::vector<FieldTrial> try_fields(const UrlChoice& choice, Time patience,
                                   const TrialTools& tools) {
  std::vector<FieldTrial> trials(choice.fields.size());
  std::vector<Entry> entries;
  std::vector<TriedSample> samples;  // One for each of the entries.
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i] = {choice.fields[i].name, Outcome::kFails, "no camera has an address in it"};
    entries.insert(entries.end(), choice.fields[i].samples.begin(), choice.fields[i].samples.end());
    samples.resize(entries.size(), {&trials[i]});
  }
  for (Time waited = 0;;) {
    tools.poll_once(entries, [&](const Entry& entry, const Frame::Content& content) {
      samples[&entry - entries.data()].take(content);
    });
    for (std::ptrdiff_t i = std::ssize(entries); i-- > 0;) {
      if (samples[i].still) continue;
      entries.erase(entries.begin() + i);
      samples.erase(samples.begin() + i);
    }
    const bool has_changed =
        std::ranges::count(trials, Outcome::kChangingPicture, &FieldTrial::outcome) > 0;
    if (has_changed || entries.empty() || waited >= patience) return trials;
    const Time pause = std::min(waited + kSecond, patience - waited);
    tools.wait(pause);
    waited += pause;
  }
}

}  // namespace ldv::camera
