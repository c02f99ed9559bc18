#include "camera/luma.h"

#include <algorithm>

namespace ldv::camera {
namespace {

bool is_large(int width, int height) { return width >= 640 && height >= 480; }

VideoFrame blank(int width, int height) {
  return {width, height, std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height)};
}

// The compiler vectorises the inner loop.
VideoFrame halve(const std::uint8_t* pixels, int width, int height, std::ptrdiff_t stride) {
  VideoFrame half = blank(width / 2, height / 2);
  const std::ptrdiff_t columns = half.width;
  for (std::ptrdiff_t y = 0; y < half.height; ++y) {
    const std::uint8_t* upper = pixels + 2 * y * stride;
    const std::uint8_t* lower = upper + stride;
    std::uint8_t* out = &half.luma[y * columns];
    for (std::ptrdiff_t x = 0; x < columns; ++x) {
      out[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) / 4;
    }
  }
  return half;
}

}  // namespace

VideoFrame small_luma(const std::uint8_t* pixels, int width, int height, std::ptrdiff_t stride) {
  if (!is_large(width, height)) {
    VideoFrame copy = blank(width, height);
    for (std::ptrdiff_t y = 0; y < height; ++y) {
      std::copy_n(pixels + y * stride, width, &copy.luma[y * width]);
    }
    return copy;
  }
  VideoFrame frame = halve(pixels, width, height, stride);
  while (is_large(frame.width, frame.height)) {
    frame = halve(frame.luma.data(), frame.width, frame.height, frame.width);
  }
  return frame;
}

void add_colour(VideoFrame& frame, const ChromaPlanes& planes) {
  const std::ptrdiff_t columns = frame.chroma_width();
  const std::ptrdiff_t rows = frame.chroma_height();
  frame.chroma.resize(2 * columns * rows);
  auto out = frame.chroma.begin();
  for (std::ptrdiff_t y = 0; y < rows; ++y) {
    const std::ptrdiff_t row = (2 * y + 1) * planes.height / (2 * rows) * planes.stride;
    for (std::ptrdiff_t x = 0; x < columns; ++x) {
      const std::ptrdiff_t at = row + (2 * x + 1) * planes.width / (2 * columns) * planes.step;
      for (const std::uint8_t* plane : planes.first) *out++ = plane[at];
    }
  }
}

}  // namespace ldv::camera
