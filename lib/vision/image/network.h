// A small convolutional network, run by XNNPACK on the calling thread.
//
// All layers but the last are rectified, and run in 8 bits. With AVX2 that is 2.7 times as fast as
// Debian's build of XNNPACK is in floats.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/archive.h"

namespace ldv::vision {

// Of a map of floats, which is stored row by row with each place's channels together.
struct MapShape {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t channels = 0;

  constexpr std::size_t size() const { return rows * columns * channels; }
  bool operator==(const MapShape&) const = default;
};

// Throws ldv::Error if one is not a number of a likely size.
std::vector<float> read_weights(ArchiveReader& archive, std::size_t count);

// What a network tells apart in its input. Anything beyond is clipped.
inline constexpr float kLeastInput = -3;
inline constexpr float kMostInput = 5;

// Any number of threads may run one network at once.
class Network {
 public:
  // Reads the layers that training/model_file.py wrote. Throws ldv::Error unless they lead from
  // `input` to `output`.
  Network(ArchiveReader& archive, MapShape input, MapShape output);
  ~Network();

  std::vector<float> run(std::span<const float> input) const;

 private:
  // A convolution of the layer before it.
  struct Layer {
    MapShape input;
    MapShape convolved;
    MapShape output;
    unsigned kernel = 1;
    unsigned stride = 1;
    bool rectified = false;
    // An earlier layer, from 1, or 0. The convolution is scaled to its size and added to it.
    unsigned joins = 0;
    float most = 0;  // Of its output, if it is rectified. More is clipped.
    std::vector<float> weights;
    std::vector<float> biases;
  };
  class Runtime;

  Layer read_layer(ArchiveReader& archive, MapShape input) const;

  std::vector<Layer> layers_;
  // A runtime holds the scratch memory of one run, so there are as many as have run at once.
  mutable std::mutex idle_mutex_;
  mutable std::vector<std::unique_ptr<Runtime>> idle_;
};

}  // namespace ldv::vision
