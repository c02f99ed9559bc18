// Things that are made for their first user, and go with their last.
#pragma once

#include <map>
#include <memory>

namespace ldv::server {

template <typename Key, typename Part>
class SharedParts {
 public:
  // Null if nobody uses one.
  std::shared_ptr<Part> find(const Key& key) const {
    const auto found = parts_.find(key);
    return found == parts_.end() ? nullptr : found->second.lock();
  }

  template <typename Make>
  std::shared_ptr<Part> find_or_make(const Key& key, Make&& make) {
    std::shared_ptr<Part> part = find(key);
    if (!part) {
      part = make();
      parts_[key] = part;
    }
    return part;
  }

  // Also forgets the keys of those that have gone.
  template <typename Visit>
  void for_each(Visit&& visit) {
    for (auto entry = parts_.begin(); entry != parts_.end();) {
      if (const std::shared_ptr<Part> part = entry->second.lock()) {
        visit(*part);
        ++entry;
      } else {
        entry = parts_.erase(entry);
      }
    }
  }

 private:
  std::map<Key, std::weak_ptr<Part>> parts_;
};

}  // namespace ldv::server
