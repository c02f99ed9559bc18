#include <random>

#include "camera/luma.h"
#include "camera/polling/mjpeg.h"
#include "camera/polling/playlist.h"
#include "tests/support/test.h"

namespace ldv::camera {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

Lines uris(std::span<const Segment> segments) {
  Lines result;
  for (const Segment& segment : segments) result.push_back(segment.uri + segment.range);
  return result;
}

TEST(mjpeg_pictures_are_found_however_the_bytes_are_cut) {
  const std::string plain = "\xff\xd8\xff\xda\0\2a\xff\0b\xff\xd0z\xff\xff\xd9"s;
  const std::string with_thumbnail = "\xff\xd8\xff\xe1\0\7\xff\xd8\xff\xff\xd9\xff\xd9"s;
  const std::string stream =
      "--x\r\n\xff" + plain + "junk" + plain.substr(0, 7) + with_thumbnail + plain + "--";
  for (unsigned seed = 0; seed < 200; ++seed) {
    test::set_context("seed " + std::to_string(seed));
    std::minstd_rand random(seed);
    MjpegSplitter splitter;
    std::string buffer;
    Lines pictures;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = 1 + random() % (1 + seed);
      buffer += stream.substr(at, size);
      while (auto picture = splitter.take(buffer)) pictures.push_back(*picture);
    }
    EXPECT_EQ(pictures, Lines{plain, with_thumbnail, plain});
  }
}

TEST(the_smallest_variant_that_is_good_enough) {
  EXPECT_EQ(
      Playlist::parse(
          "#EXTM3U\r\n#EXT-X-STREAM-INF:BANDWIDTH=900,RESOLUTION=1280x720\r\nlarge\r\n"
          "#EXT-X-STREAM-INF:CODECS=\"avc1,mp4a\",BANDWIDTH=300,RESOLUTION=640x360\r\ngood\r\n"
          "#EXT-X-STREAM-INF:BANDWIDTH=90,RESOLUTION=160x90\r\ntiny\r\n"
          "#EXT-X-STREAM-INF:BANDWIDTH=9,CODECS=\"mp4a\"\r\nsound\r\n")
          .variant,
      "good");
}

TEST(a_sample_is_the_newest_footage_and_never_the_same_twice) {
  const Playlist playlist = Playlist::parse(
      "#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:9\n#EXTINF:2,\nold\n#EXT-X-DISCONTINUITY\n#EXTINF:2,\na\n#"
      "EXTINF:2,\nb\n"
      "#EXTINF:1.99,\n#EXT-X-BYTERANGE:5@10\nc\n#EXTINF:2,\n#EXT-X-BYTERANGE:5\nd\n");
  EXPECT_EQ(uris(playlist.newest({}, 4 * kSecond)), Lines{"c10-14", "d15-19"});
  EXPECT_EQ(playlist.newest({}, 99 * kSecond).size(), 4U);
  EXPECT_EQ(playlist.newest(12, 4 * kSecond).size(), 0U);
  EXPECT_EQ(playlist.newest(500, 4 * kSecond).size(), 2U);
  EXPECT_EQ(playlist.since(9).size(), 4U);
  EXPECT_EQ(playlist.since(13).size(), 0U);
  EXPECT_EQ(playlist.since({}).size(), 1U);
}

TEST(playlists_that_cannot_be_read) {
  EXPECT_ERROR(Playlist::parse("#EXTM3U\n"), "is empty");
  EXPECT_ERROR(Playlist::parse("#EXTM3U\n#EXT-X-KEY:METHOD=SAMPLE-AES\na\n"), "encrypted");
  EXPECT_ERROR(decrypt("x", "short", std::string(16, 'i')), "does not decrypt");
}

TEST(luma_is_halved_and_loses_its_padding) {
  constexpr int kStride = 1300;
  std::vector<std::uint8_t> pixels(kStride * 961, 255);
  for (int y = 0; y < 960; ++y) {
    for (int x = 0; x < 1280; ++x) pixels[y * kStride + x] = x % 4 == 0 ? 200 : 40;
  }
  const VideoFrame small = small_luma(pixels.data(), 1281, 961, kStride);
  EXPECT(small.width == 320 && small.luma == std::vector<std::uint8_t>(320 * 240, 80));
  EXPECT(small_luma(pixels.data(), 2, 2, kStride).luma ==
         std::vector<std::uint8_t>{200, 40, 200, 40});
}

}  // namespace
}  // namespace ldv::camera
