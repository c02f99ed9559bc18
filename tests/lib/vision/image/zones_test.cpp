#include "vision/image/zones.h"

#include <algorithm>
#include <fstream>

#include "tests/lib/vision/drawn_road.h"
#include "tests/support/test.h"

namespace ldv::vision {
namespace {

long count_set(const LumaPlane& grid) {
  return std::count(grid.row(0), grid.row(grid.height()), 1);
}

std::filesystem::path write_mask(const test::Bytes& bytes) {
  auto file = test::scratch_folder() / "road.png";
  std::ofstream(file, std::ios::binary) << std::string(bytes.begin(), bytes.end());
  return file;
}

LumaPlane left_quarter(int shade) {
  return test::repaint(LumaPlane(640, 480), [=](int x, int, int) { return x < 160 ? shade : 0; });
}

TEST(zones_are_read_with_or_without_spaces) {
  const auto zones = parse_zones("north:0,0,1,0,.5,1; south bound : 0,1  1,1  0.25, 0 ;");
  EXPECT_EQ(zones.size(), 2U);
  EXPECT_EQ(zones[0].name, "north");
  EXPECT_EQ(zones[1].name, "south bound");
  EXPECT_EQ(zones[1].polygon.size(), 3U);
  EXPECT_EQ(zones[1].polygon[2].x, 0.25);
  EXPECT(parse_zones(" ").empty());
}

TEST(a_bad_zone_is_named_with_its_fault) {
  EXPECT_ERROR(parse_zones("0,0,1,0,1,1"), "has no name");
  EXPECT_ERROR(parse_zones("a:0,0,1,0"), "fewer than three");
  EXPECT_ERROR(parse_zones("a:0,0,1,0,1"), "an x without a y");
  EXPECT_ERROR(parse_zones("a:0,0,1,0,1,top"), "\"top\"");
  EXPECT_ERROR(parse_zones("a:0,0,320,0,1,1"), "320, which is outside");
  EXPECT_ERROR(parse_zones("a:0,0,nan,0,1,1"), "outside");
  EXPECT_ERROR(parse_zones("a:0,0,.5,.5,1,1"), "one line");
  EXPECT_ERROR(parse_zones("a:0,0,1,0,1,1;a:0,0,1,0,1,1"), "earlier zone");
}

TEST(a_zone_covers_its_area_and_at_least_one_cell) {
  const auto zones = parse_zones("ell:0,0,1,0,1,.5,.5,.5,.5,1,0,1;speck:1,1,.999,1,1,.999");
  const LumaPlane ell = rasterise(zones[0], 20, 10);
  EXPECT_EQ(count_set(ell), 150);
  EXPECT_EQ(ell.row(9)[19], 0);
  EXPECT_EQ(count_set(rasterise(zones[1], 20, 10)), 1);
}

TEST(any_shade_but_black_is_road_in_a_mask) {
  for (const auto& bytes : {test::to_png(left_quarter(255)), test::to_png(left_quarter(1)),
                            test::to_jpeg(left_quarter(255))}) {
    EXPECT_EQ(count_set(rasterise(load_mask(write_mask(bytes)).view(), 20, 10)), 50);
  }
}

TEST(a_bad_mask_is_named_with_its_fault) {
  EXPECT_ERROR(load_mask(test::scratch_folder() / "absent.png"), "absent.png cannot be read");
  EXPECT_ERROR(load_mask(test::scratch_folder()), "cannot be read");
  EXPECT_ERROR(load_mask(write_mask({'h', 'i'})), "road.png: expected");
  EXPECT_ERROR(load_mask(write_mask(test::to_png(left_quarter(0)))), "all black");
}

}  // namespace
}  // namespace ldv::vision
