// What strangers publish about cameras: catalogues, playlists, MJPEG and URLs; and overrides.
#include "camera/catalog.h"
#include "camera/folder.h"
#include "camera/mjpeg.h"
#include "camera/playlist.h"
#include "camera/recording.h"
#include "camera/sniff.h"
#include "camera/tuning.h"
#include "camera/video.h"
#include "net/http.h"
#include "tests/fuzz/fuzzer.h"

namespace ldv::fuzz {

void take(std::string_view input) {
  attempt([&] { camera::read_catalog(input, {.location = "http://h.example/list"}, {}); });
  attempt([&] { camera::read_overrides(input, "overrides"); });
  attempt([&] { net::parse_headers(input); });
  try {
    camera::Playlist::parse(input).newest(1, 5 * kSecond);
  } catch (const camera::CameraError&) {
  }
  std::string stream(input);
  for (camera::MjpegSplitter splitter; splitter.take(stream);) {
  }
  attempt([&] { camera::read_recorded("frame.pgm", std::string(input)); });
  camera::sniff(input);
  camera::fault_of_text(input);
  net::redact(net::Url::parse(input).text());
  camera::time_in_name(input);
}

}  // namespace ldv::fuzz
