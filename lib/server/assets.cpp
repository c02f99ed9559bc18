#include "server/assets.h"

#include "http/assets.h"

// Made by glib-compile-resources.
extern "C" GResource* ldv_assets_get_resource();

namespace ldv::server {

std::optional<http::ServerResponse> asset(const std::string& name,
                                          const http::ServerRequest& request) {
  return http::serve_asset(ldv_assets_get_resource(), name, request);
}

}  // namespace ldv::server
