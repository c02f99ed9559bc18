// Pictures, and the state that we store ourselves.
#include <span>

#include "alert/baseline.h"
#include "alert/saved_alerts.h"
#include "cluster/leases.h"
#include "core/archive.h"
#include "tests/fuzz/fuzzer.h"
#include "vision/image/decode.h"
#include "vision/stills/scene.h"

namespace ldv::fuzz {
namespace {

vision::LumaPlane a_picture(int number) {
  vision::LumaPlane picture(160, 120);
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      picture.row(y)[x] = static_cast<std::uint8_t>(x * y + (y > 60 ? number * x * 7 : 0));
    }
  }
  return picture;
}

// A real state is far larger than an input. So the input is a list of its bytes to change: three
// for the place, and one for the value.
void load_changed_scene(std::span<const std::uint8_t> changes) {
  static const std::string saved = [] {
    vision::Scene scene(nullptr);
    for (int number = 0; number < 8; ++number) scene.observe(a_picture(number).view(), number * 30);
    return scene.save();
  }();
  constexpr int kHeaderBytes = 12;
  constexpr int kChecksumBytes = 4;
  std::vector<std::uint8_t> body(saved.begin() + kHeaderBytes, saved.end() - kChecksumBytes);
  for (; changes.size() >= 4; changes = changes.subspan(4)) {
    body[(changes[0] + changes[1] * 0x100U + changes[2] * 0x10000U) % body.size()] = changes[3];
  }
  ArchiveWriter archive({"LDVSCENE", 1, "a scene", true});
  for (const std::uint8_t byte : body) archive.put(byte);
  vision::Scene scene(nullptr);
  scene.load(std::move(archive).finish());
  scene.observe(a_picture(8).view(), 240);
}

}  // namespace

void take(std::string_view input) {
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  vision::LumaPlane luma;
  if (!vision::decode_luma(bytes, luma)) vision::Scene(nullptr).observe(luma.view(), 0);
  if (input.starts_with('~')) attempt([&] { load_changed_scene(bytes.subspan(1)); });
  Tally tally;
  attempt([&] { alert::Baseline("UTC", tally).load(input); });
  attempt([&] { alert::load_alerts(input); });
  attempt([&] { cluster::Leases("a").renew(input); });
}

}  // namespace ldv::fuzz
