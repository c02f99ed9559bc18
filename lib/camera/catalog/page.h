// A catalogue's bytes as text, and as a tree if they are JSON or XML.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/document.h"

namespace ldv::camera {

struct Page {
  std::optional<format::Node> tree;
  std::string text;  // If there is no tree.

  // The text is in `encoding` or else a usual one, and may be packed with gzip. Throws an error
  // whose message continues a sentence that names the file.
  static Page read(std::string_view bytes, const std::string& encoding = {});
};

}  // namespace ldv::camera
