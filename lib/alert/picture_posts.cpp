#include "alert/picture_posts.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <glib.h>

#include <algorithm>

#include "core/error.h"
#include "core/handle.h"
#include "core/picture_type.h"
#include "format/json/json_document.h"

namespace ldv::alert {
namespace {

using FormFields = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view kContentType = "Content-Type: ";

void set_content_type(http::Request& request, const std::string& type) {
  std::erase_if(request.headers,
                [](const std::string& header) { return header.starts_with(kContentType); });
  request.headers.push_back(std::string(kContentType) + type);
}

std::string file_name_of(std::string_view picture) {
  const std::string type = media_type_of(picture);
  return "jam." + (type == "image/jpeg" ? "jpg" : type.substr(type.find('/') + 1));
}

// RFC 7578. The boundary is random, so that no camera's name or picture can hold it.
http::Request as_form(http::Request request, const FormFields& fields, const char* file_field,
                      std::string_view picture) {
  const std::string boundary = Handle<char>(g_uuid_string_random()).get();
  const std::string part = "--" + boundary + "\r\nContent-Disposition: form-data; name=\"";
  std::string& body = request.body.emplace();
  for (const auto& [name, text] : fields) {
    absl::StrAppend(&body, part, name, "\"\r\n\r\n", text, "\r\n");
  }
  absl::StrAppend(&body, part, file_field, "\"; filename=\"", file_name_of(picture),
                  "\"\r\nContent-Type: ", media_type_of(picture), "\r\n\r\n");
  body.append(picture).append("\r\n--").append(boundary).append("--\r\n");
  set_content_type(request, "multipart/form-data; boundary=" + boundary);
  return request;
}

std::optional<http::Request> as_photo(http::Request request, std::string_view picture) {
  constexpr std::string_view kMethod = "/sendMessage";
  const std::size_t method = request.url.find(kMethod);
  if (method == std::string::npos) return std::nullopt;
  request.url.replace(method, kMethod.size(), "/sendPhoto");
  FormFields fields;
  for (const format::Node& member : format::read_json(request.body.value_or("")).children) {
    if (!member.children.empty()) return std::nullopt;
    fields.emplace_back(member.name == "text" ? "caption" : member.name, member.text);
  }
  return as_form(std::move(request), fields, "photo", picture);
}

// ntfy takes the file as the body, and the words as a header, encoded by RFC 2047 if need be.
std::optional<http::Request> as_file(http::Request request, std::string_view picture) {
  const std::string words = request.body.value_or("");
  if (words.starts_with('{')) return std::nullopt;
  const bool is_plain = std::ranges::all_of(words, [](char c) { return g_ascii_isprint(c); });
  request.headers.push_back("Message: " +
                            (is_plain ? words : "=?UTF-8?B?" + absl::Base64Escape(words) + "?="));
  request.headers.push_back("Filename: " + file_name_of(picture));
  set_content_type(request, media_type_of(picture));
  request.body = picture;
  return request;
}

}  // namespace

bool takes_pictures(Preset preset) {
  return preset == Preset::kDiscord || preset == Preset::kTelegram || preset == Preset::kNtfy;
}

std::optional<http::Request> with_picture(Preset preset, http::Request plain,
                                          std::string_view picture) try {
  if (!takes_pictures(preset) || media_type_of(picture) == nullptr) return std::nullopt;
  if (preset == Preset::kNtfy) return as_file(std::move(plain), picture);
  if (preset == Preset::kTelegram) return as_photo(std::move(plain), picture);
  const FormFields fields = {{"payload_json", plain.body.value_or("")}};
  return as_form(std::move(plain), fields, "files[0]", picture);
} catch (const Error&) {
  return std::nullopt;  // The body is not JSON.
}

}  // namespace ldv::alert
