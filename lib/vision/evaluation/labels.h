// A user's own judgement of recorded pictures and videos.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "camera/entry.h"

namespace ldv::vision {

inline constexpr std::array<std::string_view, 3> kLevelNames = {"low", "medium", "high"};

struct Label {
  std::size_t camera = 0;  // Its place among the entries.
  std::string file;        // The name of a still in its folder, or of its video.
  std::size_t level = 0;   // Of kLevelNames.
};

struct Labels {
  std::vector<Label> rows;
  std::vector<std::string> warnings;  // Of rows that were left out.
};

// Reads a table with the columns camera, file and label. For videos, one of the first two is
// enough. Throws ldv::Error if a row names something that is not there, or if none is left.
Labels read_labels(const std::string& path, const std::vector<camera::Entry>& entries,
                   const std::string& encoding = {});

}  // namespace ldv::vision
