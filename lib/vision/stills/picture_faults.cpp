#include "vision/stills/picture_faults.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <span>
#include <string>
#include <tuple>

#include "vision/image/kernels.h"
#include "vision/stills/look.h"

namespace ldv::vision {
namespace {

// The part of a picture that is clear of captions, logos and frames, in pixels.
constexpr int kLeft = 8;
constexpr int kRight = kGridWidth - kLeft;
constexpr int kTop = 18;
constexpr int kBottom = 108;

float share(int part, int whole) {
  return static_cast<float>(part) / static_cast<float>(std::max(whole, 1));
}

// How many of a row's pixels lie on what kind of slope.
struct RowTexture {
  int flat = 0;
  int even = 0;  // Flat, or shaded by about a level per pixel.
  int steep = 0;
  int across = 0;   // The brightness changes along the row...
  int streaks = 0;  // ...and does not change down the column.
};
using Texture = std::array<RowTexture, kGridHeight - 2>;

Texture texture_of(const Edges& edges) {
  Texture texture;
  for (std::size_t y = 0; y < texture.size(); ++y) {
    const std::size_t first = (y + 1) * kGridWidth;
    RowTexture row;
    for (std::size_t i = first; i < first + kGridWidth; ++i) {
      const int across = std::abs(edges.x[i]);
      const int down = std::abs(edges.y[i]);
      row.flat += static_cast<int>(across + down <= 2);
      row.even += static_cast<int>(across + down <= 16);
      row.steep += static_cast<int>(across + down >= 64);
      row.across += static_cast<int>(across >= 12);
      row.streaks += static_cast<int>(across >= 12) & static_cast<int>(down <= 2);
    }
    texture[y] = row;
  }
  return texture;
}

// A decoder that loses data repeats the last good row to the bottom.
int smeared_rows(const Texture& texture) {
  const auto lower = std::span(texture).last(texture.size() * 2 / 3);
  return static_cast<int>(std::ranges::count_if(lower, [](const RowTexture& row) {
    return row.across >= 12 && share(row.streaks, row.across) > 0.75F;
  }));
}

// Or it fills the rest with one colour. Black and white are left out: they are letterboxes.
int blank_rows(const Pixels& pixels, const Texture& texture) {
  const std::uint8_t shade = pixels[pixel_at(kGridWidth / 2, kGridHeight - 2)];
  if (shade < 40 || shade > 215) return 0;
  const auto textured = std::find_if(texture.rbegin(), texture.rend(), [](const RowTexture& row) {
    return row.flat < kGridWidth - 2;
  });
  return static_cast<int>(textured - texture.rbegin());
}

// The share of the picture that is in its two commonest shades.
float two_tone_share(const Pixels& pixels) {
  constexpr int kSamples = kPixelCount / 7;
  constexpr int kTolerance = 3;
  std::array<int, 256 + 2 * kTolerance> counts{};
  for (std::size_t i = 0; i < kSamples; ++i) ++counts[pixels[7 * i] + kTolerance];
  int found = 0;
  for (int tone = 0; tone < 2; ++tone) {
    const auto window = [&](int shade) {
      return std::span(counts).subspan(shade, 2 * kTolerance + 1);
    };
    int most = 0;
    int commonest = 0;
    for (int shade = 0; shade < 256; ++shade) {
      const int near = std::accumulate(window(shade).begin(), window(shade).end(), 0);
      if (near > most) std::tie(most, commonest) = std::pair(near, shade);
    }
    found += most;
    std::ranges::fill(window(commonest), 0);
  }
  return share(found, kSamples);
}

// Drawn, not photographed: even areas with crisp marks on them, and little shading in between.
bool is_card(const Pixels& pixels, const Texture& texture, float brightness) {
  int even = 0;
  int steep = 0;
  int marked_rows = 0;
  const auto rows = std::span(texture).subspan(kTop, kBottom - kTop);
  for (const RowTexture& row : rows) {
    marked_rows += static_cast<int>(row.steep > 0);
    even += row.even;
    steep += row.steep;
  }
  const int all = static_cast<int>(rows.size()) * kGridWidth;
  // Lamps at night are crisp marks on black too, but they are scattered, and writing is in lines.
  const bool writing = steep > 25 * marked_rows && marked_rows < (kBottom - kTop) * 2 / 3;
  if (brightness < kDark && !writing) return false;
  constexpr float kEven = 0.7F;
  constexpr float kCrisp = 0.55F;
  if (share(even, all) > kEven && share(steep, all - even) > kCrisp) return true;
  // Heavy compression leaves little that is even, but keeps the shades.
  constexpr float kTwoTone = 0.75F;
  constexpr float kMarks = 0.8F;
  const float two_tone = two_tone_share(pixels);
  return two_tone > kTwoTone && share(steep, all) > kMarks * (1 - two_tone);
}

// The edge strength that a quarter of the picture reaches, at the usual exposure. On an unlit road
// only the vehicles show, so strong edges in a small part count too.
float contrast_of(const Edges& edges, float gain) {
  const CellMap strength = box_blur(square_roots(cell_products(edges, edges, gain * gain / 64)), 1);
  constexpr int kStep = 3;
  std::array<float, std::size_t{(kRight - kLeft) / 2 / kStep} * ((kBottom - kTop) / 2 / kStep)>
      samples{};
  float* sample = samples.data();
  for (int y = kTop / 2; y < kBottom / 2; y += kStep) {
    for (int x = kLeft / 2; x < kRight / 2; x += kStep) *sample++ = strength[cell_at(x + 1, y + 1)];
  }
  const auto reached_by = [&](std::size_t percent) {
    auto* const place = samples.end() - samples.size() * percent / 100;
    std::ranges::nth_element(samples, place);
    return *place;
  };
  return std::max(reached_by(25), reached_by(6) / 8);
}

// The energy of second differences over `step` pixels.
float curvature(const Pixels& pixels, std::size_t step) {
  float total = 0;
  for (int y = kTop + 4; y < kBottom - 4; ++y) {
    int row = 0;
    for (std::size_t i = pixel_at(kLeft, y); i < pixel_at(kRight, y); ++i) {
      const auto along =
          static_cast<std::int16_t>(2 * pixels[i] - pixels[i - step] - pixels[i + step]);
      const auto down = static_cast<std::int16_t>(2 * pixels[i] - pixels[i - step * kGridWidth] -
                                                  pixels[i + step * kGridWidth]);
      row += along * along + down * down;
    }
    total += static_cast<float>(row);
  }
  return total;
}

Fault lower_part(const char* fault, int rows) {
  return {Status::kCorrupt, "the lower " + std::to_string(100 * rows / kGridHeight) +
                                " % of the picture is " + fault};
}

}  // namespace

std::optional<Fault> find_fault(const Pixels& pixels, int width, int height) {
  constexpr int kDamagedRows = kGridHeight / 10;
  constexpr float kLeastContrast = 2.4F;    // Haze and rain leave 4 or more; fog, about 1.5.
  constexpr float kLeastSharpness = 0.33F;  // Sharp pictures have 0.4 to 0.9; a smooth one, 0.11.
  constexpr float kNoiseSharpness = 0.9F;   // Pure noise has 1.

  const Edges edges = sobel(pixels);
  const Texture texture = texture_of(edges);
  const int blank = blank_rows(pixels, texture);
  const float brightness = brightness_of(thumbnail_of<10>(pixels));
  const bool card = is_card(pixels, texture, brightness);
  // A card has an even margin above its text too.
  const bool even_top = texture[kTop / 2].flat > kGridWidth / 2;
  if (blank >= kDamagedRows && !even_top && !(card && texture[kTop].flat > kGridWidth / 2)) {
    return lower_part("blank", blank);
  }
  if (card) return Fault{Status::kPlaceholder, "the camera sends a card in place of a picture"};
  if (const int smeared = smeared_rows(texture); smeared >= kDamagedRows) {
    return lower_part("smeared", smeared);
  }

  // The limits hold for a picture that was halved at least. A smaller one keeps its lens's
  // softness, and one that was enlarged has gentler slopes too.
  const float reduction =
      std::min(static_cast<float>(width) / kGridWidth, static_cast<float>(height) / kGridHeight);
  const float contrast =
      contrast_of(edges, gain_for(brightness)) / std::clamp(reduction, 0.5F, 1.0F);
  const float sharpness = std::sqrt(curvature(pixels, 1) / (curvature(pixels, 3) + 1));
  const bool only_noise =
      sharpness > kNoiseSharpness && (brightness < kDark / 2 || contrast < 2 * kLeastContrast);
  if (contrast < kLeastContrast || only_noise) {
    return Fault{Status::kObscured, brightness < kDark
                                        ? "the picture is too dark to show the road"
                                        : "fog, glare or something on the lens hides the road"};
  }
  if (sharpness < kLeastSharpness * ramp(reduction, -0.5F, 2)) {
    return Fault{Status::kObscured, "the picture is too blurred to show vehicles"};
  }
  return std::nullopt;
}

}  // namespace ldv::vision
