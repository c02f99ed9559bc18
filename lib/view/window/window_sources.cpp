#include "view/window/window_sources.h"

#include <map>

#include "core/name_map.h"

namespace ldv {
namespace {

constexpr std::size_t kBytesPerSource = 256;

}  // namespace

struct WindowSources::Index {
  NameMap<Slot> slots;
  // One cache for each producer: merged streams take turns.
  std::map<std::weak_ptr<const SourceNames>, std::vector<Cached>, std::owner_less<>> caches;
};

WindowSources::WindowSources() : index_(std::make_unique<Index>()) {}
WindowSources::~WindowSources() = default;

void WindowSources::use(const std::shared_ptr<const SourceNames>& names) {
  auto& caches = index_->caches;
  if (!caches.contains(names)) {
    std::erase_if(caches, [](const auto& cache) { return cache.first.expired(); });
  }
  names_ = names.get();
  cache_ = &caches[names];
}

Slot WindowSources::find_by_name(SourceId id) {
  const auto found = index_->slots.find((*names_)[id].view());
  if (found == index_->slots.end()) return kUnknown;
  at_slot(*cache_, id) = {found->second, sources_[found->second].generation};
  return found->second;
}

Slot WindowSources::add(SourceId id) {
  const Slot slot = pool_.take();
  Source& source = at_slot(sources_, slot);
  source.name = (*names_)[id];
  index_->slots.emplace(source.name.view(), slot);
  at_slot(*cache_, id) = {slot, source.generation};
  ++size_;
  bytes_ += kBytesPerSource + source.name.view().size();
  return slot;
}

void WindowSources::remove(Slot slot) {
  Source& source = sources_[slot];
  --size_;
  bytes_ -= kBytesPerSource + source.name.view().size();
  index_->slots.erase(source.name.view());
  source = {.generation = source.generation + 1};
  pool_.give_back(slot);
}

}  // namespace ldv
