// Documents that are published as .gz files.
#pragma once

#include <string>
#include <string_view>

namespace ldv::format {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

// Throws if it is damaged, or larger than a document may be, with a message that continues a
// sentence that names it.
std::string gunzip(std::string_view bytes);

}  // namespace ldv::format
