// The input of the Linear Road benchmark: fifteen whole numbers a line, with no header.
#pragma once

#include <string_view>

namespace ldv::format {

// The topics of its readings.
inline constexpr std::string_view kPositionTopic = "position";
inline constexpr std::string_view kBalanceQuestion = "balance-question";
inline constexpr std::string_view kExpenditureQuestion = "expenditure-question";
inline constexpr std::string_view kTravelQuestion = "travel-question";

}  // namespace ldv::format
