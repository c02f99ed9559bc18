// What strangers publish about cameras: catalogues, playlists, MJPEG and URLs; and overrides.
#include "camera/catalog/catalog.h"
#include "camera/catalog/tuning.h"
#include "camera/polling/mjpeg.h"
#include "camera/polling/playlist.h"
#include "camera/recording/dating.h"
#include "camera/recording/folder.h"
#include "camera/recording/recording.h"
#include "camera/sniff.h"
#include "camera/video.h"
#include "http/request.h"
#include "tests/fuzz/fuzzer.h"

namespace ldv::fuzz {

void take(std::string_view input) {
  attempt([&] { camera::read_catalog(input, {.location = "http://h.example/list"}, {}); });
  attempt([&] { camera::read_overrides(input, "overrides"); });
  attempt([&] { http::parse_headers(input); });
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
  http::redact(http::Url::parse(input).text());
  camera::NameClock().read(input);
  camera::without_times(input);
  camera::index_after(input);
}

}  // namespace ldv::fuzz
