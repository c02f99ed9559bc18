// Eight-bit grey pictures: a view of someone else's pixels, and a plane that owns its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ldv::vision {

struct LumaView {
  const std::uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  // Bytes from one row to the next.

  const std::uint8_t* row(int y) const { return data + y * stride; }
  bool empty() const { return width <= 0 || height <= 0; }
};

// Rows are packed. Resizing keeps the memory, so a plane that is reused stops allocating.
class LumaPlane {
 public:
  LumaPlane() = default;
  LumaPlane(int width, int height, std::uint8_t fill = 0)
      : width_(width), height_(height), pixels_(area(width, height), fill) {}

  // The pixels are unspecified afterwards.
  void resize(int width, int height) {
    width_ = width;
    height_ = height;
    if (pixels_.size() < area(width, height)) {
      pixels_.resize(area(width, height));
    }
  }

  int width() const { return width_; }
  int height() const { return height_; }
  bool empty() const { return view().empty(); }
  std::uint8_t* row(int y) { return pixels_.data() + area(width_, y); }
  const std::uint8_t* row(int y) const { return pixels_.data() + area(width_, y); }
  LumaView view() const { return {pixels_.data(), width_, height_, width_}; }

 private:
  static std::size_t area(int width, int height) {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }

  int width_ = 0;
  int height_ = 0;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace ldv::vision
