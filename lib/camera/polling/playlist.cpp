#include "camera/polling/playlist.h"

#include <glib.h>
#include <openssl/evp.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "camera/video.h"
#include "camera/words.h"
#include "core/handle.h"
#include "core/text.h"
#include "core/value.h"

namespace ldv::camera {
namespace {

constexpr std::size_t kBlock = 16;
constexpr double kLeastHeight = 240;

double number_of(std::string_view text) {
  return std::clamp(parse_number(trim(text)).value_or(0), 0.0, 1e15);
}

std::string_view after(std::string_view text, char mark) {
  return text.find(mark) == kNowhere ? std::string_view() : text.substr(text.find(mark) + 1);
}

// From a list such as `BANDWIDTH=1,CODECS="a,b"`.
std::string_view attribute(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const bool wanted = trim(list.substr(0, list.find('='))) == name;
    list = after(list, '=');
    const bool quoted = list.starts_with('"');
    if (quoted) list.remove_prefix(1);
    if (wanted) return list.substr(0, list.find(quoted ? '"' : ','));
    list = after(quoted ? after(list, '"') : list, ',');
  }
  return {};
}

// Lower is better: video, large enough, cheap.
using Rank = std::tuple<bool, double, double>;

Rank rank_of(std::string_view list) {
  const std::string_view codecs = attribute(list, "CODECS");
  const double height = number_of(after(attribute(list, "RESOLUTION"), 'x'));
  const double bandwidth = number_of(attribute(list, "BANDWIDTH"));
  const bool audio_only = height == 0 && !codecs.empty() &&
                          !contains_any(codecs, {"avc", "hvc", "hev", "av01", "vp0", "mp4v"});
  // With nothing else to go by, the cheapest might be sound alone.
  if (height == 0 && codecs.empty()) return {false, kLeastHeight, -bandwidth};
  return {audio_only, std::max(kLeastHeight - height, 0.0), bandwidth};
}

std::string iv_of(std::string_view hex, std::uint64_t number) {
  std::string iv(kBlock, '\0');
  const bool given = hex.size() == 2 + 2 * kBlock;
  for (std::size_t i = kBlock; i-- > 0; number >>= 8) {
    iv[i] = static_cast<char>(given ? g_ascii_xdigit_value(hex[2 + 2 * i]) * 16 +
                                          g_ascii_xdigit_value(hex[3 + 2 * i])
                                    : number & 0xff);
  }
  return iv;
}

class Parser {
 public:
  Playlist playlist;

  void read_tag(std::string_view tag, std::string_view rest) {
    if (tag == "#EXTINF") {
      next_.duration = from_seconds(std::min(number_of(rest.substr(0, rest.find(','))), 3600.0));
    } else if (tag == "#EXT-X-MEDIA-SEQUENCE") {
      next_.number = static_cast<std::int64_t>(number_of(rest));
    } else if (tag == "#EXT-X-STREAM-INF") {
      variant_ = rank_of(rest);
    } else if (tag == "#EXT-X-BYTERANGE") {
      next_.range = range_of(rest);
    } else if (tag == "#EXT-X-DISCONTINUITY") {
      broken_ = true;
    } else if (tag == "#EXT-X-GAP") {
      is_gap_ = true;
    } else if (tag == "#EXT-X-ENDLIST") {
      playlist.has_ended = true;
    } else if (tag == "#EXT-X-KEY") {
      read_key(rest);
    } else if (tag == "#EXT-X-MAP") {
      playlist.header = segment(attribute(rest, "URI"));
      playlist.header->range = range_of(attribute(rest, "BYTERANGE"));
    }
  }

  void read_uri(std::string_view uri) {
    if (const auto rank = std::exchange(variant_, std::nullopt)) {
      if (!playlist.variant.empty() && *rank >= best_) return;
      best_ = *rank;
      playlist.variant = uri;
      return;
    }
    playlist.is_starting = playlist.is_starting || is_gap_ || next_.number <= 1;
    if (std::exchange(is_gap_, false)) {
      broken_ = true;
    } else {
      if (std::exchange(broken_, false)) playlist.segments.clear();
      playlist.segments.push_back(segment(uri));
    }
    ++next_.number;
    next_.range.clear();
  }

 private:
  Segment segment(std::string_view uri) const {
    Segment result = next_;
    result.uri = uri;
    if (!result.key_uri.empty()) result.iv = iv_of(iv_, result.number);
    return result;
  }

  void read_key(std::string_view list) {
    if (!is_any(attribute(list, "METHOD"), {"NONE", "AES-128"})) {
      throw CameraError(Fault::Status::kDenied, "the stream is encrypted other than by AES-128");
    }
    next_.key_uri = attribute(list, "URI");
    iv_ = attribute(list, "IV");
  }

  // "length@offset", where the offset defaults to the end of the last range.
  std::string range_of(std::string_view text) {
    if (text.empty()) return {};
    const double first = text.find('@') == kNowhere ? offset_ : number_of(after(text, '@'));
    offset_ = std::min(first + number_of(text.substr(0, text.find('@'))), 1e15);
    return std::to_string(std::llround(first)) + '-' + std::to_string(std::llround(offset_ - 1));
  }

  Segment next_;
  std::string_view iv_;
  double offset_ = 0;
  bool broken_ = false;
  bool is_gap_ = false;
  std::optional<Rank> variant_;
  Rank best_;
};

// A number outside the playlist means that it has moved on, or that the camera has restarted.
std::span<const Segment> unseen(std::span<const Segment> all, std::optional<std::int64_t> seen) {
  const auto found = std::ranges::find_if(all, [&](const Segment& s) { return s.number == seen; });
  return found == all.end() ? all : all.subspan(found - all.begin() + 1);
}

}  // namespace

Playlist Playlist::parse(std::string_view text) {
  Parser parser;
  // The first line is the signature.
  while (!(text = after(text, '\n')).empty()) {
    const std::string_view line = trim(text.substr(0, text.find('\n')));
    if (line.starts_with('#')) {
      parser.read_tag(line.substr(0, line.find(':')), after(line, ':'));
    } else if (!line.empty()) {
      parser.read_uri(line);
    }
  }
  if (parser.playlist.variant.empty() && parser.playlist.segments.empty() &&
      !parser.playlist.is_starting) {
    throw CameraError(Fault::Status::kUnreachable, "the stream's playlist is empty");
  }
  return std::move(parser.playlist);
}

std::span<const Segment> Playlist::newest(std::optional<std::int64_t> seen, Time wanted) const {
  const auto fresh = unseen(segments, seen);
  Time total = 0;
  for (std::size_t count = 1; count <= fresh.size(); ++count) {
    total += fresh[fresh.size() - count].duration;
    // Segments of "4 s" are often a frame short.
    if (total >= wanted - wanted / 20) return fresh.last(count);
  }
  return fresh.size() == segments.size() ? fresh : std::span<const Segment>();
}

std::span<const Segment> Playlist::since(std::optional<std::int64_t> seen) const {
  const auto fresh = unseen(segments, seen);
  const bool follows = fresh.size() < segments.size() || segments.front().number - 1 == seen;
  return follows ? fresh : fresh.last(1);
}

std::string decrypt(std::string_view bytes, std::string_view key, std::string_view iv,
                    bool is_whole) {
  const auto in = [](std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
  };
  const Handle<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher(EVP_CIPHER_CTX_new());
  std::string plain(bytes.size() + kBlock, '\0');
  auto* out = reinterpret_cast<unsigned char*>(plain.data());
  int size = 0;
  int rest = 0;
  if (key.size() != kBlock ||
      EVP_DecryptInit_ex(cipher.get(), EVP_aes_128_cbc(), nullptr, in(key), in(iv)) != 1 ||
      EVP_DecryptUpdate(cipher.get(), out, &size, in(bytes), static_cast<int>(bytes.size())) != 1 ||
      (is_whole && EVP_DecryptFinal_ex(cipher.get(), out + size, &rest) != 1)) {
    throw CameraError(Fault::Status::kCorrupt, "the stream's key does not decrypt it");
  }
  plain.resize(size + rest);
  return plain;
}

}  // namespace ldv::camera
