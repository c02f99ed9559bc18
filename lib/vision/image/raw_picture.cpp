#include "vision/image/raw_picture.h"

#include <algorithm>

namespace ldv::vision {
namespace {

// Pixels are skipped only while several remain for each one that the scores look at.
constexpr int kEnoughWidth = 640;
constexpr int kEnoughHeight = 360;

template <typename Read>
void gather(const RawPicture& picture, int skip, LumaPlane& luma, Read read) {
  const auto [red, green, blue] = picture.channels;
  const std::ptrdiff_t step = std::ptrdiff_t{picture.step} * skip;
  const int width = luma.width();
  for (int y = 0; y < luma.height(); ++y) {
    std::uint8_t* row = luma.row(y);
    std::ptrdiff_t at = picture.stride * y * skip;
    for (int x = 0; x < width; ++x, at += step) {
      // The weights of BT.601, in 256ths.
      const int sum = 77 * read(red + at) + 150 * read(green + at) + 29 * read(blue + at);
      row[x] = static_cast<std::uint8_t>((sum + 128) / 256);
    }
  }
}

}  // namespace

LumaView luma_of(const RawPicture& picture, LumaPlane& scratch) {
  const int skip =
      std::max(std::min(picture.width / kEnoughWidth, picture.height / kEnoughHeight), 1);
  if (picture.step == 1 && picture.channels[0] == picture.channels[1]) {
    return {picture.channels[0], picture.width, picture.height / skip, picture.stride * skip};
  }
  scratch.resize(picture.width / skip, picture.height / skip);
  if (picture.shift == 0) {
    gather(picture, skip, scratch, [](const std::uint8_t* sample) { return int{*sample}; });
  } else {
    gather(picture, skip, scratch, [shift = picture.shift](const std::uint8_t* sample) {
      return std::min((sample[0] + 256 * sample[1]) >> shift, 255);
    });
  }
  return scratch.view();
}

}  // namespace ldv::vision
