#include "vision/stills/gallery.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "vision/stills/recognition.h"

namespace ldv::vision {
namespace {

constexpr std::uint64_t kSettledPictures = 6;

float loss_of_merging(const Look& a, const Look& b) {
  // Jams are best blurred into each other, and kept out of the looks of the open road.
  constexpr float kBothJammed = 0.25F;
  constexpr float kOneJammed = 3;
  float kind = 1;
  if (a.is_jammed() || b.is_jammed()) kind = a.traffic() == b.traffic() ? kBothJammed : kOneJammed;
  const auto lighter = static_cast<float>(std::min(a.weight(), b.weight()));
  return kind * (a.distance_to(b) + 1) * std::sqrt(lighter);
}

}  // namespace

CameraPreset& Gallery::place(const Look& picture, bool full_of_vehicles) {
  ++pictures_;
  auto found = find_preset(picture);
  hidden_ = !found && full_of_vehicles && !presets_.empty();
  if (hidden_) found = 0;
  turned_ = !presets_.empty() && found != 0;
  if (found) {
    const auto preset = presets_.begin() + static_cast<std::ptrdiff_t>(*found);
    std::rotate(presets_.begin(), preset, preset + 1);
  } else {
    if (presets_.size() == kMaxLooks) forget_oldest_preset();
    presets_.emplace(presets_.begin());
  }
  ++presets_.front().pictures;
  presets_.front().last_seen = pictures_;
  forget_passing_presets();
  choose_home();
  return presets_.front();
}

std::optional<std::size_t> Gallery::find_preset(const Look& picture) {
  const Outline outline(picture);
  std::optional<std::size_t> found;
  Recognition best;
  for (std::size_t i = 0; i < presets_.size() && best.likeness < kSurelySamePreset; ++i) {
    const CameraPreset& preset = presets_[i];
    auto match = recognise(picture, outline, preset.looks, preset.pose);
    if (!match) continue;
    // A picture in odd light can start a preset by mistake. Its successors go back to the old one.
    if (!preset.home && preset.pictures < kSettledPictures) match->likeness /= 3;
    if (match->likeness > best.likeness) {
      best = *match;
      found = i;
    }
  }
  if (found) presets_[*found].pose = best.pose;
  // An unlit road shows only its vehicles, which match nothing. That is no sign of a turn.
  if (!found && !presets_.empty() && picture.is_dark()) return 0;
  return found;
}

// An operator who looks around leaves presets that never come back.
void Gallery::forget_passing_presets() {
  constexpr std::uint64_t kPassingAbsence = 60;
  constexpr std::uint64_t kLongAbsence = 20'000;  // A week, at a picture every 30 s.
  std::erase_if(presets_, [&](const CameraPreset& preset) {
    const std::uint64_t limit = preset.pictures < kSettledPictures ? kPassingAbsence : kLongAbsence;
    return !preset.home && pictures_ - preset.last_seen > limit;
  });
}

void Gallery::forget_oldest_preset() {
  presets_.erase(std::ranges::min_element(presets_, {}, [](const CameraPreset& preset) {
    return std::tuple(preset.home, preset.pictures >= kSettledPictures, preset.last_seen);
  }));
}

// Home is the first preset, unless that was one stray picture.
void Gallery::choose_home() {
  const auto home = std::ranges::find_if(presets_, &CameraPreset::home);
  if (home != presets_.end()) {
    if (home->pictures > 1 || presets_.front().pictures < kSettledPictures) return;
    home->home = false;
  }
  presets_.front().home = true;
}

void Gallery::forget_home() {
  for (CameraPreset& preset : presets_) preset.home = false;
}

void Gallery::admit(const Look& picture) {
  if (hidden_) return;
  std::vector<Look>& looks = presets_.front().looks;
  if (look_count() == kMaxLooks && !merge_closest_looks()) {
    looks.front().absorb(picture, rounding());  // Every preset is down to one look.
    return;
  }
  looks.reserve(looks.size() + 1);  // No more than is needed: looks are large.
  looks.push_back(picture);
}

std::size_t Gallery::look_count() const {
  std::size_t count = 0;
  for (const CameraPreset& preset : presets_) count += preset.looks.size();
  return count;
}

bool Gallery::merge_closest_looks() {
  struct Pair {
    CameraPreset* preset = nullptr;
    std::size_t older = 0;
    std::size_t newer = 0;
    float loss = std::numeric_limits<float>::max();
  } closest;
  for (CameraPreset& preset : presets_) {
    // A preset that has many looks, or has long been out of sight, gives one up first.
    const float need = 1 / static_cast<float>(preset.looks.size() * preset.looks.size() *
                                              (kMaxLooks + pictures_ - preset.last_seen));
    for (std::size_t newer = 1; newer < preset.looks.size(); ++newer) {
      for (std::size_t older = 0; older < newer; ++older) {
        const float loss = need * loss_of_merging(preset.looks[older], preset.looks[newer]);
        if (loss < closest.loss) closest = {&preset, older, newer, loss};
      }
    }
  }
  if (closest.preset == nullptr) return false;
  std::vector<Look>& looks = closest.preset->looks;
  looks[closest.older].absorb(looks[closest.newer], rounding());
  looks.erase(looks.begin() + static_cast<std::ptrdiff_t>(closest.newer));
  if (closest.preset != &presets_.front()) looks.shrink_to_fit();
  return true;
}

void Gallery::save(ArchiveWriter& archive) const {
  archive.put(pictures_);
  archive.put<std::uint32_t>(presets_.size());
  for (const CameraPreset& preset : presets_) {
    preset.road.save(archive);
    archive.put(preset.pose);
    archive.put(preset.pictures);
    archive.put(preset.last_seen);
    archive.put<std::uint8_t>(preset.home ? 1 : 0);
    archive.put<std::uint32_t>(preset.looks.size());
    for (const Look& look : preset.looks) {
      archive.put(look.pixels());
      archive.put(look.weight());
      archive.put(look.traffic());
    }
  }
}

void Gallery::load(ArchiveReader& archive) {
  pictures_ = archive.get<std::uint64_t>();
  presets_.assign(archive.get<std::uint32_t>(0, kMaxLooks), {});
  for (CameraPreset& preset : presets_) {
    preset.road.load(archive);
    preset.pose.zoom = archive.get(-Pose::kMaxZoom, Pose::kMaxZoom);
    preset.pose.shift.x = archive.get(-Pose::kMaxShift, Pose::kMaxShift);
    preset.pose.shift.y = archive.get(-Pose::kMaxShift, Pose::kMaxShift);
    preset.pictures = archive.get<std::uint64_t>(1, pictures_);
    preset.last_seen = archive.get<std::uint64_t>(1, pictures_);
    preset.home = archive.get<std::uint8_t>(0, 1) == 1;
    const auto count = archive.get<std::uint32_t>(1, kMaxLooks - look_count());
    preset.looks.reserve(count);
    while (preset.looks.size() < count) {
      const auto pixels = archive.get<Pixels>();
      preset.looks.emplace_back(pixels, archive.get(1, Look::kMaxWeight));
      preset.looks.back().set_traffic(archive.get(Look::Traffic::kFlowing, Look::Traffic::kJammed));
    }
  }
}

}  // namespace ldv::vision
