// What a page loads: files that are built into the program, and a map's tiles.
#pragma once

#include <gio/gio.h>

#include <optional>
#include <string>

#include "http/exchange.h"

namespace ldv::http {

// The file /ldv/NAME of `files`, or kNotModified if the client has it already.
std::optional<ServerResponse> serve_asset(GResource* files, const std::string& name,
                                          const ServerRequest& request);

// The server of a template such as https://{s}.tile.example.org/{z}/{x}/{y}.png, after a space, to
// go into a Content-Security-Policy. Empty for no template. Throws for a bad one.
std::string site_of_tiles(std::string tiles);

}  // namespace ldv::http
