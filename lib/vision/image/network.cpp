#include "vision/image/network.h"

#include <xnnpack.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <limits>
#include <optional>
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
constexpr float kSmallestRange = 1e-2;

constexpr float kUnbounded = std::numeric_limits<float>::infinity();

void check_xnnpack(xnn_status status) {
  if (status == xnn_status_success) return;
  throw Error(Error::Kind::kSetting, "XNNPACK cannot run the model here (its status is " +
                                         std::to_string(status) + "). Set model=none.");
}

// A layer's weights as whole numbers, with a step for each channel of its output.
struct Rounded {
  Rounded(std::span<const float> exact, std::span<const float> exact_biases, float input_step) {
    const std::size_t taps = exact.size() / exact_biases.size();
    for (std::size_t channel = 0; channel < exact_biases.size(); ++channel) {
      const auto own = exact.subspan(channel * taps, taps);
      const auto [least, most] = std::ranges::minmax(own);
      const float step = std::max({-least, most, 1e-4F}) / 127;
      for (const float weight : own)
        weights.push_back(static_cast<std::int8_t>(std::lround(weight / step)));
      weight_steps.push_back(step);
      bias_steps.push_back(step * input_step);
      biases.push_back(static_cast<std::int32_t>(
          std::clamp(std::round(exact_biases[channel] / bias_steps.back()), -1e9F, 1e9F)));
    }
  }

  std::vector<std::int8_t> weights;
  std::vector<std::int32_t> biases;
  std::vector<float> weight_steps;
  std::vector<float> bias_steps;
};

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
    const Map input = define_map(layers.front().input, {}, kInput);
    std::vector<Map> maps = {define_map(layers.front().input, levels_for(kLeastInput, kMostInput))};
    check_xnnpack(xnn_define_convert(graph, input.id, maps.back().id, 0));
    for (const Layer& layer : std::span(layers).first(layers.size() - 1)) {
      maps.push_back(define_rectified(layer, maps));
    }
    define_last(layers.back(), maps.back());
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

  // A byte q stands for step * (q - zero).
  struct Levels {
    float step = 0;
    int zero = 0;
  };
  struct Map {
    std::uint32_t id = 0;
    Levels levels;
  };

  static Levels levels_for(float least, float most) {
    const float step = (most - least) / 255;
    return {step, -128 - static_cast<int>(std::lround(least / step))};
  }

  std::uint32_t define_floats(std::initializer_list<std::size_t> sides, const float* weights,
                              std::uint32_t id = XNN_INVALID_VALUE_ID) {
    const std::uint32_t flags = (id == kInput ? XNN_VALUE_FLAG_EXTERNAL_INPUT : 0) |
                                (id == kOutput ? XNN_VALUE_FLAG_EXTERNAL_OUTPUT : 0);
    check_xnnpack(xnn_define_tensor_value(graph_.get(), xnn_datatype_fp32, sides.size(),
                                          sides.begin(), weights, id, flags, &id));
    return id;
  }

  // `steps` has one for each channel of the layer's output.
  std::uint32_t define_rounded(xnn_datatype type, std::initializer_list<std::size_t> sides,
                               const float* steps, const void* numbers) {
    std::uint32_t id = 0;
    check_xnnpack(xnn_define_channelwise_quantized_tensor_value(
        graph_.get(), type, steps, sides.size(), 0, sides.begin(), numbers, XNN_INVALID_VALUE_ID, 0,
        &id));
    return id;
  }

  // Of floats, unless it has levels.
  Map define_map(MapShape shape, std::optional<Levels> levels,
                 std::uint32_t id = XNN_INVALID_VALUE_ID) {
    const std::initializer_list<std::size_t> sides = {1, shape.rows, shape.columns, shape.channels};
    if (!levels) return {define_floats(sides, nullptr, id)};
    check_xnnpack(xnn_define_quantized_tensor_value(graph_.get(), xnn_datatype_qint8, levels->zero,
                                                    levels->step, sides.size(), sides.begin(),
                                                    nullptr, id, 0, &id));
    return {id, *levels};
  }

  void define_convolution(const Layer& layer, Map from, std::uint32_t weights, std::uint32_t biases,
                          Map to) {
    const unsigned margin = layer.kernel / 2;
    check_xnnpack(xnn_define_convolution_2d(
        graph_.get(), margin, margin, margin, margin, layer.kernel, layer.kernel, layer.stride,
        layer.stride, 1, 1, 1, layer.input.channels, layer.output.channels, -kUnbounded, kUnbounded,
        from.id, weights, biases, to.id, 0));
  }

  // `maps` are the network's input, and the outputs of the layers so far. Levels that begin at 0
  // do the rectifying.
  Map define_rectified(const Layer& layer, std::span<const Map> maps) {
    const std::size_t channels = layer.output.channels;
    const Rounded& rounded =
        rounded_.emplace_back(layer.weights, layer.biases, maps.back().levels.step);
    const Levels levels = levels_for(0, layer.most);
    const Map convolved = define_map(layer.convolved, levels);
    define_convolution(layer, maps.back(),
                       define_rounded(xnn_datatype_qcint8,
                                      {channels, layer.kernel, layer.kernel, layer.input.channels},
                                      rounded.weight_steps.data(), rounded.weights.data()),
                       define_rounded(xnn_datatype_qcint32, {channels}, rounded.bias_steps.data(),
                                      rounded.biases.data()),
                       convolved);
    if (layer.joins == 0) return convolved;
    const Map scaled = define_map(layer.output, levels);
    const Map joined = define_map(layer.output, levels);
    check_xnnpack(xnn_define_static_resize_bilinear_2d(
        graph_.get(), layer.output.rows, layer.output.columns, convolved.id, scaled.id, 0));
    check_xnnpack(xnn_define_add2(graph_.get(), -kUnbounded, kUnbounded, maps[layer.joins].id,
                                  scaled.id, joined.id, 0));
    return joined;
  }

  // Its channels differ too much in range to share 256 levels.
  void define_last(const Layer& layer, Map from) {
    const std::size_t channels = layer.output.channels;
    const Map floats = define_map(layer.input, {});
    check_xnnpack(xnn_define_convert(graph_.get(), from.id, floats.id, 0));
    define_convolution(layer, floats,
                       define_floats({channels, layer.kernel, layer.kernel, layer.input.channels},
                                     layer.weights.data()),
                       define_floats({channels}, layer.biases.data()),
                       define_map(layer.output, {}, kOutput));
  }

  std::deque<Rounded> rounded_;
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
  const Layer& last = layers_.back();
  ArchiveReader::require(last.output == output && last.joins == 0 &&
                         std::ranges::find(layers_, false, &Layer::rectified) == layers_.end() - 1);
}

Network::~Network() = default;

Network::Layer Network::read_layer(ArchiveReader& archive, MapShape input) const {
  Layer layer{.input = input};
  const std::size_t channels = archive.get(1U, kMostChannels);
  layer.kernel = archive.get(1U, kLargestKernel);
  layer.stride = archive.get(1U, 2U);
  layer.rectified = archive.get(0U, 1U) == 1;
  layer.joins = archive.get(0U, static_cast<unsigned>(layers_.size()));
  layer.most = archive.get(kSmallestRange, kLargestWeight);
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
