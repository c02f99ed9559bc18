#include "camera/recording/recording.h"

#include <glib.h>

#include <array>
#include <cstdio>
#include <ctime>

#include "camera/catalog/catalog.h"
#include "camera/sniff.h"
#include "camera/words.h"
#include "core/error.h"
#include "core/files.h"
#include "core/picture_type.h"
#include "format/json/json_writer.h"

namespace ldv::camera {
namespace {

// The version is nested, or every camera would inherit it as an attribute.
constexpr std::string_view kOpening = "{\"recording\":{\"version\":1},\"cameras\":[\n";
// In the order of Fault::Status.
constexpr std::array<std::string_view, 3> kFaultEndings = {".unreachable", ".denied", ".corrupt"};

// Safe as a file's name, and different for each id.
std::string folder_name(const std::string& id) {
  std::string name = http::percent_encode(id);
  if (name.starts_with('.')) name.replace(0, 1, "%2E");
  if (name.size() <= 200) return name;
  char* sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id.c_str(), -1);
  name = name.substr(0, 100) + sum;
  g_free(sum);
  return name;
}

struct Writer {
  std::string stem;

  void operator()(const Picture& picture) const {
    const bool png = picture_type(picture.bytes) == PictureType::kPng;
    replace_file(stem + (picture.streamed ? ".video.jpg" : png ? ".png" : ".jpg"), picture.bytes);
  }
  void operator()(const VideoFrame& frame) const {
    std::string bytes =
        "P5 " + std::to_string(frame.width) + ' ' + std::to_string(frame.height) + " 255\n";
    replace_file(stem + ".video.pgm", bytes.append(frame.luma.begin(), frame.luma.end()));
  }
  void operator()(const Fault& fault) const {
    replace_file(stem + std::string(kFaultEndings.at(static_cast<int>(fault.status))),
                 fault.detail);
  }
  void operator()(ClipEnd /*end*/) const { replace_file(stem + ".end", ""); }
  void operator()(Unchanged /*unchanged*/) const { replace_file(stem + ".unchanged", ""); }
  void operator()(Removed /*removed*/) const { replace_file(stem + ".removed", ""); }
};

Frame::Content read_video_frame(const std::string& bytes) {
  VideoFrame frame;
  const std::size_t start = bytes.find('\n') + 1;
  if (std::sscanf(bytes.substr(0, start).c_str(), "P5 %5d %5d", &frame.width, &frame.height) != 2 ||
      frame.width <= 0 || frame.height <= 0 ||
      bytes.size() - start != static_cast<std::size_t>(frame.width) * frame.height) {
    return Fault{Fault::Status::kCorrupt, "a recorded video frame is damaged"};
  }
  frame.luma.assign(bytes.begin() + static_cast<std::ptrdiff_t>(start), bytes.end());
  return frame;
}

std::string json_of(const Camera& camera) {
  format::Json json = format::Json::object().add("id", camera.id);
  json.add("url", folder_name(camera.id));
  if (!camera.zones.empty()) json.add("zones", camera.zones);
  if (!camera.distances.empty()) json.add("distances", camera.distances);
  if (!camera.mask.empty()) {
    json.add("mask", std::filesystem::absolute(camera.mask).string());
  }
  if (camera.clear_at) json.add("clear-at", *camera.clear_at);
  if (camera.jam_at) json.add("jam-at", *camera.jam_at);
  for (const auto& [name, value] : camera.attributes.view()) {
    json.add(name, value);
  }
  return json.text();
}

}  // namespace

std::string time_name(Time time, int repeats) {
  const std::time_t seconds = time / kSecond;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  const std::size_t size = std::strftime(text.data(), text.size(), "%Y-%m-%dT%H-%M-%S", &parts);
  g_snprintf(&text[size], text.size() - size, ".%06dZ", static_cast<int>(time % kSecond));
  return text.data() + (repeats > 0 ? '_' + std::to_string(repeats) : "");
}

bool is_recorded_name(std::string_view name) {
  const std::string_view ending = name.substr(std::min(name.rfind('.'), name.size()));
  return name.ends_with(".video.jpg") || name.ends_with(".video.pgm") ||
         is_any(ending, {".end", ".unchanged", ".removed"}) ||
         std::ranges::find(kFaultEndings, ending) != kFaultEndings.end();
}

Frame::Content read_recorded(const std::filesystem::path& path, std::string bytes) {
  const std::string ending = path.extension();
  if (ending == ".pgm") return read_video_frame(bytes);
  if (ending == ".end") return ClipEnd{};
  if (ending == ".unchanged") return Unchanged{};
  if (ending == ".removed") return Removed{};
  const auto* fault = std::ranges::find(kFaultEndings, ending);
  if (fault == kFaultEndings.end()) return Picture{.bytes = std::move(bytes), .streamed = true};
  return Fault{static_cast<Fault::Status>(fault - kFaultEndings.begin()), std::move(bytes)};
}

Recorder::Recorder(std::filesystem::path folder, Time retention) : folder_(std::move(folder)) {
  if (retention > 0) pruner_.emplace(retention);
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) {
    throw Error(Error::Kind::kWrite,
                "cannot make record-dir \"" + folder_.string() + "\": " + error.message());
  }
  if (file_version(folder_ / kRecordedCatalog) == 0) return;
  const std::string text = read_input(folder_ / kRecordedCatalog, "the recording");
  if (!text.starts_with(kOpening)) {
    throw Error(Error::Kind::kWrite,
                "record-dir \"" + folder_.string() + "\" holds a " + kRecordedCatalog +
                    " that this version did not write. Choose another folder.");
  }
  for (const Entry& entry :
       read_catalog(text, {.location = folder_ / kRecordedCatalog}, {}).entries) {
    tracks_[entry.camera->id].camera = entry.camera;
  }
}

void Recorder::write(const Frame& frame, Time correction) {
  // First, since the disk may be too full for the frame.
  if (pruner_ && pruner_->is_due(frame.time)) prune(frame.time, correction);
  Track& track = tracks_[frame.camera->id];
  const std::filesystem::path folder = folder_ / folder_name(frame.camera->id);
  if (track.camera != frame.camera) {
    changed_ = changed_ || !track.camera || *track.camera != *frame.camera;
    track.camera = frame.camera;
  }
  std::error_code ignored;  // The write will say what is wrong.
  std::filesystem::create_directories(folder, ignored);
  track.repeats = frame.time == track.last_time ? track.repeats + 1 : 0;
  track.last_time = frame.time;
  std::visit(Writer{folder / time_name(frame.time + correction, track.repeats)}, frame.content);
  if (changed_ && frame.time >= flush_due_) {
    // Less often for a longer catalogue.
    flush_due_ = frame.time + std::ssize(tracks_) * kSecond / 1000;
    flush();
  }
}

void Recorder::prune(Time now, Time correction) {
  const auto was_pruned = [&](const auto& track) {
    return file_version(folder_ / folder_name(track.first)) == 0;
  };
  if (std::erase_if(tracks_, was_pruned) > 0) changed_ = true;
  Pruner::Folders folders;
  for (const auto& [id, track] : tracks_) folders.push_back(folder_ / folder_name(id));
  pruner_->start(std::move(folders), now, correction);
}

void Recorder::flush() {
  if (!changed_) return;
  std::string text(kOpening);
  for (const auto& [id, track] : tracks_) {
    text += json_of(*track.camera);
    text += id == tracks_.rbegin()->first ? "\n" : ",\n";
  }
  replace_file(folder_ / kRecordedCatalog, text + "]}\n");
  changed_ = false;
}

}  // namespace ldv::camera
