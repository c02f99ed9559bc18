#include "server/assets.h"

#include <gio/gio.h>

#include <array>

#include "core/handle.h"

// Made by glib-compile-resources.
extern "C" GResource* ldv_assets_get_resource();

namespace ldv::server {
namespace {

const char* type_of(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, const char*>, 4> kTypes = {{
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"},
  }};
  for (const auto& [extension, type] : kTypes) {
    if (name.ends_with(extension)) return type;
  }
  return "application/yaml";
}

}  // namespace

std::optional<http::ServerResponse> asset(const std::string& name,
                                          const http::ServerRequest& request) {
  const Handle<GBytes, g_bytes_unref> bytes(g_resource_lookup_data(
      ldv_assets_get_resource(), ("/ldv/" + name).c_str(), G_RESOURCE_LOOKUP_FLAGS_NONE, nullptr));
  if (!bytes) return std::nullopt;
  const std::string_view text(static_cast<const char*>(g_bytes_get_data(bytes.get(), nullptr)),
                              g_bytes_get_size(bytes.get()));
  const std::string tag = '"' + std::to_string(std::hash<std::string_view>()(text)) + '"';
  // It is a list, in which a tag may have been marked as weak.
  const bool known =
      request.if_none_match == "*" || request.if_none_match.find(tag) != std::string::npos;
  return http::ServerResponse{.code = known ? http::kNotModified : http::kOk,
                              .type = type_of(name),
                              .body = std::string(known ? "" : text),
                              .headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

}  // namespace ldv::server
