// A webhook's message with a picture attached, for the receivers that take one.
#pragma once

#include <optional>
#include <string_view>

#include "alert/webhook_bodies.h"
#include "http/request.h"

namespace ldv::alert {

bool takes_pictures(Preset preset);

// `plain` is the request with the message alone. Nothing, if its body has no room for a picture.
std::optional<http::Request> with_picture(Preset preset, http::Request plain,
                                          std::string_view picture);

}  // namespace ldv::alert
