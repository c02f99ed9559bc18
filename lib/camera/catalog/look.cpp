#include "camera/catalog/look.h"

#include <algorithm>

#include "camera/pattern.h"
#include "camera/sniff.h"
#include "camera/words.h"
#include "core/text.h"
#include "core/value.h"
#include "http/url.h"

namespace ldv::camera {
namespace {

constexpr double kNumberedStill = 0.7;
constexpr double kUnknownMerit = 0.3;
constexpr double kUseless = 0.02;

bool says_small(std::string_view text) {
  return contains_any(lower(text), {"thumb", "preview"}) ||
         has_word(text, {"small", "mini", "tiny", "tn", "lowres"});
}

bool says_old(std::string_view text) {
  return has_word(text, {"previous", "prev", "ago", "history", "archive", "reference", "ref",
                         "refurl", "daylight"});
}

bool says_picture(std::string_view text) {
  return contains_any(lower(text), {"image", "img", "snap", "still", "picture", "photo", "jpg",
                                    "jpeg", "bild", "foto", "kuva"});
}

bool says_video(std::string_view text) { return contains_any(lower(text), {"stream", "video"}); }

bool says_camera(std::string_view text) { return contains_any(lower(text), {"cctv", "cam"}); }

// Flash, DASH, Smooth Streaming and Windows Media.
bool is_unread_manifest(std::string_view path) {
  static const Pattern pattern(R"(\.(?:f4m|swf|mpd|smil|asx|(?:isml?|stream|smil)/manifest)$)");
  return pattern.occurs_in(path);
}

// With no ending to go by.
Look look_of_script(const http::Url& url, double discount) {
  static const Pattern numbered(R"(/cctv/[^/.]+$)");
  const std::string rest = url.path + url.query;
  if (contains_any(lower(rest), {"mjpg", "mjpeg", "m3u8"}))
    return {Look::Kind::kStream, kStreamMerit};
  if (says_picture(rest)) return {Look::Kind::kStill, kLikelyStill * discount};
  // Traveller information sites serve their stills as ".../cctv/17".
  if (numbered.occurs_in(url.path)) return {Look::Kind::kUnclear, kNumberedStill};
  return {Look::Kind::kUnclear, says_camera(rest) ? kMayBeStill : kUnknownMerit};
}

// A URL in a sentence, as in "Camera 7 (http://host/7.jpg)."
std::string_view without_punctuation(std::string_view url) {
  const auto closes = [&](char open, char close) {
    return url.ends_with(close) && std::ranges::count(url, close) > std::ranges::count(url, open);
  };
  while (url.ends_with('.') || url.ends_with(',') || url.ends_with(';') || closes('(', ')') ||
         closes('[', ']')) {
    url.remove_suffix(1);
  }
  return url;
}

// Whether `before` ends within a tag that loads a page or a program.
bool ends_in_frame(std::string_view before) {
  static const Pattern pattern(R"(^<\s*(?:i?frame|script|embed|object)\b[^>]*$)");
  const std::size_t tag = before.rfind('<');
  return tag != kNowhere && pattern.occurs_in(before.substr(tag));
}

}  // namespace

bool has_scheme(std::string_view text) {
  const std::size_t separator = text.substr(0, 12).find("://");
  return separator != kNowhere && !http::Url::parse(text.substr(0, separator + 3)).scheme.empty();
}

bool says_icon(std::string_view text) {
  return has_word(text, {"icon", "icons", "logo", "logos", "pin", "sprite", "avatar", "favicon",
                         "symbol", "legend"}) ||
         (has_word(text, {"marker", "markers"}) && !has_word(text, {"mile", "km"}));
}

bool says_current(std::string_view text) {
  return has_word(text, {"current", "latest", "live", "direct", "aktuell", "actual"});
}

bool says_map(std::string_view text) {
  return has_word(text, {"map", "maps", "locator", "staticmap", "minimap", "karte", "carte", "mapa",
                         "mappa", "kaart", "kartta", "karta"});
}

Look look_of(std::string_view text) {
  const http::Url url = http::Url::parse(text);
  if (url.scheme.starts_with("rtsp")) return {Look::Kind::kStream, kStreamMerit * 0.9};
  if (is_any(url.scheme, {"rtmp", "rtmps"})) return {Look::Kind::kStream, kStreamMerit * 0.8};
  if (!url.is_http() && !url.scheme.empty() && url.scheme != "file") return {};
  if (is_unread_manifest(url.path)) return {};
  const std::string rest = url.path + url.query;
  const Content content = content_by_name(url.path);
  if (content == Content::kText) return {Look::Kind::kPage, kUseless};
  if (says_icon(rest) || lower(url.path).ends_with(".svg")) return {Look::Kind::kIcon, kUseless};
  const double discount = (says_small(rest) ? 0.8 : 1) * (says_old(rest) ? 0.8 : 1) *
                          (!says_camera(rest) && says_map(rest) ? 0.88 : 1);
  if (content == Content::kJpeg) return {Look::Kind::kStill, kStillMerit * discount};
  if (content == Content::kUnknown) return look_of_script(url, discount);
  return {Look::Kind::kStream, url.scheme == "http" ? kStreamMerit * 0.99 : kStreamMerit};
}

double factor_of_name(std::string_view name, Look usual) {
  if (says_icon(name)) return kUseless;
  const double age = says_old(name) ? 0.5 : says_current(name) ? 1.04 : 1;
  // A video's preview is its still.
  const bool is_poster =
      usual.kind == Look::Kind::kStill && says_video(name) && has_word(name, {"preview"});
  const double size = is_poster ? 0.85 : says_small(name) ? 0.4 : 1;
  const double discount = size * age * (says_map(name) ? 0.3 : 1);
  if (usual.kind != Look::Kind::kUnclear && usual.merit > kMayBeStill * 1.05) {
    return discount * (says_picture(name) ? 1.05 : 1);
  }
  // Only the name can tell a script that gives a picture from one that gives a page.
  if (has_word(name, {"page", "web", "website", "site", "owner", "home", "homepage", "info",
                      "schema", "style", "license", "licence"})) {
    return 0.2;
  }
  if (says_picture(name)) return discount * kLikelyStill / std::max(usual.merit, kUnknownMerit);
  return says_video(name) ? std::min(1.3, kStreamMerit / usual.merit) : discount;
}

bool is_markup(std::string_view text) {
  return !has_scheme(text) && contains_any(text, {"://", "src=", "SRC="});
}

// KML and RSS keep the picture in a piece of HTML, often between a logo and a link.
std::string url_in_markup(std::string_view text) {
  static const Pattern pattern(
      R"re(\b(?:src|poster)\s*=\s*(?|"([^"]+)"|'([^']+)'|([^\s>]+))|((?:https?|rtsp)://[^\s"'<>]+))re");
  std::string best;
  double best_merit = kLeastMerit;
  for (auto parts = pattern.find(text); !parts.empty(); parts = pattern.find(text)) {
    const bool is_shown = !parts[1].empty();
    const std::string_view url = is_shown ? parts[1] : without_punctuation(parts[2]);
    const std::string_view before = text.substr(0, parts[0].data() - text.data());
    const bool is_page =
        ends_in_frame(before) && content_by_name(url.substr(0, url.find('?'))) == Content::kUnknown;
    const double merit = is_page ? 0 : look_of(url).merit * (is_shown ? 1.5 : 1);
    if (merit > best_merit && (is_shown || merit > kUnknownMerit)) {
      best = url;
      best_merit = merit;
    }
    text.remove_prefix(before.size() + parts[0].size());
  }
  for (std::size_t at = 0; (at = best.find("&amp;", at)) != kNowhere;) best.erase(++at, 4);
  return best;
}

}  // namespace ldv::camera
