#include "vision/image/network.h"

#include <algorithm>
#include <array>

#include "tests/lib/vision/image/random_layers.h"
#include "tests/support/test.h"

namespace ldv::vision {
namespace {

std::vector<float> convolve_plainly(const std::vector<float>& input, MapShape from, MapShape to,
                                    PlainLayer layer, const std::vector<float>& weights) {
  const std::size_t taps = std::size_t{layer.kernel} * layer.kernel * from.channels;
  std::vector<float> output(to.size());
  for (std::size_t i = 0; i < output.size(); ++i) {
    const std::size_t channel = i % to.channels;
    const std::size_t place = i / to.channels;
    float total = weights[taps * to.channels + channel];
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const std::size_t at = tap / from.channels;
      // Places before the first wrap round, and so lie outside too.
      const std::size_t y =
          place / to.columns * layer.stride + at / layer.kernel - layer.kernel / 2;
      const std::size_t x =
          place % to.columns * layer.stride + at % layer.kernel - layer.kernel / 2;
      if (y >= from.rows || x >= from.columns) continue;
      total += weights[channel * taps + tap] *
               input[(y * from.columns + x) * from.channels + tap % from.channels];
    }
    output[i] = layer.rectified != 0 ? std::max(total, 0.0F) : total;
  }
  return output;
}

TEST(a_network_in_8_bits_gives_about_what_plain_convolutions_do) {
  const std::vector<PlainLayer> layers = {
      {5, 3, 2, 1, 0, 4}, {7, 5, 1, 1, 0, 8}, {5, 1, 1, 1, 1, 8}, {2}};
  const std::array<MapShape, 5> shapes = {{{9, 12, 3}, {5, 6, 5}, {5, 6, 7}, {5, 6, 5}, {5, 6, 2}}};
  ArchiveWriter writer(kFormat);
  const auto weights = put_layers(writer, 3, layers);
  const std::string bytes = std::move(writer).finish();
  ArchiveReader reader(bytes, kFormat);
  const Network network(reader, shapes.front(), shapes.back());

  std::vector<std::vector<float>> maps(1, std::vector<float>(shapes.front().size()));
  for (std::size_t i = 0; i < maps[0].size(); ++i) maps[0][i] = std::sin(static_cast<float>(i));
  for (std::size_t i = 0; i < layers.size(); ++i) {
    maps.push_back(
        convolve_plainly(maps[i], shapes.at(i), shapes.at(i + 1), layers[i], weights[i]));
    if (layers[i].joins == 0) continue;
    std::ranges::transform(maps.back(), maps[layers[i].joins], maps.back().begin(), std::plus());
  }
  const std::vector<float> found = network.run(maps[0]);
  EXPECT(std::ranges::max(found) - std::ranges::min(found) > 1.5F);
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], maps.back()[i], 0.05);
}

}  // namespace
}  // namespace ldv::vision
