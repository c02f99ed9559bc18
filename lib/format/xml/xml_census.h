// Counts an XML document's values before it is parsed.
#pragma once

#include <string_view>

namespace ldv::format {

// Throws a DocumentError if there are too many, in all or on one element. libxml2 would first take
// memory for each, and compare each attribute with all before it.
void check_xml_counts(std::string_view text);

}  // namespace ldv::format
