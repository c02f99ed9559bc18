// Splitting readings by a key, in the same way on every machine and in every release.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "view/readings.h"

namespace ldv::cluster {

std::uint64_t hash_of(std::string_view key, std::uint64_t seed = 0);

// About what it takes in memory.
std::size_t bytes_of(const ReadingBatch& batch);

// The readings of `batch` whose index is `wanted`, with the same table of names.
ReadingBatch select(const ReadingBatch& batch, const std::function<bool(std::size_t)>& wanted);

}  // namespace ldv::cluster
