// Decodes a JPEG, PNG or WebP picture to luma, going by its bytes and not by its name.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "vision/image/luma.h"
#include "vision/image/status.h"

namespace ldv::vision {

// A JPEG is scaled in the DCT, by a half, a quarter or an eighth, as far as leaves it at least
// 320 by 240. Other formats keep their size. After a fault, `luma` holds nothing of use.
std::optional<Fault> decode_luma(std::span<const std::uint8_t> bytes, LumaPlane& luma);

// The full width and height of a JPEG picture, or zeros if its header is damaged.
std::pair<int, int> jpeg_size(std::span<const std::uint8_t> bytes);

}  // namespace ldv::vision
