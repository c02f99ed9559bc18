#include "tests/lib/vision/drawn_road.h"

#include <png.h>
#include <webp/encode.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <random>

// It needs <cstdio> before it.
#include <jpeglib.h>

#include "tests/support/test.h"
#include "vision/image/decode.h"
#include "vision/image/resample.h"

namespace ldv::test {
namespace {

using vision::LumaPlane;

unsigned scramble(unsigned seed, int x, int y) {
  unsigned bits = seed * 0x9E3779B9U + static_cast<unsigned>(x) * 0x85EBCA6BU +
                  static_cast<unsigned>(y) * 0xC2B2AE35U;
  bits = (bits ^ (bits >> 15U)) * 0x2C1B3C6DU;
  bits = (bits ^ (bits >> 12U)) * 0x297A2D39U;
  return bits ^ (bits >> 15U);
}

int scenery(unsigned view, int x, int y) {
  if (x < 80 || x >= 240) {
    return static_cast<int>(50 + scramble(view, (x + 999) / 13, y / 11) % 80 +
                            scramble(view, (x + 999) / 3, y / 3) % 30);
  }
  const bool marking = x % 20 == 0 && scramble(view, x, y / 10) % 3 == 0;
  return marking ? 170 : 125;
}

void fill(LumaPlane& picture, int left, int top, int width, int height, unsigned shade) {
  for (int y = std::max(top, 0); y < std::min(top + height, picture.height()); ++y) {
    std::fill_n(picture.row(y) + left, width, shade);
  }
}

Bytes as_rgb(const LumaPlane& picture) {
  Bytes rgb;
  for (int i = 0; i < picture.width() * picture.height(); ++i) {
    rgb.insert(rgb.end(), 3, picture.row(0)[i]);
  }
  return rgb;
}

}  // namespace

LumaPlane DrawnRoad::draw() const {
  LumaPlane picture =
      repaint(LumaPlane(320, 240), [&](int x, int y, int) { return scenery(view, x + pan, y); });
  std::mt19937 random(traffic);
  for (int lane = 0; lane < 8; ++lane) {
    for (int y = -static_cast<int>(random() % 24); y < 240; y += 24) {
      if (random() % 100 >= 100 * (lane < 4 ? left : right)) continue;
      const int x = 81 + 20 * lane + static_cast<int>(random() % 5) - pan;
      fill(picture, x, y, 14, 18, random() % 2 == 0 ? 170 + random() % 70 : 40 + random() % 40);
      fill(picture, x + 2, y + 4 + static_cast<int>(random() % 4), 10, 4, 20);
      fill(picture, x, y + 16, 14, 3, 15);
    }
  }
  return repaint(picture, [&](int x, int y, int pixel) {
    return pixel + static_cast<int>(scramble(noise, x, y) % 7) - 3;
  });
}

LumaPlane repaint(const LumaPlane& picture, const std::function<int(int, int, int)>& shade) {
  LumaPlane copy = picture;
  for (int y = 0; y < copy.height(); ++y) {
    std::uint8_t* row = copy.row(y);
    for (int x = 0; x < copy.width(); ++x) row[x] = std::clamp(shade(x, y, row[x]), 0, 255);
  }
  return copy;
}

LumaPlane scaled(const LumaPlane& picture, int width, int height) {
  LumaPlane out;
  vision::resample(picture.view(), width, height, out);
  return out;
}

Bytes to_jpeg(const LumaPlane& picture, JpegOptions options) {
  jpeg_compress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &data, &size);
  info.image_width = picture.width();
  info.image_height = picture.height();
  info.input_components = 3;
  info.in_color_space = JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, options.quality, TRUE);
  if (!options.colour) jpeg_set_colorspace(&info, JCS_GRAYSCALE);
  if (options.progressive) jpeg_simple_progression(&info);
  info.restart_in_rows = options.restart_rows;
  jpeg_start_compress(&info, TRUE);
  Bytes rgb = as_rgb(picture);
  while (info.next_scanline < info.image_height) {
    JSAMPROW row = &rgb[std::size_t{3} * info.next_scanline * info.image_width];
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  Bytes bytes(data, data + size);
  std::free(data);
  return bytes;
}

Bytes to_png(const LumaPlane& picture) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.width()),
                  .height = static_cast<png_uint_32>(picture.height()),
                  .format = PNG_FORMAT_RGB};
  const Bytes rgb = as_rgb(picture);
  Bytes bytes(2 * rgb.size() + 1000);
  png_alloc_size_t size = bytes.size();
  EXPECT(png_image_write_to_memory(&image, bytes.data(), &size, 0, rgb.data(), 0, nullptr));
  bytes.resize(size);
  return bytes;
}

Bytes to_webp(const LumaPlane& picture) {
  std::uint8_t* data = nullptr;
  const std::size_t size = WebPEncodeRGB(as_rgb(picture).data(), picture.width(), picture.height(),
                                         3 * picture.width(), 90, &data);
  Bytes bytes(data, data + size);
  WebPFree(data);
  return bytes;
}

std::shared_ptr<const vision::Model> builtin_model() {
  static const auto model = vision::Model::load("builtin");
  return model;
}

LumaPlane decoded(const Bytes& bytes) {
  LumaPlane luma;
  EXPECT_EQ(vision::decode_luma(bytes, luma).value_or(vision::Fault()).detail, "");
  return luma;
}

LumaPlane read_picture(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  return decoded({std::istreambuf_iterator<char>(in), {}});
}

vision::Observation WatchedScene::show(const LumaPlane& picture) {
  time += 30;
  return scene.observe(picture.view(), time);
}

vision::Observation WatchedScene::watch(DrawnRoad road, int count) {
  vision::Observation last;
  for (int i = 0; i < count; ++i) {
    road.traffic = road.noise = ++pictures;
    last = show(road.draw());
  }
  return last;
}

}  // namespace ldv::test
