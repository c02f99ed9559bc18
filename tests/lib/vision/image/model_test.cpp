#include "vision/image/model.h"

#include <fstream>

#include "tests/lib/vision/drawn_road.h"
#include "tests/lib/vision/image/random_layers.h"
#include "tests/support/test.h"
#include "vision/image/kernels.h"

namespace ldv::vision {
namespace {

std::string model_of(const std::vector<PlainLayer>& layers, float weight = 0) {
  ArchiveWriter archive(kFormat);
  put_layers(archive, kVehicleInput.channels, layers);
  for (const std::size_t count : kTermCounts) {
    for (std::size_t i = 0; i < 2 * (count + 1); ++i) archive.put(weight);
  }
  return std::move(archive).finish();
}

void load_bytes(const std::string& bytes) {
  const auto file = test::scratch_folder() / "own.model";
  std::ofstream(file, std::ios::binary) << bytes;
  Model::load(file);
}

TEST(a_damaged_model_is_refused_with_its_name_and_the_cause) {
  const std::string good = model_of({{8, 3, 2}});
  load_bytes(good);
  std::string flipped = good;
  flipped[100] ^= 1;
  std::string newer = good;
  newer[8] = 2;
  EXPECT_ERROR(load_bytes(flipped), "own.model\": it is damaged");
  EXPECT_ERROR(load_bytes(good.substr(0, 500)), "cut short");
  EXPECT_ERROR(load_bytes(""), "cut short");
  EXPECT_ERROR(load_bytes(newer), "version 2");
  EXPECT_ERROR(load_bytes("<html>Not found</html>"), "not a model");
  EXPECT_ERROR(Model::load("bultin"), "Give builtin, none or a file");
}

TEST(a_model_with_a_good_checksum_must_still_make_sense) {
  EXPECT_ERROR(load_bytes(model_of({})), "damaged");
  EXPECT_ERROR(load_bytes(model_of({{8, 3, 1}})), "damaged");
  EXPECT_ERROR(load_bytes(model_of({{8, 2, 2}})), "damaged");
  EXPECT_ERROR(load_bytes(model_of({{4, 3, 2}, {8, 3, 1, 0, 1}})), "damaged");
  EXPECT_ERROR(load_bytes(model_of({{8, 3, 2, 0, 1}})), "damaged");
  EXPECT_ERROR(load_bytes(model_of({{8, 3, 2}, {8}})), "damaged");
  EXPECT_ERROR(load_bytes(model_of({{8, 3, 2, 1, 0, 0}, {8}})), "damaged");
  EXPECT_ERROR(load_bytes(model_of({{8, 3, 2}}, std::nanf(""))), "damaged");
}

TEST(the_value_rises_without_a_jump_from_0_to_1) {
  double before = 0;
  for (float term = -12; term < 12; term += 0.01F) {
    const double value =
        test::builtin_model()->score(ScoreKind::kVideo, std::array{term, 0.0F, 2.0F, 0.0F});
    EXPECT(value >= before && value < before + 0.02 && value <= 1);
    before = value;
  }
  EXPECT(before > 0.99);
}

TEST(the_built_in_network_finds_vehicles_and_how_crowded_they_are) {
  const auto on_road = [](double share) {
    const LumaPlane picture = test::DrawnRoad{.left = share, .right = 0}.draw();
    const VehicleMap found = test::builtin_model()->find_vehicles(picture.view());
    CellMap left{};
    for (int y = 0; y < kCellRows; ++y) std::fill_n(&left[cell_at(20, y)], 20, 1.0F);
    const float covered = dot(found.chance, left);
    return std::pair(covered / sum(left),
                     dot(multiply(found.chance, found.crowding), left) / covered);
  };
  // A vehicle covers 14 by 19 of the 20 by 24 pixels of its place, and narrow gaps blur.
  EXPECT(on_road(test::kJam).first > 0.5 && on_road(test::kJam).first < 0.8);
  EXPECT(on_road(0).first < 0.08);
  EXPECT(on_road(test::kJam).second > 1.5 * on_road(test::kLight).second);
}

}  // namespace
}  // namespace ldv::vision
