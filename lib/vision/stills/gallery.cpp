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

View& Gallery::place(const Look& picture) {
  ++pictures_;
  const auto found = find_view(picture);
  turned_ = !views_.empty() && found != 0;
  if (found) {
    const auto view = views_.begin() + static_cast<std::ptrdiff_t>(*found);
    std::rotate(views_.begin(), view, view + 1);
  } else {
    if (views_.size() == kMaxLooks) forget_oldest_view();
    views_.emplace(views_.begin());
  }
  ++views_.front().pictures;
  views_.front().last_seen = pictures_;
  forget_passing_views();
  choose_home();
  return views_.front();
}

std::optional<std::size_t> Gallery::find_view(const Look& picture) {
  const Outline outline(picture);
  std::optional<std::size_t> found;
  Recognition best;
  for (std::size_t i = 0; i < views_.size() && best.likeness < kSurelySameView; ++i) {
    const View& view = views_[i];
    auto match = recognise(picture, outline, view.looks, view.pose);
    if (!match) continue;
    // A picture in odd light can start a view by mistake. Its successors go back to the old one.
    if (!view.home && view.pictures < kSettledPictures) match->likeness /= 3;
    if (match->likeness > best.likeness) {
      best = *match;
      found = i;
    }
  }
  if (found) views_[*found].pose = best.pose;
  // An unlit road shows only its vehicles, which match nothing. That is no sign of a turn.
  if (!found && !views_.empty() && picture.is_dark()) return 0;
  return found;
}

// An operator who looks around leaves views that never come back.
void Gallery::forget_passing_views() {
  constexpr std::uint64_t kPassingAbsence = 60;
  constexpr std::uint64_t kLongAbsence = 20'000;  // A week, at a picture every 30 s.
  std::erase_if(views_, [&](const View& view) {
    const std::uint64_t limit = view.pictures < kSettledPictures ? kPassingAbsence : kLongAbsence;
    return !view.home && pictures_ - view.last_seen > limit;
  });
}

void Gallery::forget_oldest_view() {
  views_.erase(std::ranges::min_element(views_, {}, [](const View& view) {
    return std::tuple(view.home, view.pictures >= kSettledPictures, view.last_seen);
  }));
}

// Home is the first view, unless that was one stray picture.
void Gallery::choose_home() {
  const auto home = std::ranges::find_if(views_, &View::home);
  if (home != views_.end()) {
    if (home->pictures > 1 || views_.front().pictures < kSettledPictures) return;
    home->home = false;
  }
  views_.front().home = true;
}

void Gallery::forget_home() {
  for (View& view : views_) view.home = false;
}

void Gallery::admit(const Look& picture) {
  std::vector<Look>& looks = views_.front().looks;
  if (look_count() == kMaxLooks && !merge_closest_looks()) {
    looks.front().absorb(picture, rounding());  // Every view is down to one look.
    return;
  }
  looks.reserve(looks.size() + 1);  // No more than is needed: looks are large.
  looks.push_back(picture);
}

std::size_t Gallery::look_count() const {
  std::size_t count = 0;
  for (const View& view : views_) count += view.looks.size();
  return count;
}

bool Gallery::merge_closest_looks() {
  struct Pair {
    View* view = nullptr;
    std::size_t older = 0;
    std::size_t newer = 0;
    float loss = std::numeric_limits<float>::max();
  } closest;
  for (View& view : views_) {
    // A view that has many looks, or has long been out of sight, gives one up first.
    const float need = 1 / static_cast<float>(view.looks.size() * view.looks.size() *
                                              (kMaxLooks + pictures_ - view.last_seen));
    for (std::size_t newer = 1; newer < view.looks.size(); ++newer) {
      for (std::size_t older = 0; older < newer; ++older) {
        const float loss = need * loss_of_merging(view.looks[older], view.looks[newer]);
        if (loss < closest.loss) closest = {&view, older, newer, loss};
      }
    }
  }
  if (closest.view == nullptr) return false;
  std::vector<Look>& looks = closest.view->looks;
  looks[closest.older].absorb(looks[closest.newer], rounding());
  looks.erase(looks.begin() + static_cast<std::ptrdiff_t>(closest.newer));
  if (closest.view != &views_.front()) looks.shrink_to_fit();
  return true;
}

void Gallery::save(ArchiveWriter& archive) const {
  archive.put(pictures_);
  archive.put<std::uint32_t>(views_.size());
  for (const View& view : views_) {
    view.road.save(archive);
    archive.put(view.pose);
    archive.put(view.pictures);
    archive.put(view.last_seen);
    archive.put<std::uint8_t>(view.home ? 1 : 0);
    archive.put<std::uint32_t>(view.looks.size());
    for (const Look& look : view.looks) {
      archive.put(look.pixels());
      archive.put(look.weight());
      archive.put(look.traffic());
    }
  }
}

void Gallery::load(ArchiveReader& archive) {
  pictures_ = archive.get<std::uint64_t>();
  views_.assign(archive.get<std::uint32_t>(0, kMaxLooks), {});
  for (View& view : views_) {
    view.road.load(archive);
    view.pose.zoom = archive.get(-Pose::kMaxZoom, Pose::kMaxZoom);
    view.pose.shift.x = archive.get(-Pose::kMaxShift, Pose::kMaxShift);
    view.pose.shift.y = archive.get(-Pose::kMaxShift, Pose::kMaxShift);
    view.pictures = archive.get<std::uint64_t>(1, pictures_);
    view.last_seen = archive.get<std::uint64_t>(1, pictures_);
    view.home = archive.get<std::uint8_t>(0, 1) == 1;
    const auto count = archive.get<std::uint32_t>(1, kMaxLooks - look_count());
    view.looks.reserve(count);
    while (view.looks.size() < count) {
      const auto pixels = archive.get<Pixels>();
      view.looks.emplace_back(pixels, archive.get(1, Look::kMaxWeight));
      view.looks.back().set_traffic(archive.get(Look::Traffic::kFlowing, Look::Traffic::kJammed));
    }
  }
}

}  // namespace ldv::vision
