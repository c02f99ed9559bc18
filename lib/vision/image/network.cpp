#include "vision/image/network.h"

#include <xnnpack.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "core/error.h"
#include "core/handle.h"

namespace ldv::vision {
namespace {

// Far beyond any network that is quick enough to use. They bound what a damaged file can cost.
constexpr unsigned kMostLayers = 32;
constexpr unsigned kMostChannels = 256;
constexpr unsigned kLargestKernel = 7;
constexpr float kLargestWeight = 1e4;

constexpr float kUnbounded = std::numeric_limits<float>::infinity();

void check_xnnpack(xnn_status status) {
  if (status == xnn_status_success) return;
  throw Error(Error::Kind::kSetting, "XNNPACK cannot run the model here (its status is " +
                                         std::to_string(status) + "). Set model=none.");
}

}  // namespace

std::vector<float> read_weights(ArchiveReader& archive, std::size_t count) {
  std::vector<float> weights;
  while (weights.size() < count) weights.push_back(archive.get(-kLargestWeight, kLargestWeight));
  return weights;
}

class Network::Runtime {
 public:
  explicit Runtime(const std::vector<Layer>& layers)
      // XNNPACK reads a little beyond the end of its input.
      : input_(layers.front().input.size() + XNN_EXTRA_BYTES),
        output_(layers.back().output.size()) {
    check_xnnpack(xnn_initialize(nullptr));
    xnn_subgraph_t graph = nullptr;
    check_xnnpack(xnn_create_subgraph(2, 0, &graph));
    graph_.reset(graph);
    std::vector<std::uint32_t> maps = {define_map(layers.front().input, kInput)};
    for (const Layer& layer : layers) {
      const std::uint32_t output =
          define_map(layer.output, &layer == &layers.back() ? kOutput : XNN_INVALID_VALUE_ID);
      define_layer(layer, maps, output);
      maps.push_back(output);
    }
    xnn_runtime_t runtime = nullptr;
    check_xnnpack(xnn_create_runtime(graph, &runtime));
    runtime_.reset(runtime);
    const std::array<xnn_external_value, 2> ends = {
        {{kInput, input_.data()}, {kOutput, output_.data()}}};
    check_xnnpack(xnn_setup_runtime(runtime, ends.size(), ends.data()));
  }

  std::vector<float> run(std::span<const float> input) {
    std::ranges::copy(input, input_.begin());
    check_xnnpack(xnn_invoke_runtime(runtime_.get()));
    return output_;
  }

 private:
  static constexpr std::uint32_t kInput = 0;
  static constexpr std::uint32_t kOutput = 1;

  std::uint32_t define(std::initializer_list<std::size_t> sides, const float* weights,
                       std::uint32_t id = XNN_INVALID_VALUE_ID) {
    const std::uint32_t flags = (id == kInput ? XNN_VALUE_FLAG_EXTERNAL_INPUT : 0) |
                                (id == kOutput ? XNN_VALUE_FLAG_EXTERNAL_OUTPUT : 0);
    check_xnnpack(xnn_define_tensor_value(graph_.get(), xnn_datatype_fp32, sides.size(),
                                          sides.begin(), weights, id, flags, &id));
    return id;
  }

  std::uint32_t define_map(MapShape shape, std::uint32_t id = XNN_INVALID_VALUE_ID) {
    return define({1, shape.rows, shape.columns, shape.channels}, nullptr, id);
  }

  // `maps` are the network's input, and the outputs of the layers so far.
  void define_layer(const Layer& layer, std::span<const std::uint32_t> maps, std::uint32_t output) {
    const std::size_t channels = layer.output.channels;
    const std::uint32_t weights =
        define({channels, layer.kernel, layer.kernel, layer.input.channels}, layer.weights.data());
    const std::uint32_t biases = define({channels}, layer.biases.data());
    const std::uint32_t convolved = layer.joins == 0 ? output : define_map(layer.convolved);
    const unsigned margin = layer.kernel / 2;
    check_xnnpack(xnn_define_convolution_2d(
        graph_.get(), margin, margin, margin, margin, layer.kernel, layer.kernel, layer.stride,
        layer.stride, 1, 1, 1, layer.input.channels, channels, layer.rectified ? 0 : -kUnbounded,
        kUnbounded, maps.back(), weights, biases, convolved, 0));
    if (layer.joins == 0) return;
    const std::uint32_t scaled = define_map(layer.output);
    check_xnnpack(xnn_define_static_resize_bilinear_2d(graph_.get(), layer.output.rows,
                                                       layer.output.columns, convolved, scaled, 0));
    check_xnnpack(xnn_define_add2(graph_.get(), -kUnbounded, kUnbounded, maps[layer.joins], scaled,
                                  output, 0));
  }

  std::vector<float> input_;
  std::vector<float> output_;
  Handle<xnn_subgraph, xnn_delete_subgraph> graph_;
  Handle<xnn_runtime, xnn_delete_runtime> runtime_;
};

Network::Network(ArchiveReader& archive, MapShape input, MapShape output) {
  const auto count = archive.get(1U, kMostLayers);
  while (layers_.size() < count) {
    layers_.push_back(read_layer(archive, layers_.empty() ? input : layers_.back().output));
  }
  ArchiveReader::require(layers_.back().output == output);
}

Network::~Network() = default;

Network::Layer Network::read_layer(ArchiveReader& archive, MapShape input) const {
  Layer layer{.input = input};
  const std::size_t channels = archive.get(1U, kMostChannels);
  layer.kernel = archive.get(1U, kLargestKernel);
  layer.stride = archive.get(1U, 2U);
  layer.rectified = archive.get(0U, 1U) == 1;
  layer.joins = archive.get(0U, static_cast<unsigned>(layers_.size()));
  layer.convolved = {(input.rows - 1) / layer.stride + 1, (input.columns - 1) / layer.stride + 1,
                     channels};
  layer.output = layer.joins == 0 ? layer.convolved : layers_[layer.joins - 1].output;
  ArchiveReader::require(layer.kernel % 2 == 1 && layer.output.channels == channels);
  layer.weights = read_weights(archive, channels * layer.kernel * layer.kernel * input.channels);
  layer.biases = read_weights(archive, channels);
  return layer;
}

std::vector<float> Network::run(std::span<const float> input) const {
  std::unique_ptr<Runtime> runtime;
  if (const std::scoped_lock lock(idle_mutex_); !idle_.empty()) {
    runtime = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!runtime) runtime = std::make_unique<Runtime>(layers_);
  std::vector<float> output = runtime->run(input.first(layers_.front().input.size()));
  const std::scoped_lock lock(idle_mutex_);
  idle_.push_back(std::move(runtime));
  return output;
}

}  // namespace ldv::vision
