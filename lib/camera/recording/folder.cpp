#include "camera/recording/folder.h"

#include <glib.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "camera/recording/recording.h"
#include "camera/sniff.h"
#include "camera/video.h"
#include "core/error.h"
#include "core/files.h"

namespace ldv::camera {
namespace {

constexpr std::size_t kLargestStill = 64U << 20;

// Takes a run of digits without its leading zeros, or one other character.
std::string_view take_piece(std::string_view& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::string_view piece = text.substr(0, std::max<std::size_t>(digits, 1));
  text.remove_prefix(piece.size());
  while (piece.size() > 1 && piece[0] == '0') piece.remove_prefix(1);
  return piece;
}

int compare_pieces(std::string_view a, std::string_view b) {
  if (!g_ascii_isdigit(a[0]) || !g_ascii_isdigit(b[0])) {
    return static_cast<unsigned char>(g_ascii_tolower(a[0])) -
           static_cast<unsigned char>(g_ascii_tolower(b[0]));
  }
  return a.size() == b.size() ? a.compare(b) : a.size() < b.size() ? -1 : 1;
}

bool is_still(const std::filesystem::directory_entry& file) {
  const std::string name = file.path().filename();
  std::error_code ignored;
  return !name.starts_with('.') && !file.is_directory(ignored) &&
         (content_by_name(name) == Content::kJpeg || is_recorded_name(name));
}

}  // namespace

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    if (const int order = compare_pieces(take_piece(left), take_piece(right))) return order < 0;
  }
  return left.empty() && right.empty() ? a < b : left.empty();
}

std::vector<Still> list_stills(const std::filesystem::path& folder, Time interval,
                               const Dating& dating) {
  std::vector<Still> stills;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    if (is_still(*file)) stills.push_back({file->path().filename()});
  }
  if (error || stills.empty()) {
    throw CameraError(Fault::Status::kUnreachable,
                      "cannot read the folder \"" + folder.string() +
                          "\": " + (error ? error.message() : "it holds no pictures"));
  }
  std::ranges::sort(stills, natural_less, &Still::name);
  NameClock clock(dating.zone);
  const bool timed = std::ranges::all_of(stills, [&](Still& still) {
    still.time = clock.read(still.name).value_or(kNoTime);
    return still.time != kNoTime;
  });
  if (timed) {
    std::ranges::stable_sort(stills, {}, &Still::time);
  } else {
    Time time = dating.start;
    for (Still& still : stills)
      still.time = std::exchange(time, std::min(time + interval, kMaxTime));
  }
  return stills;
}

std::vector<std::filesystem::path> list_videos(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> videos;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    if (is_still(*file)) return {};
    const std::string name = file->path().filename();
    if (!name.starts_with('.') && content_by_name(name) == Content::kVideo) {
      videos.push_back(file->path());
    }
  }
  // Without the extension, so that "a" comes before "a (2)".
  std::ranges::sort(videos);
  std::ranges::stable_sort(videos, natural_less,
                           [](const auto& path) { return path.stem().string(); });
  return videos;
}

Frame::Content read_still(const std::filesystem::path& path) {
  try {
    std::string bytes = read_input(path, "the picture", kLargestStill);
    if (is_recorded_name(path.filename().string())) return read_recorded(path, std::move(bytes));
    return Picture{std::move(bytes)};
  } catch (const Error& error) {
    return Fault{Fault::Status::kUnreachable, error.what()};
  }
}

bool is_video_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string head(kSniffSize, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), kSniffSize);
  const Content content = sniff(head);
  if (content == Content::kVideo) return true;
  const Content promised = content_by_name(path.filename().string());
  if (promised == Content::kMultipart) return true;
  return content != Content::kJpeg && content != Content::kOtherPicture &&
         promised != Content::kJpeg;
}

}  // namespace ldv::camera
