#include "vision/stills/picture_faults.h"

#include <algorithm>
#include <string>

#include "tests/lib/vision/drawn_road.h"
#include "tests/support/test.h"
#include "vision/image/resample.h"

namespace ldv::vision {
namespace {

using test::repaint;

LumaPlane road() { return test::DrawnRoad().draw(); }

// As "status: detail", after the picture has been through JPEG.
std::string verdict(const LumaPlane& picture) {
  Pixels pixels{};
  resample(test::decoded(test::to_jpeg(picture)).view(), kGridWidth, pixels);
  const auto fault = find_fault(pixels, picture.width(), picture.height());
  return fault ? std::string(status_name(fault->status)) + ": " + fault->detail : "ok";
}

void expect_verdict(const LumaPlane& picture, const std::string& start) {
  EXPECT_EQ(verdict(picture).substr(0, start.size()), start);
}

bool is_lettering(int x, int y) {
  return x > 60 && x < 260 && y > 100 && y < 140 && (x % 11 < 3 || y % 13 < 2);
}

TEST(dim_hazy_small_and_letterboxed_pictures_are_good) {
  expect_verdict(road(), "ok");
  expect_verdict(repaint(road(), [](int, int, int pixel) { return pixel / 4; }), "ok");
  expect_verdict(repaint(road(), [](int, int, int pixel) { return 60 + pixel * 2 / 3; }), "ok");
  for (const int width : {64, 80, 120, 160, 176}) {
    const LumaPlane soft =
        test::scaled(test::scaled(road(), width * 3 / 4, width * 9 / 16), 320, 240);
    expect_verdict(test::scaled(soft, width, width * 3 / 4), "ok");
  }
  expect_verdict(repaint(road(), [](int, int y, int p) { return y < 32 || y >= 208 ? 0 : p; }),
                 "ok");
}

TEST(a_card_is_known_whatever_its_colours) {
  for (const int paper : {0, 70, 128, 255}) {
    const int ink = paper > 200 ? 0 : 255;
    expect_verdict(
        repaint(road(), [&](int x, int y, int) { return is_lettering(x, y) ? ink : paper; }),
        "placeholder");
  }
}

TEST(a_card_may_be_shaded_or_grainy) {
  expect_verdict(
      repaint(road(), [](int x, int y, int) { return is_lettering(x, y) ? 255 : 40 + y / 3; }),
      "placeholder");
  expect_verdict(
      repaint(road(),
              [](int x, int y, int pixel) { return is_lettering(x, y) ? 255 : 90 + pixel % 7; }),
      "placeholder");
}

TEST(a_smeared_or_grey_lower_part_is_corrupt) {
  const LumaPlane whole = road();
  for (const int from : {60, 128, 200}) {
    test::set_context("from row " + std::to_string(from));
    expect_verdict(
        repaint(whole, [&](int x, int y, int) { return whole.row(std::min(y, from))[x]; }),
        "corrupt: the lower");
    expect_verdict(repaint(whole, [&](int, int y, int pixel) { return y < from ? pixel : 128; }),
                   "corrupt: the lower");
  }
}

TEST(fog_darkness_and_blur_obscure) {
  expect_verdict(repaint(road(), [](int, int, int pixel) { return 150 + pixel / 8; }),
                 "obscured: fog");
  expect_verdict(repaint(road(), [](int, int, int pixel) { return 3 + pixel / 50; }),
                 "obscured: the picture is too dark");
  LumaPlane blurred = road();
  for (int pass = 0; pass < 12; ++pass) {
    blurred = test::scaled(test::scaled(blurred, 100 + 7 * pass, 70 + 5 * pass), 320, 240);
  }
  expect_verdict(blurred, "obscured: the picture is too blurred");
}

DATA_TEST(real_faulty_pictures_are_flagged) {
  for (const auto& [name, status] : {std::pair{"corrupt-smeared", "corrupt"},
                                     {"defocused", "obscured"},
                                     {"obscured-fog", "obscured"},
                                     {"placeholder-in-use", "placeholder"},
                                     {"placeholder-offline", "placeholder"},
                                     {"placeholder-unavailable", "placeholder"},
                                     {"good-greyscale", "ok"}}) {
    test::set_context(name);
    const auto file = test::data_folder() / "faulty-pictures" / (std::string(name) + ".jpg");
    expect_verdict(test::read_picture(file), status);
  }
}

}  // namespace
}  // namespace ldv::vision
