// Writes the terms of the vehicle model for a series of stills, for scripts/fit-stills.
//
// For each picture it writes floats: 1 if it can be scored and else 0; for each of its cells, the
// number of the cell of the preset that lies there; and a map of the preset for each term.

#include <array>
#include <fstream>
#include <iostream>
#include <iterator>
#include <numeric>
#include <vector>

#include "vision/image/decode.h"
#include "vision/image/resample.h"
#include "vision/stills/cues.h"
#include "vision/stills/gallery.h"
#include "vision/stills/repeats.h"
#include "vision/stills/vehicles.h"

namespace {

template <std::size_t Size>
void write(const std::array<float, Size>& values) {
  std::cout.write(reinterpret_cast<const char*>(values.data()), sizeof values);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace ldv::vision;
  Gallery gallery;
  RepeatFinder repeats;
  LumaPlane luma;
  for (int i = 1; i < argc; ++i) {
    std::ifstream file(argv[i], std::ios::binary);
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    if (const auto fault = decode_luma(bytes, luma)) {
      std::cerr << argv[i] << ": " << fault->detail << '\n';
      return 1;
    }
    Pixels pixels{};
    resample(luma.view(), kGridWidth, pixels);
    const CameraPreset& preset = gallery.place(Look(pixels));
    const Look aligned(undo_pose(pixels, preset.pose));
    const bool usable = !repeats.is_repeat(pixels, i) && preset.looks.size() >= 3;
    write(std::array{usable ? 1.0F : 0.0F});
    CellMap numbers{};
    std::iota(numbers.begin(), numbers.end(), 0.0F);
    write(apply_pose(numbers, preset.pose));
    for_each_term(measure_cues(aligned, preset.pose, preset.looks), write<kCellCount>);
    gallery.admit(aligned);
  }
  return 0;
}
