#include "vision/sensor/leftover_states.h"

#include <sys/stat.h>

#include <fstream>
#include <vector>

#include "core/files.h"

namespace ldv::vision {
namespace {

struct StateOnDisk {
  std::filesystem::path path;
  Time written;
};

// The files of other elements have a second dot in their names.
std::vector<StateOnDisk> list_states(const std::filesystem::path& folder) {
  std::vector<StateOnDisk> states;
  std::error_code error;
  for (std::filesystem::directory_iterator item(folder, error), end; !error && item != end;
       item.increment(error)) {
    const std::filesystem::path& path = item->path();
    struct stat status {};
    if (path.extension() == ".state" && !path.stem().has_extension() &&
        stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      states.push_back({path, status.st_mtim.tv_sec * kSecond});
    }
  }
  return states;
}

// Every format of ours starts so.
bool is_ours(const std::filesystem::path& file) {
  std::string start(3, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "LDV";
}

}  // namespace

void LeftoverStates::note_departure(const std::string& camera, std::size_t present) {
  versions_[camera] = file_version(folder_.file_of(camera));
  const std::optional<std::string> first = departures_.add(camera, present);
  if (!first) return;
  const std::filesystem::path file = folder_.file_of(*first);
  std::error_code ignored;
  if (versions_.extract(*first).mapped() == file_version(file)) remove(file, ignored);
}

void LeftoverStates::note_return(const std::string& camera) {
  departures_.remove(camera);
  versions_.erase(camera);
}

void LeftoverStates::sweep(Time now, Time correction, const std::function<FileNames()>& in_use) {
  if (now < sweep_at_ || job_.is_running()) return;
  sweep_at_ = now + kHour;
  job_.start([this, now, correction, names = in_use()](const std::stop_token& stop) {
    remove_old(now, correction, names, stop);
  });
}

void LeftoverStates::remove_old(Time now, Time correction, const FileNames& in_use,
                                const std::stop_token& stop) {
  const std::vector<StateOnDisk> states = list_states(folder_.path());
  if (!clock_) {
    Time newest = kNoTime;
    for (const StateOnDisk& state : states) {
      if (state.written < now + correction) newest = std::max(newest, state.written);
    }
    clock_.emplace(Departures::kLongGone, newest, now);
    // No camera has been heard of yet. But the clock had to be set before this run writes a file.
    clock_->horizon(now, correction);
    return;
  }
  const Time horizon = clock_->horizon(now, correction);
  std::error_code ignored;
  for (const auto& [path, written] : states) {
    if (stop.stop_requested()) return;
    if (written < horizon && !in_use.contains(path.filename()) && is_ours(path)) {
      remove(path, ignored);
    }
  }
}

}  // namespace ldv::vision
