// The `detail` of a frozen camera's readings, which the view server reads back.
#pragma once

#include <string>
#include <string_view>

#include "core/time.h"
#include "core/value.h"

namespace ldv::vision {

inline constexpr std::string_view kFrozenDetail = "no new picture for ";

inline std::string frozen_detail(Time unchanged) {
  std::string detail(kFrozenDetail);
  append_number(detail, std::round(to_seconds(unchanged)));
  return detail + " s";
}

// 0 for any other text.
inline Time frozen_for(std::string_view detail) {
  if (!detail.starts_with(kFrozenDetail)) return 0;
  detail.remove_prefix(kFrozenDetail.size());
  return from_seconds(std::max(0.0, parse_number(detail.substr(0, detail.find(' '))).value_or(0)));
}

}  // namespace ldv::vision
