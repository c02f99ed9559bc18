// A hash table keyed by names that are stored elsewhere. For source files only: it is slow to
// parse.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <string_view>

namespace ldv {

// Hash and equality are spelt out because Abseil's defaults may expect its own string_view.
template <typename T>
using NameMap =
    absl::flat_hash_map<std::string_view, T, absl::Hash<std::string_view>, std::equal_to<>>;

}  // namespace ldv
