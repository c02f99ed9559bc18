#include "view/source_names.h"

#include <absl/container/flat_hash_set.h>

#include <functional>

#include "view/name_map.h"

namespace ldv {
namespace {

constexpr std::size_t kFirstCapacity = 1 << 15;
// One name in this many is remembered after its table has gone...
constexpr std::size_t kSampling = 1024;
// ...up to this many, which stand for 16 M names.
constexpr std::size_t kMaxSamples = 1 << 14;

}  // namespace

SourceId SourceNames::append(std::string_view name) {
  const auto [segment, offset] = locate(size_);
  if (offset == 0) segments_.at(segment).resize(std::size_t{1} << segment);
  segments_[segment][offset] = SharedText(name);
  return size_++;
}

// A full table may mean many sources or short-lived ones. A sample of all the names ever seen tells
// which: if those that filled it had been seen before, they deserve a larger table.
struct SourceInterner::State {
  std::shared_ptr<SourceNames> names = std::make_shared<SourceNames>();
  NameMap<SourceId> ids;
  std::size_t capacity = kFirstCapacity;
  absl::flat_hash_set<std::size_t> samples;
  std::size_t sampled_new = 0;
  std::size_t sampled_again = 0;

  void sample(std::string_view name) {
    const std::size_t hash = std::hash<std::string_view>()(name);
    if (hash % kSampling != 0) return;
    if (samples.size() == kMaxSamples) samples.clear();
    ++(samples.insert(hash).second ? sampled_new : sampled_again);
  }
};

SourceInterner::SourceInterner() : state_(std::make_unique<State>()) {}
SourceInterner::SourceInterner(SourceInterner&&) noexcept = default;
SourceInterner& SourceInterner::operator=(SourceInterner&&) noexcept = default;
SourceInterner::~SourceInterner() = default;

SourceId SourceInterner::intern(std::string_view name) {
  State& state = *state_;
  if (const auto known = state.ids.find(name); known != state.ids.end()) return known->second;
  const SourceId id = state.names->append(name);
  state.ids.emplace((*state.names)[id].view(), id);
  state.sample(name);
  return id;
}

std::shared_ptr<const SourceNames> SourceInterner::names() const { return state_->names; }

void SourceInterner::forget_if_stale() {
  State& state = *state_;
  if (state.ids.size() < state.capacity) return;
  if (state.sampled_again > state.sampled_new) {
    state.capacity *= 2;
  } else {
    state.ids.clear();
    state.names = std::make_shared<SourceNames>();
  }
  state.sampled_new = state.sampled_again = 0;
}

}  // namespace ldv
