#include "view/source_names.h"

#include <absl/container/flat_hash_set.h>

#include <functional>

#include "core/name_map.h"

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
  SourceId next = 0;      // The id after the last one asked for.
  bool in_order = false;  // That one was the id after the one before.

  SourceId find_or_add(std::string_view name) {
    if (const auto known = ids.find(name); known != ids.end()) return known->second;
    const SourceId id = names->append(name);
    ids.emplace((*names)[id].view(), id);
    sample(name);
    return id;
  }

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

// Sources that report in rounds come in the order in which they were first seen, and comparing one
// name is several times quicker than a lookup.
SourceId SourceInterner::intern(std::string_view name) {
  State& state = *state_;
  const SourceNames& names = *state.names;
  if (state.in_order && state.next < names.size() && names[state.next].view() == name) {
    return state.next++;
  }
  const SourceId id = state.find_or_add(name);
  state.in_order = id == state.next;
  state.next = id + 1;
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
