#include "http/assets.h"

#include <array>

#include "core/error.h"
#include "core/handle.h"
#include "http/url.h"

namespace ldv::http {
namespace {

const char* type_of_file(std::string_view name) {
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

std::optional<ServerResponse> serve_asset(GResource* files, const std::string& name,
                                          const ServerRequest& request) {
  const Handle<GBytes, g_bytes_unref> bytes(g_resource_lookup_data(
      files, ("/ldv/" + name).c_str(), G_RESOURCE_LOOKUP_FLAGS_NONE, nullptr));
  if (!bytes) return std::nullopt;
  const std::string_view text(static_cast<const char*>(g_bytes_get_data(bytes.get(), nullptr)),
                              g_bytes_get_size(bytes.get()));
  const std::string tag = '"' + std::to_string(std::hash<std::string_view>()(text)) + '"';
  // It is a list, in which a tag may have been marked as weak.
  const bool known =
      request.if_none_match == "*" || request.if_none_match.find(tag) != std::string::npos;
  return ServerResponse{.code = known ? kNotModified : kOk,
                        .type = type_of_file(name),
                        .body = std::string(known ? "" : text),
                        .headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

std::string site_of_tiles(std::string tiles) {
  if (tiles.empty()) return {};
  if (const std::size_t at = tiles.find("://{s}."); at != std::string::npos) {
    tiles.replace(at, 7, "://*.");
  }
  const Url url = Url::parse(tiles);
  const bool plain = url.server().find_first_of(" ;,'{\r\n") == std::string::npos;
  if (!url.is_http() || !url.login.empty() || !plain || tiles.find("{z}") == std::string::npos) {
    throw Error(Error::Kind::kSetting,
                "tiles must be a URL with no login, such as "
                "https://tile.example.org/{z}/{x}/{y}.png");
  }
  return ' ' + url.scheme + "://" + url.server();
}

}  // namespace ldv::http
