#include "vision/image/model.h"

#include <gio/gio.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/error.h"
#include "core/files.h"
#include "core/handle.h"

extern "C" GResource* ldv_model_get_resource();

namespace ldv::vision {
namespace {

constexpr ArchiveFormat kModelFormat = {"LDVMODEL", 1, "a model that scripts/train made", true};
constexpr std::size_t kLargestModel = 16U << 20;

// The elements of a process share it, for as long as any of them runs.
std::shared_ptr<const Model> builtin_model() {
  static std::mutex mutex;
  static std::weak_ptr<const Model> shared;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Model> model = shared.lock();
  if (!model) {
    const Handle<GBytes, g_bytes_unref> bytes(g_resource_lookup_data(
        ldv_model_get_resource(), "/ldv/builtin.model", G_RESOURCE_LOOKUP_FLAGS_NONE, nullptr));
    gsize size = 0;
    const auto* data = static_cast<const char*>(g_bytes_get_data(bytes.get(), &size));
    shared = model = std::make_shared<const Model>(std::string_view(data, size));
  }
  return model;
}

}  // namespace

std::shared_ptr<const Model> Model::load(const std::string& name) {
  if (name == "none") return nullptr;
  if (name == "builtin" || name.empty()) return builtin_model();
  const std::string way_out = "Give builtin, none or a file that scripts/train made.";
  std::string bytes;
  try {
    bytes = read_input(name, "the model", kLargestModel);
  } catch (const Error& error) {
    throw Error(error.kind(), error.what() + (". " + way_out));
  }
  try {
    return std::make_shared<const Model>(bytes);
  } catch (const Error& error) {
    throw Error(Error::Kind::kSetting,
                "cannot use the model \"" + name + "\": " + error.what() + ". " + way_out);
  }
}

Model::Model(std::string_view bytes) : Model(ArchiveReader(bytes, kModelFormat)) {}

Model::Model(ArchiveReader archive) : vehicles_(archive, kVehicleInput, kVehicleOutput) {
  for (std::size_t kind = 0; kind < weights_.size(); ++kind) {
    weights_.at(kind) = read_weights(archive, 2 * (kTermCounts.at(kind) + 1));
  }
}

double Model::score(ScoreKind kind, std::span<const float> terms) const {
  const std::vector<float>& weights = weights_.at(static_cast<std::size_t>(kind));
  const auto odds = [&](std::size_t first) {
    const std::span own = std::span(weights).subspan(first, terms.size() + 1);
    return std::inner_product(terms.begin(), terms.end(), own.begin(), double{own.back()});
  };
  const double medium = odds(0);
  const double high = std::min(odds(terms.size() + 1), medium);
  // Each level begins where its odds are even. Gentle slopes keep the roads of one level in order.
  if (medium <= 0) return kSlowingValue * (1 + std::tanh(medium / 6));
  if (high < 0) return std::lerp(kSlowingValue, kCrawlingValue, medium / (medium - high));
  return std::lerp(kCrawlingValue, 1.0, std::tanh(high / 4));
}

}  // namespace ldv::vision
