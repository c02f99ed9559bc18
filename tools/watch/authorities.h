// The road authorities that `ldv watch` knows by name, as pipelines/authorities does.
#pragma once

#include <string>
#include <string_view>

#include "tools/watch/settings.h"

namespace ldv::tools::watch {

// A file or folder of that name in the folder `base` comes first.
bool names_an_authority(std::string_view name, const std::string& base = {});
// "california, finland, ..."
std::string authority_names();

// If `catalog` is an authority's name: puts its list there, and adds the settings that suit it and
// are not set. Throws if a variable that it needs is not set.
void expand_authority(Values& values);

}  // namespace ldv::tools::watch
