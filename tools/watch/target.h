// Whether what the user gave is one camera or a catalogue.
#pragma once

#include "tools/watch/settings.h"

namespace ldv::tools::watch {

// Goes by a file's first bytes and a URL's name. Where that says nothing, the URL is fetched once,
// with the login in `values`.
bool is_catalog(const std::string& target, const Values& values);

}  // namespace ldv::tools::watch
