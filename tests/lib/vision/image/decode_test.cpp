#include "vision/image/decode.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <string>

#include "tests/lib/vision/drawn_road.h"
#include "tests/support/test.h"

namespace ldv::vision {
namespace {

using test::Bytes;

LumaPlane road_picture() { return test::DrawnRoad().draw(); }

void expect_road(const Bytes& bytes) {
  const LumaPlane got = test::scaled(test::decoded(bytes), 40, 30);
  const LumaPlane wanted = test::scaled(road_picture(), 40, 30);
  for (int i = 0; i < 40 * 30; ++i) EXPECT_NEAR(got.row(0)[i], wanted.row(0)[i], 4);
}

void expect_corrupt(const Bytes& bytes, const std::string& part) {
  LumaPlane luma;
  const Fault fault = decode_luma(bytes, luma).value_or(Fault{Status::kOk, "no fault"});
  test::set_context(fault.detail);
  EXPECT_EQ(fault.status, Status::kCorrupt);
  EXPECT(fault.detail.find(part) != std::string::npos);
}

Bytes::iterator find_marker(Bytes& bytes, std::uint8_t code) {
  const std::array<std::uint8_t, 2> marker = {0xFF, code};
  return std::search(bytes.begin(), bytes.end(), marker.begin(), marker.end());
}

Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

TEST(every_format_gives_the_same_luma) {
  expect_road(test::to_jpeg(road_picture()));
  expect_road(test::to_jpeg(road_picture(), {.colour = false}));
  expect_road(test::to_jpeg(road_picture(), {.progressive = true}));
  expect_road(test::to_jpeg(road_picture(), {.restart_rows = 1}));
  expect_road(test::to_png(road_picture()));
  expect_road(test::to_webp(road_picture()));
}

TEST(a_jpeg_is_scaled_down_but_not_below_the_fine_grid) {
  for (const auto [width, height, wanted] :
       {std::array{1920, 1080, 480}, {1280, 720, 640}, {641, 483, 321}, {99, 77, 99}}) {
    EXPECT_EQ(test::decoded(test::to_jpeg(test::scaled(road_picture(), width, height))).width(),
              wanted);
  }
}

TEST(harmless_oddities_are_read) {
  Bytes trailing = test::to_jpeg(road_picture());
  trailing.insert(trailing.end(), 100, 'x');
  expect_road(trailing);

  Bytes stray = test::to_jpeg(road_picture());
  stray.insert(find_marker(stray, 0xDB), 3, 0);
  expect_road(stray);

  Bytes no_tables = test::to_jpeg(road_picture());
  no_tables.erase(find_marker(no_tables, 0xC4), find_marker(no_tables, 0xDA));
  expect_road(no_tables);

  Bytes no_end_marker = test::to_jpeg(road_picture());
  no_end_marker.resize(no_end_marker.size() - 2);
  expect_road(no_end_marker);

  Bytes blank_line = test::to_jpeg(road_picture());
  blank_line.insert(blank_line.begin(), 2, '\n');
  expect_road(blank_line);
}

TEST(a_picture_cut_short_is_corrupt) {
  for (const Bytes& whole :
       {test::to_jpeg(road_picture()), test::to_jpeg(road_picture(), {.progressive = true}),
        test::to_jpeg(road_picture(), {.restart_rows = 1}), test::to_png(road_picture()),
        test::to_webp(road_picture())}) {
    for (const std::size_t percent : {5, 50, 95}) {
      Bytes cut = whole;
      cut.resize(whole.size() * percent / 100);
      expect_corrupt(cut, "cut short");
    }
  }
  Bytes closed = test::to_jpeg(road_picture());
  closed.erase(closed.begin() + std::ssize(closed) / 2, closed.end() - 2);
  expect_corrupt(closed, "cut short");
}

TEST(a_huge_header_is_refused_before_anything_is_allocated) {
  Bytes bytes = test::to_jpeg(road_picture());
  std::fill_n(find_marker(bytes, 0xC0) + 5, 4, 0xF0);
  expect_corrupt(bytes, "61680 x 61680");
  LumaPlane luma;
  EXPECT(decode_luma(bytes, luma) && luma.empty());
}

TEST(what_is_no_picture_is_named) {
  expect_corrupt({}, "nothing");
  expect_corrupt(bytes_of("\r\n<!DOCTYPE html><p>Busy"), "HTML");
  expect_corrupt(bytes_of("<?xml version='1.0'?><Error/>"), "XML");
  expect_corrupt(bytes_of("Not found"), "9 bytes");
}

TEST(an_animated_webp_is_not_called_damaged) {
  using namespace std::string_view_literals;
  expect_corrupt(bytes_of("RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\x02\0\0\0\x0f\0\0\x0f\0\0"sv),
                 "animated");
}

TEST(damaged_bytes_give_a_picture_or_a_fault) {
  std::mt19937 random(1);
  const LumaPlane small = test::scaled(road_picture(), 47, 33);
  for (const Bytes& whole : {test::to_jpeg(small), test::to_jpeg(small, {.progressive = true}),
                             test::to_png(small), test::to_webp(small)}) {
    for (int round = 0; round < 200; ++round) {
      Bytes bytes = whole;
      bytes[random() % bytes.size()] = random();
      LumaPlane luma;
      const auto fault = decode_luma(bytes, luma);
      EXPECT(fault ? !fault->detail.empty() : !luma.empty());
    }
  }
}

}  // namespace
}  // namespace ldv::vision
