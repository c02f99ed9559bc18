// Reads JSON into a tree.
#pragma once

#include <string_view>

#include "format/document.h"

namespace ldv::format {

// `text` is one object or array, in UTF-8. Numbers keep their spelling, and NaN and Infinity are
// null. Throws if it is not JSON or passes a limit, with a message that continues "the document".
Node read_json(std::string_view text);

}  // namespace ldv::format
