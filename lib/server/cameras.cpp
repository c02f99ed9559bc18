#include "server/cameras.h"

#include <png.h>

#include <algorithm>

#include "core/picture_type.h"

namespace ldv::server {
namespace {

// By ITU-R BT.601, in 256ths, from video's range of 16 to 235.
std::vector<std::uint8_t> rgb_of(const camera::VideoFrame& frame) {
  std::vector<std::uint8_t> rgb(3 * frame.luma.size());
  auto out = rgb.begin();
  for (std::ptrdiff_t y = 0; y < frame.height; ++y) {
    for (std::ptrdiff_t x = 0; x < frame.width; ++x) {
      const std::ptrdiff_t pair = 2 * (y / 2 * frame.chroma_width() + x / 2);
      const int grey = 298 * (frame.luma[y * frame.width + x] - 16) + 128;
      const int cb = frame.chroma[pair] - 128;
      const int cr = frame.chroma[pair + 1] - 128;
      for (const int tint : {409 * cr, -100 * cb - 208 * cr, 516 * cb}) {
        *out++ = std::clamp((grey + tint) / 256, 0, 255);
      }
    }
  }
  return rgb;
}

std::optional<Cameras::File> encode(const camera::VideoFrame& frame) {
  const bool grey = frame.chroma.empty();
  const std::vector<std::uint8_t> pixels = grey ? frame.luma : rgb_of(frame);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(frame.width),
                  .height = static_cast<png_uint_32>(frame.height),
                  .format = grey ? png_uint_32{PNG_FORMAT_GRAY} : PNG_FORMAT_RGB,
                  .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr)) {
    return std::nullopt;
  }
  bytes.resize(size);
  return Cameras::File{"image/png", std::move(bytes)};
}

}  // namespace

void Cameras::add(const camera::Frame& frame, Time correction, Sources& sources) {
  const Time time = frame.time + correction;
  const std::string& id = frame.camera->id;
  const auto [found, is_new] = entries_.try_emplace(id);
  Entry& entry = found->second;
  if (std::holds_alternative<camera::Removed>(frame.content)) {
    drop_picture(entry);
    entries_.erase(found);
    sources.retire(id, time);
    return;
  }
  if (entry.zones != frame.camera->zones) {
    entry.zones = frame.camera->zones;
    if (!is_new) sources.retire(id, time - 1);
  }
  entry.distances = frame.camera->distances;
  keep_picture(entry, frame, time);
}

void Cameras::add(Road road) {
  const auto found = entries_.find(road.camera);
  if (found != entries_.end()) found->second.road = std::move(road);
}

void Cameras::keep_picture(Entry& entry, const camera::Frame& frame, Time time) {
  const auto* still = std::get_if<camera::Picture>(&frame.content);
  const auto* video = std::get_if<camera::VideoFrame>(&frame.content);
  if (video == nullptr && (still == nullptr || media_type_of(still->bytes) == nullptr)) return;
  if (const auto* held = std::get_if<camera::Picture>(&entry.picture);
      still != nullptr && held != nullptr && held->bytes == still->bytes) {
    by_age_.splice(by_age_.end(), by_age_, entry.place);
    return;
  }
  // A frame in colour stays until the next one is overdue.
  const auto* kept = std::get_if<camera::VideoFrame>(&entry.picture);
  if (video != nullptr && video->chroma.empty() && kept != nullptr && !kept->chroma.empty() &&
      std::abs(time - entry.picture_time) < 2 * camera::kColourEvery) {
    return;
  }
  drop_picture(entry);
  if (video != nullptr) {
    entry.picture = *video;
  } else {
    entry.picture = *still;
  }
  entry.picture_time = time;
  entry.bytes = camera::size_of(frame);
  entry.place = by_age_.insert(by_age_.end(), &entry);
  bytes_ += entry.bytes;
  while (bytes_ > max_bytes_) {
    tally_.drop("pictures-dropped", [&] {
      return "the pictures have reached " + std::to_string(max_bytes_) +
             " bytes, so some cameras show none. Raise max-bytes.";
    });
    drop_picture(*by_age_.front());
  }
}

void Cameras::drop_picture(Entry& entry) {
  if (entry.picture_time == kNoTime) return;
  by_age_.erase(entry.place);
  bytes_ -= entry.bytes;
  entry.picture = std::monostate();
  entry.picture_time = kNoTime;
}

const Cameras::Camera* Cameras::find(std::string_view id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

std::optional<Cameras::File> Cameras::picture(std::string_view id) const {
  const Camera* found = find(id);
  if (found == nullptr) return std::nullopt;
  if (const auto* video = std::get_if<camera::VideoFrame>(&found->picture)) return encode(*video);
  const auto* still = std::get_if<camera::Picture>(&found->picture);
  if (still == nullptr) return std::nullopt;
  return File{media_type_of(still->bytes), still->bytes};
}

}  // namespace ldv::server
