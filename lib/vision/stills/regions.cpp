#include "vision/stills/regions.h"

#include <zlib.h>

namespace ldv::vision {

Regions::Regions(const std::vector<Zone>& zones, LumaView mask)
    : are_zones_(!zones.empty()), drawn_(are_zones_ || !mask.empty()) {
  const LumaPlane allowed = mask.empty() ? LumaPlane(kCellColumns, kCellRows, 1)
                                         : rasterise(mask, kCellColumns, kCellRows);
  const auto add = [&](const LumaPlane& shape) {
    Bits& bits = bits_.emplace_back();
    for (std::size_t i = 0; i < kCellCount; ++i) {
      bits[i / 8] |= (shape.row(0)[i] & allowed.row(0)[i]) << (i % 8);
    }
  };
  for (const Zone& zone : zones) add(rasterise(zone, kCellColumns, kCellRows));
  if (zones.empty()) add(allowed);
}

CellMap Regions::cells(std::size_t index) const {
  if (!drawn_) return filled(1);
  const Bits& bits = bits_.at(index);
  CellMap cells;
  for (std::size_t i = 0; i < kCellCount; ++i) {
    cells[i] = static_cast<float>((bits[i / 8] >> (i % 8)) & 1);
  }
  return cells;
}

std::uint32_t Regions::checksum() const {
  uLong crc = 0;
  for (const Bits& bits : bits_) crc = crc32_z(crc, bits.data(), bits.size());
  return static_cast<std::uint32_t>(crc);
}

}  // namespace ldv::vision
