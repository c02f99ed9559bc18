// A hash table keyed by names that are stored elsewhere. For source files only: it is slow to
// parse.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <string_view>

namespace ldv {

// Abseil may have a string_view of its own, and then hashes the standard one slowly.
struct NameHash {
  std::size_t operator()(std::string_view name) const {
    return absl::Hash<absl::string_view>()(absl::string_view(name.data(), name.size()));
  }
};

template <typename T>
using NameMap = absl::flat_hash_map<std::string_view, T, NameHash, std::equal_to<>>;

}  // namespace ldv
