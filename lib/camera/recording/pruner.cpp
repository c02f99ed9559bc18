#include "camera/recording/pruner.h"

#include "camera/recording/dating.h"
#include "camera/recording/recording.h"

namespace ldv::camera {
namespace {

constexpr Time kPrunesPerRetention = 20;

// These names sort as their times do, which spares parsing millions of them.
template <typename Visit>
void for_each_frame(const std::filesystem::path& folder, const std::stop_token& stop, Visit visit) {
  const std::string model = time_name(0, 0);
  const auto fits = [](char wanted, char found) {
    return wanted == found || (std::isdigit(wanted) != 0 && found >= '0' && found <= '9');
  };
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end;
       !error && file != end && !stop.stop_requested(); file.increment(error)) {
    const std::string name = file->path().filename();
    if (std::ranges::equal(model, name.substr(0, model.size()), fits)) visit(name);
  }
}

}  // namespace

void Pruner::start(Folders folders, Time now, Time correction) {
  due_ = now + std::clamp(retention_ / kPrunesPerRetention, kSecond, kHour);
  job_.start([this, all = std::move(folders), now, correction](const std::stop_token& stop) {
    prune(all, now, correction, stop);
  });
}

void Pruner::prune(const Folders& folders, Time now, Time correction, const std::stop_token& stop) {
  if (!clock_) {
    const std::string start = time_name(now + correction, 0);
    std::string newest;
    for (const auto& folder : folders) {
      for_each_frame(folder, stop, [&](const std::string& name) {
        if (name < start && name > newest) newest = name;
      });
    }
    clock_.emplace(retention_, NameClock().read(newest).value_or(kNoTime), now);
  }
  const std::string horizon = time_name(std::max<Time>(clock_->horizon(now, correction), 0), 0);
  std::error_code ignored;
  for (const auto& folder : folders) {
    bool removed_any = false;
    for_each_frame(folder, stop, [&](const std::string& name) {
      if (name < horizon) removed_any |= remove(folder / name, ignored);
    });
    if (removed_any) remove(folder, ignored);  // Only if it is empty.
  }
}

}  // namespace ldv::camera
