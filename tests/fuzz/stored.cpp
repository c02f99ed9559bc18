// Pictures, and the state that we store ourselves.
#include <span>

#include "alert/baseline.h"
#include "alert/saved_alerts.h"
#include "cluster/leases.h"
#include "tests/fuzz/fuzzer.h"
#include "vision/archive.h"
#include "vision/decode.h"
#include "vision/scene.h"

namespace ldv::fuzz {

void take(std::string_view input) {
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  vision::LumaPlane luma;
  if (!vision::decode_luma(bytes, luma)) vision::Scene().observe(luma.view(), 0);
  attempt([&] {
    // With a right checksum, or nothing behind it would be reached.
    vision::ArchiveWriter archive(1);
    for (const std::uint8_t byte : bytes) archive.put(byte);
    vision::Scene().load(std::move(archive).finish());
  });
  Tally tally;
  attempt([&] { alert::Baseline("UTC", tally).load(input); });
  attempt([&] { alert::load_alerts(input); });
  attempt([&] { cluster::Leases("a").renew(input); });
}

}  // namespace ldv::fuzz
