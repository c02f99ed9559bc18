// Networks of random weights, as a model file holds them.
#pragma once

#include <random>
#include <vector>

#include "core/archive.h"

namespace ldv::vision {

inline constexpr ArchiveFormat kFormat = {"LDVMODEL", 1, "a model", true};

struct PlainLayer {
  unsigned channels = 1;
  unsigned kernel = 1;
  unsigned stride = 1;
  unsigned rectified = 0;
  unsigned joins = 0;
  float most = 1;
};

// Writes layers of random weights, and gives each one's weights with its biases after them.
inline std::vector<std::vector<float>> put_layers(ArchiveWriter& archive, std::size_t inputs,
                                                  const std::vector<PlainLayer>& layers) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> weight(-0.5F, 0.5F);
  std::vector<std::vector<float>> all;
  archive.put(static_cast<unsigned>(layers.size()));
  for (const PlainLayer& layer : layers) {
    archive.put(layer);
    all.emplace_back(layer.channels * (layer.kernel * layer.kernel * inputs + 1));
    for (float& one : all.back()) archive.put(one = weight(random));
    inputs = layer.channels;
  }
  return all;
}

}  // namespace ldv::vision
